"""What the user asked `score` to do."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from leakcheck.errors import InputError
from leakcheck.result import Task


@dataclass(frozen=True)
class Request:
    truth: str
    scores: Sequence[str]
    task: Task
    positive: object
    fold: str | None
    pooled: bool
    group: str | None
    subgroups: Sequence[str]
    missing: Sequence[float]
    threshold: float | None
    youden: bool
    alert_rate: float | None
    has_threshold_table: bool
    parameters: int | None
    seed: int

    def __post_init__(self) -> None:
        rules = sum([self.threshold is not None, self.youden, self.alert_rate is not None])
        problems = {
            f"--task must be one of {', '.join(get_args(Task))}.": self.task not in get_args(Task),
            "Name at least one column with --score.": not self.scores,
            f"{self.truth!r} is given both as --outcome and as --score.": self.truth in self.scores,
            "--subgroup names the --group column. A report must not list patients.": self.group in self.subgroups,
            "--pooled needs --fold.": self.pooled and self.fold is None,
            "Choose one of --threshold and --alert-rate.": rules > 1,
            "A fixed --threshold is not chosen on any rows; leave out --threshold-from.": (
                self.has_threshold_table and self.threshold is not None
            ),
            "--threshold must be a finite number or 'youden'.": not math.isfinite(self.threshold or 0),
            "--alert-rate must lie between 0 and 1, as in 0.01 or 1%.": (
                self.alert_rate is not None and not 0 < self.alert_rate < 1
            ),
            "Thresholds and --positive apply only to a binary task.": (
                self.task != "binary" and (rules > 0 or self.has_threshold_table or self.positive is not None)
            ),
            "--parameters must be at least 1.": self.parameters is not None and self.parameters < 1,
            "--seed must not be negative.": self.seed < 0,
        }
        for message, applies in problems.items():
            if applies:
                raise InputError(message)

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.truth, *self.scores, self.fold, self.group, *self.subgroups) if name is not None]

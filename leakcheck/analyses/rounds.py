"""The engine for repeated splits: stratified, by patient, and the same for a seed wherever the rounds run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from leakcheck.analyses.dataset import Dataset, Flags, Integers
from leakcheck.errors import InputError
from leakcheck.parallel import Progress, one_thread, ordered_map

Round = TypeVar("Round")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Run:
    """How to run an analysis. Only `seed`, `folds`, `repeats` and `replicates` change its result."""

    seed: int = 0
    folds: int = 5
    repeats: int = 2
    replicates: int = 2000  # of the bootstrap behind each interval
    jobs: int | None = None
    cluster: str | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        for name, least in (("seed", 0), ("folds", 2), ("repeats", 1)):
            if getattr(self, name) < least:
                raise InputError(f"--{name} must be at least {least}, not {getattr(self, name)}.")


DEFAULT_RUN = Run()


@dataclass(frozen=True)
class Split:
    train: Integers
    test: Integers
    seed: int  # for whatever is fitted in this round


def split_at(held_out: Flags, seed: int) -> Split:
    return Split(np.flatnonzero(~held_out), np.flatnonzero(held_out), seed)


def splits(data: Dataset, folds: int, repeats: int, seed: int, also_by: Sequence[Integers] = ()) -> list[Split]:
    """Every row is held out once in each repeat, together with all other rows of its patient.

    The folds are stratified by the outcome, and within that by the further outcomes in `also_by`.
    """
    fewest = min(data.patients_per_class())
    if fewest < folds:
        raise InputError(
            f"The rarer class has {fewest} patients, too few to put one in each of {folds} folds. "
            "Add rows, or choose another number of --folds."
        )
    _, patient = np.unique(data.patients, return_inverse=True)
    events, rows = np.bincount(patient, data.outcome), np.bincount(patient)
    # Patients with both outcomes are dealt between the others, so that each class reaches every fold.
    stratum = (events > 0).astype(int) + (events == rows)
    further = [np.bincount(patient, outcome) > 0 for outcome in sorted(also_by, key=np.sum, reverse=True)]
    random = np.random.default_rng(seed)
    made = []
    for _ in range(repeats):
        fold = np.empty(len(rows), dtype=np.intp)
        fold[np.lexsort((random.random(len(rows)), *further, stratum))] = np.arange(len(rows)) % folds
        made += [split_at(fold[patient] == held, int(random.integers(2**31 - 1))) for held in range(folds)]
    return made


def cross_validation(data: Dataset, run: Run, also_by: Sequence[Integers] = ()) -> list[Split]:
    return splits(data, run.folds, run.repeats, run.seed, also_by)


def describe(data: Dataset, run: Run) -> str:
    times = {1: "", 2: ", repeated twice"}.get(run.repeats, f", repeated {run.repeats} times")
    return f"stratified {run.folds}-fold cross-validation{' by patient' if data.grouped else ''}{times}"


def run_rounds(label: str, work: Callable[[Round], Outcome], rounds: Sequence[Round], run: Run) -> list[Outcome]:
    alone = partial(_on_one_thread, work)
    return ordered_map(alone, rounds, jobs=run.jobs, cluster=run.cluster, progress=run.progress, label=label)


def _on_one_thread(work: Callable[[Round], Outcome], this: Round) -> Outcome:
    with one_thread():
        return work(this)

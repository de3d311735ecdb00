"""Leaks through something that was learned from the scored rows."""

from __future__ import annotations

from leakcheck.audit.detect.chosen import judge_score
from leakcheck.audit.detect.exposure import Exposure, Inflow
from leakcheck.audit.detect.leaks import CANNOT_REDO, Flow, Leak, Remedy
from leakcheck.audit.evaluations.assessments import Assessment
from leakcheck.audit.evaluations.cohort import runs_backwards
from leakcheck.audit.evaluations.lineage import Lineage
from leakcheck.audit.evaluations.outcomes import Outcome
from leakcheck.audit.evaluations.selections import site_of_choice
from leakcheck.audit.evaluations.trials import Fold
from leakcheck.probe.protocol.provenance import union
from leakcheck.probe.protocol.records import Lesson
from leakcheck.result import Cell


def _name(lesson: Lesson) -> str:
    return f"`{lesson.name}`" if lesson.kind in ("statistic", "future") else lesson.name


class Examiner:
    def __init__(
        self, lineage: Lineage, assessment: Assessment, fold: Fold, outcome: Outcome, time: str | None
    ) -> None:
        self.lineage, self.assessment, self.fold, self.outcome, self.time = lineage, assessment, fold, outcome, time
        self.test_rows = f"{len(fold.rows):,} test rows{'' if len(assessment.folds) == 1 else ' of a fold'}"

    def leaks(self) -> list[Leak]:
        judged = map(self._judge, Inflow(self.lineage, self.fold, self.outcome).exposures())
        found = [leak for leak in judged if leak is not None]
        for leak in found:  # where the model itself was fitted on the scored rows, that is the finding
            leak.silent = bool(self.fold.seen.mean() > 0.5) and leak.rule != "labels-in-features"
        return found

    def _leak(self, rule: str, seen: Exposure, message: str, remedy: Remedy | None = None) -> Leak:
        """A leak that is repaired by hiding the test rows from the lesson. One through a score stands at its pick."""
        lesson, remedy = seen.lesson, remedy or Remedy()
        evidence: dict[str, Cell] = {
            "rows_learned_from": len(lesson.rows),
            "held_out_rows_seen": seen.held,
            "held_out_rows": len(self.fold.rows),
        }
        remedy.hide.add(lesson.site)
        if seen.of_plain_list:
            remedy.impossible = CANNOT_REDO
        pick = site_of_choice(self.lineage.trace.picks, lesson.bit) if lesson.kind == "score" else None
        evidence["witness"] = (
            f"it was handed {seen.held:,} of the test rows" if seen.held else "it is applied by outcome"
        )
        flow = Flow(
            lesson, not seen.as_value, seen.is_by_class, None if seen.only_by_own_outcome else self._learned_from(seen)
        )
        site, related = (pick, [lesson.site]) if pick else (lesson.site, [])
        return Leak(rule, site, message, evidence, remedy, related, flow=flow)

    def _rows(self, seen: Exposure) -> str:
        held = min(seen.held, len(self.fold.rows))
        return f"{len(seen.lesson.rows):,} rows, among them {held:,} of the {self.test_rows}"

    def _learned_from(self, seen: Exposure) -> str:
        return f"{_name(seen.lesson)} learned from {self._rows(seen)}, and what it learned reached the model."

    def _judge(self, seen: Exposure) -> Leak | None:
        lesson = seen.lesson
        name = _name(lesson)
        if lesson.kind == "future" or (self.time is not None and seen.sums_up_own_group):
            return self._judge_time(seen, name)
        pooled = Remedy(pool={lesson.site: self.outcome.origins})
        if lesson.mixes and seen.in_test and any(map(self.outcome.is_in, lesson.operands)):
            message = (
                f"{name} was given the outcome as a column, so each test row's gaps are filled from its own outcome."
            )
            return self._leak("labels-in-features", seen, message, pooled)
        if seen.is_applied_by_class:
            message = (
                f"{name} is computed for each class, and each of the {self.test_rows} gets the value of its own class."
            )
            return self._leak("labels-in-features", seen, message, pooled)
        if not seen.held:
            return None
        if lesson.kind == "score":
            choice = judge_score(self.lineage, self.assessment, self.fold, seen, self.test_rows)
            return None if choice is None else self._leak(choice.rule, seen, choice.message, choice.remedy)
        steers = (seen.as_choice or seen.in_settings) and not self.outcome.is_counted_by(lesson)
        if not seen.as_value and not steers:
            return None
        judge = self._judge_supervised if seen.is_supervised(not seen.as_value) else self._judge_label_free
        return judge(seen, name)

    def _judge_time(self, seen: Exposure, name: str) -> Leak | None:
        lesson, features = seen.lesson, self.fold.fit.features
        if lesson.kind != "future":
            columns = [
                column for column, marks in zip(features.names, features.columns, strict=False) if marks & lesson.bit
            ]
            message = f"{name} gives each row a summary that includes later rows."
            remedy = Remedy(blank={self.fold.fit.key[0]: columns})
            return Leak("future-in-training", lesson.site, message, {"held_out_rows": len(self.fold.rows)}, remedy)
        if self.time is None or not seen.as_value or runs_backwards(self.lineage, lesson.rows, self.time):
            return None
        message = f"{name} fills each row from later rows, which are not known when it is predicted."
        return self._leak("future-in-training", seen, message)

    def _judge_supervised(self, seen: Exposure, name: str) -> Leak | None:
        rows = self._rows(seen)
        if seen.as_value:
            leak = self._leak("labels-in-features", seen, f"{name} turned the outcomes of {rows}, into feature values.")
            if seen.only_by_own_outcome and union(seen.lesson.operands) & ~self.outcome.origins:
                leak.remedy = Remedy(mask=True, mask_all=True)  # hiding a patient's rows would hide their readings too
            return leak
        cause = f"were chosen by {name} with the outcomes of {rows}."
        if seen.as_choice:
            return self._leak("selection-before-split", seen, f"Features {cause}")
        return self._leak(
            "tuned-on-test", seen, f"The model's settings {cause}", Remedy(nest=self.fold.scorings[0].search)
        )

    def _judge_label_free(self, seen: Exposure, name: str) -> Leak | None:
        per_patient = seen.held < 0.25 * len(seen.inflow.scored) or seen.has_small_groups
        if per_patient and not seen.on_both_sides:
            return None  # one patient's rows, scaled by their own statistics
        if seen.on_both_sides or seen.in_training:
            return self._leak("fit-before-split", seen, self._learned_from(seen))
        message = (
            f"{name} was fitted again on {min(seen.held, len(self.fold.rows)):,} of the {self.test_rows}, so they "
            "were not prepared as the training rows were."
        )
        return self._leak("refit-on-test", seen, message)

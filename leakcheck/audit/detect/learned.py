"""Leaks through something that was learned from the scored rows."""

from __future__ import annotations

from leakcheck.audit.detect.exposure import Exposure, Inflow
from leakcheck.audit.detect.leaks import Leak, Remedy
from leakcheck.audit.detect.reuse import FEWEST_RIVALS
from leakcheck.audit.evaluations.assessments import Assessment
from leakcheck.audit.evaluations.cohort import runs_backwards
from leakcheck.audit.evaluations.lineage import Lineage
from leakcheck.audit.evaluations.outcomes import Outcome
from leakcheck.audit.evaluations.trials import Fold
from leakcheck.probe.protocol.ids import isin, unique
from leakcheck.probe.protocol.provenance import union
from leakcheck.probe.protocol.records import WATCHED, roots
from leakcheck.result import Cell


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
            remedy.impossible = "leakcheck cannot redo this step from the training rows alone"
        picks = [pick.site for pick in self.lineage.trace.picks if pick.marks & lesson.bit]
        return Leak(rule, picks[0] if picks else lesson.site, message, evidence, remedy, [lesson.site] if picks else [])

    def _judge(self, seen: Exposure) -> Leak | None:
        lesson = seen.lesson
        name = f"`{lesson.name}`" if lesson.kind in ("statistic", "future") else lesson.name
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
            return self._judge_score(seen) if seen.is_supervised(True) and not self._serves_another_fold(seen) else None
        steers = (seen.as_choice or seen.in_settings) and not self.outcome.is_counted_by(lesson)
        if not seen.as_value and not steers:
            return None
        rows = f"{len(lesson.rows):,} rows, among them {min(seen.held, len(self.fold.rows)):,} of the {self.test_rows}"
        judge = self._judge_supervised if seen.is_supervised(not seen.as_value) else self._judge_label_free
        return judge(seen, name, rows)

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

    def _judge_supervised(self, seen: Exposure, name: str, rows: str) -> Leak | None:
        if seen.as_value:
            return self._leak("labels-in-features", seen, f"{name} turned the outcomes of {rows}, into feature values.")
        cause = f"were chosen by {name} with the outcomes of {rows}."
        if seen.as_choice:
            return self._leak("selection-before-split", seen, f"Features {cause}")
        return self._leak(
            "tuned-on-test", seen, f"The model's settings {cause}", Remedy(nest=self.fold.scorings[0].search)
        )

    def _judge_label_free(self, seen: Exposure, name: str, rows: str) -> Leak | None:
        per_patient = seen.held < 0.25 * len(seen.inflow.scored) or seen.has_small_groups
        if per_patient and not seen.on_both_sides:
            return None  # one patient's rows, scaled by their own statistics
        if seen.on_both_sides or seen.in_training:
            message = f"{name} learned from {rows}, and what it learned reached the model."
            return self._leak("fit-before-split", seen, message)
        message = (
            f"{name} was fitted again on {min(seen.held, len(self.fold.rows)):,} of the {self.test_rows}, so they "
            "were not prepared as the training rows were."
        )
        return self._leak("refit-on-test", seen, message)

    def _serves_another_fold(self, seen: Exposure) -> bool:
        """Pooled predictions carry the inner scores of every fold, each taken on that fold's training rows."""
        if not self.assessment.pooled or seen.as_value or seen.as_choice or seen.in_settings or not seen.others:
            return False
        return any(not isin(roots(seen.lesson.rows), roots(other.rows)).any() for other in self.assessment.folds)

    def _judge_score(self, seen: Exposure) -> Leak | None:
        lesson, fold, trace, one_fold = seen.lesson, self.fold, self.lineage.trace, len(self.assessment.folds) == 1
        remedy, rows = Remedy(halve=not seen.others and one_fold), f"{seen.held:,} of the {self.test_rows}"
        if lesson.name == WATCHED:
            if not seen.in_settings or (lesson.site == fold.fit.key[0] and fold.fit.watched is not None):
                return None  # early stopping is reported for itself
            message = f"The model's settings were chosen by its scores, round by round, on {rows}."
            return self._leak("tuned-on-test", seen, message, Remedy(carve={lesson.site}))
        if seen.as_choice or seen.as_value:
            return self._leak("selection-before-split", seen, f"Features were chosen by a score on {rows}.", remedy)
        own = union(p.bit for p in trace.predictions if any(trace.fits[p.fit] is fit for fit in fold.trial.fits))
        if seen.in_settings or lesson.keys & ~own:
            rivals = self.assessment.rivals
            if len(rivals) >= FEWEST_RIVALS and any(lesson.bit & rival.scores for rival in rivals):
                return None  # reported once, as the pick among them
            message = f"The model or its settings were chosen by a score on {rows}."
            return self._leak(
                "threshold-on-test" if fold.fit.model == "FixedThresholdClassifier" else "tuned-on-test",
                seen,
                message,
                remedy,
            )
        steered = [each.given for each in fold.scorings if each.marks & seen.marks and each.given is not None]
        if fold.task == "regression" or all(len(unique(given)) > 2 for given in steered):
            blends = steered and len({id(fit) for fit in fold.fits}) > 1 and one_fold
            message = f"How the models' predictions are combined was chosen by a score on {rows}."
            return self._leak("tuned-on-test", seen, message, remedy) if blends else None
        remedy.mask = bool(lesson.operands)  # a search by hand has more steps than the one that is hidden
        remedy.halve = not seen.others or one_fold or not self.assessment.pooled
        message = f"The decision threshold was chosen on {rows}, which were then scored with it."
        return self._leak("threshold-on-test", seen, message, remedy)

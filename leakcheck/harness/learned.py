"""Leaks through something that was learned from the scored rows."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leakcheck.harness.assessments import Assessment
from leakcheck.harness.leaks import Leak, Remedy
from leakcheck.harness.lineage import Lineage, spaces_in
from leakcheck.harness.outcomes import Outcome
from leakcheck.harness.reuse import FEWEST_RIVALS
from leakcheck.harness.trials import Fold
from leakcheck.probe.ids import isin, unique
from leakcheck.probe.lessons import ACROSS_COLUMNS
from leakcheck.probe.records import COPY, WATCHED, Array, Lesson, Marks, roots
from leakcheck.probe.shadows import union
from leakcheck.probe.vocabulary import STATISTICS

_SMALL_GROUP = 30  # groups as small as this, and many, are patients and not strata


@dataclass
class Exposure:
    """How one lesson reached one fold."""

    lesson: Lesson
    held: int  # scored rows that it learned from
    others: int
    in_training: bool
    as_value: bool
    as_choice: bool
    in_settings: bool


def _both(bit: Marks) -> Marks:
    return bit | bit << 1


def _has_small_groups(lesson: Lesson) -> bool:
    groups = 0 if lesson.groups is None else len(unique(lesson.groups))
    return groups >= 10 and len(lesson.rows) / groups < _SMALL_GROUP


def is_recipe(lineage: Lineage, fold: Fold, lesson: Lesson) -> bool:
    """A statistic inside a simulation: fresh noise was drawn after it, for each column that it went into."""
    reached = [marks for marks in fold.train_columns if marks & lesson.bit]
    if lesson.kind != "statistic" or not reached or lineage.spaces(lesson.rows[:1])[0].kind != "generated":
        return False
    drawn_at = {space.key[0] for space in lineage.trace.spaces.values() if space.kind == "generated"}
    later = [origin for origin in lineage.trace.origins if origin.bit > lesson.bit]
    noise = union(origin.bit for origin in later if origin.event[0] in drawn_at)
    return not lineage.moves(fold.train_history & fold.test_history) and all(marks & noise for marks in reached)


class Examiner:
    def __init__(self, lineage: Lineage, assessment: Assessment, fold: Fold, outcome: Outcome, timed: bool) -> None:
        self.lineage, self.assessment, self.fold, self.outcome, self.timed = lineage, assessment, fold, outcome, timed
        self.train_marks, self.test_marks = union(fold.train_columns), union(fold.test_columns)
        self.settings = union(fit.settings for fit in fold.fits) | union(
            lineage.trace.predictions[number].chosen_by for scoring in fold.scorings for number in scoring.predictions
        )
        self.given = union(scoring.marks for scoring in fold.scorings)
        self.own_fits = union(fit.lesson for fit in fold.trial.fits)
        self.scored = fold.rows[fold.rows & COPY == 0]
        self.where = "" if len(assessment.folds) == 1 else " of a fold"

    @cached_property
    def held(self) -> Array:
        return self.lineage.only(self.scored, roots(self.fold.train[~isin(self.fold.train, self.scored)]))

    @cached_property
    def trained(self) -> Array:
        return self.lineage.only(roots(self.fold.train), self.scored)

    def leaks(self) -> list[Leak]:
        found = []
        for lesson in self.lineage.lessons(self.train_marks | self.test_marks | self.settings | self.given):
            if not lesson.bit & self.own_fits and not is_recipe(self.lineage, self.fold, lesson):
                leak = self._judge(self._exposure(lesson))
                if leak is not None:
                    # Where the model itself was fitted on the scored rows, that is the finding.
                    leak.silent = bool(self.fold.seen.mean() > 0.5) and leak.rule != "labels-in-features"
                    found.append(leak)
        return found

    def _exposure(self, lesson: Lesson) -> Exposure:
        # A copy of a test row counts as that row, unless the model was trained on one: that is another leak.
        records = roots(lesson.rows)
        held = isin(lesson.rows, self.held) | (isin(records, self.held) & ~isin(records, roots(self.fold.train)))
        others = int((~held).sum())
        present = ~lesson.absent if lesson.absent is not None and len(lesson.absent) == len(held) else True
        held &= bool((held & present).any())
        trained = ~held & isin(records, self.trained) if lesson.groups is not None else held[:0]
        if lesson.groups is not None and trained.any():
            held &= isin(lesson.groups, lesson.groups[trained]) & (lesson.groups >= 0) | self._is_by_class(lesson)
            if not held.any() and self._is_supervised(lesson, False) and self._mixes_outcome(lesson):
                held = present & isin(lesson.rows, self.held)  # a row's own label is in its group's mean
        if self._is_of_plain_list(lesson) and self.train_marks & self.test_marks & lesson.bit:
            # Its rows have no ids, but it came before the one table that was then split.
            one_table = spaces_in(self.fold.rows) & spaces_in(self.fold.train)
            held = np.arange(len(lesson.rows)) < (len(self.scored) if one_table else 0)
        features, bit = self.train_marks | self.test_marks, lesson.bit
        in_training = bool((self.train_marks | self.settings) & _both(bit))
        return Exposure(
            lesson,
            int(held.sum()),
            others,
            in_training,
            bool(features & bit),
            bool(features & bit << 1),
            bool(self.settings & _both(bit)),
        )

    def _is_of_plain_list(self, lesson: Lesson) -> bool:
        return self.lineage.spaces(lesson.rows[:1])[0].kind == "list"

    def _mixes_outcome(self, lesson: Lesson) -> bool:
        return any(marks & lesson.bit and self.outcome.steers(marks >> 1) for marks in self.fold.test_columns)

    def _is_by_class(self, lesson: Lesson) -> bool:
        if lesson.kind not in ("statistic", "transformer"):
            return False
        if self.outcome.steers(lesson.keys) and lesson.groups is not None:
            # Where the outcome is defined from features, grouping by one of those is not grouping by class.
            names = {origin.name for origin in self.lineage.origins(self.outcome.origins)}
            return len(names) == 1 or self.outcome.is_in(lesson.keys)
        if not self.outcome.steers(lesson.picked_by):
            return False
        labels = self.outcome.of(lesson.rows)
        if not len(labels):
            labels = self.outcome.of(self.lineage.relatives(roots(lesson.rows)))
        return self.outcome.categorical and len(labels) > 1 and len(unique(labels)) == 1

    def _is_supervised(self, lesson: Lesson, as_choice: bool) -> bool:
        if lesson.kind in ("model", "search"):  # one that predicts another column is an imputer
            return not all(lesson.operands) or any(marks & self.outcome.origins for marks in lesson.operands)
        if lesson.supervised or lesson.kind == "score" or self._is_by_class(lesson):
            return True
        holding = [marks for marks in lesson.operands if self.outcome.is_in(marks)]
        if not holding:
            return False
        if as_choice:
            one_column_at_a_time = lesson.name in STATISTICS - ACROSS_COLUMNS
            return not one_column_at_a_time or any(marks & ~self.outcome.origins for marks in holding)
        columns = self.fold.train_columns + self.fold.test_columns
        return any(marks & lesson.bit and self.outcome.steers(marks >> 1) for marks in columns)

    def _serves_another_fold(self, seen: Exposure) -> bool:
        """Pooled predictions carry the inner scores of every fold, each taken on that fold's training rows."""
        if not self.assessment.pooled or seen.as_value or seen.as_choice or seen.in_settings or not seen.others:
            return False
        rows = roots(seen.lesson.rows)
        return any(not isin(rows, roots(other.rows)).any() for other in self.assessment.folds)

    def _spans_time(self, lesson: Lesson) -> bool:
        """Whether each test row gets a summary of its own patient or period, which holds later rows too."""
        if not self.timed or lesson.groups is None or lesson.name.startswith(("first", "min")):
            return False
        tested, trained = (lesson.groups[isin(lesson.rows, rows)] for rows in (self.scored, self.fold.train))
        if len(unique(tested)) == len(tested):
            return False
        return _has_small_groups(lesson) and isin(tested, trained).mean() < 0.5

    def _leak(
        self, rule: str, seen: Exposure, message: str, remedy: Remedy | None = None, site: int | None = None
    ) -> Leak:
        lesson = seen.lesson
        evidence = {
            "rows_learned_from": len(lesson.rows),
            "held_out_rows_seen": seen.held,
            "held_out_rows": len(self.fold.rows),
        }
        remedy = remedy or Remedy()
        remedy.hide.add(lesson.site)
        if self._is_of_plain_list(lesson):
            remedy.impossible = "leakcheck cannot redo this step from the training rows alone"
        return Leak(
            rule,
            lesson.site if site is None else site,
            message,
            dict(evidence),
            remedy,
            [] if site is None else [lesson.site],
        )

    def _judge(self, seen: Exposure) -> Leak | None:
        lesson = seen.lesson
        name = lesson.name if lesson.kind != "statistic" else f"`{lesson.name}`"
        rows = (
            f"{len(lesson.rows):,} rows, among them {min(seen.held, len(self.fold.rows)):,} of the "
            f"{len(self.fold.rows):,} test rows{self.where}"
        )
        if lesson.kind == "future":
            message = f"{name} fills each row from later rows, which are not known when it is predicted."
            return self._leak("future-in-training", seen, message) if self.timed and seen.as_value else None
        if self.test_marks & lesson.bit and self._spans_time(lesson):
            columns = zip(self.fold.fit.features.names, self.fold.fit.features.columns, strict=False)
            remedy = Remedy(blank={self.fold.fit.key[0]: [column for column, marks in columns if marks & lesson.bit]})
            return Leak(
                "future-in-training",
                lesson.site,
                f"{name} gives each row a summary that includes later rows.",
                {"held_out_rows": len(self.fold.rows)},
                remedy,
            )
        if lesson.mixes and self.test_marks & lesson.bit and any(map(self.outcome.is_in, lesson.operands)):
            message = (
                f"{name} was given the outcome as a column, so each test row's gaps are filled from its own outcome."
            )
            return self._leak("labels-in-features", seen, message, Remedy(pool={lesson.site: self.outcome.origins}))
        by_class = seen.as_value and self._is_by_class(lesson)
        if by_class and self.test_marks & lesson.bit and (lesson.groups is not None or lesson.fills is not None):
            applied_by_class = self.outcome.steers(lesson.fills or 0) or any(
                marks & lesson.bit and self.outcome.steers(marks) for marks in self.fold.test_columns
            )
            if applied_by_class or (seen.held and lesson.groups is not None):
                message = (
                    f"{name} is computed for each class, and each of the {len(self.fold.rows):,} test "
                    f"rows{self.where} gets the value of its own class."
                )
                return self._leak("labels-in-features", seen, message, Remedy(pool={lesson.site: self.outcome.origins}))
        if not seen.held:
            return None
        if (
            lesson.kind == "score"
            and lesson.operands
            and not self.outcome.steers(union(lesson.operands) | lesson.picked_by)
        ):
            return None  # a rank or a quantile of the predictions, which looks at no outcome
        if lesson.kind == "score":
            return None if self._serves_another_fold(seen) else self._judge_score(seen)
        if not (seen.as_value or seen.as_choice or seen.in_settings) or (
            self.outcome.is_counted_by(lesson) and not seen.as_value
        ):
            return None
        if self._is_supervised(lesson, not seen.as_value):
            if seen.as_value:
                return self._leak(
                    "labels-in-features", seen, f"{name} turned the outcomes of {rows}, into feature values."
                )
            if seen.as_choice:
                return self._leak(
                    "selection-before-split", seen, f"Features were chosen by {name} with the outcomes of {rows}."
                )
            return self._leak(
                "tuned-on-test",
                seen,
                f"The model's settings were chosen by {name} with the outcomes of {rows}.",
                Remedy(nest=self.fold.scorings[0].search),
            )
        return self._judge_label_free(seen, name, rows)

    def _judge_label_free(self, seen: Exposure, name: str, rows: str) -> Leak | None:
        lesson = seen.lesson
        both_sides = self._is_of_plain_list(lesson) or (seen.others and isin(roots(lesson.rows), self.trained).any())
        per_patient = seen.held < 0.25 * len(self.scored) or _has_small_groups(lesson)
        if per_patient and not both_sides:
            return None  # one patient's rows, scaled by their own statistics
        if both_sides or seen.in_training:
            message = f"{name} learned from {rows}, and what it learned reached the model."
            return self._leak("fit-before-split", seen, message)
        message = (
            f"{name} was fitted again on {seen.held:,} test rows{self.where}, so they were not prepared as the "
            "training rows were."
        )
        return self._leak("refit-on-test", seen, message)

    def _judge_score(self, seen: Exposure) -> Leak | None:
        lesson, trace = seen.lesson, self.lineage.trace
        site = next((pick.site for pick in trace.picks if pick.marks & lesson.bit), None)
        remedy = Remedy(halve=not seen.others and len(self.assessment.folds) == 1)
        rows = f"{seen.held:,} of the {len(self.fold.rows):,} test rows{self.where}"
        if lesson.name == WATCHED:
            message = f"The model's settings were chosen by its scores, round by round, on {rows}."
            stops_there = lesson.site == self.fold.fit.key[0] and self.fold.fit.watched is not None
            carved = Remedy(carve={lesson.site})
            return (
                None
                if stops_there or not seen.in_settings
                else self._leak("tuned-on-test", seen, message, carved, site)
            )
        if seen.as_choice or seen.as_value:
            return self._leak(
                "selection-before-split", seen, f"Features were chosen by a score on {rows}.", remedy, site
            )
        own = union(p.bit for p in trace.predictions if any(trace.fits[p.fit] is fit for fit in self.fold.trial.fits))
        if seen.in_settings or lesson.keys & ~own:
            rivals = self.assessment.rivals
            if len(rivals) >= FEWEST_RIVALS and any(lesson.bit & rival.scores for rival in rivals):
                return None  # reported once, as the pick among them
            return self._leak(
                "tuned-on-test", seen, f"The model or its settings were chosen by a score on {rows}.", remedy, site
            )
        steered = [s.given for s in self.fold.scorings if s.marks & _both(lesson.bit) and s.given is not None]
        if self.fold.task == "regression" or all(len(unique(given)) > 2 for given in steered):
            blends = steered and len({id(fit) for fit in self.fold.fits}) > 1 and len(self.assessment.folds) == 1
            message = f"How the models' predictions are combined was chosen by a score on {rows}."
            return self._leak("tuned-on-test", seen, message, remedy, site) if blends else None
        remedy.halve = not seen.others or len(self.assessment.folds) == 1 or not self.assessment.pooled
        return self._leak(
            "threshold-on-test",
            seen,
            f"The decision threshold was chosen on {rows}, which were then scored with it.",
            remedy,
            site,
        )

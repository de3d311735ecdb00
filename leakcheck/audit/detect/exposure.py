"""How something that the script learned reached one fold: from which of its rows, and with or without outcomes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from leakcheck.audit.evaluations.lineage import Lineage, spaces_in
from leakcheck.audit.evaluations.outcomes import Outcome
from leakcheck.audit.evaluations.trials import Fold
from leakcheck.probe.adapters.reductions import ACROSS_COLUMNS
from leakcheck.probe.adapters.vocabulary import STATISTICS
from leakcheck.probe.protocol.ids import isin, unique
from leakcheck.probe.protocol.provenance import Marks, either_way, indirect_members, indirectly, union
from leakcheck.probe.protocol.records import COPY, Array, Lesson, roots

_FEWEST_GROUPS, _SMALL_GROUP = 10, 30  # groups as many and as small as this are patients, and not strata


def is_recipe(lineage: Lineage, fold: Fold, lesson: Lesson) -> bool:
    """A statistic inside a simulation: fresh noise was drawn after it, for each column that it went into."""
    reached = [marks for marks in fold.train_columns if marks & lesson.bit]
    if lesson.kind != "statistic" or not reached or lineage.spaces(lesson.rows[:1])[0].kind != "generated":
        return False
    drawn_at = {space.key[0] for space in lineage.trace.spaces.values() if space.kind == "generated"}
    later = [origin for origin in lineage.trace.origins if origin.bit > lesson.bit]
    noise = union(origin.bit for origin in later if origin.event[0] in drawn_at)
    return not lineage.moves(fold.train_history & fold.test_history) and all(marks & noise for marks in reached)


@dataclass
class Inflow:
    """All that flowed into one fold's score."""

    lineage: Lineage
    fold: Fold
    outcome: Outcome

    def __post_init__(self) -> None:
        fold, predictions = self.fold, self.lineage.trace.predictions
        self.train, self.test = union(fold.train_columns), union(fold.test_columns)
        chosen_by = union(predictions[number].chosen_by for scoring in fold.scorings for number in scoring.predictions)
        self.settings = union(fit.settings for fit in fold.fits) | chosen_by
        self.scored = fold.rows[fold.rows & COPY == 0]

    @cached_property
    def held(self) -> Array:
        return self.lineage.only(self.scored, roots(self.fold.train[~isin(self.fold.train, self.scored)]))

    @cached_property
    def trained(self) -> Array:
        return self.lineage.only(roots(self.fold.train), self.scored)

    def exposures(self) -> list[Exposure]:
        marks = self.train | self.test | self.settings | union(scoring.marks for scoring in self.fold.scorings)
        own_fits = union(fit.lesson for fit in self.fold.trial.fits)
        lessons = [lesson for lesson in self.lineage.lessons(marks) if not lesson.bit & own_fits]
        return [Exposure(self, lesson) for lesson in lessons if not is_recipe(self.lineage, self.fold, lesson)]


class Exposure:
    """How one lesson reached one fold."""

    def __init__(self, inflow: Inflow, lesson: Lesson) -> None:
        self.inflow, self.lesson, self.outcome = inflow, lesson, inflow.outcome
        features, self.marks = inflow.train | inflow.test, either_way(lesson.bit)
        self.as_value, self.as_choice = bool(features & lesson.bit), bool(features & indirectly(lesson.bit))
        self.in_settings = bool(inflow.settings & self.marks)
        self.in_training, self.in_test = (
            bool(inflow.train & self.marks) or self.in_settings,
            bool(inflow.test & lesson.bit),
        )
        # A copy of a test row counts as that row, unless the model was trained on one: that is another leak.
        records = roots(lesson.rows)
        tested = isin(lesson.rows, inflow.held) | (
            isin(records, inflow.held) & ~isin(records, roots(inflow.fold.train))
        )
        self.others = int((~tested).sum())
        self.only_by_own_outcome = False
        self.held = self._count_held(tested)  # scored rows that it learned from

    def _count_held(self, tested: Array) -> int:
        inflow, lesson = self.inflow, self.lesson
        if self.of_plain_list and inflow.train & inflow.test & lesson.bit:
            # Its rows have no ids, but it came before the one table that was then split.
            one_table = spaces_in(inflow.fold.rows) & spaces_in(inflow.fold.train)
            return min(len(lesson.rows), len(inflow.scored)) if one_table else 0
        if lesson.absent is not None and len(lesson.absent) == len(tested) and lesson.absent[tested].all():
            return 0
        if lesson.groups is None or self.is_by_class:
            return int(tested.sum())
        trained = ~tested & isin(roots(lesson.rows), inflow.trained)
        shared = tested & isin(lesson.groups, lesson.groups[trained]) & (lesson.groups >= 0)
        # A group of test rows alone gives nothing away, unless each row's own outcome is in its mean.
        own_outcomes = not shared.any() and self._holds_outcome(inflow.fold.test_columns) and self.is_supervised(False)
        own_outcomes &= not self._of_simulated_measurements
        self.only_by_own_outcome = own_outcomes
        return int((tested if own_outcomes or not trained.any() else shared).sum())

    def _holds_outcome(self, columns: list[Marks]) -> bool:
        return any(marks & self.lesson.bit and self.outcome.steers(indirect_members(marks)) for marks in columns)

    @property
    def _of_simulated_measurements(self) -> bool:
        """Whether the outcome is in its operands only as a simulation puts it there: beside noise of their own."""
        drawn = union(origin.bit for origin in self.inflow.lineage.trace.origins if origin.kind == "generated")
        holding = [marks for marks in self.lesson.operands if self.outcome.is_in(marks)]
        return bool(drawn & self.outcome.origins) and all(marks & drawn & ~self.outcome.origins for marks in holding)

    @property
    def of_plain_list(self) -> bool:
        return self.inflow.lineage.spaces(self.lesson.rows[:1])[0].kind == "list"

    @property
    def of_python_values(self) -> bool:
        """Whether its rows were picked by a loop, whose conditions carry no marks."""
        return any(move.name == "a loop" for move in self.inflow.lineage.moves(self.lesson.history))

    @property
    def has_small_groups(self) -> bool:
        groups = 0 if self.lesson.groups is None else len(unique(self.lesson.groups))
        return groups >= _FEWEST_GROUPS and len(self.lesson.rows) / groups < _SMALL_GROUP

    @property
    def on_both_sides(self) -> bool:
        return self.of_plain_list or bool(self.others and isin(roots(self.lesson.rows), self.inflow.trained).any())

    @property
    def sums_up_own_group(self) -> bool:
        """Whether each test row gets a summary of its own patient or period, which holds later rows too."""
        lesson, inflow = self.lesson, self.inflow
        if not self.in_test or lesson.groups is None or lesson.name.startswith(("first", "min")):
            return False
        tested, trained = (lesson.groups[isin(lesson.rows, rows)] for rows in (inflow.scored, inflow.fold.train))
        return len(unique(tested)) < len(tested) and self.has_small_groups and isin(tested, trained).mean() < 0.5

    @cached_property
    def is_by_class(self) -> bool:
        lesson, lineage, outcome = self.lesson, self.inflow.lineage, self.outcome
        if lesson.kind not in ("statistic", "transformer"):
            return False
        if outcome.steers(lesson.keys) and lesson.groups is not None:
            is_simulated = not any(origin.kind == "file" for origin in outcome.sources)
            if self.has_small_groups and is_simulated and not outcome.is_one_draw_in(lesson.keys):
                return False  # a simulation's patients or times, from which its outcome is drawn too
            # Where the outcome is defined from features, grouping by one of those is not grouping by class.
            return len({origin.name for origin in lineage.origins(outcome.origins)}) == 1 or outcome.is_in(lesson.keys)
        labels = outcome.of(lesson.rows)
        if not outcome.steers(lesson.picked_by):  # then it takes much of a class, which chance does not pick
            is_pure = outcome.categorical and len(labels) >= _SMALL_GROUP and len(unique(labels)) == 1
            return is_pure and self.of_python_values and 3 * len(labels) >= int((outcome.known[1] == labels[0]).sum())
        if not len(labels):
            labels = outcome.of(lineage.relatives(roots(lesson.rows)))
        return outcome.categorical and len(labels) > 1 and len(unique(labels)) == 1

    @property
    def is_applied_by_class(self) -> bool:
        """Whether a test row gets the value of its own class."""
        lesson, steers = self.lesson, self.outcome.steers
        if not (self.in_test and self.is_by_class) or (lesson.groups is None and lesson.fills is None):
            return False
        by_own_label = any(marks & lesson.bit and steers(marks) for marks in self.inflow.fold.test_columns)
        return by_own_label or steers(lesson.fills or 0) or bool(self.held and lesson.groups is not None)

    def is_supervised(self, as_choice: bool) -> bool:
        lesson, outcome, fold = self.lesson, self.outcome, self.inflow.fold
        if lesson.kind in ("model", "search"):  # one that predicts another column is an imputer
            return not all(lesson.operands) or any(marks & outcome.origins for marks in lesson.operands)
        if lesson.kind == "score":  # a rank or a quantile of the predictions looks at no outcome
            return not lesson.operands or outcome.steers(union(lesson.operands) | lesson.picked_by)
        if lesson.supervised or self.is_by_class:
            return True
        holding = [marks for marks in lesson.operands if outcome.is_in(marks)]
        if not holding:
            return False
        if as_choice:
            one_column_at_a_time = lesson.name in STATISTICS - ACROSS_COLUMNS
            return not one_column_at_a_time or any(marks & ~outcome.origins for marks in holding)
        return self._holds_outcome(fold.train_columns + fold.test_columns)

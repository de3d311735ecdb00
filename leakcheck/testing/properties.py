"""The properties. Each says how a case breaks it, or returns None."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leakcheck.errors import InputError
from leakcheck.testing.cases import Case, with_other_features, with_other_labels
from leakcheck.testing.outputs import Reading, by_row, difference, read
from leakcheck.testing.strategies import MOST_CLASSES
from leakcheck.testing.subject import Subject, UnusableError

SHUFFLES = 12
PERMUTATIONS = 19_999  # the chance that an honest function beats them all is 1 in 20,000
STANDARD_ERRORS = 5
LEAST_MARGIN = 0.05

Change = tuple[str, Case]
View = Callable[[dict[str, Any], Case], dict[str, Any]]


def training_ignores_held_out(subject: Subject, case: Case) -> str | None:
    reading = read(subject, case)
    learned = reading.learned
    if not learned:  # what was learned then shows only in the output for a row that stays as it is
        return _rows_affected(subject, case, reading, [case.held_out.index[0]], own_label=False)
    changes = _changes(case, case.held_out.index, "the held-out rows")
    broken = _first_effect(subject, case, reading, changes, lambda items, _: {n: items.get(n) for n in learned})
    has_score = any(isinstance(reading.items[name], Real) and f" {name} " in (broken or "") for name in learned)
    return f"{broken} If that number is the held-out score, leave it out of the result." if has_score else broken


def held_out_rows_independent(subject: Subject, case: Case) -> str | None:
    ends = dict.fromkeys([case.held_out.index[0], case.held_out.index[-1]])
    return _rows_affected(subject, case, read(subject, case), ends, own_label=True)


def _rows_affected(subject: Subject, case: Case, reading: Reading, rows: Iterable[int], own_label: bool) -> str | None:
    if not reading.per_row:
        raise UnusableError("it returned nothing with a row for each held-out row")
    held_out = case.held_out
    for row in rows:
        # Rows of one patient may draw on each other, as a running mean of their readings does.
        owners = held_out[case.patient] if case.patient else held_out.index.to_series()
        others = held_out.index[~owners.isin([owners.loc[row]])]
        if others.empty:
            raise UnusableError("the held-out rows are all of one patient")
        changes = _changes(case, others, "the other held-out rows")
        if own_label:
            changes = chain([("its own label was changed", _relabelled(case, [row]))], changes)

        def view(items: dict[str, Any], called: Case, row: int = row) -> dict[str, Any]:
            frames = {name: by_row(items.get(name), called) for name in reading.per_row}
            return {f"row {row - case.offset} of {n}": frame[frame.index == row] for n, frame in frames.items()}

        if broken := _first_effect(subject, case, reading, changes, view):
            return f"{broken} Either training saw held-out rows, or they are prepared with statistics of their own."
    return None


def _changes(case: Case, rows: pd.Index[Any], which: str) -> Iterator[Change]:
    yield f"the labels of {which} were changed", _relabelled(case, rows)
    for way, changed in with_other_features(case, rows):
        yield f"the features of {which} were {way}", case.holding(changed)


def _relabelled(case: Case, rows: Iterable[int]) -> Case:
    changed = with_other_labels(case)
    changed[case.outcome] = changed[case.outcome].where(changed.index.isin(rows), case.held_out[case.outcome])
    return case.holding(changed)


def _first_effect(subject: Subject, case: Case, reading: Reading, changes: Iterable[Change], view: View) -> str | None:
    """The first change that alters the view. The function may refuse some changes of the features, but not all."""
    before, refusals, borne = view(reading.items, case), [], []
    for how, changed in changes:
        try:
            after = view(subject.call(changed), changed)
        except UnusableError as refusal:
            refusals.append((how, refusal))
            continue
        for name, value in before.items():
            if (where := difference(value, after[name])) is not None:
                _require_repeatable(subject, case, before, view)
                return f"When {how}, {name}{' at ' if where[:1] in '.[' and where else ''}{where} changed."
        borne.append(how)
    for kind in ("label", "features"):
        if not any(kind in how and "blanked" not in how for how in borne):
            raise next(refusal for how, refusal in refusals if kind in how)
    return None


def _require_repeatable(subject: Subject, case: Case, before: dict[str, Any], view: View) -> None:
    for _ in range(2):
        if difference(before, view(subject.call(case), case)) is not None:
            raise InputError(
                f"{subject.name} gives different results for the same rows, so a leak cannot be told from noise. "
                "Fix its random_state or seed, and let it keep nothing between calls."
            )


def chance_on_shuffled_labels(subject: Subject, case: Case, *, chance: float | None = None) -> str | None:
    random = np.random.default_rng(0)
    shuffled = [_shuffle(case, random) for _ in range(SHUFFLES)]
    if chance is not None:
        return _score_beats_chance([_score(subject, each) for each in shuffled], chance)
    names = read(subject, case).per_row if subject.takes_split else []
    if not names:
        raise InputError(
            f"{subject.name} returns no predictions for held-out rows. If it returns a score, pass the score's "
            "`chance` level, such as chance=0.5 for AUROC."
        )
    observed, null = 0.0, np.zeros(PERMUTATIONS)
    for each in shuffled:
        items = subject.call(each)
        frame = pd.concat([by_row(items.get(name), each) for name in names], axis=1, ignore_index=True)
        strengths = _associations(frame, each.held_out.loc[frame.index, each.outcome], random)
        observed, null = observed + strengths[0], null + strengths[1:]
    if observed <= null.max() + 1e-9:
        return None
    return (
        f"Over {SHUFFLES} shuffles, the output for the held-out rows follows their shuffled labels with a correlation "
        f"of {observed / SHUFFLES:.2f}, where chance gives {null.mean() / SHUFFLES:.2f}."
    )


def _shuffle(case: Case, random: np.random.Generator) -> Case:
    """Each side keeps its labels, so that every class stays among the training rows."""
    train, held_out = case.train.copy(), case.held_out.copy()
    for side in (train, held_out):
        side[case.outcome] = side[case.outcome].iloc[random.permutation(len(side))].set_axis(side.index)
    return replace(case, train=train, held_out=held_out)


def _associations(output: pd.DataFrame, labels: pd.Series[Any], random: np.random.Generator) -> NDArray[np.float64]:
    """The strongest correlation of an output column with the labels: as they are, and then permuted."""
    is_quantity = pd.api.types.is_numeric_dtype(labels) and labels.nunique() > MOST_CLASSES
    truth = _standardised(labels.to_frame() if is_quantity else labels.astype(str).to_frame())
    if not truth.size:
        raise UnusableError("the held-out rows have only one outcome")
    columns = _standardised(output)
    orders = random.permuted(np.tile(np.arange(len(labels)), (PERMUTATIONS + 1, 1)), axis=1)
    orders[0] = np.arange(len(labels))
    classes = truth.T[:1] if truth.shape[1] == 2 else truth.T
    return np.asarray(np.max([np.abs(one[orders] @ columns).max(axis=1, initial=0) for one in classes], axis=0))


def _standardised(frame: pd.DataFrame) -> NDArray[np.float64]:
    frame = frame.infer_objects()
    numbers = frame.select_dtypes(["number", "bool"]).astype(float).rank()
    rest = [frame[name].astype(str) for name in frame if name not in numbers]
    dummies = [pd.get_dummies(cells, dtype=float) for cells in rest if cells.nunique() <= MOST_CLASSES]
    values = pd.concat([numbers.fillna(numbers.mean()).fillna(0), *dummies], axis=1).to_numpy(float)
    centred = values - values.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    return np.asarray(centred[:, lengths > 1e-9] / lengths[lengths > 1e-9])


def _score(subject: Subject, case: Case) -> float:
    scores = [float(item) for item in subject.call(case).values() if isinstance(item, Real)]
    if len(scores) != 1:
        raise InputError(f"With `chance`, {subject.name} must return one score, but it returns {len(scores)} numbers.")
    if not np.isfinite(scores[0]):
        raise UnusableError("its score is undefined")
    return scores[0]


def _score_beats_chance(scores: list[float], chance: float) -> str | None:
    mean, error = float(np.mean(scores)), float(np.std(scores, ddof=1) / np.sqrt(len(scores)))
    if mean - chance <= max(STANDARD_ERRORS * error, LEAST_MARGIN):
        return None
    return f"Over {SHUFFLES} shuffles the score is {mean:.3f} (standard error {error:.3f}), where chance is {chance:g}."

"""Where a fold's rows were split, and other splits of the same rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from leakcheck.audit.evaluations.lineage import Lineage, same_rows
from leakcheck.audit.evaluations.trials import Fold
from leakcheck.probe.core.tables import digest
from leakcheck.probe.protocol.ids import isin, unique
from leakcheck.probe.protocol.records import COPY, Array, Event, Move, MoveKey, roots


@dataclass
class Cut:
    """The moves that separated a fold's training rows from its test rows."""

    train: list[Move]
    test: list[Move]
    splitter: Event | None  # set where a splitter object drew the folds
    later: list[Move]  # further cuts of the test side, as into validation and test rows
    honest: tuple[Array, Array] | None  # the same splitter's draw from the rows before resampling

    @property
    def site(self) -> int | None:
        first = min(self.train + self.test, key=lambda move: move.history, default=None)
        if first is None:
            return None
        return (first.split or first.key)[0] if first.drawn_at is None else first.drawn_at

    @property
    def can_be_forced(self) -> bool:
        """Not where one side is pieced together from several parts of the same table."""
        if self.splitter is not None:
            return True
        for moves in (self.train, self.test):
            parts = {(digest(move.before), digest(move.after)) for move in moves}
            if not moves or len({before for before, _ in parts}) < len(parts):
                return False
        return True

    def forced(self) -> dict[MoveKey, str]:
        own = [] if self.splitter is not None else [(self.train, "train"), (self.test, "test")]
        return {move.key: mode for moves, mode in (*own, (self.later, "test")) for move in moves}


def find_cut(lineage: Lineage, fold: Fold) -> Cut:
    test, train = (rows[(rows & COPY == 0)] for rows in (fold.rows[~fold.seen], fold.train))
    test, train = lineage.only(test, train), lineage.only(train, test)
    sides: tuple[list[Move], list[Move]] = ([], [])
    for move in lineage.moves(fold.train_history | fold.test_history):
        if move.positions is not None and len(move.after) < len(move.before):
            for moves, own, other in ((sides[0], train, test), (sides[1], test, train)):
                if isin(move.after, own).any() and not isin(move.after, other).any() and isin(move.before, other).any():
                    moves.append(move)
    later = [
        move
        for move in lineage.moves(fold.test_history & ~fold.train_history)
        if move.kind in ("split", "slice")
        and len(move.after) < len(move.before)
        and isin(move.after, test).any()
        and not isin(move.before, train).any()
    ]
    drawn = next((move for move in sides[1] if move.split in lineage.trace.splits), None)
    split = None if drawn is None or drawn.split is None else lineage.trace.splits[drawn.split]
    if drawn is None or split is None or len(split.rows) != len(drawn.before):
        return Cut(*sides, None, later, None)
    number = next((n for n, (_, held) in enumerate(split.folds) if same_rows(held, drawn.positions)), None)  # type: ignore[arg-type]
    honest = split.honest[number] if split.honest and number is not None and number < len(split.honest) else None
    if honest is not None and (np.concatenate(honest) != roots(np.concatenate(honest))).any():
        honest = None
    return Cut(*sides, drawn.split if drawn.kind != "split" and number is not None else None, later, honest)


def draw(labels: Array, groups: Array, shares: list[float], categorical: bool, seed: int) -> Array:
    """A part number for each row. Groups stay whole, and each part gets its share of every class."""
    codes = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(codes)
    classes = np.unique(labels, return_inverse=True)[1] if categorical else np.zeros(len(labels), dtype=np.int64)
    strata = np.zeros(len(sizes), dtype=np.int64)
    rarest_last = np.argsort(-np.bincount(classes)[classes], kind="stable")
    strata[codes[rarest_last]] = classes[rarest_last]
    order = np.random.default_rng(seed).permutation(len(sizes))
    parts, edges = np.empty(len(sizes), dtype=np.int64), np.cumsum(shares)[:-1]
    for stratum in unique(strata):
        members = order[strata[order] == stratum]
        middle = (np.cumsum(sizes[members]) - sizes[members] / 2) / sizes[members].sum()
        parts[members] = np.searchsorted(edges, middle)
    return np.asarray(parts[codes])


def joined_groups(groupings: list[Array], count: int) -> Array:
    """The finest grouping that keeps together whatever any of these does."""
    groups = np.arange(count)
    while True:
        before = groups
        for codes in groupings:
            least = np.full(codes.max() + 1, count)
            np.minimum.at(least, codes, groups)
            groups = least[codes]
        if np.array_equal(before, groups):
            return groups

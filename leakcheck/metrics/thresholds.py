"""Decision thresholds. A row is flagged when its score is at least the threshold."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from leakcheck.metrics.predictions import Array

Chooser = Callable[[Array, Array], float]  # from events and scores to a threshold


def youden(event: Array, score: Array) -> float:
    """The threshold with the greatest sum of sensitivity and specificity; the highest, of equals."""
    positives, negatives = np.sort(score[event]), np.sort(score[~event])
    levels = np.unique(positives)[::-1]  # to flag further negatives alone gains nothing
    missed, cleared = np.searchsorted(positives, levels), np.searchsorted(negatives, levels)
    best = int(np.argmax(cleared * len(positives) - missed * len(negatives)))
    below = [side[count[best] - 1] for side, count in ((positives, missed), (negatives, cleared)) if count[best]]
    return _threshold(np.array([levels[best], *sorted(below, reverse=True)]), 1)


def alert_rate(rate: float) -> Chooser:
    """The lowest threshold that flags at most this share of rows. Tied scores are flagged together or not at all."""

    def choose(event: Array, score: Array) -> float:
        levels, rows = np.unique(score, return_counts=True)
        return _threshold(levels[::-1], int(np.searchsorted(rows[::-1].cumsum(), rate * len(score) + 1e-9)))

    return choose


def _threshold(descending: Array, flagged: int) -> float:
    """Halfway between the last flagged level and the next."""
    if flagged == 0:
        return float(np.nextafter(descending[0], np.inf))
    if flagged == len(descending):
        return float(descending[-1])
    last, following = descending[flagged - 1], descending[flagged]
    return float(max(last / 2 + following / 2, np.nextafter(following, np.inf)))


def cross_fitted(choose: Chooser, event: Array, score: Array, part: Array) -> Array:
    """Each row's threshold, chosen on the rows of the other parts."""
    threshold = np.empty(len(score))
    for name in np.unique(part):
        held_out = part == name
        threshold[held_out] = choose(event[~held_out], score[~held_out])
    return threshold

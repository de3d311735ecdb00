"""Let a numerical loop, such as a gradient descent, run plainly once its turns teach nothing new."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sized

from ..core.tracer import Tracer

_SETTLING, _SAMPLED = 5, 20  # turns
_LAST = 5  # turns that are traced again, so that the loop's results have their marks
FEWEST_TURNS = 200


def _learned(tracer: Tracer) -> tuple[int, ...]:
    trace = tracer.trace
    facts: tuple[Sized, ...] = (
        trace.lessons,
        trace.moves,
        trace.spaces,
        trace.fits,
        trace.predictions,
        trace.scorings,
        tracer.picked,
        tracer.touched,
    )
    return (*map(len, facts), sum(len(lesson.operands) for lesson in trace.lessons))


def turns(tracer: Tracer, numbers: range, visits: Counter[int]) -> Iterator[int]:
    """`visits` counts the hook calls of each statement."""
    yield from numbers[:_SETTLING]
    learned, earlier = _learned(tracer), visits.copy()
    yield from numbers[_SETTLING : _SETTLING + _SAMPLED]
    repeated = {guard for guard, count in (visits - earlier).items() if count >= _SAMPLED and not tracer.quiet[guard]}
    repaired = any(tracer.trace.sites[site].guard in repeated for site in tracer.plan.hide.steps)  # in every turn
    if learned != _learned(tracer) or repaired:
        repeated = set()
    try:
        for guard in repeated:
            tracer.quiet[guard] = True
        yield from numbers[_SETTLING + _SAMPLED : -_LAST]
    finally:
        for guard in repeated:
            tracer.quiet[guard] = False
    yield from numbers[-_LAST:]

"""Plain lists hold their items by reference. So a list is known by its items, however the script dealt them out."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from ..protocol.ids import find
from ..protocol.provenance import union
from . import sources, takes
from .shadows import UNTAGGABLE, Shadow
from .tracer import SOURCES_PER_SITE, Tracer

_LATEST_LISTS, _PARTS_TRIED, _LONGEST = 64, 12, 500_000


class Known:
    """A list whose rows have ids. Holding its items keeps their identities from being reused."""

    def __init__(self, items: list[Any], shadow: Shadow) -> None:
        assert shadow.rows is not None
        self.items, self.rows, self.shadow = list(items), shadow.rows, shadow

    @functools.cached_property
    def positions(self) -> dict[int, int]:
        """Of each item, and of its first few parts. A value that stands in several rows belongs to none."""
        parts = [
            (id(part), n)
            for n, item in enumerate(self.items)
            for part in _parts(item, 1)
            if not isinstance(part, UNTAGGABLE)
        ]
        counts = Counter(identity for identity, _ in parts)
        return {identity: n for identity, n in parts if counts[identity] == 1}


def remember(tracer: Tracer, site: int, items: Any, shadow: Shadow) -> None:
    if type(items) not in (list, tuple) or shadow.rows is None or not sources.MIN_ROWS <= len(items) <= _LONGEST:
        return
    if not isinstance(items[0], UNTAGGABLE) and tracer.event(site, "list")[1] < SOURCES_PER_SITE:
        tracer.lists = [*tracer.lists[1 - _LATEST_LISTS :], Known(items, shadow)]


def _parts(item: Any, depth: int = 2) -> Iterator[Any]:
    yield item
    if depth and isinstance(item, (list, tuple, dict)):
        for part in islice(item.values() if isinstance(item, dict) else item, _PARTS_TRIED):
            yield from _parts(part, depth - 1)


def shadow_of(tracer: Tracer, site: int, items: list[Any]) -> Shadow | None:
    """The shadow of a list whose items are, or hold, those of known lists."""
    homes: list[Known] = [
        known for known in reversed(tracer.lists) if any(id(part) in known.positions for part in _parts(items[0]))
    ]
    rows = np.empty(len(items), dtype=np.int64)
    for number, item in enumerate(items if homes else ()):
        found = (
            known.rows[known.positions[id(part)]]
            for known in homes
            for part in _parts(item)
            if id(part) in known.positions
        )
        rows[number] = next(found, -1)
        if rows[number] < 0:
            return None
    positions = find(rows, homes[0].rows) if homes else np.array([-1])
    if (positions < 0).any():
        return None
    whole = homes[0].shadow.but(rows=homes[0].rows, columns=None)
    whole.marks = union(known.shadow.total() for known in homes) | tracer.shadows.marks(items)
    if np.array_equal(rows, homes[0].rows):
        return whole
    return takes.moved(
        tracer, (*tracer.event(tracer.appended.get(id(items), site), "move"), 0), ("filter", "a loop"), whole, positions
    )

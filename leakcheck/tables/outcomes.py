"""Which values of an outcome are one class, and which class is the event."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from leakcheck.errors import InputError

_CLASSES_QUOTED = 6
_FLAGS = dict.fromkeys(("true", "t", "yes", "y"), "1") | dict.fromkeys(("false", "f", "no", "n"), "0")
_EVENT = re.compile(
    r"1|died|dead|death|deceased|expired|non[- _]?survivor|pos|positive|case|event|present|malignant|abnormal|"
    r"disease[d]?|sick|ja|oui|s[ií]"
)
_NO_EVENT = re.compile(
    r"0|alive|living|lived|surviv(ed|or|al)|neg|negative|control|censored|absent|benign|normal|healthy|none|nein|non"
)
_NEGATED = re.compile(r"(no|not|non|without)[- _].*")


def spelling(label: object) -> str:
    """One spelling for 1, 1.0, "1.0" and True, so that a label typed as an option finds its class."""
    text = str(label).strip()
    try:
        return f"{float({'true': '1', 'false': '0'}.get(text.lower(), text)):.15g}"
    except ValueError:
        return text


def class_of(label: object) -> str:
    """The same for every way to write one class of a two-class outcome: Yes, yes, Y, true and 1."""
    text = str(label).strip().casefold()
    return spelling(_FLAGS.get(text, text))


class Outcome:
    """The classes of an outcome's column, from the count of rows with each of its values."""

    def __init__(self, column: str, rows: Mapping[Any, int]) -> None:
        self.column = column
        self.rows = Counter[str]()
        self.written: dict[str, str] = {}  # each class's commonest spelling
        for label in sorted(rows, key=lambda label: (-rows[label], str(label))):
            self.rows[class_of(label)] += rows[label]
            self.written.setdefault(class_of(label), f"{label:.15g}" if isinstance(label, float) else str(label))

    @property
    def held(self) -> str:
        """For an error message, which only the terminal shows."""
        quoted = f" ({', '.join(sorted(self.written.values()))})" if 0 < len(self.rows) <= _CLASSES_QUOTED else ""
        return f"{len(self.rows):,} different values{quoted}"

    def events(self, asked: Collection[object] = ()) -> list[str]:
        """The classes that count as the event: those `asked` for, or else the usual one of exactly two."""
        if not asked:
            return [self._usual_event()]
        if found := [name for name in dict.fromkeys(map(class_of, asked)) if name in self.rows]:
            return found
        raise InputError(
            f"No row of {self.column!r} is {' or '.join(map(str, asked))}. It holds {self.held}; check --positive."
        )

    def _usual_event(self) -> str:
        """The greater of two numbers, else the one whose word means an event, else the rarer."""
        first, second = sorted(self.rows)
        try:
            return max(first, second, key=float)
        except ValueError:
            return max(second, first, key=lambda name: (_meaning(name), -self.rows[name]))


def _meaning(name: str) -> int:
    """1 for an event, -1 for its absence, and 0 for a word that does not say."""
    if _EVENT.fullmatch(name):
        return 1
    if negated := _NEGATED.fullmatch(name):
        return 1 if _NO_EVENT.fullmatch(name[negated.end(1) + 1 :]) else -1
    return -1 if _NO_EVENT.fullmatch(name) else 0

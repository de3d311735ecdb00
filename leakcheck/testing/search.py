"""Tries a property on many tables, and shrinks the first that breaks it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from leakcheck.errors import InputError
from leakcheck.testing.cases import Case
from leakcheck.testing.subject import UnusableError

if TYPE_CHECKING:
    from leakcheck.result import Result

LEAST_USABLE = 3

Property = Callable[[Case], str | None]


class LeakageError(AssertionError):
    """A broken property with the small table that breaks it, or an audit's `result`."""

    broken: str | None = None
    train: pd.DataFrame | None = None
    held_out: pd.DataFrame | None = None
    result: Result | None = None


def search(name: str, claim: str, check: Property, cases: Sequence[Case], *, enough: int, attempts: int) -> None:
    """Pass once `enough` cases hold. A case that the function cannot handle proves nothing, so some must be usable."""
    __tracebackhide__ = True
    refusals, held = [], 0
    for case in cases:
        try:
            how = check(case)
        except UnusableError as refusal:
            refusals.append(refusal)
            continue
        if how:
            raise _failure(name, claim, *_shrink(check, case, how, attempts))
        if (held := held + 1) == enough:
            return
    if held < min(LEAST_USABLE, len(cases)):
        columns = ", ".join(map(str, cases[0].train.columns[:20]))
        raise InputError(
            f"Could not test that {claim}: {name} was unusable on {len(refusals)} of {len(cases)} tables, where "
            f"{refusals[0]}. The tables have the columns {columns}; `rules`, `data` and `features` give it others."
        ) from refusals[0].__cause__


def _shrink(check: Property, case: Case, how: str, attempts: int) -> tuple[Case, str]:
    """Remove blocks of rows or columns, from halves down to single ones, while the property stays broken."""
    for part in ("train", "held_out", "features", "train", "held_out"):
        size = len(_members(case, part)) // 2
        while size and attempts:
            for smaller in _without_blocks(case, part, size):
                attempts -= 1
                still = None
                with suppress(UnusableError, InputError):
                    still = check(smaller)
                if still:
                    case, how, size = smaller, still, min(size, len(_members(smaller, part)) // 2)
                if still or not attempts:
                    break
            else:
                size //= 2
    return case, how


def _members(case: Case, part: str) -> list[object]:
    return list(case.features if part == "features" else getattr(case, part).index)


def _without_blocks(case: Case, part: str, size: int) -> Iterator[Case]:
    members = _members(case, part)
    for start in range(0, len(members), size):
        block = pd.Index(members[start : start + size])
        if part == "features":
            yield replace(case, train=case.train.drop(columns=block), held_out=case.held_out.drop(columns=block))
        else:
            yield replace(case, **{part: getattr(case, part).drop(index=block)})


def _failure(name: str, claim: str, case: Case, how: str) -> LeakageError:
    train, held_out = case.train, case.held_out.set_axis(case.held_out.index - case.offset)
    if case.is_generated:
        table = pd.concat({"train": train, "held out": held_out}).to_string(max_rows=40, max_cols=12)
    else:
        table = (
            f"{len(train)} training and {len(held_out)} held-out rows. They may be real, so they are not printed; "
            "they are this error's `train` and `held_out`."
        )
    error = LeakageError(f"{name} breaks the property: {claim}.\n{how}\nThe smallest table found:\n{table}")
    error.broken, error.train, error.held_out = claim, train, held_out
    return error

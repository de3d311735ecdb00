"""Which rows have the same id. An id is a spelling and no quantity: 12.1 is not 12.10, and none is too long."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from leakcheck.errors import InputError
from leakcheck.tables import names

FEWEST_PATIENTS = 5  # a report names nothing that fewer share
_EXACT_FLOATS = 2**53
_SCIENTIFIC = r"^[0-9]([.,][0-9]+)?[eE]\+[0-9]{2}$"
_POINT_ZERO = r"^(-?\d+)[.,]0+$"
_RESPELLED = rf"{_SCIENTIFIC}|{_POINT_ZERO}|(?i)^(?:{'|'.join(map(re.escape, sorted(names.NOBODY)))})$"
_ROUNDED_FROM = 1e11  # a spreadsheet shortens numbers from here on, while R writes 100000 as 1e+05 and loses nothing


def holds_patient_ids(cells: pl.Series) -> bool:
    """By the column's name. A bare `patient` can also be a yes/no flag."""
    return names.is_patient_id(cells.name) and (names.says_id(cells.name) or are_enough(cells))


def are_enough(ids: pl.Series) -> bool:
    return ids.drop_nulls().n_unique() >= FEWEST_PATIENTS


def read_ids(cells: pl.Series) -> pl.Series:
    """One text for each id, from typed cells or from text that is trimmed and null where it is blank.

    100.0 is 100, as a program writes it that held whole numbers as floats, unless other ids have a fraction.
    """
    text = (cells.fill_nan(None) if cells.dtype.is_float() else cells).cast(pl.String)
    if not text.str.contains(_RESPELLED).any():  # the usual case, in one pass over what may be millions of rows
        return text
    text = text.set(text.str.to_lowercase().is_in(list(names.NOBODY)).fill_null(False), None)
    if len(shortened := _shortened(text)):
        text = text.replace(shortened, pl.Series([f"{Decimal(each.replace(',', '.')):f}" for each in shortened]))
    if text.str.contains(r"^-?\d+[.,]\d*[1-9]\d*$").any():
        return text
    return text.str.replace(_POINT_ZERO, "${1}")


def _shortened(text: pl.Series) -> pl.Series:
    return text.filter(text.str.contains(_SCIENTIFIC)).unique()


def require_all_digits(cells: pl.Series) -> None:
    """Refuse ids that were rounded before they came here."""
    if cells.dtype.is_float():
        rounded = cells.fill_nan(None).abs() >= _EXACT_FLOATS
    else:
        rounded = _shortened(cells.cast(pl.String)).str.replace(",", ".").cast(pl.Float64) >= _ROUNDED_FROM
    if rounded.any():
        raise InputError(
            f"The ids in column {cells.name!r} have been rounded, as in 1.23457E+17, so different patients may look "
            "alike. Export or read that column as text."
        )


def merges_ids(cells: pl.Series, numbers: pl.Series) -> bool:
    """Whether these cells hold different ids that are equal as floating-point `numbers`."""
    return read_ids(cells.filter(numbers.is_not_null())).n_unique() > numbers.drop_nulls().n_unique()


def patient_codes(ids: pl.Series) -> NDArray[Any]:
    """Numbers from 0, in the order of first appearance. A row without an id is a patient of its own."""
    table = ids.alias("id").to_frame().with_row_index("row")
    first_row = pl.when(pl.col("id").is_null()).then("row").otherwise(pl.col("row").min().over("id"))
    return table.select(first_row.rank("dense")).to_series().to_numpy().astype(np.intp) - 1

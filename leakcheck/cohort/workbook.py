"""The rows of an xlsx workbook's one table, as text."""

from __future__ import annotations

import re
import warnings
from collections.abc import Collection
from datetime import datetime, time
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from leakcheck.cohort.layout import most_matches
from leakcheck.cohort.limits import MOST_UNPACKED_BYTES, MOST_WORKBOOK_CELLS
from leakcheck.errors import InputError


def read_sheet(path: Path, sheet: str | None, expected: Collection[str]) -> list[list[str]]:
    sheets = _read_sheets(path)
    if sheet is not None:
        if sheet not in sheets:
            raise InputError(f"{path.name} has no sheet {sheet!r}. It has: {', '.join(sheets)}.")
        return sheets[sheet]
    ranks = {name: _rank(rows, expected) for name, rows in sheets.items()}
    best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) > 1 and any(ranks[best[0]]):
        raise InputError(
            f"{path.name} has several sheets with a table: {', '.join(best)}. "
            "Save one on its own, or name it with `sheet:` in the pack."
        )
    return sheets[best[0]] if best else []


def _rank(rows: list[list[str]], expected: Collection[str]) -> tuple[int, bool, bool]:
    found, _ = most_matches(rows, expected)
    return found, sum(sum(map(bool, row)) > 1 for row in rows) > 1, any(map(any, rows))


def _read_sheets(path: Path) -> dict[str, list[list[str]]]:
    from openpyxl import load_workbook

    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise InputError(f"{path.name} unpacks to over {MOST_UNPACKED_BYTES >> 20} MB. Save it as CSV.")
    sheets, room = {}, MOST_WORKBOOK_CELLS
    with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):  # they concern styles
        for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs store a wrong size
            rows: list[list[str]] = []
            width = 1
            for row in sheet.iter_rows():
                width = max(width, len(row))
                if (len(rows) + 1) * width > room:
                    raise InputError(
                        f"{path.name} spans over {MOST_WORKBOOK_CELLS:,} cells, empty ones included. Delete stray "
                        "cells far from the table, or save it as CSV."
                    )
                rows.append([_text(cell) for cell in row])
            room -= len(rows) * width
            sheets[sheet.title] = [row + [""] * (width - len(row)) for row in rows]
    return sheets


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # a code, shown with its leading zeros
    return "" if value is None else str(value)

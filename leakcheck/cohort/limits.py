"""The sizes past which input is refused, before it can take much time or memory."""

from __future__ import annotations

from leakcheck.errors import InputError

MOST_COLUMNS = 100_000
MOST_LINE_BYTES = 16 << 20
MOST_UNPACKED_BYTES = 500 << 20  # of a workbook
MOST_WORKBOOK_CELLS = 20_000_000

MOST_PACK_BYTES = 5 << 20
MOST_PACK_VALUES = 500_000
MOST_PACK_DEPTH = 20
MOST_EXTENSIONS = 10
MOST_FORMULA_CHARACTERS = 4000
MOST_FORMULA_DEPTH = 100
MOST_FORMULA_PARTS = 5000


def check_width(table: str, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"{table} has over {MOST_COLUMNS:,} columns. Keep the ones that the study needs.")

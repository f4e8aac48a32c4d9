"""The one CSV writer."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic_core import to_json

if TYPE_CHECKING:
    import pandas as pd

_NEEDS_QUOTES = '",`\r\n'  # the backtick keeps a snapshot's bytes as format 1 has them
_SPECIAL = re.compile(f"[{_NEEDS_QUOTES}]").search
_FORMULA_STARTS = frozenset("=+-@\t\r")
_IS_INERT = re.compile(r"[-+]+\w*|[-+][\d.,]+([eE][-+]?\d+)?%?").fullmatch


def csv_text(
    header: Iterable[str], columns: Iterable[Sequence[Any]], verbatim: bool = False
) -> str:
    """Print columns, each of one type, or of text.

    Text that a spreadsheet would run as a formula gets an apostrophe, unless it must be `verbatim`.

    >>> print(csv_text(["a", "b"], [["=1+1", "-1", "x,y"], [1, 2.5, 3]]), end="")
    a,b
    '=1+1,1
    -1,2.5
    "x,y",3
    """
    cells = [csv_cells(column, verbatim) for column in columns]
    rows = map(",".join, zip(*cells, strict=True))
    return "\n".join([",".join(csv_cells(list(header), verbatim)), *rows, ""])


def csv_cells(column: Sequence[Any], verbatim: bool = False) -> Iterable[str]:
    """Print one column's cells. A column at a time takes half as long as the csv module does."""
    if column and type(column[0]) is float and len(set(map(type, column))) == 1:
        return _float_cells(column)
    if not column or not isinstance(column[0], str):
        return map(str, column)
    if not verbatim:
        column = [f"'{c}" if c[:1] in _FORMULA_STARTS and not _IS_INERT(c) else c for c in column]
    joined = "".join(column)
    if not any(character in joined for character in _NEEDS_QUOTES):
        return column
    return ['"' + cell.replace('"', '""') + '"' if _SPECIAL(cell) else cell for cell in column]


def _float_cells(column: Sequence[float]) -> list[str]:
    """Print floats as `repr` does, in a fifth of its time. JSON differs only in a few ranges."""
    cells, size = to_json(column).decode()[1:-1].split(","), np.abs(column)
    alike = (size < 1e-10) | ((size >= 1e-4) & (size < 1e15))
    for row in np.flatnonzero(~alike).tolist():
        cells[row] = repr(column[row])
    return cells


def frame_text(frame: pd.DataFrame) -> str:
    """Print a data frame, with flags as `true` and `false`, and unknown values as empty cells."""
    return csv_text(map(str, frame.columns), (_spelt(column) for _, column in frame.items()))


def _spelt(column: pd.Series) -> list[Any]:
    missing = np.flatnonzero(column.isna()).tolist()
    if column.dtype.kind in "iuf":
        cells = column.to_numpy(na_value=0, dtype=column.dtype.kind + "8").tolist()
        cells = list(csv_cells(cells)) if missing else cells
    else:
        cells = column.to_numpy(object).tolist()
        if set(map(type, cells)) != {str}:
            cells = [str(cell).lower() if type(cell) is bool else str(cell) for cell in cells]
    for row in missing:
        cells[row] = ""
    return cells

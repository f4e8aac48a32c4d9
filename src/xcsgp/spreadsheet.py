"""Write tables that are safe to open in a spreadsheet."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_STARTS_A_FORMULA = re.compile(r"[=+@\t\r-]")
_IS_INERT = re.compile(r"[-+]+\w*|[-+][\d.,]+([eE][-+]?\d+)?%?")


def as_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> [as_text(cell) for cell in ("=1+1", "-1", "+", "yes")]
    ["'=1+1", '-1', '+', 'yes']
    """
    risky = (
        isinstance(cell, str) and _STARTS_A_FORMULA.match(cell) and not _IS_INERT.fullmatch(cell)
    )
    return f"'{cell}" if risky else cell


def to_csv(table: pd.DataFrame) -> str:
    """Print a table, with flags as `true` and `false`."""
    safe = table.map(lambda cell: str(cell).lower() if isinstance(cell, bool) else as_text(cell))
    return safe.rename(columns=as_text).to_csv(index=False, lineterminator="\n")

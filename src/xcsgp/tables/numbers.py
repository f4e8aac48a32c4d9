"""Numbers as people write them: decimal commas, thousands marks, currency signs, missing cells."""

import math
import re
from collections.abc import Iterable
from typing import Literal

Mark = Literal[".", ","]

MISSING = frozenset({"", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none", "."})
MAX_MAGNITUDE = 1e100

_UNIT = re.compile(r"^([-+]?)[$€£¥] ?| ?[%€$£]$")
_SPACES = str.maketrans(
    {"\N{NO-BREAK SPACE}": " ", "\N{NARROW NO-BREAK SPACE}": " ", "\N{MINUS SIGN}": "-"}
)
_PLAIN = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?").fullmatch


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{other} '][0-9]{{3}})+"
    return re.compile(
        rf"[-+]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def read_number(cell: str, mark: Mark) -> float | None:
    """Return a cell's number, NaN if it is missing, or None if it is something else.

    >>> read_number("1.234,5 €", ","), read_number("?", "."), read_number("5more", ".")
    (1234.5, nan, None)
    """
    if not (mark == "." and _PLAIN(cell)):
        if cell.lower() in MISSING:
            return math.nan
        cell = _UNIT.sub(lambda found: found[1] or "", cell.translate(_SPACES))
        if not _PATTERNS[mark].fullmatch(cell):
            return None
        cell = re.sub(f"[^-+eE0-9{mark}]", "", cell).replace(",", ".")
    return float(cell)


def is_number(cell: str) -> bool:
    return cell.lower() not in MISSING and any(
        read_number(cell, mark) is not None for mark in (".", ",")
    )


def marks_in(cells: Iterable[str]) -> dict[str, str]:
    """Find a cell that needs a decimal point, one that needs a comma, and one that could be either.

    The keys are ".", "," and "either". A cell such as 1,234 has a different value each way.
    """
    examples: dict[str, str] = {}
    for cell in cells:
        if "," in cell or ("." in cell and not ("." in examples and _PLAIN(cell))):
            point, comma = read_number(cell, "."), read_number(cell, ",")
            if point != comma and cell != ".":
                examples.setdefault(
                    "." if comma is None else "," if point is None else "either", cell
                )
    return examples

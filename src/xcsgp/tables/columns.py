"""Decide what a column of text holds: numbers, categories, or ids that are no use."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import TableError
from xcsgp.tables.grid import Grid
from xcsgp.tables.numbers import MAX_MAGNITUDE, Mark, is_number, marks_in, read_number

_YES_NO = frozenset({"yes", "no", "y", "n", "true", "false", "t", "f"})
_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|index|key|code|number|no\.?|nr\.?|row)|unnamed: 0|#)|.*[a-z]I[dD]"
)
_FEWEST_FOR_ID = 20


def is_yes_no(words: Sequence[str]) -> bool:
    given = {word.casefold() for word in words if word}
    return 0 < len(given) <= 2 and given <= _YES_NO


def decimal_mark(grid: Grid, places: Sequence[int], usual: Mark | None = None) -> Mark:
    """Work out whether a file has decimal points or decimal commas."""
    found: dict[str, tuple[int, str]] = {}
    for place in places:
        cells = dict.fromkeys(grid.columns[place])
        if 2 * sum(map(is_number, list(cells)[:100])) >= min(len(cells), 100):
            for kind, cell in marks_in(cells).items():
                if kind != "either" or "," in cell or "semicolons" in grid.layout:
                    found.setdefault(kind, (place, cell))
    if "." in found and "," in found:
        place, cell = found[","]
        raise grid.error(
            place, cell, f"'{cell}' has a decimal comma, but '{found['.'][1]}' has a decimal point"
        )
    if "." not in found and "," not in found and "either" in found and usual is None:
        place, cell = found["either"]
        raise grid.error(
            place,
            cell,
            f"'{cell}' could be decimals or thousands; give the decimal mark, as --decimal . "
            "or --decimal ,",
        )
    return "," if "," in found else "." if "." in found else usual or "."


def as_numbers(
    grid: Grid, place: int, mark: Mark, required: bool = False
) -> NDArray[np.float64] | None:
    """Read a column of numbers. Return None if it holds words, but raise if only a few stray in."""
    cells = grid.columns[place]
    counts = Counter(cells)
    values = {cell: read_number(cell, mark) for cell in counts}
    words = [cell for cell, value in values.items() if value is None]
    numbers = [cell for cell, value in values.items() if value is not None and not np.isnan(value)]
    if words:
        strays, total = sum(counts[cell] for cell in words), sum(counts[cell] for cell in numbers)
        few = (
            (strays == 1 and total >= 10)
            or 50 * strays <= total
            or (len(numbers) > 20 and strays <= total)
        )
        if required or few:
            remedy = (
                "" if required else "; correct it, or make the column a category with --category"
            )
            raise grid.error(place, words[0], f"'{words[0]}' is not a number{remedy}")
        return None
    column = np.array([values[cell] for cell in cells], float)
    if (huge := abs(column) > MAX_MAGNITUDE).any():
        cell = cells[int(huge.argmax())]
        raise grid.error(place, cell, f"'{cell}' is beyond the limit of 1e100")
    return column if numbers or required or not any(cell.isalpha() for cell in counts) else None


def as_words(cells: Sequence[str]) -> tuple[NDArray[Any], dict[str, str]]:
    """Read a column of words. Spellings that differ only in case become the commonest of them.

    Single letters keep their case unless they mean yes and no. Also return what was respelt.
    """
    counts = Counter(cells)
    letters_differ = not is_yes_no(list(counts))
    commonest: dict[str, str] = {}
    spelling = {
        cell: commonest.setdefault(
            cell if len(cell) == 1 and letters_differ else cell.casefold(), cell
        )
        for cell, _ in counts.most_common()
    }
    return np.array([spelling[cell] for cell in cells], object), {
        a: b for a, b in spelling.items() if a != b
    }


def why_useless(name: str, column: NDArray[Any], unnamed_first: bool) -> str | None:
    """Say why a column is left out, if it should be."""
    words = column.dtype == object
    given = column[column != ""] if words else column[~np.isnan(column)]
    distinct = len(set(given.tolist()))
    if not distinct:
        return "it is empty"
    if len(given) < _FEWEST_FOR_ID:
        return None
    if words:
        return (
            "id-like: most of its words occur once"
            if 2 * distinct > len(given) and distinct >= _FEWEST_FOR_ID
            else None
        )
    if distinct < 0.9 * len(given) or (given != np.round(given)).any():
        return None
    if distinct == len(given) == np.ptp(given) + 1 and given.min() in (0, 1):
        return "id-like: it numbers the rows"
    if _ID_NAME.fullmatch(name) or (unnamed_first and given.min() >= 10_000):
        return "id-like: nearly every row has its own number"
    return None


def check_classes(labels: Sequence[Any], place: str, most: int) -> None:
    """Refuse labels that cannot be classes. `labels` holds numbers where the column does."""
    classes = set(labels)
    if len(classes) == 1:
        raise TableError(f"{place} has one class only, '{labels[0]}', so there is nothing to learn")
    numeric = all(isinstance(label, float) for label in classes)
    scattered = len(classes) > 10 and 2 * len(classes) > len(labels)
    if numeric and (
        scattered
        or len(classes) > most
        or (len(classes) > 10 and any(label % 1 for label in classes))
    ):
        raise TableError(
            f"{place} is continuous, with {len(classes):,} different numbers; "
            "group them into classes, or pick another label"
        )
    if scattered or len(classes) > most:
        raise TableError(
            f"{place} has {len(classes):,} classes in {len(labels):,} rows (the limit is {most}); "
            "is it the right label?"
        )

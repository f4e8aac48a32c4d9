"""The label, where it holds classes; and whether it does."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.cells import digits_of, folded, text_of
from xcsgp.data.column import MISSING_MARKS, Mark, are_yes_no
from xcsgp.data.marks import is_number, looks_like_numbers
from xcsgp.data.numbers import are_slips
from xcsgp.data.raw import RawColumn
from xcsgp.data.table import Label
from xcsgp.data.words import are_genotypes
from xcsgp.errors import TableError, did_you_mean

MAX_CLASSES = 100
NO_LABEL = frozenset({"", "?", "NA", "N/A", "#N/A", "NaN", "nan", "NULL"})
UNKNOWN = -1
_FEW_CLASSES = 10
_MOST_ODD_CODES = 20  # whole numbers that are taken for classes, however they are spaced
_MOST_SPELLINGS = 5  # of one class
_MOST_UNKNOWN = 0.05  # of the test rows


def is_continuous(raw: RawColumn, mark: Mark) -> bool:
    """Tell whether a label has too many different numbers for classes, or too odd ones."""
    if not looks_like_numbers(raw):
        return False
    if len(raw.factorized[1]) > _MOST_SPELLINGS * MAX_CLASSES:
        return True
    counts: Counter[float] = Counter()
    for text, count in raw.counts.items():
        if digits := digits_of(text, mark) or digits_of(text, ".,".replace(mark, "")):
            counts[float(digits)] += count
        elif text.lower() not in MISSING_MARKS:
            return False
    if (classes := len(counts)) <= _FEW_CLASSES:
        return False
    numbered = min(counts) in (0, 1) and max(counts) - min(counts) == classes - 1
    measured = classes > _MOST_ODD_CODES and not (numbered and min(counts.values()) > 1)
    scattered = 2 * classes > counts.total()
    return scattered or measured or classes > MAX_CLASSES or any(n % 1 for n in counts)


def note_on_unlabelled(raw: RawColumn, unlabelled: NDArray[np.bool_]) -> str:
    lines = raw.lines[unlabelled]
    return (
        f"rows without a label are left out: {len(lines):,}, on {raw.origin.unit} "
        + ", ".join(map(str, lines[:10]))
        + ", ..." * (len(lines) > 10)
    )


def read_labels(
    raw: RawColumn, mark: Mark, are_codes: bool, notes: list[str]
) -> tuple[NDArray[np.int64], list[Label]]:
    """Return each row's class or UNKNOWN, and each class as it is usually spelt."""
    keys = _keys([text for text, _ in raw.counts.most_common() if text not in NO_LABEL])
    where = f"{raw.origin.name}: the label '{raw.name}'"
    if not keys:
        raise TableError(f"{where} is empty")
    spelling: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for text, key in keys.items():
        spelling.setdefault(key, text)
        counts[key] += raw.counts[text]
    numbers = {key: float(digits_of(key, mark) or "nan") for key in counts}
    if not are_codes and (word := _stray_word(raw, counts, numbers)):
        remedy = raw.origin.advice("give it to --missing, or the column to --category")
        raise raw.error(
            spelling[word], f"'{spelling[word]}' is not a number; correct it, or {remedy}"
        )
    _check_classes(counts, where, are_codes)
    for text in [] if are_codes else spelling.values():
        if text.endswith(".") and (plain := spelling.get(folded(text[:-1]))):
            raise raw.error(text, f"'{text}' and '{plain}' differ only by a full stop")
    if respelt := [f"'{t}' as '{spelling[k]}'" for t, k in keys.items() if t != spelling[k]]:
        notes.append(f"in '{raw.name}', spellings are merged: {', '.join(respelt[:5])}")

    order = sorted(
        spelling, key=lambda key: (np.nan_to_num(numbers[key], nan=np.inf), spelling[key])
    )
    places = {text: order.index(key) for text, key in keys.items()}
    labels = raw.read(lambda cell: places.get(text_of(cell), UNKNOWN), np.int64)
    # A frame's labels keep their type. A file's are text.
    typed = {
        text_of(c): c for c in raw.distinct[1] if raw.origin.is_frame and isinstance(c, int | float)
    }
    return labels, [typed.get(spelling[key], spelling[key]) for key in order]


def read_test_labels(raw: RawColumn, classes: list[Label], notes: list[str]) -> NDArray[np.int64]:
    """Return each row's class. One that training never saw is UNKNOWN, which is never right."""
    names = list(map(text_of, classes))
    raw = raw.holding(words=not all(map(is_number, names)))
    for text in NO_LABEL & raw.counts.keys():
        raise raw.error(text, "a test row has no label")
    keys = _keys([*names, *raw.counts])
    known = {keys[name]: number for number, name in enumerate(names)}
    if unknown := [text for text, _ in raw.counts.most_common() if keys[text] not in known]:
        rows = sum(raw.counts[text] for text in unknown)
        cause = (
            f"{rows:,} of {len(raw):,} rows have a label that training never saw: "
            f"{_some(unknown)}, where it had {_some(names)}"
        )
        if rows > _MOST_UNKNOWN * len(raw) or any(text.rstrip(".") in names for text in unknown):
            raise raw.error(unknown[0], f"{cause}.{did_you_mean(unknown[0], names)}")
        notes.append(f"in {raw.origin.name}, {cause}; they count as mistakes")
    return raw.read(lambda cell: known.get(keys[text_of(cell)], UNKNOWN), np.int64)


def _keys(texts: Sequence[str]) -> dict[str, str]:
    """Return what each label is, whatever its spelling: 1.0 is 1, and Yes is yes."""
    if are_genotypes(texts):
        return {text: text for text in texts}
    yes_no = are_yes_no(texts) and len({text[0].lower() for text in texts}) == 2
    return {
        text: text.lower() if yes_no else folded(re.sub(r"^(-?[0-9]+)[.,]0{1,2}$", r"\1", text))
        for text in texts
    }


def _stray_word(raw: RawColumn, counts: Counter[str], numbers: dict[str, float]) -> str | None:
    """Find a slip among numbers, such as one `Unrated`. A common word such as `5+` is a class."""
    words = [key for key in counts if not is_number(key)]
    if not words or isinstance(raw.cells.dtype, pd.CategoricalDtype):
        return None
    strays = sum(counts[word] for word in words)
    rest = counts.total() - strays
    values = sorted(number for number in numbers.values() if number == number)
    measured = len(values) > _MOST_ODD_CODES or (
        len(values) > _FEW_CLASSES and any(value % 1 for value in values)
    )
    rare = len(values) > 1 and are_slips(raw, strays, rest)
    slip = (measured and len(words) < len(values) / 2) or rare
    return words[0] if slip and strays <= rest else None


def _check_classes(counts: Counter[str], where: str, are_codes: bool) -> None:
    classes, rows = len(counts), counts.total()
    if classes == 1:
        only = next(iter(counts))
        raise TableError(f"{where} has one class only, '{only}', so there is nothing to learn")
    scattered = classes > _FEW_CLASSES and 2 * classes > rows and not are_codes
    if scattered or classes > MAX_CLASSES:
        raise TableError(
            f"{where} has {classes:,} classes in {rows:,} rows (the limit is {MAX_CLASSES}); "
            "is it the right label?"
        )


def _some(texts: Sequence[str]) -> str:
    return ", ".join(f"'{text}'" for text in texts[:5]) + " and more" * (len(texts) > 5)

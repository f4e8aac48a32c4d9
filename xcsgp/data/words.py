"""Columns of categories, and of yes and no."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.cells import folded, read_number, read_word, text_of
from xcsgp.data.column import MISSING_MARKS, NO, YES, Column, are_yes_no
from xcsgp.data.raw import RawColumn
from xcsgp.errors import TableError, did_you_mean

MAX_CATEGORIES = 100  # of one column; rarer ones are told from the rest, but not from each other

# pandas reads these as missing, though they may mean North America or no garage.
_LOST_BY_PANDAS = {"NA", "N/A", "n/a", "#N/A", "None", "NULL", "null", "NaN", "nan", "<NA>"}
_PAIRS_OF_LETTERS = re.compile(r"(([a-z])/?\2 ?)+", re.IGNORECASE).fullmatch


def describe_words(
    raw: RawColumn, notes: list[str], order: Sequence[Any] = (), codes: tuple[str, ...] = ()
) -> tuple[Column, NDArray[Any]]:
    """Read a column for the first time. In a file, letter case makes no difference."""
    dtype = raw.cells.dtype
    if order:
        column = _ordered(raw, order, any_case=not are_genotypes(raw.counts))
    elif isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
        column = _ordered(raw, dtype.categories, any_case=False)
    else:
        column = _yes_no(raw) or _category(raw)
        respelt = {w: column.spellings.get(folded(w), w) for w in raw.counts}
        if examples := [f"'{old}' as '{new}'" for old, new in respelt.items() if old != new]:
            notes.append(f"in '{raw.name}', letter case is ignored: {', '.join(examples[:5])}")
    column = column.model_copy(update={"missing_codes": codes})
    return column, read_words(raw, column)


def read_words(raw: RawColumn, column: Column) -> NDArray[Any]:
    return raw.read(partial(read_word, **column.reading), object)


def are_genotypes(words: Iterable[str]) -> bool:
    """Tell whether letter case is all that parts some pairs of letters, as in AA, Aa and aa."""
    given = {word for word in words if word.lower() not in MISSING_MARKS}
    return all(map(_PAIRS_OF_LETTERS, given)) and len(set(map(folded, given))) < len(given)


def commonest_spellings(counts: Counter[str]) -> dict[str, str]:
    """Map each word, folded, to the way that it is most often written."""
    return {folded(word): word for word, _ in reversed(counts.most_common())}


def _ordered(raw: RawColumn, order: Iterable[Any], any_case: bool) -> Column:
    """With `any_case` the user has typed the levels, and they are spelt as the column has them."""
    levels = list(filter(None, map(text_of, order)))
    spellings = {}
    if any_case:
        usual = commonest_spellings(raw.counts)
        levels = [usual.get(folded(level), level) for level in levels]
        spellings = {folded(level): level for level in levels if len(level) > 1}
        if len(set(levels)) < max(len(levels), 2):
            raise TableError(f"the order of '{raw.name}' needs two or more levels, each once")
    column = Column(
        name=raw.name,
        kind="category",
        missing_marks=("",),
        categories=list(dict.fromkeys(levels)),
        ordered=True,
        spellings=_number_spellings(levels) | spellings,
    )
    for text in raw.counts:
        if text and read_word(text, column.spellings) not in levels:
            hint = did_you_mean(text, levels) or " Add it, or give it to --missing."
            raise raw.error(text, f"'{text}' has no place in the order that was given.{hint}")
    return column


def _yes_no(raw: RawColumn) -> Column | None:
    marks = tuple(mark for mark in MISSING_MARKS if mark != "none")
    words = [word for word, _ in raw.counts.most_common() if word.lower() not in marks]
    if not are_yes_no(words):
        return None
    spellings: dict[str, str] = {}
    for side in (NO, YES):
        if usual := next((word for word in words if word.lower() in side), None):
            spellings |= {folded(each): usual for word in side for each in (word, word.upper())}
    categories = sorted(set(spellings.values()))
    return Column(
        name=raw.name,
        kind="yes/no",
        missing_marks=marks,
        categories=categories,
        spellings=spellings,
    )


def _category(raw: RawColumn) -> Column:
    has_case = raw.origin.is_frame or are_genotypes(raw.counts)
    usual = {} if has_case else commonest_spellings(raw.counts)
    counts: Counter[str] = Counter()
    for word, count in raw.counts.items():
        counts[usual.get(folded(word), word)] += count
    blanks = counts.pop("", 0)
    categories = sorted(sorted(counts, key=lambda word: (-counts[word], word))[:MAX_CATEGORIES])
    lost = _LOST_BY_PANDAS & counts.keys()
    cased = [word for word in categories if usual and len(word) > 1]
    return Column(
        name=raw.name,
        kind="category",
        missing_marks=("",),
        missing=lost.pop() if len(lost) == 1 and not blanks else None,
        categories=categories,
        spellings=_number_spellings(categories) | {folded(word): word for word in cased},
    )


def _number_spellings(categories: Iterable[str]) -> dict[str, str]:
    """Find codes such as 007 and 2 again, after pandas or a database has made 7 and 2.0 of them."""
    owners: dict[str, set[str]] = {}
    for word in categories:
        owners.setdefault(word, set()).add(word)
        owners.setdefault(word.removesuffix(" 00:00:00"), set()).add(word)
        with suppress(ValueError):
            number = text_of(read_number(word, long=True))
            for each in (number, number + ".0" * number.lstrip("-").isdecimal()):
                owners.setdefault(each, set()).add(word)
    return {
        each: min(words) for each, words in owners.items() if len(words) == 1 and each not in words
    }

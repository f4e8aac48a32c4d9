"""Notice columns that name rows, and say nothing about them."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.column import Column
from xcsgp.data.raw import RawColumn

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|index|key|code|number|no\.?|nr\.?|row)|unnamed: 0|#)|.*[a-z]I[dD]"
)
_ID_WORDS = {"id", "nr", "uuid", "acct"}
_SUBJECTS = {
    *("subject", "participant", "patient", "person", "respondent", "individual", "animal"),
    *("user", "customer", "client", "household", "speaker"),
}
_KINDS = {"category", "type", "kind", "class", "status", "level"}
_TIMES = {"time", "date", "datetime", "day", "week", "month", "year", "epoch", "timestamp"}
_AMOUNTS = {
    "revenue",
    "turnover",
    "sales",
    "income",
    "amount",
    "price",
    "value",
    "total",
    "balance",
}
_MEASURES = {
    *("age", "dose", "dosage", "concentration", "temperature", "pressure", "speed", "distance"),
    *("size", "length", "width", "height", "depth", "weight", "score", "quantity", "duration"),
    *("seconds", "minutes", "hours", "days", "weeks", "months", "years", "hour", "minute"),
}
_ACCOUNT_DIGITS = 9
_FEWEST_FOR_ID = 20


def names_subjects(name: str) -> bool:
    """Tell whether a column is called as one of subjects is, such as `patient` or `storeID`."""
    words = _words_in(name)
    rest = [word for word in words if word not in ("no", "number", "code", "name")]
    is_id = "id" in words and _KINDS.isdisjoint(words)
    return is_id or (len(rest) == 1 and rest[0].removesuffix("id") in _SUBJECTS)


def names_times(name: str) -> bool:
    return not _TIMES.isdisjoint(_words_in(name))


def names_measures(name: str) -> bool:
    """Tell whether a column is called as a quantity is, such as `dose` or `age_years`."""
    is_id = _names_ids(name) or names_subjects(name)
    return not (is_id or _MEASURES.isdisjoint(_words_in(name)))


def why_words_are_ids(raw: RawColumn) -> str | None:
    if getattr(raw.cells.dtype, "ordered", False):
        return None
    codes, words = raw.factorized
    blank = np.asarray(words.isna() | (words == ""), np.bool_)
    distinct, given = np.sum(~blank), np.sum(~blank[codes])
    unique = distinct >= _FEWEST_FOR_ID and 2 * distinct > given
    return "id-like: most of its words occur once" if unique else None


def why_numbers_are_ids(column: Column, cells: NDArray[Any], unnamed_first: bool) -> str | None:
    if (
        column.kind != "integer"
        or column.infinite
        or len(given := cells[cells == cells]) < _FEWEST_FOR_ID
    ):
        return None
    least, rows = given.min(), len(given)
    counts_up = least in (0, 1) and given.max() - least + 1 == rows == len(pd.unique(given))
    if counts_up and not (names_times(column.name) or names_measures(column.name)):
        return "id-like: it numbers the rows"
    is_named = _names_ids(column.name)
    suspect = is_named or (unnamed_first and least >= 10_000) or _are_accounts(column, given)
    if suspect and len(pd.unique(given)) >= 0.9 * rows:
        return "id-like: nearly every row has its own number"
    return None


def _names_ids(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name) or _ID_WORDS & set(_words_in(name)))


def _are_accounts(column: Column, numbers: NDArray[Any]) -> bool:
    """Long numbers that nearly all have as many digits are no amounts, which vary more in size."""
    is_quantity = (
        column.symbols or column.duration or (_TIMES | _AMOUNTS) & set(_words_in(column.name))
    )
    if is_quantity or numbers.min() < 1:
        return False
    digits = np.bincount(np.log10(numbers.astype(float)).astype(int) + 1)
    return bool(digits.argmax() >= _ACCOUNT_DIGITS and digits.max() >= 0.85 * len(numbers))


def _words_in(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]

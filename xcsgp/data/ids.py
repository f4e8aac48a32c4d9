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
_FEWEST_FOR_ID = 20
_MANY_ROWS = 100_000
_UNIQUE_WORDS = "id-like: most of its words occur once"


def why_words_are_ids(raw: RawColumn) -> str | None:
    if getattr(raw.cells.dtype, "ordered", False):
        return None
    if len(raw) > _MANY_ROWS and len(set(raw.probe)) == len(raw.probe):
        # Counting them all would take a fifth of the time to read the table.
        some = raw.take(np.random.default_rng(0).random(len(raw)) < 0.1)
        if len(some.factorized[1]) > 0.99 * len(some):
            return _UNIQUE_WORDS
    codes, words = raw.factorized
    blank = np.asarray(words.isna() | (words == ""), np.bool_)
    distinct, given = np.sum(~blank), np.sum(~blank[codes])
    unique = distinct >= _FEWEST_FOR_ID and 2 * distinct > given
    return _UNIQUE_WORDS if unique else None


def why_numbers_are_ids(column: Column, cells: NDArray[Any], unnamed_first: bool) -> str | None:
    if column.kind != "integer" or len(given := cells[cells == cells]) < _FEWEST_FOR_ID:
        return None
    least, rows = given.min(), len(given)
    if least in (0, 1) and given.max() - least + 1 == rows == len(pd.unique(given)):
        return "id-like: it numbers the rows"
    suspect = _ID_NAME.fullmatch(column.name) or (unnamed_first and least >= 10_000)
    if suspect and len(pd.unique(given)) >= 0.9 * rows:
        return "id-like: nearly every row has its own number"
    return None

"""Notice columns that name rows, and say nothing about them."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.column import Column

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|index|key|code|number|no\.?|nr\.?|row)|unnamed: 0|#)|.*[a-z]I[dD]"
)
_FEWEST_FOR_ID = 20


def why_id_like(column: Column, given: NDArray[Any], unnamed_first: bool) -> str | None:
    """Say why a column is left out, if it should be, given its cells that are not missing."""
    if len(given) < _FEWEST_FOR_ID or column.kind in ("decimal", "date", "yes/no"):
        return None
    distinct = len(pd.unique(given))
    if column.holds_words:
        unique = 2 * distinct > len(given) and distinct >= _FEWEST_FOR_ID and not column.ordered
        return "id-like: most of its words occur once" if unique else None
    if distinct < 0.9 * len(given):
        return None
    if distinct == len(given) == np.ptp(given) + 1 and given.min() in (0, 1):
        return "id-like: it numbers the rows"
    if _ID_NAME.fullmatch(column.name) or (unnamed_first and given.min() >= 10_000):
        return "id-like: nearly every row has its own number"
    return None

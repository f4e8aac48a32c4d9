"""A data frame's columns as cells."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.errors import TableError
from xcsgp.rundir.schema import TableColumn
from xcsgp.tables.numbers import MAX_MAGNITUDE
from xcsgp.tables.table import Cells


def cells_of(frame: pd.DataFrame, names: list[str], described: list[TableColumn] | None) -> Cells:
    """Read each column as it is `described`, or else by its dtype: numbers, or words."""
    if frame.empty:
        raise TableError(f"X is empty: its shape is {frame.shape}")
    if len(set(names)) < len(names) or "" in names:
        raise TableError("X has a duplicate or empty column name")
    cells = {}
    for place, name in enumerate(names):
        column = frame.iloc[:, place].infer_objects()
        numeric = (
            pd.api.types.is_any_real_numeric_dtype(column)
            if described is None
            else described[place].missing is not None
        )
        cells[name] = _numbers(column, name) if numeric else _words(column)
    return cells


def _numbers(column: pd.Series, name: str) -> NDArray[np.float64]:
    try:
        # By way of its digits, a float32's 0.1 stays 0.1.
        column = column.astype(str).astype(float) if column.dtype == np.float32 else column
        numbers = column.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise TableError(
            f"the column '{name}' held numbers when the model was fitted: {error}"
        ) from None
    if (abs(numbers) > MAX_MAGNITUDE).any():
        raise TableError(
            f"the column '{name}' holds infinity, or a number beyond the limit of 1e100"
        )
    return numbers


def _words(column: pd.Series) -> NDArray[Any]:
    codes, values = pd.factorize(column)
    # A missing cell turns a column of integers into floats, and 2.0 is still the category 2.
    words = [str(int(v) if isinstance(v, float) and v.is_integer() else v).strip() for v in values]
    return np.array([*words, ""], object)[codes]

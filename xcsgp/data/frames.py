"""Tables that bring their own types: data frames, arrays, parquet and ARFF."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from xcsgp.data.cells import text_of
from xcsgp.data.raw import Grid, Origin, RawColumn
from xcsgp.data.records import check_size
from xcsgp.data.text import read_bytes, read_text
from xcsgp.errors import TableError

_ARFF_ATTRIBUTE = re.compile(
    r"""^(\s*@attribute\s+(?:"[^"]*"|'[^']*'|\S+)\s+)(integer|date\b(.*))""", re.I | re.M
)
_JAVA_DATES = {"yyyy": "%Y", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S", "'T'": "T"}


def is_frame(data: Any) -> bool:
    return isinstance(data, pd.DataFrame) or hasattr(data, "__arrow_c_stream__")


def frame_grid(data: Any, name: str = "the data frame") -> Grid:
    """Take a pandas, polars or Arrow table, or a two-dimensional array."""
    has_types = True
    if not is_frame(data):
        data = np.asarray(data)
        has_types = data.dtype.kind != "U"  # numpy turns numbers beside words into text
        if data.ndim != (1 if data.dtype.names else 2):
            raise TableError(f"{name} must have rows and columns, but its shape is {data.shape}")
    frame = pd.DataFrame(data) if isinstance(data, pd.DataFrame | np.ndarray) else _from_arrow(data)
    return _grid(frame, Origin(name, "row", has_types, is_frame=True), "a data frame")


def read_parquet(path: Path) -> Grid:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(read_bytes(path)))
        check_size(path, file.metadata.num_rows, file.metadata.num_columns)
        frame = _from_arrow(file.read(use_threads=False))
    except (pa.ArrowException, OSError) as error:
        raise TableError(f"{path} is not a parquet file that can be read: {error}") from None
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    return _grid(frame, Origin(str(path), "row", typed=True), "parquet")


def read_arff(path: Path) -> Grid:
    import arff

    # The library lacks dates, and would cut 2.5 in an integer attribute down to 2.
    text, dates = read_text(path), {}

    def retyped(found: re.Match[str]) -> str:
        if found[3] is not None:
            place = len(re.findall(r"^\s*@attribute", text[: found.start()], re.I | re.M))
            dates[place] = found[3].strip().strip("\"'")
        return found[1] + ("numeric" if found[3] is None else "string")

    try:
        content = arff.load(_ARFF_ATTRIBUTE.sub(retyped, text).splitlines())
    except (arff.ArffException, ValueError) as error:
        # Its own way of putting the line into the message fails if the data holds a percent sign.
        cause = getattr(error, "message", None) or str(error)
        cause = cause.replace("%d", str(getattr(error, "line", "")))
        raise TableError(f"{path} is not valid ARFF: {cause[:200]}") from None
    check_size(path, len(content["data"]), len(content["attributes"]))
    frame = pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])
    for place, (name, kind) in enumerate(content["attributes"]):
        if isinstance(kind, list):
            frame[name] = frame[name].astype("category")
        elif dates.get(place):
            written = re.sub("|".join(_JAVA_DATES), lambda m: _JAVA_DATES[m[0]], dates[place])
            moments = pd.to_datetime(frame[name], format=written, errors="coerce")
            if moments.count() == frame[name].count():  # otherwise they are read as any text is
                frame[name] = moments
    return _grid(frame, Origin(str(path), "row", typed=True), "ARFF")


def _from_arrow(table: Any) -> pd.DataFrame:
    """Convert a table, without making floats of integers that stand beside missing cells."""
    table = pa.table(table)
    for place, field in enumerate(table.schema):
        if pa.types.is_nested(field.type):  # lists and records can only be words
            texts = [cell if cell is None else str(cell) for cell in table[place].to_pylist()]
            table = table.set_column(place, field.name, pa.array(texts, pa.string()))
        elif pa.types.is_dictionary(field.type):  # older pyarrows refuse polars' unsigned codes
            signed = pa.dictionary(pa.int64(), field.type.value_type, field.type.ordered)
            table = table.set_column(place, field.name, table[place].cast(signed))
    return table.to_pandas(integer_object_nulls=True, use_threads=False)


def _grid(frame: pd.DataFrame, origin: Origin, layout: str) -> Grid:
    if frame.empty:
        raise TableError(f"{origin.name} is empty: its shape is {frame.shape}")
    named = all(isinstance(name, str) for name in frame.columns)
    names = [
        ("".join(name) if origin.is_frame else text_of(name)) if named else f"X{place}"
        for place, name in enumerate(frame.columns)
    ]
    lines = np.arange(1, len(frame) + 1)
    columns = [
        RawColumn(name or f"column{place + 1}", _plain(frame.iloc[:, place]), lines, origin)
        for place, name in enumerate(names)
    ]
    return Grid(origin, columns, named, layout)


def _plain(cells: pd.Series) -> pd.Series:
    """Leave pandas' rarer types for the usual ones."""
    if isinstance(cells.dtype, pd.ArrowDtype):
        cells = _from_arrow({"cells": pa.array(cells)})["cells"]
    if isinstance(cells.dtype, pd.SparseDtype):
        cells = cells.sparse.to_dense()
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    if cells.dtype == pd.Float32Dtype():
        cells = cells.astype(np.float32)
    return cells

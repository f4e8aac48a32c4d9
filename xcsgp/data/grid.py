"""Open a table of any format, and find its title, its header and its body."""

import re
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.cells import text_of
from xcsgp.data.delimited import read_delimited
from xcsgp.data.frames import frame_grid, read_parquet
from xcsgp.data.headers import (
    MOST_TITLES,
    Row,
    below_sparse_rows,
    could_be_title,
    filled,
    further_headers,
    is_header,
    is_value,
)
from xcsgp.data.labelled import LABELLED_TYPES, read_labelled
from xcsgp.data.raw import Grid, Provenance, RawColumn
from xcsgp.data.records import Expected, Records, listed, usual_width
from xcsgp.data.row_names import without_row_names
from xcsgp.data.text import file_type
from xcsgp.data.weka import read_arff
from xcsgp.data.workbook import read_workbook
from xcsgp.errors import TableError

_PARQUET, _WORKBOOKS, _UNREAD = (
    (".parquet", ".pq"),
    (".xlsx", ".xlsm"),
    (".xls", ".ods", ".numbers"),
)
BINARY_TYPES = (*_PARQUET, *_WORKBOOKS, *LABELLED_TYPES, *_UNREAD)
_PROBED_CELLS = 20_000
_WIDE, _WIDE_PROBED_ROWS = 10_000, 20
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE).fullmatch
_NOTHING = Expected()


def read_grid(
    source: Any, header: bool | None = None, sheet: str | None = None, expected: Expected = _NOTHING
) -> Grid:
    """Read a file or a data frame. With `header=None`, a file's first rows decide."""
    if isinstance(source, str | PathLike):
        grid = _file_grid(Path(source), header, sheet, expected)
    else:
        grid = frame_grid(source)
    grid.check_repeats(expected)
    return grid


def _file_grid(path: Path, header: bool | None, sheet: str | None, expected: Expected) -> Grid:
    kind = file_type(path)
    if kind in _PARQUET:
        return read_parquet(path)
    if kind == ".arff":
        return read_arff(path)
    if kind in LABELLED_TYPES:
        return read_labelled(path)
    if kind in _UNREAD:
        raise TableError(f"{path} is a kind of workbook that is not read; save it as xlsx")
    records = (
        read_workbook(path, sheet, expected)
        if kind in _WORKBOOKS
        else read_delimited(path, expected)
    )
    layout = _Layout(path, records, expected)
    unnamed = without_row_names(records, layout.used, layout.head, expected)
    if unnamed and header is not False:
        return _Layout(path, unnamed, expected).grid(True)
    return layout.grid(header)


class _Layout:
    def __init__(self, path: Path, records: Records, expected: Expected) -> None:
        self.path, self.records, self.expected = path, records, expected
        self.notes = list(records.notes)
        self.used = np.zeros(len(records.lines), np.int64)  # up to each row's last filled cell
        for place, cells in reversed(list(enumerate(records.columns, 1))):
            if len(unknown := np.flatnonzero(self.used == 0)):
                self.used[unknown[~_equal(_rows(cells, unknown), "")]] = place
        # The first rows that are not blank, and their places among all.
        width = max(len(records.columns), 1)
        probed = 100 + _PROBED_CELLS // width if width < _WIDE else _WIDE_PROBED_ROWS
        self.places = np.flatnonzero(self.used)[:probed]
        columns = [map(text_of, listed(_rows(cells, self.places))) for cells in records.columns]
        rows = zip(zip(*columns, strict=True), records.widths[self.places], strict=True)
        self.head = [list(row[:width]) for row, width in rows]

    def grid(self, header: bool | None) -> Grid:
        if not self.head and (header is not False or not self.expected.every_row):
            raise TableError(f"{self.path} is empty")
        start, header = self.first_row(header)
        titles = self.places[:start]
        self.notes += [f"line {n} is a title, and is skipped" for n in self.records.lines[titles]]
        end = start + header + (further_headers(self.head[start + 1 :]) if header else 0)
        further = self.records.lines[self.places[start + header : end]]
        self.notes += [f"line {n} is a further header, and is skipped" for n in further]
        rows = self.body(self.places[end - 1] + 1 if end else 0, self.head[start:end])
        if not len(rows):
            raise TableError(f"{self.path} has {'a header but ' * header}no rows")
        width = self.width(rows, self.places[start:end])
        origin, lines = Provenance(str(self.path)), self.records.lines[rows]
        columns: list[RawColumn] = []
        names = self.head[start] if header else [""] * width
        if len(further):  # a question with several columns is named above the first alone
            names = [a or b for a, b in zip_longest(names, self.head[start + 1], fillvalue="")]
        for name, cells in zip(names[:width], self.records.columns, strict=False):
            cells = _rows(cells, rows)
            if name or not header or not _equal(cells, "").all():
                name = " ".join(name.split()) or f"column{len(columns) + 1}"
                columns.append(RawColumn(name, cells, lines, origin))
        return Grid.of(
            origin, columns, header, self.records.layout, self.records.separator, self.notes
        )

    def first_row(self, header: bool | None) -> tuple[int, bool]:
        """Return the table's first row among those of the head, and whether it is a header."""
        head, width = self.head, usual_width(self.head)
        if header is not False or self.expected.required:
            found = [i for i, row in enumerate(head[:MOST_TITLES]) if self.expected.is_header(row)]
            if found:  # a title may be no more than the name of a column
                return next((i for i in found if filled(head[i]) > 1), found[0]), True
        start = next((i for i, row in enumerate(head) if not could_be_title(row, width)), 0)
        if header is not False:
            start = below_sparse_rows(head, start, width)
        if header is None:
            header = is_header(head[start], head[start + 1 :])
        if header is None:
            raise TableError(
                f"{self.path}, line {self.records.lines[self.places[start]]} could be a header "
                "or a row of data; say which, with --header or --no-header"
            )
        # Above data, as opposed to a header, a short row of several cells or a number is data too.
        for i, row in enumerate([] if header else head[:start]):
            whole = self.expected.every_row and len(row) >= width
            if whole or filled(row) > 1 or is_value(max(row)):
                return i, header
        return start, header

    def body(self, first: int, headers: list[Row]) -> NDArray[np.intp]:
        records = self.records
        kept = self.used > 0
        if self.expected.every_row:  # a blank line is a row only in a table of one column
            kept |= (records.widths > 1) | (len(records.columns) == 1)
        kept[:first] = False
        for header in (row for row in headers if filled(row) > 1):
            repeats = np.flatnonzero(kept)
            for name, cells in zip(header, records.columns, strict=False):
                if len(repeats):
                    repeats = repeats[_equal(_rows(cells, repeats), name)]
            if len(repeats):
                lines = ", ".join(map(str, records.lines[repeats[:10]]))
                self.notes.append(f"the header is repeated, and skipped, on line {lines}")
                kept[repeats] = False
        rows = np.flatnonzero(kept)
        return rows if self.expected.every_row else self.above_totals(rows)

    def above_totals(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """Leave out a last row that starts with a word such as Total, if no other row does."""
        if len(rows) < 2:
            return rows
        last = ((cells, text_of(cells.iloc[rows[-1]])) for cells in self.records.columns)
        cells, word = next((cells, text) for cells, text in last if text)
        if not _TOTAL(word) or _equal(cells, word).sum() > 1:
            return rows
        self.notes.append(f"line {self.records.lines[rows[-1]]} is a total, and is skipped")
        return rows[:-1]

    def width(self, rows: NDArray[np.intp], header: NDArray[np.intp]) -> int:
        """Return the number of columns, which every row must have."""
        written, used = self.records.widths, self.used
        counts = np.bincount(written[rows])
        usual = int(np.flatnonzero(counts == counts.max())[-1])
        width = max(used[header].max(initial=1), min(usual, used[rows].max()))
        if not len(header):  # its last columns may just be empty
            fitting = [each for each in self.expected.widths if width <= each <= usual]
            width = max(fitting, default=width)
        rows = np.concatenate([header, rows])
        short = (written[rows] < width) & (used[rows] > 0) & (not self.expected.short_rows)
        if len(ragged := rows[short | (used[rows] > width)]):
            raise TableError(
                f"{self.path}, line {self.records.lines[ragged[0]]}: a ragged row, "
                f"with {written[ragged[0]]} cells where the table has {width}"
            )
        return int(width)


def _rows(cells: pd.Series, rows: NDArray[np.intp]) -> pd.Series:
    """Pick rows, which are in order. Slicing first spares a copy of all the others."""
    if len(rows) == len(cells):
        return cells
    span = cells.iloc[rows[0] : rows[-1] + 1] if len(rows) else cells.iloc[:0]
    return span if len(span) == len(rows) else span.iloc[rows - rows[0]]


def _equal(cells: pd.Series, text: str) -> NDArray[np.bool_]:
    stripped = cells if cells.dtype == object else cells.str.strip()
    return np.asarray((stripped == text).to_numpy(bool))

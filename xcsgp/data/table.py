"""A table in memory: typed inputs, and a class or a number for each row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.column import Column, Source
from xcsgp.data.correlation import indicators
from xcsgp.language.columns import Dates, Decimals, Typed, Words

Label = str | int | float | bool
Cells = dict[str, NDArray[Any]]
"""By column: numbers with NaN, datetime64 with NaT, or words with None for a missing cell.

Numbers are float64, but in a `long` column they are Python's own.
"""

DATES = np.dtype("datetime64[us]")
SLICES = 5  # of a label that is a number


class Dependence(NamedTuple):
    """The columns by which a table's rows hang together."""

    group: str | None = None
    time: str | None = None
    is_found: bool = False
    """Whether the table showed them. Otherwise the user named them."""
    is_denied: bool = False
    """Whether the user has said that the rows are independent, even those that are equal."""


@dataclass(frozen=True, eq=False)
class Table:
    columns: list[Column]
    cells: Cells
    labels: NDArray[Any]  # each row's place in `classes`, or else its number as a float
    classes: list[Label]
    """Empty if the label is a number."""
    label_name: str
    source: Source = field(default_factory=Source)
    weights: NDArray[np.float64] | None = None
    """How much each row matters, if they differ."""
    weight_name: str | None = None
    counts_name: str | None = None
    """The column by which the file's rows have been repeated."""
    dependence: Dependence = field(default_factory=Dependence)
    groups: NDArray[np.uint64] | None = None
    """The subject of each row."""
    times: NDArray[np.float64] | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    """The file's columns that are not inputs, and why."""
    skipped: list[str] = field(default_factory=list)
    """Remarks on the file's layout, and on its rows that are not here. None quotes a cell."""
    label_column: Column | None = None
    """How a label that is a number was read, so that test rows are read alike."""

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: NDArray[np.intp]) -> "Table":
        if np.array_equal(rows, np.arange(len(self))):
            return self
        cells = {name: column[rows] for name, column in self.cells.items()}
        others: dict[str, Any] = {
            name: values[rows]
            for name in ("labels", "weights", "groups", "times")
            if (values := getattr(self, name)) is not None
        }
        return replace(self, cells=cells, **others)

    def with_inputs(self, columns: list[Column]) -> "Table":
        return replace(self, columns=columns, cells={c.name: self.cells[c.name] for c in columns})

    def with_groups(self, name: str, groups: NDArray[np.uint64], is_found: bool = False) -> "Table":
        dependence = self.dependence._replace(group=name, is_found=is_found)
        return replace(self, groups=groups, dependence=dependence)

    def with_times(self, name: str, times: NDArray[np.float64], is_found: bool = False) -> "Table":
        dependence = self.dependence._replace(time=name, is_found=is_found)
        return replace(self, times=times, dependence=dependence)

    def filled(self, numbers: Mapping[str, float]) -> "Table":
        """Return the table in which the missing cells of some columns count as those numbers."""
        if not numbers:
            return self
        columns = [
            each.model_copy(update={"missing": numbers[each.name]})
            if each.name in numbers
            else each
            for each in self.columns
        ]
        cells = {c.name: _as_counted(self.cells[c.name], c) for c in columns}
        return replace(self, columns=columns, cells=self.cells | cells)

    def for_arithmetic(self) -> "Table":
        """Return the table with its sentinels and infinities as missing cells."""
        cells = {
            c.name: np.where(np.isin(x, [*c.sentinels, np.inf, -np.inf]), np.nan, x)
            for c in self.columns
            if c.sentinels or c.infinite
            for x in [self.cells[c.name]]
        }
        return replace(self, cells=self.cells | cells)

    def fingerprints(self) -> NDArray[np.uint64]:
        """Give rows with equal inputs one number, which is the same in any table."""
        from pandas.util import hash_array

        prints = np.zeros(len(self), np.uint64)
        for cells in self.cells.values():
            if cells.dtype.kind == "f":  # the bits of NaN and of zero may have either sign
                cells = np.where(np.isnan(cells), np.nan, cells + 0.0)
            prints = hash_array(prints + hash_array(cells) + np.uint64(1))
        return prints

    @property
    def exact(self) -> "ExactColumns":
        """The cells as conditions read them. Keep it, to convert each column only once."""
        return ExactColumns(self.cells, self.columns)

    @cached_property
    def strata(self) -> NDArray[np.int64]:
        """Each row's class, or the slice by rank that its number lies in."""
        if self.classes:
            return self.labels
        below = np.sort(self.labels).searchsorted(self.labels)
        return np.unique(below * SLICES // max(len(self), 1), return_inverse=True)[1]

    @property
    def signals(self) -> NDArray[np.float64]:
        """The labels as `[row, signal]`, to measure how they go together. Numbers count by rank."""
        if self.classes:
            return indicators(self.labels)
        ordered = np.sort(self.labels)
        ranks = ordered.searchsorted(self.labels) + ordered.searchsorted(self.labels, "right")
        return ranks[:, None] / max(len(self), 1)

    @property
    def row_weights(self) -> NDArray[np.float64]:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def gappy(self) -> list[str]:
        """The columns that have missing cells."""
        return [name for name, cells in self.cells.items() if missing_in(cells).any()]


def missing_in(cells: NDArray[Any]) -> NDArray[np.bool_]:
    unequal = cells != cells
    return unequal | np.equal(cells, np.array(None)) if cells.dtype == object else unequal


def _as_counted(cells: NDArray[Any], column: Column) -> NDArray[Any]:
    """Rows may have been read before a fit chose what a missing number counts as."""
    if not isinstance(column.missing, float):
        return cells
    return np.where(missing_in(cells), column.missing, cells)


def no_cells(column: Column) -> NDArray[Any]:
    return np.empty(0, float if column.holds_numbers else object if column.holds_words else DATES)


class ExactColumns(Mapping[str, Typed]):
    """Cells as `matches` takes them. A column is converted when a condition first reads it."""

    def __init__(self, cells: Cells, columns: list[Column]) -> None:
        self.cells, self.columns = cells, {column.name: column for column in columns}
        self._converted: dict[str, Typed] = {}

    def __getitem__(self, name: str) -> Typed:
        if name not in self._converted:
            cells = _as_counted(self.cells[name], column := self.columns[name])
            if column.holds_words:
                self._converted[name] = Words(cells, column.categories if column.ordered else ())
            else:
                self._converted[name] = Decimals.of(cells) if column.holds_numbers else Dates(cells)
        return self._converted[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)

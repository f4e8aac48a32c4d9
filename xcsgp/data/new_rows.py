"""Read rows to predict or to test on, as the training table was read.

Only the columns that the rules use are needed. They are found by name, in any order and any letter
case. A file has a header if the training file had one, unless `--header` or `--no-header` says
otherwise. Without a header it must have the training file's columns in their order: all of them,
all but the label, the inputs, or just those that the rules use.

Every row gets an answer, even one of empty cells. A blank line is a row only in a file of one
column.

A yes/no column also takes 1 and 0, and a date column always takes ISO 8601. Another decimal mark or
date format is accepted only where the file proves it: after training on `100,5`, the cell `100.125`
alone is an error.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.codes import nines_in, without_codes
from xcsgp.data.column import Column, Mark, Source
from xcsgp.data.dates import Order, read_dates
from xcsgp.data.dependence import as_times, groups_in
from xcsgp.data.grid import read_grid
from xcsgp.data.labels import note_on_unlabelled, read_test_labels
from xcsgp.data.marks import find_marks
from xcsgp.data.number_labels import read_test_numbers
from xcsgp.data.numbers import read_numbers
from xcsgp.data.raw import Grid, RawColumn
from xcsgp.data.reader import check_options, mark_of
from xcsgp.data.records import Expected, loose
from xcsgp.data.table import Cells, Dependence, Table, missing_in
from xcsgp.data.weights import read_weights, unfolded
from xcsgp.data.words import read_words
from xcsgp.errors import TableError, did_you_mean


@dataclass(frozen=True)
class Wanted:
    """What new rows must hold, and how the training table held it."""

    used: list[str]
    inputs: list[Column]
    label: str
    source: Source
    labelled: bool = False

    @property
    def required(self) -> list[str]:
        return self.used + [self.label] * self.labelled

    @property
    def columns(self) -> list[Column]:
        used = set(self.used)
        return [column for column in self.inputs if column.name in used]

    @property
    def names(self) -> list[str]:
        """The names of all the training table's columns."""
        return self.source.names or [column.name for column in self.inputs]

    @property
    def layouts(self) -> list[list[str]]:
        """The columns that a table without a header may have, the likeliest first."""
        names, inputs = self.names, [column.name for column in self.inputs]
        unlabelled = [name for name in names if name != self.label]
        required = set(self.required)
        layouts = [names, unlabelled, inputs, [name for name in names if name in required]]
        return [each for each in layouts if each and required <= set(each)]


def open_new_rows(
    source: Any, wanted: Wanted, header: bool | None = None, sheet: str | None = None
) -> Grid:
    """Open a file or a data frame, with its columns named as the training table's were."""
    named, recorded = wanted.source.has_header, wanted.source.separator or ","
    commas = any(column.decimal == "," for column in wanted.columns)
    by_position = header is False or (header is None and not named)
    expected = Expected(
        required=() if header is False else wanted.required,
        optional=() if header is False else wanted.names,
        widths=list(map(len, wanted.layouts)) if by_position else (),
        separators=recorded + "\t;|" + "," * (not commas) if by_position else "",
        every_row=not wanted.labelled,
    )
    return named_as_in_training(read_grid(source, not by_position, sheet, expected), wanted)


def named_as_in_training(grid: Grid, wanted: Wanted) -> Grid:
    found = grid.has_header and all(grid.find(name) is not None for name in wanted.required)
    if found or (grid.has_header and wanted.source.has_header):
        return grid
    for layout in wanted.layouts:
        if len(layout) == len(grid.columns):
            return grid.renamed(layout)
    widths = " or ".join(map(str, sorted(set(map(len, wanted.layouts)))))
    raise TableError(
        f"{grid.origin.name} has {len(grid.columns)} columns and no names to go by; "
        f"the model takes {widths}, in the order of its training table"
    )


def read_cells(
    grid: Grid, wanted: Wanted, decimal: Mark | None = None, dates: Order | None = None
) -> Cells:
    check_options(decimal, dates)
    raws = {c.name: _find(grid, c.name).holding(c.holds_words) for c in wanted.columns}
    sure = decimal or _sure_mark(grid, wanted)

    def read(raw: RawColumn, column: Column) -> NDArray[Any]:
        if column.holds_numbers:
            return read_numbers(raw, column, sure)
        raw = without_codes(raw, column.missing_codes)
        return read_words(raw, column) if column.holds_words else read_dates(raw, column, dates)

    return {column.name: read(raws[column.name], column) for column in wanted.columns}


def read_test_table(
    source: Any,
    training: Table,
    notes: list[str],
    decimal: Mark | None = None,
    dates: Order | None = None,
) -> Table:
    """Read labelled rows."""
    names = [column.name for column in training.columns]
    wanted = Wanted(names, training.columns, training.label_name, training.source, labelled=True)
    grid = open_new_rows(source, wanted)
    labels: NDArray[Any]
    if training.classes:
        labels = read_test_labels(_find(grid, wanted.label), training.classes, notes)
    else:
        check_options(decimal, dates)
        record = training.label_column or Column(name=wanted.label)
        whole = replace(wanted, used=[*names, record.name], inputs=[*wanted.inputs, record])
        raw = _find(grid, record.name)
        labels = read_test_numbers(raw, record, decimal := decimal or _sure_mark(grid, whole))
        own_codes = np.setdiff1d(list(map(float, nines_in(labels))), training.labels)
        labels = np.where(np.isin(labels, own_codes), np.nan, labels)
        if (unlabelled := np.isnan(labels)).any():
            notes.append(f"in {grid.origin.name}, {note_on_unlabelled(raw, unlabelled)}")
            grid = replace(grid, columns=[each.take(~unlabelled) for each in grid.columns])
            labels = labels[~unlabelled]
    cells = read_cells(grid, wanted, decimal, dates)
    table = replace(training, cells=cells, labels=labels, weights=None, groups=None, times=None)
    group, time = training.dependence[:2]
    table = replace(table, dependence=Dependence(is_denied=training.dependence.is_denied))

    def mark(raw: RawColumn) -> Mark:
        return decimal or _sure_mark(grid, wanted) or mark_of(grid, [raw])

    if group is not None and grid.find(group) is not None:
        table = table.with_groups(group, groups_in(_find(grid, group)))
    if time in cells:
        table = table.with_times(time, as_times(cells[time]))
    for name in filter(None, (training.weight_name, training.counts_name)):
        if grid.find(name) is None:
            notes.append(f"the test rows have no column '{name}', so they all weigh the same")
        elif name == training.weight_name:
            table = replace(table, weights=read_weights(raw := _find(grid, name), mark(raw)))
        else:
            table = unfolded(table, raw := _find(grid, name), mark(raw), notes)
    return table


def remarks_on(cells: Cells, columns: Sequence[Column]) -> list[str]:
    """Tell of cells that are missing, and of categories that are new."""
    notes = []
    for column in columns:
        missing = missing_in(cells[column.name])
        if missing.any():
            notes.append(f"in '{column.name}', {_rows(int(missing.sum()))} no value")
        if column.holds_words:
            new = Counter(cells[column.name][~missing].tolist())
            for word in column.categories:
                del new[word]
            if new:
                notes.append(
                    f"in '{column.name}', {_rows(new.total())} a category that no rule names, "
                    f"such as '{new.most_common(1)[0][0]}'"
                )
    return notes


def _rows(count: int) -> str:
    return "1 row has" if count == 1 else f"{count:,} rows have"


def _sure_mark(grid: Grid, wanted: Wanted) -> Mark | None:
    """Return the decimal mark that the cells prove. Unused inputs may settle a doubt."""
    used = [_find(grid, column.name) for column in wanted.columns if column.holds_numbers]
    numeric = {loose(column.name) for column in wanted.inputs if column.holds_numbers}
    sure, doubt = find_marks(used, lambda _: True)
    if doubt:
        sure, _ = find_marks((c for c in grid.columns if loose(c.name) in numeric), lambda _: True)
    return sure


def _find(grid: Grid, name: str) -> RawColumn:
    place = grid.find(name)
    if place is None:
        headless = "" if grid.origin.typed else " If it has no header, give --no-header."
        hint = did_you_mean(name, grid.names) or headless
        hidden = "".join(f" ({note})" for note in grid.notes if note.startswith("hidden columns"))
        raise TableError(
            f"{grid.origin.name} has no column '{name}'{hidden}, which the model needs.{hint}"
        )
    return grid.columns[place]

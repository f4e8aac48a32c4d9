"""Read a table to learn from, and say what was understood."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import TableError
from xcsgp.tables import columns
from xcsgp.tables.grid import Grid, read_grid
from xcsgp.tables.numbers import Mark, read_number
from xcsgp.tables.table import Table

MAX_CLASSES = 100
NO_LABEL = frozenset({"", "?", "NA", "N/A", "#N/A", "NaN", "nan", "NULL"})


@dataclass(frozen=True)
class Reading:
    table: Table
    layout: str
    left_out: dict[str, str]
    """The columns that are not inputs, and why."""
    notes: list[str]


def read_table(
    path: Path | str,
    *,
    label: str | int | None = None,
    ignore: Sequence[str | int] = (),
    keep: Sequence[str | int] = (),
    category: Sequence[str | int] = (),
    header: bool | None = None,
    decimal: Mark | None = None,
    sheet: str | None = None,
) -> Reading:
    """Read delimited text or xlsx. A column is given by name, or by position counted from 1."""
    grid = read_grid(path, header, sheet)
    ignored, kept, categories = (
        {grid.place(each) for each in given} for given in (ignore, keep, category)
    )
    rest = [place for place in range(len(grid.names)) if place not in ignored]
    target = grid.place(label) if label is not None else max(rest, default=0)
    places = [place for place in rest if place != target]
    if target in ignored:
        raise TableError(f"{grid.path}: the label '{grid.names[target]}' cannot also be ignored")
    if not places:
        raise TableError(
            f"{grid.path} has no column but the label ({grid.layout}), so there are no inputs"
        )
    mark = decimal or columns.decimal_mark(
        grid, [place for place in places if place not in categories]
    )

    notes = list(grid.notes)
    rows, labels, classes = _read_labels(grid, target, mark, notes)
    cells, left_out = {}, {grid.names[place]: "ignored" for place in sorted(ignored)}
    for place in places:
        name = grid.names[place]
        column: NDArray[Any] | None = (
            None if place in categories else columns.as_numbers(grid, place, mark)
        )
        if column is None:
            column = _words(grid, place, notes)
        why = columns.why_useless(name, column, unnamed_first=place == 0 and not grid.has_header)
        if why and ("empty" in why or (place not in kept | categories and len(places) > 1)):
            left_out[name] = why
        else:
            cells[name] = column[rows]
    if not cells:
        raise TableError(
            f"{grid.path} has no input left: "
            + "; ".join(f"'{name}' ({why})" for name, why in left_out.items())
        )
    source = {"names": grid.names, "has_header": grid.has_header, "decimal": mark}
    layout = (
        f"{grid.layout}, {'with a' if grid.has_header else 'no'} header"
        + ", decimal commas" * (mark == ",")
    )
    return Reading(
        Table(cells, labels, list(classes), grid.names[target], source), layout, left_out, notes
    )


def _words(grid: Grid, place: int, notes: list[str]) -> NDArray[Any]:
    words, respelt = columns.as_words(grid.columns[place])
    if respelt:
        examples = ", ".join(f"'{old}' as '{new}'" for old, new in list(respelt.items())[:5])
        notes.append(f"in '{grid.names[place]}', letter case is ignored: {examples}")
    return words


def label_key(cell: str, mark: Mark) -> str | float:
    """Return what a label is, whatever its spelling: 1.0 is 1."""
    value = read_number(cell, mark)
    return cell if value is None or np.isnan(value) else value


def _read_labels(
    grid: Grid, place: int, mark: Mark, notes: list[str]
) -> tuple[NDArray[np.intp], NDArray[np.int64], list[str]]:
    """Return the rows that have a label, their classes, and each class as it is usually spelt."""
    cells = _words(grid, place, notes).tolist()
    keys = {cell: label_key(cell, mark) for cell, _ in Counter(cells).most_common()}
    rows = [row for row, cell in enumerate(cells) if cell not in NO_LABEL]
    where = f"{grid.path}: the label '{grid.names[place]}'"
    if not rows:
        raise TableError(f"{where} is empty")
    if len(rows) < len(cells):
        lines = [
            str(line) for line, cell in zip(grid.lines, cells, strict=True) if cell in NO_LABEL
        ]
        notes.append(
            f"rows without a label are left out: {len(lines):,}, on line {', '.join(lines[:10])}"
            + ", ..." * (len(lines) > 10)
        )
    columns.check_classes([keys[cells[row]] for row in rows], where, MAX_CLASSES)
    spelling: dict[str | float, str] = {}
    for cell, key in keys.items():
        if cell not in NO_LABEL:
            spelling.setdefault(key, cell)
    order = sorted(spelling, key=lambda key: (isinstance(key, str), key))
    number = {key: position for position, key in enumerate(order)}
    labels = np.array([number[keys[cells[row]]] for row in rows], np.int64)
    return np.array(rows), labels, [spelling[key] for key in order]

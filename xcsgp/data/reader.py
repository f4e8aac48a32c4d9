"""Read a table to learn from: decide what each column holds, and say what was understood."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, get_args

from numpy.typing import NDArray

from xcsgp.data.column import Column, Mark, Source
from xcsgp.data.dates import Order, describe_dates
from xcsgp.data.grid import read_grid
from xcsgp.data.ids import why_numbers_are_ids, why_words_are_ids
from xcsgp.data.labels import UNKNOWN, read_labels
from xcsgp.data.marks import decimal_mark
from xcsgp.data.numbers import describe_numbers
from xcsgp.data.raw import Grid, RawColumn
from xcsgp.data.table import Cells, Table, missing_in
from xcsgp.data.weights import read_weights
from xcsgp.data.words import describe_words
from xcsgp.errors import TableError

_THREADS = 4

Described = tuple[Column, NDArray[Any]]


@dataclass(frozen=True)
class Reading:
    table: Table
    name: str
    layout: str
    left_out: dict[str, str]
    """The columns that are not inputs, and why."""
    notes: list[str]


def read_table(
    path: Any,
    *,
    label: str | int | None = None,
    ignore: Sequence[str | int] = (),
    keep: Sequence[str | int] = (),
    category: Sequence[str | int] = (),
    weight: str | int | None = None,
    header: bool | None = None,
    decimal: Mark | None = None,
    dates: Order | None = None,
    sheet: str | None = None,
) -> Reading:
    """Read a file or a data frame. A column is given by name, or by position counted from 1."""
    check_options(decimal, dates)
    grid = read_grid(path, header, sheet)
    _check_names(grid)
    source, names, notes = grid.origin.name, grid.names, list(grid.notes)
    ignored, kept, categories = (
        {grid.place(each) for each in ([given] if isinstance(given, str | int) else given)}
        for given in (ignore, keep, category)
    )
    weighing = [] if weight is None else [grid.place(weight)]
    rest = [place for place in range(len(names)) if place not in {*ignored, *weighing}]
    target = grid.place(label) if label is not None else max(rest, default=0)
    places = [place for place in rest if place != target]
    if target in weighing:
        raise TableError(f"{source}: the label '{names[target]}' cannot also be the weight")
    if target in ignored:
        raise TableError(f"{source}: the label '{names[target]}' cannot also be ignored")
    if not places:
        raise TableError(
            f"{source} has no column but the label ({grid.layout}), so there are no inputs"
        )
    mark = decimal or mark_of(
        grid, [grid.columns[p] for p in places + weighing if p not in categories]
    )
    labels, classes = read_labels(grid.columns[target], mark, target in categories, notes)
    rows = labels != UNKNOWN

    described, left_out = [], {names[place]: "ignored" for place in sorted(ignored)}

    def examine(place: int) -> tuple[Described | str, list[str]]:
        raw = grid.columns[place] if rows.all() else grid.columns[place].take(rows)
        remarks: list[str] = []
        found = None if place in categories else _describe_values(raw, mark, dates)
        if place not in kept | categories and len(places) > 1:
            unnamed_first = place == 0 and not grid.has_header
            if (
                why := why_numbers_are_ids(*found, unnamed_first)
                if found
                else why_words_are_ids(raw)
            ):
                return why, []
        column, cells = found = found or describe_words(raw, remarks)
        empty = not column.categories if column.holds_words else missing_in(cells).all()
        return "it is empty" if empty else found, remarks

    with ThreadPoolExecutor(_THREADS) as pool:  # Arrow converts text without the interpreter's lock
        for place, (outcome, remarks) in zip(places, pool.map(examine, places), strict=True):
            notes += remarks
            if isinstance(outcome, str):
                left_out[names[place]] = outcome
            else:
                described.append(outcome)
    if not described:
        causes = "; ".join(f"'{name}' ({why})" for name, why in left_out.items())
        raise TableError(f"{source} has no input left: {causes}")
    layout = Source(names=names, has_header=grid.has_header, separator=grid.separator)
    table = Table(*_unzipped(described), labels[rows], classes, names[target], layout)
    for place in weighing:
        raw = grid.columns[place] if rows.all() else grid.columns[place].take(rows)
        table = replace(table, weights=read_weights(raw, mark), weight_name=names[place])
        left_out[names[place]] = "it holds the weights"
    header_text = f"{'with a' if grid.has_header else 'no'} header"
    summary = f"{grid.layout}, {header_text}" + ", decimal commas" * (mark == ",")
    return Reading(table, source, summary, left_out, notes)


def read_inputs(grid: Grid) -> tuple[list[Column], Cells]:
    """Read every column as an input, and leave none out."""
    _check_names(grid)
    mark = mark_of(grid, grid.columns)
    return _unzipped(
        [_describe_values(raw, mark, None) or describe_words(raw, []) for raw in grid.columns]
    )


def check_options(decimal: str | None, dates: str | None) -> None:
    for name, value, kind in (("decimal", decimal, Mark), ("dates", dates, Order)):
        if value is not None and value not in get_args(kind):
            raise TableError(f"--{name} is {' or '.join(get_args(kind))} and not '{value}'")


def _describe_values(raw: RawColumn, mark: Mark, order: Order | None) -> Described | None:
    return describe_dates(raw, order) or describe_numbers(raw, mark)


def mark_of(grid: Grid, columns: list[RawColumn]) -> Mark:
    """Semicolons go with decimal commas, so beside them 1.234 is in doubt too."""
    return decimal_mark(columns, lambda _: grid.separator == ";")


def _check_names(grid: Grid) -> None:
    for name, count in Counter(grid.names).items():
        if count > 1:
            raise TableError(f"{grid.origin.name}: duplicate column name '{name}'")


def _unzipped(described: list[Described]) -> tuple[list[Column], Cells]:
    return [column for column, _ in described], {column.name: cells for column, cells in described}

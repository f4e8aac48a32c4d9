"""Read rows to predict or to test on, as the training table was read."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from xcsgp.errors import TableError, did_you_mean
from xcsgp.rundir.schema import TableColumn
from xcsgp.tables import columns
from xcsgp.tables.encoding import describe_columns
from xcsgp.tables.grid import Grid, read_grid
from xcsgp.tables.model import Model
from xcsgp.tables.numbers import Mark
from xcsgp.tables.reader import NO_LABEL, label_key
from xcsgp.tables.table import Cells, Table

if TYPE_CHECKING:
    import pandas as pd


def predict(
    model: Model | Path | str,
    file: Path | str,
    *,
    header: bool | None = None,
    decimal: Mark | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Return a file's own columns as text, then each row's `prediction` and deciding `rule`.

    The frame's `attrs["notes"]` tells of skipped titles and of categories that are new.
    """
    import pandas as pd

    model = model if isinstance(model, Model) else Model.load(model)
    rows = _NewRows(file, model.columns, model.label, model.source, header, decimal, sheet)
    rules = model.deciding_rules(rows.cells)
    result = {}
    for name, column in zip(rows.names, rows.grid.columns, strict=True):
        while name in ("prediction", "rule") or name in result:
            name += "_in_file"
        result[name] = column
    answers = np.array([model.classes[rule.action] for rule in model.rules], object)
    frame = pd.DataFrame(result).assign(prediction=answers[rules], rule=rules + 1)
    frame.attrs["notes"] = rows.notes
    return frame


def read_test_table(file: Path | str, training: Table) -> Table:
    """Read labelled rows. A class that training never saw is -1, which is never right."""
    rows = _NewRows(file, describe_columns(training.cells), training.label_name, training.source)
    labels = rows.grid.columns[rows.place(training.label_name)]
    known = {label_key(str(label), "."): number for number, label in enumerate(training.classes)}
    known = {
        key.casefold(): number for key, number in known.items() if isinstance(key, str)
    } | known
    numbers = {}
    for cell in set(labels):
        if cell in NO_LABEL:
            raise rows.grid.error(rows.place(training.label_name), cell, "a test row has no label")
        numbers[cell] = known.get(
            label_key(cell, rows.mark), known.get(cell, known.get(cell.casefold(), -1))
        )
    return Table(
        rows.cells,
        np.array([numbers[cell] for cell in labels]),
        training.classes,
        training.label_name,
    )


class _NewRows:
    def __init__(
        self,
        file: Path | str,
        described: list[TableColumn],
        label: str,
        source: dict[str, Any],
        header: bool | None = None,
        decimal: Mark | None = None,
        sheet: str | None = None,
    ) -> None:
        inputs = [column.name for column in described]
        named = source.get("has_header", True)
        self.grid = read_grid(
            file, True if named and header is None else header, sheet, inputs, unsure=False
        )
        self.names = (
            self.grid.names
            if named and self.grid.has_header
            else _by_position(self.grid, source.get("names", inputs), label, inputs)
        )
        self.notes = list(self.grid.notes)
        numeric = [self.place(column.name) for column in described if column.missing is not None]
        self.mark = decimal or columns.decimal_mark(self.grid, numeric, source.get("decimal"))
        self.cells: Cells = {column.name: self._read(column) for column in described}

    def place(self, name: str) -> int:
        place = (
            self.grid.find(name)
            if self.names is self.grid.names
            else self.names.index(name)
            if name in self.names
            else None
        )
        if place is None:
            hint = did_you_mean(name, self.names) or " If it has no header, give --no-header."
            raise TableError(
                f"{self.grid.path} has no column '{name}', which the model was fitted with.{hint}"
            )
        return place

    def _read(self, column: TableColumn) -> Any:
        place = self.place(column.name)
        if column.missing is not None:
            return columns.as_numbers(self.grid, place, self.mark, required=True)
        cells = self.grid.columns[place]
        folded = {
            word.casefold(): word
            for word in column.categories
            if len(word) > 1 or column.kind == "yes/no"
        }
        spelling = {
            cell: cell if cell in column.categories else folded.get(cell.casefold(), cell)
            for cell in set(cells)
        }
        if new := Counter(cell for cell in cells if spelling[cell] not in column.categories):
            example = new.most_common(1)[0][0]
            self.notes.append(
                f"in '{column.name}', {new.total():,} rows have a category that no rule names, "
                f"such as '{example}'"
            )
        return np.array([spelling[cell] for cell in cells], object)


def _by_position(grid: Grid, names: list[str], label: str, inputs: list[str]) -> list[str]:
    """Name a file's columns as the training file's were, with or without the label."""
    if grid.has_header and all(grid.find(name) is not None for name in inputs):
        return grid.names
    for layout in (names, [name for name in names if name != label], inputs):
        if len(layout) == len(grid.names):
            return layout
    raise TableError(
        f"{grid.path} has {len(grid.names)} columns; the model was fitted to {len(names)}, "
        "counting the label"
    )

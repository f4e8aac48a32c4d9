"""How `fit` tells what it understood, and what it found."""

import shlex
from pathlib import Path

import numpy as np

from xcsgp.plain_text import format_table, one_line, percent
from xcsgp.rundir.schema import TableColumn
from xcsgp.tables.encoding import describe_columns
from xcsgp.tables.fitting import Fit
from xcsgp.tables.reader import Reading
from xcsgp.tables.table import Table

MOST_LISTED = 6


def describe_reading(file: Path, reading: Reading) -> str:
    table = reading.table
    classes = [
        f"{label} ({count:,})"
        for label, count in zip(table.classes, np.bincount(table.labels), strict=True)
    ]
    rows = [
        [column.name, column.kind, _values(column, table)]
        for column in describe_columns(table.cells)
    ]
    rows += [[name, "left out", why] for name, why in reading.left_out.items()]
    lines = [
        f"{file}: {len(table):,} rows, {reading.layout}",
        *(f"note: {note}" for note in reading.notes),
    ]
    lines.append(f"label: {table.label_name}, with {len(classes)} classes: {_some(classes)}")
    return "\n".join(
        [*map(one_line, lines), "", format_table(["column", "type", "values"], rows, left=3)]
    )


def describe_fit(fit: Fit, test: Path | None) -> str:
    rows = [["training rows", percent(fit.model.train_accuracy), percent(fit.train_baseline)]]
    if fit.test_accuracies:
        where = test or f"held out, mean of {len(fit.test_accuracies)} folds"
        rows.append([str(where), percent(fit.test_accuracy), percent(fit.test_baseline)])
    hint = (
        "" if fit.test_accuracies else "For accuracy on new rows, add --folds 5 or --test FILE.\n"
    )
    accuracies = format_table(["accuracy on", "these rules", "majority class"], rows, left=1)
    return (
        f"{fit.model.rule_set()}\n\n{accuracies}\n\n{hint}Saved. To use it: "
        f"xcsgp predict {shlex.quote(str(fit.out))} FILE"
    )


def _values(column: TableColumn, table: Table) -> str:
    cells = table.cells[column.name]
    if column.missing is None:
        shown, missing = _some([word for word in column.categories if word]), np.sum(cells == "")
        meaning = 'the category ""'
    else:
        missing, meaning = np.isnan(cells).sum(), f"{column.missing:.10g}"
        given = np.where(np.isnan(cells), column.missing, cells)
        shown = f"{given.min():.10g} to {given.max():.10g}"
    return shown + (f"; {missing:,} missing, which count as {meaning}" if missing else "")


def _some(words: list[str]) -> str:
    more = len(words) - MOST_LISTED
    return ", ".join(words[:MOST_LISTED]) + (f" and {more} more" if more > 0 else "")

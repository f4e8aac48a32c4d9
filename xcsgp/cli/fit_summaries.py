"""How `fit` tells what it understood, and what it found."""

import shlex
from datetime import date
from pathlib import Path

import numpy as np

from xcsgp.data.column import Column
from xcsgp.data.reader import Reading
from xcsgp.data.table import Table, missing_in
from xcsgp.fitting.fit import Fit
from xcsgp.language.spelling import date_text
from xcsgp.plain_text import format_table, one_line, percent

MOST_LISTED = 6


def describe_reading(reading: Reading) -> str:
    table = reading.table
    classes = [
        f"{label} ({count:,})"
        for label, count in zip(table.classes, np.bincount(table.labels), strict=True)
    ]
    rows = [[column.name, column.kind, _values(column, table)] for column in table.columns]
    rows += [[name, "left out", why] for name, why in reading.left_out.items()]
    lines = [
        f"{reading.name}: {len(table):,} rows, {reading.layout}",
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


def _values(column: Column, table: Table) -> str:
    cells = table.cells[column.name]
    missing = missing_in(cells)
    if column.holds_words:
        shown = ("in order: " if column.ordered else "") + _some(column.categories)
    else:
        ends = np.sort(cells[~missing])[[0, -1]].tolist()
        spell = date_text if column.kind == "date" else str if column.long else "{:.10g}".format
        shown = " to ".join(map(spell, ends))
    if column.date_format:
        shown += f", written like {date(2021, 1, 31):{column.date_format}}"
    if column.largest_percent is not None:
        shown += f", where 100% is {column.percent}"
    return shown + f"; {missing.sum():,} missing" * bool(missing.any())


def _some(words: list[str]) -> str:
    more = len(words) - MOST_LISTED
    return ", ".join(words[:MOST_LISTED]) + (f" and {more} more" if more > 0 else "")

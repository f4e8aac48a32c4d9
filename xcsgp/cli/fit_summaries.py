"""How `fit` tells what it understood, and what it found."""

from collections import Counter
from datetime import date

import numpy as np

from xcsgp.data.column import Column
from xcsgp.data.reader import Reading
from xcsgp.data.table import Table, missing_in
from xcsgp.fitting.fit import Fit
from xcsgp.fitting.verdict import verdict, why_chosen
from xcsgp.language.spelling import date_text
from xcsgp.learners.tables.evidence import weighed
from xcsgp.learners.tables.screening import KEPT_WIDTH, is_too_wide
from xcsgp.plain_text import format_table, one_line, percent, quoted_argument
from xcsgp.rules.models import ClassModel
from xcsgp.rundir.fit_record import HeldOut

MOST_LISTED, MOST_COLUMNS_LISTED = 6, 100


def describe_reading(reading: Reading, is_searched: bool = True) -> str:
    table = reading.table
    classes = [
        f"{label} ({count:,})"
        for label, count in zip(
            table.classes, np.bincount(table.labels, None, len(table.classes)), strict=True
        )
    ]
    rows = [[column.name, column.kind, _values(column, table)] for column in table.columns]
    if len(rows) > MOST_COLUMNS_LISTED:
        kinds = Counter(column.kind for column in table.columns[MOST_COLUMNS_LISTED:])
        rows[MOST_COLUMNS_LISTED:] = [
            [f"{count:,} more", kind, ""] for kind, count in kinds.items()
        ]
    rows += [[name, "left out", why] for name, why in reading.left_out.items()]
    lines = [
        f"{reading.name}: {len(table):,} rows, {reading.layout}",
        *(f"note: {note}" for note in reading.notes),
    ]
    if is_searched and is_too_wide(table):
        lines.append(
            f"note: the search sees only the {KEPT_WIDTH:,} columns and categories that say most "
            "about the label on their own"
        )
    if table.weights is not None:
        worth = weighed(table).row_weights.sum()
        lines.append(
            f"note: with these weights the table is worth {worth:,.0f} rows; "
            "if they count observations, give --counts instead"
        )
    lines.append(f"label: {table.label_name}, with {len(classes)} classes: {_some(classes)}")
    return "\n".join(
        [*map(one_line, lines), "", format_table(["column", "type", "values"], rows, left=3)]
    )


def describe_fit(fit: Fit) -> str:
    model, figures, folder = fit.model, fit.record.held_out, quoted_argument(str(fit.out))
    parts = ["\n".join(map(one_line, verdict(model, fit.record)))]
    if fit.population:
        parts.append(_classes(model, fit.population, "the population, held out"))
    if figures:
        parts.append(_classes(model, figures, "the rules, " * bool(fit.population) + "held out"))
    parts.append(str(model.rule_set()))
    if len(model.front) > 1:
        advice = why_chosen(model), "`predict` and `rules` take another with --model N."
        parts.append("\n".join([_front(model), *filter(None, advice)]))
    report = f"Report: {fit.report}\n" if fit.report else ""
    shared = ", the report" * bool(fit.report)
    return "\n\n".join(
        [
            *parts,
            f"{report}To use the rules: xcsgp predict {folder} FILE\n"
            "That folder holds a copy of the table. "
            f"Its model.json{shared} and the exports hold only the values that rules name.",
        ]
    )


def _classes(model: ClassModel, figures: HeldOut, title: str) -> str:
    rows = [
        [label, percent(figures.recall(k)), percent(figures.precision(k))]
        for k, label in enumerate(model.classes)
    ]
    ranking = "" if figures.auc is None else f"AUC {figures.auc:.3f}, "
    classes = format_table([title, "recall", "precision"], rows, left=1)
    return f"{classes}\n{ranking}log loss {figures.log_loss:.3f}"


def _front(model: ClassModel) -> str:
    sizes = ["model", "rules", "comparisons", "columns"]
    costs = ["held-out cost"] * bool(model.class_weights and model.front[0].test_cost is not None)
    rows = [
        [
            *(row[name] for name in sizes),
            *(percent(row[name]) for name in ("train_accuracy", "test_accuracy")),
            "-" if row["test_log_loss"] is None else f"{row['test_log_loss']:.3f}",
            *(f"{row['test_cost']:.3g}" for _ in costs),
            "<- the rules above" * row["chosen"],
        ]
        for row in model.front_rows()
    ]
    return format_table([*sizes, "training", "held out", "log loss", *costs, ""], rows)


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

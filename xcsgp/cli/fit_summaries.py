"""How `fit` tells what it understood, and what it found."""

from collections import Counter
from collections.abc import Callable
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.column import Column
from xcsgp.data.marks import is_number
from xcsgp.data.reader import Reading
from xcsgp.data.table import Table, missing_in
from xcsgp.fitting.fit import Fit
from xcsgp.fitting.verdict import r2_text, verdict, why_chosen
from xcsgp.language.spelling import date_text
from xcsgp.learners.tables.evidence import weighed
from xcsgp.learners.tables.screening import KEPT_WIDTH, is_too_wide
from xcsgp.plain_text import amount, format_table, one_line, percent, quoted_argument
from xcsgp.rules.models import ClassModel, Model
from xcsgp.rundir.fit_record import FitRecord, HeldOut

MOST_LISTED, MOST_COLUMNS_LISTED = 6, 100
MOST_CODES = 50  # whole numbers in a label, that may well be codes
FEWEST_GRADES = 5  # classes that are all numbers, from which they may well be a scale

_FRONT: dict[str, tuple[str, Callable[[float], str]]] = {
    **{name: (name, str) for name in ("model", "size", "rules", "comparisons", "columns")},
    "train_accuracy": ("training", percent),
    "test_accuracy": ("held out", percent),
    "test_log_loss": ("log loss", "{:.3f}".format),
    "test_cost": ("held-out cost", "{:.3g}".format),
    "train_r2": ("training R²", r2_text),
    "test_r2": ("held-out R²", r2_text),
    "test_mean_error": ("mean error", amount),
}


def describe_reading(reading: Reading, is_searched: bool = True) -> str:
    table = reading.table
    rows = [[c.name, c.kind, _values(c, table.cells[c.name])] for c in table.columns]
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
            f"note: with these weights the table is worth {worth:,.0f} rows; if they count "
            f"observations{' with just that label' * (not table.classes)}, give --counts instead"
        )
    if table.counts_name is not None and not table.classes:
        lines.append(
            f"note: every observation is taken to have just its row's {table.label_name}; if that "
            "is their mean, give --weight instead, or the model will be too long and its figures "
            "too good"
        )
    lines.append(f"label: {table.label_name}, {_label(table)}")
    return "\n".join(
        [*map(one_line, lines), "", format_table(["column", "type", "values"], rows, left=3)]
    )


def describe_fit(fit: Fit) -> str:
    model, figures, folder = fit.model, fit.record.held_out, quoted_argument(str(fit.out))
    parts = ["\n".join(map(one_line, verdict(model, fit.record)))]
    if isinstance(model, ClassModel) and isinstance(figures, HeldOut):
        if fit.population:
            parts.append(_classes(model, fit.population, "the population, held out"))
        parts.append(_classes(model, figures, "the rules, " * bool(fit.population) + "held out"))
    remarks = map(one_line, [*_terms(fit.record), fit.size_text])
    parts.append("\n".join([str(model.rule_set()), *remarks]))
    if len(model.front) > 1:
        advice = why_chosen(model, figures), "`predict` and `rules` take another with --model N."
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


def _front(model: Model) -> str:
    rows = model.front_rows()
    is_weighted = getattr(model, "class_weights", None) and rows[0]["test_cost"] is not None
    shown = {
        key: f
        for key, f in _FRONT.items()
        if key in rows[0] and (key != "test_cost" or is_weighted)
    }
    cells = [
        [
            *("-" if row[key] is None else spell(row[key]) for key, (_, spell) in shown.items()),
            "<- the model above" * row["chosen"],
        ]
        for row in rows
    ]
    return format_table([*(heading for heading, _ in shown.values()), ""], cells)


def _terms(record: FitRecord) -> list[str]:
    """Tell which terms other fits did without, since other terms would do as well as those."""
    if not (counts := record.recurring_terms):
        return []
    rare = sorted((t for t in counts if 2 * counts[t] <= record.folds), key=counts.__getitem__)
    fits = f"{record.folds} more fits, each without some of the rows"
    if rare:
        listed = "; ".join(f"{term} in {counts[term]}" for term in rare)
        return [f"These terms recurred in few of {fits}: {listed}."]
    many = "all" if (least := min(counts.values())) == record.folds else f"at least {least} of"
    return [f"Every term recurred in {many} {fits}."]


def _label(table: Table) -> str:
    if not table.classes:
        column = table.label_column or Column(name=table.label_name)
        are_few = len(np.unique(table.labels)) <= MOST_CODES and column.kind == "integer"
        remedy = "; if its values are codes, give it to --category" * are_few
        return f"a number from {_values(column, table.labels)}{remedy}"
    counts = np.bincount(table.labels, None, len(table.classes))
    classes = [f"{name} ({n:,})" for name, n in zip(table.classes, counts, strict=True)]
    is_a_scale = len(classes) >= FEWEST_GRADES and all(map(is_number, table.classes))
    remedy = "; --regress predicts it as a number" * is_a_scale
    return f"with {len(classes)} classes: {_some(classes)}{remedy}"


def _values(column: Column, cells: NDArray[Any]) -> str:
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

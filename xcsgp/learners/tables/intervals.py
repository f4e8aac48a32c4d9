"""Apply formulas, as printed, to every row; and give each its error and its interval."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.column import Column
from xcsgp.data.table import Table
from xcsgp.language import input_names, to_text
from xcsgp.language.syntax import Call, Input, calculated_inputs, walk
from xcsgp.rules import RuleList
from xcsgp.rules.formulas import FormulaCells
from xcsgp.rules.models.numbers import LEVEL, FormulaList, FormulaRule, NumberModel
from xcsgp.rules.terms import Terms
from xcsgp.search.terms.rounding import round_within, usual_of

Floats = NDArray[np.float64]

FEWEST_ROWS = 20  # of a rule, for an interval of its own
FREEDOM = 1.5  # rows, that each fitted number uses up, since it was also chosen
MARGIN = 0.02  # of a range, by which its bounds may lie outside it to be round


def number_model(
    lists: Sequence[RuleList], chosen: int, table: Table, seen: Table, seed: int = 0
) -> NumberModel:
    """Make a model of some lists, which were fitted to the rows `seen`, with one as its answer."""
    columns = calculating_columns(lists, table, seen)
    cells = FormulaCells(table.cells, columns, len(table))
    front = [_measured(each, cells, table, len(table) / len(seen)) for each in lists]
    return NumberModel(
        seed=seed,
        label=table.label_name,
        columns=columns,
        rules=front[chosen].rules,
        train_r2=front[chosen].train_r2,
        front=front,
        span=_span(table.labels[table.row_weights > 0]),
        source=table.source,
    ).choose(chosen + 1)


def calculating_columns(lists: Sequence[RuleList], table: Table, seen: Table) -> list[Column]:
    """Record what the formulas need to know of the columns that they calculate with."""
    formulas = [formula for each in lists for formula in each.formulas]
    names = {name for formula in formulas for name in calculated_inputs(formula)}
    parts = {part for formula in formulas for part in walk(formula) if isinstance(part, Call)}
    whole, sample = table.for_arithmetic().cells, seen.for_arithmetic().cells

    def recorded(column: Column) -> Column:
        is_logged = column.is_logged or Call("log", Input(column.name)) in parts
        cells = sample[column.name].astype(float)
        cells = cells[cells > 0] if is_logged else cells[~np.isnan(cells)]
        usual = column.usual if column.usual is not None else usual_of(cells) if len(cells) else 1.0
        counted = whole[column.name].astype(float)[table.row_weights > 0]
        span = _span(counted) if len(cells) and not np.isnan(counted).all() else None
        return column.model_copy(update={"usual": usual, "is_logged": is_logged, "span": span})

    return [recorded(each) if each.name in names else each for each in table.columns]


def _measured(rules: RuleList, cells: FormulaCells, table: Table, thinning: float) -> FormulaList:
    labels, weights = table.labels, table.row_weights / table.row_weights.sum()
    predicted, deciding = cells.answers(rules), rules.deciding_by(cells.holds)
    errors, saved = labels - predicted, []
    for place, formula in enumerate(rules.formulas):
        own = np.flatnonzero((deciding == place) & (weights > 0))
        rows = own if len(own) >= FEWEST_ROWS else np.flatnonzero(weights)
        # A formula fits its own rows better than it will fit new ones.
        used = min(FREEDOM * thinning * Terms.of(formula).size / max(len(own), 1), 0.5)
        widening = math.sqrt((1 + used) / (1 - used))
        ends, is_relative = _ends(errors[rows], weights[rows], widening), False
        if input_names(formula) and min(labels[rows].min(), predicted[rows].min()) > 0:
            ratios = np.exp(_ends(np.log(labels[rows] / predicted[rows]), weights[rows], widening))
            width = np.ptp(ratios) * np.average(predicted[rows], weights=weights[rows])
            if width < np.ptp(ends) or Terms.of(formula).is_exponent:
                ends, is_relative = ratios, True
        low, high = (float(round_within(end, np.ptp(ends) / 200)) for end in ends.tolist())
        share = float(weights[own].sum())
        rule = FormulaRule(
            condition=to_text(rules[place].condition),
            formula=to_text(formula),
            rows=len(own),
            share=share,
            mean_error=float(weights[own] @ abs(errors[own])) / (share or 1),
            interval=(low, high),
            is_relative=is_relative,
        )
        saved.append(rule)
    spread = weights @ (labels - weights @ labels) ** 2
    is_flat = not np.ptp(labels[weights > 0])
    return FormulaList(rules=saved, train_r2=0 if is_flat else 1 - weights @ errors**2 / spread)


def _ends(errors: Floats, weights: Floats, widening: float) -> Floats:
    tail = max((1 - LEVEL) / 2 - 0.5 / len(errors), 0)
    levels = [tail, 0.5, 1 - tail]
    low, middle, high = np.quantile(errors, levels, weights=weights, method="inverted_cdf")
    return np.asarray(middle + widening * (np.array([low, high]) - middle))


def _span(values: Floats) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = MARGIN / 2 * (high - low)
    below, above = round_within(low - margin, margin), round_within(high + margin, margin)
    return min(max(float(below), 0 if low >= 0 else -math.inf), low), max(float(above), high)

"""Work out what the report draws: each comparison on the rows that it decides, and the front."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import ExactColumns, Table
from xcsgp.fitting.report.words import Scores, clause, noun
from xcsgp.language import input_names, matches
from xcsgp.language.evaluator import approximate
from xcsgp.language.syntax import Comparison, Date, cell_test, comparisons_in, operate, size_of
from xcsgp.rules.model import Model

BINS = 24
Flags = NDArray[np.bool_]


class Bar(NamedTuple):
    """Places and heights are shares of the panel."""

    left: float
    width: float
    up: float
    down: float
    holds: bool


class Panel(NamedTuple):
    title: str
    bars: list[Bar]
    marks: list[tuple[float, str]]
    bound: float | None
    rows: tuple[int, int]  # above and below the axis
    zooms: tuple[int, int]


def panels(model: Model, table: Table, scores: Scores) -> list[list[Panel]]:
    """Draw each comparison on the rows that reach its rule, and pass the rule's others."""
    columns = ExactColumns(table.cells, table.columns)
    deciding = model.deciding_rules(table.cells, len(table))
    return [
        _of_a_rule(model, place, table, columns, deciding >= place, scores)
        for place in range(len(model.rules))
    ]


def _of_a_rule(
    model: Model, place: int, table: Table, columns: ExactColumns, reaching: Flags, scores: Scores
) -> list[Panel]:
    parts = comparisons_in(model.conditions[place])
    holding = [matches(part, columns, len(table)) for part in parts]
    is_up = table.labels == (
        model.rules[place].action if model.risk_class is None else model.risk_class
    )
    drawn = []
    for k, part in enumerate(parts):
        rows = np.logical_and.reduce([reaching, *holding[:k], *holding[k + 1 :]])
        values = _distances(part, table, columns)
        if values is None or len(np.unique(values[rows := rows & ~np.isnan(values)])) < 2:
            bins, marks, bound = (~holding[k]).astype(np.intp), [(0.25, "yes"), (0.75, "no")], None
            holds = np.array([True, False])
        else:
            bins, holds, marks, bound = _binned(values, rows, part)
        up, down = (
            np.bincount(bins[rows & side], minlength=len(holds)) for side in (is_up, ~is_up)
        )
        tallest = max(up.max(), down.max(), 1)
        zooms = _zoom(up.max() / tallest), _zoom(down.max() / tallest)
        heights = zip(
            up * zooms[0] / tallest, down * zooms[1] / tallest, holds.tolist(), strict=True
        )
        bars = [Bar(j / len(holds), 1 / len(holds), *each) for j, each in enumerate(heights)]
        drawn.append(
            Panel(clause(part, scores), bars, marks, bound, (int(up.sum()), int(down.sum())), zooms)
        )
    return drawn


def _zoom(height: float) -> int:
    """Enlarge the bars of a class that could hardly be seen."""
    return int(10 ** math.floor(-math.log10(height))) if height else 1


def _distances(part: Comparison, table: Table, columns: ExactColumns) -> NDArray[np.float64] | None:
    """Return how far each row lies above the bound, if the comparison has one."""
    if (test := cell_test(part)) and isinstance(test[1], Date):
        return np.asarray(
            (table.cells[test[0]] - np.datetime64(test[1].moment)) / np.timedelta64(1, "D")
        )
    if test or part.operator in ("=", "!="):
        return None
    return approximate(operate("-", part.left, part.right), columns, len(table))


def _binned(
    values: NDArray[np.float64], rows: Flags, part: Comparison
) -> tuple[NDArray[np.intp], Flags, list[tuple[float, str]], float]:
    """Put an edge on the bound. The two outer bins also hold the outliers."""
    low, high = np.quantile(values[rows], [0.01, 0.99], method="nearest").tolist()
    width = (max(high, 0) - min(low, 0)) / BINS or 1.0
    spacing = np.diff(np.unique(values[rows])).min()
    width = math.ceil(width / spacing) * spacing if 20 * spacing > width else width  # else a comb
    steps = np.nan_to_num(values.clip(-2 * BINS * width, 2 * BINS * width) / width)
    steps = np.where(abs(steps) < 0.5, steps, steps.round(9))
    bins = np.ceil(steps) - 1 if part.operator in (">", "<=") else np.floor(steps)
    first, last = min(math.floor(low / width), -1), max(math.ceil(high / width) - 1, 0)
    places = np.arange(first, last + 1)
    bound = -first / len(places)
    marks = [(bound, "equal" if input_names(part.right) else noun(part.right))]
    if not input_names(part.right) and not isinstance(part.right, Date):
        origin = float(approximate(part.right, {}, 1)[0])
        ends = (0.0, origin + low), (1.0, origin + high)
        marks += [
            (x, f"{float(f'{value:.4g}'):.12g}") for x, value in ends if abs(x - bound) > 0.25
        ]
    holds = (places >= 0) == (part.operator in (">", ">="))
    return (bins.clip(first, last) - first).astype(np.intp), holds, marks, bound


def front_chart(model: Model) -> dict[str, Any]:
    """Return each model's place, and the ticks. Sizes are spaced by their roots."""
    rows = model.front_rows()
    shares = [
        row[key]
        for row in rows
        for key in ("train_accuracy", "test_accuracy")
        if row[key] is not None
    ]
    step = next(s for s in (0.01, 0.02, 0.05, 0.1, 0.2) if max(shares) - min(shares) <= 5 * s)
    low = min(math.floor(min(shares) / step), round(1 / step) - 1)
    high = max(math.ceil(max(shares) / step), low + 1)

    def height(share: float | None) -> float | None:
        return None if share is None else (share / step - low) / (high - low)

    sizes = [size_of(each.inputs) for each in model.lists]
    points = [
        row
        | {"size": size, "x": math.sqrt(size / max(*sizes, 1))}
        | {"training": height(row["train_accuracy"]), "held_out": height(row["test_accuracy"])}
        for row, size in zip(rows, sizes, strict=True)
    ]
    return {
        "points": points,
        "ticks": [(height(k * step), f"{k * step:.0%}") for k in range(low, high + 1)],
    }

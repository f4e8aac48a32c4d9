"""The learning curves of all the runs."""

from collections.abc import Sequence

import pandas as pd

from bbanalysis.explaining.findings import Findings
from bbanalysis.output.figures.axes import Axis, linear_axis, step_axis
from bbanalysis.output.figures.sketch import GREY, MEDIUM, Line, Panel, Sketch, Text
from xcsgp.figures import COLOURS, PAGE_WIDTH
from xcsgp.problems.base import MAX_TABULATED

_HEIGHT = 2.3
_STEPS, _RETURN = "Steps to food", "Return in brief tests"


def learning_curves(runs: Sequence[Findings]) -> dict[str, pd.DataFrame]:
    """Return each panel's table of steps by seeds, under a title that says what it rests on."""
    info, first = runs[0].run.info, runs[0]
    metrics = {run.seed: run.metrics.set_index("step") for run in runs if run.metrics is not None}
    accuracy, coverage = "Accuracy (%)", "Coverage by building blocks (%)"
    column, scale = "accuracy", 100
    if first.maze:
        accuracy, column, scale = _STEPS, "mean_steps", 1
    elif info.environment:
        accuracy, column, scale = _RETURN, "mean_return", 1
        coverage = coverage if info.payoffs else "Coverage of a sample (%)"
    elif info.table:
        accuracy, coverage = "Population on training rows (%)", "Training rows covered (%)"
    elif not info.domain.has_at_most(MAX_TABULATED):
        accuracy = "Accuracy on a sample (%)"
        coverage = coverage if first.exhaustive else "Coverage of a sample (%)"
    panels = {
        accuracy: {seed: scale * table[column] for seed, table in metrics.items()},
        "Macroclassifiers": {seed: table["macroclassifiers"] for seed, table in metrics.items()},
        coverage: {r.seed: 100 * r.total_coverage["coverage"] for r in runs if len(r.curves) > 1},
    }
    tables = {title: pd.DataFrame(curves).sort_index() for title, curves in panels.items()}
    if first.maze and metrics:
        tables[_STEPS].attrs["optimum"] = metrics[first.seed]["optimal_steps"].iloc[0]
    return {title: table for title, table in tables.items() if table.notna().any(axis=None)}


def draw_learning(tables: dict[str, pd.DataFrame], width: float = PAGE_WIDTH) -> Sketch:
    columns = max(len(tables), 1) if width == PAGE_WIDTH else 1
    sketch = Sketch(f"Over time: {'; '.join(tables)}", width, _HEIGHT * -(-len(tables) // columns))
    unit = "episodes" if {_STEPS, _RETURN} & set(tables) else "learning problems"
    for place, (title, table) in enumerate(tables.items()):
        left, top = width / columns * (place % columns), _HEIGHT * (place // columns)
        steps, values = table.index.to_numpy(), table.to_numpy(float)
        x, y = step_axis(steps, unit, most=3), _axis(title, table)
        panel = Panel(left + 0.45, top + 0.28, width / columns - 0.62, 1.55, x, y)
        sketch.add(Text(left + 0.08, top + 0.17, title, MEDIUM, bold=True))
        for seed, curve in zip(table, values.T, strict=True) if values.shape[1] > 1 else ():
            known = curve == curve
            panel.marks.append(
                Line(steps[known], curve[known], COLOURS[5], 0.6, curve=f"run{seed}")
            )
        # Only while every run lasts: one that ends would move the median.
        whole = table.dropna(axis="columns", how="all").interpolate("index", limit_area="inside")
        median = whole.dropna().median(axis="columns")
        xs, ys = median.index.to_numpy(), median.to_numpy()
        if len(xs) == 1:  # a short dash stands for a lone point
            xs, ys = [0.97 * xs[0], xs[0]], [ys[0]] * 2
        if len(xs):
            panel.marks.append(Line(xs, ys, COLOURS[0], 1.4))
        sketch.panels.append(panel)
        if optimum := table.attrs.get("optimum"):
            panel.marks.append(Line([x.low, x.high], [optimum] * 2, dash=":"))
            note = f"dotted: the optimum, {optimum:.5g}"
            sketch.add(Text(panel.left + panel.width, 0.52, note, colour=GREY, anchor="end"))
        if not place and values.shape[1] > 1:
            note = f"{values.shape[1]} runs and their median"
            sketch.add(
                Text(
                    panel.left + panel.width,
                    0.38 if optimum else 1.75,
                    note,
                    colour=GREY,
                    anchor="end",
                )
            )
    sketch.height = sketch.height or _HEIGHT
    return sketch


def _axis(title: str, table: pd.DataFrame) -> Axis:
    if title == _RETURN:
        low, high = table.min(axis=None), table.max(axis=None)
        pad = (high - low or abs(high) or 1) / 25
        return linear_axis(low - pad, high + pad, most=5, least=0)
    if "%" not in title:
        return linear_axis(0, 1.04 * table.max(axis=None), most=5)
    low = 0 if "over" in title else min(table.min(axis=None), 98)
    return linear_axis(low - (100 - low) / 50, 100 + (100 - low) / 50, most=6)

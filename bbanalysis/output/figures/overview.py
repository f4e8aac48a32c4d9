"""The learning curves of all the runs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from bbanalysis.counting.trends import side_by_side
from bbanalysis.drawing.scales import round_ticks, show_steps
from bbanalysis.drawing.sheet import NARROW, Entry, NothingToDraw, Sheet, curve_id
from bbanalysis.explaining.findings import Findings
from bbanalysis.explaining.population import population_of
from bbanalysis.tasks.task import Measure
from xcsgp.figures import COLOURS, PAGE_WIDTH, mark_changes, use_log_scale

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _panels(runs: Sequence[Findings]) -> dict[Measure, pd.DataFrame]:
    """Return each panel's table of steps by seeds, under a title that says what it rests on."""
    task = runs[0].task
    title = task.coverage_title if runs[0].exhaustive else "Coverage of a sample (%)"
    metrics = {run.seed: run.metrics.set_index("step") for run in runs if run.metrics is not None}
    if task.holds_programs:  # one generation makes no curve
        metrics = {seed: table for seed, table in metrics.items() if len(table) > 1}
    coverages = {run.seed: run.total_coverage for run in runs if len(run.curves) > 1}
    sources = {task.measure: metrics, population_of(task.info).size: metrics}
    sources[Measure(title, "coverage", starts_at_zero=True)] = coverages
    panels = {}
    for measure, tables in sources.items():
        curves = pd.DataFrame({seed: table[measure.column] for seed, table in tables.items()})
        if curves.notna().any(axis=None):
            panels[measure] = curves.sort_index() * (100 if "%" in measure.title else 1)
    return panels


def draw_learning(runs: Sequence[Findings], sheet: Sheet) -> None:
    if not (tables := _panels(runs)):
        raise NothingToDraw("learning curves need a run's metrics, or two snapshots")
    sheet.figure.set_label(f"Over time: {'; '.join(measure.title for measure in tables)}")
    sheet.add_row(2.3)
    key = {}
    for measure, table in tables.items():
        title = measure.title
        axes = sheet.add_axes(
            PAGE_WIDTH / max(len(tables), 2), [title], left=0.45 + 0.1 * measure.is_logarithmic
        )
        several, faint = table.shape[1] > 1, dict[str, Any](color=COLOURS[5], linewidth=0.6)
        for seed in table if several else ():
            gid = curve_id(f"run{seed}", f"panel{len(sheet.figure.axes)}")
            (line,) = axes.plot(table[seed].dropna(), label=f"seed {seed}", gid=gid, **faint)
            key[f"each of {table.shape[1]} runs"] = line
        # Only while every run lasts: one that ends would move the median.
        median = side_by_side(dict(table.dropna(axis="columns", how="all"))).median(axis="columns")
        (line,) = axes.plot(median, color=COLOURS[0], label="median" if several else title)
        line.set(marker="o" if len(median) == 1 else "", markersize=4, clip_on=len(median) != 1)
        key |= {"their median": line} if several else {}
        if measure.optimum and (metrics := runs[0].metrics) is not None:
            optimum = metrics[measure.optimum].iloc[0]
            text = f"dotted: the optimum, {optimum:.5g}"
            key[text] = axes.axhline(optimum, color="black", ls=":", linewidth=0.8, label=text)
        show_steps(axes, table.index.to_numpy(), runs[0].task.unit, most=3)
        _show_values(axes, measure, table)
        mark_changes(axes, max((run.run.info.changes for run in runs), key=len))
    if key:
        sheet.add_row(0)
        sheet.add_key(NARROW, [Entry(*each) for each in key.items()], columns=2)


def _show_values(axes: Axes, measure: Measure, table: pd.DataFrame) -> None:
    if measure.is_logarithmic and table.min(axis=None) > 0:
        use_log_scale(axes, table.min(axis=None), table.max(axis=None))
        return
    if is_share := "%" in measure.title:
        low = 0 if measure.starts_at_zero else min(table.min(axis=None), 98)
        axes.set_ylim(low - (100 - low) / 50, 100 + (100 - low) / 50)
    elif measure.starts_at_zero:
        axes.set_ylim(0, 1.04 * max(table.max(axis=None), 1))
    round_ticks(axes.yaxis, 6, whole=is_share or measure.starts_at_zero)

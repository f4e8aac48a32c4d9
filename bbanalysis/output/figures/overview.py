"""Figures of all the runs: their learning curves, and maps of what their blocks cover."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from bbanalysis.explaining.coverage import CoverageMap
from bbanalysis.explaining.findings import Findings
from bbanalysis.output.figures.canvas import GREY, SMALL, Canvas, short_number, step_axis
from xcsgp.errors import InputError
from xcsgp.figures import COLOURS, PAGE_WIDTH, figure_style

MOST_MAPS = 20

_SHADES = ListedColormap(colormaps["Blues"](np.linspace(0.15, 0.95, 128)))


@figure_style()
def draw_learning(runs: Sequence[Findings]) -> Figure:
    metrics = {run.seed: run.metrics.set_index("step") for run in runs if run.metrics is not None}
    panels = {
        "Accuracy (%)": {seed: 100 * table["accuracy"] for seed, table in metrics.items()},
        "Macroclassifiers": {seed: table["macroclassifiers"] for seed, table in metrics.items()},
        "Coverage by building blocks (%)": {
            run.seed: 100 * run.total_coverage["coverage"] for run in runs if len(run.curves) > 1
        },
    }
    tables = {title: pd.DataFrame(curves).sort_index() for title, curves in panels.items()}
    tables = {title: table for title, table in tables.items() if table.notna().any(axis=None)}
    canvas = Canvas(2.3)
    width = PAGE_WIDTH / max(len(tables), 1)
    for place, (title, table) in enumerate(tables.items()):
        axes = canvas.axes(width * place + 0.42, 0.28, width - 0.6, 1.55)
        canvas.text(width * place + 0.08, 0.17, title, weight="bold", size=8)
        for seed, curve in table.items() if len(runs) > 1 else ():
            axes.plot(
                curve.dropna(), color=COLOURS[5], linewidth=0.6, gid=f"curve-run{seed}-{place}"
            )
        axes.plot(table.median(axis="columns"), color=COLOURS[0], marker="o" * (len(table) == 1))
        step_axis(axes, table.index[0], table.index[-1])
        if "%" not in title:
            axes.set_ylim(bottom=0)
        elif title.startswith("Coverage"):
            axes.set_ylim(-2, 102)
        else:
            bottom = min(axes.get_ylim()[0], 98)
            axes.set_ylim(bottom, 100 + (100 - bottom) / 50)
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: short_number(value)))
        axes.set_xlabel("learning problems")
    if len(runs) > 1:
        canvas.text(
            width - 0.2, 1.75, f"{len(runs)} runs and median", size=SMALL, color=GREY, ha="right"
        )
    return canvas.figure


@figure_style()
def draw_maps(runs: Sequence[Findings]) -> Figure:
    mapped = [(run, run.coverage_map) for run in runs if run.coverage_map][:MOST_MAPS]
    if not mapped:
        raise InputError("a map needs a problem of exactly two inputs")
    columns = min(len(mapped), 5)
    rows, side = -(-len(mapped) // columns), min(2.4, 5.75 / columns - 0.15)
    canvas = Canvas(rows * (side + 0.27) + 0.5, max(4.6, 1.25 + columns * (side + 0.15)))
    scale = Normalize(0, max(np.nanmax(grid.covered_from, initial=1) for _, grid in mapped))
    for number, (run, grid) in enumerate(mapped):
        row, column = divmod(number, columns)
        left, top = 0.5 + column * (side + 0.15), 0.24 + row * (side + 0.27)
        axes = canvas.axes(left, top, side, side)
        canvas.text(left, top - 0.06, f"seed {run.seed}", size=8)
        _draw_map(axes, grid, scale)
        axes.set(xticks=[], yticks=[])
        if column == 0 and row == rows - 1:
            across, up = run.run.info.inputs
            axes.set_xticks(across.ends, [f"{end:g}" for end in across.ends])
            axes.set_yticks(up.ends, [f"{end:g}" for end in up.ends])
            axes.set(xlabel=across.name, ylabel=up.name)
            axes.xaxis.set_label_coords(0.5, -0.1 / side)
            axes.yaxis.set_label_coords(-0.15 / side, 0.5)
    if any(len(run.curves) > 1 for run, _ in mapped):
        bar = canvas.axes(0.5 + columns * (side + 0.15), 0.24, 0.1, rows * (side + 0.27) - 0.27)
        ticks = FuncFormatter(lambda value, _: short_number(value))
        canvas.figure.colorbar(ScalarMappable(scale, _SHADES), bar, format=ticks)
        bar.set_ylabel("covered since step", size=8)
        bar.yaxis.set_label_coords(5.2, 0.5)
    note = "Orange: no building block matches."
    note += " Black line: the target's boundary." * (mapped[0][1].answers is not None)
    canvas.text(0.5, canvas.height - 0.12, note, size=SMALL, color=GREY)
    return canvas.figure


def _draw_map(axes: Axes, grid: CoverageMap, scale: Normalize) -> None:
    x, y = (_edges(values) for values in grid.values)
    axes.imshow(
        grid.covered_from.T,
        cmap=_SHADES.with_extremes(bad=COLOURS[4]),
        norm=scale,
        extent=(x[0], x[-1], y[0], y[-1]),
        origin="lower",
        aspect="auto",
        interpolation="none",
    )
    axes.spines[:].set_visible(False)
    if grid.answers is not None:
        gap = (np.nan, np.nan)
        upright = np.argwhere(np.diff(grid.answers, axis=0))
        level = np.argwhere(np.diff(grid.answers, axis=1))
        path = [p for i, j in upright for p in ((x[i + 1], y[j]), (x[i + 1], y[j + 1]), gap)]
        path += [p for i, j in level for p in ((x[i], y[j + 1]), (x[i + 1], y[j + 1]), gap)]
        axes.plot(*np.reshape(path, (-1, 2)).T, color="black", linewidth=1)


def _edges(centres: np.ndarray) -> np.ndarray:
    half = (centres[-1] - centres[0]) / (len(centres) - 1) / 2 if len(centres) > 1 else 0.5
    return np.linspace(centres[0] - half, centres[-1] + half, len(centres) + 1)

"""For a problem of two inputs: since when each point has been covered, in each run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bbanalysis.explaining.findings import Findings
from bbanalysis.output.figures.axes import Axis, step_axis
from bbanalysis.output.figures.labels import labels
from bbanalysis.output.figures.sketch import GREY, MEDIUM, TICK, Cells, Line, Sketch, Text
from xcsgp.errors import InputError
from xcsgp.figures import PAGE_WIDTH

MOST_MAPS = 20

_BLUES = np.array([(217, 232, 245), (107, 174, 214), (8, 60, 125)])
_UNCOVERED = 230, 159, 0


def draw_maps(runs: Sequence[Findings], width: float = PAGE_WIDTH) -> Sketch:
    mapped = [(run, run.coverage_map) for run in runs if run.coverage_map][:MOST_MAPS]
    if not mapped:
        raise InputError("a map needs a problem of exactly two inputs, and blocks that are judged")
    columns = min(len(mapped), 5 if width == PAGE_WIDTH else 2)
    rows, side = -(-len(mapped) // columns), min(2.3, (width - 1.3) / columns - 0.12)
    right, bottom = 0.6 + columns * (side + 0.12), rows * (side + 0.27) - 0.03
    title = "The step since which each point has been matched by a building block"
    sketch = Sketch(title, min(width, max(4.2, right + 0.7)), bottom + 0.35)
    steps = np.unique(np.concatenate([run.curves.index for run, _ in mapped]))
    latest = max(np.nanmax(grid.covered_from, initial=0) for _, grid in mapped)
    # The scale goes a little further, so that what is covered at once is not drawn darkest.
    scale = step_axis(steps[: max(np.searchsorted(steps, latest) + 2, len(steps) // 4)], "")
    for number, (run, grid) in enumerate(mapped):
        left, top = 0.6 + number % columns * (side + 0.12), 0.24 + number // columns * (side + 0.27)
        shares = scale.place(grid.covered_from.T[::-1]) * (len(steps) > 1)
        sketch.add(Text(left, top - 0.06, f"seed {run.seed}", MEDIUM))
        sketch.add(Cells(left, top, side, side, _shades(shares)))
        if grid.answers is not None:
            xs, ys = _boundary(grid.answers)
            sketch.add(Line(left + side * xs, top + side * (1 - ys), width=1))
    _name_the_inputs(sketch, mapped[0][0], bottom, side)
    if len(steps) > 1:
        _draw_scale(sketch, scale, right, bottom)
    notes = ["Orange: no building block matches."]
    notes += ["Black line: where the right answer changes."] * (mapped[0][1].answers is not None)
    whole = mapped[0][1].covered_from.size == runs[0].run.info.domain.size
    for note in notes + ["Each cell shows one point of a grid."] * (not whole):
        sketch.add(Text(0.6, sketch.height + 0.1, note, colour=GREY))
        sketch.height += 0.15
    sketch.height += 0.05
    return sketch


def _shades(shares: NDArray[np.float64]) -> NDArray[np.uint8]:
    colours = np.stack([np.interp(shares, [0, 0.5, 1], part) for part in _BLUES.T], axis=-1)
    return np.where(np.isnan(shares)[..., None], _UNCOVERED, colours).astype(np.uint8)


def _boundary(answers: NDArray[np.int64]) -> Any:
    """Return the edges between cells whose answers differ, in a unit square."""
    gap = np.nan, np.nan
    upright, level = (np.argwhere(np.diff(answers, axis=axis)).tolist() for axis in (0, 1))
    path = [p for i, j in upright for p in ((i + 1, j), (i + 1, j + 1), gap)]
    path += [p for i, j in level for p in ((i, j + 1), (i + 1, j + 1), gap)]
    return (np.reshape(path or [gap], (-1, 2)) / answers.shape).T


def _name_the_inputs(sketch: Sketch, run: Findings, bottom: float, side: float) -> None:
    inputs = run.run.info.inputs
    (across,), (up,) = labels([each.name for each in inputs], int(side / 0.07))
    (left, right), (low, high) = ([f"{end:g}" for end in each.ends] for each in inputs)
    sketch.add(
        Text(0.6, bottom + 0.13, left),
        Text(0.6 + side, bottom + 0.13, right, anchor="end"),
        Text(0.6 + side / 2, bottom + 0.27, across, MEDIUM, anchor="middle"),
        Text(0.56, bottom, low, anchor="end"),
        Text(0.56, bottom - side + 0.08, high, anchor="end"),
        Text(0.4, bottom - side / 2, up, MEDIUM, anchor="middle", turned=True),
    )


def _draw_scale(sketch: Sketch, scale: Axis, left: float, bottom: float) -> None:
    height = bottom - 0.24
    sketch.add(Cells(left, 0.24, 0.1, height, _shades(np.linspace(1, 0, 64)[:, None])))
    for value, label in scale.ticks:
        y = bottom - height * float(scale.place(value))
        sketch.add(
            Line([left + 0.1, left + 0.1 + TICK], [y, y]), Text(left + 0.17, y + 0.04, label)
        )
    middle = bottom - height / 2
    sketch.add(
        Text(left + 0.62, middle, "covered since step", MEDIUM, anchor="middle", turned=True)
    )

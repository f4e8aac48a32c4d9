"""Save an analysis's figures, and draw them for the report."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bbanalysis.explaining.findings import Findings
from bbanalysis.output.figures.as_svg import as_svg
from bbanalysis.output.figures.graph import draw_containment
from bbanalysis.output.figures.inputs import FEWEST_INPUTS, draw_inputs
from bbanalysis.output.figures.maps import draw_maps
from bbanalysis.output.figures.mazes import draw_cells, draw_policy, leading_blocks
from bbanalysis.output.figures.overview import draw_learning, learning_curves
from bbanalysis.output.figures.saving import save_sketch
from bbanalysis.output.figures.sketch import NARROW, Sketch
from bbanalysis.output.figures.trends import draw_trends, trend_rows


class Drawing(NamedTuple):
    """A figure of the report, as SVG."""

    stem: str
    """The name of its files."""
    wide: str
    narrow: str


Drawings = dict[str, Drawing]


def draw_run(run: Findings, folder: Path, formats: Sequence[str]) -> Drawings:
    """The report has a figure for each group, beside that group's table."""
    drawings: Drawings = {}
    for action in run.actions if formats and len(run.curves) > 1 else ():
        stem, rows = f"{run.name}-action-{action}", trend_rows(run, action)
        save_sketch(draw_trends(run, action, rows), folder / stem, formats)
        for payoff, blocks in rows.items():
            draw = partial(draw_trends, run, action, {payoff: blocks})
            drawings[f"{stem}-{payoff}"] = Drawing(stem, as_svg(draw()), as_svg(draw(NARROW)))
    many_inputs = len(run.run.info.inputs) >= FEWEST_INPUTS and not run.run.info.environment
    if formats and run.maze and run.policy:
        drawings |= _drawn(partial(draw_policy, run), folder / f"{run.name}-policy", formats)
    if formats and run.maze and (leading := leading_blocks(run)):
        drawings |= _drawn(partial(draw_cells, run, leading), folder / f"{run.name}-cells", formats)
    if formats and many_inputs and len(run.curves) > 1 and len(run.building_blocks):
        drawings |= _drawn(partial(draw_inputs, run), folder / f"{run.name}-inputs", formats)
    if formats and run.leaders:
        drawings |= _drawn(
            partial(draw_containment, run), folder / f"{run.name}-containment", formats
        )
    return drawings


def draw_overview(runs: Sequence[Findings], folder: Path, formats: Sequence[str]) -> Drawings:
    drawings: Drawings = {}
    if formats and (tables := learning_curves(runs)):
        drawings |= _drawn(partial(draw_learning, tables), folder / "learning", formats)
    if formats and any(run.coverage_map for run in runs):
        drawings |= _drawn(partial(draw_maps, runs), folder / "coverage-map", formats)
    return drawings


def _drawn(draw: Callable[..., Sketch], stem: Path, formats: Sequence[str]) -> Drawings:
    save_sketch(sketch := draw(), stem, formats)
    return {stem.name: Drawing(stem.name, as_svg(sketch), as_svg(draw(NARROW)))}

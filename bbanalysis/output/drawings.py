"""Save an analysis's figures, and keep them for the report."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from bbanalysis.drawing.saving import Draw, save_drawn
from bbanalysis.drawing.sheet import NothingToDraw
from bbanalysis.explaining.findings import Findings
from bbanalysis.output.figures.graph import draw_containment
from bbanalysis.output.figures.inputs import FEWEST_INPUTS, draw_inputs
from bbanalysis.output.figures.trends import draw_trends

Drawings = dict[str, list[str]]
"""Each figure's rows as HTML, by the name of its files."""


def draw_run(run: Findings, folder: Path, formats: Sequence[str]) -> Drawings:
    def saved(name: str, draw: Callable[..., None], kind: str = "") -> Drawings:
        return drawn(partial(draw, run), folder / f"{run.name}-{name}", formats, kind)

    has_terms = run.task.has_terms or run.has_sums
    drawings = {} if has_terms else saved("containment", draw_containment, "containment")
    for action in run.actions:
        drawings |= saved(f"action-{action}", partial(draw_trends, action=action), "trends")
    for name, figure in run.task.figures.items():
        drawings |= saved(name, figure.draw)
    if len(run.task.listed_inputs) >= FEWEST_INPUTS:
        drawings |= saved("inputs", draw_inputs)
    return drawings


def drawn(draw: Draw, stem: Path, formats: Sequence[str], kind: str = "") -> Drawings:
    """Save a figure, unless the runs lack what it shows."""
    try:
        return {stem.name: save_drawn(draw, stem, formats, kind)}
    except NothingToDraw:
        return {}

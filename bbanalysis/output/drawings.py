"""Save an analysis's figures. matplotlib is imported only when there is something to draw."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bbanalysis.output.analysis import Analysis, RunAnalysis
from xcsgp.experiments.workers.pool import Workers
from xcsgp.figures import save_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bbanalysis.output.figures.canvas import Canvas

Drawings = dict[str, list[Path]]
"""The files of each figure, by its name."""

_canvases: dict[int, Canvas] = {}


def save_run_figures(run: RunAnalysis, folder: Path, formats: Sequence[str]) -> Drawings:
    drawings: Drawings = {}
    if not formats:
        return drawings
    from bbanalysis.output.figures.trends import draw_trends

    for action in run.actions if len(run.curves) > 1 else ():
        drawings |= _save(
            draw_trends(run, action, _canvases), folder, f"{run.name}-action-{action}", formats
        )
    if len(run.containment):
        drawings |= _save(run.containment_figure(), folder, f"{run.name}-containment", formats)
    return drawings


def save_overview(analysis: Analysis, folder: Path, workers: Workers) -> Drawings:
    """Draw the figures of all the runs in the workers, which have matplotlib loaded by now."""
    formats = analysis.options.formats
    runs = [replace(run, blocks=run.building_blocks) for run in analysis.runs]
    wanted = {
        "learning": any(len(run.curves) > 1 or run.metrics is not None for run in runs),
        "coverage-map": any(run.coverage_map for run in runs),
    }
    light = replace(analysis, runs=runs)
    tasks = [(light, folder, name) for name in wanted if wanted[name] and formats]
    workers = workers if len(runs) > 1 else Workers(1)
    return {k: v for saved in workers.map(_save_one, tasks) for k, v in saved.items()}


def _save_one(analysis: Analysis, folder: Path, name: str) -> Drawings:
    figure = analysis.learning_figure() if name == "learning" else analysis.map_figure()
    return _save(figure, folder, name, analysis.options.formats)


def _save(figure: Figure, folder: Path, name: str, formats: Sequence[str]) -> Drawings:
    return {name: save_figure(figure, folder / name, formats)}

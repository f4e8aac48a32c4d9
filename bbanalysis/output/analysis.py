"""What an analysis returns: data frames, graphs and figures. See docs/formats.md."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from bbanalysis.drawing.saving import figure_of
from bbanalysis.explaining.findings import Findings
from bbanalysis.explaining.recurrence import recurrence, recurring_parts
from bbanalysis.options import Options
from bbanalysis.output import wording
from bbanalysis.output.figures.graph import draw_containment
from bbanalysis.output.figures.inputs import draw_inputs
from bbanalysis.output.figures.maps import draw_maps
from bbanalysis.output.figures.overview import draw_learning
from bbanalysis.output.figures.recurring import draw_recurring, mean_curves, recurring_blocks
from bbanalysis.output.figures.trends import draw_trends
from bbanalysis.programs.primitives import to_deap
from bbanalysis.programs.translation import program_to_sympy, to_sympy
from bbanalysis.spaces.sums import term_in
from xcsgp.display import Displayed, Glance
from xcsgp.errors import InputError
from xcsgp.language import parse

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _shown(run: Findings) -> list[str]:
    """Name the columns that begin a short table of building blocks."""
    if run.task.holds_programs:
        return ["block", "certainty"]
    return ["block", "action", *(() if run.task.keeps_lists else ("payoff", "certainty"))]


class RunAnalysis(Displayed, Findings):
    """One run's findings, and their figures."""

    def trends_figure(self, action: int) -> Figure:
        """Draw the paper's figures for one action: frequencies, and their regression lines."""
        return figure_of(partial(draw_trends, self, action=action))

    def inputs_figure(self) -> Figure:
        """Draw how much of the population holds a building block that reads each input."""
        return figure_of(partial(draw_inputs, self))

    def policy_figure(self) -> Figure:
        """Draw a maze, with the move that the rules make in each cell."""
        return self._maze_figure("policy")

    def cells_figure(self, *blocks: str) -> Figure:
        """Draw the cells of a maze that some blocks cover; by default the leading ones."""
        return self._maze_figure("cells", blocks=blocks)

    def fit_figure(self) -> Figure:
        """Draw a function beside the fits of the population and of its rules, and their errors."""
        if "fit" not in self.task.figures:
            raise InputError(f"{self.run.path} approximates no function")
        return figure_of(partial(self.task.figures["fit"].draw, self))

    def bloat_figure(self) -> Figure:
        """Draw the programs' sizes, as written and in canonical form, and their variety."""
        if "bloat" not in self.task.figures:
            raise InputError(f"{self.run.path} holds no programs")
        return figure_of(partial(self.task.figures["bloat"].draw, self))

    def containment_figure(self) -> Figure:
        """Draw which of the leading blocks contain which."""
        return figure_of(partial(draw_containment, self))

    def _maze_figure(self, name: str, **options: object) -> Figure:
        if name not in self.task.figures:
            raise InputError(f"{self.run.path} is no run in a maze")
        return figure_of(partial(self.task.figures[name].draw, self, **options))

    def _glance(self) -> Glance:
        blocks = self.building_blocks.sort_values("final_frequency", ascending=False, kind="stable")
        sentences = [f"The analysis of {self.run.path}.", *wording.headline([self])]
        table = blocks[[*_shown(self), "status", "first_seen", "final_frequency"]]
        return Glance(sentences, wording.with_action_names(self.run.info, table))


@dataclass(frozen=True, repr=False)
class Analysis(Displayed):
    """Every run of a folder. Its tables are the runs' own, stacked, with a column `seed`."""

    folder: Path
    out: Path
    options: Options
    runs: list[RunAnalysis]

    @property
    def report(self) -> Path:
        """The path of the page."""
        return self.out / "report.html"

    @property
    def has_sums(self) -> bool:
        return any(run.has_sums for run in self.runs)

    @cached_property
    def blocks(self) -> pd.DataFrame:
        """A row per block, group and run."""
        return self.stacked("blocks")

    @cached_property
    def building_blocks(self) -> pd.DataFrame:
        """The rows of `blocks` that are building blocks."""
        return self.stacked("building_blocks")

    @cached_property
    def frequencies(self) -> pd.DataFrame:
        """Every block in every snapshot. It is large, so it is read from disk on first use."""
        text = dict.fromkeys(["payoff", "block", "classifiers"], str)
        return pd.read_csv(self.out / "frequencies.csv", dtype=text, na_filter=False)

    @property
    def displacements(self) -> pd.DataFrame:
        """The blocks that fell as a block that contains them rose."""
        return self.stacked("displacements")

    @property
    def coverage(self) -> pd.DataFrame:
        """What the building blocks cover at each step."""
        return self.stacked("coverage")

    @property
    def mistakes(self) -> pd.DataFrame:
        """The points on which an unsolved run ends wrong."""
        return self.stacked("mistakes")

    @property
    def kept_whole(self) -> pd.DataFrame:
        """The conditions that were too large to split."""
        return self.stacked("kept_whole")

    @cached_property
    def recurrence(self) -> pd.DataFrame:
        """The building blocks of any run: in how many runs they recur, and when."""
        return recurrence(self.runs)

    @cached_property
    def parts(self) -> pd.DataFrame:
        """The comparisons and the arithmetic that most building blocks share."""
        return recurring_parts(self.runs)

    @cached_property
    def lineage(self) -> pd.DataFrame:
        """When and how each run's building blocks arose."""
        return self.stacked("lineage")

    @property
    def generations(self) -> pd.DataFrame:
        """For programs: the best fitness, the sizes and the variety of each generation."""
        if not self.runs[0].task.holds_programs:
            raise InputError(f"{self.folder} holds no programs")
        return self.stacked("metrics").rename(columns={"step": "generation"})

    def to_sympy(self) -> list[Any]:
        """Return the building blocks as sympy objects, those of most runs first."""
        convert = program_to_sympy if self.runs[0].task.has_terms else to_sympy
        if self.has_sums:
            from xcsgp.rules.exports import as_sympy

            return [as_sympy.to_sympy(term_in(b) or parse(b)) for b in self._handed_back()]
        return list(map(convert, self._handed_back()))

    def to_deap(self, pset: Any = None) -> list[str]:
        """Return the building blocks as `deap.gp.PrimitiveTree.from_string` reads them.

        Without a primitive set, the names are those of DEAP's examples.
        """
        return to_deap(self._handed_back(), pset)

    def _handed_back(self) -> list[str]:
        whole = set(self.kept_whole["block"])
        return [block for block in self.recurrence["block"].unique() if block not in whole]

    def recurring_figure(self) -> Figure:
        """Draw the mean curves of the building blocks that recur, or those of a single run."""
        blocks = recurring_blocks(self.recurrence)
        means = mean_curves(self.runs, blocks, self.frequencies)
        return figure_of(partial(draw_recurring, self.runs, blocks, means))

    def learning_figure(self) -> Figure:
        """Draw performance, population size and the building blocks' coverage over time."""
        return figure_of(partial(draw_learning, self.runs))

    def map_figure(self) -> Figure:
        """Draw, for a problem of two inputs, since when each point has been covered."""
        return figure_of(partial(draw_maps, self.runs))

    def stacked(self, table: str) -> pd.DataFrame:
        parts = [getattr(run, table).assign(seed=run.seed) for run in self.runs]
        whole = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
        return whole[["seed", *whole.columns[:-1]]]

    def _glance(self) -> Glance:
        blocks = self.recurrence.sort_values("runs", ascending=False, kind="stable")
        sentences = [*wording.headline(self.runs), f"The report is {self.report}."]
        if len(self.runs) > 1 and len(blocks):
            steps = self.runs[0].task.step.capitalize() + "s"
            sentences.append(f"{steps} and frequencies are medians over a building block's runs.")
        table = blocks[[*_shown(self.runs[0]), "runs", "first_seen", "final_frequency"]]
        return Glance(sentences, wording.with_action_names(self.runs[0].run.info, table))

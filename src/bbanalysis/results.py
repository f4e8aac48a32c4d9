"""What an analysis returns: data frames, graphs and figures. See docs/analysis-files.md."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from bbanalysis.coverage import CoverageMap
from bbanalysis.diagnosis import COLUMNS as MISTAKE_COLUMNS
from bbanalysis.diagnosis import Diagnosis
from bbanalysis.options import Options
from bbanalysis.proof import Prover
from bbanalysis.table_space import space_of
from xcsgp.errors import InputError
from xcsgp.rules import RuleSet
from xcsgp.rundir import Run
from xcsgp.rundir.schema import seed_folder_name

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class RunAnalysis:
    """One run. The index of `blocks` names the columns of `curves` and the graph's nodes."""

    run: Run
    exhaustive: bool
    """Whether the domain was enumerated. If not, shares of it are estimates."""
    population: pd.Series
    metrics: pd.DataFrame | None
    blocks: pd.DataFrame
    curves: pd.DataFrame
    """The frequency of the leading blocks at each step."""
    containment: nx.DiGraph
    """Among the leading blocks: an edge from each to those directly inside it."""
    displacements: pd.DataFrame
    coverage: pd.DataFrame
    coverage_map: CoverageMap | None
    diagnosis: Diagnosis | None
    """None if the run was solved, or if its answers cannot be checked."""
    kept_whole: pd.DataFrame
    rules: RuleSet | None
    """The few rules that give the last population's answers, if a few can."""

    @property
    def seed(self) -> int:
        return self.run.seed

    @property
    def name(self) -> str:
        return seed_folder_name(self.seed)

    @property
    def building_blocks(self) -> pd.DataFrame:
        return self.blocks[self.blocks["building_block"]]

    @property
    def actions(self) -> list[int]:
        return self.blocks["action"].unique().tolist()

    @property
    def accuracy(self) -> float | None:
        """The last measured accuracy, if there is a right answer to measure it by."""
        if not self.run.info.has_answers:
            return None
        if self.metrics is not None and len(self.metrics):
            return float(self.metrics["accuracy"].iloc[-1])
        return self.diagnosis and 1 - self.diagnosis.wrong / self.diagnosis.evaluated

    @property
    def total_coverage(self) -> pd.DataFrame:
        """What all the building blocks cover of the whole domain, by step."""
        return self.coverage[self.coverage["action"].isna()].set_index("step")

    @property
    def mistakes(self) -> pd.DataFrame:
        return self.diagnosis.mistakes if self.diagnosis else pd.DataFrame(columns=MISTAKE_COLUMNS)

    def inputs(self, condition: str) -> pd.DataFrame:
        """List the inputs that a block matches: all of them, or else those in the sample."""
        return self._prover.space.table(self._prover.matched(condition))

    def missed(self, step: int | None = None) -> pd.DataFrame:
        """List the inputs that no building block matches at a step, by default the last."""
        if step is not None and step not in self.curves.index:
            raise InputError(f"{self.run.path} has no snapshot at step {step}")
        present = self.curves.iloc[-1] if step is None else self.curves.loc[step]
        blocks = self.building_blocks["block"]
        covered = self._prover.union(blocks[present[blocks.index] > 0])
        return self._prover.space.table(self._prover.space.everything ^ covered)

    def trends_figure(self, action: int) -> Figure:
        """Draw the paper's figures for one action: frequencies, and their regression lines."""
        from bbanalysis.figures.trends import draw_trends

        return draw_trends(self, action)

    def containment_figure(self) -> Figure:
        from bbanalysis.figures.graph import draw_containment

        return draw_containment(self)

    @cached_property
    def _prover(self) -> Prover:
        return Prover(space_of(self.run))

    def __repr__(self) -> str:
        return f"<RunAnalysis of {self.run.path}: {len(self.building_blocks)} building blocks>"


@dataclass(frozen=True, repr=False)
class Analysis:
    """Every run of a folder. Its tables are the runs' own, stacked, with a column `seed`."""

    folder: Path
    out: Path
    options: Options
    runs: list[RunAnalysis]

    @property
    def report(self) -> Path:
        return self.out / "report.html"

    @cached_property
    def blocks(self) -> pd.DataFrame:
        return self.stacked("blocks")

    @cached_property
    def building_blocks(self) -> pd.DataFrame:
        return self.stacked("building_blocks")

    @cached_property
    def frequencies(self) -> pd.DataFrame:
        """Every block in every snapshot. It is large, so it is read from disk on first use."""
        text = dict.fromkeys(["payoff", "block", "classifiers"], str)
        return pd.read_csv(self.out / "frequencies.csv", dtype=text, na_filter=False)

    @property
    def displacements(self) -> pd.DataFrame:
        return self.stacked("displacements")

    @property
    def coverage(self) -> pd.DataFrame:
        return self.stacked("coverage")

    @property
    def mistakes(self) -> pd.DataFrame:
        return self.stacked("mistakes")

    @property
    def kept_whole(self) -> pd.DataFrame:
        return self.stacked("kept_whole")

    @cached_property
    def recurrence(self) -> pd.DataFrame:
        """The building blocks of any run: in how many runs they recur, and when."""
        from bbanalysis.recurrence import recurrence

        return recurrence(self.runs)

    def learning_figure(self) -> Figure:
        """Draw accuracy, population size and the building blocks' coverage over time."""
        from bbanalysis.figures.overview import draw_learning

        return draw_learning(self.runs)

    def map_figure(self) -> Figure:
        """Draw, for a problem of two inputs, since when each input has been covered."""
        from bbanalysis.figures.overview import draw_maps

        return draw_maps(self.runs)

    def stacked(self, table: str) -> pd.DataFrame:
        parts = [getattr(run, table).assign(seed=run.seed) for run in self.runs]
        whole = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
        return whole[["seed", *whole.columns[:-1]]]

    def __repr__(self) -> str:
        return f"<Analysis of {self.folder}: {len(self.runs)} runs, report at {self.report}>"

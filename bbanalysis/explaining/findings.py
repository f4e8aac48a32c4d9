"""What is found in one run, as data frames and graphs. See docs/analysis-files.md."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from bbanalysis.explaining.coverage import CoverageMap
from bbanalysis.explaining.diagnosis import COLUMNS as MISTAKE_COLUMNS
from bbanalysis.explaining.diagnosis import Diagnosis
from bbanalysis.judging.proof import Prover
from bbanalysis.spaces.of_a_run import space_of
from xcsgp.errors import InputError
from xcsgp.rules import RuleSet
from xcsgp.rundir import Run
from xcsgp.rundir.schema import seed_folder_name

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, repr=False)
class Findings:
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
        if not self.run.has_answers:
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
        """List the points that a block matches: all of them, or else those in the sample."""
        return self._prover.space.table(self._prover.matched(condition))

    def missed(self, step: int | None = None) -> pd.DataFrame:
        """List the points that no building block matches at a step, by default the last."""
        if step is not None and step not in self.curves.index:
            raise InputError(f"{self.run.path} has no snapshot at step {step}")
        present = self.curves.iloc[-1] if step is None else self.curves.loc[step]
        blocks = self.building_blocks["block"]
        covered = self._prover.union(blocks[present[blocks.index] > 0])
        return self._prover.space.table(self._prover.space.everything ^ covered)

    @cached_property
    def _prover(self) -> Prover:
        return Prover(space_of(self.run))

    def __repr__(self) -> str:
        count = len(self.building_blocks)
        return f"<{type(self).__name__} of {self.run.path}: {count} building blocks>"

"""What is found in one run, as data frames and graphs. See docs/formats.md."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bbanalysis.counting.parts import factors_of, parts_of, parts_of_term
from bbanalysis.explaining.coverage import CoverageMap
from bbanalysis.explaining.diagnosis import COLUMNS as MISTAKE_COLUMNS
from bbanalysis.explaining.diagnosis import Diagnosis
from bbanalysis.explaining.population import delivered
from bbanalysis.judging.status import THRIVING
from bbanalysis.programs.trees import inputs_in
from bbanalysis.spaces.space import PROVED
from bbanalysis.spaces.sums import are_terms, term_in
from bbanalysis.tasks.choice import task_of
from bbanalysis.tasks.task import TaskView
from xcsgp.errors import InputError
from xcsgp.language import input_names, parse_any
from xcsgp.language.syntax import comparisons_in, natural_order, operands_of
from xcsgp.rules import RuleSet
from xcsgp.rules.saved_policy import SavedPolicy
from xcsgp.rundir import Run
from xcsgp.rundir.schema import seed_folder_name
from xcsgp.rundir.score import Score

if TYPE_CHECKING:
    import networkx as nx

MOST_FREQUENT = 6  # blocks of a group that are followed, whatever their verdict
_NODE = ["action", "payoff", "block", "status", "correct", "building_block", "mean_frequency"]


@dataclass(frozen=True, repr=False)
class Findings:
    """One run. The index of `blocks` names the columns of `curves` and the graph's nodes."""

    run: Run
    exhaustive: bool
    """Whether the domain was enumerated. If not, shares of it are estimates."""
    population: pd.Series
    metrics: pd.DataFrame | None
    score: Score | None
    """How right the run ends, if there is a right answer."""
    blocks: pd.DataFrame
    curves: pd.DataFrame
    """The frequency of the leading blocks at each step."""
    inclusions: pd.DataFrame
    """Of the leading blocks: `outer`, an `inner` one directly inside it, and `certainty`."""
    displacements: pd.DataFrame
    coverage: pd.DataFrame
    coverage_map: CoverageMap | None
    diagnosis: Diagnosis | None
    """None if the run was solved, if it keeps lists, or if its answers cannot be checked."""
    kept_whole: pd.DataFrame
    lineage: pd.DataFrame
    """Where each building block came from. It is empty if no lineage was recorded."""
    rules: RuleSet | None
    """The delivered rules, or the few that give the last population's answers, if a few can."""
    policy: SavedPolicy | None
    """That of a multi-step run that has ended."""

    @property
    def seed(self) -> int:
        return self.run.seed

    @property
    def name(self) -> str:
        return seed_folder_name(self.seed)

    @cached_property
    def task(self) -> TaskView:
        return task_of(self.run)

    @cached_property
    def building_blocks(self) -> pd.DataFrame:
        return self.blocks[self.blocks["building_block"]]

    @cached_property
    def has_sums(self) -> bool:
        """Whether some building blocks are terms of a fit's formulas or of its scorecard."""
        return self.run.info.may_hold_sums and bool(are_terms(self.building_blocks["block"]).any())

    @property
    def actions(self) -> list[int]:
        return self.blocks["action"].unique().tolist()

    @property
    def accuracy(self) -> float | None:
        """That of the last population, if there is a right answer to measure it by."""
        if self.policy is not None:
            return self.policy.learner.accuracy
        if self.score is not None:
            return self.score.accuracy
        return self.diagnosis and 1 - self.diagnosis.wrong / self.diagnosis.evaluated

    @cached_property
    def total_coverage(self) -> pd.DataFrame:
        """What all the building blocks cover of the whole domain, by step."""
        return self.coverage[self.coverage["action"].isna()].set_index("step")

    @property
    def final_coverage(self) -> pd.Series:
        """The last row of `total_coverage`."""
        return self.total_coverage.iloc[-1]

    @cached_property
    def input_frequencies(self) -> pd.DataFrame:
        """At each step, the summed frequency of the building blocks that read each input."""
        names, blocks = self.task.listed_inputs, self.building_blocks["block"]
        if self.task.has_terms:
            read = [inputs_in(text) for text in blocks]
        else:
            read = [set(input_names(term_in(text) or parse_any(text, names))) for text in blocks]
        columns = names or sorted(set().union(*read), key=natural_order)
        reads = np.array([[name in each for name in columns] for each in read], np.int64)
        frequencies = self.curves[blocks.index].to_numpy() @ reads.reshape(len(read), len(columns))
        return pd.DataFrame(frequencies, self.curves.index, columns)

    @cached_property
    def leaders(self) -> dict[int, Any]:
        """The rows of `blocks` that have a curve."""
        return {row.Index: row for row in self.blocks.loc[self.curves.columns].itertuples()}

    @cached_property
    def held_parts(self) -> list[tuple[str, str, str, int]]:
        """Each part and its kind, with a block that has it and that block's final frequency.

        The blocks are the building blocks or, if none can be judged, those that thrive.
        """
        blocks, names = self.building_blocks, self.run.info.domain.names
        if blocks.empty and self.blocks["correct"].isna().all():
            # An analysis that was saved in format 2 has only the run's own status.
            status = self.blocks.get("status_in_run", self.blocks["status"])
            blocks = self.blocks[status.isin(THRIVING)]
        rules, held = delivered(self.rules, self.policy), []
        for row in blocks.itertuples():
            if self.has_sums and (term := term_in(row.block)):
                parts = factors_of(term)
            # A delivered rule is taken in its own words, though another run may name its block.
            elif pd.notna(getattr(row, "rule", None)):
                parts = parts_of(comparisons_in(rules[row.rule - 1].condition))
            elif self.task.has_terms:
                parts = parts_of_term(row.block)
            else:
                parts = parts_of(operands_of(parse_any(row.block, names), "AND"))
            held += [(*part, row.block, row.final_frequency) for part in parts.items()]
        return held

    @cached_property
    def containment(self) -> nx.DiGraph:
        """The leading blocks, with an edge from each to those directly inside it."""
        import networkx as nx

        graph = nx.DiGraph()
        for node, row in self.blocks.loc[self.curves.columns, _NODE].to_dict("index").items():
            graph.add_node(node, **{name: value for name, value in row.items() if pd.notna(value)})
        for outer, inner, certainty in self.inclusions.itertuples(index=False):
            graph.add_edge(outer, inner, certainty=certainty)
        return graph

    @property
    def mistakes(self) -> pd.DataFrame:
        return self.diagnosis.mistakes if self.diagnosis else pd.DataFrame(columns=MISTAKE_COLUMNS)

    def is_unproved(self, block: Any) -> bool:
        """Tell whether a row's verdict needs a mark of doubt. None is shown for a list's rule."""
        return not self.task.keeps_lists and block.certainty not in (PROVED, "")

    def matched(self, condition: str) -> int:
        """Return the points that a block matches, as the bits of an integer."""
        return self.task.space.matched(condition)

    def inputs(self, condition: str) -> pd.DataFrame:
        """List the points that a block matches: all of them, or else those in the sample."""
        return self.task.space.table(self.matched(condition))

    def missed(self, step: int | None = None) -> pd.DataFrame:
        """List the points that no building block matches at a step, by default the last."""
        if step is not None and step not in self.curves.index:
            raise InputError(f"{self.run.path} has no snapshot at step {step}")
        present = self.curves.iloc[-1] if step is None else self.curves.loc[step]
        blocks = self.building_blocks["block"]
        covered = reduce(or_, map(self.matched, blocks[present[blocks.index] > 0]), 0)
        space = self.task.space
        wanted = space.expected(space.sole_group) if space.sole_group else space.everything
        return space.table(wanted & ~covered)

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("task", "containment")}

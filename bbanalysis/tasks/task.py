"""What the analyzer asks of a kind of task: its points, its words and its own figures."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from bbanalysis.spaces.space import ESTIMATED, Space, payoff_names
from xcsgp.rundir import Run
from xcsgp.rundir.score import Score

if TYPE_CHECKING:
    import pandas as pd

    from xcsgp.rules import RuleSet
    from xcsgp.rules.saved_policy import SavedPolicy


class Outcome(Protocol):
    """The findings of a run that a task puts into words and figures."""

    @property
    def run(self) -> Run: ...
    @property
    def score(self) -> Score | None: ...
    @property
    def policy(self) -> SavedPolicy | None: ...
    @property
    def rules(self) -> RuleSet | None: ...
    @property
    def metrics(self) -> pd.DataFrame | None: ...
    @property
    def curves(self) -> pd.DataFrame: ...
    @property
    def building_blocks(self) -> pd.DataFrame: ...


class Measure(NamedTuple):
    """The column of metrics.csv that a learning curve shows. With % in its title, it is a share."""

    title: str
    column: str
    starts_at_zero: bool = False
    optimum: str = ""
    """The column that has the best value possible."""
    is_logarithmic: bool = False


class Language(NamedTuple):
    """What the report's script must know of the inputs, to read a condition that is typed."""

    names: list[str]
    worded: Sequence[str] = ()
    """The inputs that hold words."""
    ranges: list[tuple[str, int]] | None = None
    """Each input's lowest value and its number of values, if the script is to try all points."""
    sights: list[list[str | int]] | None = None
    """The points to try, if they are no whole domain."""


class OwnFigure(NamedTuple):
    draw: Callable[..., None]
    """It takes the run's findings and a sheet."""
    beside: Literal["rules", "blocks", "mistakes"]
    """Where the report shows it."""
    caption: str = ""


class TaskView(ABC):
    """One run's task. A kind overrides whichever of these words do not suit it."""

    title: str
    """What follows "Building blocks of"."""
    measure: Measure
    space_file: Path | None = None
    """The file that the space is read from, if run.json does not say all of it."""
    listed_inputs: Sequence[str] = ()
    """The inputs to chart even if no building block reads them."""
    figures: Mapping[str, OwnFigure] = {}
    """The figures that only this kind of task has, by the ending of their files' names."""
    unit, step = "learning problems", "step"
    """What a run's steps count, and what one of them is called."""
    has_terms = False
    """Whether the blocks are the terms of sums. Those hold no points, and contain no others."""
    points = "points"
    """What the points of the space are called."""
    point_meaning = "One value for each input."
    step_meanings: Sequence[tuple[str, str]] = (
        (
            "Step, learning problem",
            "The learner sees a point, tries an action, and gets a reward: its payoff.",
        ),
    )
    """The glossary's entry on steps, and then any on XCS's payoffs."""
    group_note = "A block of low payoff says where its action is wrong."
    """What the glossary adds to its entry on groups."""
    introduction = ""
    """What the report of an XCS adds to its first paragraph."""
    unproved, unproved_note = ESTIMATED, "is not proved"
    """What is said of a statement that is no proof: after it, and in a figure's key."""
    covered, coverage_title = "covered", "Coverage by building blocks (%)"
    """What follows the share that the building blocks cover, and the title of its curve."""
    mistakes_title, mistaken = "Why it is not solved", "It"
    """The heading over a population's mistakes, and the subject of the sentence on them."""
    rules_title, leads_with_rules = "The rules", False
    """The heading over the rules, and whether the first run's lead a report of several runs."""
    rule_heads: Sequence[str] = "Answer", "Share of all points", "Right on those"
    """The columns after a rule's condition. `{}` stands for what the rules were checked on."""
    block_details = "its curves"
    """What the report shows first of a block that is chosen."""
    keeping, kept_lists = "keeps several models as it searches, and delivers one", ""
    """What a learner of sums does, and any entry of its own on kept lists in the glossary."""
    most_outlined = 8
    """How many groups fit in the figure of containment."""
    population_acts = True
    """Whether the population chooses the run's actions, so that its mistakes are the run's."""

    def __init__(self, run: Run) -> None:
        self.run, self.info = run, run.info
        self.keeps_lists = run.info.population == "lists"
        """Whether the snapshots hold the rules of ordered lists, and not XCS's classifiers."""
        self.holds_programs = run.info.population == "programs"
        if run.info.is_supervised:
            self.group_note = "UCS keeps rules only for where their action is right."
            self.step_meanings = [
                (
                    "Step, learning problem",
                    "The learner sees a point, and is told the right action.",
                )
            ]

    @property
    @abstractmethod
    def space(self) -> Space: ...

    @property
    def share(self) -> str:
        """The column that says how wide a block is: within its class, or among all the points."""
        has_classes = self.run.has_answers and not (self.keeps_lists or self.info.computes)
        return "coverage" if has_classes else "matched_share"

    @property
    def by_error(self) -> str:
        """Say what `correct` rests on, where a block need not have one payoff."""
        return (
            "A block counts as correct if its experienced classifiers put their own error below "
            f"epsilon_0 = {self.info.settings['epsilon_0']:g}. That is an estimate."
        )

    def formula_meaning(self, action: int) -> str:
        return f"where one formula gives the payoff of action {self.info.action_name(action)}"

    def payoff_levels(self) -> tuple[Sequence[float], list[str]]:
        """Return the levels that classifiers are grouped by, lowest first, and their names."""
        return self.info.payoffs, payoff_names(self.info.payoffs)

    def payoff_rank(self, payoff: str) -> float:
        """Order the groups in a summary: those of a higher rank come first."""
        return 0

    @abstractmethod
    def group_meaning(self, action: int, payoff: str) -> str:
        """Say what a correct block of a group tells of the points that it matches."""

    @abstractmethod
    def basis(self) -> str:
        """Say what the column `correct` rests on."""

    @abstractmethod
    def performance(self, runs: Sequence[Outcome]) -> list[str]:
        """Say in a few sentences how well some runs did."""

    def result(self, run: Outcome) -> tuple[str, bool] | None:
        """Say in a few words how well one run did, and tell whether that falls short."""
        return None

    def folds(self) -> tuple[int, Mapping[str, int]]:
        """Return how many folds were fitted too, and how many found each comparison again."""
        return 0, {}

    @abstractmethod
    def facts(self) -> dict[str, str]:
        """Describe the problem for the top of the report."""

    @abstractmethod
    def language(self, runs: Sequence[Outcome]) -> Language: ...

    def page_data(self, blocks: pd.Series, runs: int) -> dict[str, Any]:
        """Return what else the report's script shows of some blocks, in one of so many runs."""
        return {}

"""A population of programs from genetic programming, arithmetic or Boolean."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bbanalysis.drawing.bloat import draw_bloat
from bbanalysis.drawing.sheet import NothingToDraw, Sheet
from bbanalysis.programs.data import DATA_FILE, Data
from bbanalysis.spaces.domain_space import DomainSpace, TargetSpace
from bbanalysis.spaces.space import ALL, Group, Space
from bbanalysis.spaces.term_space import TermSpace, sample
from bbanalysis.tasks.single_step import SingleStep
from bbanalysis.tasks.task import Language, Measure, Outcome, OwnFigure, TaskView
from xcsgp.language import parse
from xcsgp.language.syntax import Not
from xcsgp.rundir import Run

if TYPE_CHECKING:
    import pandas as pd

UNJUDGED = (
    "With no target and no data, no block is known to be correct: "
    "building blocks are judged by trend and recurrence alone."
)
ANCESTORS_ONLY = (
    "gplearn keeps only the ancestors of its last generation, so the earlier ones are partial. "
    "Each ancestor counts as its share of the last generation's ancestry."
)


def task_of(run: Run) -> TaskView:
    return OfSums(run) if run.info.settings.get("arithmetic") else OfTruths(run)


class OfPrograms(TaskView):
    unit, step = "generations", "generation"
    step_meanings = (("Generation", "One round of selection and variation."),)

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        info, self.space_file = run.info, run.path / DATA_FILE
        self.title = f"{info.target or 'programs'}{',' * bool(info.target)} from {info.origin}"
        self.measure = Measure("Best fitness", "best_fitness")
        self.has_data, self.is_partial = (
            info.settings.get("has_data", False),
            info.settings.get("ancestors_only", False),
        )
        caption = (
            "What is written beyond the canonical size is bloat. Multiplying out adds size too."
        )
        self.figures = {"bloat": OwnFigure(self._draw_bloat, "mistakes", caption)}

    def basis(self) -> str:
        grounds = self._grounds() if self.info.target or self.has_data else UNJUDGED
        if opaque := self.info.settings.get("opaque"):
            grounds += f" These functions are opaque, and known by name alone: {', '.join(opaque)}."
        return grounds + f" {ANCESTORS_ONLY}" * self.is_partial

    @abstractmethod
    def _grounds(self) -> str:
        """Say what `correct` rests on, given a target or data."""

    def performance(self, runs: Sequence[Outcome]) -> list[str]:
        if not self.info.target:
            return []
        solved = sum(map(is_solved, runs))
        subject = f"{solved} of {len(runs)} runs end with a"
        if len(runs) == 1:
            subject = f"The run ends with {'a' if solved else 'no'}"
        return [f"{subject} program that {self._solving()}."]

    @abstractmethod
    def _solving(self) -> str:
        """Say what a program does that solves the target."""

    def result(self, run: Outcome) -> tuple[str, bool] | None:
        if not self.info.target:
            return None
        return ("solved", False) if is_solved(run) else ("not solved", True)

    def facts(self) -> dict[str, str]:
        settings = self.info.settings
        facts = {"Inputs": ", ".join(self.info.domain.names) if self.has_data else self._inputs()}
        if settings.get("best"):
            facts["Fitness"] = f"the {settings['best']} is the best"
        return facts

    def _inputs(self) -> str:
        return f"{self.info.domain}{' (assumed)' * bool(self.info.settings.get('assumed'))}"

    def _draw_bloat(self, run: Outcome, sheet: Sheet) -> None:
        if run.metrics is None or len(run.metrics) < 2:
            raise NothingToDraw(f"{self.run.path} needs two generations")
        sheet.figure.set_label(f"Seed {self.run.seed}: the size and the variety of the programs")
        draw_bloat(run.metrics, self.is_partial, sheet)


class OfSums(OfPrograms):
    """The blocks are terms."""

    has_terms, points = True, "target's terms"
    covered, coverage_title = "of the terms present", "The target's terms present (%)"

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        if not self.info.target:
            self.points, self.covered = "labels' variance", "of the variance explained"
            self.coverage_title = "Variance explained (%)"

    @property
    def share(self) -> str:
        """Only data tells how much a term matters."""
        return "coverage" if self.has_data and not self.info.target else ""

    @cached_property
    def space(self) -> TermSpace:
        target = self.info.target
        data = Data.load(self.run.path, self.info.domain.names) if self.has_data else None
        columns = data.columns if data else sample(self.info.inputs, target)
        space = TermSpace(columns, target, data.labels if data and not target else None)
        space.is_rescaled = self.info.settings.get("rescaled", False)
        return space

    def group_meaning(self, action: int, payoff: str) -> str:
        if self.info.target:
            return "terms of the target"
        return "terms that explain the data" if self.has_data else "terms that thrive"

    def _grounds(self) -> str:
        if self.info.target:
            return "A block is correct if it is one of the target's terms."
        return (
            "A block counts as correct if it explains some of the labels that other leading blocks "
            f"do not, on {self.space.rows:,} rows of the data. That is an estimate."
        )

    def _solving(self) -> str:
        scaled = ", once it is scaled and shifted" * self.space.is_rescaled
        return f"is within 1% of the target on {self.space.rows:,} sample points{scaled}"

    def language(self, runs: Sequence[Outcome]) -> Language:
        return Language(self.info.domain.names)

    def page_data(self, blocks: pd.Series, runs: int) -> dict[str, Any]:
        return {"terms": True}


class OfTruths(OfPrograms):
    """The programs are conditions. Their one action, 0, says that the target holds."""

    points = "points where the target holds"

    @cached_property
    def space(self) -> Space:
        domain, target = self.info.domain, self.info.target
        if not target:
            return DomainSpace(domain)
        space = TargetSpace(domain, Not(parse(target)))
        space.sole_group = Group(0, ALL)
        return space

    def group_meaning(self, action: int, payoff: str) -> str:
        return "where the target holds" if self.info.target else "where the programs hold"

    def _grounds(self) -> str:
        doubt = " What is not proved is marked as estimated, or with ~."
        return "A block is correct if the target holds wherever it does." + doubt * (
            not self.space.exhaustive
        )

    def _solving(self) -> str:
        sampled = "sampled " * (not self.space.exhaustive)
        return f"agrees with the target on all {self.space.size:,} {sampled}points"

    def language(self, runs: Sequence[Outcome]) -> Language:
        return SingleStep(self.run).language(runs)


def is_solved(run: Outcome) -> bool:
    return run.metrics is not None and bool(run.metrics["solutions"].iloc[-1])

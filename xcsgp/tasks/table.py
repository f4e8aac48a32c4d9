"""A table: its rows are the inputs, and their labels the right answers."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from xcsgp.data.column import Column
from xcsgp.data.table import Table
from xcsgp.errors import SettingsError
from xcsgp.learners.protocols import AnyLearner
from xcsgp.learners.tables.options import FitOptions
from xcsgp.problems.examination import Examination
from xcsgp.rules import RuleSet
from xcsgp.rules.models import Model
from xcsgp.rundir import Run, RunWriter
from xcsgp.rundir.schema import MODEL_FILE, TableInfo
from xcsgp.rundir.score import Score
from xcsgp.settings import Settings
from xcsgp.settings.components import with_code
from xcsgp.settings.model import REWARD, refuse_unread
from xcsgp.tasks.base import Row, Task
from xcsgp.tasks.results import Measurement, RunResult, function_result_of, result_of
from xcsgp.tasks.summaries import TableSummary

if TYPE_CHECKING:
    from xcsgp.learners.tables.population import TablePopulation


class TableProblem(NamedTuple):
    table: Table
    options: FitOptions


def table_settings(changes: Mapping[str, Any], options: FitOptions) -> Settings:
    """Return the settings of a fit, and refuse any of the changes that it would not read."""
    settings = Settings.of({**with_code(changes), "problem": "table"})
    refuse_unread(changes, [settings])
    for name in ("functions", "division"):
        if getattr(settings, name) and not options.arithmetic:
            raise SettingsError(f"{name} would be read only if arithmetic were allowed")
    if settings.learner and not options.arithmetic and settings.kind == "classic":
        raise SettingsError(
            "trees always calculate; without arithmetic, use representation=interval"
        )
    return settings


class TableTask(Task):
    """The rules are searched for or, with a `learner`, drawn from its population."""

    summary, last_files = TableSummary(), (MODEL_FILE,)
    problem: TableProblem
    population: "TablePopulation | None" = None

    def __init__(self, settings: Settings, problem: TableProblem) -> None:
        if not isinstance(problem, TableProblem):
            raise SettingsError("rules are learned from a table by `xcsgp fit`")
        super().__init__(settings, problem)
        self.table = problem.table
        self.measure_every = self.pause_every = settings.measure_every or settings.problems

    def check(self) -> None:
        if self.settings.blocks:
            from xcsgp.search.material import read_blocks

            read_blocks(self.settings, self.table.exact)
        if self.settings.learner:  # which refuses cells that it cannot read
            self.start(self.settings.seed)

    @classmethod
    def warm_up(cls, settings: Settings) -> None:
        from xcsgp.learners.tables.learner import fit_model

        cells = dict(zip("ab", np.random.default_rng(0).normal(size=(2, 40)), strict=True))
        columns = [Column(name=name, kind="decimal") for name in cells]
        table = Table(columns, cells, 1 * (cells["a"] > cells["b"]), [0, 1], "y")
        if settings.learner is None:
            fit_model(table, Settings.of({"problem": "table", "search_effort": 0}), FitOptions())
            return
        trial = cls(settings, TableProblem(table, FitOptions()))
        learner = trial.start(seed=0)
        trial.teach(1)
        trial.measure()
        learner.births()

    def start(self, seed: int, learner: None = None) -> AnyLearner:
        from xcsgp.learners.tables.learner import TableLearner

        if self.settings.learner:
            from xcsgp.learners.tables.population import TablePopulation

            self.population = TablePopulation(self.table, self.settings, self.problem.options)
            return self.population.learner
        self.learner = TableLearner(self.table, self.settings, self.problem.options)
        return self.learner

    def teach(self, until: int) -> None:
        (self.population or self.learner).learn_until(until)

    def measure(self) -> Row:
        """Try the population, or else the best list so far, on the training rows."""
        if self.table.classes:
            return self._measured()
        learner = self.learner
        rules, evidence = learner.kept[0], learner.evidence
        deciding = rules.deciding_by(evidence.matched)
        errors = [evidence.figures(rule, 0, deciding == k)[1] for k, rule in enumerate(rules)]
        error = float(np.array(errors)[deciding].mean())
        return learner.problems, error, learner.macroclassifiers, learner.specificity

    def _measured(self) -> Measurement:
        if self.population:
            return _measured(self.population)
        rules, evidence = self.learner.kept[0], self.learner.evidence
        deciding, right = rules.deciding_by(evidence.matched), evidence.payoffs > 0
        credit = 1.0 * (rules.heads_at(deciding) == self.table.labels)
        chances = np.bincount(deciding, credit) / np.bincount(deciding).clip(1)
        accuracies = Examination(deciding, right).accuracies(credit)
        error = REWARD * float(abs(chances[deciding] - credit).mean())
        return Measurement.of(self.learner, *accuracies, error)

    @property
    def description(self) -> Mapping[str, Any]:
        table, is_numeric = self.table, not self.table.classes
        return {
            "table": TableInfo(
                label=table.label_name,
                rows=len(table),
                columns=table.columns,
                is_numeric=is_numeric,
            ),
            "inputs": (),
            "target": None,
            "actions": len(table.classes) or 1,
            "action_names": tuple(map(str, table.classes)),
            "payoffs": () if is_numeric else (0.0, REWARD),
        }

    def conclude(self, writer: RunWriter) -> None:
        if self.table.classes:
            rows = len(self.population.shown if self.population else self.table)
            writer.write_score(Score(**self._measured()._asdict(), points=rows, basis="rows"))
        if self.population:
            from xcsgp.extraction.from_rows import Voters

            Voters(self.population).model().save(writer.path / MODEL_FILE)
        else:
            self.learner.model.save(writer.path / MODEL_FILE)

    def result(self, run: Run, learn_seconds: float) -> RunResult:
        if self.table.classes:
            return result_of(run, run.score(), len(self.table), learn_seconds, "rows")
        return function_result_of(run, len(self.table), learn_seconds, basis="rows")

    @classmethod
    def rules(cls, run: Run, limit: int | None) -> RuleSet:
        return Model.load(run.path / MODEL_FILE).rule_set(limit)

    @classmethod
    def few_rules(cls, run: Run, matched: Callable[[str], int] | None) -> RuleSet | None:
        return cls.rules(run, None) if (run.path / MODEL_FILE).exists() else None

    @classmethod
    def other_rules(cls, run: Run, limit: int | None, choice: int) -> RuleSet:
        return Model.load(run.path / MODEL_FILE).choose(choice).rule_set(limit)


def _measured(population: "TablePopulation") -> Measurement:
    learner, labels = population.learner, population.table.labels[population.shown]
    votes = learner.predict(points := population.encoding.points[population.shown])
    credit = 1.0 * (population.answers(votes) == labels)
    accuracies = Examination(points, population.payoffs[labels] > 0).accuracies(credit)
    return Measurement.of(
        learner, *accuracies, float(abs(votes.max(axis=1) - REWARD * credit).mean())
    )

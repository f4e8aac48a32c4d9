"""Fit a model to a table: run XCS on its rows, and distil the population."""

from typing import Any

import numpy as np

from xcsgp.conditions.tree.text import to_condition
from xcsgp.errors import SettingsError
from xcsgp.experiments.experiment import Experiment
from xcsgp.language import Condition, to_text
from xcsgp.language.syntax import (
    Category,
    Comparison,
    Input,
    Junction,
    Truth,
    category_test,
    operands_of,
)
from xcsgp.language.tidy import tidy
from xcsgp.problems.base import MAX_ENUMERATED
from xcsgp.rundir.schema import TableColumn
from xcsgp.semantic.learner import SemanticLearner
from xcsgp.settings import Settings
from xcsgp.tables.distillation import Distiller
from xcsgp.tables.model import Model, SavedRule, first_matches
from xcsgp.tables.problem import TableProblem
from xcsgp.tables.table import Table

SNAPSHOTS = 20
_NOT_FOR_TABLES = (
    "target",
    "problem",
    "inputs",
    "domain",
    "reward",
    "runs",
    "representation",
    "mode",
)


def table_settings(table: Table, changes: dict[str, Any]) -> Settings:
    """Return the settings for a table: more problems for more rows and classes, up to a point."""
    defaults = Settings()
    checked = Settings.of(changes)
    for name in _NOT_FOR_TABLES:
        if getattr(checked, name) != getattr(defaults, name):
            raise SettingsError(f"the setting {name} does not apply to a table")
    if checked.population_size < 2 * len(table.classes):
        raise SettingsError(
            f"population_size must be at least twice the {len(table.classes)} classes"
        )
    pairs = min(len(table), MAX_ENUMERATED) * len(table.classes)
    problems = (
        checked.problems if "problems" in changes else 1000 * min(max(round(pairs / 50), 10), 30)
    )
    every = max(1, problems // SNAPSHOTS)
    return Settings.of(
        {"problems": problems, "snapshot_every": every, "measure_every": every} | changes
    )


def fit_model(table: Table, settings: Settings) -> Model:
    """Fit in memory, and write nothing."""
    experiment = Experiment(settings, settings.seed, TableProblem(table, settings.seed))
    experiment.learn_until(settings.problems)
    return distil_model(experiment)


def distil_model(experiment: Experiment) -> Model:
    problem, learner = experiment.problem, experiment.learner
    assert isinstance(problem, TableProblem) and isinstance(learner, SemanticLearner)
    rules = Distiller(
        learner, problem.table.labels, np.random.default_rng(experiment.seed)
    ).distil()
    integers = {column.name for column in problem.columns if column.kind == "integer"}
    listed: list[tuple[Condition, int]] = []
    for entry in rules.entries:
        condition = tidy(
            problem.vocabulary.spell(to_condition(entry.tree, problem.vocabulary)), integers
        )
        listed += [
            (part, entry.action)
            for part in operands_of(_affirmed(condition, problem.columns), "OR")
        ]
    table = problem.whole_table
    return Model(
        seed=experiment.seed,
        label=table.label_name,
        classes=table.classes,
        columns=problem.columns,
        rules=_counted([*listed, (Truth.TRUE, rules.default)], table, problem.columns),
        source=table.source,
    )


def _affirmed(condition: Condition, columns: list[TableColumn]) -> Condition:
    """Write `smoker != "no"` as `smoker = "yes"`, in a column that has just the two."""
    if isinstance(condition, Junction):
        return condition._replace(
            operands=tuple(_affirmed(part, columns) for part in condition.operands)
        )
    if (
        isinstance(condition, Comparison)
        and condition.operator == "!="
        and (test := category_test(condition))
    ):
        others = [
            word for c in columns if c.name == test[0] for word in c.categories if word != test[1]
        ]
        if len(others) == 1 and others[0]:
            return Comparison("=", Input(test[0]), Category(others[0]))
    return condition


def _counted(
    listed: list[tuple[Condition, int]], table: Table, columns: list[TableColumn]
) -> list[SavedRule]:
    """Apply the rules as printed. Give each the commonest class of its rows; drop idle ones."""
    counts = np.zeros((len(listed), len(table.classes)), np.int64)
    np.add.at(
        counts,
        (first_matches([condition for condition, _ in listed], table.cells, columns), table.labels),
        1,
    )
    actions = [
        a if counts[i, a] == counts[i].max() else int(counts[i].argmax())
        for i, (_, a) in enumerate(listed)
    ]
    kept = [i for i in range(len(listed) - 1) if counts[i].any()]
    while kept and (actions[kept[-1]] == actions[-1] or not counts[-1].any()):
        last = kept.pop()  # it says what the final rule would, so the two are one
        counts[-1], actions[-1] = counts[-1] + counts[last], actions[last]
    return [
        SavedRule(condition=to_text(listed[i][0]), action=actions[i], counts=counts[i].tolist())
        for i in [*kept, len(listed) - 1]
    ]

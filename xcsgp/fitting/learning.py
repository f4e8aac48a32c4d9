"""Fit a model to a table: run XCS on its rows, and distil the population."""

from pathlib import Path
from typing import Any

import numpy as np

from xcsgp.data.table import Table
from xcsgp.errors import SettingsError
from xcsgp.experiments.experiment import Experiment
from xcsgp.fitting.distillation import Distiller
from xcsgp.fitting.problem import TableProblem
from xcsgp.fitting.wording import Listed, worded
from xcsgp.language import to_text
from xcsgp.problems.base import MAX_TABULATED
from xcsgp.rules.model import Model, SavedRule, first_matches
from xcsgp.rundir.schema import MODEL_FILE
from xcsgp.semantic.learner import SemanticLearner
from xcsgp.settings import Settings
from xcsgp.settings.model import SMALL_TREE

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
    pairs = min(len(table), MAX_TABULATED) * len(table.classes)
    problems = (
        checked.problems if "problems" in changes else 1000 * min(max(round(pairs / 50), 10), 30)
    )
    every = max(1, problems // SNAPSHOTS)
    steps = {"problems": problems, "snapshot_every": every, "measure_every": every}
    return Settings.of(steps | {"max_nodes": SMALL_TREE} | changes)


def fit_model(table: Table, settings: Settings) -> Model:
    """Fit in memory, and write nothing."""
    experiment = Experiment(settings, settings.seed, TableProblem(table, settings.seed))
    experiment.learn_until(settings.problems)
    return distil_model(experiment)


def save_model(experiment: Experiment, folder: Path) -> None:
    distil_model(experiment).save(folder / MODEL_FILE)


def distil_model(experiment: Experiment) -> Model:
    problem, learner = experiment.problem, experiment.learner
    assert isinstance(problem, TableProblem) and isinstance(learner, SemanticLearner)
    rules = Distiller(
        learner, problem.table.labels, np.random.default_rng(experiment.seed)
    ).distil()
    table = problem.whole_table
    return Model(
        seed=experiment.seed,
        label=table.label_name,
        classes=table.classes,
        columns=table.columns,
        rules=_counted(worded(rules, problem), table),
        source=table.source,
    )


def _counted(listed: Listed, table: Table) -> list[SavedRule]:
    """Apply the rules as printed. Give each the commonest class of its rows; drop idle ones."""
    counts = np.zeros((len(listed), len(table.classes)), np.int64)
    conditions = [condition for condition, _ in listed]
    deciding = first_matches(conditions, table.cells, table.columns, len(table))
    np.add.at(counts, (deciding, table.labels), 1)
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

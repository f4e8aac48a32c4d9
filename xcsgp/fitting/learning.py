"""Fit a model to a table: run XCS on its rows for hints, and search for the list."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from xcsgp.conditions.tree.text import to_condition
from xcsgp.data.table import Table
from xcsgp.errors import SettingsError
from xcsgp.experiments.experiment import Experiment
from xcsgp.fitting.counting import Counter
from xcsgp.fitting.evidence import effective
from xcsgp.fitting.options import FitOptions
from xcsgp.fitting.problem import TableProblem
from xcsgp.language import Condition
from xcsgp.lists.chances import borderline_rows
from xcsgp.lists.choosing import find_lists
from xcsgp.lists.clock import Clock
from xcsgp.lists.columns import plain_quantities
from xcsgp.lists.front import Found
from xcsgp.lists.hints import hinted_quantities
from xcsgp.lists.judge import MOST_RULES, Judge
from xcsgp.lists.proposals import Proposer
from xcsgp.lists.rule_list import Sample
from xcsgp.lists.sums import SumFitter
from xcsgp.lists.wording import Speller
from xcsgp.rules.model import Model
from xcsgp.rundir.schema import MODEL_FILE
from xcsgp.semantic.learner import SemanticLearner
from xcsgp.semantic.nodes import as_tree
from xcsgp.settings import Settings

# XCS is the only source of division and functions, so it runs longer when those are asked for.
PROBLEMS, PROBLEMS_WITH_FUNCTIONS, SNAPSHOTS = 4000, 20_000, 10
_NOT_FOR_TABLES = (
    "patience",
    "max_seconds",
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
    defaults, checked = Settings(), Settings.of(changes)
    for name in _NOT_FOR_TABLES:
        if getattr(checked, name) != getattr(defaults, name):
            raise SettingsError(f"the setting {name} does not apply to a table")
    if checked.population_size < 2 * len(table.classes):
        raise SettingsError(
            f"population_size must be at least twice the {len(table.classes)} classes"
        )
    usual = PROBLEMS_WITH_FUNCTIONS if checked.functions or checked.division else PROBLEMS
    problems = checked.problems if "problems" in changes else usual
    every = max(1, problems // SNAPSHOTS)
    steps = {"problems": problems, "snapshot_every": every, "measure_every": every}
    return Settings.of(steps | changes)


def fit_model(table: Table, settings: Settings, options: FitOptions) -> Model:
    """Fit in memory, and write nothing."""
    experiment = Experiment(settings, settings.seed, TableProblem(table, settings.seed))
    if options.arithmetic:
        experiment.learn_until(settings.problems)
    return _model(experiment, options)


def save_model(options: FitOptions, experiment: Experiment, folder: Path) -> None:
    _model(experiment, options).save(folder / MODEL_FILE)


def _model(experiment: Experiment, options: FitOptions) -> Model:
    problem = experiment.problem
    assert isinstance(problem, TableProblem)
    table, costs = problem.whole_table, options.costs(problem.whole_table)
    with threadpool_limits(1):  # the matrices are small, and threads could change their rounding
        found = _search(experiment, problem.table, costs, options)
    speller, counter = Speller(problem.table), Counter(table, problem.weighed, costs)
    front = [counter.saved(speller.conditions(each), borderline_rows(each)) for each in found.front]
    return Model(
        seed=experiment.seed,
        label=table.label_name,
        classes=table.classes,
        class_weights=None if (costs == 1).all() else costs.tolist(),
        columns=table.columns,
        rules=front[found.front.index(found.chosen)].rules,
        front=front,
        source=table.source,
    )


def _search(
    experiment: Experiment, table: Table, costs: NDArray[np.float64], options: FitOptions
) -> Found:
    settings, clock, fitter = experiment.settings, Clock(), None
    sample = Sample(table.labels, effective(table.row_weights), costs, len(table.columns))
    quantities = plain_quantities(table, options.arithmetic)
    if options.arithmetic:
        fitter = SumFitter(table, clock, sample.share**2)
        quantities += hinted_quantities(_formulas(experiment), table, fitter)
    proposer = Proposer(sample, quantities, fitter, clock, np.random.default_rng(experiment.seed))
    judge = Judge(min(MOST_RULES, (options.max_rules or 10**9) - 1), settings.max_nodes)
    return find_lists(proposer, judge, settings.search_effort)


def _formulas(experiment: Experiment) -> list[Condition]:
    """Return the blocks that the user gave, and the best formula and rules of each niche."""
    learner = experiment.learner
    assert isinstance(learner, SemanticLearner)
    solutions = learner.solutions
    best = [niche.best for each in solutions for niche in each.niches if niche.best]
    trees = [*learner.given, *(r.nodes for r in [*best, *(r for s in solutions for r in s.rules)])]
    vocabulary = experiment.problem.vocabulary
    return [to_condition(as_tree(nodes, len(nodes)), vocabulary) for nodes in dict.fromkeys(trees)]

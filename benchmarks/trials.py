"""One run in memory: how soon it reaches an accuracy, and how it ends."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from xcsgp.experiments.experiment import Experiment
from xcsgp.problems import Problem
from xcsgp.rundir import Run, RunWriter
from xcsgp.settings import Settings
from xcsgp.tasks import rules_of
from xcsgp.values import chosen_mean

FIRST_SEED = 5000  # defaults were tuned on seeds 1000 to 1099
NEW_POINTS, MOST_COUNTED, CHUNK = 100_000, 2**21, 10_000


class Trial(NamedTuple):
    accuracy: float  # at the end
    wrong: int  # points, ties included, among those that `accuracy` is of
    problems: float  # to the first measurement that reached the goal
    seconds: float
    total_seconds: float
    rules: int | None
    proved: bool | None


def trial(
    settings: Settings,
    seed: int,
    goal: float = 1,
    problem: Problem | None = None,
    with_rules: bool = True,
) -> Trial:
    """Measure after each 10% more steps, until the test points are right as often as `goal`."""
    Experiment.warm_up(settings)
    experiment, step, first = Experiment(settings, seed, problem), 0, (np.inf, np.inf)
    while step < (end := settings.problems):
        step = end if first[0] < np.inf else min(end, step + max(100, step // 1000 * 100))
        experiment.learn_until(step)
        if experiment.measure().accuracy >= goal:
            first = min(first, (step, experiment.learn_seconds))
    credit = _credit(experiment)
    figures = credit.mean(), np.count_nonzero(credit < 1), *first, experiment.learn_seconds
    if not (with_rules and credit.mean() == 1):
        return Trial(*figures, None, None)
    with tempfile.TemporaryDirectory() as folder:
        writer = RunWriter(Path(folder), experiment.info)
        writer.write_snapshot(step, experiment.learner.snapshot())
        rule_set = rules_of(Run.open(writer.path))
    proved = rule_set.score and rule_set.score.exact and rule_set.score.accuracy == 1
    return Trial(*figures, len(rule_set.rules), proved)


def _credit(experiment: Experiment) -> np.ndarray:
    """Score every point of a domain that can be counted, or else new ones."""
    problem, domain = experiment.problem, experiment.problem.domain
    whole = domain.has_at_most(MOST_COUNTED)
    points = domain.points() if whole else domain.sample(NEW_POINTS, np.random.default_rng(1))
    chunks = (points[start : start + CHUNK] for start in range(0, len(points), CHUNK))
    predict = experiment.learner.predict
    return np.concatenate([chosen_mean(predict(each), problem.right_at(each)) for each in chunks])

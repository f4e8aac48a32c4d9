"""Ask a user's own problem for its right answers, on the points that the analyzer will use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.points import Points, PointSet
from xcsgp.problems.base import REPEATED, Problem
from xcsgp.problems.function import Function
from xcsgp.rundir.answers import Answers


def answer_key(problem: Problem | None, has_levels: bool = True) -> Answers | None:
    """Return None if a target gives the answers, or if there are no fixed ones.

    Without levels of reward, the answers only say which actions are best.
    """
    if problem is None or problem.target is not None or problem.answers_by is None:
        return None
    judged = PointSet(problem.domain)
    levels = (
        problem.right[:, None] == np.arange(problem.actions)
        if isinstance(problem, Function)
        else _levels(problem, np.ascontiguousarray(judged.points), has_levels)
    )
    if levels is None:
        return None
    small = levels.astype(np.min_scalar_type(len(problem.payoff_levels)))
    return Answers(small, None if judged.exhaustive else judged.points)


def still_hold(answers: Answers, problem: Problem, has_levels: bool = True) -> bool:
    """Ask for some of the saved answers again, and tell whether they are the same."""
    rows = slice(None, None, -(-len(answers.levels) // REPEATED))
    points = PointSet(problem.domain, answers.sample).points[rows]
    now = _levels(problem, np.ascontiguousarray(points), has_levels)
    return now is not None and np.array_equal(now, answers.levels[rows])


def _levels(problem: Problem, points: Points, has_levels: bool) -> NDArray[Any] | None:
    payoffs = np.unique(problem.payoff_levels)
    if problem.answers_by == "classify" or not has_levels:  # only the right action is known
        return problem.right_at(points) if len(payoffs) == 2 else None
    earned = problem.payoffs_at(points, np.random.default_rng(0))
    levels = np.searchsorted((payoffs[1:] + payoffs[:-1]) / 2, earned)
    # Blocks are grouped by the listed levels, so no other reward can judge them.
    return levels if np.allclose(payoffs[levels], earned, atol=1e-9 * np.ptp(earned)) else None

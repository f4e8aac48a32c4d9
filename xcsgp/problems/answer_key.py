"""Ask a user's own problem for its right answers, on the points that the analyzer will use."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.points import Points, PointSet
from xcsgp.problems.base import Problem
from xcsgp.problems.function import Function
from xcsgp.rundir.answers import Answers

REPEATED = 2048  # points that are asked twice, to notice noise


def answer_key(problem: Problem | None) -> Answers | None:
    """Return None if a target gives the answers, or if there are no fixed ones."""
    if problem is None or problem.target is not None:
        return None
    judged = PointSet(problem.domain)
    levels = _levels(problem, np.ascontiguousarray(judged.points))
    if levels is None:
        return None
    small = levels.astype(np.min_scalar_type(len(problem.payoff_levels)))
    return Answers(small, None if judged.exhaustive else judged.points)


def _levels(problem: Problem, points: Points) -> NDArray[Any] | None:
    payoffs, rng = np.unique(problem.payoff_levels), np.random.default_rng(0)
    values = problem.domain.values(points)
    if isinstance(problem, Function):
        right = problem.right
    else:
        earned = problem.payoffs_at(points, rng)
        if _repeats(earned, lambda rows: problem.payoffs_at(points[rows], rng)):
            levels = np.searchsorted((payoffs[1:] + payoffs[:-1]) / 2, earned)
            # Blocks are grouped by the listed levels, so no other reward can judge them.
            return levels if np.allclose(payoffs[levels], earned) else None
        if len(payoffs) != 2:
            return None
        try:  # the noise is on a reward for the right action
            right = problem.checked_actions(values)
        except NotImplementedError:
            return None
    if not _repeats(right, lambda rows: problem.checked_actions(values[rows])):
        return None
    return np.asarray(right[:, None] == np.arange(problem.actions))


def _repeats(answers: NDArray[Any], ask_again: Callable[[NDArray[np.int64]], Any]) -> bool:
    rows = np.arange(REPEATED) * len(answers) // REPEATED
    return np.array_equal(answers[rows], ask_again(rows))

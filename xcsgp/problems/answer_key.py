"""Ask a user's own problem for its right answers, on the points that the analyzer will use."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.points import PointSet
from xcsgp.problems.base import Problem
from xcsgp.problems.function import Function
from xcsgp.rundir.answers import Answers

REPEATED = 2048  # points that are asked twice, to notice noise


def answer_key(problem: Problem) -> Answers | None:
    """Return None if the problem has no fixed answers, as when its rewards are random."""
    judged = PointSet(problem.domain)
    values = np.ascontiguousarray(problem.domain.values(judged.points))
    rng, payoffs = np.random.default_rng(0), np.unique(problem.payoff_levels)

    def if_fixed(ask: Callable[[Any], Any], first: Any = None) -> NDArray[Any] | None:
        first = np.asarray(ask(values) if first is None else first)
        rows = np.arange(REPEATED) * len(values) // REPEATED
        return first if np.array_equal(first[rows], ask(values[rows])) else None

    levels = None
    if not isinstance(problem, Function):
        earned = if_fixed(lambda points: problem.payoffs(points, rng))
        if earned is not None:
            levels = np.searchsorted((payoffs[1:] + payoffs[:-1]) / 2, earned)
            if not np.allclose(payoffs[levels], earned):
                return None  # blocks are grouped by the listed levels, which these are not
    if levels is None and len(payoffs) == 2:  # noise on a reward for the right action
        try:
            right = if_fixed(
                problem.classify, problem.right if isinstance(problem, Function) else None
            )
        except NotImplementedError:
            return None
        levels = None if right is None else right[:, None] == np.arange(problem.actions)
    if levels is None:
        return None
    small = levels.astype(np.min_scalar_type(len(payoffs)))
    return Answers(small, None if judged.exhaustive else judged.points)

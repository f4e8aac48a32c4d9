"""A user's own Python function as a problem."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import SettingsError
from xcsgp.language import parse_ranges, resolve_domain
from xcsgp.problems.base import Points, Problem
from xcsgp.settings import Settings

CUSTOM = "custom"


class Function(Problem):
    """The function takes an integer per input, and tells whether action 1 is right."""

    def __init__(self, function: Callable[..., Any], settings: Settings) -> None:
        parameters = inspect.signature(function).parameters.values()
        required = [
            p.name for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD
        ]
        names = settings.inputs or required
        if not names:
            raise SettingsError(
                "the function has no named parameters, so list its inputs in `inputs`"
            )
        super().__init__(resolve_domain(names, parse_ranges(settings.domain)))
        self.function = function
        self.classify(self.domain.sample(1, np.random.default_rng(0)))  # fail before any run does

    def classify(self, points: Points) -> NDArray[np.int64]:
        distinct, rows = np.unique(points, axis=0, return_inverse=True)
        answers = [self.function(*point) for point in distinct.tolist()]
        for point, answer in zip(distinct.tolist(), answers, strict=True):
            if answer not in (0, 1):
                raise SettingsError(
                    f"the function must return True or False, but gives {answer!r} at {point}"
                )
        return np.array(answers, np.int64)[rows.ravel()]


def as_problem(source: Callable[..., Any] | Problem, settings: Settings) -> Problem:
    if settings.problem != CUSTOM:
        raise SettingsError("these runs were not made on a function or Problem of your own")
    if settings.reward != "plain":
        raise SettingsError("your own problem gives its own rewards, so `reward` does not apply")
    problem = source if isinstance(source, Problem) else Function(source, settings)
    problem.check_fits(settings)
    return problem

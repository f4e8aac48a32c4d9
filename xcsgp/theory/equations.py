"""Equations 7 to 17 of Butz et al. (2004). Every argument may be an array, and they broadcast.

Throughout, `s` is a specificity: the share of a condition's positions that are not #.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xcsgp.errors import SettingsError

Floats = NDArray[np.float64]
Mutation = Literal["niche", "free"]

# Both mutations turn # into a bit at rate mu. They turn a bit into # at mu and at mu/2.
_TURNOVER = {"niche": 2.0, "free": 1.5}


def specified_bits(k: ArrayLike, length: ArrayLike, s: ArrayLike) -> Floats:
    """Equation 7: the chance that a classifier of [P] specifies k of its positions."""
    from scipy.stats import binom

    return binom.pmf(k, length, _shares(s, "s"))


def matches_with_specified_bits(k: ArrayLike, length: ArrayLike, s: ArrayLike) -> Floats:
    """Equation 8: the chance that it specifies k positions and matches an input."""
    return specified_bits(k, length, s) * 0.5 ** np.asarray(k, float)


def specified_bits_in_match_set(k: ArrayLike, length: ArrayLike, s: ArrayLike) -> Floats:
    """Equation 9: the share of [M] that specifies k positions."""
    return specified_bits(k, length, action_set_specificity(s))


def action_set_specificity(s: ArrayLike) -> Floats:
    """Equation 10: s([A]), given s([P])."""
    s = _shares(s, "s")
    return s / (2 - s)


def mutation_pressure(s: ArrayLike, mu: ArrayLike, mutation: Mutation = "niche") -> Floats:
    """Equations 11 and 12: the mean change that mutation makes to a parent's specificity."""
    return _shares(mu, "mu") * (1 - _TURNOVER[mutation] * _shares(s, "s"))


def next_specificity(
    s: ArrayLike,
    mu: ArrayLike,
    population_size: ArrayLike,
    mutation: Mutation = "niche",
    f_ga: ArrayLike = 1,
) -> Floats:
    """Equation 13: s([P]) one step later. Parents come from [A], so mutation acts on s([A])."""
    s, parents = _shares(s, "s"), action_set_specificity(s)
    offspring = parents + mutation_pressure(parents, mu, mutation)
    return s + _shares(f_ga, "f_ga") * 2 * (offspring - s) / np.asarray(population_size, float)


def specificity_curve(
    steps: int,
    s: ArrayLike,
    mu: ArrayLike,
    population_size: ArrayLike,
    mutation: Mutation = "niche",
    f_ga: ArrayLike = 1,
) -> Floats:
    """Iterate equation 13 from `s`. The first axis of the result is the step, 0 to `steps`."""
    curve = [np.asarray(s, float)]
    for _ in range(steps):
        curve.append(next_specificity(curve[-1], mu, population_size, mutation, f_ga))
    return np.stack(np.broadcast_arrays(*curve))


def steady_specificity(mu: ArrayLike, mutation: Mutation = "niche") -> Floats:
    """The stable fixed point of equation 13, which depends on neither N nor f_ga.

    >>> steady_specificity([0.02, 0.2]).round(3).tolist()
    [0.039, 0.31]
    """
    mu = _shares(mu, "mu")
    b = 1 + (1 + _TURNOVER[mutation]) * mu
    return 4 * mu / (b + np.sqrt(b * b - 8 * mu))  # the lower root of s^2 - b s + 2 mu


def p_match(s: ArrayLike, length: ArrayLike) -> Floats:
    """Equation 14: the chance that a random classifier matches an input."""
    return (1 - _shares(s, "s") / 2) ** np.asarray(length, float)


def p_cover(s: ArrayLike, length: ArrayLike, population_size: ArrayLike) -> Floats:
    """Equation 15: the chance that some classifier of a random population matches an input."""
    return _at_least_one(p_match(s, length), population_size)


def p_one_representative(s: ArrayLike, order: ArrayLike, actions: ArrayLike = 2) -> Floats:
    """The chance that a random classifier has a niche's action and specifies its schema."""
    return (_shares(s, "s") / 2) ** np.asarray(order, float) / np.asarray(actions, float)


def p_representative(
    s: ArrayLike, order: ArrayLike, population_size: ArrayLike, actions: ArrayLike = 2
) -> Floats:
    """Equation 16: the chance that some classifier of a random population represents a niche."""
    return _at_least_one(p_one_representative(s, order, actions), population_size)


def prediction_error(p_correct: ArrayLike, reward: ArrayLike = 1000) -> Floats:
    """Equation 17: the error of a classifier that is right with some probability."""
    p = _shares(p_correct, "p_correct")
    return 2 * np.asarray(reward, float) * p * (1 - p)


def accuracy(error: ArrayLike, epsilon_0: float = 10, alpha: float = 0.1, nu: float = 5) -> Floats:
    """Equation 4: kappa."""
    ratio = np.asarray(error, float) / epsilon_0
    return np.where(ratio < 1, 1.0, alpha * np.maximum(ratio, 1) ** -nu)


def _at_least_one(chance: Floats, trials: ArrayLike) -> Floats:
    """Return 1 - (1 - chance)^trials, without losing a chance far below 1e-16."""
    with np.errstate(divide="ignore"):
        return -np.expm1(np.asarray(trials, float) * np.log1p(-chance))


def _shares(values: ArrayLike, name: str) -> Floats:
    values = np.asarray(values, float)
    if not (values.min(initial=0) >= 0 and values.max(initial=0) <= 1):
        raise SettingsError(f"{name} must lie between 0 and 1")
    return values

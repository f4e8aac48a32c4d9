"""Settings that meet the covering and schema challenges (section V), for ternary conditions."""

import math
from dataclasses import dataclass

from xcsgp.errors import SettingsError
from xcsgp.theory.equations import p_cover, p_match, p_one_representative, p_representative

# The paper calls P# from 0.3 to 0.6 good for the 20-multiplexer. That is where both reach this.
ENOUGH = 0.25
AMPLE = 0.9
MAX_LENGTH = 10_000
MAX_ORDER = 100


@dataclass(frozen=True)
class Advice:
    length: int
    order: int
    actions: int
    population_size: int
    probability: float
    p_hash_range: tuple[float, float] | None
    """Where P(cover) and P(representative) both reach `probability`, if anywhere."""
    best_p_hash: float
    """Where the two are equal. This does not depend on N."""
    best_probability: float
    smallest_population: dict[float, int]
    """The least N at which both reach a probability, at the best P#."""


def advise(
    length: int,
    order: int,
    population_size: int | None = None,
    actions: int = 2,
    probability: float = ENOUGH,
) -> Advice:
    """Advise on P# and N for inputs of some length, whose accurate rules specify `order` bits.

    Without a population size, the advice is for the least one at which P(cover) and
    P(representative) are both amply high.

    >>> [round(p_hash, 2) for p_hash in advise(20, 5, 2000).p_hash_range]
    [0.29, 0.61]
    """
    from scipy.optimize import brentq

    _check(length, order, population_size, actions, probability)

    def log_ratio(s: float) -> float:
        return length * math.log1p(-s / 2) - order * math.log(s / 2) + math.log(actions)

    s = 1.0 if log_ratio(1.0) >= 0 else brentq(log_ratio, 1e-12, 1.0)
    scarcer = float(min(p_match(s, length), p_one_representative(s, order, actions)))
    levels = sorted({0.1, ENOUGH, 0.5, AMPLE, 0.99, probability})
    smallest = {level: _trials_needed(scarcer, level) for level in levels}
    size = population_size or smallest[max(AMPLE, probability)]

    low = p_hash_to_cover(length, size, probability)
    high = 1 - 2 * (actions * _chance_needed(size, probability)) ** (1 / order)
    best = min(p_cover(s, length, size), p_representative(s, order, size, actions))
    p_hash_range = (low, high) if low <= high else None
    return Advice(
        length, order, actions, size, probability, p_hash_range, 1 - s, float(best), smallest
    )


def p_hash_to_cover(length: int, population_size: int, probability: float) -> float:
    """Invert equation 15: the least P# at which P(cover) reaches a probability."""
    return max(0.0, 2 * _chance_needed(population_size, probability) ** (1 / length) - 1)


def _chance_needed(trials: int, probability: float) -> float:
    return -math.expm1(math.log1p(-probability) / trials)


def _trials_needed(chance: float, probability: float) -> int:
    return math.ceil(math.log1p(-probability) / math.log1p(-chance))


def _check(
    length: int, order: int, population_size: int | None, actions: int, probability: float
) -> None:
    if not 1 <= length <= MAX_LENGTH:
        raise SettingsError(f"the length must be from 1 to {MAX_LENGTH:,}, not {length}")
    if not 1 <= order <= min(length, MAX_ORDER):
        raise SettingsError(
            f"the order must be from 1 to the length, and at most {MAX_ORDER}, not {order}"
        )
    if population_size is not None and not 1 <= population_size <= 10**18:
        raise SettingsError(f"the population must be from 1 to 10^18, not {population_size}")
    if not 2 <= actions <= 10**6:
        raise SettingsError(f"there must be from 2 to a million actions, not {actions}")
    if not 1e-9 <= probability < 1:
        raise SettingsError(f"the probability must be above 0 and below 1, not {probability}")

"""Sort an action's rewards into a few levels. Each level is a niche."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Rewards = NDArray[np.float64]

MOST_LEVELS, MOST_LEVELS_OF_BITS = 24, 160
FEW_VALUES = 8  # so many rewards may each be a level, though none came twice
CLEAR = 5.0  # the standard deviations at which a correlation is no chance
RESOLUTION = 1 / 200  # rewards closer than this share of their range are one noisy level
WIDEST = 0.5  # the share of the rewards' range that one level may span
# The share of the variance that a cut between two peaks must explain. Uniform rewards reach 0.75.
TWO_PEAKS = 0.8
QUANTILES, EM_STEPS = 512, 100


class Levels(NamedTuple):
    """An action's levels of reward. Each array has an entry per level, lowest first."""

    lows: Rewards
    highs: Rewards
    means: Rewards
    errors: Rewards  # the mean distance of a reward from its level's mean

    def hold(self, rewards: Rewards) -> bool:
        """Tell whether every reward that is not NaN lies within a level."""
        rewards = rewards[~np.isnan(rewards)]
        places = np.searchsorted(self.lows, rewards, side="right") - 1
        return bool((places >= 0).all() and (rewards <= self.highs[places]).all())

    def of(self, rewards: Rewards) -> NDArray[np.intp]:
        """Return each reward's level. NaN gets one past the last."""
        return np.searchsorted(np.append(self.highs[:-1], np.inf)[: len(self.highs)], rewards)


def most_levels(only_bits: bool) -> int:
    """A level costs a search of its own, but conjunctions of bits are grown for all at once."""
    return MOST_LEVELS_OF_BITS if only_bits else MOST_LEVELS


def are_continuous(rewards: Rewards, most: int) -> bool:
    """Tell whether some rewards have neither a few levels nor two peaks."""
    values = np.sort(rewards)
    return _starts(values, most, True) is None and _explained(values).max() <= TWO_PEAKS


def find_levels(rewards: Rewards, most: int, exact: bool) -> Levels:
    """Cut at the gaps, into up to `most` levels; or else in two, since noise has closed the gap.

    With `exact`, up to `most` values are each a level, however close they lie.
    """
    values = np.sort(rewards[~np.isnan(rewards)])
    if not len(values):
        return Levels(values, values, values, values)
    if (starts := _starts(values, most, exact)) is None:
        cut = _between_peaks(values, values[_explained(values).argmax() + 1])
        starts = np.array([0, np.searchsorted(values, cut).clip(1, len(values) - 1)])
    counts = np.diff(starts, append=len(values))
    lows = values[starts]
    means = lows + np.add.reduceat(values - np.repeat(lows, counts), starts) / counts
    errors = np.add.reduceat(abs(values - np.repeat(means, counts)), starts) / counts
    return Levels(lows, values[starts + counts - 1], means, errors)


def depends_on_inputs(
    rewards: Rewards, levels: NDArray[np.intp], points: NDArray[np.int64]
) -> bool:
    """Tell whether the spread within levels follows some input, and so is not just noise."""
    means = np.bincount(levels, rewards) / np.maximum(np.bincount(levels), 1)
    centred, residuals = points - points.mean(axis=0), rewards - means[levels]
    residuals = residuals / (abs(residuals).max() or 1)
    products = np.einsum("r,ri->i", residuals, centred)
    spreads = np.sqrt(np.einsum("r,ri->i", residuals**2, centred**2))
    return bool((abs(products) > CLEAR * spreads).any())


def _starts(values: Rewards, most: int, exact: bool) -> NDArray[np.intp] | None:
    """Return where levels start among sorted rewards, unless they are too many or too wide."""
    starts = np.flatnonzero(np.diff(values, prepend=-np.inf))
    most = min(most, max(len(values) // 2, FEW_VALUES))
    if len(starts) <= (most if exact else 1):
        return starts
    starts = _after_gaps(values)
    widths = values[np.append(starts[1:], len(values)) - 1] - values[starts]
    return None if len(starts) > most or widths.max() > WIDEST * np.ptp(values) else starts


def _after_gaps(values: Rewards) -> NDArray[np.intp]:
    """Return where levels start among sorted rewards: after each gap wider than its neighbours."""
    starts = np.flatnonzero(np.diff(values, prepend=-np.inf) > RESOLUTION * np.ptp(values))
    while True:
        highs = values[np.append(starts[1:], len(values)) - 1]
        widths, gaps = highs - values[starts], values[starts[1:]] - highs[:-1]
        doubtful = np.flatnonzero(gaps < np.maximum(widths[1:], widths[:-1]))
        if not len(doubtful):
            return starts
        starts = np.delete(starts, 1 + doubtful[gaps[doubtful].argmin()])


def _explained(values: Rewards) -> Rewards:
    """Return the share of the variance that a cut after each of some sorted rewards explains."""
    centred, below = (values - values.mean()) / np.ptp(values), np.arange(1, len(values))
    return np.asarray(np.cumsum(centred)[:-1] ** 2 / (below * below[::-1]) / centred.var())


def _between_peaks(values: Rewards, cut: float) -> float:
    """Fit two bell curves of one width by EM, from a first cut, and return the point midway.

    A cut that only explains most variance would halve the larger peak, if the other is small.
    """
    sample = values[np.linspace(0, len(values) - 1, min(len(values), QUANTILES)).astype(np.intp)]
    upper = (sample >= cut).astype(float)
    for _ in range(EM_STEPS):
        share = upper.mean()
        low, high = ((weights * sample).sum() / weights.sum() for weights in (1 - upper, upper))
        variance = (upper * (sample - high) ** 2 + (1 - upper) * (sample - low) ** 2).mean()
        cut, slope = (low + high) / 2, (high - low) / max(variance, (1e-3 * (high - low)) ** 2)
        log_odds = slope * (sample - cut) + np.log(share / (1 - share))
        upper = (1 + np.tanh(log_odds.clip(-20, 20) / 2)) / 2
    return cut

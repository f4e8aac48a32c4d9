"""Tune the constants of sketches with CMA-ES (Hansen and Ostermeier 2001)."""

import math

import numpy as np

from xcsgp.language.schema import Observations
from xcsgp.learners.agents.contest.arena import Arena, Playing
from xcsgp.learners.agents.contest.sketch import (
    Floats,
    Sketch,
    Sum,
    Use,
    features,
    origins_of,
    spreads_of,
)
from xcsgp.learners.agents.contest.spelling import with_some_others

PAIRS = 7  # of candidates in a generation, which lie opposite each other
FULL_COVARIANCE = 200  # constants, beyond which CMA-ES learns only a scale for each


class Tuning:
    """It works in units in which any step changes a sum about as much, whatever its sensors."""

    def __init__(
        self,
        sketch: Sketch,
        seen: Observations,
        step: float,
        rng: np.random.Generator,
    ) -> None:
        """`step` is the spread of the first candidates."""
        from cmaes import CMA, SepCMA

        self._sketch, self.seen, deciding = sketch, seen, sketch.deciding(seen)
        self._sums: list[tuple[Sum, Floats, Floats, slice]] = []
        count = 0
        for use in sketch.uses:
            units = _units(use, with_some_others(seen, use.rows(deciding)))
            own = slice(count, count := count + len(use.total))
            self._sums.append((use.total, np.array(list(use.total.values())), units, own))
        kind = CMA if count <= FULL_COVARIANCE else SepCMA
        start, seed = np.zeros(max(count, 2)), int(rng.integers(2**31))
        self._optimizer = kind(start, step, seed=seed, population_size=2 * PAIRS)
        self._centres = [start.copy()]
        self.score = 0.0
        """What its better candidates have earned lately. Only compare it after the same seeds."""

    @property
    def centre(self) -> Sketch:
        return self._at(self._centres[-1])

    @property
    def result(self) -> Sketch:
        """The mean of its centres, in which the luck of single generations evens out."""
        return self._at(np.mean(self._centres[1:], axis=0))

    def advance(self, arena: Arena, seeds: list[int]) -> Playing[tuple[Sketch, float]]:
        """Play one generation. Return its best candidate, and what that earned."""
        drawn = np.array([self._optimizer.ask() for _ in range(PAIRS)])
        points = np.vstack([drawn, 2 * self._centres[-1] - drawn])
        candidates = list(map(self._at, points))
        order, earned = yield from arena.race(candidates, seeds, PAIRS)
        self._optimizer.tell([(points[k], rank) for rank, k in enumerate(order)])
        self._centres.append(self._optimizer.mean.copy())
        self.score = float(earned.mean()) + self.score / 2
        return candidates[order[0]], float(earned[0])

    def _at(self, point: Floats) -> Sketch:
        return self._sketch.with_sums(
            dict(zip(total, (start + units @ point[own]).tolist(), strict=True))
            for total, start, units, own in self._sums
        )


def _units(use: Use, seen: Observations) -> Floats:
    """Return how a step in each direction changes a sum's weights: `[term, direction]`."""
    columns = features(use.total, seen)
    origins, spreads = origins_of(columns), spreads_of(columns)
    origins[0], spreads[0] = 0, 1
    units = np.diag(1 / spreads)
    units[0] -= origins @ units
    return np.asarray(units * 2 * use.scale(seen) / math.sqrt(len(use.total) + 1))

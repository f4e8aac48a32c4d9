"""Tune the constants of sketches with CMA-ES (Hansen and Ostermeier 2001)."""

import math
from collections.abc import Sequence

import numpy as np

from xcsgp.language.schema import Observations
from xcsgp.learners.agents.contest.arena import Arena, Playing
from xcsgp.learners.agents.contest.sketch import (
    Floats,
    Sketch,
    Sum,
    features,
    magnitude,
    origins_of,
    spreads_of,
    values_of,
)
from xcsgp.learners.agents.contest.spelling import rows_or_all

PAIRS = 8  # of candidates in a generation, which lie opposite each other
STEP, FIRST_STEP = 0.25, 0.7  # the spread of the candidates; the same for a random sketch
AVERAGED = 8  # the last generations, whose centres make the result
RIDGE = 0.1  # how little two terms that go together are set against each other
LEAST_SHARE = 0.1  # of an action's reach: the scale of a sum that gives less
FULL_COVARIANCE = 200  # constants, beyond which CMA-ES learns only a scale for each


class Tuning:
    """It works in units in which any step changes a sum about as much, whatever its sensors."""

    def __init__(
        self,
        sketch: Sketch,
        seen: Observations,
        reaches: Sequence[float],
        step: float,
        rng: np.random.Generator,
    ) -> None:
        """`reaches` says how far each continuous action goes from its middle."""
        from cmaes import CMA, SepCMA

        self._sketch, self._step, deciding = sketch, step, sketch.deciding(seen)
        self._sums: list[tuple[Sum, Floats, Floats, slice]] = []
        count = 0
        for use in sketch.uses:
            least = 0 if use.control is None else LEAST_SHARE * reaches[use.control]
            units = _units(use.total, rows_or_all(seen, use.rows(deciding)), least)
            own = slice(count, count := count + len(use.total))
            self._sums.append((use.total, np.array(list(use.total.values())), units, own))
        kind = CMA if count <= FULL_COVARIANCE else SepCMA
        start, seed = np.zeros(max(count, 2)), int(rng.integers(2**31))
        self._optimizer = kind(start, step, seed=seed, population_size=2 * PAIRS)
        self._centres = [start.copy()]
        self.score = 0.0
        """What its better candidates have earned lately. Only compare it after the same seeds."""

    @property
    def result(self) -> Sketch:
        return self._at(np.mean(self._centres[-AVERAGED:], axis=0))

    def advance(self, arena: Arena, seeds: list[int]) -> Playing[None]:
        """Play one generation."""
        centre = self._centres[-1]
        steps = np.array([self._optimizer.ask() for _ in range(PAIRS)]) - centre
        # Noise in the returns would make the steps grow without end.
        longest = max(1.2 * STEP, self._step * 0.9 ** (len(self._centres) - 1))
        steps *= min(longest / float(magnitude(steps.ravel())), 1)
        points = centre + np.vstack([steps, -steps])
        order, earned = yield from arena.race(list(map(self._at, points)), seeds, PAIRS)
        self._optimizer.tell([(points[k], rank) for rank, k in enumerate(order)])
        self._centres.append(self._optimizer.mean.copy())
        self.score = earned + self.score / 2

    def _at(self, point: Floats) -> Sketch:
        return self._sketch.with_sums(
            dict(zip(total, (start + units @ point[own]).tolist(), strict=True))
            for total, start, units, own in self._sums
        )


def _units(total: Sum, seen: Observations, least: float) -> Floats:
    """Return how a step in each direction changes a sum's weights: `[term, direction]`."""
    columns = features(total, seen)
    origins, spreads = origins_of(columns), spreads_of(columns)
    origins[0], spreads[0] = 0, 1
    scaled = (columns - origins) / spreads
    variances, axes = np.linalg.eigh(scaled.T @ scaled / len(scaled))
    units = (axes / np.sqrt(variances + RIDGE)) @ axes.T / spreads[:, None]
    units[0] -= origins @ units
    size = max(float(magnitude(values_of(total, seen))), least) or 1
    return np.asarray(units * 2 * size / math.sqrt(len(total) + 1))

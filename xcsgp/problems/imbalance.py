"""Draw the points of another problem so that class 1 has a chosen share of them.

Class 1 may be a single point, if the inputs that the target reads have at most 2,097,152
combinations. For a function, all its inputs count. Beyond that, class 1 and the rest each need
about 1 point in 20,000. A class that is rarer, or absent, is an error before the run begins.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import SettingsError
from xcsgp.language import Domain, input_names
from xcsgp.language.points import PointSet
from xcsgp.problems.base import MAX_TABULATED, Points, Problem, Steps

MAX_LISTED = 2**21  # points, that are sorted into their classes when one class is rare
RARE, RAREST = 64, 20_000  # a class has one point in so many
WITNESSES = 50  # the points of a class that tell its share
CHUNK, LEAST_CHUNK = 2**14, 2**8

_SIDES = "outside class 1", "of class 1"


class Imbalanced(Problem):
    """A step meets class 1 with the chance 1 / (1 + ratio), and is uniform on either side.

    The points of each side are listed if they are few, or if one side is rare. Otherwise uniform
    points are drawn until there are enough of both.
    """

    def __init__(self, plain: Problem, ratio: float) -> None:
        super().__init__(plain.domain)
        self.plain, self.actions, self.ratio = plain, plain.actions, ratio
        if plain.draws_its_points:
            raise SettingsError("this Problem draws its own points, so imbalance does not apply")
        if plain.answers_by is None or plain.actions < 2 or len(set(plain.payoff_levels)) < 2:
            raise SettingsError("imbalance needs classes, and this problem has no fixed ones")
        read = set(self.domain.names if plain.target is None else input_names(plain.target))
        self._columns = [k for k, name in enumerate(self.domain.names) if name in read]
        self._deciding = Domain(tuple(self.domain.inputs[k] for k in self._columns))
        """The inputs that decide the class. The others are drawn freely."""
        size, self._listed = self._deciding.size, None
        if size <= MAX_TABULATED or (size <= MAX_LISTED and self._rare_side(RARE)):
            self._listed = self._list_sides()
        elif cause := self._rare_side(RAREST):
            raise SettingsError(cause)

    def classify(self, points: Points) -> NDArray[np.int64]:
        return self.plain.classify(points)

    def payoffs(self, points: Points, rng: np.random.Generator) -> NDArray[np.float64]:
        return self.plain.payoffs(points, rng)

    @property
    def all_points(self) -> Points | None:
        return self.plain.all_points

    def draw_points(self, steps: Steps, rng: np.random.Generator) -> Points:
        wanted = rng.random(len(steps)) < 1 / (1 + self.ratio)
        points = self.domain.sample(len(steps), rng)
        for side in (0, 1):
            rows = np.flatnonzero(wanted == side)
            if self._listed is not None:
                numbers = rng.choice(self._listed[side], len(rows))
                points[rows[:, None], self._columns] = self._deciding.numbered(numbers)
            elif len(rows):
                points[rows] = self._sifted(side, len(rows), rng)
        return self.domain.values(points)

    def _sifted(self, side: int, count: int, rng: np.random.Generator) -> Points:
        found, missing = [], count
        # Only a class that has vanished since it was counted can use up so many.
        for points, sides in self._samples(10 * RAREST * (count + WITNESSES), rng):
            found.append(points[sides == side][:missing])
            if not (missing := missing - len(found[-1])):
                return np.concatenate(found)
        raise SettingsError(f"imbalance can no longer find points {_SIDES[side]}")

    def _samples(
        self, total: int, rng: np.random.Generator
    ) -> Iterator[tuple[Points, NDArray[np.bool_]]]:
        """Yield so many uniform points, in growing chunks, with whether each is of class 1."""
        count = LEAST_CHUNK
        while total:
            points = self.domain.sample(min(count, total), rng)
            yield points, self.plain.right_at(points)[:, 1]
            total, count = total - len(points), min(2 * count, CHUNK)

    def _rare_side(self, one_in: int) -> str:
        """Say which side has less than one point in so many, if one does."""
        counts = np.zeros(2, np.int64)
        for _, sides in self._samples(WITNESSES * one_in, np.random.default_rng(0)):
            counts += np.bincount(sides, minlength=2)
            if counts.min() >= WITNESSES:
                return ""
        return (
            f"imbalance needs points {_SIDES[counts.argmin()]}, but they are too rare to draw: "
            f"{counts.min() or 'none'} in a sample of {counts.sum():,}, where it takes 1 in "
            f"{one_in:,}. Narrow the domain, or draw them in a Problem's draw_points"
        )

    def _list_sides(self) -> list[NDArray[np.intp]]:
        deciding, target, flags = self._deciding, self.plain.target, []
        for start in range(0, deciding.size, CHUNK):
            points = deciding.points(start, CHUNK)
            flags.append(
                self.plain.right_at(points)[:, 1]
                if target is None
                else PointSet(deciding, points).holds(target)
            )
        listed = [np.flatnonzero(np.concatenate(flags) == side) for side in (0, 1)]
        for numbers, side in zip(listed, _SIDES, strict=True):
            if not len(numbers):
                raise SettingsError(f"imbalance needs points {side}, but the domain has none")
        return listed

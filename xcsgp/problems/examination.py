"""The points on which a learner is tested, and the right answers there. No learner reads them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xcsgp.language import Condition, Domain
from xcsgp.language.boundary import edge_points
from xcsgp.language.points import MAX_ENUMERATED, Points
from xcsgp.language.solver import Solver
from xcsgp.language.syntax import Not

FEWEST_OF_A_CLASS = 50  # in a sample, if that many can be found

Right = NDArray[np.bool_]
"""[point, action]: whether the action is right there."""


@dataclass(frozen=True)
class Examination:
    points: Points
    right: Right
    shares: NDArray[np.float64] | None = None
    """Each class's share of the domain, if the points do not have them in proportion."""

    def accuracies(self, credit: NDArray[np.float64]) -> tuple[float, float]:
        """Return the accuracy and the balanced accuracy, given the credit at each point."""
        counts, classes = self._classes
        losses = np.bincount(classes, 1 - credit, len(counts)) / np.maximum(counts, 1)
        accuracy = credit.sum() / len(credit) if self.shares is None else 1 - self.shares @ losses
        return float(accuracy), float(1 - losses.sum() / np.count_nonzero(counts))

    @cached_property
    def _classes(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        classes = self.right.argmax(axis=1)
        return np.bincount(classes, minlength=self.right.shape[1]), classes


def with_rare_classes(
    domain: Domain,
    points: Points,
    right_at: Callable[[Points], Right],
    target: Condition | None,
    rng: np.random.Generator,
) -> Examination:
    """Add to a uniform sample the classes that it has too few of.

    They are looked for in a larger sample, then at the domain's edges, and then by the solver.
    """
    right = right_at(points)
    counts = right.sum(axis=0)
    if counts.min() >= FEWEST_OF_A_CLASS:
        return Examination(points, right)
    whole = domain.has_at_most(MAX_ENUMERATED)
    count = min(MAX_ENUMERATED, 2**23 // len(domain.inputs))
    uniform = domain.points() if whole else domain.sample(count, rng)
    pool = np.concatenate([uniform, edge_points(domain, rng)[: 0 if whole else None]])
    classes, parts = right_at(pool).argmax(axis=1), [points]
    for action in np.flatnonzero(counts < FEWEST_OF_A_CLASS):
        found = pool[classes == action][: FEWEST_OF_A_CLASS - counts[action]]
        if not (len(found) or counts[action] or whole) and target is not None:
            point = Solver(domain).find(target if action else Not(target)).point
            found = point.points if point and point.domain == domain else found
        parts.append(found)
    points = np.concatenate(parts)
    right = (
        np.concatenate([right, right_at(points[len(right) :])])
        if len(points) > len(right)
        else right
    )
    present = np.bincount(right.argmax(axis=1), minlength=len(counts)) > 0
    # A class that the larger sample lacks counts as half a point of it.
    seen = np.maximum(np.bincount(classes[: len(uniform)], minlength=len(counts)), 0.5) * present
    return Examination(points, right, seen / seen.sum())

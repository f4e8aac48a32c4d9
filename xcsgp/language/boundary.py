"""Points that a uniform sample misses: at a domain's edges, and where the right answer changes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.domain import Domain
from xcsgp.language.points import Points

PROBES = 2048
MOST_HALVINGS = 90


def edge_points(domain: Domain, rng: np.random.Generator) -> Points:
    """Draw points near the inputs' ends and near 0, and points with round values."""
    points = domain.sample(2 * PROBES, rng)
    near, rounded = points[:PROBES], points[PROBES:]
    # A row's inputs share their distance, and in half the rows their end, to reach the corners.
    distance, corner = rng.random(PROBES) ** 2, rng.integers(6, size=PROBES)
    for position, (_, low, high, _) in enumerate(domain.inputs):
        if high - low > 1:
            ends = np.array([low, high, min(max(0, low), high)])
            anchors = ends[np.where(corner < 3, corner, rng.integers(3, size=PROBES))]
            offsets = rng.uniform(-1, 1, PROBES) * float(high - low) ** distance
            near[:, position] = np.clip(anchors + offsets.astype(np.int64), low, high)
            unit = 10 ** max(len(str(high - low)) - 2, 0)
            rounded[:, position] = np.clip(rounded[:, position] // unit * unit, low, high)
    return points


def boundary_points(
    domain: Domain, classify: Callable[[Points], NDArray[Any]], known: Points
) -> Points:
    """Return edge points, and neighbours of different classes, which halving finds."""
    rng = np.random.default_rng(1)
    edges = edge_points(domain, rng)
    points = np.concatenate([known, edges])
    classes = classify(points)
    # Each class starts as many pairs as any other, however rare it is.
    _, kinds, counts = np.unique(classes, return_inverse=True, return_counts=True)
    chances = 1 / counts[kinds] / len(counts)
    first, second = (rng.choice(len(points), 2 * PROBES, p=chances) for _ in range(2))
    differing = np.flatnonzero(classes[first] != classes[second])[:PROBES]
    a, b, kept = points[first[differing]], points[second[differing]], classes[first[differing]]
    for _ in range(MOST_HALVINGS):
        rows = np.flatnonzero(np.minimum(abs(b - a), 2).sum(axis=1) > 1)
        if not len(rows):
            break
        gap = b[rows] - a[rows]
        middle = a[rows] + (gap + rng.integers(2, size=gap.shape)) // 2
        same = classify(middle) == kept[rows]
        a[rows[same]], b[rows[~same]] = middle[same], middle[~same]
    return np.concatenate([a, b, edges])

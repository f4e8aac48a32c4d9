"""Follow a policy through a maze without playing it. A node is a cell, in a state of memory."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.episodes import END
from xcsgp.values import Floats, distances

Nodes = NDArray[np.intp]


class Chain(NamedTuple):
    leads: Nodes  # [node, outcome]: the next node, or END
    chances: Floats  # [outcome]

    def mean_steps(self) -> Floats:
        """Return the mean steps to the end from each node, or infinity if it may never come."""
        steps = shortest_ways(self.leads)
        if len(self.chances) == 1:
            return steps
        from scipy import sparse
        from scipy.sparse.linalg import spsolve

        stuck = np.flatnonzero(np.isinf(steps)).tolist()
        steps[list(distances(stuck, _origins(self.leads)))] = np.inf
        if len(sure := np.flatnonzero(np.isfinite(steps))):
            nodes, outcomes = np.nonzero(self.leads != END)
            links = self.chances[outcomes], (nodes, self.leads[nodes, outcomes])
            onward = sparse.csr_array(links, shape=(len(steps), len(steps)))[sure][:, sure]
            steps[sure] = spsolve(sparse.eye(len(sure), format="csr") - onward, np.ones(len(sure)))
        return steps

    def reached(self, starts: int) -> NDArray[np.bool_]:
        """Mark the nodes that can be reached from so many of the first."""
        onward: list[list[int]] = [*self.leads.tolist(), []]  # the last is for END
        return np.isin(range(len(self.leads)), list(distances(range(starts), onward.__getitem__)))


def shortest_ways(leads: Nodes) -> Floats:
    """Return the fewest steps to the end from each node, given all that it may lead to."""
    steps = distances([END], _origins(leads))
    return np.array([steps.get(node, np.inf) for node in range(len(leads))], float)


def _origins(leads: Nodes) -> Callable[[int], list[int]]:
    origins = defaultdict(list)
    for node, targets in enumerate(leads.tolist()):
        for target in targets:
            origins[target].append(node)
    return origins.__getitem__

"""A problem that answers many points at once.

Override `payoffs` and `payoff_levels` too, if 1000 for right and 0 for wrong will not do.
"""

import numpy as np

import xcsgp
from xcsgp.language import resolve_domain


class Largest(xcsgp.Problem):
    """Name the largest of three inputs."""

    actions = 3

    def classify(self, points):
        return np.argmax(points, axis=1)


batch = xcsgp.run(Largest(resolve_domain(["a", "b", "c"], {})), problems=20_000)
assert batch.runs[0].accuracy == 1

"""Points that came twice bound the noise, for as long as each has earned the same level again."""

import numpy as np

from xcsgp.conditions.tree.lanes import as_points
from xcsgp.learners.semantic.solution import Solution

GROWTH = 1.3  # the factor on memory after which the repeats are counted again
MOST_ROWS = 2**15
# At a noise of so much over the repeats, all of them would agree once in 3,000 times.
BOUND = 4


def bound_noise(solution: Solution, points: int) -> None:
    """Bring `most_noise` up to date, for a domain of so many `points`."""
    count = min(solution.seen, MOST_ROWS)
    is_due = solution.seen > GROWTH * solution.compared and count**2 > BOUND * points
    if is_due and not (solution.whole or solution.is_contradicted):
        rows, memory = np.arange(solution.seen - count, solution.seen), solution.memory
        table = as_points(memory.lanes, rows, memory.stack.homes)
        weights = np.random.default_rng(0).integers(2**63, size=table.shape[1])
        keys = np.einsum("ri,i->r", table, weights)
        order = np.argsort(keys, kind="stable")
        is_again = np.diff(keys[order]) == 0
        differs = np.diff(solution.levels.of(memory.rewards[rows[order]])) != 0
        solution.is_contradicted = bool((is_again & differs).any())
        solution.compared, solution.most_noise = solution.seen, BOUND / max(int(is_again.sum()), 1)
    if solution.is_contradicted:
        solution.most_noise = 1.0

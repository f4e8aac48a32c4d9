"""Find the yes/no inputs that change what many others say about the reward.

The first rule of a large problem may be too faint to grow, since none of its parts helps alone.
But an input that all rules share interacts a little with very many others, and that adds up.
"""

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import Words, count_bits
from xcsgp.conditions.tree.genome import AND
from xcsgp.jit import entry_point
from xcsgp.learners.semantic.examiner import Examiner
from xcsgp.learners.semantic.niche import Niche
from xcsgp.learners.semantic.nodes import Nodes, joined
from xcsgp.learners.semantic.solution import Solution
from xcsgp.learners.semantic.tree_search.conjunctions import COUNTS_PER_WORK

CLEAR = 3.5  # the standard deviations by which a gate's interactions exceed chance
MOST_GATES = 16


def find_gates(examiner: Examiner) -> list[Nodes]:
    """Return the gates as one block, or no block if there is none."""
    tests, squares, tables = examiner.tests, np.zeros(len(examiner.tests.trees)), 0
    for solution in (each for each in examiner.solutions if len(each.niches) > 1):
        truths = tests.truths(solution.action, solution.memory)
        niche = max(solution.niches, key=lambda each: each.wanted.bit_count())
        squares, tables = squares + (interactions(truths, niche, solution) ** 2).sum(0), tables + 1
        examiner.searcher.spend(truths.size * len(squares) // COUNTS_PER_WORK)
    freedom = tables * (len(squares) - 1)  # by chance, the squares have a chi-squared distribution
    strongest = np.argsort(-squares, kind="stable")[:MOST_GATES]
    gates = strongest[squares[strongest] > freedom + CLEAR * np.sqrt(2 * freedom)]
    return [joined(AND, [tests.trees[k] for k in sorted(gates)])] if len(gates) else []


def interactions(truths: Words, niche: Niche, solution: Solution) -> NDArray[np.float64]:
    """Return how far each two tests together predict a niche, in standard deviations of chance."""
    sides = np.zeros((2, truths.shape[1], truths.shape[1]), np.int64)
    for rows, counts in zip((niche.wanted, niche.unwanted), sides, strict=True):
        _count_pairs(truths, solution.memory.words(rows), counts)
    inside, outside = sides + np.tril(sides, -1).transpose(0, 2, 1)
    rate, tried = niche.rate, (niche.wanted | niche.unwanted).bit_count()
    shares, excess = (inside + outside).diagonal() / tried, (1 - rate) * inside - rate * outside
    alone = np.outer(shares, excess.diagonal())
    variances = np.outer(shares * (1 - shares), shares * (1 - shares)) * tried * rate * (1 - rate)
    np.fill_diagonal(variances, 0)
    return np.asarray((excess - alone - alone.T) / np.sqrt(np.where(variances, variances, np.inf)))


@entry_point
def _count_pairs(truths: Words, rows: Words, counts: NDArray[np.int64]) -> None:
    """Count the rows on which both of two tests hold, in the lower half of `counts`."""
    for word in range(len(truths)):
        tests = truths[word]
        for one in range(len(tests)):
            mask, totals = tests[one] & rows[word], counts[one]
            for other in range(one + 1):
                totals[other] += count_bits(tests[other] & mask)

"""Choose the rows on which a formula is searched for."""

import numpy as np

from xcsgp.conditions.bits import as_words
from xcsgp.learners.semantic.niche import NODE_COST, NODE_SHARE, Niche
from xcsgp.learners.semantic.solution import Solution
from xcsgp.learners.semantic.tree_search.workspace import Goal

RANDOM_ROWS = 2048
ASKED_ROWS = 512


def goal_for(
    niches: list[Niche],
    solutions: list[Solution],
    rng: np.random.Generator,
    only: int | None = None,
) -> Goal:
    """Ask for one tree that fits some niches of different actions, or `only` some rows of one.

    From a growing memory it takes a sample: the hard rows, and others at random.
    """
    memory = solutions[niches[0].action].memory
    if solutions[0].whole:
        wanted = unwanted = 0
        for niche in niches:
            wanted, unwanted = wanted | (only or niche.wanted), unwanted | niche.unwanted
        words = memory.words(wanted & ~unwanted), memory.words(unwanted & ~wanted)
        return Goal(memory.lanes, *words, 1.0, NODE_COST, NODE_SHARE)
    sample, sides = memory.take(np.zeros(0, np.intp)), []
    for niche in niches:
        solution = solutions[niche.action]
        count = min(solution.seen, RANDOM_ROWS // len(niches))
        rows = np.union1d(rng.choice(solution.seen, count, replace=False), solution.hard_rows)
        inside = solution.levels.of(solution.memory.rewards[rows]) == niche.level
        if only:
            asked = solution.listed(only)
            asked = rng.choice(asked, min(len(asked), ASKED_ROWS), replace=False)
            rows = np.concatenate([asked, rows[~inside]])
            inside = np.arange(len(rows)) < len(asked)
        sides.append(inside)
        sample.add(solution.memory.lanes, rows, solution.memory.rewards[rows])
    inside = np.concatenate(sides)
    return Goal(sample.lanes, as_words(inside), as_words(~inside), 1.0, NODE_COST, NODE_SHARE)

"""Semantic trees: a condition is the set of rows that it matches, and its tree only spells it.

The rewards that rows have earned are remembered, so a new classifier starts with true estimates.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions import interface
from xcsgp.conditions.bits import NONE, ONE, Words, lowest_bit, mix
from xcsgp.conditions.rng import Rng, chance
from xcsgp.conditions.tree import classic, genome
from xcsgp.conditions.tree.classic import TreeRepresentation, Trees
from xcsgp.conditions.tree.variation import tree_matches
from xcsgp.jit import implements
from xcsgp.semantic.blocks import Blocks, copy_block, has_blocks, join_block, new_blocks

P_BLOCK_COVERS = 0.5
BLOCK_TRIES = 8
P_BLOCK_JOINS = 0.1


class SemanticTrees(NamedTuple):
    trees: Trees
    rewards: NDArray[np.float64]  # [action, row]: the last one earned, or NaN
    blocks: Blocks
    whole: bool  # whether the table holds every point, or is a sample


class SemanticRepresentation(interface.Representation):
    def __init__(
        self, trees: TreeRepresentation, given_blocks: list[genome.Tree], whole: bool
    ) -> None:
        self.trees, self.given_blocks, self.whole = trees, given_blocks, whole

    def allocate(self, slots: int) -> SemanticTrees:
        blocks = new_blocks(self.given_blocks, self.trees.settings.max_nodes)
        return SemanticTrees(self.trees.allocate(slots), np.zeros((0, 0)), blocks, self.whole)

    def check(self, points: NDArray[np.int64]) -> None:
        self.trees.check(points)

    def observing(
        self, conditions: SemanticTrees, points: NDArray[np.int64], alive: Words
    ) -> SemanticTrees:
        return conditions._replace(trees=self.trees.observing(conditions.trees, points, alive))

    def texts(self, conditions: SemanticTrees, slots: NDArray[np.intp]) -> list[str]:
        return self.trees.texts(conditions.trees, slots)

    def joined_texts(self, conditions: SemanticTrees, slots: NDArray[np.intp]) -> NDArray[np.uint8]:
        return self.trees.joined_texts(conditions.trees, slots)


@implements(interface.match, SemanticTrees)
def match(conditions: SemanticTrees, situation: int, alive: Words, match_set: Words) -> None:
    classic.match(conditions.trees, situation, alive, match_set)


@implements(interface.cover, SemanticTrees)
def cover(conditions: SemanticTrees, slot: int, situation: int, rng: Rng) -> None:
    trees = conditions.trees
    guided = has_blocks(conditions.blocks) and chance(rng, P_BLOCK_COVERS)
    for _ in range(BLOCK_TRIES if guided else 0):
        copy_block(trees.nodes[slot], conditions.blocks, rng)
        if tree_matches(trees.nodes[slot], trees.lanes, situation, trees.workshop.stack):
            return
    classic.cover(trees, slot, situation, rng)


@implements(interface.copy, SemanticTrees)
def copy(conditions: SemanticTrees, source: int, slot: int) -> None:
    classic.copy(conditions.trees, source, slot)


@implements(interface.crossover, SemanticTrees)
def crossover(conditions: SemanticTrees, first: int, second: int, rng: Rng) -> None:
    classic.crossover(conditions.trees, first, second, rng)


@implements(interface.mutate, SemanticTrees)
def mutate(conditions: SemanticTrees, slot: int, situation: int, rng: Rng) -> None:
    tree, draft = conditions.trees.nodes[slot], conditions.trees.workshop.drafts[0]
    classic.mutate(conditions.trees, slot, situation, rng)
    guided = has_blocks(conditions.blocks) and chance(rng, P_BLOCK_JOINS)
    if guided and join_block(draft, tree, conditions.blocks, rng):
        genome.assign(tree, draft)


@implements(interface.remember, SemanticTrees)
def remember(conditions: SemanticTrees, situation: int, action: int, reward: float) -> None:
    conditions.rewards[action, situation] = reward


@implements(interface.appraise, SemanticTrees)
def appraise(conditions: SemanticTrees, slot: int, classifier: Any) -> bool:
    """Give a new classifier the estimates that the remembered rewards imply, unless it is empty."""
    trees, rewards = conditions.trees, conditions.rewards[classifier.action]
    classic.tabulate(trees, slot)
    mean = total = 0.0
    for deviations in (False, True):
        count, total = 0, 0.0
        for word in range(len(trees.matched)):
            rows = trees.matched[word, slot]
            while rows:
                reward = rewards[np.uint32(64 * word + lowest_bit(rows))]
                known = reward == reward
                count += known
                total += abs(reward - mean) if known and deviations else reward if known else 0.0
                rows &= rows - ONE
        classifier.experience = count
        if count and deviations:
            classifier.prediction, classifier.error = mean, total / count
        mean = total / max(count, 1)
    return trees.match_counts[slot] > 0


@implements(interface.fingerprint, SemanticTrees)
def fingerprint(conditions: SemanticTrees, slot: int) -> np.uint64:
    digest = NONE
    for word in range(len(conditions.trees.matched)):
        digest = mix(digest, conditions.trees.matched[word, slot])
    return digest


@implements(interface.includes, SemanticTrees)
def includes(conditions: SemanticTrees, general: int, specific: int) -> bool:
    trees = conditions.trees
    if trees.match_counts[general] < trees.match_counts[specific]:
        return False
    if not conditions.whole and genome.size(trees.nodes[general]) > genome.size(
        trees.nodes[specific]
    ):
        return False  # a sample's word is not taken against a simpler tree
    for word in range(len(trees.matched)):
        if trees.matched[word, specific] & ~trees.matched[word, general]:
            return False
    return True


@implements(interface.same, SemanticTrees)
def same(conditions: SemanticTrees, first: int, second: int) -> bool:
    """On a sample a shorter newcomer is not the same, so no established tree is ever replaced."""
    counts = conditions.trees.match_counts
    return counts[first] == counts[second] and includes(conditions, first, second)


@implements(interface.identical, SemanticTrees)
def identical(conditions: SemanticTrees, first: int, second: int) -> bool:
    return classic.same(conditions.trees, first, second)


@implements(interface.merge, SemanticTrees)
def merge(conditions: SemanticTrees, slot: int, newcomer: int) -> bool:
    nodes = conditions.trees.nodes
    shorter = genome.size(nodes[newcomer]) < genome.size(nodes[slot])
    if shorter:
        genome.assign(nodes[slot], nodes[newcomer])
    return shorter


@implements(interface.settle, SemanticTrees)
def settle(conditions: SemanticTrees, source: int, slot: int) -> None:
    trees = conditions.trees
    classic.copy(trees, source, slot)
    trees.match_counts[slot] = trees.match_counts[source]
    for word in range(len(trees.matched)):
        trees.matched[word, slot] = trees.matched[word, source]


@implements(interface.specificity, SemanticTrees)
def specificity(conditions: SemanticTrees, slot: int) -> float:
    return classic.specificity(conditions.trees, slot)

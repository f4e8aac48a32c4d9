"""Semantic trees: a condition is the set of rows that it matches, and its tree only spells it.

The rewards that rows have earned are remembered, so a new classifier starts with true estimates.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions import interface
from xcsgp.conditions.bits import NONE, ONE, Words, lowest_bit, mix
from xcsgp.conditions.parts import Holdings
from xcsgp.conditions.rng import Rng, chance
from xcsgp.conditions.tree import classic, genome, guided, variation
from xcsgp.conditions.tree.classic import TreeRepresentation, Trees
from xcsgp.jit import implements, kernel
from xcsgp.jit.references import by_reference
from xcsgp.language.schema import Schema
from xcsgp.learners.semantic import reuse
from xcsgp.learners.semantic.reuse import BlockPool, has_blocks, new_pool
from xcsgp.settings import Settings
from xcsgp.settings.defaults import SMALL_TREE

P_REUSE_COVERS = 0.5
P_REUSE_JOINS = 0.1
UNTAGGED = 0
LOG_SIZE = 4096
ENTRY = np.dtype([("row", np.int64), ("action", np.int64), ("reward", np.float64)])
# It rings once the misses, less an allowance for each step, add up to the limit.
ALARM = np.dtype([("excess", np.float64), ("allowance", np.float64), ("limit", np.float64)])


@by_reference
class SemanticTrees(NamedTuple):
    trees: Trees
    rewards: NDArray[np.float64]  # [action, row]: the last one earned, or NaN
    log: NDArray[np.void]  # an ENTRY for each step since the learner last emptied it
    logged: NDArray[np.int64]  # their number
    alarm: NDArray[np.void]  # one ALARM
    blocks: BlockPool
    searches: bool
    whole: bool  # whether the table holds every point, or is a sample
    # roster.py knows a classifier by these. A slot loses them when its tree is replaced.
    tags: NDArray[np.int64]  # [slot]
    kept: NDArray[np.bool_]  # [slot]


class SemanticRepresentation(interface.Representation[SemanticTrees]):
    def __init__(self, settings: Settings, schema: Schema) -> None:
        self.trees = TreeRepresentation(settings, schema)

    def allocate(self, slots: int) -> SemanticTrees:
        trees, blocks = self.trees.allocate(slots), new_pool(self.trees.settings.max_nodes)
        tags, kept = np.zeros(slots, np.int64), np.zeros(slots, np.bool_)
        log, logged = np.zeros(LOG_SIZE, ENTRY), np.zeros(1, np.int64)
        searches = self.trees.settings.search_effort > 0
        rewards, alarm = np.zeros((0, 0)), np.array([(0, 0, np.inf)], ALARM)
        return SemanticTrees(
            trees, rewards, log, logged, alarm, blocks, searches, False, tags, kept
        )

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

    def find_parts(
        self, conditions: SemanticTrees, slots: NDArray[np.intp], weights: NDArray[np.float64]
    ) -> Holdings:
        return self.trees.find_parts(conditions.trees, slots, weights)


@implements(interface.match, SemanticTrees)
def match(conditions: SemanticTrees, situation: int, alive: Words, match_set: Words) -> None:
    classic.match(conditions.trees, situation, alive, match_set)


@implements(interface.cover, SemanticTrees)
def cover(conditions: SemanticTrees, slot: int, situation: int, rng: Rng) -> None:
    classic.cover(conditions.trees, slot, situation, rng)


@implements(interface.cover_by_reuse, SemanticTrees)
def cover_by_reuse(conditions: SemanticTrees, slot: int, situation: int, rng: Rng) -> bool:
    trees, blocks = conditions.trees, conditions.blocks
    if not (has_blocks(blocks) and chance(rng, P_REUSE_COVERS)):
        return False
    tree, draft, stack = trees.nodes[slot], trees.workshop.drafts[0], trees.workshop.stack
    return reuse.build_to_match(tree, draft, blocks, trees.lanes, situation, stack, rng)


@implements(interface.copy, SemanticTrees)
def copy(conditions: SemanticTrees, source: int, slot: int) -> None:
    classic.copy(conditions.trees, source, slot)


@implements(interface.crossover, SemanticTrees)
def crossover(conditions: SemanticTrees, first: int, second: int, rng: Rng) -> None:
    nodes = conditions.trees.nodes
    one, other = nodes[first, : _limit(nodes[first])], nodes[second, : _limit(nodes[second])]
    variation.swap_subtrees(one, other, conditions.trees.workshop, rng)


@implements(interface.mutate, SemanticTrees)
def mutate(conditions: SemanticTrees, slot: int, situation: int, rng: Rng) -> None:
    trees = conditions.trees
    tree = trees.nodes[slot, : _limit(trees.nodes[slot])]
    variation.mutate_subtrees(tree, trees.mutation_rate, trees.workshop, rng)


@implements(interface.vary_by_reuse, SemanticTrees)
def vary_by_reuse(conditions: SemanticTrees, slot: int, situation: int, rng: Rng) -> bool:
    """Narrow an offspring by a frequent part, the way round that holds at the point."""
    trees, blocks = conditions.trees, conditions.blocks
    if not (has_blocks(blocks) and chance(rng, P_REUSE_JOINS)):
        return False
    tree, draft = trees.nodes[slot, : _limit(trees.nodes[slot])], trees.workshop.drafts[0]
    part = blocks.trees[reuse.pick_part(blocks, rng)]
    negated = not variation.tree_matches(part, trees.lanes, situation, trees.workshop.stack)
    fits = reuse.join(draft, tree, genome.AND, part, negated)
    if fits:
        genome.assign(tree, draft)
    return fits


@implements(interface.follow_guide, SemanticTrees)
def follow_guide(
    conditions: SemanticTrees, slot: int, situation: int, is_accurate: bool, room: float, rng: Rng
) -> bool:
    trees = conditions.trees
    tree = trees.nodes[slot, : _limit(trees.nodes[slot])]
    return guided.follow(
        tree, trees.pool, trees.lanes, situation, is_accurate, room, trees.workshop, rng
    )


@implements(interface.edits_parent, SemanticTrees)
def edits_parent(conditions: SemanticTrees, rng: Rng) -> bool:
    return classic.edits_parent(conditions.trees, rng)


@kernel
def _limit(tree: genome.Tree) -> int:
    """Return how far the GA may grow a tree. It would fill a large one with idle nodes."""
    return max(genome.ROOT + SMALL_TREE, genome.end(tree))


@implements(interface.is_kept, SemanticTrees)
def is_kept(conditions: SemanticTrees, slot: int) -> bool:
    return conditions.kept[slot]


@implements(interface.untried, SemanticTrees)
def untried(conditions: SemanticTrees, situation: int, action: int) -> int:
    """Take the next action that has not been tried at a point, or else the same."""
    actions = len(conditions.rewards)
    for other in range(action, action + actions * conditions.searches):
        if np.isnan(conditions.rewards[other % actions, situation]):
            return other % actions
    return action


@implements(interface.remember, SemanticTrees)
def remember(conditions: SemanticTrees, situation: int, action: int, reward: float) -> None:
    conditions.rewards[action, situation] = reward
    if conditions.logged[0] < LOG_SIZE:  # an episode does not pause when it is full
        entry = conditions.log[conditions.logged[0]]
        entry["row"], entry["action"], entry["reward"] = situation, action, reward
        conditions.logged[0] += 1


@implements(interface.notice, SemanticTrees)
def notice(conditions: SemanticTrees, miss: float) -> None:
    alarm = conditions.alarm[0]
    alarm["excess"] = max(alarm["excess"] + miss - alarm["allowance"], 0.0)


@implements(interface.wants_pause, SemanticTrees)
def wants_pause(conditions: SemanticTrees) -> bool:
    alarm = conditions.alarm[0]
    return conditions.logged[0] == LOG_SIZE or alarm["excess"] > alarm["limit"]


@implements(interface.appraise, SemanticTrees)
def appraise(conditions: SemanticTrees, slot: int, classifier: interface.Classifier) -> bool:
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
    # The search may have found a rule for points that are too rare to be in a sample.
    return trees.match_counts[slot] > 0 or (conditions.kept[slot] and not conditions.whole)


@implements(interface.fingerprint, SemanticTrees)
def fingerprint(conditions: SemanticTrees, slot: int) -> np.uint64:
    if not conditions.whole:
        return classic.fingerprint(conditions.trees, slot)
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
    """Tell whether two trees match the same points or, on a mere sample, are identical."""
    if not conditions.whole:
        return classic.same(conditions.trees, first, second)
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
        conditions.tags[slot] = UNTAGGED
    return shorter


@implements(interface.settle, SemanticTrees)
def settle(conditions: SemanticTrees, source: int, slot: int) -> None:
    trees = conditions.trees
    classic.copy(trees, source, slot)
    conditions.tags[slot], conditions.kept[slot] = UNTAGGED, False
    trees.match_counts[slot] = trees.match_counts[source]
    for word in range(len(trees.matched)):
        trees.matched[word, slot] = trees.matched[word, source]


@implements(interface.specificity, SemanticTrees)
def specificity(conditions: SemanticTrees, slot: int) -> float:
    return classic.specificity(conditions.trees, slot)

"""Classic XCSGP: a condition is its tree, so only identical trees merge and none subsumes.

A tree is evaluated once, at birth, on the whole table of points. Matching is then a look-up.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions import interface
from xcsgp.conditions.bits import NONE, Words, below, bit, count_bits, mix
from xcsgp.conditions.parts import Holdings
from xcsgp.conditions.rng import Rng, chance
from xcsgp.conditions.tree import genome, guided, variation
from xcsgp.conditions.tree.evaluation import evaluate
from xcsgp.conditions.tree.genome import ROOT, Tree, end
from xcsgp.conditions.tree.grammar import new_grammar
from xcsgp.conditions.tree.lanes import Lanes, as_lanes
from xcsgp.conditions.tree.pool import Pool, new_pool, refill
from xcsgp.conditions.tree.printing import new_spelling, print_trees
from xcsgp.errors import DomainError
from xcsgp.jit import entry_point, implements, kernel
from xcsgp.jit.references import by_reference
from xcsgp.jit.vectors import LANES, as_bits, load
from xcsgp.language.schema import Schema
from xcsgp.rundir.lineage import split_texts
from xcsgp.settings import Settings


@by_reference
class Trees(NamedTuple):
    nodes: Tree  # [slot, node]
    rows: int  # in the table of points
    lanes: Lanes  # the table of points
    matched: Words  # [word of rows, slot]: the rows that each tree matches
    match_counts: NDArray[np.int64]  # [slot]
    workshop: variation.VariationWorkspace  # users' own operators know it by this name
    mutation_rate: float
    pool: Pool


class TreeRepresentation(interface.Representation[Trees]):
    kind = "classic"

    def __init__(self, settings: Settings, schema: Schema) -> None:
        self.settings = settings
        self.schema, self.width = schema, len(schema.tree_inputs.inputs)
        self.grammar = new_grammar(settings, schema)
        self.spelling = new_spelling(schema, settings.max_nodes)

    def allocate(self, slots: int) -> Trees:
        max_nodes = self.settings.max_nodes
        return Trees(
            nodes=np.zeros((slots, ROOT + max_nodes), genome.NODE),
            rows=0,
            lanes=as_lanes(np.zeros((0, self.width), np.int64), self.grammar.homes),
            matched=np.zeros((0, slots), np.uint64),
            match_counts=np.zeros(slots, np.int64),
            workshop=variation.new_variation_workspace(self.grammar, max_nodes),
            mutation_rate=self.settings.mutation_rate,
            pool=new_pool(max_nodes, self.settings.guides_the_ga),
        )

    def check(self, points: NDArray[np.int64]) -> None:
        if points.shape[1] != self.width:
            raise DomainError(f"each point must have {self.width} inputs, not {points.shape[1]}")
        if len(bits := self.grammar.bits) and np.bitwise_or.reduce(points >> 1)[bits].any():
            raise DomainError("an input in 0..1 must be 0 or 1 at every point")

    def observing(self, conditions: Trees, points: NDArray[np.int64], alive: Words) -> Trees:
        # The slots past the population's and its nursery's only keep trees for lineage.
        lanes = as_lanes(points, self.grammar.homes)
        slots = min(len(conditions.nodes), 64 * len(alive) + 2)
        terms = np.zeros((len(conditions.pool.terms), len(lanes)), np.uint64)
        trees = conditions._replace(
            rows=len(points),
            lanes=lanes,
            matched=np.zeros((len(lanes), slots), np.uint64),
            match_counts=np.zeros(slots, np.int64),
            pool=conditions.pool._replace(matched=terms),
        )
        _tabulate_all(trees, alive)
        return trees

    def texts(self, conditions: Trees, slots: NDArray[np.intp]) -> list[str]:
        return split_texts(self.joined_texts(conditions, slots))

    def joined_texts(self, conditions: Trees, slots: NDArray[np.intp]) -> NDArray[np.uint8]:
        return print_trees(self.spelling, conditions.nodes, slots)

    def find_parts(
        self, conditions: Trees, slots: NDArray[np.intp], weights: NDArray[np.float64]
    ) -> Holdings:
        """A tree counts for more the more it matches, since general ones hold the best formulas."""
        nodes, pool = conditions.nodes, conditions.pool
        longest = nodes["value"][slots, 0].max(initial=pool.trees["value"][:, 0].max())
        table = conditions.lanes, conditions.rows, conditions.workshop.stack
        weights = weights * (1 + conditions.match_counts[slots])
        return refill(pool, nodes[slots, :longest], weights, *table)


@kernel
def tabulate(trees: Trees, slot: int) -> None:
    """Record which rows a tree matches."""
    tree, count = trees.nodes[slot], 0
    for word in range(len(trees.lanes)):
        matched = evaluate(tree, ROOT, end(tree), trees.lanes[word], trees.workshop.stack)
        matched &= below(trees.rows - 64 * word)
        trees.matched[word, slot] = matched
        count += count_bits(matched)
    trees.match_counts[slot] = count


@entry_point
def _tabulate_all(trees: Trees, alive: Words) -> None:
    for slot in range(64 * len(alive)):
        if alive[slot >> 6] & bit(slot):
            tabulate(trees, slot)


@implements(interface.match, Trees)
def match(trees: Trees, situation: int, alive: Words, match_set: Words) -> None:
    row, mask = trees.matched[situation >> 6], bit(situation)
    for word in range(len(alive)):
        found = NONE
        if alive[word]:
            for place in range(0, 64, LANES):
                eight = as_bits((load(row, 64 * word + place) & mask) != 0)
                found |= np.uint64(eight) << np.uint64(place)
        match_set[word] = found & alive[word]


@implements(interface.cover, Trees)
def cover(trees: Trees, slot: int, situation: int, rng: Rng) -> None:
    variation.grow_to_match(trees.nodes[slot], trees.lanes, situation, trees.workshop, rng)


@implements(interface.copy, Trees)
def copy(trees: Trees, source: int, slot: int) -> None:
    genome.assign(trees.nodes[slot], trees.nodes[source])


@implements(interface.crossover, Trees)
def crossover(trees: Trees, first: int, second: int, rng: Rng) -> None:
    variation.swap_subtrees(trees.nodes[first], trees.nodes[second], trees.workshop, rng)


@implements(interface.mutate, Trees)
def mutate(trees: Trees, slot: int, situation: int, rng: Rng) -> None:
    variation.mutate_subtrees(trees.nodes[slot], trees.mutation_rate, trees.workshop, rng)


@implements(interface.follow_guide, Trees)
def follow_guide(
    trees: Trees, slot: int, situation: int, is_accurate: bool, room: float, rng: Rng
) -> bool:
    tree, pool, workspace = trees.nodes[slot], trees.pool, trees.workshop
    return guided.follow(tree, pool, trees.lanes, situation, is_accurate, room, workspace, rng)


@implements(interface.edits_parent, Trees)
def edits_parent(trees: Trees, rng: Rng) -> bool:
    return chance(rng, guided.P_EDIT)


@implements(interface.fingerprint, Trees)
def fingerprint(trees: Trees, slot: int) -> np.uint64:
    tree, digest = trees.nodes[slot], NONE
    for position in range(ROOT, end(tree)):
        digest = mix(digest, np.uint64(64 * tree[position].value + tree[position].symbol))
    return digest


@implements(interface.same, Trees)
def same(trees: Trees, first: int, second: int) -> bool:
    return genome.identical(trees.nodes[first], trees.nodes[second])


@implements(interface.settle, Trees)
def settle(trees: Trees, source: int, slot: int) -> None:
    copy(trees, source, slot)
    tabulate(trees, slot)


@implements(interface.specificity, Trees)
def specificity(trees: Trees, slot: int) -> float:
    """Return the share of the table that a tree does not match."""
    return 1.0 - trees.match_counts[slot] / trees.rows

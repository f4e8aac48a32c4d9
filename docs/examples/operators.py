"""Genetic operators: two in a class, and one that sometimes hoists a subtree to the root."""

import xcsgp
from xcsgp.conditions import interface
from xcsgp.conditions.rng import chance
from xcsgp.conditions.tree import genome, variation


class Restless:
    def mutate(parameters, conditions, slot, situation, rng, times=2):
        for _ in range(times):
            interface.mutate(conditions, slot, situation, rng)

    def crossover(parameters, conditions, first, second, rng):
        pass


batch = xcsgp.run("mux6", operators=Restless, problems=300, debug=True)


def mutate_and_hoist(parameters, trees, slot, situation, rng, rate=0.2):
    interface.mutate(trees, slot, situation, rng)
    if chance(rng, rate):
        tree, draft = trees.nodes[slot], trees.workshop.drafts[0]
        genome.graft(draft, tree, genome.ROOT, tree, variation.random_node(tree, True, rng))
        genome.assign(tree, draft)


batch = xcsgp.run("lanzi2007", operators=mutate_and_hoist, runs=1, problems=1000)
assert batch.runs[0].accuracy > 0.8

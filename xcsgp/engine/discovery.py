"""The discovery component: a genetic algorithm within the action set (section II-B)."""

from xcsgp.conditions import interface
from xcsgp.conditions.interface import Classifier, Conditions
from xcsgp.conditions.rng import Rng, chance, pick
from xcsgp.engine import operators, prediction
from xcsgp.engine.births import log_birth, note_crossed, origin_of_offspring
from xcsgp.engine.deletion import note_time_stamps
from xcsgp.engine.guidance import guide
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import (
    NO_SLOT,
    ActionSet,
    Batches,
    Population,
    add_copies,
    insert,
    nursery,
)
from xcsgp.engine.selection import select_parent
from xcsgp.engine.subsumption import subsumes
from xcsgp.jit import kernel
from xcsgp.jit.vectors import filled, load, total
from xcsgp.rundir.lineage import REUSE


@kernel
def ga_is_due(batches: Batches, parameters: Parameters, step: int) -> bool:
    """Tell whether the mean time since the members last saw the GA has reached theta_ga."""
    waited = size = filled(0)
    for number in range(len(batches)):
        numerosity = load(batches[number].numerosity, 0)
        waited = waited + (step - load(batches[number].time_stamp, 0)) * numerosity
        size = size + numerosity
    return bool(total(waited) >= parameters.theta_ga * total(size))


@kernel
def breed(
    population: Population,
    conditions: Conditions,
    action_set: ActionSet,
    situation: int,
    parameters: Parameters,
    rng: Rng,
    step: int,
) -> None:
    """Select two parents, and add their two offspring to the population."""
    classifiers, first = population.classifiers, nursery(population)
    for slot in action_set:
        classifiers[slot].time_stamp = step
    note_time_stamps(parameters, population, conditions, action_set)
    parents = (
        select_parent(parameters, classifiers, action_set, rng),
        select_parent(parameters, classifiers, action_set, rng),
    )
    if interface.is_kept(conditions, parents[0]) and interface.is_kept(conditions, parents[1]):
        for parent in parents:
            add_copies(population, parent, 1)
        return
    crossed = chance(rng, parameters.crossover_rate)
    for i in range(2):
        mate = parents[1 - i] if crossed else parents[i]
        interface.copy(conditions, parents[i], first + i)
        prediction.inherit(population.predictions, parents[i], first + i, rng)
        classifiers[first + i] = classifiers[parents[i]]
        _inherit(classifiers[first + i], classifiers[mate], parameters)
    if crossed:
        operators.crossover(parameters, conditions, first, first + 1, rng)
    ids = population.links[parents[0]].id, population.links[parents[1]].id
    for i in range(2):
        child, mate = first + i, parents[1 - i] if crossed else NO_SLOT
        is_accurate = classifiers[parents[i]].error < parameters.epsilon_0
        if parameters.guided and is_accurate and interface.edits_parent(conditions, rng):
            interface.copy(conditions, parents[i], child)
            reused, mate = False, NO_SLOT
        else:
            if crossed:
                note_crossed(population, conditions, child)
            operators.mutate(parameters, conditions, child, situation, rng)
            reused = interface.vary_by_reuse(conditions, child, situation, rng)
        reused |= guide(population, conditions, child, situation, is_accurate, parameters, rng)
        if chance(rng, parameters.mutation_rate):
            actions = len(population.advocates)
            classifiers[child].action = (
                classifiers[child].action + 1 + pick(rng, actions - 1)
            ) % actions
        viable = interface.appraise(conditions, child, classifiers[child])
        if viable and not _subsumed(population, conditions, child, parents, parameters):
            origin = origin_of_offspring(
                population, conditions, child, parents[i], mate, (ids[i], ids[1 - i])
            )
            if reused:
                origin = REUSE, origin[1], origin[2], origin[3]
            placed = insert(population, conditions, child)
            log_birth(population, conditions, child, placed, origin, step)


@kernel
def _inherit(child: Classifier, mate: Classifier, parameters: Parameters) -> None:
    """Turn a copy of one parent into an offspring, with the mean of both parents' estimates."""
    fitness = (child.fitness / child.numerosity + mate.fitness / mate.numerosity) / 2
    child.prediction = (child.prediction + mate.prediction) / 2
    child.error = parameters.offspring_error * (child.error + mate.error) / 2
    child.fitness = fitness if parameters.fixed_fitness else parameters.offspring_fitness * fitness
    child.experience = parameters.offspring_experience


@kernel
def _subsumed(
    population: Population,
    conditions: Conditions,
    child: int,
    parents: tuple[int, int],
    parameters: Parameters,
) -> bool:
    """Let a parent absorb an offspring, if one can."""
    if parameters.ga_subsumption:
        for parent in parents:
            if subsumes(population, conditions, parent, child, parameters):
                if interface.same(conditions, parent, child):
                    break  # it merges instead, and may bring a better spelling
                add_copies(population, parent, 1)
                return True
    return False

"""Subsumption deletion (section II-E)."""

from typing import Any

from xcsgp.conditions import interface
from xcsgp.conditions.interface import Conditions
from xcsgp.engine.matching import ActionSet
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import NO_SLOT, Population, add_copies, remove_copies
from xcsgp.jit import kernel


@kernel
def could_subsume(classifier: Any, parameters: Parameters) -> bool:
    return (classifier.experience > parameters.theta_sub) & (
        classifier.error < parameters.epsilon_0
    )


@kernel
def subsumes(
    population: Population, conditions: Conditions, slot: int, child: int, parameters: Parameters
) -> bool:
    classifier = population.classifiers[slot]
    return (
        classifier.action == population.classifiers[child].action
        and could_subsume(classifier, parameters)
        and interface.includes(conditions, slot, child)
    )


@kernel
def subsume_action_set(
    population: Population, conditions: Conditions, action_set: ActionSet, parameters: Parameters
) -> int:
    """Let the most general accurate classifier absorb those it includes. Count the rest."""
    subsumer, lowest = NO_SLOT, 2.0
    for member in action_set:
        if could_subsume(population.classifiers[member], parameters):
            specificity = interface.specificity(conditions, int(member))
            if specificity < lowest:
                subsumer, lowest = int(member), specificity
    if subsumer == NO_SLOT:
        return len(action_set)
    kept = 0
    for member in action_set:
        slot = int(member)
        if slot != subsumer and interface.includes(conditions, subsumer, slot):
            numerosity = population.classifiers[slot].numerosity
            remove_copies(population, slot, numerosity)
            add_copies(population, subsumer, numerosity)
        else:
            action_set[kept] = slot
            kept += 1
    return kept

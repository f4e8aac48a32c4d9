"""The reinforcement component (equations 2 to 6)."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.engine.matching import ActionSet
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import Population
from xcsgp.jit import kernel

# Estimates that decay toward zero stop here, short of the denormal numbers that stall a processor.
NEGLIGIBLE = 1e-100


@kernel
def reinforce(
    population: Population,
    action_set: ActionSet,
    accuracies: NDArray[np.float64],
    reward: float,
    parameters: Parameters,
) -> None:
    """Update the classifiers of the action set."""
    classifiers = population.classifiers
    size, fitness = 0, 0.0
    for slot in action_set:
        size += classifiers[slot].numerosity
    for slot in action_set[: len(action_set) * parameters.gradient]:
        fitness += classifiers[slot].fitness

    total_accuracy = 0.0
    for member in range(len(action_set)):
        classifier = classifiers[action_set[member]]
        classifier.experience += 1
        # While a classifier is young, its estimates are plain averages.
        average = 1.0 / classifier.experience
        recent = max(average, parameters.beta)
        rate = average if parameters.lifetime_estimates else recent
        change = rate * (reward - classifier.prediction)
        if parameters.gradient:  # Butz, Goldberg and Lanzi (2005)
            change *= classifier.fitness / fitness
        prediction = classifier.prediction + change
        miss = reward - (classifier.prediction if parameters.error_first else prediction)
        error = classifier.error + rate * (abs(miss) - classifier.error)
        classifier.prediction = prediction if abs(prediction) > NEGLIGIBLE else 0.0
        classifier.error = error if error > NEGLIGIBLE else 0.0
        classifier.action_set_size += recent * (size - classifier.action_set_size)
        accuracies[member] = accuracy(error, parameters) * classifier.numerosity
        total_accuracy += accuracies[member]

    gain, share = 0.0, 1.0 / total_accuracy
    for member in range(len(action_set)):
        classifier = classifiers[action_set[member]]
        if parameters.fixed_fitness:
            change = parameters.initial_fitness * classifier.numerosity - classifier.fitness
        else:
            change = parameters.beta * (accuracies[member] * share - classifier.fitness)
        classifier.fitness += change
        gain += change
    population.totals[0].fitness += gain


@kernel
def accuracy(error: float, parameters: Parameters) -> float:
    """Return kappa (equation 4)."""
    ratio = parameters.epsilon_0 / max(error, parameters.epsilon_0)
    # With the usual exponent, three products replace a call that would dominate the step.
    power = ratio * (ratio * ratio) ** 2 if parameters.nu == 5.0 else ratio**parameters.nu
    return 1.0 if error < parameters.epsilon_0 else max(parameters.alpha * power, NEGLIGIBLE)

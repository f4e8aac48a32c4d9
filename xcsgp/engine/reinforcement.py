"""The reinforcement component (equations 2 to 6).

One classifier's update is a long chain of arithmetic. So the action set is copied into batches,
each of which the processor updates at once, and is then copied back.
"""

from typing import Any

from xcsgp.engine.deletion import bound_on_vote, set_bound
from xcsgp.engine.matching import ActionSet
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import LANES, Batches, Population
from xcsgp.jit import kernel

# Estimates that decay toward zero stop here, short of the denormal numbers that stall a processor.
NEGLIGIBLE = 1e-100


@kernel
def reinforce(
    population: Population,
    action_set: ActionSet,
    batches: Batches,
    reward: float,
    parameters: Parameters,
) -> None:
    """Update the classifiers of the action set."""
    classifiers, totals = population.classifiers, population.totals[0]
    size, fitness, used = 0, 0.0, (len(action_set) + LANES - 1) // LANES
    for member in range(len(action_set)):
        classifier, batch, lane = classifiers[action_set[member]], batches[member >> 3], member & 7
        classifier.experience += 1
        size, fitness = size + classifier.numerosity, fitness + classifier.fitness
        batch.prediction[lane], batch.error[lane] = classifier.prediction, classifier.error
        batch.fitness[lane], batch.numerosity[lane] = classifier.fitness, classifier.numerosity
        batch.experience[lane] = classifier.experience
        batch.action_set_size[lane] = classifier.action_set_size

    for number in range(used):
        _update_estimates(batches[number], reward, size, fitness, parameters)
    total_accuracy = 0.0
    for member in range(len(action_set)):
        batch, lane = batches[member >> 3], member & 7
        if parameters.nu != 5.0:
            kappa = accuracy(batch.error[lane], parameters.nu, parameters)
            batch.accuracy[lane] = kappa * batch.numerosity[lane]
        total_accuracy += batch.accuracy[lane]
    for number in range(used):
        _update_fitness(batches[number], total_accuracy, totals.mean_fitness_ceiling, parameters)

    gain, growth = 0.0, 0
    for member in range(len(action_set)):
        classifier, batch, lane = classifiers[action_set[member]], batches[member >> 3], member & 7
        classifier.prediction, classifier.error = batch.prediction[lane], batch.error[lane]
        classifier.fitness, gain = batch.fitness[lane], gain + batch.gain[lane]
        classifier.action_set_size = batch.action_set_size[lane]
        growth += set_bound(population, action_set[member], batch.bound[lane])
    totals.fitness += gain
    totals.bounds += growth


@kernel
def _update_estimates(
    batch: Any, reward: float, size: int, fitness: float, parameters: Parameters
) -> None:
    for lane in range(LANES):
        # While a classifier is young, its estimates are plain averages.
        average, before = 1.0 / batch.experience[lane], batch.prediction[lane]
        recent = max(average, parameters.beta)
        rate = average if parameters.lifetime_estimates else recent
        # The gradient update is that of Butz, Goldberg and Lanzi (2005).
        share = batch.fitness[lane] / fitness if parameters.gradient else 1.0
        prediction = before + rate * (reward - before) * share
        miss = reward - (before if parameters.error_first else prediction)
        error = batch.error[lane] + rate * (abs(miss) - batch.error[lane])
        batch.prediction[lane] = prediction if abs(prediction) > NEGLIGIBLE else 0.0
        batch.error[lane] = error if error > NEGLIGIBLE else 0.0
        batch.action_set_size[lane] += recent * (size - batch.action_set_size[lane])
        batch.accuracy[lane] = accuracy(error, 5.0, parameters) * batch.numerosity[lane]


@kernel
def _update_fitness(
    batch: Any, total_accuracy: float, ceiling: float, parameters: Parameters
) -> None:
    rate, share, fixed = parameters.beta, 1.0 / total_accuracy, 0.0
    if parameters.fixed_fitness:
        rate, share, fixed = 1.0, 0.0, parameters.initial_fitness
    for lane in range(LANES):
        fitness, numerosity = batch.fitness[lane], batch.numerosity[lane]
        batch.gain[lane] = rate * (batch.accuracy[lane] * share + fixed * numerosity - fitness)
        batch.fitness[lane] = fitness = fitness + batch.gain[lane]
        figures = batch.action_set_size[lane], numerosity, fitness, batch.experience[lane]
        batch.bound[lane] = bound_on_vote(figures, ceiling, parameters)


@kernel
def accuracy(error: float, nu: float, parameters: Parameters) -> float:
    """Return kappa (equation 4)."""
    ratio = parameters.epsilon_0 / max(error, parameters.epsilon_0)
    # With the usual exponent, three products replace a call that would dominate the step.
    power = ratio * ((ratio * ratio) * (ratio * ratio)) if nu == 5.0 else ratio**nu
    return 1.0 if error < parameters.epsilon_0 else max(parameters.alpha * power, NEGLIGIBLE)

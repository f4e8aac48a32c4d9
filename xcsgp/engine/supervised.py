"""UCS (Bernadó-Mansilla and Garrell 2003), with the fitness sharing of Orriols-Puig and
Bernadó-Mansilla (2008).

It is told each situation's class. A classifier's prediction is REWARD times the share of its
matches in which it was right, and its error is the rest of REWARD. The correct set, of those
that match and are right, takes the place of XCS's action set.

A step:

1. The step's class is the action that pays most, noise included. The matching classifiers that
   advocate it are the *correct set*.
2. If that set is empty, covering makes one classifier for the class.
3. Every matching classifier gains experience. Its `prediction` is 1000 times the share of its
   matches in which it was right, and its `error` is 1000 less that.
4. In the correct set, kappa is 1 if the error is below `epsilon_0`, and otherwise `alpha` x
   (prediction / (1000 - `epsilon_0`))^`nu`. Outside it, kappa is 0. Fitness moves at the rate
   `beta` toward a classifier's share of the match set's kappa.
5. Subsumption, the GA and deletion are XCS's, with the correct set as the action set.
   `action_set_size` estimates that set's size, in the steps in which the classifier is in it.

To answer, each matching classifier votes for its class with prediction x fitness. The sums are
divided by the match set's fitness.

The papers' acc0 is 1 - `epsilon_0` / 1000. The fitness and the vote follow Orriols-Puig's program
in KEEL.
"""

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions import interface
from xcsgp.conditions.bits import Words
from xcsgp.conditions.interface import Conditions
from xcsgp.conditions.rng import Rng
from xcsgp.engine.births import log_is_full
from xcsgp.engine.fitness import NEGLIGIBLE, rate_batch, standard_accuracy
from xcsgp.engine.matching import cover_action, form_action_set, form_batches, note_covers
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import Batches, Figures, Population, Sets
from xcsgp.engine.reinforcement import share_fitness
from xcsgp.engine.step import evolve
from xcsgp.engine.voting import vote
from xcsgp.jit import entry_point, implements, kernel
from xcsgp.jit.vectors import LANES, Vector, at_least, filled, load, store, total, where
from xcsgp.settings import Settings
from xcsgp.settings.model import REWARD


class Supervised(Parameters):
    """The parameters of UCS. Their type chooses its kappa, so XCS's loop has no test for that."""

    @classmethod
    def of(cls, settings: Settings) -> Parameters:
        """A newborn's error, too, is what its prediction lacks of REWARD."""
        fixed = {"initial_prediction": REWARD, "initial_error": 0.0, "offspring_error": 1.0}
        return super().of(settings.model_copy(update=fixed))


@implements(standard_accuracy, Supervised)
def supervised_accuracy(parameters: Parameters, classifier: Figures) -> Vector:
    """Kappa falls with the share of right answers, from the share that counts as accurate."""
    ratio = classifier.prediction / (REWARD - parameters.epsilon_0)
    # With the usual exponent, four products replace a call that would dominate the step.
    square = ratio * ratio
    fifth = ratio * (square * square)
    power = fifth * fifth if parameters.nu == 10.0 else ratio**parameters.nu
    lowered = at_least(parameters.alpha * power, NEGLIGIBLE)
    return where(classifier.error < parameters.epsilon_0, 1.0, lowered)


@entry_point
def learn(
    conditions: Conditions,
    population: Population,
    sets: Sets,
    parameters: Parameters,
    rng: Rng,
    situations: NDArray[np.int64],
    payoffs: NDArray[np.float64],
    step: int,
) -> tuple[int, bool]:
    """Do as `loop.learn` does. A step's class is the first of the actions that pay most."""
    for i in range(len(situations)):
        label = 0
        for action in range(1, payoffs.shape[1]):
            label = action if payoffs[i, action] > payoffs[i, label] else label
        _teach(conditions, population, sets, parameters, rng, situations[i], label, step + i + 1)
        if log_is_full(population):
            return i + 1, True
    return len(situations), False


@entry_point
def predict(
    conditions: Conditions, population: Population, match_set: Words, votes: NDArray[np.float64]
) -> None:
    """Fill in `votes[situation, class]`: prediction times fitness, over the match set's fitness."""
    for situation in range(len(votes)):
        interface.match(conditions, situation, population.alive, match_set)
        whole = 0.0
        for action in range(votes.shape[1]):
            votes[situation, action], fitness = vote(population, match_set, situation, action)
            whole += fitness
        for action in range(votes.shape[1] if whole > 0.0 else 0):
            votes[situation, action] /= whole


@kernel
def _teach(
    conditions: Conditions,
    population: Population,
    sets: Sets,
    parameters: Parameters,
    rng: Rng,
    situation: int,
    label: int,
    step: int,
) -> None:
    matched, classes = sets.match_set, len(population.advocates)
    interface.match(conditions, situation, population.alive, matched)
    is_covered = form_action_set(population, sets, label) > 0
    population.totals[0].covered_steps += not is_covered
    covers = 0
    while not is_covered:
        cover_action(population, conditions, matched, situation, label, parameters, rng, step)
        covers += 1
        note_covers(parameters, population, covers)
        is_covered = form_action_set(population, sets, label) > 0

    size = count = 0
    for turn in range(1, classes + 1):  # the correct set comes last, and so stays in `sets`
        size = form_action_set(population, sets, (label + turn) % classes)
        count = form_batches(population, sets, size)
        _update(population, conditions, sets, sets.batches[:count], turn == classes, parameters)
    interface.remember(conditions, situation, label, REWARD)
    evolve(conditions, population, sets, parameters, rng, (situation, label, size), count, step)


@kernel
def _update(
    population: Population,
    conditions: Conditions,
    sets: Sets,
    batches: Batches,
    is_right: bool,
    parameters: Parameters,
) -> None:
    """Update the matching advocates of one class. Those that are wrong get no share of fitness."""
    sizes, accuracies = filled(0), filled(0.0)
    for number in range(len(batches)):
        batch = batches[number]
        experience, before = load(batch.experience, 0) + 1, load(batch.prediction, 0)
        recent = at_least(1.0 / experience, parameters.beta)
        rate = 1.0 / experience if parameters.lifetime_estimates else recent
        after = before + rate * (REWARD * is_right - before)
        after = where(after > NEGLIGIBLE, where(after < REWARD, after, REWARD), 0.0)
        store(batch.experience, 0, experience)
        store(batch.prediction, 0, after)
        store(batch.error, 0, REWARD - after)
        store(batch.rate, 0, recent * (1.0 * is_right))  # only a correct set's size is estimated
        if is_right:
            rate_batch(parameters, conditions, batch, sets.members[LANES * number :])
        else:
            store(batch.scratch, 0, NEGLIGIBLE * load(batch.numerosity, 0))
        sizes, accuracies = sizes + load(batch.numerosity, 0), accuracies + load(batch.scratch, 0)
    share = 1.0 / total(accuracies) if is_right else 1.0
    share_fitness(population, conditions, sets, batches, total(sizes), share, parameters)

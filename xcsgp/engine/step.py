"""One explore step, in two halves: before the environment answers, and after.

See Butz et al. (2004), section II. The action set waits in `sets` between the two.
"""

from xcsgp.conditions import interface
from xcsgp.conditions.interface import Conditions
from xcsgp.conditions.rng import Rng
from xcsgp.engine.deletion import delete_excess
from xcsgp.engine.discovery import breed, ga_is_due
from xcsgp.engine.exploration import choose_action
from xcsgp.engine.matching import form_action_set, form_batches, match_or_cover
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import Population, Sets
from xcsgp.engine.reinforcement import reinforce
from xcsgp.engine.subsumption import has_subsumer, subsume_action_set
from xcsgp.jit import kernel

Decision = tuple[int, int, int]
"""The situation, the action taken there, and the size of its action set."""


@kernel
def decide(
    conditions: Conditions,
    population: Population,
    sets: Sets,
    parameters: Parameters,
    rng: Rng,
    situation: int,
    step: int,
) -> Decision:
    """Form the match set, choose an action, and form its action set."""
    match_or_cover(population, conditions, sets.match_set, situation, parameters, rng, step)
    action = choose_action(population, sets, parameters, situation, step, rng)
    if parameters.random_exploration:
        action = interface.untried(conditions, situation, action)
    return situation, action, form_action_set(population, sets, action)


@kernel
def update(
    conditions: Conditions,
    population: Population,
    sets: Sets,
    parameters: Parameters,
    rng: Rng,
    decision: Decision,
    reward: float,
    step: int,
) -> None:
    """Reinforce a decision's action set, and let subsumption and the GA work on it."""
    situation, action, size = decision
    batches = sets.batches[: form_batches(population, sets, size)]
    interface.notice(conditions, abs(reward - batches[0].prediction[0]))
    reinforce(population, conditions, sets, batches, situation, reward, parameters)
    interface.remember(conditions, situation, action, reward)
    evolve(conditions, population, sets, parameters, rng, decision, len(batches), step)


@kernel
def evolve(
    conditions: Conditions,
    population: Population,
    sets: Sets,
    parameters: Parameters,
    rng: Rng,
    decision: Decision,
    count: int,
    step: int,
) -> None:
    """Let subsumption and the GA work on the set that has just been updated, in `count` batches."""
    situation, _, size = decision
    batches = sets.batches[:count]
    if parameters.action_set_subsumption and has_subsumer(batches, parameters):
        kept = subsume_action_set(population, conditions, sets.members[:size], parameters)
        if kept < size:
            size, batches = kept, sets.batches[: form_batches(population, sets, kept)]
    if ga_is_due(batches, parameters, step):
        breed(population, conditions, sets.members[:size], situation, parameters, rng, step)
        delete_excess(population, conditions, parameters, rng)

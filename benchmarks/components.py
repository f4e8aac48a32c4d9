"""How fast XCS learns with a user's own component, beside the built-in one.

uv run python -m benchmarks.components

docs/extending.md has the results.
"""

from collections.abc import Iterator
from statistics import median

import xcsgp
from benchmarks.measuring import print_table
from xcsgp.conditions import interface
from xcsgp.engine.deletion import standard_vote
from xcsgp.engine.fitness import standard_accuracy
from xcsgp.engine.selection import roulette
from xcsgp.experiments.experiment import Experiment

PROBLEMS = {"mux11": 200_000, "mux20": 200_000, "mux37": 100_000}
ROUNDS = 7


# Each learns just what the built-in one does, so that both runs do the same work.
def by_error(parameters, classifier, mean_fitness, strength=0.0):
    vote = standard_vote(parameters, classifier, mean_fitness)
    return vote * (1 + strength * classifier.error / 1000)


def by_specificity(parameters, classifier, mean_fitness, strength=0.0):
    vote = standard_vote(parameters, classifier, mean_fitness)
    return vote * (1 + strength * classifier.specificity)


def accuracy(parameters, classifier):
    return standard_accuracy(parameters, classifier)


def select(parameters, classifiers, action_set, rng):
    return roulette(parameters, classifiers, action_set, rng)


def mutate(parameters, conditions, slot, situation, rng):
    interface.mutate(conditions, slot, situation, rng)


CASES = {
    "a deletion vote that reads the error": {"deletion": by_error},
    "one that reads the specificity": {"deletion": by_specificity},
    "accuracy": {"fitness": accuracy},
    "selection": {"selection": select},
    "mutation": {"operators": mutate},
}


def seconds(problem: str, seed: int, own: dict[str, object]) -> float:
    settings = xcsgp.load_settings(problem, **{"selection": "roulette", **own})
    Experiment.warm_up(settings)
    experiment = Experiment(settings, seed)
    experiment.learn_until(PROBLEMS[problem])
    return experiment.learn_seconds


def rows() -> Iterator[list[str]]:
    for name, own in CASES.items():
        shares = [
            median(
                seconds(problem, seed, {}) / seconds(problem, seed, own) for seed in range(ROUNDS)
            )
            for problem in PROBLEMS
        ]
        yield [name, *(f"{share:.0%}" for share in shares)]


if __name__ == "__main__":
    print_table(["your own", *PROBLEMS], rows())

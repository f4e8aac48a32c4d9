"""Random targets: small ones, of 2 to 4 inputs and 5 to 19 nodes, and large ones.

The generator shares nothing with the learner's own way of growing trees.
"""

import random

import numpy as np

from xcsgp.language import count_nodes, input_names, matches, parse, resolve_domain, to_text
from xcsgp.language.syntax import (
    Comparison,
    Condition,
    Expression,
    Input,
    Junction,
    Number,
    operate,
)


def random_targets(count: int, seed: int) -> list[str]:
    """Return distinct targets that hold on 10% to 90% of the domain and use every input."""
    rng, targets = random.Random(seed), {}
    while len(targets) < count:
        # Size and inputs are fixed first, or small targets would crowd out the rest.
        names = [f"X{i}" for i in range(rng.randint(2, 4))]
        nodes = rng.randrange(2 * len(names) + 1, 20, 2)
        domain = resolve_domain(names, {})
        columns = domain.columns(domain.points())
        while True:
            target = _condition(rng, names, rng.choice([1, 1, 2, 3]))
            if count_nodes(target) != nodes or input_names(target) != names:
                continue
            truth = matches(target, columns).reshape([10] * len(names))
            needs_all = all(
                (truth.any(axis) != truth.all(axis)).any() for axis in range(len(names))
            )
            if needs_all and 0.1 <= truth.mean() <= 0.9:
                break
        targets[truth.tobytes()] = to_text(parse(to_text(target)))
    return list(targets.values())


def large_targets(count: int, seed: int) -> list[str]:
    """Return such targets with 5 to 10 inputs and 20 to 60 nodes, checked on a sample."""
    rng, targets = random.Random(seed), []
    while len(targets) < count:
        names = [f"X{i}" for i in range(rng.randint(5, 10))]
        nodes = rng.randrange(max(21, 2 * len(names) + 7), 60, 2)
        points = np.random.default_rng(rng.getrandbits(32)).integers(10, size=(len(names), 5000))
        columns = dict(zip(names, points, strict=True))
        while True:
            target = _branching(rng, names, rng.randint(2, 7))
            if count_nodes(target) != nodes or input_names(target) != names:
                continue
            truth = matches(target, columns)
            needs_all = all(
                (matches(target, columns | {name: columns[name][::-1]}) != truth).any()
                for name in names
            )
            if needs_all and 0.1 <= truth.mean() <= 0.9:
                break
        targets.append(to_text(parse(to_text(target))))
    return targets


def _branching(rng: random.Random, names: list[str], atoms: int) -> Condition:
    if atoms == 1:
        return _condition(rng, names, 1)
    left = rng.randint(1, atoms - 1)
    operands = _branching(rng, names, left), _branching(rng, names, atoms - left)
    return Junction(rng.choice(["AND", "OR"]), operands)


def _condition(rng: random.Random, names: list[str], atoms: int) -> Condition:
    if atoms > 1:
        operands = _condition(rng, names, atoms - 1), _condition(rng, names, 1)
        return Junction(rng.choice(["AND", "OR"]), operands)
    left = _expression(rng, names, rng.randint(1, 7))
    right = (
        Number(rng.randint(0, rng.choice([9, 20, 60])))
        if rng.random() < 0.6
        else _expression(rng, names, rng.randint(1, 3))
    )
    return Comparison(rng.choice("<>"), left, right)


def _expression(rng: random.Random, names: list[str], leaves: int) -> Expression:
    if leaves == 1:
        return Input(rng.choice(names)) if rng.random() < 0.8 else Number(rng.randint(1, 9))
    left = rng.randint(1, leaves - 1)
    return operate(
        rng.choice("+-*"), _expression(rng, names, left), _expression(rng, names, leaves - left)
    )

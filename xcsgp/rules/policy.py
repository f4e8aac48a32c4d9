"""A policy: a list of rules that gives the action for an observation."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.episodes import Action
from xcsgp.language import Condition, matches
from xcsgp.language.evaluator import COMPARE
from xcsgp.language.rough import rough
from xcsgp.language.schema import Observation, Observations, Schema
from xcsgp.language.syntax import (
    Category,
    Comparison,
    Input,
    Truth,
    cell_test,
    is_threshold,
    operands_of,
    operators_in,
)
from xcsgp.rules.rule_list import RuleList
from xcsgp.rules.scores import printed_size

RULE_SIZE = 3  # beside that of its comparisons
NEAR = 1e-9  # of the inputs' size, within which floats cannot be trusted to compare two sides

Quick = Callable[[Observation], float]


@dataclass(frozen=True)
class Policy:
    rules: RuleList
    schema: Schema = field(compare=False)

    @cached_property
    def size(self) -> int:
        """How many numbers and words its rules show."""
        return printed_size(self.rules)

    @property
    def length(self) -> int:
        """Its size, and some more for each rule."""
        return self.size + RULE_SIZE * (len(self.rules) - 1)

    def deciding(self, observations: Observations) -> NDArray[np.intp]:
        """Return the place of the first rule that matches each observation."""
        return self.rules.deciding(self.schema.columns(observations), len(observations))

    def shares(self, observations: Observations) -> list[float]:
        """Return the share of some observations in which each rule chooses."""
        choices = np.bincount(self.deciding(observations), None, len(self.rules))
        return list(choices / choices.sum())

    def __call__(self, observations: Observations) -> NDArray[Any]:
        """Return each observation's action. Continuous ones are not yet cut to their limits."""
        return self.rules.predict(self.schema.columns(observations), len(observations))

    @cached_property
    def act(self) -> Callable[[Observation], Action]:
        """Choose as a call does, but quickly for a single observation."""
        places = {name: place for place, name in enumerate(self.schema.names)}
        return first_matching(
            (
                [
                    quick_test(p, self.schema)
                    for p in operands_of(rule.condition, "AND")
                    if p is not Truth.TRUE
                ],
                rule.head
                if isinstance(rule.head, int)
                else [rough(f, places) for f in rule.formulas],
            )
            for rule in self.rules
        )

    def __getstate__(self) -> dict[str, object]:
        return {"rules": self.rules, "schema": self.schema}


def first_matching(
    rules: Iterable[tuple[list[Quick], int | list[Quick]]],
) -> Callable[[Observation], Action]:
    """Act by some rules. Each has tests, which hold above 0, and then an action or formulas."""
    rules = list(rules)

    def act(observation: Observation) -> Action:
        for tests, head in rules:
            for test in tests:
                if test(observation) <= 0:
                    break
            else:
                return head if isinstance(head, int) else tuple([f(observation) for f in head])
        raise AssertionError("the last rule is TRUE")

    return act


def quick_test(part: Condition, schema: Schema) -> Quick:
    """Return an exact test of one observation, which uses floats wherever they can be trusted."""

    def exactly(observation: Observation) -> bool:
        return bool(matches(part, schema.columns(np.array([observation])), 1)[0])

    places = {name: place for place, name in enumerate(schema.names)}
    match part:
        case Comparison(sign, Input(name), Category(word)):
            compare, place = COMPARE[sign], places[name]
            number = schema[place].words.index(word)
            return lambda observation: compare(observation[place], number)
        case Comparison(sign, left, right) if _is_smooth(part):
            compare, one, other = COMPARE[sign], rough(left, places), rough(right, places)
            if is_threshold(part):
                return lambda observation: compare(one(observation), other(observation))

            def quickly(observation: Observation) -> bool:
                try:
                    a, b = one(observation), other(observation)
                except OverflowError:
                    return exactly(observation)
                is_clear = abs(a - b) > NEAR * (abs(a) + math.hypot(*observation))
                return compare(a, b) if is_clear else exactly(observation)

            return quickly
    return exactly


def _is_smooth(part: Comparison) -> bool:
    """Tell whether a small error in a float makes only a small one in each side."""
    return not cell_test(part) and operators_in(part).isdisjoint("/%")

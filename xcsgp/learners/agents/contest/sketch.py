"""A sketch: a policy whose constants are floats, in a form that is easy to change."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.episodes import Action
from xcsgp.language import matches
from xcsgp.language.schema import Observation, Observations, Schema
from xcsgp.language.syntax import Condition
from xcsgp.rules.policy import RULE_SIZE, Quick, first_matching, quick_test

Floats = NDArray[np.float64]
Term = tuple[int, ...]
"""The places of the sensors that are multiplied: none for the constant, one, or two."""
Sum = dict[Term, float]
"""The weight of each term. The constant comes first."""
Spans = Sequence[tuple[float, float]]
"""If actions are continuous: the middle of each, and its reach to either side."""
LEAST_SHARE = 0.1  # of an action's reach: the scale of a sum that gives less


class Clause(NamedTuple):
    """A rule of a sketch. It matches where all its tests are above 0, and all `fixed` hold."""

    tests: tuple[Sum, ...]
    head: int | tuple[Sum, ...]
    """An action or, where actions are continuous, a sum for each."""
    fixed: tuple[Condition, ...] = ()
    """Comparisons that are no weighted sums, and so are never tuned."""

    @property
    def controls(self) -> tuple[Sum, ...]:
        return () if isinstance(self.head, int) else self.head


class Use(NamedTuple):
    """A sum, and where a sketch has it."""

    total: Sum
    rule: int
    control: int | None
    """The action that it sets, or None if it is a test."""
    middle: float = 0
    reach: float = 0

    def scale(self, seen: Observations) -> float:
        """Return how far its values lie from where a test flips, or from its action's middle."""
        size = float(magnitude(values_of(self.total, seen) - self.middle))
        return max(size, LEAST_SHARE * self.reach) or 1

    def rows(self, deciding: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Mark the observations in which it is read, given the rule that decides each."""
        return deciding >= self.rule if self.control is None else deciding == self.rule


@dataclass(frozen=True, eq=False)
class Sketch:
    clauses: tuple[Clause, ...]
    """The last has no test."""
    schema: Schema
    spans: Spans = ()

    @cached_property
    def uses(self) -> list[Use]:
        return [
            Use(total, rule, place, *self.spans[place]) if place >= 0 else Use(total, rule, None)
            for rule, clause in enumerate(self.clauses)
            for place, total in enumerate((*clause.tests, *clause.controls), -len(clause.tests))
        ]

    @property
    def length(self) -> int:
        """About that of its policy."""
        parts = sum(len(use.total) for use in self.uses) + sum(len(c.fixed) for c in self.clauses)
        return parts + RULE_SIZE * (len(self.clauses) - 1)

    def with_clauses(self, clauses: Iterable[Clause]) -> "Sketch":
        return Sketch(tuple(clauses), self.schema, self.spans)

    def with_sums(self, sums: Iterable[Sum]) -> "Sketch":
        """Replace every sum, in the order of `uses`."""
        return self.with_clauses(_refilled(self.clauses, iter(sums)))

    def with_sum(self, place: int, total: Sum) -> "Sketch":
        return self.with_sums(total if k == place else use.total for k, use in enumerate(self.uses))

    def deciding(self, seen: Observations) -> NDArray[np.intp]:
        places = np.full(len(seen), len(self.clauses) - 1)
        for place, clause in reversed(list(enumerate(self.clauses[:-1]))):
            holds = [values_of(test, seen) > 0 for test in clause.tests]
            holds += (matches(part, self.schema.columns(seen), len(seen)) for part in clause.fixed)
            places[np.all(holds, axis=0)] = place
        return places

    def __call__(self, seen: Observations) -> Floats:
        """Return a row for each observation, with the number of its action or each one's value."""
        heads = [
            [values_of(total, seen) for total in clause.controls]
            or [np.full(len(seen), clause.head)]
            for clause in self.clauses
        ]
        return np.array(heads)[self.deciding(seen), :, np.arange(len(seen))]

    @cached_property
    def act(self) -> Callable[[Observation], Action]:
        """Choose as a call does, but quickly for a single observation."""
        return first_matching(
            (
                [*map(_quick_sum, c.tests), *(quick_test(part, self.schema) for part in c.fixed)],
                c.head if isinstance(c.head, int) else list(map(_quick_sum, c.head)),
            )
            for c in self.clauses
        )

    def __getstate__(self) -> dict[str, object]:
        return {"clauses": self.clauses, "schema": self.schema, "spans": self.spans}


def features(terms: Iterable[Term], seen: Observations) -> Floats:
    """Return `[observation, term]`."""
    return np.array([seen[:, list(term)].prod(axis=1) for term in terms]).T


def values_of(total: Sum, seen: Observations) -> Floats:
    return np.asarray(features(total, seen) @ list(total.values()))


def magnitude(values: Floats) -> Floats:
    """Return the root mean square of each column."""
    return np.asarray(np.sqrt(np.mean(values**2, axis=0)))


def origins_of(columns: Floats) -> Floats:
    """Return the value of each term about which a sum turns when that term's weight changes.

    Where a term takes both signs that is 0, since its sign is then often what matters.
    """
    means = columns.mean(axis=0)
    return np.where(abs(means) < 0.7 * columns.std(axis=0), 0.0, means)


def spreads_of(columns: Floats) -> Floats:
    """Return how far each term strays from its origin. For one that never varies that is inf."""
    return np.where(np.ptp(columns, axis=0) > 0, magnitude(columns - origins_of(columns)), np.inf)


def _refilled(clauses: Iterable[Clause], sums: Iterator[Sum]) -> Iterator[Clause]:
    for clause in clauses:
        tests = tuple([next(sums) for _ in clause.tests])
        yield Clause(
            tests, tuple([next(sums) for _ in clause.controls]) or clause.head, clause.fixed
        )


def _quick_sum(total: Sum) -> Quick:
    constant = total[()]
    singles = [(weight, term[0]) for term, weight in total.items() if len(term) == 1]
    pairs = [(weight, term[0], term[1]) for term, weight in total.items() if len(term) == 2]

    def value(seen: Observation) -> float:
        found = constant
        for weight, place in singles:
            found += weight * seen[place]
        for weight, place, other in pairs:
            found += weight * seen[place] * seen[other]
        return found

    return value

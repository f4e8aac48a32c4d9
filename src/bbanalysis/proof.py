"""Statements about blocks on a domain that may be too large to enumerate.

A statement is proved by enumeration, by the canonical form or by a counterexample. Otherwise it
rests on a sample, and is estimated.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from bbanalysis.canonical import Canonicalizer, Term, TooLarge, implies
from bbanalysis.canonical.dnf import both
from bbanalysis.regions import first_row, is_inside
from bbanalysis.space import ALL, HIGH, LOW, Group, InputSpace, Points
from xcsgp.language import Condition, Domain, InputRange
from xcsgp.language.printer import name_text
from xcsgp.language.syntax import Not

PROVED, ESTIMATED = "proved", "estimated"

PROBES = 2048
LEAST_WITNESSES = 30  # sampled inputs of a block, before it is said to lie inside another


class Finding(NamedTuple):
    correct: bool | None
    certainty: str
    counterexample: str = ""


class Prover:
    """Answers questions about a few blocks, and remembers what each of them matches."""

    def __init__(self, space: InputSpace) -> None:
        self.space = space
        self._canonicalizer = Canonicalizer(space.integers)
        self._bits: dict[str, int] = {}
        self._terms: dict[str, list[Term] | None] = {}

    def matched(self, block: str) -> int:
        if block not in self._bits:
            self._bits[block] = self.space.matched(block)
        return self._bits[block]

    def contains(self, outer: str, inner: str) -> str | None:
        """Return how sure it is that `outer` matches all that `inner` does, or None if not."""
        if not is_inside(self.matched(inner), self.matched(outer)):
            return None
        if self.space.exhaustive or _follows(self._form(inner), self._form(outer)):
            return PROVED
        return ESTIMATED if self.matched(inner).bit_count() >= LEAST_WITNESSES else None

    def examine(self, block: str, group: Group) -> Finding:
        """Prove a block correct by its form, or else look for a counterexample inside it."""
        terms = self._form(block)
        if terms and group.payoff in (HIGH, LOW, ALL):
            wanted, unwanted = self._classes
            if (group.action == 1) == (group.payoff == LOW):
                wanted, unwanted = unwanted, wanted
            if _follows(terms, wanted) or _excludes(terms, unwanted):
                return Finding(True, PROVED)
        near = self.space.at(_probes(self._box(terms)))
        bits = near.matched(block)
        if wrong := bits & ~near.expected(group):
            return Finding(False, PROVED, near.describe(first_row(wrong)))
        return Finding(True, ESTIMATED) if bits or self.matched(block) else Finding(None, "")

    @cached_property
    def _classes(self) -> tuple[list[Term] | None, list[Term] | None]:
        assert self.space.target is not None
        return self._expand(self.space.target), self._expand(Not(self.space.target))

    def _form(self, block: str) -> list[Term] | None:
        if block not in self._terms:
            self._terms[block] = self._expand(self.space.condition(block))
        return self._terms[block]

    def _expand(self, condition: Condition) -> list[Term] | None:
        try:
            return self._canonicalizer.terms_of(condition)
        except TooLarge:
            return None

    def _box(self, terms: list[Term] | None) -> Domain:
        """Narrow the domain by the bounds that a block puts on single inputs."""
        term = terms[0] if terms and len(terms) == 1 else {}
        bounds = {polynomial.lone_variable: allowed for polynomial, allowed in term.items()}
        inputs = []
        for (name, low, high), scale in zip(self.space.grid.inputs, self.space.scales, strict=True):
            if allowed := bounds.get(name_text(name)):
                low = int(min(high, max(low, allowed.low[0] * scale)))
                high = int(max(low, min(high, allowed.high[0] * scale - (scale == 1))))
            inputs.append(InputRange(name, low, high))
        return Domain(tuple(inputs))


def _follows(premise: list[Term] | None, conclusion: list[Term] | None) -> bool:
    if premise is None or conclusion is None:
        return False
    return all(any(implies(term, other) for other in conclusion) for term in premise)


def _excludes(a: list[Term], b: list[Term] | None) -> bool:
    return b is not None and all(both(term, other) is None for term in a for other in b)


def _probes(box: Domain) -> Points:
    """Sample a box: half uniformly, and half near its ends and 0, where small regions hide."""
    rng = np.random.default_rng(1)
    points = box.sample(PROBES, rng)
    for column, (_, low, high) in zip(points[PROBES // 2 :].T, box.inputs, strict=True):
        if high - low > 1:
            anchors = rng.choice([low, high, min(max(0, low), high)], len(column))
            reach = float(high - low) ** (rng.random(len(column)) ** 2) - 1
            offsets = reach.astype(np.int64) * rng.choice([-1, 1], len(column))
            column[:] = np.clip(anchors + offsets, low, high)
    return points

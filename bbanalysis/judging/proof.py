"""Statements about blocks on a domain that may be too large to enumerate.

A statement is proved by enumeration, by the canonical form or by a counterexample. Otherwise it
rests on a sample, and is estimated.
"""

import operator
from collections.abc import Iterable
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from bbanalysis.canonical import Canonicalizer, Term, TooLarge, implies
from bbanalysis.canonical.dnf import both
from bbanalysis.spaces.regions import is_inside
from bbanalysis.spaces.space import ALL, ESTIMATED, HIGH, LOW, PROVED, Group, ProblemSpace
from xcsgp.language import Condition, Domain, InputRange
from xcsgp.language.bitsets import first_row
from xcsgp.language.points import Points
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import Not

PROBES = 4096
LEAST_WITNESSES = 30  # sampled points that a block must match before anything is estimated of it


class Finding(NamedTuple):
    correct: bool | None
    certainty: str
    counterexample: str = ""


class Prover:
    """Answers questions about a few blocks, and remembers what each of them matches."""

    def __init__(self, space: ProblemSpace) -> None:
        self.space = space
        self._canonicalizer = Canonicalizer(space.domain.inputs, gappy=space.gappy)
        self._bits: dict[str, int] = {}
        self._terms: dict[str, list[Term] | None] = {}

    def matched(self, block: str) -> int:
        if block not in self._bits:
            self._bits[block] = self.space.matched(block)
        return self._bits[block]

    def union(self, blocks: Iterable[str]) -> int:
        return reduce(operator.or_, map(self.matched, blocks), 0)

    def contains(self, outer: str, inner: str) -> str | None:
        """Return how sure it is that `outer` matches all that `inner` does, or None if not."""
        if not is_inside(self.matched(inner), self.matched(outer)):
            return None
        if self.space.certainty == PROVED or _follows(self._form(inner), self._form(outer)):
            return PROVED
        if self.space.exhaustive:
            return self.space.certainty
        return ESTIMATED if self.matched(inner).bit_count() >= LEAST_WITNESSES else None

    def proves(self, block: str, group: Group) -> bool:
        """Tell whether a block's form alone shows that it is correct."""
        terms = self._form(block)
        if not terms or self.space.target is None or group.payoff not in (HIGH, LOW, ALL):
            return False
        wanted, unwanted = self._classes
        if (group.action == 1) == (group.payoff == LOW):
            wanted, unwanted = unwanted, wanted
        return _follows(terms, wanted) or _excludes(terms, unwanted)

    def examine(self, block: str, group: Group) -> Finding:
        """Prove a block correct by its form, or else look for a counterexample inside it."""
        if self.proves(block, group):
            return Finding(True, PROVED)
        near = self.space.at(_probes(self._box(self._form(block))))
        bits = near.matched(block) if near.knows_answers else 0
        if bits and (wrong := bits & ~near.expected(group)):
            return Finding(False, PROVED, near.describe(first_row(wrong)))
        witnesses = bits.bit_count() + self.matched(block).bit_count()
        return Finding(True, ESTIMATED) if witnesses >= LEAST_WITNESSES else Finding(None, "")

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
        for name, low, high, places in self.space.domain.inputs:
            scale = 10**places
            if allowed := bounds.get(name_text(name)):
                low = int(min(high, max(low, allowed.low[0] * scale)))
                high = int(max(low, min(high, allowed.high[0] * scale - (scale == 1))))
            inputs.append(InputRange(name, low, high, places))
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
    near = points[PROBES // 2 :]
    # A row's inputs share their distance, and in half the rows their end, to reach the corners.
    distance, corner = rng.random(len(near)) ** 2, rng.integers(6, size=len(near))
    for column, (_, low, high, _) in zip(near.T, box.inputs, strict=True):
        if high - low > 1:
            ends = np.array([low, high, min(max(0, low), high)])
            anchors = ends[np.where(corner < 3, corner, rng.integers(3, size=len(near)))]
            offsets = rng.uniform(-1, 1, len(near)) * float(high - low) ** distance
            column[:] = np.clip(anchors + offsets.astype(np.int64), low, high)
    return points

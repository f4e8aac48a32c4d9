"""Statements about blocks on a domain that may be too large to enumerate.

A statement is proved by enumeration, by the canonical form, by z3 or by a counterexample.
Otherwise it rests on a sample and on points near the target's boundary, and is estimated.

A block that the sample does not refute is tried on up to 8,192 more points: at the domain's edges,
and on both sides of the target's boundary. Then z3 is asked for a proof or a counterexample. The
same goes for containment and for full coverage. Each counterexample is checked with exact
arithmetic, and counts as one more point of the sample, so no wrong block has a precision of 1.

z3's effort is limited by a count of its steps and never by a clock, so results repeat on any
machine with the same z3. A step takes longer on high degrees and long numbers, so such a question
is allowed fewer. A hard one can still take several seconds. The thriving blocks are always put to
it, and the others, the most frequent first, until a run's budget is spent.

Real inputs take every value in a proof. A block that is wrong only at a point with no decimal
spelling stays `estimated`. A problem of your own has answers only for the sample, so its blocks can
be refuted but not proved. Where even 30 points cannot be found, `correct` is left empty.
"""

import operator
from collections.abc import Iterable
from functools import cache, cached_property, reduce
from typing import NamedTuple

from bbanalysis.canonical import Canonicalizer, Term, TooLarge, implies
from bbanalysis.canonical.dnf import both
from bbanalysis.spaces.regions import is_inside
from bbanalysis.spaces.space import ESTIMATED, PROVED, Group, Space
from xcsgp.language import Condition, Domain
from xcsgp.language.bitsets import first_row
from xcsgp.language.solver import EFFORT, QUESTION_EFFORT, Search, Solver
from xcsgp.language.syntax import Not, all_of, any_of

LEAST_WITNESSES = 30  # sampled points that a block must match before anything is estimated of it
BUDGET = 100 * EFFORT  # of a prover, for the questions that can be done without


class Finding(NamedTuple):
    correct: bool | None
    certainty: str
    counterexample: str = ""


class Prover:
    """Answers questions about a few blocks, and remembers what each of them matches."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.matched = cache(space.matched)
        self._condition = cache(space.condition)
        self._form = cache(self._expand)
        self._near = cache(lambda text: space.boundary.matched(text) if space.boundary else 0)
        self._answers: dict[Condition, Search] = {}

    def union(self, blocks: Iterable[str]) -> int:
        return reduce(operator.or_, map(self.matched, blocks), 0)

    def may_contain(self, outer: str, inner: str) -> bool:
        """Tell whether `outer` seems to match all of `inner` and more."""
        larger, smaller = self.matched(outer), self.matched(inner)
        if not is_inside(smaller, larger):
            return False
        if self.space.exhaustive:
            return 0 != smaller != larger
        near, far = self._near(inner), self._near(outer)
        if not is_inside(near, far):
            return False
        if not (smaller or near):
            return self._follows(inner, outer) and not self._follows(outer, inner)
        if (smaller, near) == (larger, far):
            return self.contains(outer, inner) == PROVED and self.contains(inner, outer) is None
        return True

    def contains(self, outer: str, inner: str) -> str | None:
        """Return how sure it is that `outer` matches all that `inner` does, or None if not."""
        if not is_inside(self.matched(inner), self.matched(outer)):
            return None
        if self.space.certainty == PROVED or self._follows(inner, outer):
            return PROVED
        if self.space.exhaustive:
            return self.space.certainty
        if not is_inside(self._near(inner), self._near(outer)):
            return None
        search = self.find(all_of([self._condition(inner), Not(self._condition(outer))]))
        if search.impossible or search.point:
            return PROVED if search.impossible else None
        return ESTIMATED if self.matched(inner).bit_count() >= LEAST_WITNESSES else None

    def are_equal(self, first: str, second: str) -> bool:
        """Tell whether two conditions are proved to match the same points."""
        return self.contains(first, second) == PROVED == self.contains(second, first)

    def examine(self, block: str, group: Group, needed: bool = True) -> Finding:
        """Judge a block that no sampled point refutes. A `needed` answer ignores the budget."""
        near, bits, region = self.space.boundary, self._near(block), self.space.region(group)
        if near and (wrong := bits & ~near.expected(group)):
            return Finding(False, PROVED, near.describe(first_row(wrong)))
        witnesses = bits.bit_count() + self.matched(block).bit_count()
        if region is not None:
            condition = self._condition(block)
            search = Search(impossible=True)
            if not self._lies_in(condition, region):
                search = self.find(all_of([condition, Not(region)]), needed)
            if search.point:
                return Finding(False, PROVED, search.point.describe(0))
            # A block that matches nothing says nothing.
            if search.impossible and (witnesses or self.find(condition, needed).point):
                return Finding(True, PROVED)
        return Finding(True, ESTIMATED) if witnesses >= LEAST_WITNESSES else Finding(None, "")

    def covers(self, blocks: Iterable[str], group: Group | None, needed: bool = True) -> Finding:
        """Decide whether blocks match all of a group's points, or all points, as a sample says."""
        if self.space.exhaustive:
            return Finding(True, self.space.certainty)
        blocks, near = list(blocks), self.space.boundary
        if near:
            wanted = near.everything if group is None else near.expected(group)
            if missed := wanted & ~reduce(operator.or_, map(self._near, blocks), 0):
                return Finding(False, PROVED, near.describe(first_row(missed)))
        region = all_of([]) if group is None else self.space.region(group)
        if region is None:
            return Finding(True, ESTIMATED)
        search = self.find(all_of([region, Not(any_of(map(self._condition, blocks)))]), needed)
        if search.point:
            return Finding(False, PROVED, search.point.describe(0))
        return Finding(True, PROVED if search.impossible else ESTIMATED)

    def find(self, condition: Condition, needed: bool = False) -> Search:
        if condition not in self._answers:
            spent = self._solver.spent + QUESTION_EFFORT * len(self._answers)
            if spent > BUDGET and not needed:
                return Search()
            self._answers[condition] = self._solver.find(condition)
        return self._answers[condition]

    @cached_property
    def _solver(self) -> Solver:
        return Solver(Domain(self.space.ranges))

    @cached_property
    def _canonicalizer(self) -> Canonicalizer:
        return Canonicalizer(self.space.ranges, gappy=self.space.gappy)

    def _follows(self, premise: str, conclusion: str) -> bool:
        return _implies(*(self._form(self._condition(text)) for text in (premise, conclusion)))

    def _lies_in(self, condition: Condition, region: Condition) -> bool:
        terms = self._form(condition)
        if terms is None or _implies(terms, self._form(region)):
            return terms is not None
        outside = self._form(Not(region))
        return outside is not None and all(both(a, b) is None for a in terms for b in outside)

    def _expand(self, condition: Condition) -> list[Term] | None:
        try:
            return self._canonicalizer.terms_of(condition)
        except TooLarge:
            return None


def _implies(premise: list[Term] | None, conclusion: list[Term] | None) -> bool:
    if premise is None or conclusion is None:
        return False
    return all(any(implies(term, other) for other in conclusion) for term in premise)

"""Random sketches, and changes to one, at the scale of some observations."""

import math

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.schema import Observations, Schema
from xcsgp.learners.agents.contest.sketch import (
    Clause,
    Sketch,
    Spans,
    Sum,
    Term,
    features,
    spreads_of,
    values_of,
)

MOST_RULES, FIRST_RULES = 12, 4
NEW_SENSORS, NEW_PRODUCTS = 10, 3  # that widening adds to a sum, at most
NODES = 4  # that a weighted sensor takes in a condition. A product takes two more.


class Breeder:
    def __init__(
        self,
        schema: Schema,
        actions: int,
        spans: Spans,
        max_nodes: int,
        rng: np.random.Generator,
    ) -> None:
        self.schema, self.actions, self.spans = schema, actions, spans
        self.max_nodes, self.rng = max_nodes, rng

    def random(self, seen: Observations) -> Sketch:
        if self.spans:
            heads = [self._head(seen) for _ in range(1 + self._pick(2))]
        else:
            count = 2 + self._pick(max(min(self.actions, FIRST_RULES) - 1, 1))
            heads = self.rng.permutation(self.actions)[:count].tolist()
        clauses = [Clause((self._sum(seen),), head) for head in heads[:-1]]
        return Sketch((*clauses, Clause((), heads[-1])), self.schema, self.spans)

    def filled(self, sketch: Sketch, seen: Observations, rules: int) -> Sketch:
        """Add narrow rules until there are so many. Actions that no rule takes come first."""
        clauses = list(sketch.clauses)
        while len(clauses) < rules:
            unused = [a for a in range(self.actions) if all(c.head != a for c in clauses)]
            head = (
                unused[self._pick(len(unused))] if unused and not self.spans else self._head(seen)
            )
            clauses.insert(self._pick(len(clauses)), Clause((self._test(seen, 0.15),), head))
        return sketch.with_clauses(clauses)

    def mutated(self, sketch: Sketch, seen: Observations) -> Sketch:
        clauses, deciding, luck = list(sketch.clauses), sketch.deciding(seen), self.rng.random()
        tests = [use for use in sketch.uses if use.control is None]
        is_full = len(clauses) >= MOST_RULES
        if sketch.uses and (luck < 0.3 or is_full):
            return self.tweaked(sketch, seen)
        if tests and luck < 0.45:  # a rule gets one more test
            place = self._pick(len(clauses) - 1)
            test = self._test(_some(seen, deciding == place), self.rng.uniform(0.6, 0.97))
            clauses[place] = clauses[place]._replace(tests=(*clauses[place].tests, test))
        elif tests and luck < 0.65 and not is_full:  # the clear cases of a test move forward
            total, rule, *_ = tests[self._pick(len(tests))]
            place, sign = self._pick(rule + 1), self.rng.choice([-1, 1])
            source = rule if sign > 0 else int(self.rng.integers(rule + 1, len(clauses)))
            total = {term: float(sign * weight) for term, weight in total.items()}
            test = _cut(total, _some(seen, deciding >= place), self.rng.uniform(0.03, 0.5))
            clauses.insert(place, Clause((test,), clauses[source].head))
        elif not is_full:  # a new rule
            offered = _some(seen, deciding >= (place := self._pick(len(clauses))))
            test = self._test(offered, self.rng.uniform(0.03, 0.5))
            taken = sketch.deciding(_some(offered, values_of(test, offered) > 0))
            usual = clauses[int(np.bincount(taken).argmax())].head
            clauses.insert(place, Clause((test,), self._head(offered, usual)))
        return sketch.with_clauses(clauses)

    def tweaked(self, sketch: Sketch, seen: Observations) -> Sketch:
        """Change one weight, of a term that may be new, by anything from a little to a lot."""
        use = sketch.uses[place := self._pick(len(sketch.uses))]
        total, term = dict(use.total), self._term(seen, int(self.rng.choice([0, 1, 1, 2])))
        column = features([term], seen)[:, 0]
        spread = float(spreads_of(column)) if term else 1.0
        size = use.scale(seen) * 10 ** self.rng.uniform(-1.5, 0)
        change = self.rng.normal() * size / spread
        total[term] = total.get(term, 0.0) + change
        total[()] -= change * float(self.rng.choice(column)) * bool(term)
        return sketch.with_sum(place, total)

    def widened(self, sketch: Sketch, seen: Observations, with_products: bool) -> Sketch:
        """Give each sum more terms, with weights of 0, as far as its condition has room."""
        sums = []
        for total, rule, control, *_ in sketch.uses:
            sensors = self._sensors(seen)[:NEW_SENSORS]
            terms: list[Term] = [(place,) for place in sensors]
            terms += (self._term(seen, 2) for _ in range(NEW_PRODUCTS * with_products))
            clause, wider = sketch.clauses[rule], dict(total)
            room = (self.max_nodes + 1) // len((*clause.tests, *clause.fixed) or [0])
            for term in terms:
                nodes = sum(NODES + 2 * (len(each) - 1) for each in {*wider, term} if each)
                if control is not None or nodes <= room:
                    wider.setdefault(term, 0.0)
            sums.append(wider)
        return sketch.with_sums(sums)

    def _head(
        self, seen: Observations, usual: int | tuple[Sum, ...] | None = None
    ) -> int | tuple[Sum, ...]:
        """Another action than the usual one. Usual formulas may stay, since tuning parts them."""
        if isinstance(usual, int):
            return (usual + 1 + self._pick(max(self.actions - 1, 1))) % self.actions
        if not self.spans:
            return self._pick(self.actions)
        if usual and self.rng.random() < 0.4:
            return usual
        controls = []
        for middle, reach in self.spans:
            gain = reach * float(self.rng.choice([0.3, 1, 3]))
            controls.append({term: gain * weight for term, weight in self._sum(seen).items()})
            controls[-1][()] += middle
        return tuple(controls)

    def _sum(self, seen: Observations) -> Sum:
        """Return one sensor or two, weighted so that the sum's spread is about 1."""
        count = 1 + self._pick(2) * (self.max_nodes >= 2 * NODES - 1)
        terms = [(place,) for place in sorted(self._sensors(seen)[:count])]
        weights = self.rng.choice([-1, 1], len(terms)) * self.rng.lognormal(0, 0.5, len(terms))
        weights /= spreads_of(features(terms, seen))
        total: Sum = {(): 0.0, **dict(zip(terms, weights.tolist(), strict=True))}
        values = values_of(total, seen)
        # Where a quantity takes both signs, its sign is often what matters.
        if not (values.min() < 0 < values.max() and self.rng.random() < 0.6):
            total[()] = -float(self.rng.choice(values)) if np.ptp(values) else self.rng.normal()
        return total

    def _test(self, seen: Observations, share: float) -> Sum:
        return _cut(self._sum(seen), seen, share)

    def _sensors(self, seen: Observations) -> list[int]:
        """Shuffle the sensors. Those that do not vary come last."""
        order = self.rng.permutation(len(self.schema))
        return list(order[np.argsort(np.ptp(seen, axis=0)[order] == 0, kind="stable")].tolist())

    def _term(self, seen: Observations, degree: int) -> Term:
        return tuple(sorted(self._sensors(seen)[0] for _ in range(degree)))

    def _pick(self, count: int) -> int:
        return int(self.rng.integers(count))


def _cut(total: Sum, seen: Observations, share: float) -> Sum:
    """Set a sum's constant midway between two of its values, so that a share of them is above 0."""
    values = np.sort(values_of(total | {(): 0.0}, seen))
    distinct = np.unique(values)
    over = np.searchsorted(distinct, values[math.floor((1 - share) * len(values))])
    over = min(max(int(over), 1), len(distinct) - 1)
    return total | {(): -float(distinct[over - 1] + distinct[over]) / 2}


def _some(seen: Observations, rows: NDArray[np.bool_]) -> Observations:
    return seen[rows] if rows.any() else seen

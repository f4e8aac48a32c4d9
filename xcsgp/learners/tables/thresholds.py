"""Move the thresholds of given rules, and weigh their sums anew. No comparison comes or goes."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from xcsgp.data.column import Column
from xcsgp.data.table import Table
from xcsgp.language import Condition, input_names
from xcsgp.language.evaluator import Matcher, approximate
from xcsgp.language.functions import Floats
from xcsgp.language.sums import addends
from xcsgp.language.syntax import (
    MIRRORED,
    OPPOSITE,
    Comparison,
    Expression,
    Input,
    all_of,
    operands_of,
)
from xcsgp.learners.tables.coefficients import GivenSum
from xcsgp.rules import Rule, RuleList
from xcsgp.search.classes.scorecards import RIDGE
from xcsgp.search.clock import Clock
from xcsgp.search.drafts import Conjunction, Descent, Draft
from xcsgp.search.ladders import ColumnLadder, ladder_of
from xcsgp.search.objectives.base import Objective, Places
from xcsgp.search.proposals import Aim, Proposer
from xcsgp.search.quantities import Cut, Flags, Quantity
from xcsgp.search.terms.responses import Chances

MOST_PASSES = 5
WORTH = 1.0  # bits, that a change must save


class Loss(NamedTuple):
    bits: float
    harm: float
    """What no change may add to, whatever it saves."""


def as_threshold(part: Condition) -> Comparison | None:
    """Return a comparison with its constant on the right, if it has one that can move."""
    if not isinstance(part, Comparison) or part.operator in ("=", "!="):
        return None
    if not input_names(part.left):
        part = Comparison(MIRRORED[part.operator], part.right, part.left)
    return part if input_names(part.left) and not input_names(part.right) else None


class Tuner:
    def __init__(self, table: Table, objective: Objective, loss: Callable[[Places], Loss]) -> None:
        """`loss` is given the rule that decides each row. The objective only proposes cuts."""
        self.table, self.objective, self.loss = table, objective, loss
        self.columns = table.exact
        self.holds = Matcher(self.columns, len(table))
        self.proposer = Proposer(objective, [], None, Clock(), np.random.default_rng(0))

    def tuned(self, rules: RuleList) -> RuleList:
        """Move one threshold at a time, until none moves."""
        for _ in range(MOST_PASSES):
            before = rules
            for place, spot, _ in _thresholds(before):
                rules = self._with_best_cut(rules, place, spot)
            if rules == before:
                break
        return rules

    def with_refitted_sums(self, rules: RuleList) -> RuleList:
        """Weigh each sum to tell its first rule's class from the others, if that does better."""
        for subject in dict.fromkeys(test.left for *_, test in _thresholds(rules)):
            if sum(bool(factors) for _, factors in addends(subject)) > 1:
                trial = self.tuned(self._with_refitted_sum(rules, subject))
                old, new = (self.loss(self._deciding(each)) for each in (rules, trial))
                rules = trial if new.harm <= old.harm and new.bits < old.bits - WORTH else rules
        return rules

    def _with_best_cut(self, rules: RuleList, place: int, spot: int) -> RuleList:
        test = next(t for *at, t in _thresholds(rules) if at == [place, spot])
        ladder = self._ladder(test.left)
        numbers = self._values(test.left) if ladder.column.holds_numbers else None
        quantity = Quantity(test.left, ladder.ranks, numbers=numbers)
        if not quantity.cuts:
            return rules
        draft = Draft(self.objective, tuple(_any_rule(self.holds(c)) for c, _ in rules[:-1]))
        others, within = draft.without(place), self._beside(rules, place, spot)
        found = self.proposer.best_cut_of(quantity, Aim.at(others, place), _any_rule(within))
        now, is_above = self.loss(draft.deciding), test.operator[0] == ">"
        # The scan may prefer the other side of a cut, so some cuts are tried on this side too.
        bits = {}
        for cut in {*quantity.coarse_cuts.tolist(), *([found[1].place] if found else [])}:
            rule = _any_rule(within & Cut(quantity, cut, is_above).rows)
            loss = self.loss(others.inserted(place, rule).deciding)
            if loss.harm <= now.harm and loss.bits < now.bits - WORTH:
                bits[cut] = loss.bits + quantity.prices[cut]
        if not bits:
            return rules
        best = min(bits, key=bits.__getitem__)
        return _with_part(rules, place, spot, _at(test, ladder, best))

    def _with_refitted_sum(self, rules: RuleList, subject: Expression) -> RuleList:
        uses = [each for each in _thresholds(rules) if each[2].left == subject]
        place, spot, first = uses[0]
        known = ~np.isnan(self._values(subject))
        rows = known & self._beside(rules, place, spot) & (self._deciding(rules) >= place)
        wanted = (self.table.labels[rows] == rules[place].head) == (first.operator[0] == ">")
        if wanted.all() or not wanted.any():
            return rules
        given = GivenSum(addends(subject), lambda term: self._values(term)[rows])
        nothing = np.zeros(len(wanted))
        found = given.fitted(
            Chances(1.0 * wanted, self.objective.weights[rows], nothing, RIDGE), nothing
        )
        if not found.spreads.any():
            return rules
        # The strongest term keeps the size of its weight, so that the sum stays in its units.
        strongest = int(found.spreads.argmax())
        weight = (given.terms[given.free[strongest]][0] or 1) * given.units[strongest]
        unit = abs(found.beta[strongest] / float(weight))
        scaled = found._replace(beta=found.beta / unit, covariance=found.covariance / unit**2)
        new = given.with_constant(given.rounded(scaled)[0], Fraction(0))
        if (ladder := self._ladder(new)).rungs < 1:
            return rules
        ranks = np.sort(ladder.ranks[known])
        for place, spot, test in uses:  # each keeps as many rows below it
            below = np.count_nonzero(self.holds(test)[known] == (test.operator[0] == "<"))
            cut = min(int(ranks[max(int(below) - 1, 0)]), ladder.rungs - 1)
            rules = _with_part(rules, place, spot, _at(test._replace(left=new), ladder, cut))
        return rules

    def _beside(self, rules: RuleList, place: int, spot: int) -> Flags:
        parts = operands_of(rules[place].condition, "AND")
        return self.holds(all_of(parts[:spot] + parts[spot + 1 :]))

    def _deciding(self, rules: RuleList) -> Any:
        return rules.deciding_by(self.holds).astype(np.int32)

    def _values(self, subject: Expression) -> Floats:
        return approximate(subject, self.columns, len(self.table))

    def _ladder(self, subject: Expression) -> ColumnLadder:
        if isinstance(subject, Input):
            return ladder_of(self.columns.columns[subject.name], self.table.cells[subject.name])
        values = self._values(subject)
        if (np.nan_to_num(values) % 1).any():  # then no constant may lie on one of the values
            return ladder_of(Column(name="value", kind="decimal", single=True), values)
        return ladder_of(Column(name="value"), values)


def _thresholds(rules: RuleList) -> Iterator[tuple[int, int, Comparison]]:
    """Yield each threshold, after the place of its rule and its own place in that."""
    for place, rule in enumerate(rules):
        for spot, part in enumerate(operands_of(rule.condition, "AND")):
            if test := as_threshold(part):
                yield place, spot, test


def _at(test: Comparison, ladder: ColumnLadder, cut: int) -> Comparison:
    sign, _, bound = ladder.between(cut, cut + 1)
    return Comparison(sign if test.operator[0] == ">" else OPPOSITE[sign], test.left, bound)


def _with_part(rules: RuleList, place: int, spot: int, part: Comparison) -> RuleList:
    parts = operands_of(rules[place].condition, "AND")
    rule = Rule(all_of([*parts[:spot], part, *parts[spot + 1 :]]), rules[place].head)
    return RuleList([*rules[:place], rule, *rules[place + 1 :]])


def _any_rule(rows: Flags) -> Conjunction:
    """A given condition need not be made of the search's cuts, so only its rows are known."""
    return Conjunction((), rows, Descent(), 0.0, {})

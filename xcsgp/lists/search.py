"""Search for the list that takes fewest bits, and for the best smaller and larger ones."""

import math
from dataclasses import replace

import numpy as np

from xcsgp.lists.front import MISTAKE_BITS, SMALL_SIZES, Found, front_of
from xcsgp.lists.growing import covered, with_new_rule
from xcsgp.lists.interactions import with_interaction
from xcsgp.lists.judge import Judge
from xcsgp.lists.ordering import peeled
from xcsgp.lists.proposals import Proposer
from xcsgp.lists.revising import Reviser
from xcsgp.lists.rule_list import RuleList
from xcsgp.lists.staircase import staircases

WORK, USUAL_ROWS, FEWEST_ROWS = 5e8, 3000, 600  # it grows with the root of rows times classes
LEAST_EFFORT = 0.1
RESTARTS = 6  # that may fail in a row
INTERACTIONS = 3
STEP_MARGIN = 2.0  # bits for each further comparison, by which a searched list must beat steps
STRICTER = 3, 10  # times the price of a term, for the shorter sums of the front


class ListSearch:
    def __init__(self, proposer: Proposer, judge: Judge, effort: float) -> None:
        self.proposer, self.judge, self.sample = proposer, judge, proposer.sample
        self.clock, self.rng, self.nothing = proposer.clock, proposer.rng, RuleList(self.sample)
        size = max(len(self.sample.labels), FEWEST_ROWS) * (self.sample.classes - 1) / USUAL_ROWS
        self.work = WORK * max(effort, LEAST_EFFORT) * math.sqrt(size)
        self.restarts = math.ceil(RESTARTS * effort)
        self.seen: dict[int, RuleList] = {}
        """The best list of each size."""

    def run(self) -> Found:
        if not (self.proposer.quantities and self.judge.rules and self.judge.nodes >= 3):
            return Found(self.nothing, [self.nothing])
        proposer, judge, chosen = self.proposer, self.judge, self._searched()
        steps = min(staircases(proposer, judge), key=lambda s: s.bits(judge), default=None)
        fits = [(rules.label_bits.sum(), rules) for rules in self.seen.values()]
        if steps:  # a curve's slope and height are paid for, as a rule's chances are
            rows = self.sample.weights.sum() / self.sample.unit
            fits.append((steps.label_bits + math.log2(rows), steps.lists[0]))
        margin = STEP_MARGIN * max(len(chosen.cuts) - 1, 0)
        if steps and steps.bits(judge) < judge.bits(chosen) + margin:
            shorter = [each for times in STRICTER for each in staircases(proposer, judge, times)]
            chosen, others = steps.lists[-1], [s.lists[0] for s in (steps, *shorter)]
        else:
            chosen, others = self._polished(chosen), []
        if not chosen.rules or not any(self._is_evident(*each) for each in fits):
            return Found(self.nothing, [self.nothing])
        return front_of(peeled(chosen), [*others, *self._other_sizes(chosen)])

    def _is_evident(self, label_bits: float, rules: RuleList) -> bool:
        """Unless some list pays, with no discount for sums or classes, the answer is TRUE alone."""
        bits = label_bits + rules.naming_bits + rules.rule_bits / self.sample.share
        bits += sum(each.bits for each in rules.quantities if each.terms)
        return bool(rules.rules) and bits < self.nothing.label_bits[0]

    def improved(self, rules: RuleList, judge: Judge, patience: int = 2) -> RuleList:
        """Add and revise rules, until `patience` rounds in a row gain nothing."""
        reviser, fruitless = Reviser(self.proposer, judge), 0
        while fruitless < patience:
            before = judge.bits(rules)
            for _ in range(max(3, len(rules.rules) // 2, self.sample.classes)):
                if len(rules.rules) < judge.rules and len(rules.cuts) < judge.size:
                    rules = self._noted(self._with_new_rule(rules, reviser))
            for place in reversed(range(len(rules.rules))):
                rules = reviser.with_revised_rule(rules, place)
            for quantity in rules.quantities:
                rules = reviser.with_refitted_quantity(rules, quantity)
            for quantity in rules.quantities:
                rules = reviser.with_simpler_sum(rules, quantity)
            rules = self._noted(judge.best(rules, peeled(rules)))
            fruitless = 0 if judge.bits(rules) < before - 0.5 else fruitless + 1
            if self.clock.is_late:
                break
        return rules

    def _with_new_rule(self, rules: RuleList, reviser: Reviser) -> RuleList:
        judge = reviser.judge
        if not (grown := with_new_rule(rules, self.proposer, judge)):
            return rules
        trial, place = grown
        saved = rules.label_bits.sum() - trial.label_bits.sum()
        if judge.bits(trial) < judge.bits(rules) + saved:  # it earns at least half its price
            trial = reviser.with_revised_rule(trial, place)
        return judge.best(rules, trial)

    def _searched(self) -> RuleList:
        """Plain comparisons come first, since a sum that nearly fits is hard to undo."""
        judge, proposer, best = self.judge, self.proposer, self.nothing
        proposer.is_plain = True
        for is_covering in (False, True):
            self.clock.allow(0.15 * self.work)
            start = covered(self.nothing, proposer, judge) if is_covering else self.nothing
            best = judge.best(best, self.improved(start, judge))
        for _ in range(INTERACTIONS):
            seeded, before = with_interaction(best, proposer), best
            self.clock.allow(0.15 * self.work)
            if not seeded or (best := judge.best(best, self.improved(seeded, judge))) is before:
                break
        proposer.is_plain = False
        self.clock.allow(self.work)
        if proposer.fitter or any(each.is_arithmetic for each in proposer.quantities):
            best = judge.best(best, self.improved(self.nothing, judge))
        fruitless = 0
        while fruitless < self.restarts and not self.clock.is_late:
            share, count = self.rng.choice([0.15, 0.3, 1.0], p=[0.4, 0.3, 0.3]), len(best.rules)
            kept = np.sort(self.rng.permutation(count)[math.ceil(share * count) :])
            start = RuleList(self.sample, tuple(best.rules[k] for k in kept))
            start = covered(start, proposer, judge) if self.rng.random() < 0.5 else start
            trial = self.improved(start, judge)
            fruitless = 0 if judge.bits(trial) < judge.bits(best) - 0.5 else fruitless + 1
            best = judge.best(best, trial)
        return best

    def _polished(self, rules: RuleList) -> RuleList:
        """Where rules are limited or classes weighed, the likelihood alone misplaces the cuts."""
        if len(rules.rules) == self.judge.rules:
            judge = replace(self.judge, mistake_bits=MISTAKE_BITS, size=rules.size)
            self.clock.allow(0.2 * self.work)
            return self.improved(rules, judge)
        reviser = Reviser(self.proposer, replace(self.judge, mistake_bits=MISTAKE_BITS))
        for place in range(len(rules.rules) if np.ptp(self.sample.costs) else 0):
            rules = reviser.with_tuned_constants(rules, place)
        return rules

    def _other_sizes(self, chosen: RuleList) -> list[RuleList]:
        """Return small plain lists, a larger one at half the price, and all that were seen."""
        lists, self.proposer.is_plain = [self.nothing], True
        for size in (size for size in SMALL_SIZES if size < chosen.size):
            judge = replace(self.judge, size=size, mistake_bits=MISTAKE_BITS)
            self.clock.allow(0.03 * self.work)
            lists.append(self.improved(judge.best(lists[-1], *self.seen.values()), judge, 1))
        self.proposer.is_plain = False
        self.clock.allow(0.1 * self.work)
        lists.append(self.improved(chosen, replace(self.judge, leniency=0.5), 1))
        return [*lists, *self.seen.values()]

    def _noted(self, rules: RuleList) -> RuleList:
        known = self.seen.get(rules.size, rules)
        if len(rules.rules) <= self.judge.rules:
            self.seen[rules.size] = self.judge.best(known, rules)
        return rules

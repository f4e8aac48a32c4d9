"""Search for the list that takes fewest bits."""

import math
from bisect import bisect_left
from collections.abc import Iterable

import numpy as np

from xcsgp.search.drafts import Conjunction, Draft
from xcsgp.search.growing import with_new_rule
from xcsgp.search.judge import Judge
from xcsgp.search.ordering import peeled
from xcsgp.search.proposals import Aim, Proposer
from xcsgp.search.revising import Reviser

SIZES = 1, 2, 3, 4, 6, 8, 12, *(size << power for power in range(10) for size in (16, 24))
RESTARTS = 10  # that may fail in a row, at an effort of 1
MOST_REVISED = 64  # rules in one round, since each costs more as the list grows
WORTH = 0.5  # bits, that count as progress


class ListSearch:
    patience = 1
    """How many rounds in a row may gain nothing, before a list counts as improved."""
    return_weight = 0.0
    """How many more failures a restart from no rules counts as, if it ends at the best list."""

    def __init__(self, proposer: Proposer, judge: Judge, effort: float) -> None:
        self.proposer, self.judge, self.objective = proposer, judge, proposer.objective
        self.clock, self.rng, self.nothing = proposer.clock, proposer.rng, Draft(self.objective)
        self.restarts = RESTARTS * effort
        self.seen = {0: self.nothing}
        """The best list of each size."""

    @property
    def kept(self) -> list[Draft]:
        """The best list within each step of SIZES, the best of all first."""
        kept: dict[int, Draft] = {}
        for draft in sorted(self.seen.values(), key=self.judge.bits):
            if np.bincount(draft.deciding, minlength=len(draft.costs)).all():  # no rule is idle
                kept.setdefault(bisect_left((0, *SIZES), draft.size), draft)
        return list(kept.values())

    def seeded(self, draft: Draft, rules: Iterable[Conjunction]) -> Draft:
        """Put each of some given rules first in a list, if that shortens it."""
        for rule in rules:
            draft = self.judge.best(draft, *self.judge.placed(Aim.at(draft, 0), [rule]))
        return draft

    def restarted(self, best: Draft, judge: Judge) -> Draft:
        """Improve a list. Then drop some rules and retry, while that gains and there is time."""
        best, fruitless = self.improved(best, judge, patience=1), 0.0
        while fruitless < self.restarts and not self.clock.is_late:
            trial = self.improved(start := self.ruined(best, judge), judge)
            gain = judge.bits(best) - judge.bits(trial)
            fruitless = 0 if gain > WORTH else fruitless + 1
            if abs(gain) <= WORTH:  # where starts far apart end alike, there is little else to find
                fruitless += self.return_weight * _share_lost(best, start)
            best = judge.best(trial, best)
        return best

    def ruined(self, draft: Draft, judge: Judge) -> Draft:
        """Return a list to start again from: this one without a few, some or all of its rules."""
        share, count = self.rng.choice([0.15, 0.3, 1.0], p=[0.4, 0.3, 0.3]), len(draft.rules)
        kept = np.sort(self.rng.permutation(count)[math.ceil(share * count) :])
        return Draft(self.objective, tuple(draft.rules[k] for k in kept))

    def improved(self, draft: Draft, judge: Judge, patience: int = 0) -> Draft:
        """Add and revise rules, until some rounds in a row gain nothing."""
        reviser, fruitless = Reviser(self.proposer, judge), 0
        while fruitless < (patience or self.patience):
            before = judge.bits(draft)
            for _ in range(max(3, min(len(draft.rules), MOST_REVISED) // 2, self.objective.kinds)):
                if len(draft.rules) < judge.rules and len(draft.cuts) < judge.size:
                    draft = self.noted(self._with_new_rule(draft, reviser))
            if self.is_given_up(draft, judge):
                break
            for place in self._places_to_revise(len(draft.rules)):
                draft = reviser.with_revised_rule(draft, place)
            for quantity in draft.quantities:
                draft = reviser.with_refitted_quantity(draft, quantity)
            for quantity in draft.quantities:
                draft = reviser.with_simpler_sum(draft, quantity)
            draft = self.noted(judge.best(draft, peeled(draft)))
            fruitless = 0 if judge.bits(draft) < before - WORTH else fruitless + 1
            if self.clock.is_late or self.is_known(draft, judge):
                break
        return draft

    def is_given_up(self, draft: Draft, judge: Judge) -> bool:
        """Tell whether a list is not worth revising, once its round's new rules are in."""
        return False

    def is_known(self, draft: Draft, judge: Judge) -> bool:
        """Tell whether more rounds on a list would only repeat earlier ones."""
        return False

    def noted(self, draft: Draft) -> Draft:
        if len(draft.rules) <= self.judge.rules:
            self.seen[draft.size] = self.judge.best(self.seen.get(draft.size, draft), draft)
        return draft

    def _places_to_revise(self, rules: int) -> list[int]:
        """Return all, or some in a long list. The last comes first, as a rule may be dropped."""
        places = range(rules) if rules <= MOST_REVISED else self.rng.permutation(rules).tolist()
        return sorted(places[:MOST_REVISED], reverse=True)

    def _with_new_rule(self, draft: Draft, reviser: Reviser) -> Draft:
        judge = reviser.judge
        if not (grown := with_new_rule(draft, self.proposer, judge)):
            return draft
        trial, place = grown
        # A rule is worth revising if it earns at least half its price.
        if judge.bits(trial) < judge.bits(draft) + draft.cost - trial.cost:
            trial = reviser.with_revised_rule(trial, place)
        return judge.best(draft, trial)


def _share_lost(draft: Draft, start: Draft) -> float:
    """Return the share of a list's rules that another list lacks."""
    lost = {rule.cuts for rule in draft.rules} - {rule.cuts for rule in start.rules}
    return len(lost) / len(draft.rules) if draft.rules else 0.0

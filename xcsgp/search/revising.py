"""Revise the rules that a list has."""

from collections.abc import Iterable

import numpy as np

from xcsgp.search.drafts import Conjunction, Draft
from xcsgp.search.judge import Judge
from xcsgp.search.proposals import Aim, Proposer
from xcsgp.search.quantities import Cut, Floats, Quantity
from xcsgp.search.sums import Request

P_FIT = 0.5  # that a sum is fitted in place of a plain comparison; a sum is always refitted
P_MOVE = 0.3
PLAIN_WEIGHT, WIDE_STRICTNESS, WIDE_RIDGE = 3, 0.1, 0.3


class Reviser:
    def __init__(self, proposer: Proposer, judge: Judge) -> None:
        self.proposer, self.judge = proposer, judge
        self.objective, self.rng = proposer.objective, proposer.rng

    def with_revised_rule(self, draft: Draft, place: int) -> Draft:
        """Replace, drop and add comparisons; then try the rule elsewhere, and do without it."""
        proposer, judge, others = self.proposer, self.judge, draft.without(place)
        cuts = draft.rules[place].cuts
        for old in [*(cuts[k] for k in self.rng.permutation(len(cuts))), None]:
            rest = draft.rules[place].without(old, self.objective)
            if not old and (len(rest.cuts) == judge.cuts or len(draft.cuts) >= judge.size):
                break
            aim, start, fitted = judge.aim(draft, place, others), old and old.quantity, None
            if proposer.fitter and ((start and start.terms) or self.rng.random() < P_FIT):
                gains, room = _gains(draft, place, others), judge.nodes - rest.nodes - 1
                rows = rest.rows & aim.stakes.open_rows
                fitted = proposer.fitted(gains, rows, start, others, room)
            found = proposer.proposals(aim, rest, [start, fitted])
            choices = [rest.cuts] * bool(old and rest.cuts)
            choices += [(*rest.cuts, cut) for _, cut in found if cut != old]
            draft = judge.best(draft, *self._placed(aim, choices, draft.rules[place]))
        if others.rules and self.rng.random() < P_MOVE:
            rule, last = draft.rules[place], len(others.rules)
            fewer = [rule.cuts, *([c for c in rule.cuts if c != old] for old in rule.cuts)]
            near = min(max(place + (-1, 1)[self.rng.integers(2)], 0), last)
            for to in (near, int(self.rng.integers(last + 1))):
                trials = self._placed(Aim.at(others, to), filter(None, fewer), rule)
                draft = judge.best(draft, *trials)
        return judge.best(others, draft)

    def with_tuned_constants(self, draft: Draft, place: int, only: Quantity | None = None) -> Draft:
        others = draft.without(place)
        for old in draft.rules[place].cuts:
            if old.quantity.cuts > 1 and only in (None, old.quantity):
                rest = draft.rules[place].without(old, self.objective)
                aim = self.judge.aim(draft, place, others)
                found = self.proposer.best_cut_of(old.quantity, aim, rest)
                choices = [(*rest.cuts, found[1])] if found and found[1] != old else []
                draft = self.judge.best(draft, *self._placed(aim, choices, draft.rules[place]))
        return draft

    def with_refitted_quantity(self, draft: Draft, old: Quantity) -> Draft:
        """Fit one sum for all the comparisons that share a quantity: none could pay alone."""
        uses = [
            (k, cut) for k, r in enumerate(draft.rules) for cut in r.cuts if cut.quantity is old
        ]
        if old.is_test or len(uses) < 2:
            return draft
        place, middle, objective = uses[0][0], uses[len(uses) // 2][1].rows, self.objective
        kept = (cut for cut in draft.rules[place].cuts if cut.quantity is not old)
        rows = Conjunction.of(kept, objective).rows & (draft.deciding >= place)
        # The rows are parted at the middle cut, as if by two rules. A third takes the others.
        sides = np.where(rows, middle, np.int32(2))
        totals, _ = objective.tally(objective.cells(sides), 3)
        gains = objective.losses(totals, 0 * sides) - objective.losses(totals, 0 * sides + 1)
        new = self.proposer.fitted(gains, rows, old, draft, self.judge.nodes)
        return self.judge.best(draft, self._substituted(draft, old, new)) if new else draft

    def with_simpler_sum(self, draft: Draft, old: Quantity) -> Draft:
        while old.terms and self.proposer.fitter:
            trials = {
                self._substituted(draft, old, q): q for q in self.proposer.fitter.simpler(old)
            }
            if (best := self.judge.best(draft, *trials)) is draft:
                break
            draft, old = best, trials[best]
        return draft

    def with_a_plainer_quantity(self, draft: Draft, old: Quantity) -> Draft:
        """Take a column, or a simpler formula or sum, for arithmetic that fits no better.

        The prices alone may not, since some sum always has rounder constants by luck.
        """
        cheaper = (q for q in self.proposer.quantities if q.bits < old.bits and not q.is_test)
        plainer = [each for each in cheaper if old.is_arithmetic and each.columns <= old.columns]
        plainer += self.proposer.fitter.simpler(old) if self.proposer.fitter and old.terms else []
        for new in sorted(plainer, key=lambda each: each.bits):
            trial = self._substituted(draft, old, new)
            if trial is not draft and trial.cost <= draft.cost + 1e-6:
                return trial
        return draft

    def with_wider_margins(self, draft: Draft, place: int) -> Draft:
        """Refit a rule's sums with all the terms that help, wherever that fits the rows as well.

        Where classes lie apart, a short sum can part the rows and still pass close to them.
        """
        others, fitter = draft.without(place), self.proposer.fitter
        aim = Aim.at(others, place)
        for old in draft.rules[place].cuts:
            terms = old.quantity.terms
            # A plain comparison, or a sum with small whole weights, may well be the very truth.
            if not fitter or max(map(abs, terms.values()), default=0) <= PLAIN_WEIGHT:
                continue
            rest = draft.rules[place].without(old, self.objective)
            gains = _gains(draft, place, others)
            rows = np.flatnonzero(rest.rows & aim.stakes.open_rows & (abs(gains) > 1))
            if len(np.unique(gains[rows] > 0)) < 2:
                continue
            signed = np.sign(gains[rows]) * self.objective.weights[rows]
            request = Request(rows, signed, draft, self.judge.nodes, WIDE_STRICTNESS, WIDE_RIDGE)
            offered = fitter.offered(any(len(term) > 1 for term in terms))
            new = fitter.fit(request, offered, old.quantity)
            if (
                new
                and new.columns <= draft.columns
                and (found := self.proposer.best_cut_of(new, aim, rest))
            ):
                for trial in self._placed(aim, [(*rest.cuts, found[1])], draft.rules[place]):
                    if trial.cost < draft.cost + 1:
                        draft = trial
        return draft

    def _substituted(self, draft: Draft, old: Quantity, new: Quantity) -> Draft:
        """Cut a new quantity at the ranks where an old one was cut, and then tune the constants."""
        uses = [k for k, r in enumerate(draft.rules) if any(c.quantity is old for c in r.cuts)]
        known = (draft.deciding >= min(uses, default=np.inf)) & ~np.isnan(old.values + new.values)
        if new is old or not known.any():
            return draft
        was, now = old.values[known], new.values[known]
        rising = bool((was - np.median(was)) @ (now - now.mean()) >= 0)
        ranked, bounds = np.sort(now), new.values[new.order[new.stops[:-1]]]

        def moved(cut: Cut) -> Cut:
            below = np.count_nonzero(cut._replace(above=not rising).rows[known])
            place = int(np.searchsorted(bounds, ranked[min(int(below), len(now) - 1)]))
            return Cut(new, min(place, new.cuts - 1), cut.above == rising)

        changed = list(draft.rules)
        for k in uses:
            cuts = (moved(cut) if cut.quantity is old else cut for cut in changed[k].cuts)
            changed[k] = Conjunction.of(cuts, self.objective, changed[k])
            if changed[k].nodes > self.judge.nodes:
                return draft
        trial = Draft(self.objective, tuple(changed))
        self.proposer.clock.spend(3 * len(changed) * len(known))
        for place in uses:
            trial = self.with_tuned_constants(trial, place, new)
        return trial

    def _placed(
        self, aim: Aim, choices: Iterable[Iterable[Cut]], parent: Conjunction
    ) -> list[Draft]:
        return self.judge.placed(aim, self.proposer.rules(aim, choices, parent))


def _gains(draft: Draft, place: int, others: Draft) -> Floats:
    """Return the bits that each row saves under one rule, rather than in the list without it."""
    below, losses = others.deciding + (others.deciding >= place), draft.objective.losses
    return losses(draft.totals, below) - losses(draft.totals, np.full_like(below, place))

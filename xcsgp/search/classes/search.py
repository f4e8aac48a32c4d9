"""The search for a list of classes, from its several starts."""

import math
from dataclasses import replace

import numpy as np

from xcsgp.search.classes.front import Answer
from xcsgp.search.classes.interactions import with_interaction
from xcsgp.search.classes.judge import ClassJudge
from xcsgp.search.classes.scorecards import Scorecard
from xcsgp.search.drafts import Conjunction, Draft
from xcsgp.search.growing import narrowed
from xcsgp.search.history import History
from xcsgp.search.judge import Judge
from xcsgp.search.proposals import Proposer
from xcsgp.search.search import ListSearch

WORK, USUAL_ROWS, FEWEST_ROWS = 5e8, 3000, 1200  # it grows with the root of rows times classes
LEAST_EFFORT = 0.1
# Each start's share of the work, and how far behind a scorecard a list may then be, and go on.
STAGES = (0.03, 0.4), (0.12, 0.05)
CLOSE, GAIN_TO_BITS = 10.0, 0.4  # bits that always count as close; a scorecard's gain, to its bits
RESTARTS_SHARE = 0.6
INTERACTIONS = 3
P_COVERING, COVERING_LENIENCY, PURITY = 0.5, 0.1, 3.0


class ClassSearch(ListSearch):
    judge: ClassJudge
    patience = 2

    def __init__(self, proposer: Proposer, judge: ClassJudge, effort: float) -> None:
        super().__init__(proposer, judge, effort)
        self.likelihood, self.effort = judge.likelihood, effort
        size = max(len(self.likelihood.labels), FEWEST_ROWS) * (self.likelihood.kinds - 1)
        self.work = WORK * max(effort, LEAST_EFFORT) * math.sqrt(size / USUAL_ROWS)
        self.chosen: Answer | None = None
        """What to deliver, once that is known. It need not be the shortest that was seen."""
        self.rival: Scorecard | None = None
        self.rival_bits = math.inf
        """The scorecard that the lists compete with, and its length at their prices."""
        self.history = History[Answer](self.clock)
        self.history.note([self.nothing])

    def allow(self, share: float) -> None:
        """Give the next step a share of the work."""
        self.clock.allow(share * self.work)

    def best_list(self, given: list[Conjunction], stages: int) -> Draft:
        """Search in ever longer stages, while a list may catch up with the rival.

        So many `stages` are made in any case.
        """
        judge, best = self.judge, self.seeded(self.nothing, given)
        stake = min(self.rival_bits, GAIN_TO_BITS * (self.nothing.cost - self.rival_bits))
        for stage, (share, hope) in enumerate(STAGES, 1):
            best = self._from_each_start(best, share)
            is_behind = judge.bits(best) - self.rival_bits > CLOSE + hope * max(stake, 0)
            if stage >= stages and is_behind:
                return best
        self.allow(RESTARTS_SHARE)
        return self.restarted(best, judge)

    def _from_each_start(self, best: Draft, share: float) -> Draft:
        """Plain comparisons come first, since a sum that nearly fits is hard to undo."""
        judge, proposer = self.judge, self.proposer
        proposer.is_plain = True
        for is_covering in (False, True):
            self.allow(share)
            start = self._covered(self.nothing, judge) if is_covering else best
            best = judge.best(best, self.improved(start, judge))
        for _ in range(INTERACTIONS):
            seeded, before = with_interaction(best, self.likelihood, proposer), best
            self.allow(share)
            if not seeded or (best := judge.best(best, self.improved(seeded, judge))) is before:
                break
        proposer.is_plain = False
        self.allow(2 * share)
        return judge.best(best, self.improved(self.nothing, judge)) if proposer.fitter else best

    def ruined(self, draft: Draft, judge: Judge) -> Draft:
        start = super().ruined(draft, judge)
        return self._covered(start, judge) if self.rng.random() < P_COVERING else start

    def noted(self, draft: Draft) -> Draft:
        super().noted(draft)
        if self.history.is_due:
            held: list[Answer | None] = [*self.kept]
            is_ahead = self.rival_bits < self.judge.bits(self.kept[0])
            held.insert(0 if is_ahead else len(held), self.rival)
            self.history.note([each for each in (self.chosen, *held) if each])
        return draft

    def _covered(self, draft: Draft, judge: Judge) -> Draft:
        """Add nearly pure rules, a class at a time. The first may pay only beside the last."""
        rng, likelihood = self.rng, self.likelihood
        lenient = replace(judge, leniency=COVERING_LENIENCY)
        sizes = draft.totals[-1] * rng.lognormal(0, 1, likelihood.kinds)
        for label in np.argsort(sizes, kind="stable")[:-1].tolist():
            row = int(np.argmax(likelihood.labels == label))
            while draft.totals[-1, label] and not self.clock.is_late:
                place, purity = len(draft.rules), rng.uniform(0, PURITY)
                rows = draft.deciding, draft.deciding == place, row
                stakes = likelihood.narrowing(draft.totals, *rows, rng, purity)
                trials = narrowed(draft, place, stakes, self.proposer, judge)
                if lenient.best(draft, *trials[-1:]) is draft:
                    break
                draft = trials[-1]
        return draft

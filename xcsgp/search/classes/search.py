"""The search for a list of classes, from its several starts."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from xcsgp.search.classes.front import Answer
from xcsgp.search.classes.interactions import with_interaction
from xcsgp.search.classes.judge import ClassJudge
from xcsgp.search.classes.scorecards import FEW_CLASSES, Scorecard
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
HOPELESS = 0.6  # how far behind a list of many classes may be, and still be revised
VISITS = 3  # rounds that end at one list, after which no round goes on from it
P_COVERING, COVERING_LENIENCY, PURITY = 0.5, 0.1, 3.0


class ClassSearch(ListSearch):
    judge: ClassJudge
    patience, return_weight = 2, 4.0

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
        self._visits = Counter[tuple[Judge, bool, float]]()

    def allow(self, share: float) -> None:
        """Give the next step a share of the work."""
        self.clock.allow(share * self.work)

    def best_list(self, given: list[Conjunction], stages: int) -> Draft:
        """Search in ever longer stages, while a list may catch up with the rival.

        It is not given up before so many `stages`.
        """
        judge, best = self.judge, self.seeded(self.nothing, given)
        for stage, (share, hope) in enumerate(STAGES, 1):
            best = self._from_each_start(best, share)
            if stage >= stages and self._is_behind(best, hope):
                return best
            if not (self._is_behind(best, 0) or self.clock.is_late):  # more time would add nothing
                break
        self.allow(RESTARTS_SHARE)
        return self.restarted(best, judge)

    def _is_behind(self, draft: Draft, hope: float) -> bool:
        """Tell whether a list trails the rival by more than some share of what is at stake."""
        stake = min(self.rival_bits, GAIN_TO_BITS * (self.nothing.cost - self.rival_bits))
        return self.judge.bits(draft) - self.rival_bits > CLOSE + hope * max(stake, 0)

    def _from_each_start(self, best: Draft, share: float) -> Draft:
        """Plain comparisons come first, since a sum that nearly fits is hard to undo."""
        judge, proposer = self.judge, self.proposer
        proposer.is_plain = True
        self.allow(share)
        best = judge.best(best, self.improved(best, judge))
        if not self.is_given_up(best, judge):
            best = self._from_other_plain_starts(best, share)
        proposer.is_plain = False
        self.allow(2 * share)
        return judge.best(best, self.improved(self.nothing, judge)) if proposer.fitter else best

    def _from_other_plain_starts(self, best: Draft, share: float) -> Draft:
        judge, proposer = self.judge, self.proposer
        self.allow(share)
        best = judge.best(best, self.improved(self._covered(self.nothing, judge), judge))
        for _ in range(INTERACTIONS):
            seeded, before = with_interaction(best, self.likelihood, proposer), best
            self.allow(share)
            if not seeded or (best := judge.best(best, self.improved(seeded, judge))) is before:
                break
        return best

    def is_given_up(self, draft: Draft, judge: Judge) -> bool:
        """With many classes a single round can take far more than its share of the work."""
        is_hopeless = judge is self.judge and self._is_behind(draft, HOPELESS)
        return is_hopeless and self.clock.is_late and self.likelihood.kinds > FEW_CLASSES

    def is_known(self, draft: Draft, judge: Judge) -> bool:
        """A list is known by its length. TRUE alone never is, as only luck leads away from it."""
        self._visits[key := (judge, self.proposer.is_plain, round(judge.bits(draft), 6))] += 1
        return bool(draft.rules) and self._visits[key] >= VISITS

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

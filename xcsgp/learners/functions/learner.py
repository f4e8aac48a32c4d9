"""Try actions at random, and learn each one's reward as a list of rules that end in formulas."""

from functools import cached_property, lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

from xcsgp.language import Domain, to_text
from xcsgp.language.functions import Floats
from xcsgp.language.points import Points
from xcsgp.learners.functions.estimate import FIRST_FIT, Estimate
from xcsgp.learners.functions.sample import Sample
from xcsgp.learners.lists import Evidence, ListLearner, OfAction
from xcsgp.rules.rule_list import RuleList
from xcsgp.rundir.findings import Findings
from xcsgp.settings import Settings
from xcsgp.settings.model import checked_reward

WAIT, LONGEST_WAIT = 1 / 32, 1000  # between two looks at new values, as a share of all and in steps
SHOWN_ROWS = 4096
DRAWN = 4096  # actions are drawn for so many steps at once, so that pausing changes none
_TOO_FEW = (
    "{} rules, which is the limit, do not bring the error below epsilon_0. "
    "XCSF can use more: give prediction=rls."
)


class FunctionLearner(ListLearner):
    """The default learner with `prediction=formula`, which docs/functions.md describes."""

    may_hold_sums = True

    def __init__(self, settings: Settings, domain: Domain, actions: int, seed: int) -> None:
        super().__init__()
        self.domain, self.seed = domain, seed
        self.estimates = [Estimate(settings, domain, actions) for _ in range(actions)]
        self.table = self.estimates[0].memory.points
        self.next_pause = self.first_fit = self.estimates[0].next_fit
        self._new: list[tuple[Points, NDArray[np.int64], Floats]] = []
        self._situation: int | None = None
        self._record()

    @property
    def step(self) -> int:
        return self.family.step

    @property
    def kept(self) -> list[RuleList]:
        return [OfAction.of(each.rules, action) for action, each in enumerate(self.estimates)]

    @cached_property
    def evidence(self) -> Evidence:
        """The latest rows of each action. What another action earns there is not known."""
        actions = len(self.estimates)
        latest = [each.memory.taken(slice(-SHOWN_ROWS // actions, None)) for each in self.estimates]
        shown, tried = reduce(Sample.joined, latest), np.repeat(range(actions), [*map(len, latest)])
        if not len(shown):
            shown = Sample(self.domain, self.domain.sample(1, self._rng), np.full(1, np.nan))
        payoffs = np.full((len(shown), actions), np.nan)
        payoffs[np.arange(len(tried)), tried] = shown.values[: len(tried)]
        return Evidence(shown.reals.holds, payoffs, shown.reals.values)

    @property
    def findings(self) -> Findings:
        noises = [each.noise for each in self.estimates]
        sigma = None if None in noises else float(np.sqrt(np.mean(np.array(noises) ** 2)))
        changes = max((each.changes for each in self.estimates), key=len)
        return Findings(step=self.step, noise_sigma=sigma, changes_found=tuple(changes))

    @property
    def text_length(self) -> int:
        return sum(len(to_text(tree)) for rules in self.kept for tree in rules.trees)

    @property
    def warning(self) -> str | None:
        if self.step < self.first_fit:
            return f"it fits its first rules after {self.first_fit} problems, so it has none yet."
        short = (each for each in self.estimates if each.lacks_rules)
        return next((_TOO_FEW.format(each.most_rules) for each in short), None)

    def observe(self, points: Points) -> None:
        self.table = points

    def learn(self, situations: NDArray[np.int64], payoffs: Floats) -> None:
        """Take one step per situation, and see `payoffs[step, action]` for one action alone."""
        while len(situations):
            actions = self._next_actions[: len(situations)]
            self._take(
                situations[: len(actions)], actions, payoffs[np.arange(len(actions)), actions]
            )
            situations, payoffs = situations[len(actions) :], payoffs[len(actions) :]

    def decide(self, situation: int) -> int:
        """Begin a step at a row of the table, and return the action to take there."""
        self._situation = situation
        return int(self._next_actions[0])

    def update(self, reward: float) -> None:
        """End the step that `decide` began, with the reward that its action earned."""
        if self._situation is None:
            raise RuntimeError("no decision waits for a reward; call decide")
        rewards = np.array([checked_reward(reward)])
        situation, self._situation = self._situation, None
        self._take(np.array([situation]), self._next_actions[:1], rewards)

    def predict(self, points: Points) -> Floats:
        sample = Sample(self.domain, points, np.zeros(len(points)))
        return np.column_stack([each.rules.values(sample.reals) for each in self.estimates])

    @property
    def _rng(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.step])

    @property
    def _next_actions(self) -> NDArray[np.int64]:
        """Those of some steps to come, none of which lies past the next pause."""
        number, start = divmod(self.step, DRAWN)
        drawn = _actions(self.seed, number, len(self.estimates))
        return drawn[start : start + self.next_pause - self.step]

    def _take(self, rows: NDArray[np.int64], actions: NDArray[np.int64], rewards: Floats) -> None:
        self._new.append((self.table[rows], actions, rewards))
        self.family.step += len(rows)
        if self.step == self.next_pause:
            self._pause()

    def _pause(self) -> None:
        points, actions, rewards = map(np.concatenate, zip(*self._new, strict=True))
        self._new, rng, count = [], self._rng, len(self.estimates)
        for action, estimate in enumerate(self.estimates):
            if (own := actions == action).any():
                estimate.review(Sample(self.domain, points[own], rewards[own]), self.step, rng)
        self._record()
        age = min(each.age(self.step) for each in self.estimates)
        wait = max(FIRST_FIT * count, min(int(WAIT * age), LONGEST_WAIT))
        fits = (each.next_fit for each in self.estimates if each.next_fit > self.step)
        self.next_pause = min([self.step + wait, *fits])
        vars(self).pop("evidence", None)

    def _record(self) -> None:
        for rules in self.kept:
            self.family.take([(None, rules)])


@lru_cache(1)
def _actions(seed: int, number: int, count: int) -> NDArray[np.int64]:
    return np.random.default_rng([seed, number, count]).integers(count, size=DRAWN)

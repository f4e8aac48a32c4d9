"""An environment of Gymnasium. Each episode starts from a seed of its own."""

import hashlib
import math
from dataclasses import replace
from functools import cached_property, lru_cache
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from xcsgp.episodes import END, STEP, Action, Chooser, Episode, Trial, Walks, outcome_of, play
from xcsgp.errors import SettingsError
from xcsgp.language.internal import NO_MEMORY, InternalMemory
from xcsgp.language.schema import Attribute, Observation, Observations, Schema
from xcsgp.own_code.places import placed
from xcsgp.problems.environments.base import Environment
from xcsgp.problems.environments.checked import CheckedEnv, Stray
from xcsgp.problems.environments.names import known_names
from xcsgp.problems.environments.ranges import sensor_of
from xcsgp.problems.environments.remembering import Remembering
from xcsgp.problems.environments.spaces import Bounds, named
from xcsgp.problems.environments.states import true_values
from xcsgp.problems.environments.wrappers import place_of_method
from xcsgp.rundir.observed import Observed
from xcsgp.rundir.performance import Performance
from xcsgp.rundir.schema import EnvironmentInfo, RunInfo
from xcsgp.settings import Settings

LONGEST_EPISODE = 1000  # where neither the user nor the environment sets a limit
PROBE_STEPS, PROBE_STARTS = 256, 16  # before a run, to learn the scale of each number
REPEATED_STEPS = 64  # of the probe, which are played again to see that seeds repeat
BATCH_STEPS = 1024
BRIEF_EPISODES, BRIEF_STEPS = 3, 1000  # at least, in a test for the learning curve
LEAST_EPISODES, MOST_STEPS = 100, 150_000  # in a last test, which also ends once it is precise:
PRECISION = 0.005  # the margin, as a share of the range of the returns
KEPT_OBSERVATIONS = 20_000


class Probe(NamedTuple):
    """A few random steps, which are the same in every run."""

    episodes: list[Episode]  # the last may be unfinished
    observations: Observations  # the distinct ones, with those of some more starts
    length: float  # of an episode, on average


class Gym(Environment):
    probed_steps = PROBE_STEPS

    def __init__(self, env: Any, settings: Settings, saved: RunInfo | None = None) -> None:
        """`saved` is an earlier run with these settings, whose names are kept."""
        self.env, self.name, self.test_episodes = env, str(settings.problem), settings.test_episodes
        kept, known = saved.environment if saved else None, known_names(env)
        is_split = kept.digits if kept else len(settings.inputs) != 1
        parts = known.digits if is_split else ()
        self._words = [() if isinstance(part, int) else part for part in parts]
        digits = tuple(part if isinstance(part, int) else len(part) for part in parts)
        self._checked = checked = CheckedEnv(env, digits)
        self.box = checked.box
        if self.box and not settings.keeps_lists:
            raise SettingsError(
                "plain XCS chooses among Discrete actions, and this environment's are a Box; "
                "use the default learner"
            )
        first, letter = checked.first_action, "A" if self.box else ""
        numbers = [f"{letter}{first + action}" for action in range(checked.actions)]
        inputs = known.inputs.split()
        actions = (known.controls if self.box else known.actions).split()
        if saved and kept:
            inputs, actions = Schema(kept.sensors).names, list(saved.action_names)
        self.action_names = named(settings.action_names, "action_names", actions, numbers)
        self._inputs = named(settings.inputs, "inputs", inputs, checked.layout.names)
        self.max_steps = settings.max_steps or checked.time_limit or LONGEST_EPISODE
        self._length, self._is_ternary = 0, settings.kind == "ternary"
        self._clips = not settings.keeps_lists
        """Whether the learner sees each number within a range. A list reads it as it is."""

    @cached_property
    def sensors(self) -> Schema:
        declared, columns = self._checked.layout.bounds, self._probe.observations.T
        sensors = Schema(map(sensor_of, self._inputs, declared, columns))
        if words := self._words:
            sensors = Schema(replace(s, words=own) for s, own in zip(sensors, words, strict=True))
        if self._is_ternary and (real := [each.name for each in sensors if each.is_real]):
            raise SettingsError(f"ternary conditions need whole numbers, and {real[0]} is real")
        if self._clips:
            self._checked.watch(list(map(_held, sensors, declared)))
        return sensors

    @cached_property
    def info(self) -> EnvironmentInfo:
        return EnvironmentInfo(
            name=self.name,
            sensors=self.sensors,
            parts=self._checked.layout.parts,
            digits=self._checked.layout.digits,
            first_action=self._checked.first_action,
            box=self.box,
            fingerprint=hashlib.sha256(repr(self._probe.episodes).encode()).hexdigest()[:16],
        )

    @cached_property
    def batch(self) -> int:
        return math.ceil(BATCH_STEPS / self._probe.length)

    @property
    def is_continuous(self) -> bool:
        """Whether its actions are, or most of its observations are new. Floats may name a few."""
        is_varied = len(self._probe.observations) > PROBE_STEPS / 2
        return bool(self.box) or (self._has_reals and is_varied)

    @property
    def _has_reals(self) -> bool:
        return any(sensor.is_real for sensor in self.sensors)

    @property
    def may_recur(self) -> bool:
        seen = sum(map(len, self._probe.episodes)) + PROBE_STARTS
        return not self._has_reals or len(self._probe.observations) < seen

    @property
    def longest(self) -> float:
        """The steps that an episode may well take."""
        limit = self._checked.time_limit
        return min(limit, self.max_steps) if limit else self._probe.length

    @cached_property
    def warning(self) -> str | None:
        warnings = []
        again = [step for episode in self._random_steps(REPEATED_STEPS) for step in episode]
        if again != [step for episode in self._probe.episodes for step in episode][: len(again)]:
            warnings.append(
                "the environment does not repeat an episode from its seed, "
                "so these runs cannot be repeated or resumed. Draw from its self.np_random."
            )
        stray = self._checked.stray
        # A list reads any value as it is, so only the environment's author need hear of a stray.
        if stray and (self._clips or place_of_method(self.env, stray.method)):
            clipped = " The population saw the nearest value inside instead."
            warnings.append(f"{self._described(stray)}.{clipped * self._clips}")
        return " Also, ".join(warnings) or None

    def reset(self, seed: int) -> Observation:
        self._length = 0
        return self._checked.reset(seed)

    def step(self, action: Action) -> tuple[Observation, float, bool, bool]:
        seen, reward, ended, cut = self._checked.step(action)
        self._length += 1
        return seen, reward, ended, not ended and (cut or self._length == self.max_steps)

    def wander(self, rng: np.random.Generator) -> Walks:
        table: dict[Observation, int] = {}
        rows = []
        for _ in range(self.batch):
            episode = self._random_episode(rng)
            rows += [(table.setdefault(seen, len(table)), *rest) for seen, *rest in episode]
            rows += [(END, END, 0.0)] * (episode[-1][1] != END)
        return Walks(np.array(list(table)), np.array(rows, STEP))

    def test(
        self,
        choose: Chooser,
        rng: np.random.Generator,
        brief: bool = False,
        memory: InternalMemory = NO_MEMORY,
    ) -> Trial:
        one = getattr(choose, "act", None) or (lambda seen: int(choose(np.array([seen]))[0]))
        act = one if self.is_continuous else lru_cache(KEPT_OBSERVATIONS)(one)
        world = Remembering(self, memory) if memory else self
        returns: list[float] = []
        seen: list[Observation] = []
        steps = first = 0
        while not self._is_enough(returns, steps, brief):
            earned, length = outcome_of(episode := play(world, act, int(rng.integers(2**31))))
            returns.append(earned)
            seen += [step[0] for step in episode[: min(length, max(KEPT_OBSERVATIONS - steps, 0))]]
            steps, first = steps + length, first or len(seen)
        performance = Performance(
            episodes=len(returns),
            mean_return=math.fsum(returns) / len(returns),
            median_return=np.median(returns),
            margin=_margin(returns) if len(returns) > 1 else None,
            mean_steps=steps / len(returns),
        )
        return Trial(performance, np.array(seen), first)

    def observed(self, gamma: float) -> Observed:
        seen = self._probe.observations
        known = not self.box and true_values(self.env, seen, gamma, self._checked.layout.digits)
        return known or Observed(seen)

    def _is_enough(self, returns: list[float], steps: int, brief: bool) -> bool:
        count = len(returns)
        if brief:
            return count >= BRIEF_EPISODES and steps >= BRIEF_STEPS
        if self.test_episodes:
            return count == self.test_episodes
        if count < LEAST_EPISODES:
            return False
        # Returns that have all been the same may hide a rare other one, so cheap episodes go on.
        is_due = count % LEAST_EPISODES == 0 and steps >= MOST_STEPS // 10
        return steps >= MOST_STEPS or (is_due and _margin(returns) <= PRECISION * np.ptp(returns))

    @cached_property
    def _probe(self) -> Probe:
        episodes = self._random_steps(PROBE_STEPS)
        seen = [step[0] for episode in episodes for step in episode]
        seen += map(self.reset, range(PROBE_STARTS))  # some numbers vary only between episodes
        # An installed environment is not the user's to mend, so its run only warns.
        if (stray := self._checked.stray) and place_of_method(self.env, stray.method):
            raise SettingsError(self._described(stray))
        length = fmean(map(len, episodes[:-1])) if episodes[1:] else self.max_steps
        return Probe(episodes, np.unique(seen, axis=0), length)

    def _random_steps(self, count: int) -> list[Episode]:
        """Play episodes from fixed seeds, and break off after so many steps."""
        rng, episodes = np.random.default_rng(0), []
        while count:
            episodes.append(self._random_episode(rng, count))
            count -= outcome_of(episodes[-1])[1]
        return episodes

    def _random_episode(self, rng: np.random.Generator, most: float = math.inf) -> Episode:
        seed, count = int(rng.integers(2**31)), len(self.action_names)
        if not self.box:
            return play(self, lambda _: int(rng.random() * count), seed, most)
        middles, reaches = np.array(self.box.spans).T
        ends = middles - reaches, middles + reaches
        return play(self, lambda _: tuple(rng.uniform(*ends).tolist()), seed, most)

    def _described(self, stray: Stray) -> str:
        declared = self._checked.layout.bounds[stray.sensor]
        given = f"the environment's {stray.method} gave {self._inputs[stray.sensor]} = "
        given += f"{stray.value:.15g}"
        if declared.allow(stray.value):
            held = self.sensors[stray.sensor]
            return f"{given}, but conditions hold it only from {held.low:g} to {held.high:g}"
        ends = "whole numbers from " * declared.whole + f"{declared.low} to {declared.high}"
        place = place_of_method(self.env, stray.method)
        return placed(place, f"{given}, but its observation_space allows {ends}")


def _held(sensor: Attribute, declared: Bounds) -> Bounds:
    """Return the bounds of the values that a sensor's range holds, once they are rounded."""
    slack = 0 if declared.whole else max(declared.slack, 0.5 / 10**sensor.range.places)
    return Bounds(sensor.low, sensor.high, declared.whole, slack)


def _margin(returns: list[float]) -> float:
    from scipy.special import stdtrit

    count = len(returns)
    return float(stdtrit(count - 1, 0.975) * np.std(returns, ddof=1) / math.sqrt(count))

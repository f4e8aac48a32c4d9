"""An environment of Gymnasium. Each episode starts from a seed of its own."""

import hashlib
import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from xcsgp.environments import spaces
from xcsgp.environments.base import Chooser, Environment, Trial, Walks
from xcsgp.environments.states import true_values
from xcsgp.errors import SettingsError
from xcsgp.language.sensors import Observation
from xcsgp.rundir.observed import Observed
from xcsgp.rundir.performance import Performance
from xcsgp.rundir.schema import EnvironmentInfo
from xcsgp.settings import Settings
from xcsgp.settings.model import MAX_REWARD
from xcsgp.settings.values import GYM
from xcsgp.values import END, STEP, Episode

LONGEST_EPISODE = 1000  # where neither the user nor the environment sets a limit
PROBE_STEPS, BATCH_STEPS = 2000, 1024
BRIEF_EPISODES, BRIEF_STEPS = 3, 1000  # at least, in a test for the learning curve
LEAST_EPISODES, MOST_STEPS = 100, 150_000  # in a last test, which also ends once it is precise:
PRECISION = 0.005  # the margin, as a share of the range of the returns
KEPT_OBSERVATIONS = 20_000


def make_gym(problem: str, max_steps: int) -> Any:
    try:
        import gymnasium
    except ModuleNotFoundError:
        raise SettingsError(f"{problem} needs Gymnasium: pip install 'xcsgp[gym]'") from None
    try:
        return gymnasium.make(
            problem.removeprefix(GYM), max_steps or None, disable_env_checker=True
        )
    except (gymnasium.error.Error, ImportError, ValueError) as error:
        raise SettingsError(f"cannot make {problem}: {error}") from None


class Gym(Environment):
    def __init__(self, name: str, env: Any, settings: Settings) -> None:
        self.env, self.test_episodes = env, settings.test_episodes
        count = spaces.action_count(env.action_space)
        bounds = spaces.bounds_of(env.observation_space)
        self._first, self._width, self._length = int(env.action_space.start), len(bounds), 0
        numbers = [str(self._first + action) for action in range(count)]
        self.action_names = spaces.named(settings.action_names, numbers, "action_names")
        names = spaces.named(settings.inputs, [f"X{k}" for k in range(len(bounds))], "inputs")
        own_limit = env.spec and env.spec.max_episode_steps
        self.max_steps = settings.max_steps or own_limit or LONGEST_EPISODE

        probe = self._probe()
        seen = np.array([step[0] for episode in probe for step in episode])
        self._seen, self.batch = (
            np.unique(seen, axis=0),
            math.ceil(BATCH_STEPS * len(probe) / len(seen)),
        )
        self.longest = min(own_limit, self.max_steps) if own_limit else len(seen) / len(probe)
        """The steps that an episode may well take."""
        self.sensors = spaces.sensors_of(bounds, names, seen)
        digest = hashlib.sha256(repr(probe).encode()).hexdigest()[:16]
        self.info = EnvironmentInfo(
            name=name, sensors=self.sensors, first_action=self._first, fingerprint=digest
        )
        if probe != self._probe():
            self.warning = (
                "the environment does not repeat an episode from its seed, "
                "so these runs cannot be repeated or resumed. Draw from its self.np_random."
            )
        if settings.kind == "ternary" and (real := [s.name for s in self.sensors if s.is_real]):
            raise SettingsError(f"ternary conditions need whole numbers, and {real[0]} is real")

    def reset(self, seed: int) -> Observation:
        self._length = 0
        return self._checked(self.env.reset(seed=seed)[0])

    def step(self, action: int) -> tuple[Observation, float, bool, bool]:
        observation, reward, ended, cut, _ = self.env.step(self._first + action)
        self._length += 1
        if reward is None or not abs(reward := float(reward)) <= MAX_REWARD:
            raise SettingsError(f"a reward must be a number within ±{MAX_REWARD:g}, not {reward}")
        if ended:
            return (), reward, True, False
        return self._checked(observation), reward, False, cut or self._length == self.max_steps

    def wander(self, rng: np.random.Generator) -> Walks:
        table: dict[Observation, int] = {}
        rows = []
        for _ in range(self.batch):
            episode = self._random_episode(rng)
            rows += [(table.setdefault(seen, len(table)), *rest) for seen, *rest in episode]
            rows += [(END, END, 0.0)] * (episode[-1][1] != END)
        return Walks(np.array(list(table)), np.array(rows, STEP))

    def test(self, choose: Chooser, rng: np.random.Generator, brief: bool = False) -> Trial:
        one = getattr(choose, "act", None) or (lambda seen: int(choose(np.array([seen]))[0]))
        act = lru_cache(KEPT_OBSERVATIONS)(one)
        returns: list[float] = []
        seen: list[Observation] = []
        steps = 0
        while not self._is_enough(returns, steps, brief):
            episode = [step for step in self._play(act, rng) if step[1] != END]
            returns.append(math.fsum(reward for _, _, reward in episode))
            seen += [step[0] for step in episode[: max(KEPT_OBSERVATIONS - steps, 0)]]
            steps += len(episode)
        performance = Performance(
            episodes=len(returns),
            mean_return=math.fsum(returns) / len(returns),
            median_return=np.median(returns),
            margin=_margin(returns) if len(returns) > 1 else None,
            mean_steps=steps / len(returns),
        )
        return Trial(performance, np.array(seen))

    def observed(self, gamma: float) -> Observed:
        return true_values(self.env, self._seen, gamma) or Observed(self._seen)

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

    def _probe(self) -> list[Episode]:
        rng, episodes, steps = np.random.default_rng(0), [], 0
        while steps < PROBE_STEPS:
            episodes.append(self._random_episode(rng))
            steps += len(episodes[-1])
        return episodes

    def _random_episode(self, rng: np.random.Generator) -> Episode:
        return self._play(lambda _: int(rng.random() * len(self.action_names)), rng)

    def _play(self, act: Callable[[Observation], int], rng: np.random.Generator) -> Episode:
        episode, ended, cut = [], False, False
        seen = self.reset(int(rng.integers(2**31)))
        while not (ended or cut):
            after, reward, ended, cut = self.step(action := act(seen))
            episode.append((seen, action, reward))
            seen = after
        return episode + [(seen, END, 0.0)] * bool(cut)

    def _checked(self, observation: Any) -> Observation:
        numbers = spaces.flat(observation)
        if len(numbers) != self._width or not math.isfinite(sum(numbers)):
            raise SettingsError(
                f"the environment's observation should be {self._width} finite numbers, "
                f"but is {observation!r:.200}"
            )
        return numbers


def _margin(returns: list[float]) -> float:
    from scipy.special import stdtrit

    count = len(returns)
    return float(stdtrit(count - 1, 0.975) * np.std(returns, ddof=1) / math.sqrt(count))

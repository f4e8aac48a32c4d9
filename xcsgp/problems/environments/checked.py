"""Call an environment's own code, and say where it is at fault when it breaks its contract."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from operator import add, le
from typing import Any, NamedTuple

import numpy as np

from xcsgp.episodes import Action
from xcsgp.errors import SettingsError
from xcsgp.language.schema import Observation
from xcsgp.own_code.places import failure, place_of, placed
from xcsgp.problems.environments import spaces
from xcsgp.problems.environments.wrappers import layers_of, place_of_method
from xcsgp.rundir.schema import ActionBox
from xcsgp.settings.model import MAX_REWARD

_CONTRACTS = {
    "reset": "must take `seed` and return (observation, info)",
    "step": "must return (observation, reward, terminated, truncated, info)",
}


class Stray(NamedTuple):
    """A number that was observed outside its bounds."""

    sensor: int
    value: float
    method: str


class CheckedEnv:
    """Its actions count from 0, and its observations are rows of numbers."""

    def __init__(self, env: Any, digits: tuple[int, ...] = ()) -> None:
        from gymnasium.wrappers import TimeLimit

        self.env = env
        try:
            self.actions, self.box = spaces.actions_of(env.action_space)
            self.layout = spaces.Layout(env.observation_space, digits)
        except (AttributeError, SettingsError) as error:
            raise SettingsError(placed(place_of(type(env.unwrapped)), str(error))) from None
        self.first_action = 0 if self.box else int(env.action_space.start)
        self._given: Callable[[Any], Any] = (
            _within(self.box) if self.box else partial(add, self.first_action)
        )
        timers = (layer for layer in layers_of(env) if isinstance(layer, TimeLimit))
        self.time_limit: int | None = min((t._max_episode_steps for t in timers), default=None)
        self.stray: Stray | None = None
        """The first that was observed."""
        self.watch(self.layout.bounds)

    def watch(self, bounds: Sequence[spaces.Bounds]) -> None:
        """From now on, take a number outside these bounds for a stray."""
        self._bounds = bounds
        self._lows = [each.low - each.slack for each in bounds]
        self._highs = [each.high + each.slack for each in bounds]
        self._wholes = [sensor for sensor, each in enumerate(bounds) if each.whole]

    def reset(self, seed: int) -> Observation:
        try:
            result = self.env.reset(seed=seed)
        except Exception as error:
            raise self._failure("reset", error) from error
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise self._fault("reset", _CONTRACTS["reset"], result)
        return self._numbers(result[0], "reset")

    def step(self, action: Action) -> tuple[Observation, float, bool, bool]:
        given = self._given(action)
        try:
            result = self.env.step(given)
        except Exception as error:
            raise self._failure("step", error) from error
        try:
            observation, reward, ended, cut, _ = result
            ended, cut = bool(ended), bool(cut)
        except (TypeError, ValueError):
            raise self._fault("step", _CONTRACTS["step"], result) from None
        try:
            earned = math.nan if getattr(reward, "shape", ()) else float(reward)
        except (TypeError, ValueError, OverflowError):
            earned = math.nan
        if not abs(earned) <= MAX_REWARD:
            wanted = f"must give a reward that is one number within ±{MAX_REWARD:g}"
            raise self._fault("step", wanted, reward)
        if ended:
            return (), earned, True, False
        return self._numbers(observation, "step"), earned, False, cut

    def _numbers(self, observation: Any, method: str) -> Observation:
        try:
            numbers = self.layout.flat(observation)
        except (TypeError, ValueError, LookupError, OverflowError):
            numbers = ()
        if len(numbers) != len(self._lows) or not math.isfinite(sum(numbers)):
            wanted = f"must give {len(self._lows)} finite numbers, as its observation_space says"
            raise self._fault(method, wanted, observation)
        if self.stray is None and not (
            all(map(le, self._lows, numbers))
            and all(map(le, numbers, self._highs))
            and (not self._wholes or all(numbers[k].is_integer() for k in self._wholes))
        ):
            self.stray = next(
                Stray(sensor, value, method)
                for sensor, value in enumerate(numbers)
                if not self._bounds[sensor].allow(value)
            )
        return numbers

    def _fault(self, method: str, wanted: str, given: Any) -> SettingsError:
        shown = " ".join(repr(given).split())
        message = f"the environment's {method} {wanted}, but gave {shown:.200}"
        return SettingsError(placed(place_of_method(self.env, method), message))

    def _failure(self, method: str, error: Exception) -> SettingsError:
        start, hint = place_of_method(self.env, method), f"It {_CONTRACTS[method]}."
        return failure(f"the environment's {method}", error, start, hint)


def _within(box: ActionBox) -> Callable[[Sequence[float]], Any]:
    """Return a function that cuts some values to their limits, and makes an action of them."""
    (lows, highs), dtype, shape = box.ends, np.dtype(box.dtype), box.shape

    def action(values: Sequence[float]) -> Any:
        # The limit comes first, so that it also stands in for a NaN.
        row = np.array([*map(min, highs, map(max, lows, values))], dtype)
        return row if len(shape) == 1 else row.reshape(shape)

    return action

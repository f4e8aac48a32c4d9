"""Gymnasium's spaces, as some actions and as a row of named numbers."""

import operator
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from xcsgp.errors import SettingsError
from xcsgp.language.domain import MAX_INPUTS
from xcsgp.language.schema import Observation
from xcsgp.rundir.schema import ActionBox

MAX_ACTIONS = 100
ROUNDINGS = 4  # by which a float may miss its bound

Keys = tuple[str | int, ...]
"""The keys and positions that lead from an observation to one of its parts."""


class Bounds(NamedTuple):
    """What a space declares of one number."""

    low: float
    high: float
    whole: bool
    slack: float = 0
    """How far rounding alone may carry a value past a bound."""

    def allow(self, value: float) -> bool:
        is_inside = self.low - self.slack <= value <= self.high + self.slack
        return is_inside and (value.is_integer() or not self.whole)


class Layout:
    """The numbers in an observation, in the order of its space."""

    def __init__(self, space: Any, digits: tuple[int, ...] = ()) -> None:
        """With `digits`, the space's one number is read as parts with so many values each."""
        from gymnasium.spaces import MultiDiscrete

        self.digits = digits
        leaves = list(_leaves(MultiDiscrete(list(digits)) if digits else space, (), False))
        count = sum(int(np.prod(leaf.shape)) for _, _, leaf in leaves)
        if not 1 <= count <= MAX_INPUTS:
            raise SettingsError(
                f"an observation has {count:,} numbers; the limit is 1 to {MAX_INPUTS:,}"
            )
        self.bounds: list[Bounds] = []
        self.names: list[str] = []
        for keys, in_a_dict, leaf in leaves:
            self.bounds += (bounds := _bounds_of(leaf))
            for index in np.ndindex(leaf.shape):
                words = (*keys, *index) if len(bounds) > 1 else keys
                name = "_".join(map(str, words)) * in_a_dict or f"X{len(self.names)}"
                while name in self.names:
                    name += "_"
                self.names.append(name)
        has_a_dict = any(in_a_dict for _, in_a_dict, _ in leaves)
        self.parts = tuple(keys for keys, _, _ in leaves) if has_a_dict else ()
        """Where each part is, if there is a dict, whose own order means nothing."""

    def flat(self, observation: Any) -> Observation:
        if self.digits:
            return _parts(int(observation), self.digits)
        if self.parts:
            observation = [reduce(operator.getitem, keys, observation) for keys in self.parts]
        return _flat(observation)


def actions_of(space: Any) -> tuple[int, ActionBox | None]:
    """Return how many actions there are to choose from, or else to set, with their box."""
    from gymnasium import spaces

    is_box = isinstance(space, spaces.Box)
    if not isinstance(space, spaces.Discrete) and not (is_box and space.dtype.kind == "f"):
        kind = f"a Box of {space.dtype}" if is_box else type(space).__name__
        raise SettingsError(
            f"the actions must be Discrete or a Box of floats, and this environment's are {kind}"
        )
    if not 1 <= (count := int(space.low.size if is_box else space.n)) <= MAX_ACTIONS:
        raise SettingsError(f"it has {count:,} actions; the limit is 1 to {MAX_ACTIONS}")
    if not is_box:
        return count, None
    largest = float(np.finfo(space.dtype).max) / 2  # which stands for no bound
    limits = [[e if abs(e) < largest else None for e in each[:2]] for each in _bounds_of(space)]
    return count, ActionBox(limits=limits, shape=space.shape, dtype=space.dtype.name)


def named(names: Sequence[str], setting: str, *defaults: Sequence[str]) -> tuple[str, ...]:
    """Return the names that a setting gives, or else the first defaults as long as the last."""
    count = len(defaults[-1])
    if names and len(names) != count:
        raise SettingsError(f"{setting} has {len(names)} names, but the environment needs {count}")
    if len(set(names)) < len(names):
        raise SettingsError(f"{setting} has a name twice")
    return tuple(names or next(each for each in defaults if len(each) == count))


def _leaves(space: Any, keys: Keys, in_a_dict: bool) -> Iterator[tuple[Keys, bool, Any]]:
    """Yield the spaces that hold numbers, each with its keys and whether a Dict is around it."""
    from gymnasium import spaces

    if isinstance(space, spaces.Tuple):
        for position, part in enumerate(space):
            yield from _leaves(part, (*keys, position), in_a_dict)
    elif isinstance(space, spaces.Dict):
        for key, part in space.items():
            if not isinstance(key, str | int):
                raise SettingsError(f"a Dict's keys must be text or integers, not {key!r}")
            yield from _leaves(part, (*keys, key), True)
    elif isinstance(
        space, spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary | spaces.Box
    ):
        yield keys, in_a_dict, space
    else:
        raise SettingsError(
            "observations must be Discrete, MultiDiscrete, MultiBinary, a Box, or a Tuple or Dict "
            f"of those, and this environment has {type(space).__name__}"
        )


def _bounds_of(space: Any) -> list[Bounds]:
    from gymnasium import spaces

    if isinstance(space, spaces.Box):
        lows, highs = space.low, space.high
    elif isinstance(space, spaces.MultiBinary):
        lows, highs = np.zeros(space.shape, int), np.ones(space.shape, int)
    else:
        counts = space.n if isinstance(space, spaces.Discrete) else space.nvec
        lows, highs = space.start, space.start + (counts - 1)
    ends = zip(np.ravel(lows), np.ravel(highs), strict=True)
    if np.asarray(lows).dtype.kind != "f":
        return [Bounds(int(low), int(high), True) for low, high in ends]
    return [_real_bounds(float(str(low)), float(str(high)), space.dtype) for low, high in ends]


def _real_bounds(low: float, high: float, dtype: Any) -> Bounds:
    """The largest number of a type stands for no bound, and so sets no scale for the slack."""
    limits = np.finfo(dtype)
    sizes = [abs(end) for end in (low, high) if abs(end) < float(limits.max) / 2]
    return Bounds(low, high, False, ROUNDINGS * float(limits.eps) * (max(sizes, default=0) or 1))


@lru_cache(4096)
def _parts(number: int, digits: tuple[int, ...]) -> Observation:
    return tuple(map(float, np.unravel_index(number, digits)))


def _flat(observation: Any) -> Observation:
    if isinstance(observation, np.ndarray):
        if observation.ndim == 1 and observation.dtype.kind == "f":  # the usual case, at each step
            return tuple(observation.tolist())
        return tuple(observation.astype(float).ravel().tolist())
    if isinstance(observation, tuple | list):
        return tuple(number for part in observation for number in _flat(part))
    return (float(observation),)

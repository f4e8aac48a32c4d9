"""Gymnasium's spaces, as sensors and as actions."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from xcsgp.errors import SettingsError
from xcsgp.language.domain import MAX_INPUTS
from xcsgp.language.sensors import Observation, Observations, Sensor, Sensors

MAX_ACTIONS = 100
WIDE = 1000  # times the range that was seen: bounds beyond that only stand for "no bound"

Bounds = tuple[float, float, bool]  # low, high, and whether the values are whole


def action_count(space: Any) -> int:
    from gymnasium import spaces

    if not isinstance(space, spaces.Discrete):
        raise SettingsError(
            f"the actions must be Discrete, and this environment's are {type(space).__name__}"
        )
    if space.n > MAX_ACTIONS:
        raise SettingsError(f"it has {space.n:,} actions; the limit is {MAX_ACTIONS}")
    return int(space.n)


def bounds_of(space: Any) -> list[Bounds]:
    """List the numbers in an observation, in the order in which `flat` gives them."""
    from gymnasium import spaces

    if isinstance(space, spaces.Discrete):
        return [(int(space.start), int(space.start + space.n - 1), True)]
    if isinstance(space, spaces.Tuple):
        parts = [bounds for part in space for bounds in bounds_of(part)]
        _check_size(len(parts))
        return parts
    if not isinstance(space, spaces.Box):
        raise SettingsError(
            "observations must be Discrete, a Box or a Tuple of those, "
            f"and this environment has {type(space).__name__}"
        )
    _check_size(space.low.size)
    ends = zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True)
    return [(low, high, space.low.dtype.kind != "f") for low, high in ends]


def flat(observation: Any) -> Observation:
    if isinstance(observation, np.ndarray):
        return tuple(observation.astype(float).ravel().tolist())
    if isinstance(observation, tuple | list):
        return tuple(number for part in observation for number in flat(part))
    return (float(observation),)


def named(names: Sequence[str], defaults: Sequence[str], setting: str) -> tuple[str, ...]:
    if names and len(names) != len(defaults):
        raise SettingsError(
            f"{setting} has {len(names)} names, but the environment needs {len(defaults)}"
        )
    if len(set(names)) < len(names):
        raise SettingsError(f"{setting} has a name twice")
    return tuple(names or defaults)


def sensors_of(bounds: list[Bounds], names: Sequence[str], seen: Observations) -> Sensors:
    """Where a space has no real bound, take one well beyond some observations."""
    sensors = []
    for name, (low, high, whole), column in zip(names, bounds, seen.T, strict=True):
        span = float(np.ptp(column) or abs(column).max() or 1)
        unit = 10.0 ** math.floor(math.log10(span))
        if low < column.min() - WIDE * max(span, whole * WIDE):
            low = math.floor((column.min() - 2 * span) / unit) * unit
        if high > column.max() + WIDE * max(span, whole * WIDE):
            high = math.ceil((column.max() + 2 * span) / unit) * unit
        if whole:
            sensors.append(Sensor(name, int(low), int(high)))
        else:
            places = 3 - math.floor(math.log10(high - low or 1))
            sensors.append(Sensor(name, round(float(low), places), round(float(high), places)))
    return Sensors(sensors)


def _check_size(count: int) -> None:
    if not 1 <= count <= MAX_INPUTS:
        raise SettingsError(
            f"an observation has {count:,} numbers; the limit is 1 to {MAX_INPUTS:,}"
        )

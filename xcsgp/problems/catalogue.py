"""Build the problem that some settings describe."""

import re

from xcsgp.errors import SettingsError
from xcsgp.language import Domain
from xcsgp.problems.base import Problem
from xcsgp.problems.boolean import BiasedMultiplexer, LayeredMultiplexer, Multiplexer, Parity
from xcsgp.problems.controls import ConstantFunction, RandomFunction
from xcsgp.problems.function import CUSTOM
from xcsgp.problems.target import Target
from xcsgp.settings import Settings

MAX_BITS = 1000
MAX_PARITY_BITS = 100

_ADDRESS_BITS = {k + 2**k: k for k in range(1, 10)}
_CONTROLS: dict[str, type[ConstantFunction | RandomFunction]] = {
    "constant": ConstantFunction,
    "random": RandomFunction,
}


def build_problem(settings: Settings) -> Problem:
    if settings.target is not None:
        problem: Problem = Target(settings.target, settings.inputs, settings.domain)
    elif settings.problem == CUSTOM:
        raise SettingsError(
            "these runs were made on your own code: call xcsgp.resume(folder, that_function)"
        )
    elif settings.problem is not None:
        problem = _boolean_problem(settings.problem, settings.reward)
    else:
        raise SettingsError("the settings name no target and no problem")
    if settings.reward == "layered" and not isinstance(problem, LayeredMultiplexer):
        raise SettingsError("layered reward is defined only for the multiplexers, such as mux20")
    problem.check_fits(settings)
    return _CONTROLS[settings.reward](problem.domain) if settings.reward in _CONTROLS else problem


def _boolean_problem(name: str, reward: str) -> Problem:
    if found := re.fullmatch(r"biased-mux-([1-9])-([1-9])", name):
        x, y = int(found[1]), int(found[2])
        _check_length(name, x + 2**x * (y + 2**y - 1), MAX_BITS)
        return BiasedMultiplexer(x, y)
    found = re.fullmatch(r"(mux|parity|bits)([1-9][0-9]{0,8})", name)
    if not found:
        raise SettingsError(
            f"unknown problem '{name}'; problems are named like mux20, biased-mux-1-3, "
            "parity5 and bits20"
        )
    family, length = found[1], int(found[2])
    _check_length(name, length, MAX_PARITY_BITS if family == "parity" else MAX_BITS)
    if family == "parity":
        return Parity(length)
    if family == "bits":
        if reward not in _CONTROLS:
            raise SettingsError(f"{name} has no right answer, so its reward is constant or random")
        return _CONTROLS[reward](Domain.binary(length))
    if length not in _ADDRESS_BITS:
        lengths = ", ".join(map(str, _ADDRESS_BITS))
        raise SettingsError(f"there is no {name}: a multiplexer has {lengths} bits")
    return (LayeredMultiplexer if reward == "layered" else Multiplexer)(_ADDRESS_BITS[length])


def _check_length(name: str, length: int, limit: int) -> None:
    if length > limit:
        raise SettingsError(f"{name} has {length:,} bits; the limit is {limit:,}")

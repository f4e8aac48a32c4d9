"""Build the problem that some settings describe."""

import re
from contextlib import suppress

from xcsgp.errors import ConditionError, SettingsError
from xcsgp.language import Domain, input_names, parse
from xcsgp.language.domain import MAX_INPUTS
from xcsgp.problems.base import Problem
from xcsgp.problems.checkerboard import Checkerboard
from xcsgp.problems.controls import ConstantFunction, RandomFunction
from xcsgp.problems.function import CUSTOM
from xcsgp.problems.multiplexers import (
    GROUP,
    BiasedMultiplexer,
    HierarchicalMultiplexer,
    LayeredMultiplexer,
    Multiplexer,
    RealMultiplexer,
)
from xcsgp.problems.sums import Carry, CountOnes, Parity
from xcsgp.problems.target import Target
from xcsgp.settings import Settings
from xcsgp.settings.changes import parse_changes

MAX_SUMMED_BITS = 100  # a longer sum would nest too deeply to parse
MAX_DIVISIONS, MAX_BOARD_INPUTS = 100, 6  # the target doubles in length with each input

_SIZE = "[1-9][0-9]{0,8}"
_CONTROLS: dict[str, type[ConstantFunction | RandomFunction]] = {
    "constant": ConstantFunction,
    "random": RandomFunction,
}


def build_problem(settings: Settings) -> Problem:
    if settings.target is not None:
        later = _later_inputs(settings)
        problem: Problem = Target(settings.target, settings.inputs, settings.domain, later)
    elif settings.problem == CUSTOM:
        raise SettingsError(
            "these runs were made on your own code: call xcsgp.resume(folder, that_function)"
        )
    elif settings.problem is not None:
        problem = _named_problem(settings.problem, settings.reward)
    else:
        raise SettingsError("the settings name no target and no problem")
    if settings.reward == "layered" and not isinstance(problem, LayeredMultiplexer):
        raise SettingsError("layered reward is defined only for the multiplexers, such as mux20")
    problem.check_fits(settings)
    return _CONTROLS[settings.reward](problem.domain) if settings.reward in _CONTROLS else problem


def later_problem(text: str, domain: Domain) -> Problem:
    """Build what a change names: a problem of the catalogue, or a target on the run's inputs."""
    if is_problem_name(text):
        return _named_problem(text.lower(), "plain")
    return Target.on(text, domain)


def is_problem_name(text: str) -> bool:
    return bool(re.fullmatch(r"[\w.-]+", text)) and text.upper() not in ("TRUE", "FALSE")


def _later_inputs(settings: Settings) -> list[str]:
    names = []
    for text in parse_changes(settings.changes).values():
        with suppress(ConditionError):  # it is a problem's name, or else is refused with its step
            names += input_names(parse(text))
    return names


def _named_problem(name: str, reward: str) -> Problem:
    if found := re.fullmatch(rf"checkerboard(?:-({_SIZE})-)?({_SIZE})", name):
        inputs, divisions = int(found[1] or 2), int(found[2])
        if inputs > MAX_BOARD_INPUTS or not 2 <= divisions <= MAX_DIVISIONS:
            raise SettingsError(
                f"there is no {name}: a checkerboard has up to {MAX_BOARD_INPUTS} inputs, "
                f"each in 2 to {MAX_DIVISIONS} divisions"
            )
        return Checkerboard(inputs, divisions)
    if found := re.fullmatch(r"biased-mux-([1-9])-([1-9])", name):
        x, y = int(found[1]), int(found[2])
        _check_length(name, x + 2**x * (y + 2**y - 1), MAX_INPUTS)
        return BiasedMultiplexer(x, y)
    if found := re.fullmatch(rf"(count-ones|hidden-parity)-({_SIZE})-({_SIZE})", name):
        counted, length = int(found[2]), int(found[3])
        _check_length(name, length, MAX_INPUTS)
        if counted > min(length, MAX_SUMMED_BITS):
            raise SettingsError(
                f"{name} counts {counted:,} of {length:,} bits; "
                f"it can count no more than it has, and at most {MAX_SUMMED_BITS}"
            )
        return (CountOnes if found[1] == "count-ones" else Parity)(counted, length)
    found = re.fullmatch(
        rf"(mux|real-mux|hierarchical-mux|bits|parity|majority|carry)({_SIZE})", name
    )
    if not found:
        raise SettingsError(
            f"unknown problem '{name}'; problems are named like mux20, real-mux6, biased-mux-1-3, "
            "hierarchical-mux18, parity5, hidden-parity-5-20, majority11, count-ones-7-20, "
            "carry12, checkerboard4, checkerboard-3-4 and bits20"
        )
    family, length = found[1], int(found[2])
    summed = family in ("parity", "majority", "carry")
    _check_length(name, length, MAX_SUMMED_BITS if summed else MAX_INPUTS)
    if family == "parity":
        return Parity(length, length)
    if family == "majority":
        return CountOnes(length, length)
    if family == "carry":
        if length % 2:
            raise SettingsError(f"there is no {name}: it adds two halves, so its length is even")
        return Carry(length)
    if family == "bits":
        if reward not in _CONTROLS:
            raise SettingsError(f"{name} has no right answer, so its reward is constant or random")
        return _CONTROLS[reward](Domain.binary(length))
    if family == "real-mux":
        return RealMultiplexer(_address_bits(name, length, 1))
    if family == "mux":
        kind = LayeredMultiplexer if reward == "layered" else Multiplexer
        return kind(_address_bits(name, length, 1))
    return HierarchicalMultiplexer(_address_bits(name, length, GROUP))


def _address_bits(name: str, length: int, group: int) -> int:
    by_length = {group * (k + 2**k): k for k in range(1, 11) if group * (k + 2**k) <= MAX_INPUTS}
    if length not in by_length:
        lengths = ", ".join(map(str, by_length))
        raise SettingsError(f"there is no {name}: such a multiplexer has {lengths} bits")
    return by_length[length]


def _check_length(name: str, length: int, limit: int) -> None:
    if length > limit:
        raise SettingsError(f"{name} has {length:,} bits; the limit is {limit:,}")

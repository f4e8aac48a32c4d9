"""Ternary strings as conditions: position k constrains the k-th input."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from xcsgp.errors import ConditionError
from xcsgp.language.evaluator import matches
from xcsgp.language.parser import parse
from xcsgp.language.syntax import (
    Comparison,
    Condition,
    Input,
    Number,
    all_of,
    input_names,
    operands_of,
)


def is_ternary(text: str) -> bool:
    """Tell whether text is a string of 0, 1 and #. No such string is a symbolic condition."""
    return re.fullmatch("[01#]+", text) is not None


def parse_ternary(text: str, names: Sequence[str] | None = None) -> Condition:
    """Read a ternary string as a conjunction, over X0, X1, ... unless names are given.

    >>> from xcsgp.language import to_text
    >>> to_text(parse_ternary("01#1##"))
    'X0 = 0 AND X1 = 1 AND X3 = 1'
    """
    if names is None:
        names = [f"X{position}" for position in range(len(text))]
    if not is_ternary(text) or len(text) != len(names):
        raise ConditionError(f"expected {len(names)} characters of 0, 1 and #, but found {text!r}")
    return all_of(
        Comparison("=", Input(name), Number(int(symbol)))
        for name, symbol in zip(names, text, strict=True)
        if symbol != "#"
    )


def parse_any(text: str, names: Sequence[str] | None = None) -> Condition:
    """Read a condition in either notation."""
    return parse_ternary(text, names) if is_ternary(text) else parse(text)


@lru_cache(maxsize=4096)
def wanted_bit(condition: Condition) -> int | None:
    """If a condition reads one input, and holds for just one of 0 and 1, return that."""
    if len(names := input_names(condition)) != 1:
        return None
    no, yes = matches(condition, {names[0]: np.arange(2)}).tolist()
    return None if no == yes else int(yes)


def ternary_text(condition: Condition, names: Sequence[str]) -> str:
    """Print a conjunction of `input = bit` as a ternary string."""
    symbols = dict.fromkeys(names, "#")
    for part in operands_of(condition, "AND"):
        match part:
            case Comparison("=", Input(name), Number(bit)):
                symbols[name] = str(bit)
    return "".join(symbols.values())

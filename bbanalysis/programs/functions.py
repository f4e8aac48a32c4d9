"""The functions that programs are made of, and what other tools call them."""

import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from xcsgp.language.evaluator import COMPARE
from xcsgp.language.operators import OPERATORS

GUARD = 0.001  # gplearn protects a function from operands that are this near to 0

_OF_ONE = "sin cos tan sinh cosh tanh asin acos atan exp log log1p sqrt cbrt floor ceil sign"


def _flag(test: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: test(*operands) * 1.0


FUNCTIONS: dict[tuple[str, int], Callable[..., Any]] = {
    **{(sign, each.arity): each.rough for sign, each in OPERATORS.items()},
    **{(sign, 2): _flag(test) for sign, test in COMPARE.items()},
    **{(name, 1): getattr(np, name) for name in _OF_ONE.split()},
    ("-", 1): np.negative,
    ("^", 2): np.power,
    ("pdiv", 2): lambda a, b: np.where(abs(b) > GUARD, np.divide(a, b), 1.0),
    ("pinv", 1): lambda a: np.where(abs(a) > GUARD, np.divide(1, a), 0.0),
    ("plog", 1): lambda a: np.where(abs(a) > GUARD, np.log(abs(a)), 0.0),
    ("AND", 2): _flag(np.logical_and),
    ("OR", 2): _flag(np.logical_or),
    ("NOT", 1): _flag(np.logical_not),
    ("xor", 2): _flag(np.logical_xor),
    ("if", 3): lambda a, b, c: np.where(a != 0, b, c),
}
"""By name and number of operands. Each takes arrays of floats, and a truth is 1 or 0."""

_NAMES = {
    "a + b": "add plus",
    "a - b": "sub subtract minus",
    "a*b": "mul multiply times",
    "a/b": "div divide truediv protecteddiv protecteddivision safediv",
    "a % b": "mod",
    "-a": "neg negative",
    "a^b": "pow power",
    "a^2": "square",
    "a^3": "cube",
    "1/a": "inv",
    "min(a, b)": "fmin minimum",
    "max(a, b)": "fmax maximum",
    "abs(a)": "absolute fabs",
    "log(a)": "ln",
    "log(abs(a))": "logabs",
    "sqrt(abs(a))": "sqrtabs protectedsqrt",
    "abs(a)^b": "powabs",
    "a/sqrt(1 + b^2)": "aq",
    "1/(1 + exp(-a))": "sig sigmoid",
    "a > b": "gt greater",
    "a < b": "lt less",
    "a >= b": "ge",
    "a <= b": "le",
    "a = b": "eq",
    "a != b": "ne",
    "a AND b": "and logicaland",
    "a OR b": "or logicalor",
    "NOT a": "not logicalnot",
    "NOT(a AND b)": "nand",
    "NOT(a OR b)": "nor",
    "if(a, b, c)": "ifthenelse ite",
    "a": "float64 float32 int64 identity",
}
USUAL = {name: meaning for meaning, names in _NAMES.items() for name in names.split()}
"""What a primitive usually means, by its name in lower case and without `_`."""

GPLEARN = {"div": "pdiv(a, b)", "inv": "pinv(a)", "log": "plog(a)", "sqrt": "sqrt(abs(a))"}
GPLEARN_NAMES = {*GPLEARN, *["add", "sub", "mul", "abs", "neg", "max", "min", "sin", "cos", "tan"]}


def function_of(name: str, arity: int) -> Callable[..., Any]:
    return FUNCTIONS.get((name, arity)) or partial(_opaque, zlib.crc32(name.encode()) / 2**30)


def _opaque(phase: float, *operands: Any) -> Any:
    """Stand in for an unknown function, with values that agree only if name and operands do."""
    waves = (np.sin(phase + 1.7 * place * x) + 0.3 * x for place, x in enumerate(operands, 1))
    return np.cos(phase + sum(waves))

"""How names, numbers and dates are spelt, and how an operator is set around its operands."""

import re
from datetime import datetime
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from xcsgp.language import syntax

Spelt = tuple[str, int]
"""Some text, and how tightly it binds."""


class Form(NamedTuple):
    template: str  # with {0} for the first operand, and so on
    binding: int
    needs: tuple[int, ...]  # how tightly each operand must bind, to go without brackets

    def __call__(self, *operands: Spelt) -> Spelt:
        return self.template.format(*map(bracketed, operands, self.needs)), self.binding


def infix(sign: str, binding: int) -> Form:
    return Form(f"{{0}}{sign}{{1}}", binding, (binding, binding + 1))


def function(name: str, arity: int) -> Form:
    places = ", ".join(f"{{{place}}}" for place in range(arity))
    return Form(f"{name}({places})", syntax.ATOM, (syntax.OR,) * arity)


def bracketed(spelt: Spelt, needed: int) -> str:
    text, binding = spelt
    return text if binding >= needed else f"({text})"


@lru_cache(maxsize=4096)
def name_text(name: str) -> str:
    """Print an input's name, in backticks unless it is a plain word."""
    if re.fullmatch(syntax.PLAIN_WORD, name) and name.upper() not in syntax.KEYWORDS:
        return name
    return "`" + name.replace("`", "``") + "`"


def number_text(value: int | Fraction) -> str:
    """Print a number exactly: as a decimal if it has one, and otherwise as a fraction."""
    places = value.denominator.bit_length()
    scaled, remainder = divmod(abs(value.numerator) * 10**places, value.denominator)
    if value.denominator == 1 or remainder:
        return str(value)
    whole, decimals = divmod(scaled, 10**places)
    return f"{'-' * (value < 0)}{whole}.{decimals:0{places}d}".rstrip("0")


def date_text(moment: datetime) -> str:
    """Print a date in ISO 8601, with its time unless that is midnight."""
    return moment.isoformat(" ").removesuffix(" 00:00:00")

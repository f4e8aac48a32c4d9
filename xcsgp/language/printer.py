"""Print syntax trees with the fewest brackets that keep their shape."""

import re
from datetime import datetime
from fractions import Fraction
from functools import lru_cache

from xcsgp.language import syntax
from xcsgp.language.syntax import (
    BINDING,
    Arithmetic,
    Category,
    Comparison,
    Date,
    Input,
    Junction,
    Minus,
    Missing,
    Node,
    Not,
    Number,
    Power,
)


def to_text(node: Node) -> str:
    """Print a condition or an expression as text that parses back.

    >>> from xcsgp.language import parse
    >>> to_text(parse("~(2(x + 1) == y**2) | 4 < x < 9"))
    'NOT(2*(x + 1) = y^2) OR 4 < x AND x < 9'
    """
    return _print(node, syntax.OR)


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


def _print(node: Node, needed: int) -> str:
    """Print a node, in brackets if it binds more loosely than its place needs."""
    match node:
        case Input():
            return name_text(node.name)
        case Number():
            text = number_text(node.value)
            binding = syntax.PRODUCT if "/" in text else syntax.SIGN if "-" in text else syntax.ATOM
        case Comparison(operator, Input(name), Missing()):
            text = f"{name_text(name)} IS {'NOT ' * (operator == '!=')}MISSING"
            binding = syntax.COMPARISON
        case Arithmetic() | Comparison():
            binding = BINDING[node.operator]
            gap = "" if binding == syntax.PRODUCT else " "
            left, right = _print(node.left, binding), _print(node.right, binding + 1)
            text = f"{left}{gap}{node.operator}{gap}{right}"
        case Junction():
            binding = BINDING[node.operator]
            text = f" {node.operator} ".join([_print(part, binding + 1) for part in node.operands])
        case Not():
            return f"NOT({_print(node.operand, syntax.OR)})"
        case Minus():
            text, binding = "-" + _print(node.operand, syntax.POWER), syntax.SIGN
        case Power():
            text, binding = f"{_print(node.base, syntax.ATOM)}^{node.exponent}", syntax.POWER
        case Category():
            return '"' + node.text.replace('"', '""') + '"'
        case Date():
            return f'DATE "{date_text(node.moment)}"'
        case _:
            assert isinstance(node, syntax.Truth)
            return node.name
    return text if binding >= needed else f"({text})"

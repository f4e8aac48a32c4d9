"""Split printed conditions into a Boolean skeleton and comparisons, so that each is parsed once.

A study has tens of thousands of distinct conditions, but they share their skeletons and most of
their comparisons. This is only a short cut: whatever it declines goes to the parser whole.
"""

import re
from functools import lru_cache

from xcsgp.errors import ConditionError
from xcsgp.language import Condition, parse
from xcsgp.language.syntax import Comparison, Input, Junction, Not, Truth

_CONNECTIVE = re.compile(r"( AND | OR |NOT\()")
_MAX_LENGTH = 400  # too short to reach the parser's limit on nesting, even in pieces


def quick_parse(text: str) -> tuple[Condition, list[str]] | None:
    """Return a skeleton whose comparisons stand for the listed texts, in order.

    >>> from xcsgp.language import to_text
    >>> skeleton, comparisons = quick_parse("NOT(X0 > 1 OR (X1 + 1)*2 = 4)")
    >>> to_text(skeleton), comparisons
    ('NOT(`0` = 0 OR `1` = 0)', ['X0 > 1', '(X1 + 1)*2 = 4'])
    """
    if len(text) > _MAX_LENGTH or "`" in text or '"' in text:
        return None
    pieces = _CONNECTIVE.split(text)
    comparisons = []
    for place in range(0, len(pieces), 2):
        pieces[place], comparison = _peel(pieces[place])
        if comparison:
            comparisons.append(comparison)
    skeleton = _skeleton("".join(pieces))
    return None if skeleton is None else (skeleton, comparisons)


def place_of(placeholder: Comparison) -> int:
    assert type(placeholder.left) is Input
    return int(placeholder.left.name)


def parse_comparison(text: str) -> Comparison | Truth | None:
    """Parse one piece, or return None if the split was not at the joints."""
    try:
        node = parse(text)
    except ConditionError:
        return None
    return None if isinstance(node, Junction | Not) else node


@lru_cache(maxsize=65_536)
def _peel(piece: str) -> tuple[str, str]:
    """Separate a comparison from the brackets that belong to the skeleton."""
    opened = piece.count("(") - piece.count(")")
    before, after = "(" * opened, ")" * -opened
    if not (piece.startswith(before) and piece.endswith(after)):
        return "?", ""
    comparison = piece[len(before) : len(piece) - len(after)]
    return before + "{}" * bool(comparison) + after, comparison


@lru_cache(maxsize=16_384)
def _skeleton(pattern: str) -> Condition | None:
    try:
        return parse(pattern.format(*[f"`{place}` = 0" for place in range(pattern.count("{"))]))
    except ConditionError:
        return None

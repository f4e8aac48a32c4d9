"""A condition's Boolean skeleton, apart from its comparisons.

A study has tens of thousands of distinct conditions, but they share their skeletons and many of
their comparisons. `split_text` finds both without parsing the whole; it is only a short cut, and
whatever it declines goes through the parser and `split_tree`.
"""

import re
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from xcsgp.errors import ConditionError
from xcsgp.language import Condition, parse
from xcsgp.language.syntax import Comparison, Junction, Not, Truth

_CONNECTIVE = re.compile(r"( AND | OR |NOT\()")
_MAX_LENGTH = 400  # too short to pass the parser's limit on nesting

Leaf: TypeAlias = Comparison | Truth


class Skeleton(NamedTuple):
    """An AND or an OR, with NOT moved into the leaves by De Morgan's laws."""

    is_and: bool
    leaves: list[tuple[int, bool]]
    """Each comparison's place in the condition, and whether it is negated."""
    branches: list["Skeleton"]


def split_tree(condition: Condition) -> tuple[Skeleton, list[Leaf]]:
    """Return a condition's skeleton and its leaves, from left to right."""
    leaves: list[Leaf] = []

    def attach(node: Condition, negated: bool, parent: Skeleton) -> None:
        if isinstance(node, Not):
            attach(node.operand, not negated, parent)
        elif isinstance(node, Junction):
            if ((node.operator == "AND") != negated) != parent.is_and:
                parent.branches.append(Skeleton(not parent.is_and, [], []))
                parent = parent.branches[-1]
            for operand in node.operands:
                attach(operand, negated, parent)
        else:
            parent.leaves.append((len(leaves), negated))
            leaves.append(node)

    attach(condition, False, root := Skeleton(True, [], []))
    return root.branches[0] if len(root.branches) == 1 and not root.leaves else root, leaves


def split_text(text: str) -> tuple[Skeleton, list[str]] | None:
    """Split printed text at its connectives. The pieces are leaves only if `parse_leaf` agrees.

    >>> split_text("NOT(X0 > 1 OR (X1 + 1)*2 = 4)")[1]
    ['X0 > 1', '(X1 + 1)*2 = 4']
    """
    if len(text) > _MAX_LENGTH or "`" in text or '"' in text:
        return None
    pieces = _CONNECTIVE.split(text)
    pieces[::2], leaves = zip(*map(_peel, pieces[::2]), strict=True)
    skeleton = _skeleton("".join(pieces))
    return skeleton and (skeleton, list(filter(None, leaves)))


def parse_leaf(text: str) -> Leaf | None:
    """Parse one piece, or return None if the split was not at the joints."""
    try:
        node = parse(text)
    except ConditionError:
        return None
    return None if isinstance(node, Junction | Not) else node


@lru_cache(maxsize=16_384)
def _peel(piece: str) -> tuple[str, str]:
    """Separate a comparison from the brackets that belong to the skeleton."""
    opened = piece.count("(") - piece.count(")")
    before, after = "(" * opened, ")" * -opened
    if not (piece.startswith(before) and piece.endswith(after)):
        return "?", ""
    leaf = piece[len(before) : len(piece) - len(after)]
    return before + "TRUE" * bool(leaf) + after, leaf


@lru_cache(maxsize=16_384)
def _skeleton(pattern: str) -> Skeleton | None:
    try:
        return split_tree(parse(pattern))[0]
    except ConditionError:
        return None

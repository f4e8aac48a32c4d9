"""A condition's Boolean skeleton, apart from its comparisons.

A study has tens of thousands of distinct conditions, but they share their skeletons and many of
their comparisons. `split_text` finds both without parsing the whole; it is only a short cut, and
whatever it declines goes through the parser and `split_tree`.
"""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

from xcsgp.errors import ConditionError
from xcsgp.language import Condition, parse
from xcsgp.language.syntax import Comparison, Junction, Not, Truth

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
    if len(text) > _MAX_LENGTH or "`" in text or '"' in text or "\0" in text:
        return None
    # Each piece starts with its connective. This takes half as long as a regular expression.
    pieces = text.replace(" AND ", "\0 AND ").replace(" OR ", "\0 OR ").split("\0")
    pattern, leaves = "", []
    for piece in pieces:
        frame, leaf = _peel(piece)
        pattern += frame
        leaves.append(leaf)
    skeleton = _skeleton(pattern)
    return skeleton and (skeleton, leaves)


def parse_leaf(text: str) -> Leaf | None:
    """Parse one piece, or return None if the split was not at the joints."""
    try:
        node = parse(text)
    except ConditionError:
        return None
    return None if isinstance(node, Junction | Not) else node


@lru_cache(maxsize=16_384)
def _peel(piece: str) -> tuple[str, str]:
    """Separate a comparison from the words and brackets that belong to the skeleton."""
    start = 5 if piece.startswith(" AND ") else 4 if piece.startswith(" OR ") else 0
    start = max(start, piece.rfind("NOT(") + 4 if "NOT(" in piece else 0)
    opened = piece.count("(", start) - piece.count(")", start)
    start, stop = start + max(opened, 0), len(piece) + min(opened, 0)
    before, after = piece[:start], piece[stop:]
    if before.strip(" ANDORT(") or after.strip(")") or start >= stop:
        return "?", ""
    return f"{before}TRUE{after}", piece[start:stop]


@lru_cache(maxsize=16_384)
def _skeleton(pattern: str) -> Skeleton | None:
    try:
        return split_tree(parse(pattern))[0]
    except ConditionError:
        return None

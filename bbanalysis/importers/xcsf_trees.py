"""Translate xcsf's trees, whose arithmetic is not ours.

xcsf computes in doubles, clips both operands to ±1000, takes a/0 as a, and matches above 0.5.
We compute exactly, and x/0 is 1. Each tree is run xcsf's way on the inputs, and its translation
is checked against the result.

xcsf computes in doubles, clips both operands to ±1000, takes `a/0` as `a`, and matches above 0.5.
Our arithmetic is exact, and `x/0` is 1. Each tree is run xcsf's way on the domain, and becomes the
first of these that agrees on every point:

1. the tree as written, with constant subtrees computed in doubles;
2. the same with `a/(b + 0/b)` for `a/b`, which is `a` where `b` is 0;
3. that, with the points listed on which clipping or rounding decides.

On a real domain, or one of more than 131,072 points, the second form is used and checked on a
sample. It then differs from xcsf only where clipping or rounding decides, and the command names
every rule that it saw differ. It also names a rule whose list would pass 200 boxes. A translation
holds for the domain given at import.
"""

import operator
import re
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bbanalysis.importers.population_file import decimal
from bbanalysis.spaces.regions import spell
from xcsgp.language import Condition, count_nodes, parse, to_text
from xcsgp.language.bitsets import to_bits
from xcsgp.language.points import PointSet
from xcsgp.language.syntax import (
    Comparison,
    Expression,
    Input,
    Not,
    Number,
    all_of,
    any_of,
    operate,
)

CLIP, THRESHOLD = 1000, 0.5
MAX_DEPTH = 60
MAX_FEATURES = 10_000
MOST_PATCHES = 200  # boxes of points, for one tree
MOST_GUARDED_NODES = 2000

_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Branch(NamedTuple):
    operator: str
    left: "Tree"
    right: "Tree"


Tree: TypeAlias = Branch | int | float
"""An int is a feature's position, and a float is a constant."""


def read_tree(tokens: list[Any]) -> Tree:
    """Read a fully bracketed infix list."""
    stream = iter(tokens)

    def subtree(depth: int) -> Tree:
        token = next(stream, None)
        if token == "(":
            if depth == MAX_DEPTH:
                raise ValueError(f"its tree is deeper than the limit of {MAX_DEPTH}")
            left, symbol, right = subtree(depth + 1), next(stream, None), subtree(depth + 1)
            if symbol in _OPERATIONS and next(stream, None) == ")":
                return Branch(str(symbol), left, right)
        elif isinstance(token, int | float) and np.isfinite(float(token)):
            return float(token)
        elif (found := re.fullmatch("feature_([0-9]+)", str(token))) and int(
            found[1]
        ) < MAX_FEATURES:
            return int(found[1])
        raise ValueError(f"its tree cannot be read at {token!r}")

    tree = subtree(0)
    if next(stream, None) is not None:
        raise ValueError("its tree goes on after the last bracket")
    return tree


def features(tree: Tree) -> set[int]:
    if isinstance(tree, Branch):
        return features(tree.left) | features(tree.right)
    return {tree} if isinstance(tree, int) else set()


def translate_trees(trees: list[Tree], space: PointSet) -> tuple[list[str], list[str]]:
    """Return each tree's condition, and notes on where xcsf's arithmetic mattered."""
    columns = dict(
        zip(space.domain.names, space.domain.values(space.points).astype(float).T, strict=True)
    )
    conditions = []
    patched: list[int] = []
    inexact: list[int] = []
    for number, tree in enumerate(trees, 1):
        plain, guarded, values = _translate(tree, columns, sampled=not space.exhaustive)
        wanted = to_bits(np.broadcast_to(values > THRESHOLD, space.size))
        # On a sample, agreement does not show that no divisor is ever 0.
        for expression in (plain, guarded) if space.exhaustive else (guarded,):
            condition: Condition = Comparison(">", expression, Number(Fraction(1, 2)))
            if (matched := space.satisfying(condition)) == wanted:
                break
        else:
            mended = _patch(condition, matched, wanted, space)
            (inexact if mended is None else patched).append(number)
            condition = condition if mended is None else mended
        conditions.append(to_text(condition))
    notes = []
    if patched:
        notes.append(
            f"Where xcsf clips or rounds, points are listed to keep {_rules(patched)} exact."
        )
    if inexact:
        notes.append(
            f"Not exact: {_rules(inexact)} differ from xcsf's where it clips at ±1000 or rounds."
        )
    if not space.exhaustive:
        notes.append(
            f"The trees were checked on {space.size:,} sampled points. Elsewhere they differ from "
            "xcsf's only where it clips an operand at ±1000, or where rounding decides."
        )
    return conditions, notes


def _translate(
    tree: Tree, columns: dict[str, Any], sampled: bool
) -> tuple[Expression, Expression, Any]:
    """Return a tree as it is written, the same with xcsf's a/0 = a, and its values in xcsf."""
    if not isinstance(tree, Branch):
        leaf = Input(f"X{tree}") if isinstance(tree, int) else decimal(tree)
        return leaf, leaf, columns[f"X{tree}"] if isinstance(tree, int) else np.float64(tree)
    (left, guarded_left, a), (right, guarded_right, b) = (
        _translate(side, columns, sampled) for side in (tree.left, tree.right)
    )
    a, b = np.clip(a, -CLIP, CLIP), np.clip(b, -CLIP, CLIP)
    if np.ndim(a) == 0:
        left = guarded_left = decimal(float(a))
    if np.ndim(b) == 0:
        right = guarded_right = decimal(float(b) or float(tree.operator == "/"))
    if tree.operator == "/":
        may_be_zero = np.ndim(b) and (sampled or not np.all(b))
        if may_be_zero and count_nodes(guarded_right) <= MOST_GUARDED_NODES:
            # 0/b is 1 where b is 0, and 0 elsewhere.
            guarded_right = operate("+", guarded_right, operate("/", Number(0), guarded_right))
        b = np.where(b == 0, 1, b)
    values = _OPERATIONS[tree.operator](a, b)
    if np.ndim(values) == 0:
        return decimal(values), decimal(values), values
    symbol = tree.operator
    return operate(symbol, left, right), operate(symbol, guarded_left, guarded_right), values


def _patch(condition: Condition, matched: int, wanted: int, space: PointSet) -> Condition | None:
    """Name the points that a condition wrongly matches or misses, if they can be listed."""
    if not space.exhaustive:
        return None
    extra = spell(space.flags(matched & ~wanted), space.domain, MOST_PATCHES)
    lacking = spell(space.flags(wanted & ~matched), space.domain, MOST_PATCHES)
    if extra is None or lacking is None:
        return None
    if extra != "FALSE":
        condition = all_of([condition, Not(parse(extra))])
    return condition if lacking == "FALSE" else any_of([condition, parse(lacking)])


def _rules(numbers: list[int]) -> str:
    return f"rule{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"

"""%[O]: the share of a Boolean problem's optimal rules that a population holds.

[O] has each of these conjunctions once for every action:

- multiplexers, and hierarchical ones: those that fix an address and its bit; they do not overlap
- parity, majority, count-ones, carry: all that are accurate and maximally general

It is not known for other problems. It is 0% for a run that solves majority or carry with one sum.
For an earlier step, give `run.snapshot(step)` to `xcsgp.problems.optimal.optimal_share(problem,
snapshot)`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from xcsgp.language import input_names, is_ternary, parse
from xcsgp.language.syntax import Junction, without_not
from xcsgp.language.ternary import wanted_bit
from xcsgp.problems.base import Problem


def optimal_share(
    problem: Problem, snapshot: Mapping[str, Any], only_right: bool = False
) -> float | None:
    """Return None if [O] is not known. It has each optimal condition once for every action.

    With `only_right`, as for UCS, it has each with its right action alone.
    """
    if problem.optimal_conditions is None:
        return None
    present, names = set(), problem.domain.names
    for text, action in zip(snapshot["condition"], snapshot["action"], strict=True):
        bits = _fixed_bits(text, names)
        if bits and problem.is_optimal(bits):
            present.add((frozenset(bits.items()), action))
    if only_right:
        points = np.zeros((len(present), len(names)), np.int64)
        for point, (fixed, _) in zip(points, present, strict=True):
            point[list(dict(fixed))] = list(dict(fixed).values())
        right = problem.right_at(points)[range(len(points)), [action for _, action in present]]
        return int(right.sum()) / problem.optimal_conditions
    return len(present) / (problem.optimal_conditions * problem.actions)


def _fixed_bits(text: str, names: list[str]) -> dict[int, int] | None:
    """Return the bit that a condition wants at each position, if it is such a conjunction."""
    if is_ternary(text):
        return {position: int(bit) for position, bit in enumerate(text) if bit != "#"}
    bits: dict[int, int] = {}
    pending = [without_not(parse(text))]
    while pending:
        if isinstance(part := pending.pop(), Junction) and part.operator == "AND":
            pending += part.operands
            continue
        bit = wanted_bit(part)
        if bit is None or bits.setdefault(names.index(input_names(part)[0]), bit) != bit:
            return None
    return bits

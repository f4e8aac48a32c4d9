"""%[O]: the share of a Boolean problem's optimal rules that a population holds."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from xcsgp.language import Condition, input_names, is_ternary, matches, parse
from xcsgp.language.syntax import Junction, without_not
from xcsgp.problems.base import Problem


def optimal_share(problem: Problem, snapshot: Mapping[str, Any]) -> float | None:
    """Return None if [O] is not known. It has each optimal condition once for every action."""
    if problem.optimal_conditions is None:
        return None
    present, names = set(), problem.domain.names
    for text, action in zip(snapshot["condition"], snapshot["action"], strict=True):
        bits = _fixed_bits(text, names)
        if bits and problem.is_optimal(bits):
            present.add((frozenset(bits.items()), action))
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
        test = _as_test(part)
        if test is None or bits.setdefault(names.index(test[0]), test[1]) != test[1]:
            return None
    return bits


@lru_cache(maxsize=4096)
def _as_test(condition: Condition) -> tuple[str, int] | None:
    if len(names := input_names(condition)) != 1:
        return None
    no, yes = matches(condition, {names[0]: np.arange(2)}).tolist()
    return None if no == yes else (names[0], int(yes))

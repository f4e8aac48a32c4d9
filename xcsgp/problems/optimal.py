"""%[O]: the share of a Boolean problem's optimal rules that a population holds."""

from collections.abc import Mapping
from typing import Any

from xcsgp.language import input_names, is_ternary, parse
from xcsgp.language.syntax import Junction, without_not
from xcsgp.language.ternary import wanted_bit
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
        bit = wanted_bit(part)
        if bit is None or bits.setdefault(names.index(input_names(part)[0]), bit) != bit:
            return None
    return bits

"""Parts of blocks: one comparison, or some arithmetic, wherever it occurs in a condition."""

from collections.abc import Hashable
from contextlib import suppress
from functools import cache, reduce
from operator import or_
from typing import Any

from bbanalysis.canonical import Term, TooLarge, term_text
from bbanalysis.canonical.skeleton import parse_leaf, split_text
from bbanalysis.counting.blocks import Splitter
from xcsgp.errors import ConditionError, InputError
from xcsgp.language import is_ternary, parse, to_text
from xcsgp.language.algebra import expand_difference, expansions, primitive_part
from xcsgp.language.polynomials import Ring, is_constant, sum_text
from xcsgp.language.sparse import Sparse, exponents
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import (
    Comparison,
    Condition,
    Expression,
    cell_test,
    operands_of,
    operate,
    walk,
    without_not,
)

COMPARISON, ARITHMETIC = "comparison", "arithmetic"


class WantedPart:
    def __init__(self, typed: str, splitter: Splitter) -> None:
        self.splitter, space = splitter, splitter.space
        self._integers = {name_text(each.name) for each in space.domain.integers}
        self._has_arithmetic = cache(self._is_in)
        try:
            comparison, self._arithmetic = _read(typed)
            space.satisfying(comparison)
            if self._arithmetic is None:
                (terms,) = splitter.canonicalizer.comparisons(to_text(comparison))
                self._key = self._meaning(terms)
            elif is_constant(expansions(self._arithmetic, Ring(self._integers))[-1][0]):
                raise InputError("it does not depend on any input")
        except (InputError, TooLarge) as error:
            raise InputError(f"the part '{typed}': {error}") from None

    def is_held_by(self, condition: str) -> bool:
        if is_ternary(condition):
            names = map(name_text, self.splitter.space.domain.names)
            tests = [f"{n} = {bit}" for n, bit in zip(names, condition, strict=True) if bit != "#"]
            return any(map(self._is_in_test, tests))
        split = split_text(condition)
        if self._arithmetic is not None and split:
            found = list(map(self._has_arithmetic, split[1]))
            if None not in found:
                return any(found)
        return self._is_in_test(condition)

    def _is_in_test(self, condition: str) -> bool:
        if self._arithmetic is not None:
            tests = [node for node in walk(parse(condition)) if type(node) is Comparison]
            return any(self._has_arithmetic(to_text(test)) for test in tests)
        with suppress(TooLarge):
            return self._key in map(
                self._meaning, self.splitter.canonicalizer.comparisons(condition)
            )
        return False

    def _meaning(self, terms: list[Term]) -> Hashable:
        if self.splitter.by_meaning:
            return reduce(or_, map(self.splitter.term_bits, terms), 0)
        return frozenset(map(term_text, terms))

    def _is_in(self, text: str) -> bool | None:
        """Look in each calculation of a comparison, and in the difference of its sides."""
        test: Any = parse_leaf(text)
        if type(test) is not Comparison or cell_test(test):
            return None if test is None else False
        assert self._arithmetic is not None
        ring = Ring(self._integers)
        with suppress(TooLarge):
            part, _ = expansions(self._arithmetic, ring)[-1]
            sums = [each for each, _ in expansions(operate("-", test.left, test.right), ring)]
            sums = sums[:-1] if 0 in part else sums  # a bound is no part of the arithmetic
            return any(_has_terms(each, part) for each in sums if type(each) is not int)
        return False


def parts_of(block: Condition) -> dict[str, str]:
    """Return the kind of each part of a block: its comparisons, and the arithmetic in them."""
    parts = {}
    for test in operands_of(block, "AND"):
        if type(test) is Comparison:
            parts[to_text(test)] = COMPARISON
            with suppress(TooLarge):
                terms = () if cell_test(test) else expand_difference(test.left, test.right)
                if terms := tuple(term for term in terms if term[0]):
                    text = sum_text(primitive_part(terms)[0])
                    if text != terms[0][0][0][0] or text[-1] == ")":  # more than one input
                        parts[text] = ARITHMETIC
    return parts


def _read(typed: str) -> tuple[Condition, Expression | None]:
    """Read a comparison, or else arithmetic and a comparison that shows its inputs."""
    try:
        condition = without_not(parse(typed))
    except ConditionError as error:
        try:
            test = parse(f"({typed}) = 0")
        except ConditionError:
            raise error from None
        if not isinstance(test, Comparison):
            raise error from None
        return test, test.left
    if type(condition) is not Comparison:
        raise InputError("a part is one comparison, or arithmetic; follow more with --block")
    return condition, None


def _has_terms(whole: Sparse, part: Sparse) -> bool:
    """Tell whether a sum has a multiple of a part's terms, or a product has its factors."""
    (first, c), *others = part.items()
    if others:
        return first in whole and all(whole.get(m, 0) * c == whole[first] * d for m, d in others)
    wanted = list(exponents(first))
    for monomial, d in whole.items():
        powers = [*exponents(monomial), *[0] * len(wanted)]
        if abs(c) in (1, abs(d)) and all(a <= b for a, b in zip(wanted, powers, strict=False)):
            return True
    return False

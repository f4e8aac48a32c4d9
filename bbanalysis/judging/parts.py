"""Recognize a comparison or some arithmetic that the user names, anywhere in a condition."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cache, partial, reduce
from operator import or_
from typing import Any

from numpy.typing import NDArray

from bbanalysis.canonical import Term, TooLarge, term_text
from bbanalysis.canonical.printed import Value
from bbanalysis.canonical.skeleton import parse_leaf, split_text
from bbanalysis.counting.blocks import Splitter
from bbanalysis.counting.comparisons import Comparisons, Terms
from bbanalysis.judging.proof import Prover
from xcsgp.errors import ConditionError, InputError
from xcsgp.language import input_names, is_ternary, parse, to_text
from xcsgp.language.algebra import expansions
from xcsgp.language.polynomials import constant_term, is_constant
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import (
    Comparison,
    Condition,
    Expression,
    Input,
    cell_test,
    comparisons_in,
    is_missing,
    operate,
    without_not,
)


class WantedPart:
    several: Sequence[str] = ()
    """A part is never cut into blocks."""

    def __init__(self, typed: str, splitter: Splitter, prover: Prover) -> None:
        self.splitter, self.prover, space = splitter, prover, splitter.space
        self._integers = {name_text(each.name) for each in space.ranges if not each.places}
        self._value: Value | None = None
        """The arithmetic, if the short cut for printed text can read it."""
        self._equal: dict[Hashable, bool] = {}
        self._has_arithmetic, self._is_in_value = cache(self._is_in), cache(self._has_value)
        try:
            comparison, self._arithmetic = _read(typed)
            if isinstance(self._arithmetic, Input):  # which may hold categories or dates
                comparison = is_missing(self._arithmetic.name)
            self._text, self._bits = to_text(comparison), space.satisfying(comparison)
            if self._arithmetic is None:
                (terms,) = splitter.canonicalizer.comparisons(self._text)
                self._key = self._meaning(terms)
            elif is_constant(expansions([self._arithmetic], self._integers)[1][0][-1]):
                raise InputError("it does not depend on any input")
            else:
                self._printed = splitter.canonicalizer.printed
                if steps := self._printed.steps(to_text(self._arithmetic)):
                    self._value, self._terms = steps[-1], self._printed.polynomial(steps[-1])
        except (InputError, TooLarge) as error:
            raise InputError(f"the part '{typed}': {error}") from None

    def is_held_by(self, condition: str) -> bool:
        if is_ternary(condition):
            condition = to_text(self.splitter.space.condition(condition))
        split = split_text(condition)
        if self._arithmetic is not None and split:
            found = list(map(self._has_arithmetic, split[1]))
            if None not in found:
                return any(found)
        if self._arithmetic is not None:
            tests = comparisons_in(parse(condition))
            return any(self._has_arithmetic(to_text(test)) for test in tests)
        with suppress(TooLarge):
            return any(
                map(self._is_the_comparison, self.splitter.canonicalizer.comparisons(condition))
            )
        return False

    def among(self, saved: Comparisons) -> NDArray | None:
        """List the saved comparisons that hold the part, or return None if they cannot tell."""
        if self._arithmetic is None:
            return saved.meaning(self._key)
        if self._value is None:
            return None
        return saved.calculating(partial(_has_terms, self._terms), bool(self._value[1]))

    def _is_the_comparison(self, terms: list[Term]) -> bool:
        meaning = self._meaning(terms)
        if meaning == self._key or self.splitter.space.exhaustive:
            return meaning == self._key
        if meaning not in self._equal:
            alike = reduce(or_, map(self.splitter.term_bits, terms), 0) == self._bits
            text = " OR ".join(map(term_text, terms)) or "FALSE"
            self._equal[meaning] = alike and self.prover.are_equal(self._text, text)
        return self._equal[meaning]

    def _meaning(self, terms: list[Term]) -> Hashable:
        if self.splitter.by_meaning:
            return self.splitter.key_of_terms(terms)
        return frozenset(map(self.splitter.whole_key, terms))

    def _is_in(self, text: str) -> bool | None:
        """Look in each calculation of a comparison, and in the difference of its sides."""
        with suppress(TooLarge):
            if self._value and (values := self._printed.calculations(text)):
                return any(self._is_in_value((k, self._value[1] and c)) for k, c in values)
        return self._is_in_parsed(text)

    def _has_value(self, value: Value) -> bool:
        return _has_terms(self._terms, self._printed.polynomial(value))

    def _is_in_parsed(self, text: str) -> bool | None:
        test: Any = parse_leaf(text)
        if test is not None and isinstance(self._arithmetic, Input):
            return self._arithmetic.name in input_names(test)
        if type(test) is not Comparison or cell_test(test):
            return None if test is None else False
        assert self._arithmetic is not None
        with suppress(TooLarge):
            difference = operate("-", test.left, test.right)
            _, ((*_, part), sums) = expansions([self._arithmetic, difference], self._integers)
            sums = sums[:-1] if constant_term(part) else sums  # a bound is no part of arithmetic
            return any(_has_terms(part, each) for each in sums if type(each) is not int)
        return False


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


def _has_terms(part: Any, whole: Terms) -> bool:
    """Tell whether a sum has a multiple of a part's terms, or a product has its factors."""
    (first, c), *others = part.items()
    if others:
        return first in whole and all(whole.get(m, 0) * c == whole[first] * d for m, d in others)
    return any(
        abs(c) in (1, abs(d)) and part.ring.monomial_div(monomial, first) is not None
        for monomial, d in whole.items()
    )

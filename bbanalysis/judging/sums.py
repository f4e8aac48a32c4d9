"""Recognize a part that the user names, in a fit's rule or in the sum that it ends in."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from bbanalysis.canonical import TooLarge
from bbanalysis.counting.sums import SumSplitter
from bbanalysis.judging.parts import WantedPart
from bbanalysis.judging.patterns import WantedPattern, is_pattern
from bbanalysis.judging.proof import Prover
from bbanalysis.programs.patterns import ANY, occurs
from bbanalysis.programs.trees import Node, Reader
from bbanalysis.spaces.sums import sides_of, term_in
from xcsgp.errors import InputError
from xcsgp.language import to_text
from xcsgp.language.syntax import (
    Call,
    Expression,
    Indicator,
    Input,
    Number,
    cell_test,
    indicators_in,
    rewritten,
    walk,
)


class WantedInSums:
    several: Sequence[str] = ()

    def __init__(self, typed: str, splitter: SumSplitter, prover: Prover) -> None:
        self.splitter, term = splitter, term_in(typed)
        self._in_tests: WantedPart | WantedPattern | None = None
        if isinstance(term, Indicator):
            typed, term = to_text(term.condition), None
        if term and any(isinstance(each, Call | Indicator) for each in walk(term)):
            try:  # no test holds such a part, so nothing else checks its columns
                splitter.space.values(rewritten(term, lambda n: Number(1) if _is_any(n) else n))
            except InputError as error:
                raise InputError(f"the part '{typed}': {error}") from None
        elif is_pattern(typed):
            self._in_tests = WantedPattern(typed, splitter)
        else:
            self._in_tests = WantedPart(typed, splitter, prover)
        self._pattern = _tree(term) if term else None

    def is_held_by(self, rule: str) -> bool:
        condition, formula = sides_of(rule)
        tests = [to_text(each.condition) for each in indicators_in(formula)] if formula else []
        is_comparison = self._pattern is None and isinstance(self._in_tests, WantedPart)
        tests += [condition] * (is_comparison or not self.splitter.is_of_a_card(rule))
        if self._in_tests and any(map(self._in_tests.is_held_by, tests)):
            return True
        with suppress(TooLarge):
            return bool(self._pattern and formula and occurs(self._pattern, _tree(formula)))
        return False


def _is_any(node: Any) -> bool:
    return isinstance(node, Input) and node.name == ANY


def _tree(formula: Expression) -> Node:
    """A program has no words and no dates, so a test of those becomes an input."""

    def named(node: Any) -> Any:
        is_worded = isinstance(node, Indicator) and any(map(cell_test, walk(node)))
        return Input(to_text(node)) if is_worded else node

    return Reader(rename=str).read(to_text(rewritten(formula, named)))

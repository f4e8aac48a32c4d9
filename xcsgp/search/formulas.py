"""Quantities of any arithmetic: read from given conditions, or found by a beam search.

Before the lists, a beam search looks for arithmetic that no sum can say, such as `a*b*c`, or `(a +
b) % 3` and `a/b` where `functions` allows them. It joins the columns in up to three rounds, and
keeps a formula only if one cut of it saves clearly more bits than any column or fitted sum does. So
a formula that matters only in a corner of the table may be missed. No part of a remainder need say
anything, so remainders are tried outright: of each column by up to 400, and of sums and products of
a few columns by up to 12.

Each comparison of the `blocks` that you give is offered too, and pays only to be told from your
others. Their arithmetic is offered with new constants.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product, takewhile
from typing import NamedTuple

import numpy as np

from xcsgp.data.table import Table
from xcsgp.language import count_nodes, input_names
from xcsgp.language.algebra import expand_difference, expression_of, normalize
from xcsgp.language.evaluator import approximate
from xcsgp.language.operators import BASIC, OPERATORS
from xcsgp.language.polynomials import TooLarge, sum_text
from xcsgp.language.rough import rough
from xcsgp.language.spelling import name_text, number_text
from xcsgp.language.syntax import (
    Arithmetic,
    Comparison,
    Expression,
    Input,
    Node,
    Number,
    cell_test,
    number,
    operate,
    operators_in,
    walk,
)
from xcsgp.search import prices
from xcsgp.search.columns import as_quantity
from xcsgp.search.quantities import Floats, Quantity, Term
from xcsgp.search.remainders import MODULI, remainders
from xcsgp.search.sums import SumFitter, snapped

MOST_FOUND, MOST_NODES = 12, 11
BEAM, DEPTH, MOST_JOINED = 16, 3, 40  # the last counts columns
TRIES, TRIES_WITH_FUNCTIONS = 60, 1000  # at each depth, at an effort of 1
DIVIDENDS_A_TRY = 3  # since a remainder is quicker to judge
# A formula must beat the best column or fitted sum by a share of what that saves, or leaves.
MARGIN, SHARE_OF_THE_REST = 0.1, 0.3
MOST_VALUES = 24  # of a formula with a remainder, up to which each may be tested for


class Audition(NamedTuple):
    """How formulas are judged, in a list that has no rule yet."""

    score: Callable[[Quantity], float]  # the bits that a quantity's best cut saves
    gains: Floats  # what each row would save under a new rule
    rivals: list[Quantity]  # fitted sums
    at_stake: float  # the most bits that could be saved


class Formulas:
    """They read the columns that a sum can."""

    def __init__(self, table: Table, fitter: SumFitter, operators: list[str]) -> None:
        self.table, self.fitter, self.operators = table, fitter, operators
        self.names = {name: name for name in fitter.cells}
        self.integers = {column.name for column in table.columns if column.kind == "integer"}

    def read(self, parts: Iterable[Comparison]) -> list[Quantity]:
        """Return the arithmetic that some comparisons set against their constants."""
        usable = (p for p in parts if not cell_test(p) and self.names.keys() >= {*input_names(p)})
        subjects = dict.fromkeys(filter(None, map(_subject, usable)))
        return [each for subject in subjects for each in self._quantities(subject)]

    def found(self, audition: Audition, effort: float) -> list[Quantity]:
        """Return formulas that save well more than every column, and than every sum.

        Each round joins the best formulas so far to the columns and to each other, best first.
        """
        score, gains, rivals, at_stake = audition
        tries = int(effort * (TRIES_WITH_FUNCTIONS if self.operators[len(BASIC) :] else TRIES))
        leaves = list[Expression](map(Input, self.names))
        scores = {leaf: score(self._trial(leaf)) for leaf in leaves}
        to_beat = max([0, *scores.values(), *map(score, rivals)])
        to_beat += min(MARGIN * to_beat, SHARE_OF_THE_REST * (at_stake - to_beat))
        leaves.sort(key=lambda leaf: -scores[leaf])
        beam = leaves[:MOST_JOINED]
        if "abs" in self.operators:
            beam += [operate("abs", leaf) for leaf in beam if np.nanmin(self._roughly(leaf)) < 0]
        partners = [*beam, *(each for leaf in leaves[:MOST_JOINED] for each in self._moduli(leaf))]
        if "%" in self.operators:
            cells = {name: self.fitter.cells[name] for leaf in leaves for name in input_names(leaf)}
            beam += remainders(cells, gains, DIVIDENDS_A_TRY * tries)
        scores |= {each: score(self._trial(each)) for each in beam if each not in scores}

        def promise(pair: tuple[Expression, Expression]) -> float:
            return sum(max(scores.get(each, 0), 0) for each in pair)

        def added(formula: Expression) -> float:
            return scores[formula] - max(scores[Input(name)] for name in input_names(formula))

        def attempt(*groups: Iterable[tuple[Expression, Expression]]) -> None:
            ranked = (pair for group in groups for pair in sorted(group, key=promise, reverse=True))
            new = (each for pair in ranked for each in self._joined(*pair) if each not in scores)
            for each in islice(new, tries):
                scores[each] = score(self._trial(each))

        if "%" in self.operators:  # or the many remainders would crowd out the pairs of columns
            attempt(product(leaves[:MOST_JOINED], leaves[:MOST_JOINED]))
        for _ in range(DEPTH):
            attempt(product(beam, partners), product(beam, beam))
            # The best column makes any formula of it look good, so they compete by what they add.
            beam = sorted(_leaders(scores), key=added, reverse=True)[:BEAM]
        best = takewhile(lambda e: scores[e] > to_beat and not self._terms(e), _leaders(scores))
        return [each for subject in islice(best, MOST_FOUND) for each in self._quantities(subject)]

    def _joined(self, a: Expression, b: Expression) -> Iterator[Expression]:
        """Yield each way to join two formulas, and each call of a function on the results."""
        if count_nodes(a) + count_nodes(b) >= MOST_NODES:
            return
        for sign in self.operators:
            if OPERATORS[sign].arity == 1 or (a == b and sign != "*"):
                continue
            if sign == "%" and not all(isinstance(e, Input) and self._is_whole(e) for e in (a, b)):
                continue
            # Otherwise the other order parts the rows alike, and one spelling is enough.
            is_ordered = sign in "/%"
            joined = operate(sign, *((a, b) if is_ordered else sorted((a, b), key=_reading_order)))
            yield joined
            if "abs" in self.operators and sign == "-":
                yield operate("abs", joined)

    def _moduli(self, subject: Expression) -> list[Expression]:
        """Return the small remainders of a whole number, if remainders are allowed."""
        moduli = MODULI.tolist() if "%" in self.operators and self._is_whole(subject) else []
        return [operate("%", subject, Number(modulus)) for modulus in moduli]

    def _is_whole(self, subject: Expression) -> bool:
        return self.integers.issuperset(input_names(subject)) and "/" not in operators_in(subject)

    def _trial(self, subject: Expression) -> Quantity:
        values = self._roughly(subject)
        match subject:
            case Arithmetic("-", (Arithmetic("%"), Arithmetic("%"))):
                values = abs(values)  # so that one cut tells whether the two are equal
        return Quantity(subject, values, _bits(subject))

    def _quantities(self, subject: Expression) -> list[Quantity]:
        """Return a formula and, if it holds a remainder, a test for each of its few values."""
        if found := self.fitter.sum_of(self._terms(subject)):
            return [found]
        # Floats would put 0.3 % 0.1 near 0.1, and the rule is applied exactly.
        values, bits = approximate(subject, self.table.exact, len(self.table)), _bits(subject)
        values = snapped(values, abs(values))
        quantities = [Quantity(subject, values, bits, values)]
        if "%" in operators_in(subject) and self._is_whole(subject):
            distinct = np.unique(values[values == values])
            for value in distinct[1:-1].tolist() if len(distinct) <= MOST_VALUES else ():
                test = Comparison("=", subject, number(int(value)))
                own = bits + np.log2(len(distinct))
                quantities.append(as_quantity(test, values == value, np.isnan(values), own))
        return [each for each in quantities if each.cuts]

    @np.errstate(all="ignore")
    def _roughly(self, subject: Expression) -> Floats:
        cells = self.fitter.cells
        values = rough(subject, self.names)(cells)
        # A division by zero gives 1, even if the other cell is missing.
        values = values + 0 * sum(cells[name] for name in input_names(subject))
        return snapped(values, abs(values))

    def _terms(self, subject: Expression) -> dict[Term, int]:
        """Return the coefficients of a sum that the fitter could have found, and so can revise."""
        if not operators_in(subject).issubset(BASIC):
            return {}
        names, terms = {name_text(name): name for name in input_names(subject)}, {}
        for monomial, coefficient in expand_difference(subject, Number(0)):
            term = tuple(names[text] for text, power in monomial for _ in range(power))
            known = next((each for each in (term, term[::-1]) if each in self.fitter.places), None)
            if known is None:
                return {}
            terms[known] = coefficient
        return terms


def _leaders(scores: dict[Expression, float]) -> list[Expression]:
    """Rank the formulas. Of those of one kind, the best is enough."""
    leaders: dict[tuple[str | None, ...], Expression] = {}
    for each in sorted(scores, key=lambda each: -scores[each]):
        if _operator(each):
            leaders.setdefault(_kind(each), each)
    return list(leaders.values())


def _kind(formula: Expression) -> tuple[str | None, ...]:
    """Return a formula's last operator and its columns, whose order counts only in a quotient."""
    names = [node.name for node in walk(formula) if isinstance(node, Input)]
    return _operator(formula), *(names if _operator(formula) == "/" else sorted(set(names)))


def _reading_order(formula: Expression) -> tuple[int, str]:
    return -count_nodes(formula), repr(formula)


def _operator(expression: Expression) -> str | None:
    return expression.operator if isinstance(expression, Arithmetic) else None


def _subject(part: Comparison) -> Expression | None:
    """Return what a comparison sets against a constant, unless that is just one column."""
    if isinstance(part.right, Number) and (
        isinstance(part.left, Input) or "%" in operators_in(part)
    ):
        return None if isinstance(part.left, Input) else part.left
    try:
        terms = normalize(part).monomials
        subject = expression_of(sum_text(terms)) if terms else None
    except TooLarge:
        return None
    has_function = subject and operators_in(subject).difference(BASIC)
    return subject if subject and (has_function or len(input_names(subject)) > 1) else None


def _bits(subject: Node) -> float:
    numbers = (number_text(node.value) for node in walk(subject) if isinstance(node, Number))
    digits = sum(len(text.replace(".", "").strip("-0")) for text in numbers)
    return prices.NODE * (count_nodes(subject) + digits)

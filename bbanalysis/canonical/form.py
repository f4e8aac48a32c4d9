"""The four steps together, with the paper's memo of atoms (M_s, section 2.2)."""

from collections.abc import Collection, Hashable
from functools import cached_property
from operator import getitem
from typing import Any, NamedTuple

from bbanalysis.canonical import dnf
from bbanalysis.canonical.cells import CellColumns, Presence
from bbanalysis.canonical.dnf import Term
from bbanalysis.canonical.normalize import Polynomial
from bbanalysis.canonical.printed import PrintedArithmetic
from bbanalysis.canonical.ranges import Value, solutions
from bbanalysis.canonical.skeleton import Frame, Leaf, Skeleton, parse_leaf, split_text, split_tree
from xcsgp.errors import ConditionError, DomainError, did_you_mean
from xcsgp.language import Condition, InputRange, input_names, parse, to_text
from xcsgp.language.algebra import Normal, expression_of, normalize, span_of
from xcsgp.language.domain import from_count
from xcsgp.language.evaluator import COMPARE
from xcsgp.language.parser import MAX_LENGTH
from xcsgp.language.polynomials import Sum, TooLarge, is_compound
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import (
    OPPOSITE,
    Categories,
    Category,
    Comparison,
    Missing,
    Truth,
    calculated_inputs,
    cell_test,
    natural_order,
)

Atom = tuple[list[Term], list[Term]]
"""The normal forms of a comparison and of its negation."""


class CanonicalForm(NamedTuple):
    """A condition in canonical form, split at OR."""

    blocks: tuple[str, ...]
    kept_whole: str | None = None
    """The limit that the condition passed, if it stands unchanged as its only block."""

    @property
    def text(self) -> str:
        return " OR ".join(self.blocks) or "FALSE"


class Canonicalizer:
    """Puts conditions into canonical form, and remembers the atoms that it has normalized.

    `ranges` are the inputs whose range is known; any other is any rational number.
    If `names` is given, an input outside it is an error. Only `gappy` inputs can be missing.

    >>> Canonicalizer().form("X1 > 3 AND NOT(X0 = 0) OR 2(X1 + X0) > 9").blocks
    ('X0 != 0 AND X1 > 3', 'X0 + X1 > 4.5')
    >>> Canonicalizer((InputRange("X0", 0, 9),)).form("2X0 >= 9 AND X0 < 12").text
    'X0 > 4'
    """

    def __init__(
        self,
        ranges: tuple[InputRange, ...] = (),
        names: list[str] | None = None,
        gappy: Collection[str] = (),
    ) -> None:
        self._integers = {name_text(each.name) for each in ranges if not each.places}
        # This gains the compound variables that are whole.
        self._bounds = {
            name_text(name): (low, high) for name, low, high, places in ranges if not places
        }
        self._real_bounds: dict[str, Any] = {
            name_text(name): (from_count(low, places), from_count(high, places))
            for name, low, high, places in ranges
            if places
        }
        self._names = None if names is None else set(names)
        self._polynomials: dict[Sum, Polynomial] = {}
        self._cells, self._gappy = CellColumns(), gappy
        self._atoms: dict[Hashable, Atom] = {}
        self._known = names or [each.name for each in ranges]

    @cached_property
    def printed(self) -> PrintedArithmetic:
        """This imports sympy, which is wasted on a splitter that is never asked to split."""
        return PrintedArithmetic([name for name in self._known if name not in self._gappy])

    def __len__(self) -> int:
        """Count the atoms in the memo."""
        return len(self._atoms)

    def form(self, text: str) -> CanonicalForm:
        try:
            blocks = sorted(map(term_text, self.terms(text)), key=natural_order)
            if sum(len(block) + len(" OR ") for block in blocks) > MAX_LENGTH:
                raise TooLarge(f"its canonical form has more than {MAX_LENGTH:,} characters")
            return CanonicalForm(tuple(blocks))
        except TooLarge as limit:
            return CanonicalForm((whole_text(text),), str(limit))

    def terms(self, text: str) -> list[Term]:
        """Return the disjunctive normal form of condition text, or raise TooLarge."""
        return dnf.normal_form(*self._leaves_of_text(text))

    def terms_of(self, condition: Condition) -> list[Term]:
        """Return the disjunctive normal form of a syntax tree, or raise TooLarge."""
        return dnf.normal_form(*self._leaves_of(condition))

    def comparisons(self, text: str) -> list[list[Term]]:
        """Return the normal form of each comparison in a condition, with NOT moved into it."""
        return self._leaves_of_text(text)[1]

    def atom(self, text: str) -> Atom | None:
        """Normalize a piece that `split_text` gave, or return None if it is no comparison."""
        return self._atoms.get(text) or self._atom_of_text(text)

    def _leaves_of_text(self, text: str) -> tuple[Skeleton, list[list[Term]]]:
        if split := split_text(text):
            known = self._atoms.get
            atoms: list[Any] = [known(leaf) or self._atom_of_text(leaf) for leaf in split[1]]
            if all(atoms):
                return _filled(split[0], atoms)
        return self._leaves_of(parse(text))

    def _leaves_of(self, condition: Condition) -> tuple[Skeleton, list[list[Term]]]:
        frame, leaves = split_tree(condition)
        return _filled(frame, list(map(self._atom_of_tree, leaves)))

    def _atom_of_tree(self, leaf: Leaf) -> Atom:
        if isinstance(leaf, Truth):
            return _constant(leaf.value)
        if leaf not in self._atoms:
            self._check_names(input_names(leaf))
            atom = self._normalized(leaf)
            # Neither a comparison nor its negation holds where a cell that it reads is missing.
            for name in () if isinstance(leaf.right, Missing) else calculated_inputs(leaf):
                if name in self._gappy:
                    _, there = self._presence(name, "=")
                    atom = dnf.conjunction([atom[0], there]), dnf.conjunction([atom[1], there])
            self._atoms[leaf] = atom
        return self._atoms[leaf]

    def _normalized(self, leaf: Comparison) -> Atom:
        if isinstance(leaf.right, Categories):
            tests = (leaf._replace(operator="=", right=Category(w)) for w in leaf.right.texts)
            equal, unequal = zip(*map(self._normalized, tests), strict=True)
            among, outside = dnf.disjunction(equal), dnf.conjunction(unequal)
            return (among, outside) if leaf.operator == "=" else (outside, among)
        if test := cell_test(leaf):
            if isinstance(leaf.right, Missing):
                return self._presence(test[0], leaf.operator)
            column, value = self._cells.as_number(*test, leaf.operator)
            return _atom(column, leaf.operator, value)
        return self._atom_of_normal(normalize(leaf, self._integers))

    def _atom_of_normal(self, normal: Normal) -> Atom:
        monomials, operator, bound = normal
        if not monomials:
            return _constant(COMPARE[operator](0, bound))
        return _atom(self._polynomial(monomials), operator, bound)

    def _presence(self, name: str, operator: str) -> Atom:
        if name not in self._gappy:
            return _constant(operator == "!=")
        return _atom(self._cells.as_number(name, Missing(), operator)[0], operator, 0)

    def _atom_of_text(self, text: str) -> Atom | None:
        if key := self.printed.compare(text):
            if not (atom := self._atoms.get(key)):
                atom = self._atoms[key] = self._atom_of_normal(self.printed.normal(*key))
        elif (leaf := parse_leaf(text)) is not None:
            atom = self._atom_of_tree(leaf)
        else:
            return None
        self._atoms[text] = atom
        return atom

    def _polynomial(self, monomials: Sum) -> Polynomial:
        if monomials not in self._polynomials:
            for name in {name for monomial, _ in monomials for name, _ in monomial}:
                if is_compound(name) and (span := span_of(expression_of(name), self._bounds)):
                    self._bounds[name] = span
            polynomial = Polynomial(monomials, self._bounds, self._real_bounds)
            if not polynomial.plain:
                _check_parses_back(polynomial)
            self._polynomials[monomials] = polynomial
        return self._polynomials[monomials]

    def _check_names(self, used: list[str]) -> None:
        if self._names is not None and (unknown := [n for n in used if n not in self._names]):
            raise DomainError(
                f"unknown input '{unknown[0]}'.{did_you_mean(unknown[0], self._names)}"
            )


def _check_parses_back(polynomial: Polynomial) -> None:
    try:
        parse(polynomial.text(solutions("=", 1, whole=False)))
    except ConditionError:
        raise TooLarge("its expansion would not parse back") from None


def term_text(term: Term) -> str:
    """Print a term, with its atoms sorted."""
    order = sorted(term, key=lambda polynomial: polynomial.rank) if len(term) > 1 else term
    if Presence in map(type, order):  # a comparison already says that its cells are there
        read = {name for each in order if type(each) is not Presence for name in each.inputs}
        order = [each for each in order if type(each) is not Presence or each.name not in read]
    return " AND ".join([polynomial.text(term[polynomial]) for polynomial in order]) or "TRUE"


def term_plainness(term: Term) -> tuple[int, int]:
    """Return the kind of a term's least plain comparison, and about how long the term is."""
    kind = length = 0
    for polynomial, allowed in term.items():
        own, size = polynomial.plainness
        two_sided = allowed.low > polynomial.span.low and allowed.high < polynomial.span.high
        two_sided &= allowed.high[0] - polynomial.whole != allowed.low[0]
        kind, length = max(kind, own), length + size * max(1 + two_sided, len(allowed.holes))
    return kind, length


def whole_text(text: str) -> str:
    """Print a condition that is kept whole."""
    text = to_text(parse(text))
    return f"({text})" if text[0] == "-" else text  # or a spreadsheet takes it for a formula


def _constant(truth: bool) -> Atom:
    return (dnf.TRUE, dnf.FALSE) if truth else (dnf.FALSE, dnf.TRUE)


def _atom(polynomial: Polynomial, operator: str, value: Value) -> Atom:
    return (
        dnf.atom(polynomial, solutions(operator, value, polynomial.whole)),
        dnf.atom(polynomial, solutions(OPPOSITE[operator], value, polynomial.whole)),
    )


def _filled(frame: Frame, atoms: list[Atom]) -> tuple[Skeleton, list[list[Term]]]:
    return frame.skeleton, list(map(getitem, atoms, frame.negated))

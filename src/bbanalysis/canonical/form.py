"""The four steps together, with the paper's memo of atoms (M_s, section 2.2)."""

from collections.abc import Callable
from typing import NamedTuple

from bbanalysis.canonical import dnf
from bbanalysis.canonical.dnf import Term
from bbanalysis.canonical.normalize import Polynomial, normalize
from bbanalysis.canonical.printed import PrintedArithmetic
from bbanalysis.canonical.ranges import solutions
from bbanalysis.canonical.simplify import Sum, TooLarge, expand_difference, is_quotient
from bbanalysis.canonical.skeleton import parse_comparison, place_of, quick_parse
from xcsgp.errors import ConditionError, DomainError, did_you_mean
from xcsgp.language import Condition, InputRange, input_names, parse, to_text
from xcsgp.language.parser import MAX_LENGTH
from xcsgp.language.printer import name_text
from xcsgp.language.syntax import OPPOSITE, Comparison, Junction, Not, Truth, natural_order

Atom = tuple[list[Term], list[Term]]
"""The normal forms of a comparison and of its negation."""


class Form(NamedTuple):
    """A condition in canonical form, split at OR."""

    blocks: tuple[str, ...]
    kept_whole: str | None = None
    """The limit that the condition passed, if it stands unchanged as its only block."""

    @property
    def text(self) -> str:
        return " OR ".join(self.blocks) or "FALSE"


class Canonicalizer:
    """Puts conditions into canonical form, and remembers the atoms that it has normalized.

    `integers` are the inputs known to be integers in a range; any other is a rational number.
    If `names` is given, an input outside it is an error.

    >>> Canonicalizer().form("X1 > 3 AND NOT(X0 = 0) OR 2(X1 + X0) > 9").blocks
    ('X0 != 0 AND X1 > 3', 'X0 + X1 > 4.5')
    >>> Canonicalizer((InputRange("X0", 0, 9),)).form("2X0 >= 9 AND X0 < 12").text
    'X0 > 4'
    """

    def __init__(
        self, integers: tuple[InputRange, ...] = (), names: list[str] | None = None
    ) -> None:
        self._bounds = {name_text(name): (low, high) for name, low, high in integers}
        self._names = None if names is None else set(names)
        self._polynomials: dict[Sum, Polynomial] = {}
        self._atoms: dict[Comparison | str | tuple[str, int], Atom] = {}
        self._printed = PrintedArithmetic(names or [each.name for each in integers])

    def __len__(self) -> int:
        """Count the atoms in the memo."""
        return len(self._atoms)

    def form(self, text: str) -> Form:
        try:
            blocks = sorted(map(term_text, self.terms(text)), key=natural_order)
            if sum(len(block) + len(" OR ") for block in blocks) > MAX_LENGTH:
                raise TooLarge(f"its canonical form has more than {MAX_LENGTH:,} characters")
            return Form(tuple(blocks))
        except TooLarge as limit:
            return Form((whole_text(text),), str(limit))

    def terms(self, text: str) -> list[Term]:
        """Return the disjunctive normal form of condition text, or raise TooLarge."""
        if split := quick_parse(text):
            skeleton, pieces = split
            atoms = [self._atoms.get(piece) or self._atom_of_text(piece) for piece in pieces]
            if None not in atoms:
                return _distribute(skeleton, False, lambda each: atoms[place_of(each)])
        return self.terms_of(parse(text))

    def terms_of(self, condition: Condition) -> list[Term]:
        """Return the disjunctive normal form of a syntax tree, or raise TooLarge."""
        return _distribute(condition, False, self._atom_of_tree)

    def _atom_of_tree(self, comparison: Comparison) -> Atom:
        if comparison not in self._atoms:
            self._check_names(input_names(comparison))
            difference = expand_difference(comparison.left, comparison.right)
            self._atoms[comparison] = self._normalize(difference, comparison.operator)
        return self._atoms[comparison]

    def _atom_of_text(self, text: str) -> Atom | None:
        if key := self._printed.compare(text):
            if key not in self._atoms:
                self._atoms[key] = self._normalize(self._printed.expanded(key[1]), key[0])
            atom = self._atoms[key]
        elif (node := parse_comparison(text)) is None:
            return None
        else:
            atom = _constant(node.value) if isinstance(node, Truth) else self._atom_of_tree(node)
        self._atoms[text] = atom
        return atom

    def _normalize(self, difference: Sum, operator: str) -> Atom:
        monomials, operator, value = normalize(difference, operator)
        if not monomials:
            return _constant(solutions(operator, value, whole=False).allows(0))
        polynomial = self._polynomials.get(monomials)
        if polynomial is None:
            polynomial = Polynomial(monomials, self._bounds)
            if not polynomial.whole:
                _check_quotients(polynomial)
            self._polynomials[monomials] = polynomial
        return (
            dnf.atom(polynomial, solutions(operator, value, polynomial.whole)),
            dnf.atom(polynomial, solutions(OPPOSITE[operator], value, polynomial.whole)),
        )

    def _check_names(self, used: list[str]) -> None:
        if self._names is not None and (unknown := [n for n in used if n not in self._names]):
            raise DomainError(
                f"unknown input '{unknown[0]}'.{did_you_mean(unknown[0], self._names)}"
            )


def _check_quotients(polynomial: Polynomial) -> None:
    if any(is_quotient(name) for monomial, _ in polynomial.monomials for name, _ in monomial):
        try:
            parse(polynomial.text(solutions("=", 1, whole=False)))
        except ConditionError:
            raise TooLarge("its expanded quotients would not parse back") from None


def term_text(term: Term) -> str:
    """Print a term, with its atoms sorted."""
    order = sorted(term, key=lambda polynomial: polynomial.rank) if len(term) > 1 else term
    return " AND ".join([polynomial.text(term[polynomial]) for polynomial in order]) or "TRUE"


def whole_text(text: str) -> str:
    """Print a condition that is kept whole."""
    text = to_text(parse(text))
    return f"({text})" if text[0] == "-" else text  # or a spreadsheet takes it for a formula


def _constant(truth: bool) -> Atom:
    return (dnf.TRUE, dnf.FALSE) if truth else (dnf.FALSE, dnf.TRUE)


def _distribute(node: Condition, negated: bool, atom: Callable[..., Atom | None]) -> list[Term]:
    """Move NOT into the comparisons by De Morgan's laws, and distribute AND over OR."""
    if type(node) is Not:
        return _distribute(node.operand, not negated, atom)
    if type(node) is Junction:
        join = dnf.conjunction if (node.operator == "AND") != negated else dnf.disjunction
        return join([_distribute(operand, negated, atom) for operand in node.operands])
    forms = _constant(node.value) if type(node) is Truth else atom(node)
    assert forms is not None
    return forms[negated]

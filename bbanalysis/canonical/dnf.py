"""Disjunctive normal form, as a list of terms. Neither terms nor lists are ever changed in place.

Terms are absorbed by form only. Absorption by meaning would delete a block that the paper's own
example keeps (section 2.3).
"""

from collections.abc import Sequence
from typing import TypeAlias

from bbanalysis.canonical.normalize import Polynomial
from bbanalysis.canonical.ranges import Range, intersection, union
from xcsgp.language.polynomials import TooLarge

MAX_TERMS = 256
MAX_PAIRS = 4 * MAX_TERMS  # of terms, in one distribution of AND over OR

Term: TypeAlias = dict[Polynomial, Range]
"""A conjunction: the range that each polynomial must lie in."""

TRUE: list[Term] = [{}]
FALSE: list[Term] = []

_EXPLODES = f"its disjunctive normal form passes the limit of {MAX_TERMS} terms"


def atom(polynomial: Polynomial, allowed: Range) -> list[Term]:
    possible = intersection(allowed, polynomial.span, polynomial.whole)
    if possible is None:
        return FALSE
    return TRUE if possible == polynomial.span else [{polynomial: possible}]


def conjunction(operands: Sequence[list[Term]]) -> list[Term]:
    # The shortest go first, so that a contradiction is met before the product grows.
    terms, *others = sorted(operands, key=len)
    for other in others:
        if other is TRUE or terms is TRUE:
            terms = terms if other is TRUE else other
            continue
        if len(terms) * len(other) > MAX_PAIRS:
            raise TooLarge(_EXPLODES)
        terms = [term for a in terms for b in other if (term := both(a, b)) is not None]
        if len(terms) > 1:
            terms = _reduced(terms)
    return terms


def disjunction(operands: Sequence[list[Term]]) -> list[Term]:
    terms, *others = [operand for operand in operands if operand] or [FALSE]
    for other in others:
        terms = terms + other
        if len(terms) > MAX_PAIRS:
            terms = _reduced(terms)
    return _reduced(terms) if others else terms


def both(a: Term, b: Term) -> Term | None:
    """Join two terms with AND, or return None if their bounds contradict each other."""
    term = a | b
    if len(term) < len(a) + len(b):
        for polynomial in a.keys() & b.keys():
            allowed = intersection(a[polynomial], b[polynomial], polynomial.whole)
            if allowed is None:
                return None
            term[polynomial] = allowed
    return term


def implies(a: Term, b: Term) -> bool:
    """Tell whether `a` has every bound of `b`, or a tighter one."""
    return b.keys() <= a.keys() and all(a[each].inside(allowed) for each, allowed in b.items())


def _reduced(terms: list[Term]) -> list[Term]:
    """Join the terms that bound only one and the same polynomial, and drop absorbed terms."""
    lone: dict[Polynomial, list[Range]] = {}
    longer = []
    for term in terms:
        if len(term) > 1:
            longer.append(term)
        elif not term:
            return TRUE
        else:
            ((polynomial, allowed),) = term.items()
            lone.setdefault(polynomial, []).append(allowed)
    kept: list[Term] = []
    for polynomial, ranges in lone.items():
        if len(ranges) > 1:
            ranges = union(ranges)
            if ranges[0] == polynomial.span:
                return TRUE
        kept += [{polynomial: allowed} for allowed in ranges]
    for term in longer:
        if not any(implies(term, other) for other in kept):
            kept = [other for other in kept if not implies(other, term)]
            kept.append(term)
    if len(kept) > MAX_TERMS:
        raise TooLarge(_EXPLODES)
    return kept

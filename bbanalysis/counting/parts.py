"""The parts of a block: its comparisons, and the arithmetic in them."""

from collections.abc import Iterable
from contextlib import suppress

from bbanalysis.programs.trees import Reader
from xcsgp.language import to_text
from xcsgp.language.algebra import normalize
from xcsgp.language.polynomials import TooLarge, sum_text
from xcsgp.language.sums import addends
from xcsgp.language.syntax import Comparison, Condition, Expression, cell_test

COMPARISON, ARITHMETIC, TERM = "comparison", "arithmetic", "term"


def parts_of_term(term: str) -> dict[str, str]:
    """Return what stands under a division or a function in a term.

    >>> list(parts_of_term("X0^2*sin(X1 - 1)/(X0 + X2)"))
    ['X0 + X2', 'X1 - 1']
    """
    parts: dict[str, str] = {}
    with suppress(TooLarge):
        for node in Reader(rename=str).read(term).walk():
            under = node.operands[1:] if node.head == "/" else node.operands
            if node.head not in ("+", "-", "*", "^"):
                parts |= {each.text: ARITHMETIC for each in under if each.inputs}
    return parts


def factors_of(term: Expression) -> dict[str, str]:
    """Return a term of a fit's sum and its factors, each of which could be a term itself."""
    return dict.fromkeys(map(to_text, [term, *addends(term)[0][1]]), TERM)


def parts_of(tests: Iterable[Condition]) -> dict[str, str]:
    """Return each part of a block's tests, with its kind."""
    parts = {}
    for test in tests:
        if type(test) is Comparison:
            parts[to_text(test)] = COMPARISON
            with suppress(TooLarge):
                if terms := () if cell_test(test) else normalize(test).monomials:
                    text = sum_text(terms)
                    if text != terms[0][0][0][0] or text[-1] == ")":  # more than one input
                        parts[text] = ARITHMETIC
    return parts

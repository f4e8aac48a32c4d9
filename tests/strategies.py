"""Random syntax trees, for property tests."""

from fractions import Fraction
from functools import partial, reduce

from hypothesis import strategies as st

from xcsgp.language import parse, syntax

NAMES = ("X0", "X1")
_NUMBERS = st.integers(-9, 9) | st.sampled_from([Fraction(1, 2), Fraction(-7, 3), Fraction(1, 10)])


def conditions(names=NAMES, numbers=_NUMBERS, operators="+-*/", bracketed=None):
    """`bracketed` draws the conditions that may stand as `[CONDITION]` among the numbers."""
    leaves = st.sampled_from(names).map(syntax.Input) | numbers.map(syntax.Number)
    expressions = st.recursive(
        leaves if bracketed is None else bracketed.map(syntax.Indicator) | leaves,
        lambda inner: (
            st.builds(syntax.operate, st.sampled_from(operators), inner, inner)
            | st.builds(syntax.operate, st.sampled_from(operators), inner, inner).map(syntax.Minus)
            | st.builds(syntax.Power, inner, st.integers(0, 2))
        ),
        max_leaves=4,
    )
    atoms = st.builds(
        syntax.Comparison, st.sampled_from(list(syntax.OPPOSITE)), expressions, expressions
    )
    return st.recursive(
        st.one_of(atoms, atoms.map(syntax.Not), st.sampled_from(syntax.Truth)),
        lambda inner: (
            st.builds(syntax.Not, inner)
            | st.builds(
                syntax.Junction,
                st.sampled_from(["AND", "OR"]),
                st.lists(inner, min_size=2, max_size=3).map(tuple),
            )
        ),
        max_leaves=4,
    )


def with_brackets(*tests):
    """Draw conditions that calculate with `[CONDITION]`, of random comparisons or of some tests."""
    usual = ["X0 > 0", "2*X0 > 0", "NOT(X1 <= 1)", "X0 = X1", "X0 - X0 = 0", "[X1 < 0] + X0 > 0"]
    inner = st.sampled_from(list(map(parse, [*usual, *tests])))
    counts = st.builds(
        lambda sign, parts, bound: syntax.Comparison(
            sign, reduce(partial(syntax.operate, "+"), parts), syntax.Number(bound)
        ),
        st.sampled_from(list(syntax.OPPOSITE)),
        st.lists((inner | conditions()).map(syntax.Indicator), min_size=1, max_size=3),
        st.integers(0, 2),
    )
    return counts | conditions(bracketed=inner, operators=[*"+-*/%", "max"])

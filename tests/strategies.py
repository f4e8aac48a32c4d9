"""Random syntax trees, for property tests."""

from fractions import Fraction

from hypothesis import strategies as st

from xcsgp.language import syntax

NAMES = ("X0", "X1")
_NUMBERS = st.integers(-9, 9) | st.sampled_from([Fraction(1, 2), Fraction(-7, 3), Fraction(1, 10)])


def conditions(names=NAMES, numbers=_NUMBERS, operators="+-*/"):
    expressions = st.recursive(
        st.sampled_from(names).map(syntax.Input) | numbers.map(syntax.Number),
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

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import naive
from tests.strategies import NAMES, conditions
from xcsgp.errors import DomainError
from xcsgp.language import matches, parse, parse_ranges, resolve_domain, to_text
from xcsgp.language.columns import Decimals
from xcsgp.language.tidy import tidy

SMALL = resolve_domain(NAMES, parse_ranges(["-3..3"]))
EXTREMES = np.array(
    [[0, 10**18], [-(10**18), 1], [10**18, 10**18], [3 * 10**9, -(4 * 10**9)], [0, 0]]
)


def slowly(condition, points):
    return [naive.value(condition, dict(zip(NAMES, point, strict=True))) for point in points]


@settings(max_examples=300)
@given(conditions(numbers=st.integers(-9, 9) | st.sampled_from([2**63, -(10**30), Fraction(1, 3)])))
def test_evaluation_is_exact(condition):
    for points in (SMALL.points(), EXTREMES):
        assert matches(condition, SMALL.columns(points)).tolist() == slowly(
            condition, points.tolist()
        )


@given(
    conditions(),
    st.lists(
        st.sampled_from([0.1, 0.2, 0.3, -2.5, 0.0, 1 / 3, 1e-30, 1e22]), min_size=2, max_size=6
    ),
)
def test_decimals_mean_what_they_print_as(condition, floats):
    columns = {"X0": Decimals.of(np.array(floats)), "X1": Decimals.of(np.array(floats[::-1]))}
    exact = [Fraction(repr(value)) for value in floats]
    assert matches(condition, columns).tolist() == slowly(
        condition, zip(exact, exact[::-1], strict=True)
    )


@settings(max_examples=400)
@given(conditions())
def test_tidying_keeps_the_meaning(condition):
    points = SMALL.points().tolist()
    assert slowly(parse(to_text(tidy(condition, NAMES))), points) == slowly(condition, points)
    halves = [[Fraction(x, 2) for x in point] for point in points[::3]]
    assert slowly(tidy(condition, ()), halves) == slowly(condition, halves)


@pytest.mark.parametrize(
    ("messy", "neat"),
    [
        ("NOT(5 > X1 + X0)", "X0 + X1 > 4"),
        ("X1*(X0 + -1) - 0 > X0", "X0*X1 > X0 + X1"),
        ("2*X0 = 7 OR X1 < X1", "FALSE"),
        ("NOT(NOT(X0 > 1) AND (X1 > 1 AND 0 = 0))", "X0 > 1 OR X1 <= 1"),
        ("(X1 - 3*X0 + 4) % 2 < 1", "(X0 + X1) % 2 = 0"),
        ("max(X1, X0) - abs(X1 - X0) > min(X0, X0 + 1)", "X0 + abs(X0 - X1) < max(X0, X1)"),
        ("100*y + x*37 > 60", "0.37*x + y > 0.6"),
        ("3*x + y*7 > 1", "3*x + 7*y > 1"),
    ],
)
def test_tidy_spellings(messy, neat):
    assert to_text(tidy(parse(messy), NAMES)) == neat


@pytest.mark.parametrize(
    ("text", "cause"),
    [('n = "a"', "holds numbers"), ("w > 1", "holds categories"), ("N > 1", "mean 'n'")],
)
def test_columns_must_fit(text, cause):
    with pytest.raises(DomainError, match=cause):
        matches(parse(text), {"n": np.array([1]), "w": np.array(["a"], object)})

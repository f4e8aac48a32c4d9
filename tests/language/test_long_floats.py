"""Floats of 17 digits are compared as floats, and exactly only where that could be wrong."""

from fractions import Fraction

import numpy as np
import pytest

from tests import naive
from xcsgp.language import columns, matches, parse, parse_formula
from xcsgp.language.columns import Decimals, LongFloats
from xcsgp.language.evaluator import approximate

ROWS = 300


def awkward(scale):
    """Most rows lie on a border, or a float away from it."""
    rng = np.random.default_rng(0)
    a, b = scale * rng.normal(size=(2, ROWS))
    a[:3], b[:3] = (0.1, 0.3, np.nan), (0.2, 0.30000000000000004, 1)
    with np.errstate(over="ignore"):
        mixed = np.choose(rng.integers(4, size=ROWS), [a + b, a + b, a * b, a**3])
    mixed[np.isinf(mixed)] = 1
    c = np.where(rng.random(ROWS) < 0.3, np.nextafter(mixed, 0), mixed)
    c[0] = 0.3
    return {"a": a, "b": b, "c": c, "n": rng.integers(0, 3, ROWS)}


def points_of(cells):
    rows = zip(*(each.tolist() for each in cells.values()), strict=True)
    exact = ([Fraction(repr(x)) if x == x else None for x in row] for row in rows)
    return [dict(zip(cells, row, strict=True)) for row in exact]


@pytest.mark.parametrize("scale", [1, 1e-170, 1e170])
@pytest.mark.parametrize(
    "text",
    [
        "a + b = c",
        "NOT(a + b > c)",
        "a*b <= c",
        "a*b*1e300 > 0." + "0" * 44 + "1",
        "a^3 - c > 0",
        "a <= 0.3 AND b > 0.3",
        "abs(a - c) >= abs(b)",
        "max(a, -b) + min(a, -b) + 2*b < c",
        "a + b*[n > 0 AND a < b] + [1 > 0] != c + 1",
        "(c - a)/b >= 1",
        "c % a < b*n",
        "a^0 + b < 1e390",
    ],
)
def test_long_floats_are_compared_as_their_decimals_are(text, scale):
    cells = awkward(scale)
    assert isinstance(Decimals.of(cells["b"]), LongFloats)
    expected = [bool(naive.matches(text, point)) for point in points_of(cells)]
    assert matches(parse(text), cells).tolist() == expected


@pytest.mark.parametrize("text", ["a + b - c", "2*a*b - 0.1*n + [a > b]", "a/b", "c"])
def test_a_formula_on_long_floats_keeps_twelve_digits_however_much_cancels(text):
    cells, formula = awkward(1), parse_formula(text)
    exact = [naive.value(formula, point) for point in points_of(cells)]
    expected = np.array([np.nan if each is None else float(each) for each in exact])
    np.testing.assert_array_equal(approximate(formula, cells, ROWS), expected)
    np.testing.assert_allclose(approximate(formula, cells, ROWS, may_round=True), expected, 1e-12)


def test_only_the_rows_near_a_tie_are_turned_into_decimals(monkeypatch):
    sizes, real = [], columns._fractions
    monkeypatch.setattr(columns, "_fractions", lambda x: sizes.append(len(x)) or real(x))
    a, b = np.random.default_rng(0).normal(size=(2, ROWS))
    a[7], b[7] = 0.1, 0.2
    assert matches(parse("a + b = 0.3"), {"a": a, "b": b}).nonzero()[0].tolist() == [7]
    assert sizes == [1, 1]


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64, np.longdouble])
@pytest.mark.parametrize("other", ["0.5", "6e4", "1e-7", "0.333333333333333333"])
def test_a_float_of_any_width_is_its_own_decimal_whatever_the_other_rows_are(kind, other):
    cells = {"a": np.array([kind("0.1"), kind(other)])}
    assert matches(parse("a = 0.1"), cells).tolist() == [True, False]


def test_unsigned_integers_keep_all_their_digits():
    cells = {"a": np.array([2, 2**64 - 1], np.uint64)}
    assert matches(parse(f"a > {2**64 - 2}"), cells).tolist() == [False, True]

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import naive
from tests.strategies import conditions
from xcsgp.errors import ConditionError, DomainError
from xcsgp.language import input_names, parse, parse_ranges, parse_ternary, resolve_domain, to_text
from xcsgp.language.syntax import Category, Comparison, Input
from xcsgp.language.ternary import ternary_text


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("3X0>10", "3*X0 > 10"),
        ("2(X0 + X1) == (1 - 1)X0", "2*(X0 + X1) = (1 - 1)*X0"),
        ("4 < X0 <= 9", "4 < X0 AND X0 <= 9"),
        ("~x>1 & y**2<3 | true", "NOT(x > 1) AND y^2 < 3 OR TRUE"),
        ("not a = 1 aNd (b = 1 or c = 1)", "NOT(a = 1) AND (b = 1 OR c = 1)"),
        ("is is not missing or missing IS MISSING", "is IS NOT MISSING OR missing IS MISSING"),
        ('date "2021-01-13T10:30" <= date', 'date >= DATE "2021-01-13 10:30:00"'),
        ("NOT(" * 150 + "X0 > 1" + ")" * 150,) * 2,
        ("-X0^2 < (-X0)^2 - -3", "-X0^2 < (-X0)^2 - -3"),
        ("-a%3*b + c*d%(e*f) - g%h%2 = 0", "(-a % 3)*b + c*d % (e*f) - (g % h) % 2 = 0"),
        ("2ABS(min) > Min(max, abs)max(1,-2)^2", "2*abs(min) > min(max, abs)*max(1, -2)^2"),
        ("abs(" * 150 + "X0" + ")" * 150 + " > 1",) * 2,
        ("a - (b - c) > a/(b*c)", "a - (b - c) > a/(b*c)"),
        ("N + E + S + pi + exec > 1e3", "N + E + S + pi + exec > 1000"),
        ("`blood pressure` ≥ 1.50 AND `AND` <> .5", "`blood pressure` >= 1.5 AND `AND` != 0.5"),
        ('größe = "a ""b"""', 'größe = "a ""b"""'),
    ],
)
def test_spellings(written, printed):
    assert to_text(parse(written)) == printed


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("X0 + > 4", 6, "expected a number"),
        ("X0 + X1", 8, "expected a comparison"),
        ("(X0 > 4", 8, r"expected '\)'"),
        ("X0 > 4)", 7, "expected an operator"),
        ("X0 X1 > 4", 4, "expected an operator"),
        ("X0 $ 4", 4, "unexpected"),
        ("sin(X0) > 0", 1, "no function"),
        ("mod(X0, 3) = 1", 1, "write a % b"),
        ("1 < min(X0)", 5, "min takes 2 numbers, not 1"),
        ("abs(X0, 1) > 0", 1, "abs takes one number, not 2"),
        ("abs() > 0", 5, "expected a number"),
        ("abs(X0 > 1) > 0", 5, "found a condition"),
        ("X0 > 0,5", 7, "unexpected ','"),
        ("X0^X1 > 0", 4, "whole number"),
        ("X0^-1 > 0", 4, "whole number"),
        ("(X0 > 1) + 2 > 0", 1, "found a condition"),
        ("X0 > 2E-1", 6, "number or a sum"),
        ('a + 1 < "red"', 9, "category"),
        ('day > DATE "13/01/2021"', 12, "write a date as"),
        ('day + 1 > DATE "2021-01-13"', 11, "a date is compared"),
        ('day > DATE "2021-01-13" + 1', 7, "a date is compared"),
        ("age IS NULL", 8, "expected MISSING"),
        ("`a > 1", 1, "unclosed"),
        ("", 1, "found the end"),
    ],
)
def test_an_error_points_at_its_column(text, column, cause):
    with pytest.raises(ConditionError, match=f"{cause}.* at column {column}\n") as caught:
        parse(text)
    assert str(caught.value).splitlines()[-1] == " " * (column + 1) + "^"


@given(conditions())
def test_what_is_printed_parses_back(condition):
    again = parse(to_text(condition))
    for point in ({"X0": 0, "X1": 3}, {"X0": -2, "X1": 1}, {"X0": 5, "X1": 5}):
        assert naive.value(again, point) == naive.value(condition, point)
    assert parse(to_text(again)) == again


@given(st.text(min_size=1), st.text())
def test_any_name_and_word_survive_printing(name, word):
    condition = Comparison("=", Input(name), Category(word))
    assert parse(to_text(condition)) == condition


def test_fuzzed_text_is_read_or_refused_and_never_crashes():
    rng, accepted = random.Random(0), 0
    pieces = [
        "abs(",
        "min(",
        *'%,()+-*/^<>=!&|~`". 0129eE#\n\0²٣',
        " AND ",
        " or ",
        "NOT",
        "TRUE",
        "X0",
        "X1",
        "**",
        "1e400",
        "9" * 500,
    ]
    for _ in range(20_000):
        parts = ["(", "X0", "+", "2", ")", "*", "X1", "^", "2", ">", "4", " AND ", "c", "=", '"r"']
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(parts))
            parts[at : at + rng.randint(0, 1)] = rng.choices(pieces, k=rng.randint(0, 2))
        try:
            condition = parse("".join(parts))
        except ConditionError as error:
            assert "at column" in str(error)
        else:
            accepted += 1
            assert parse(to_text(condition)) == condition
    assert accepted > 1000


def test_inputs_come_in_natural_order():
    assert input_names(parse("X10 + X2 > a")) == ["X2", "X10", "a"]


def test_ternary_strings():
    names = list("abcd")
    assert ternary_text(parse_ternary("1#0#", names), names) == "1#0#"
    with pytest.raises(ConditionError, match="expected 4"):
        parse_ternary("1#0", names)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("5..2", "is empty"),
        ("0-9", "LO..HI"),
        ("0.5...2", "LO..HI"),
        ("0.0..0.00000000000000000001", "places"),
        ("1000000000000.0..1000000000000.1", "digits"),
        ("x0=1..2", "Did you mean 'X0'"),
        (f"0..{10**19}", "limit"),
    ],
)
def test_bad_ranges(spec, cause):
    with pytest.raises(DomainError, match=cause):
        resolve_domain(["X0"], parse_ranges([spec]))

"""`[CONDITION]` is 1 or 0 to every part of the language, and `log` stands only in formulas."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings

import bbanalysis
from bbanalysis.canonical import Canonicalizer
from tests import naive
from tests.strategies import NAMES, with_brackets
from xcsgp.errors import ConditionError
from xcsgp.language import (
    evaluator,
    matches,
    parse,
    parse_formula,
    parse_ranges,
    parse_rule,
    resolve_domain,
    to_text,
)
from xcsgp.language.rough import rough
from xcsgp.language.solver import Solver
from xcsgp.language.tidy import tidy
from xcsgp.rules import Rule, RuleList
from xcsgp.rules.exports.as_sympy import to_sympy

SMALL = resolve_domain(NAMES, parse_ranges(["-2..3"]))
GAPPY = list(itertools.product([None, 0.0, 0.1, -0.3, 1.0, 3.0], repeat=2))
TWENTY = " + ".join(f"[X{k} > {k}]" for k in range(20))


def slowly(condition, points):
    rows = [{n: c and Fraction(str(c)) for n, c in zip(NAMES, p, strict=True)} for p in points]
    return [bool(naive.value(condition, row)) for row in rows]


@settings(max_examples=120)
@given(with_brackets("X0 IS MISSING", "X1 IS NOT MISSING AND NOT(X0 < 1)"))
def test_each_spelling_keeps_the_meaning_where_cells_are_missing(condition):
    columns = dict(zip(NAMES, np.array(GAPPY, float).T, strict=True))
    canonical = Canonicalizer(gappy=NAMES).form(text := to_text(condition)).text
    for same in (condition, parse(text), tidy(condition, (), NAMES), parse(canonical)):
        assert matches(same, columns).tolist() == slowly(condition, GAPPY)


@settings(max_examples=50)
@given(with_brackets())
def test_the_solver_and_the_canonical_form_of_whole_numbers(condition):
    points = SMALL.points().tolist()
    right = slowly(condition, points)
    canonical = Canonicalizer(SMALL.inputs).form(to_text(condition)).text
    assert slowly(parse(canonical), points) == slowly(tidy(condition, NAMES), points) == right
    search = Solver(SMALL).find(condition)
    assert not search.impossible if any(right) else search.point is None
    assert search.point or search.impossible or set("/%") & set(to_text(condition))


@settings(max_examples=25)
@given(with_brackets())
def test_sympy_both_ways(condition):
    points = SMALL.points().tolist()
    back = parse(bbanalysis.from_sympy(to_sympy(condition)))
    assert slowly(back, points) == slowly(condition, points)


def test_a_count_of_twenty_tests_stays_one_comparison():
    domain = resolve_domain([f"X{k}" for k in range(20)], parse_ranges(["0..30"]))
    shuffled = " + ".join(f"[2*X{k} >= {2 * k + 1}]" for k in reversed(range(20)))
    forms = [Canonicalizer(domain.inputs).form(t) for t in (f"{TWENTY} > 7", f"8 <= {shuffled}")]
    assert forms[0] == forms[1] == ((f"{TWENTY} > 7",), None)
    assert Solver(domain).find(parse(f"{TWENTY} = 20 AND X3 < 4")).impossible
    back = bbanalysis.from_sympy(bbanalysis.to_sympy(f"{TWENTY} > 7"))
    assert Canonicalizer(domain.inputs).form(back) == forms[0]


def test_a_bracket_is_decided_exactly_among_floats():
    at = rough(parse_formula("2*[a + b = 0.3] + a"), {"a": 0, "b": 1})
    assert at((0.1, 0.2)) == 2.1
    assert at(np.array([[0.1, 1], [0.2, 1]])).tolist() == [2.1, 1]


def test_a_list_works_out_each_sum_once(monkeypatch):
    sides, real = [], evaluator._Side
    monkeypatch.setattr(evaluator, "_Side", lambda c, side: sides.append(side) or real(c, side))
    a, b, c = "2*[x > 1] + y", "3*[y > 2] - x", "x + y + 1"
    texts = [f"{a} > {b} AND {a} > {c}", f"{b} >= {c}"]
    rules = RuleList.closed([Rule(parse(text), k) for k, text in enumerate(texts)], 2)
    columns = {"x": np.array([2, -9, 2]), "y": np.array([0, 3, 9])}
    assert rules.predict(columns, 3).tolist() == [2, 1, 2]
    assert [sides.count(parse_formula(each)) for each in (a, b, c)] == [1, 1, 1]


def test_columns_may_be_called_as_functions_and_constants_are():
    text = "exp(log(log) + pi*[e > 1]) + sqrt(max(exp - 2, 0))*min(min, 2*e)"
    rules = RuleList([Rule(*parse_rule(f"IF [pi > 0] = 1*[sqrt > 0] THEN {text}"))])
    assert to_text(rules[0].head) == text
    cells = {"log": 5, "pi": 2, "e": 3, "exp": 11, "min": 4}
    (value,) = rules.predict({name: np.array([cell]) for name, cell in cells.items()}, 1)
    assert value == pytest.approx(5 * math.exp(2) + 3 * 4)


@pytest.mark.parametrize(
    ("read", "text"), [(parse, "log(x) > 1"), (parse_formula, "2*[log(x) > 1]")]
)
def test_no_test_is_inexact(read, text):
    with pytest.raises(ConditionError, match="only in a formula"):
        read(text)

"""sympy does the algebra, and conditions go to sympy and back.

XCSGP_CONDITIONS sets how many conditions are drawn, and XCSGP_FIRST_CONDITION the first seed.
"""

import io
import itertools
import os
import random
import subprocess
import sys
from datetime import datetime
from fractions import Fraction

import numpy as np
import pytest
import sympy
from sympy import ITE, Eq, Max, Mod, Ne, Piecewise, Rational, Symbol, Xor
from sympy.polys.rings import PolyElement

import bbanalysis
import xcsgp
from bbanalysis import canon, from_sympy, to_sympy
from bbanalysis.canonical import Canonicalizer, skeleton
from bbanalysis.counting.census import take_census
from bbanalysis.counting.of_a_folder import drop_splitter, runs_with_snapshots, splitter_of
from tests.language.test_operators import random_expression
from tests.rule_sets import one_rule
from xcsgp.errors import ConditionError
from xcsgp.language import InputRange, matches, parse, syntax, to_text
from xcsgp.language.columns import Decimals, Words

BATCH = 100
FIRST = int(os.environ.get("XCSGP_FIRST_CONDITION", 0))
STARTS = range(FIRST, FIRST + int(os.environ.get("XCSGP_CONDITIONS", 300)), BATCH)

x, y = Symbol("X0"), Symbol("X1")
RANGES = InputRange("X0", -4, 3), InputRange("X1", -4, 3)
PAIRS = list(itertools.product(range(-4, 4), repeat=2))
ORDER = ["red", 'a "b"', "blue"]
DAYS = [datetime(2021, 1, 13), datetime(2021, 1, 13, 14, 30)]


def table(unit):
    """X0 and X1 take every pair of values. `age`, `colour` and `day` have missing cells."""
    rng, rows = np.random.default_rng(0), len(PAIRS)
    numbers = np.array(PAIRS).T * unit
    return {
        "X0": Decimals.of(numbers[0]),
        "X1": Decimals.of(numbers[1]),
        "age": rng.choice([0.0, 1.0, 2.5, np.nan], rows),
        "colour": Words(rng.choice(np.array([*ORDER, None]), rows), ORDER),
        "day": rng.choice(np.array([*DAYS, "2020-01-01", "NaT"], "datetime64[us]"), rows),
    }


WHOLE, HALVES = table(1.0), table(0.5)


def flags(text, columns=WHOLE):
    return matches(parse(text), columns).tolist()


def random_test(rng):
    operator, column = rng.choice(list(syntax.OPPOSITE)), syntax.Input
    match rng.randrange(16):
        case 0:
            return syntax.is_among("colour", rng.sample(ORDER, 2), rng.random() < 0.5)
        case 1:
            return syntax.Comparison(operator, column("colour"), syntax.Category(rng.choice(ORDER)))
        case 2:
            return syntax.Comparison(operator, column("day"), syntax.Date(rng.choice(DAYS)))
        case 3:
            return syntax.is_missing(rng.choice(["age", "colour", "day"]), rng.random() < 0.5)
        case 4:
            return syntax.Comparison(operator, column("age"), random_expression(rng, 1))
        case 5 | 6 | 7 | 8:  # bounds, which merge and contradict each other
            bound = syntax.Number(rng.randint(-4, 3))
            return syntax.Comparison(operator, column(rng.choice(["X0", "X1"])), bound)
    sides = random_expression(rng, rng.randint(2, 4)), random_expression(rng, rng.randint(1, 2))
    return syntax.Comparison(operator, *sides)


def random_condition(rng, tests):
    if tests == 1:
        condition = random_test(rng)
    else:
        left = rng.randint(1, tests - 1)
        operands = random_condition(rng, left), random_condition(rng, tests - left)
        condition = syntax.Junction(rng.choice(["AND", "OR"]), operands)
    return syntax.Not(condition) if rng.random() < 0.15 else condition


@pytest.mark.parametrize("start", STARTS)
def test_random_conditions_keep_their_meaning_in_canonical_form_and_through_sympy(start):
    gappy = ["age", "colour", "day"]
    cases = [
        (Canonicalizer(RANGES, list(WHOLE), gappy), WHOLE),
        (Canonicalizer((), list(HALVES), gappy), HALVES),
    ]
    for seed in range(start, start + BATCH):
        rng, (canonicalizer, columns) = random.Random(seed), cases[seed % 2]
        condition = random_condition(rng, rng.choice([1, 1, 1, 2, 2, 3, 4, 6]))
        text, right = to_text(condition), matches(condition, columns)
        assert flags(canonicalizer.form(text).text, columns) == right.tolist(), text
        # sympy is told that a column can be missing only by a condition that asks.
        known = np.ones(len(right), bool)
        for name in gappy:
            if f"{name} IS" not in text:
                known &= flags(f"{name} IS NOT MISSING", columns)
        assert (flags(from_sympy(to_sympy(text)), columns) == right)[known].all(), text


@pytest.mark.parametrize("seed", range(20))
def test_a_large_skeleton_keeps_its_meaning_piece_by_piece(seed):
    rng = random.Random(seed)
    choices = [syntax.any_of(random_condition(rng, 2) for _ in range(7)) for _ in range(2)]
    text = to_text(syntax.all_of(choices))
    form = Canonicalizer(gappy=["age", "colour", "day"]).form(text)
    assert form.kept_whole is None and flags(form.text, HALVES) == flags(text, HALVES)


def test_sympy_is_given_only_small_pieces(monkeypatch, fresh_skeletons):
    sizes, real = [], sympy.to_dnf
    monkeypatch.setattr(sympy, "to_dnf", lambda e: sizes.append(len((r := real(e)).args)) or r)
    pairs = [f"(X{i} > 1 OR X{i + 50} > 1)" for i in range(40)]
    assert len(canon(" AND ".join(pairs[:8])).blocks) == 256
    assert "256 terms" in canon(" AND ".join(pairs)).kept_whole
    assert 0 < len(sizes) < 10 and max(sizes) <= 16


def test_bounds_merge_inside_an_or_before_it_is_distributed():
    assert canon("(x < 5 OR x < 7 AND x > 2) AND y > 0").blocks == ("x < 7 AND y > 0",)


def forget_skeletons():
    """A skeleton remembers what sympy made of it."""
    skeleton.joined.cache_clear()
    skeleton._frame.cache_clear()


@pytest.fixture
def fresh_skeletons():
    forget_skeletons()
    yield
    forget_skeletons()


@pytest.fixture(scope="module")
def short_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study") / "runs"
    xcsgp.run("lanzi2007", runs=1, problems=10_000, out=folder, jobs=1)
    return runs_with_snapshots(folder)[0]


@pytest.mark.parametrize(
    ("owner", "name", "fault"),
    [
        (sympy, "to_dnf", lambda real: lambda e: real(e).args[0]),
        (PolyElement, "__mul__", lambda real: lambda p, q: real(real(p, q), 2)),
        (PolyElement, "primitive", lambda real: lambda p: (2 * real(p)[0], real(p)[1])),
    ],
    ids=["to_dnf", "expansion", "normalization"],
)
def test_the_blocks_of_a_study_are_sympys_work(
    owner, name, fault, monkeypatch, fresh_skeletons, short_study
):
    """If sympy answers wrongly, the blocks that an analysis counts must be wrong too."""

    def blocks():
        forget_skeletons()
        census = take_census(short_study, splitter_of(short_study), "payoff", io.StringIO())
        drop_splitter()
        return set(census.series["block"])

    right = blocks()
    assert len(right) > 100 and blocks() == right
    monkeypatch.setattr(owner, name, fault(getattr(owner, name)))
    assert len(right - blocks()) > 10


def test_reading_and_matching_conditions_never_imports_sympy():
    program = (
        "import sys, xcsgp.cli, xcsgp.rules.models, xcsgp.language as language;"
        "language.matches(language.parse('2*3 > 5'), {}); assert 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    "text",
    [
        "X0 != 3",
        "X0/X1 > 2",
        "X0 % X1 = 1",
        "X0 % 3 = 1",
        "X0/(X1 - 1) > 2",
        "X1/(X0/X1) = 6",
        "X0 % X1 % X1 % X1 > 1",
        "1 % (X0 % (X1 % X0)) = X1",
        "abs(X0 - X1) > max(2, X0)",
        "0.1*X0 + 2.5 <= X1^2",
        'colour = "a ""b"""',
        'colour >= "red"',
        'day < DATE "2021-01-13 14:30:00"',
        "age IS MISSING OR age > 50",
        "age IS NOT MISSING",
        "E > I AND N < pi AND S = lambda",
        '`a b, c:d` > `x``y` AND `__import__("os")` = 1',
        'MISSING = `"red"` AND x = ```y``` AND z = `DATE "2021-01-13"`',
        "TRUE",
    ],
)
def test_a_condition_comes_back_as_it_was_written(text):
    back = parse(from_sympy(to_sympy(text)))
    assert sorted(map(to_text, syntax.comparisons_in(back))) == sorted(
        map(to_text, syntax.comparisons_in(parse(text)))
    )
    assert canon(to_text(back)).key == canon(text).key


def test_what_sympy_is_given():
    assert to_sympy("X0 != 3") == Ne(x, 3)
    assert to_sympy("01#") == Eq(x, 0) & Eq(y, 1)
    assert to_sympy("X0 > 0.1") == (x > Rational(1, 10))
    assert to_sympy("X0/X1 = 1").subs({x: 5, y: 0}) is sympy.true
    assert from_sympy(to_sympy('c IN ("a", "b")')) == 'c = "a" OR c = "b"'
    either = "age > 1 OR age <= 1 OR X0 = 0 AND age IS MISSING"
    assert flags(from_sympy(to_sympy(either))) == flags(either)


@pytest.mark.parametrize(
    "expression",
    [
        Xor(x > 0, y > 0, x > y),
        ~Xor(x > 0, y > 0),
        sympy.Implies(x > 0, y > x),
        ~sympy.Equivalent(x > 0, y > 0, x + y > 2),
        sympy.Nand(x > 0, y > 0),
        ~ITE(x > 0, y > 1, Eq(y, -2)),
        Eq(Mod(x, 3), Mod(y, -2) + 1),
        Mod(x, y) > 0,
        x / y > 1,
        ~((x**-2 + y > 1) & (y < 2)),
        0.5 * x + 0.25 > y**2.0,
        Max(x, y, 1) - sympy.Min(x, -y) > abs(x - 2 * y),
        sympy.floor(x / 2) * y > sympy.ceiling(y / 3 - x / 2),
        sympy.sign(x) * y > sympy.Heaviside(y),
        Piecewise((x, y > 0), (2, x > y), (-y, True)) > 1,
        Piecewise((x, y > 0)) > 1,
        -x * y - x - 1 >= -(y**3),
    ],
    ids=str,
)
def test_what_is_built_by_hand_means_the_same(expression):
    compared = 0
    for (a, b), ours in zip(PAIRS, flags(from_sympy(expression)), strict=True):
        try:
            theirs = expression.xreplace({x: sympy.Integer(a), y: sympy.Integer(b)})
        except (TypeError, ZeroDivisionError):  # sympy has no value there
            continue
        compared += 1
        assert ours == bool(theirs), (a, b)
    assert compared >= len(PAIRS) // 3


def test_a_comparison_does_not_hold_where_sympy_has_no_value():
    assert from_sympy(x / y >= 1) == "X0/X1 >= 1 AND X1 != 0"
    assert from_sympy(~((1 / y < 1) | (x > 0))) == "X0 <= 0 AND X1 != 0 AND 1/X1 >= 1"


def test_a_float_is_its_shortest_decimal():
    assert parse(from_sympy(x > 0.1 + 0.2)).right.value == Fraction("0.30000000000000004")
    assert from_sympy(x > sympy.Float("0.1", 50)) == from_sympy(x > 0.1) == "X0 > 0.1"
    assert from_sympy(Eq(x, 0.0)) == "X0 = 0"


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("X0 > 1", "not a str"),
        (x + 1, "no condition"),
        (x & (y > 1), "no condition"),
        (sympy.sqrt(x) > 1, "not a whole power"),
        (2**x > 1, "not a whole power"),
        (sympy.gamma(x) > 1, "no exact form of gamma"),
        (x > sympy.pi, "no exact form of pi"),
        (x < sympy.oo, "no exact form of oo"),
        (x**101 > 1, "limit of 100"),
        (x > sympy.Integer(10) ** 5000, "400 digits"),
        (x > sympy.Float("1e-99999"), "400 digits"),
        (x > Symbol("X0", real=True), "two different symbols"),
        (x + Symbol('"red"') > 1, "no number"),
        (x > Symbol("MISSING"), "no number"),
        (sum(sympy.sign(x - k) for k in range(20)) > 1, "256"),
    ],
    ids=itertools.count(),
)
def test_what_the_language_cannot_say_is_refused(expression, cause):
    with pytest.raises(ConditionError, match=cause):
        from_sympy(expression)


@pytest.mark.parametrize(
    "text", ["x" + " % y" * 40 + " > 1", f"1/({' + '.join(f'1/x{k}' for k in range(30))}) > 1"]
)
def test_what_would_explode_in_sympy_is_refused(text):
    with pytest.raises(ConditionError, match="sympy"):
        to_sympy(text)


def test_a_rule_set_ends_with_its_default():
    rules = one_rule(parse("X0 != 3"), [])
    assert rules.to_sympy() == [(Ne(x, 3), 1), (sympy.true, 0)]
    assert {"to_sympy", "from_sympy"} <= set(bbanalysis.__all__)


def test_simplify_keeps_a_remainder_by_zero():
    simplified = bbanalysis.to_sympy("x % y > 1").simplify()
    assert simplified.subs({Symbol("x"): 2, Symbol("y"): 0}) is sympy.true

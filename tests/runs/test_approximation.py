"""Functions to approximate, from the typed target to the rules and the report."""

import math
import re
from fractions import Fraction

import numpy as np
import pytest

import bbanalysis
import xcsgp
from tests import naive
from tests.conftest import results
from xcsgp.errors import InputError, RunFolderError
from xcsgp.extraction.formula_figures import true_values
from xcsgp.extraction.formula_rules import population_values
from xcsgp.extraction.saved_scores import score_of
from xcsgp.language import parse, parse_function, parse_rule, resolve_domain, to_text
from xcsgp.language.functions import Reals, is_arithmetic
from xcsgp.language.points import PointSet
from xcsgp.problems.approximation import build_function
from xcsgp.rundir import Run
from xcsgp.search.pieces import Cutter, Quantity
from xcsgp.tasks.sources import settings_for

# Intervals with computed predictions are the one engine that these tests compile.
BOXES = {"representation": "interval", "population_size": 300, "problems": 4000, "jobs": 1}
STEPS = "[a > 4]*(2*a - b) + [a <= 4]*(3 - b/4)"


def run(source, out, **changes):
    return xcsgp.run(source, out=out, **BOXES | changes)


@pytest.mark.parametrize(
    "text",
    [
        STEPS,
        "3[a > b OR NOT b = 2]a - -1",
        "SIN(2pi*a)^2 + sqrt(exp(b))/log(a + 2) - cos(b % 0.3)",
        "[sin(a) > 0 AND [b > 1] + [a > 1] < 2]*max(a, b)",
        "[a + b = 0.3] + 7/(a - 3)",
        "5",
    ],
)
def test_a_function_parses_back_and_has_its_plain_meaning(text):
    function = parse_function(text)
    assert is_arithmetic(text) and parse_function(to_text(function)) == function
    domain = resolve_domain(["a", "b"], {"b": (Fraction(-3), Fraction(3))})
    points = np.array([[a, b] for a in range(10) for b in (-270_000, 0, 30_000, 200_000)])
    reals = Reals(domain.columns(points), len(points))
    plain = [
        float(naive.value(function, {"a": a, "b": Fraction(b, 10**5)})) for a, b in points.tolist()
    ]
    assert reals.at(np.arange(5, 9)).values(function) == pytest.approx(plain[5:9])
    assert reals.values(function) == pytest.approx(plain)


def test_conditions_stay_conditions():
    for text in ("a > 1", "TRUE", "a IN (1, 2)", "a is missing", "NOT a", "[a > 1] = 1", " "):
        assert not is_arithmetic(text)
    with pytest.raises(InputError, match=r"no function 'sin' in a condition.* only in a formula"):
        parse("sin(a) > 0")
    assert to_text(parse("[a > 1] = 1")) == "[a > 1] = 1"


def test_the_named_functions():
    def ridge(x, y):
        u, v = 2 * x - 1, 2 * y - 1
        return max(*np.exp([-10 * u * u, -50 * v * v]), 1.25 * math.exp(-5 * (u * u + v * v)))

    for name, plain in {
        "sine": lambda x: math.sin(math.tau * x),
        "oblique-sine": lambda x, y: math.sin(math.tau * (x + y)),
        "crossed-ridge": ridge,
    }.items():
        problem = build_function(xcsgp.load_settings(name))
        points = problem.domain.sample(50, np.random.default_rng(0))
        assert problem.values(points) == pytest.approx([plain(*p) for p in points / 10**5])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["log(x)"], "at x = 0"),
        (["log(1 - x*y)", "--domain", "0.0..1.0"], "at x = 1 AND y = 1"),
        (["x + 9^99*9^99"], "no value within"),
        (["tan(x)"], "sqrt, sin, cos"),
        (["x^2", "--set", "mode=semantic", "--set", "search_effort=0"], "mode=classic"),
        (["x^2", "--set", "theta_ga=9"], "mode=classic gives XCSF"),
        (["x > 2", "--set", "mode=semantic", "--set", "prediction=rls"], "mode=classic"),
        (["x^2", "--set", "changes=9:x > 1"], "is a condition"),
        (["x^2", "--set", "representation=ternary"], "inputs in 0..1"),
        *(
            (["sine", "--set", each], "does not apply")
            for each in ("imbalance=2", "noise_swap=0.1")
        ),
        *(
            (["sine", "--set", each], "does not apply")
            for each in ("eta=0.1", "exploration=epsilon")
        ),
        (["sine", "--set", "learner=ucs"], "has none"),
        (["mux6", "--set", "learner=ucs", "--set", "prediction=rls"], "not UCS"),
        (["mux6", "--set", "rls_lambda=0.9"], "prediction=rls"),
        (["woods1", "--set", "prediction=rls", "--set", "gradient=true"], "prediction=constant"),
    ],
)
def test_bad_input_is_refused(xcsgp_cli, workdir, arguments, cause):
    assert cause in xcsgp_cli("run", *arguments, status=2)
    assert not list(workdir.iterdir())


def test_the_best_cut_is_that_of_two_plain_fits():
    rng = np.random.default_rng(0)
    inputs, weights = rng.integers(0, 30, (300, 2)).astype(float), rng.uniform(0.2, 1, 300)
    values = abs(inputs[:, 0] - inputs[:, 1] - 4) + inputs[:, 0] ** 2 / 40 + rng.normal(0, 1, 300)
    quantities = [*inputs.T, inputs[:, 0] - inputs[:, 1]]

    def squares(rows):
        terms = np.column_stack([np.ones(300), inputs, values])[rows] * weights[rows, None] ** 0.5
        return np.sum(
            (terms[:, :3] @ np.linalg.lstsq(terms[:, :3], terms[:, 3])[0] - terms[:, 3]) ** 2
        )

    left, *best = min(
        (squares(each <= bound) + squares(each > bound), place, bound)
        for place, each in enumerate(quantities)
        for bound in np.unique(each)
        if 10 <= (each <= bound).sum() <= 290
    )
    cutter = Cutter(inputs, values, weights, [Quantity(each, 0, 1) for each in quantities])
    assert cutter.pieces(2, 0, 10).cut == pytest.approx((*best, squares(slice(None)) - left))


def test_straight_pieces_come_back_exactly_and_export(workdir, xcsgp_cli):
    batch = run(STEPS, "out")
    (result,), (rules,) = batch.runs, xcsgp.extract_rules("out")
    assert batch.settings.prediction == "rls" and batch.settings.epsilon_0 == 0.16
    assert result.exact and result.basis == "enumeration" and 0 < result.mean_error < 0.16
    lines = [line[line.index("IF") :] for line in str(rules).splitlines() if "IF" in line]
    assert lines == ["IF a <= 4 THEN 3 - 0.25*b", "IF TRUE THEN 2*a - b"]
    assert list(map(parse_rule, lines)) == list(rules.rule_list)
    exec(rules.export("python"), exported := {})
    assert [exported["predict"](a, 2) for a in (4, 5)] == [2.5, 8]
    assert "0.25" in rules.export("sql") and "& Error" in rules.export("latex")
    (printed,) = xcsgp_cli("rules", "out", "--json")["runs"]
    assert printed["exact"] and printed["rules"][1]["formula"] == "2*a - b"
    (short,) = xcsgp_cli("rules", "out", "--json", "--limit", 1)["runs"]
    assert not short["exact"] and short["mean_error"] == short["rules"][0]["mean_error"] > 1


@pytest.mark.parametrize(
    ("target", "domain", "is_proved"),
    [
        ("2*x + 0*sin(x)", "0..9", False),
        ("2*x + [x = 4.321]", "0.0..9.0", False),
        ("2*x", "0.0..9.0", True),
    ],
)
def test_a_sample_or_a_sine_is_never_exact_without_a_proof(workdir, target, domain, is_proved):
    (result,) = run(target, "out", domain=domain, problems=500).runs
    (rules,) = xcsgp.extract_rules("out")
    assert rules.mean_error == 0 and result.exact == rules.as_json()["exact"] == is_proved


def test_the_figures_are_those_of_the_saved_population_and_of_the_printed_rules(workdir):
    (result,) = run("sqrt(x)*y", "out", noise_sigma=0.5).runs
    saved, (rules,) = Run.open(result.path), xcsgp.extract_rules("out")
    points, values = true_values(saved)
    fit = np.nan_to_num(population_values(saved, points))
    assert abs(fit - values).mean() == pytest.approx(result.mean_error) and result.mean_error < 0.5
    errors = []
    for x, y in points.points.tolist():
        formula = next(f for c, f in rules.rule_list if naive.value(c, {"x": x, "y": y}))
        errors.append(abs(naive.value(formula, {"x": x, "y": y}) - math.sqrt(x) * y))
    assert rules.mean_error == pytest.approx(np.mean(errors))
    shares = [rule.coverage * rule.mean_error for rule in rules.rules]
    assert sum(shares) == pytest.approx(rules.mean_error)


def test_a_changing_function_resumes_and_compares(workdir):
    changes = {"changes": "1500:X0^2", "snapshot_every": 1000, "measure_every": 500}
    whole = run("sine", "whole", **changes)
    with pytest.warns(UserWarning, match="never came"):
        run("sine", "parts", **changes, problems=1200)
    assert Run.open("parts/seed-000").info.function == "sin(2*pi*X0)"
    xcsgp.resume("parts", problems=4000, jobs=1)
    assert results("parts") == results("whole")
    assert Run.open("parts/seed-000").info.function == "X0^2" and whole.runs[0].changed_at == 1500
    assert xcsgp.extract_rules("whole")[0].mean_error < 0.03
    solved = [
        xcsgp.compare("whole", solved=level).summary["solved"][0] for level in (None, 1e-9, 1)
    ]
    assert solved == [0, 0, 1]
    assert "$" not in xcsgp.compare("whole").figure().axes[0].yaxis.get_major_formatter()(0.02)


def test_a_python_function_is_approximated_if_it_gives_floats_that_are_no_actions(workdir):
    def halved(width, height):
        return width / 2 - height

    assert run(halved, "own").runs[0].exact
    assert xcsgp.extract_rules("own")[0].rules[0].action == "0.5*width - height"
    assert xcsgp.resume("own", halved, problems=4100, jobs=1).runs[0].problems == 4100
    with pytest.raises(RunFolderError, match="another function"):
        xcsgp.resume("own", lambda width, height: width / 2, problems=4200)
    settings_for = xcsgp.tasks.sources.settings_for
    assert settings_for(lambda a: float(a > 3), {}).task == "single-step"
    assert settings_for(lambda a: a * 50, {"problem": "function"}).task == "function"
    with pytest.raises(InputError, match="noise_sigma"):
        run(lambda a: np.random.default_rng().random(), "random")


@pytest.mark.parametrize("target", ["abs(x - 4)", STEPS, "x + 2*y - z"])
def test_the_report_draws_the_fit(workdir, target):
    run(target, "out", snapshot_every=1000)
    (found,) = (analysis := bbanalysis.analyze("out", jobs=1, formats=())).runs
    assert "mean error" in analysis.report.read_text() and found.rules.is_exact
    assert len(found.building_blocks) and found.final_coverage["coverage"] > 0.8
    titles = [axes.get_title("left") or axes.get_title() for axes in found.fit_figure().axes]
    assert any("error" in title.lower() for title in titles)


def test_a_computed_prediction_is_never_taken_for_its_mean(workdir):
    """Where X0 is fixed, one line gives the payoff, and its mean says nothing of the answer."""
    target = "X0 = 1 AND X1 = 1 OR X0 = 0 AND X2 = 1"
    (result,) = run(target, "out", prediction="rls", domain="0..1", snapshot_every=500).runs
    (result.path / "score.json").unlink()
    saved = Run.open(result.path)
    assert 200 < saved.snapshot()["prediction"][0] < 800
    assert (
        result.accuracy == score_of(saved).accuracy == xcsgp.extract_rules("out")[0].accuracy == 1
    )
    blocks = bbanalysis.analyze("out", jobs=1, formats=()).runs[0].building_blocks
    halves = {PointSet(saved.info.domain).matched(text) for text in blocks["block"]}
    assert {0b1111, 0b11110000} <= halves and set(blocks["payoff"]) == {"all"}


@pytest.mark.slow
def test_trees_follow_a_slanted_ridge_with_few_rules(workdir):
    ridge = {"domain": "0.0..1.0", "problems": 30_000, "snapshot_every": 0, "jobs": 1}
    xcsgp.run("sin(3*(X0 + X1))", out="out", mode="classic", **ridge)
    (rules,) = xcsgp.extract_rules("out")
    assert len(rules.rules) <= 12 and rules.mean_error < 0.02
    assert sum("X0 + X1" in rule.text for rule in rules.rules) > len(rules.rules) / 2


def test_a_typed_function_is_worked_out_exactly_where_floats_would_cancel():
    settings = xcsgp.load_settings("x*(x + 1) - x*x", domain="1000000000..1000000009")
    problem = build_function(settings)
    assert problem.values(problem.all_points).tolist() == list(range(10**9, 10**9 + 10))


def test_the_error_to_reach_suits_the_narrowest_of_the_functions_in_a_run():
    changes = {"domain": "0..100", "changes": "1000:x + 7"}
    assert settings_for("1000*x", changes).epsilon_0 == 0.98


@pytest.mark.parametrize("domain", ["0..9", "0.0..9.0"])
def test_rules_follow_lines_that_cross_within_a_condition(domain, workdir):
    computed = {"representation": "interval", "prediction": "rls", "population_size": 60}
    batch = xcsgp.run("a + b > 9", domain=domain, problems=1000, cover_spread=9, **computed)
    (rules,) = xcsgp.extract_rules(batch.out)
    assert (
        rules.accuracy == pytest.approx(batch.runs[0].accuracy, abs=0.02) and rules.accuracy > 0.9
    )


def test_small_errors_are_compared_with_their_digits(xcsgp_cli):
    small = {"domain": "0.0..1.0", "representation": "interval", "runs": 2, "problems": 1000}
    xcsgp.sweep("x*x/1000", vary={"population_size": [30, 400]}, out="small", **small)
    assert not re.search(r"[±+-] ?0\.0+\s", xcsgp_cli("compare", "small"))

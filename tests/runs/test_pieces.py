"""The default learner on a function: rules that end in formulas."""

from itertools import combinations

import numpy as np
import pytest
import sympy

import bbanalysis
import xcsgp
from xcsgp.extraction.formula_figures import difference
from xcsgp.language import (
    parse,
    parse_formula,
    parse_function,
    parse_ranges,
    resolve_domain,
    to_text,
)
from xcsgp.rules import Rule, RuleList
from xcsgp.search.consensus.polynomials import Design

TWO = "[X0 > X1]*X0*X1 + [X0 <= X1]*(3 - X2)"
THREE = (
    "[2*X0 - 3*X1 > 10]*(X0^2 - 4*X2) + [2*X0 - 3*X1 <= 10 AND X1*X2 > 300]*(2*X1*X2*X0 + 7) "
    "+ [2*X0 - 3*X1 <= 10 AND X1*X2 <= 300]*(5 - X1)"
)
DEFAULT = {"representation": "tree", "mode": "semantic"}


def learned(target, out, problems=5000, **changes):
    (run,) = xcsgp.run(target, out=out, problems=problems, **changes).runs
    return run, xcsgp.extract_rules(out)[0]


def formulas_of(rule_set):
    return {sympy.sympify(to_text(each).replace("^", "**")) for each in rule_set.rule_list.formulas}


@pytest.mark.parametrize("domain", ["0..9", "0..999"])
def test_two_pieces_are_two_rules_and_are_proved(domain, tmp_path):
    run, rules = learned(TWO, tmp_path, domain=domain)
    assert run.exact and run.mean_error == 0 and rules.is_exact
    assert formulas_of(rules) == set(sympy.sympify(["X0*X1", "3 - X2"])) and len(rules.rules) == 2
    assert ("by proof" in str(rules)) == (domain == "0..999")


def test_slanted_and_curved_borders_come_back_exactly(tmp_path):
    run, rules = learned(THREE, tmp_path, 20_000, domain="0..49")
    assert run.exact and len(rules.rules) == 3


def test_a_box_is_bounded_by_thresholds(tmp_path):
    run, rules = learned("[X0 > 3 AND X1 > 5]*X0*X1 + 7", tmp_path, domain="0..20")
    assert run.exact and not any("*" in rule.text for rule in rules.rules)


def test_noise_does_not_enter_the_formulas(tmp_path):
    run, rules = learned(TWO, tmp_path, 20_000, noise_sigma=1)
    assert run.exact and len(rules.rules) == 2 and run.noise_sigma == pytest.approx(1, rel=0.05)
    assert len(learned("X0 - X0 + 5", tmp_path / "flat", noise_sigma=3)[1].rules) == 1


def test_a_smooth_function_is_cut_along_its_own_direction(tmp_path):
    run, rules = learned("oblique-sine", tmp_path, 4000, **DEFAULT)
    assert run.mean_error < 0.0078 and not run.exact and len(rules.rules) <= 12
    assert run.noise_sigma is None and run.changes_found == ()
    assert all(rule.text.startswith("X0 + X1 <") for rule in rules.rules[:-1])


def test_the_limit_on_rules_is_told(tmp_path):
    with pytest.warns(UserWarning, match="8 rules, which is the limit"):
        learned("sin(X0)", tmp_path, 4000, domain="0.0..200.0", population_size=8)


def test_a_new_function_replaces_the_old_one(tmp_path):
    run, rules = learned(TWO, tmp_path, 12_000, changes={10_000: "2*X1 + X0^2"})
    assert run.exact and formulas_of(rules) == {sympy.sympify("2*X1 + X0**2")}
    assert run.changes_found == pytest.approx((10_000,), abs=20)


def test_a_resumed_run_equals_an_unbroken_one(tmp_path):
    _, whole = learned(TWO, tmp_path / "whole", 3000, noise_sigma=9)
    learned(TWO, tmp_path / "broken", 1100, noise_sigma=9)
    xcsgp.resume(tmp_path / "broken", problems=3000)
    assert xcsgp.extract_rules(tmp_path / "broken")[0].rule_list == whole.rule_list


def test_the_building_blocks_are_the_terms_and_the_border(tmp_path):
    learned(TWO, tmp_path)
    (run,) = bbanalysis.analyze(tmp_path, jobs=1).runs
    terms = {block for block in run.building_blocks["block"] if not {"<", ">"} & set(block)}
    assert terms == {"X0*X1", "X2"} and len(run.building_blocks) == 3
    assert "X0*X1" in (tmp_path / "analysis/report.html").read_text()


def test_a_proof_finds_the_one_point_that_a_sample_would_miss():
    domain = resolve_domain(["x", "y"], parse_ranges(["0..1000000"]))
    rules = RuleList(
        [Rule(parse("x > y"), parse_formula("x")), Rule(parse("TRUE"), parse_formula("y"))]
    )
    assert difference(rules, parse_function("max(x, y)"), domain).impossible
    found = difference(rules, parse_function("max(x, y) + [x = 77 AND y = 5]"), domain)
    assert found.point.describe(0) == "x = 77 AND y = 5"


@pytest.mark.parametrize("seed", range(10))
def test_the_chosen_terms_are_the_best_of_all_small_sets(seed):
    rng = np.random.default_rng(seed)
    inputs = rng.uniform(1, 5, (300, 2))
    products = Design(inputs, np.zeros(300)).columns(range(9))[:-1]
    true = rng.choice(9, 2, replace=False)
    design = Design(inputs, products[true].sum(axis=0) + rng.normal(0, 0.1, 300))

    def cost(terms):
        columns = design.columns(terms).T
        misses = design.values - columns @ np.linalg.lstsq(columns, design.values)[0]
        return 150 * np.log(misses @ misses) + design.prices[list(terms)].sum()

    best = min((each for size in range(4) for each in combinations(range(9), size)), key=cost)
    assert design.fitted(np.arange(300)).terms == best


def test_a_product_is_found_among_forty_inputs(tmp_path):
    settings = {"inputs": [f"X{i}" for i in range(40)], "domain": "0.0..1.0", "problems": 3000}
    xcsgp.run("[X3 > 0.5]*X7*X21 + X7", out=tmp_path, jobs=1, **settings)
    (rules,) = xcsgp.extract_rules(tmp_path)
    assert {rule.action for rule in rules.rules} == {"X7*X21 + X7", "X7"}


@pytest.mark.parametrize("setting", ["theta_ga=5", "alpha=0.5"])
def test_a_setting_of_xcs_is_refused(xcsgp_cli, setting):
    assert "does not apply" in xcsgp_cli("run", TWO, "--set", setting, status=2)


@pytest.mark.parametrize(
    ("target", "domain"),
    [
        ("x^2", "1000000..1000100"),
        ("x*y + 1", "0..999999"),
        ("100000000000*y + x", "0..99"),
        ("x/3 - 2*y/7", "0..9"),
    ],
)
def test_a_polynomial_comes_back_as_it_was_written_whatever_its_scale(target, domain, tmp_path):
    run, rules = learned(target, tmp_path, 1000, domain=domain)
    assert run.exact and formulas_of(rules) == {sympy.sympify(target.replace("^", "**"))}


@pytest.mark.parametrize(
    ("step", "later", "domain"),
    [(30, "x*y", "0..9"), (100, "x*y", "0..9"), (3000, "x + y + 50*[x > 97]", "0..99")],
)
def test_an_early_or_a_small_change_is_found(step, later, domain, tmp_path):
    run, _ = learned("x + y", tmp_path, 12_000, domain=domain, changes={step: later})
    assert run.exact and run.changes_found


def test_what_is_only_hard_to_fit_is_not_called_noise(tmp_path):
    assert (
        learned("a*b*c*d*f*g", tmp_path, 1000, domain="0.0..1.0", epsilon_0=0.03)[0].noise_sigma
        is None
    )


def test_a_python_function_is_exact_up_to_its_rounding(tmp_path):
    assert learned(lambda x: 1.1 * x + 0.3, tmp_path, 1000, domain={"x": (0, 100)})[0].exact


def test_the_point_that_refutes_the_rules_is_reported(tmp_path):
    run, rules = learned("x + 1000*[x = 777 AND y = 5]", tmp_path, 500, domain="0..999")
    assert run.counterexample == rules.as_json()["counterexample"] == "x = 777 AND y = 5"
    assert not run.exact


def test_a_run_that_ends_before_the_first_fit_says_so(tmp_path):
    with pytest.warns(UserWarning, match="none yet"):
        learned("x + y", tmp_path, 20)


def test_pieces_whose_values_overlap_within_the_noise_are_told_apart(tmp_path):
    target = "[3*a + b > 18]*(c + 7) + [3*a + b <= 18]*(3*b + 5)"
    run, rules = learned(target, tmp_path, 6000, noise_sigma=2)
    assert run.exact and formulas_of(rules) == set(sympy.sympify(["c + 7", "3*b + 5"]))


def test_a_mean_of_several_draws_weighs_as_they_do():
    rng = np.random.default_rng(0)
    inputs, counts = rng.uniform(0, 5, (40, 1)), rng.integers(1, 9, 40)
    means = 3 * inputs[:, 0] + rng.normal(0, 0.1, 40)
    merged = Design(inputs, means, counts.astype(float)).fitted(np.arange(40))
    line = np.polyfit(inputs[:, 0].repeat(counts), means.repeat(counts), 1)
    assert merged.terms == (0,) and merged.beta == pytest.approx(line)


def test_a_piece_of_a_few_points_is_found(tmp_path):
    run, _ = learned("x + 1000*[x > 97 AND y > 90]", tmp_path, 30_000, domain="0..99")
    assert run.exact


def test_of_two_polynomials_that_fit_alike_the_rounder_is_taken():
    rng = np.random.default_rng(0)
    x = rng.integers(4, 10, (300, 1)).astype(float)
    design, rows = Design(x, 3 * x[:, 0] - 5 * x[:, 0] ** 2 + rng.normal(0, 1, 300)), np.arange(300)
    found = design.plainest(design.refitted(rows, (1, 2)), rows)  # from the square and the cube
    assert found == {(0,): 3, (0, 0): -5, (): 0}

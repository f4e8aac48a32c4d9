"""The default learner under noise: it finds the true rules, and says how much noise it met."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

import xcsgp
from tests.engine.test_niches import EIGHT, learned, rules_after
from xcsgp.learners.semantic.evidence import contrast
from xcsgp.learners.semantic.levels import find_levels
from xcsgp.problems import Problem, build_problem


class Uneven(Problem):
    """A problem whose rewards are swapped in a share that depends on the point."""

    def __init__(self, source, share, **changes):
        self.plain, self.share = build_problem(xcsgp.load_settings(source, **changes)), share
        super().__init__(self.plain.domain)

    def classify(self, points):
        return self.plain.classify(points)

    def payoffs(self, points, rng):
        truth = self.classify(points)
        told = truth ^ (rng.random(len(points)) < self.share(points, truth))
        return 1000.0 * np.column_stack([1 - told, told])


def is_right(experiment):
    return experiment.measure().accuracy == 1


@given(st.lists(st.integers(1, 500), min_size=4, max_size=4))
def test_the_contrast_is_the_g_test_in_bits(counts):
    table = np.reshape(counts, (2, 2))
    g = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    sign = np.sign(table[1, 1] / table[1].sum() - table[0, 1] / table[0].sum())
    assert contrast(*counts) == pytest.approx(sign * g / 2 / math.log(2), abs=1e-6)


def test_a_multiplexer_with_a_fifth_swapped_ends_as_its_32_rules(tmp_path):
    run, rules = rules_after("mux20", 60_000, tmp_path, noise_swap=0.2, population_size=1000)
    assert run.accuracy == 1 and run.exact and len(rules) == 32
    assert run.noise == pytest.approx(0.2, abs=0.01) and run.noise_range is None
    assert run.noise_sigma == 0 and run.changes_found == ()


def test_gaussian_noise_is_measured(tmp_path):
    run, _ = rules_after("mux11", 20_000, tmp_path, noise_sigma=500)
    assert run.accuracy == 1 and run.noise_sigma == pytest.approx(500, rel=0.03)
    assert run.noise == pytest.approx(0.159, abs=0.015)  # the tail beyond one standard deviation


@pytest.mark.parametrize(
    ("target", "domain", "count"),
    [("X0*X1 > X2*X3", "0..9", 2), ("X0*X1 > X2*X3", "0..99", 2), (" OR ".join(EIGHT), "0..9", 9)],
)
def test_a_formula_comes_back_exactly(target, domain, count, tmp_path):
    run, rules = rules_after(target, 60_000, tmp_path, noise_swap=0.1, domain=domain)
    assert run.accuracy == 1 and run.exact and len(rules) == count


def test_a_rare_class_is_not_drowned_by_gaussian_noise():
    assert is_right(learned("X0 + X1 > 15", 15_000, noise_sigma=400))


def test_a_small_peak_is_cut_off_midway():
    rng = np.random.default_rng(0)
    rewards = 1000 * (rng.random(20_000) < 0.05) + rng.normal(0, 400, 20_000)
    assert find_levels(rewards, 24, exact=False).lows[1] == pytest.approx(500, abs=80)


@pytest.mark.parametrize(
    ("source", "share", "ends"),
    [
        ("mux11", lambda points, truth: 0.2 * points[:, 0], (0, 0.2)),
        ("X0 + X1 > X2 + X3", lambda points, truth: 0.05 + 0.2 * truth, (0.05, 0.25)),
    ],
)
def test_noise_may_differ_between_niches(source, share, ends):
    experiment = learned("mux6", 30_000, Uneven(source, share), population_size=1000)
    assert is_right(experiment)
    assert experiment.learner.findings.noise_range == pytest.approx(ends, abs=0.02)


def test_noise_may_differ_within_a_rule():
    problem = Uneven("X0 > X1", lambda points, truth: 0.25 * (points[:, 0] > 500), domain="0..999")
    assert learned("mux6", 20_000, problem).measure().accuracy > 0.999


@pytest.mark.parametrize(
    ("source", "problems", "changes"),
    [
        ("hierarchical-mux18", 80_000, {"population_size": 4000}),
        ("(X0 + X1) % 3 = 0", 20_000, {"domain": "0..999"}),  # which it lacks the means to say
        ("mux20", 10_000, {"reward": "random"}),
    ],
)
def test_what_is_only_hard_is_not_called_noise(source, problems, changes):
    assert learned(source, problems, **changes).learner.findings.noise == 0


def test_the_command_reports_the_noise(xcsgp_cli, workdir):
    printed = xcsgp_cli("run", "X0 > X1", "--set=noise_swap=0.1", "--problems=20000", "--out=r")
    saved = json.loads((workdir / "r/seed-000/findings.json").read_text())
    assert f"puts about {100 * saved['noise']:.2g}% of the rewards down to noise." in printed
    assert saved["noise"] == pytest.approx(0.1, abs=0.005)
    assert "noise" not in xcsgp_cli("run", "X0 > X1", "--problems=2000", "--out=clean")


@pytest.mark.parametrize(
    ("source", "changes"),
    [
        ("mux20", {"noise_swap": 0.1}),
        ("mux11", {"noise_sigma": 400, "changes": {5000: "X0 = X5"}}),
        ("X0 + X1 > 9", {"changes": {5000: "X0 > X1"}}),
    ],
)
def test_a_restored_learner_goes_on_as_an_unbroken_one(source, changes):
    unbroken = learned(source, 12_000, **changes).learner.snapshot()
    for step in (3100, 5010, 7777):
        first, second = learned(source, step, **changes), learned(source, 0, **changes)
        second.task.restore(
            {k: v.copy() for k, v in first.task.state().items()}, first.learner.births()
        )
        second.learn_until(12_000)
        assert second.learner.snapshot() == unbroken


def test_points_that_always_agree_with_themselves_rule_out_noise():
    experiment = learned("hierarchical-mux18", 24_000, seed=1000, population_size=4000)
    for solution in experiment.learner.solutions:
        assert solution.noise == 0 and solution.most_noise < 0.05
    noisy = learned("mux20", 20_000, noise_swap=0.2).learner
    assert all(solution.most_noise == 1 and solution.noise > 0.15 for solution in noisy.solutions)


@pytest.mark.parametrize("target", ["X0 > 8 AND X1 > 8", "X0 + X1 > 99"])
def test_noise_is_found_beside_a_rare_class_or_none(target):
    experiment = learned(target, 12_000, noise_swap=0.1)
    assert experiment.measure().accuracy == 1
    assert experiment.learner.findings.noise == pytest.approx(0.1, abs=0.015)


def test_swaps_do_not_count_towards_gaussian_noise():
    found = learned("X0 > X1", 8000, noise_swap=0.1, noise_sigma=50).learner.findings
    assert (found.noise, found.noise_sigma) == pytest.approx((0.1, 50), rel=0.1)

"""A user's own problem is judged by the answers that its run folder keeps."""

import shutil

import numpy as np
import pandas as pd
import pytest

import bbanalysis
import xcsgp
from tests import naive
from xcsgp.language import parse, resolve_domain

QUICK = {"problems": 4000, "jobs": 1}
DIGITS = resolve_domain(["a", "b"], {})


def analyzed(source, folder, **settings):
    out = xcsgp.run(source, out=folder, **QUICK | settings).out
    return bbanalysis.analyze(out, formats=(), jobs=1).runs[0]


def check_verdicts(run, earns):
    """Check every block against `earns(a, b, action, payoff)`, point by point."""
    assert run.blocks["building_block"].any() and not run.blocks["correct"].all()
    for row in run.blocks.iloc[:: len(run.blocks) // 150 + 1].itertuples():
        block = parse(row.block)
        inside = [p for p in DIGITS.points().tolist() if naive.value(block, {"a": p[0], "b": p[1]})]
        assert row.correct == all(earns(*point, row.action, row.payoff) for point in inside)
        assert (row.correct_by, row.certainty) == ("target", "proved")


def test_a_function_is_judged_as_its_typed_target_is(tmp_path):
    own = analyzed(lambda a, b: a * b > 20, tmp_path / "own")
    typed = analyzed("a*b > 20", tmp_path / "typed")
    pd.testing.assert_frame_equal(own.blocks, typed.blocks)
    pd.testing.assert_frame_equal(own.coverage, typed.coverage)
    assert str(own.rules) == str(typed.rules) and own.accuracy == 1


def test_a_function_with_three_actions(tmp_path):
    def band(a, b):
        return (a > b) + (a > b + 4)

    run = analyzed(band, tmp_path / "runs")
    check_verdicts(run, lambda a, b, action, payoff: (band(a, b) == action) == (payoff == "high"))
    assert run.rules.accuracy == 1 and {rule.action for rule in run.rules.rules} == {0, 1, 2}

    shutil.copytree(run.run.path, tmp_path / "alone")
    assert bbanalysis.analyze(tmp_path / "alone", formats=(), jobs=1).runs[0].accuracy == 1
    with pytest.raises(xcsgp.InputError, match="another function"):
        xcsgp.resume(tmp_path / "runs", lambda a, b: (a >= b) + (a > b + 4))
    np.savez(tmp_path / "alone/answers.npz", levels=np.zeros((99, 3), np.uint8))
    with pytest.raises(xcsgp.InputError, match=r"damaged .*answers\.npz"):
        bbanalysis.analyze(tmp_path / "alone", formats=(), jobs=1)


def test_mistakes_are_those_of_the_function(tmp_path):
    run = analyzed(lambda a, b: (a + b) % 3, tmp_path, problems=150)
    assert len(run.mistakes) > 20
    for row in run.mistakes.itertuples():
        a, b = (test.right.value for test in parse(row.input).operands)
        assert row.right_action == (a + b) % 3 != row.chosen_action


class Graded(xcsgp.Problem):
    actions, payoff_levels = 3, (0.0, 50.0, 100.0)

    def classify(self, points):
        return (points[:, 0] > 4).astype(int)

    def payoffs(self, points, rng):
        return np.column_stack(
            [100.0 * (points[:, 0] <= 4), 100.0 * (points[:, 0] > 4), 50.0 * (points[:, 1] > 2)]
        )


def test_levels_of_payoff(tmp_path):
    problem = Graded(DIGITS)
    check_verdicts(
        analyzed(problem, tmp_path),
        lambda a, b, action, payoff: (
            problem.payoffs(np.array([[a, b]]), None)[0, action] == float(payoff)
        ),
    )


class Noisy(xcsgp.Problem):
    def classify(self, points):
        return (points[:, 0] > 4).astype(int)

    def payoffs(self, points, rng):
        return super().payoffs(points, rng) + rng.normal(0, 1, (len(points), 2))


def test_noise_on_the_reward_leaves_the_right_action(tmp_path):
    run = analyzed(Noisy(DIGITS), tmp_path, mode="classic")
    check_verdicts(run, lambda a, b, action, payoff: ((a > 4) == action) == (payoff == "high"))


def test_a_coin_has_no_answers_to_keep(tmp_path):
    coin = np.random.default_rng(0)
    run = analyzed(lambda a, b: coin.random() < 0.5, tmp_path, problems=150)
    assert not run.run.has_answers and "target" not in set(run.blocks["correct_by"])


def test_on_a_sample_only_a_counterexample_is_proof(tmp_path):
    seen = []

    def above(x, n):
        seen.append((type(x), type(n)))
        return x > 0.25

    run = analyzed(above, tmp_path, domain=["x=0.0..1.0", "n=0..3"])
    assert set(seen) == {(float, int)}
    judged = run.blocks[run.blocks["correct"].notna()]
    assert set(zip(judged["correct"], judged["certainty"], strict=True)) == {
        (True, "estimated"),
        (False, "proved"),
    }
    assert "sample" in run.rules.checked_on and run.rules.accuracy > 0.99


def problem(domain=DIGITS, **members):
    members = {"classify": lambda _, points: points[:, 0] > 4} | members
    return type("Own", (xcsgp.Problem,), members)(domain)


@pytest.mark.parametrize(
    ("source", "settings", "cause"),
    [
        (problem(classify=lambda _, p: np.where(p[:, 0] > 4, 1, -1)), {}, "gives -1 at"),
        (problem(classify=lambda _, p: p[:, 0] // 4), {}, "gives 2 at .* actions = 2"),
        (problem(classify=lambda _, p: p[:, 0] / 10), {}, r"gives 0\.\d at"),
        (problem(classify=lambda _, p: p[:, :1] > 4), {}, r"shape \(\d+, 1\)"),
        (problem(payoffs=lambda _, p, rng: np.full((len(p), 2), np.nan)), {}, "never NaN"),
        (problem(payoffs=lambda _, p, rng: np.zeros(len(p))), {}, "a column for each"),
        (problem(), {"domain": "0..99"}, "its own domain"),
        (Noisy, {}, "not its class"),
        (lambda a, *, b: a > b, {}, "by position"),
    ],
)
def test_slips_are_refused_before_any_run(source, settings, cause, tmp_path):
    with pytest.raises(xcsgp.InputError, match=cause):
        xcsgp.run(source, out=tmp_path / "runs", **settings)
    assert not (tmp_path / "runs").exists()


def test_inputs_go_to_the_parameters_of_their_names(tmp_path):
    run = analyzed(lambda a, b: a > 2 * b, tmp_path, inputs=["b", "a"])
    assert run.rules.rules[0].text == "a > 2*b"


def test_levels_in_any_order(tmp_path):
    assert analyzed(problem(payoff_levels=(1000.0, 0.0)), tmp_path).accuracy == 1


def test_resuming_on_another_domain_changes_nothing(tmp_path):
    first, other = (resolve_domain(["a", "b"], {None: (0, high)}) for high in (999, 1000))
    xcsgp.run(problem(first), out=tmp_path, problems=100, jobs=1)
    before = (tmp_path / "plan.json").read_text()
    with pytest.raises(xcsgp.InputError, match=r"had the inputs a=0\.\.999"):
        xcsgp.resume(tmp_path, problem(other), problems=200)
    assert (tmp_path / "plan.json").read_text() == before

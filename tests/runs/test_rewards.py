"""The default learner on continuous rewards: a list of formulas for each action."""

import numpy as np
import pytest

import bbanalysis
import xcsgp
from xcsgp.errors import SettingsError
from xcsgp.experiments.experiment import Experiment
from xcsgp.language import parse_ranges, resolve_domain
from xcsgp.problems import Problem
from xcsgp.problems.answer_key import answer_key
from xcsgp.tasks.sources import settings_for


class Paying(Problem):
    def __init__(self, rewards, domain="0..99", sigma=0):
        super().__init__(resolve_domain(["a", "b"], parse_ranges([domain])))
        self.rewards, self.sigma, self.actions = rewards, sigma, len(rewards(0, 0))

    def true(self, points):
        return np.column_stack(np.broadcast_arrays(*self.rewards(*points.T))).astype(float)

    def classify(self, points):
        return self.true(points).argmax(axis=1)

    def payoffs(self, points, rng):
        rewards = self.true(points)
        return rewards + rng.normal(0, self.sigma, rewards.shape) if self.sigma else rewards


def three(a, b):
    return np.where(a > b, 3 * a + b, 50 - b), a * b / 20, 120


def learned(problem, out, problems=3000, **changes):
    (run,) = xcsgp.run(problem, out=out, problems=problems, jobs=1, **changes).runs
    return run, xcsgp.extract_rules(out)[0]


def test_each_action_gets_its_own_formulas_and_the_rules_say_which_is_best(tmp_path):
    run, rules = learned(problem := Paying(three), tmp_path)
    found = [[rule["formula"] for rule in each] for each in rules.as_json()["rewards"]]
    assert [set(each) for each in found] == [{"3*a + b", "50 - b"}, {"0.05*a*b"}, {"120"}]
    assert (
        run.accuracy == rules.accuracy == 1 and run.noise_sigma == 0 and rules.difference_count == 0
    )
    points = problem.domain.points()
    chosen = rules.rule_list.predict(problem.domain.columns(points), len(points))
    earned = problem.true(points)
    assert (earned[np.arange(len(points)), chosen] == earned.max(axis=1)).all()
    assert "The reward of action 2:\n  IF TRUE THEN 120" in str(rules)


def test_noise_on_continuous_rewards_is_found_and_left_out(tmp_path):
    problem = Paying(lambda a, b: (a + b, 2 * a * b + 0.3), "0.0..1.0", sigma=0.05)
    run, rules = learned(problem, tmp_path, 10_000)
    assert run.noise_sigma == pytest.approx(0.05, rel=0.1)
    assert [each[0]["formula"] for each in rules.as_json()["rewards"]] == ["a + b", "2*a*b + 0.3"]


@pytest.mark.parametrize(
    ("problem", "prediction"),
    [
        (Paying(lambda a, b: (a, 50)), "formula"),
        (Paying(lambda a, b: (a, b), sigma=30), "formula"),
        (Paying(lambda a, b: (a, b), "0..9"), "formula"),
        (Paying(lambda a, b: (a % 9, b % 10)), "constant"),
        (Paying(lambda a, b: (500 * (a > 50) + b, 50.5)), "formula"),
        (Paying(lambda a, b: ((a > 50) * (a - 50), (b > 50) * (b - 50)), sigma=1), "formula"),
        (Paying(lambda a, b: (1000 * (a > b), 1000 * (a > 50)), sigma=10), "constant"),
        (Paying(lambda a, b: (1000 * (a > b), 1000 * (a <= b)), sigma=500), "constant"),
        (Paying(lambda a, b: (1000 * (a > b) + a, 1000 * (a <= b))), "constant"),
    ],
)
def test_formulas_are_for_rewards_that_come_in_no_levels(problem, prediction):
    assert settings_for(problem, {}).prediction == prediction
    assert settings_for(problem, {"prediction": "constant"}).prediction == "constant"
    assert settings_for(problem, {"representation": "interval"}).prediction == "constant"


def test_formulas_need_the_default_learner():
    for source, changes in (("mux6", {}), ("maze4", {}), ("X0 > 1", {"search_effort": 0})):
        with pytest.raises(SettingsError, match="prediction"):
            xcsgp.load_settings(source, prediction="formula", **changes)


def test_the_blocks_are_counted_for_each_action(tmp_path):
    learned(Paying(three), tmp_path)
    (run,) = bbanalysis.analyze(tmp_path, jobs=1).runs
    blocks = run.building_blocks.groupby("action")["block"].agg(set)
    assert {"a", "b"} < blocks[0] and blocks[1] == {"a*b"} and 2 not in blocks
    assert "The reward of action 1:" in (tmp_path / "analysis/report.html").read_text()


def test_a_resumed_run_equals_an_unbroken_one(tmp_path):
    problem = Paying(three, sigma=2)
    _, whole = learned(problem, tmp_path / "whole", 1500)
    learned(problem, tmp_path / "broken", 777)
    xcsgp.resume(tmp_path / "broken", problem, problems=1500)
    assert xcsgp.extract_rules(tmp_path / "broken")[0].rewards == whole.rewards


def test_a_loop_of_your_own_teaches_it_step_by_step():
    settings = xcsgp.load_settings("a > b", domain="0..99", prediction="formula")
    experiment, rng = Experiment(settings, 0), np.random.default_rng(0)
    learner, points = experiment.learner, experiment.problem.domain.points()
    learner.observe(points)
    for row in rng.integers(len(points), size=300):
        learner.update(points[row, learner.decide(row)])
    assert np.array_equal(learner.predict(points), points)
    with pytest.raises(RuntimeError, match="call decide"):
        learner.update(1)


def test_tiny_rewards_are_not_taken_for_a_level_of_zero():
    assert answer_key(Paying(lambda a, b: (1e-12 * a, 50.5e-12))) is None


def test_a_spread_that_follows_an_input_is_not_called_noise(tmp_path):
    problem = Paying(lambda a, b: (1000 * (a > 50) + b, 1000 * (a <= 50)))
    assert learned(problem, tmp_path)[0].noise_sigma is None

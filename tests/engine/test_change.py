"""The default learner when the target moves."""

import numpy as np
import pytest

import bbanalysis
import xcsgp
from tests.engine.test_niches import learned
from xcsgp.learners.semantic.records import Record
from xcsgp.problems.multiplexers import Multiplexer


def steps_to_reach(experiment, accuracy):
    start = experiment.learner.step
    while (
        experiment.learn_until(experiment.learner.step + 50)
        or experiment.measure().accuracy < accuracy
    ):
        assert experiment.learner.step < start + 20_000
    return experiment.learner.step - start


@pytest.mark.parametrize("step", [5000, 100_000])
def test_a_new_target_takes_at_most_twice_what_it_takes_from_nothing(step):
    old, new, seeds = "X0 + X1 > 900", "X0*X1 > 200000", range(3)
    anew = [learned(new, 0, seed=seed, domain="0..999") for seed in seeds]
    moved = [learned(old, step, seed=seed, domain="0..999", changes={step: new}) for seed in seeds]
    first, again = (np.median([steps_to_reach(e, 0.999) for e in each]) for each in (anew, moved))
    assert again <= 2 * first
    for experiment in moved:
        assert experiment.learner.findings.changes_found == pytest.approx((step,), abs=200)


@pytest.mark.parametrize(
    ("source", "later", "changes"),
    [
        ("mux11", "X0 = X5", {}),
        ("mux11", "X0 = X5 OR X7 = 1", {"noise_swap": 0.1}),
        ("X0 + X1 > 900", "X0 + X1 > 950", {"domain": "0..999"}),
    ],
)
def test_it_recovers(source, later, changes):
    experiment = learned(source, 20_000, changes={10_000: later}, **changes)
    assert experiment.measure().accuracy > 0.999
    assert experiment.learner.findings.changes_found == pytest.approx((10_000,), abs=1000)


def test_a_change_that_came_before_anything_was_known_is_found_later():
    experiment = learned("mux70", 12_000, population_size=2000, changes={600: "X0 = 1 AND X9 = 0"})
    assert experiment.measure().accuracy == 1 and experiment.learner.findings.noise == 0


class OneNicheFlips(xcsgp.Problem):
    change_steps = (20_000,)

    def __init__(self):
        self.plain = Multiplexer(5)
        super().__init__(self.plain.domain)

    def classify(self, points):
        return self.plain.classify(points) ^ (points[:, :3].all(axis=1) & (self.step > 0))


def test_rules_that_the_change_does_not_refute_are_kept():
    experiment = learned("mux6", 20_000, OneNicheFlips(), population_size=2000)
    for step in range(20_100, 23_000, 100):
        experiment.learn_until(step)
        assert experiment.measure().accuracy > 0.85  # an eighth of the answers flipped
    assert experiment.learner.findings.changes_found and experiment.measure().accuracy > 0.99


def test_a_target_that_returns_is_known_again_at_once():
    changes = {10_000: "X0 = 1", 15_000: "mux37"}
    first = steps_to_reach(learned("mux37", 0, population_size=2000), 0.99)
    again = steps_to_reach(learned("mux37", 15_000, population_size=2000, changes=changes), 0.99)
    assert again < first


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "changes", [{"noise_swap": 0.3}, {"noise_swap": 0.002}, {"noise_sigma": 600}]
)
def test_noise_is_not_taken_for_change(seed, changes):
    experiment = learned("X0 > X1", 30_000, seed=seed, domain="0..999", **changes)
    assert experiment.learner.findings.changes_found == ()


@pytest.mark.parametrize(("before", "after"), [(0, 0.05), (0.1, 0.5), (0.3, 0.45)])
def test_the_cut_leaves_no_row_of_the_old_target_that_noise_would_not_hide(before, after):
    for seed in range(50):
        rates = np.repeat([before, after], [5000, 1000])
        misses = np.flatnonzero(np.random.default_rng(seed).random(6000) < rates)
        assert 0 < Record(6000, misses).rows_since_change() <= 1000 + 100 * before
        assert Record(5000, misses[misses < 5000]).rows_since_change() is None


def test_the_old_block_dies_and_the_new_one_rises(tmp_path):
    xcsgp.run(
        "X0 + X1 > 9", out=tmp_path, problems=10_000, changes={5000: "X0 > X1"}, snapshot_every=1000
    )
    for block, is_old in ("X0 + X1 > 9", True), ("X0 > X1", False):
        copies = (
            bbanalysis.plot(tmp_path, [block], action=1).rows.groupby("step")["frequency"].sum()
        )
        assert (copies > 0).tolist() == [is_old] * 5 + [not is_old] * 5


@pytest.mark.parametrize("seed", range(3))
def test_an_alarm_is_followed_up_however_long_the_rest_was(seed):
    changes = {30_000: "X0*X1 > 200000"}
    learner = learned("X0 + X1 > 900", 30_300, seed=seed, domain="0..999", changes=changes).learner
    assert all(solution.changes for solution in learner.solutions)

"""What the semantic learner remembers, and how it sorts rewards into levels."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.test_niches import learned
from xcsgp.conditions.tree.building import to_tree
from xcsgp.conditions.tree.lanes import as_lanes, as_points, new_homes, new_stack
from xcsgp.language import matches, parse, parse_ranges, resolve_domain
from xcsgp.language.bitsets import to_bits
from xcsgp.language.schema import Schema
from xcsgp.learners.semantic import memory
from xcsgp.learners.semantic.levels import find_levels
from xcsgp.learners.semantic.nodes import as_nodes, negation
from xcsgp.problems.target import Target

RNG = np.random.default_rng(0)


@settings(max_examples=40)
@given(st.lists(st.booleans(), min_size=1, max_size=150), st.integers(1, 200), st.integers(0, 99))
def test_rows_come_back_as_they_went_in(is_bit, count, seed):
    rng, homes = np.random.default_rng(seed), new_homes(np.array(is_bit))
    shape = count, len(is_bit)
    points = np.where(is_bit, rng.integers(2, size=shape), rng.integers(-(2**60), 2**60, shape))
    table = memory.Memory(as_lanes(points, homes), rng.random(count), new_stack(3, homes))
    first, second = (rng.integers(count, size=rng.integers(150)) for _ in range(2))
    kept = table.take(first)
    kept.count //= 2
    rows = np.concatenate([first[: kept.count], second])
    kept.add(table.lanes, second, table.rewards[second])
    assert kept.rewards.tolist() == table.rewards[rows].tolist()
    assert as_points(kept.lanes, np.arange(kept.count), homes).tolist() == points[rows].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "a = 1 AND NOT(b > 0 OR x > 3)",
        "3*a + x - 2*b >= 4 OR NOT(NOT(y/2 != x) AND b < 1)",
        "a*y < x",
        "b >= 0",
    ],
)
def test_trees_and_their_negations_match_what_their_text_does(text):
    domain = resolve_domain(list("axby"), parse_ranges(["a=0..1", "b=0..1"]))
    points, homes = domain.points(), new_homes(np.array([True, False, True, False]))
    table = memory.Memory(as_lanes(points, homes), np.zeros(400), new_stack(31, homes))
    nodes = as_nodes(to_tree(parse(text), Schema.of(domain), 31, {0, 2}))
    truth = matches(parse(text), domain.columns(points))
    assert table.matched([nodes, negation(nodes)]) == [to_bits(truth), to_bits(~truth)]


def test_memory_stops_growing_once_nothing_surprises():
    experiment = learned("X0 > X1", 40_000, domain="0..999")
    before = [solution.memory.count for solution in experiment.learner.solutions]
    experiment.learn_until(60_000)
    assert [s.seen for s in experiment.learner.solutions] <= before and sum(before) < 30_000


def test_memory_keeps_to_its_limit_and_the_run_still_learns(monkeypatch):
    monkeypatch.setattr(memory, "MAX_ROWS", 3000)
    experiment = learned("mux20", 15_000)
    assert all(1000 < solution.seen <= 1500 for solution in experiment.learner.solutions)
    assert experiment.measure().accuracy == 1


def two_levels(count=4000):
    return 1000.0 * RNG.integers(2, size=count)


@pytest.mark.parametrize(
    ("rewards", "levels"),
    [
        (np.full(9, 3.0), 1),
        (np.array([0, 10, 1000, np.nan] * 5), 3),
        (two_levels() + RNG.integers(-1, 2, 4000), 2),
        (100.0 * RNG.integers(20, size=4000), 20),
        (two_levels() + RNG.normal(0, 10, 4000), 2),
        (two_levels(60) + RNG.normal(0, 10, 60), 2),
        (two_levels() + RNG.normal(0, 150, 4000), 2),
        (two_levels() + RNG.integers(-3, 4, 4000), 2),
        (1e-9 * RNG.integers(5, size=4000) + RNG.normal(0, 1e-11, 4000), 5),
        (1e99 * RNG.random(4000), 2),
        (RNG.integers(100, size=4000).astype(float), 2),
    ],
)
def test_levels(rewards, levels):
    found, known = find_levels(rewards, most=24, exact=False), ~np.isnan(rewards)
    labels = found.of(rewards)
    assert len(found.means) == levels and found.hold(rewards) and (labels[~known] == levels).all()
    assert found.means == pytest.approx([rewards[labels == k].mean() for k in range(levels)])


def rewarded(target, domain, reward):
    class Rewarded(Target):
        def payoffs(self, points, rng):
            return reward(super().payoffs(points, rng), points, rng)

    return Rewarded(target, (), [domain])


@pytest.mark.parametrize("domain", ["0..9", "0..99"])
def test_noise_makes_no_more_niches_and_no_more_work(domain):
    problem = rewarded("X0*X1 > X2*X3", domain, lambda r, _, rng: r + rng.normal(0, 10, r.shape))
    noisy, plain = learned("mux6", 20_000, problem), learned("X0*X1 > X2*X3", 20_000, domain=domain)
    assert noisy.measure().accuracy == 1 and noisy.learner.macroclassifiers == 4
    assert noisy.learner.searcher.work < 2 * plain.learner.searcher.work


@pytest.mark.parametrize("domain", ["0..9", "0..99"])
def test_a_small_difference_is_noise_unless_the_inputs_decide_it(domain):
    def jittered(rewards, points, rng):
        return rewards + rng.integers(-1, 2, rewards.shape)

    def with_a_pit(rewards, points, rng):
        return rewards / 1000 - 1000 * (points[:, 2:] == 0) * (rewards == 0)

    for reward, levels in ((jittered, 2), (with_a_pit, 3)):
        experiment = learned("mux6", 10_000, rewarded("X0 + X1 > 2*X2 - 3", domain, reward))
        assert max(len(each.niches) for each in experiment.learner.solutions) == levels
        assert experiment.measure().accuracy == 1


def test_actions_that_nearly_mirror_each_other_keep_their_own_rules():
    def reward(_, points, rng):
        return 1000.0 * np.stack([points.sum(axis=1) <= 990, points.sum(axis=1) > 1000], axis=1)

    problem = rewarded("X0 + X1 > 1000", "0..999", reward)
    learner = learned("mux6", 40_000, problem).learner
    points = np.array([[500, k] for k in range(485, 506)])
    assert learner.predict(points).round().tolist() == reward(0, points, 0).tolist()

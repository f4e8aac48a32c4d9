"""The inputs that change what many others say."""

from itertools import combinations

import numpy as np
import pytest

from tests.engine.test_niches import learned
from xcsgp.conditions.tree.lanes import as_points
from xcsgp.learners.semantic.gates import find_gates, interactions
from xcsgp.learners.semantic.nodes import parts_of

BITS = [f"X{k}" for k in range(20)]


def test_interactions_are_the_scaled_covariances_of_the_reward_with_centred_products():
    learner = learned("X0 = 1 AND X3 = 0 OR X1 = X19", 3000, domain="0..1", inputs=BITS).learner
    solution = learner.solutions[0]
    memory, niche = solution.memory, solution.niches[1]
    found = interactions(learner.examiner.tests.truths(0, memory), niche, solution)
    points = as_points(memory.lanes, np.arange(solution.seen), memory.stack.homes)
    scaled = [(x - x.mean()) / x.std() for x in [*points.T, memory.rewards[: solution.seen]]]
    for one, other in combinations(range(20), 2):
        expected = (scaled[one] * scaled[other] * scaled[-1]).sum() / np.sqrt(solution.seen)
        assert found[[one, other], [other, one]] == pytest.approx([expected] * 2)


def test_the_gates_of_a_multiplexer_are_its_address():
    examiner = learned("mux135-reuse", 20_000).learner.examiner
    (gates,) = find_gates(examiner)
    assert set(parts_of(gates)) == set(examiner.tests.trees[:7])


def test_rewards_that_follow_no_input_have_no_gates():
    assert not find_gates(learned("mux70", 3000, reward="random").learner.examiner)


def test_a_domain_of_more_points_than_a_float_can_count_is_learned_on():
    assert learned("mux1034", 300).learner.findings.noise == 0

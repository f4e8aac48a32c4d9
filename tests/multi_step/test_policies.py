"""Values and lists of rules, each beside a slow and obvious twin."""

from fractions import Fraction

import gymnasium
import numpy as np
import pytest

import xcsgp
from tests import naive
from xcsgp import Settings
from xcsgp.episodes import END
from xcsgp.language import parse
from xcsgp.language.schema import Attribute, Schema
from xcsgp.learners.agents import planner
from xcsgp.learners.agents.fitting import as_table, copy_policy, fit_policy
from xcsgp.rules import Rule, RuleList
from xcsgp.rules.policy import Policy
from xcsgp.search.material import Material
from xcsgp.search.objectives.lost_return import FORBIDDEN, LostReturn
from xcsgp.values import Transitions

SENSORS = Schema(
    [
        Attribute("seen", 0, 2, ("free", "obstacle", "food")),
        *(
            Attribute("count", -3, 4),
            Attribute("flag"),
            Attribute("a", -1.0, 1.0),
            Attribute("b", 0.0, 50.0),
        ),
    ]
)


def observations_of(rng, count):
    whole = rng.integers([0, -3, 0], [3, 5, 2], (count, 3))
    return np.hstack([whole, rng.uniform([-1, 0], [1, 50], (count, 2)).round(2)])


def as_point(observation):
    pairs = zip(SENSORS, observation, strict=True)
    return {each.name: each.words[int(x)] if each.words else Fraction(str(x)) for each, x in pairs}


def plain_action(policy, observation):
    return next(head for part, head in policy.rules if naive.value(part, as_point(observation)))


@pytest.mark.parametrize(
    "text", ["a + b > 0.3", "3*a <= b", "a*b = 0.02", "b % 0.1 = 0", "a/b > 0.5", "count % 3 = 1"]
)
def test_a_policy_is_exact_where_floats_are_not(text):
    policy = Policy(RuleList.closed([Rule(parse(text), 1)], 0), SENSORS)
    for row in [(0, -2, 0, 0.1, 0.2), (0, 1, 0, 0.1, 0.3), (0, 2, 0, 0.3, 0.0)]:
        assert policy.act(row) == plain_action(policy, row)


def test_a_policy_acts_where_floats_overflow():
    policy = Policy(RuleList.closed([Rule(parse("a^20 > b^20"), 1)], 0), SENSORS)
    assert [policy.act((0, 0, 0, a, 1e17)) for a in (2e17, 3.0)] == [1, 0]


@pytest.mark.parametrize("seed", range(3))
def test_a_fitted_list_takes_no_forbidden_action(seed):
    rng = np.random.default_rng(seed)
    observations, allowed = observations_of(rng, 40), rng.random((40, 5)) < 0.2
    allowed[range(40), rng.integers(5, size=40)] = True
    policy = copy_policy(SENSORS, observations, FORBIDDEN * ~allowed, Settings(), rng)
    actions = [policy.act(tuple(row)) for row in observations.tolist()]
    assert allowed[range(40), actions].all() and policy(observations).tolist() == actions


def test_a_short_list_is_found_and_noise_gets_no_rule():
    rng = np.random.default_rng(0)
    observations = observations_of(rng, 400)
    _, count, flag, a, _ = observations.T
    truth = np.select([(count >= 2) & (flag == 1), a < -0.5], [2, 1], 0)
    losses = 1.0 * (np.arange(3) != truth[:, None])
    losses[:4] = 1 - losses[:4]
    policy = copy_policy(SENSORS, observations, losses, Settings(), rng)
    assert len(policy.rules) == 3 and (policy(observations) == truth)[4:].all()


def material_of(schema, observations):
    objective = LostReturn(np.zeros((len(observations), 2)), schema)
    return Material(as_table(schema, observations), objective, Settings(), np.random.default_rng(0))


@pytest.mark.parametrize("text", ['k IN ("a", "d")', 'k NOT IN ("b", "c") AND n > 0'])
def test_a_rule_with_a_list_of_words_is_taken_up_whole(text):
    schema = Schema([Attribute("k", 0, 4, tuple("abcde")), Attribute("n", 0, 2)])
    observations, rule = np.array(list(np.ndindex(5, 3)), float), Rule(parse(text), 1)
    matched = Policy(RuleList.closed([rule], 0), schema)(observations) == 1
    assert material_of(schema, observations).as_before(rule).rows.tolist() == matched.tolist()


def test_beside_words_only_a_bit_costs_more_than_they_do():
    material = material_of(SENSORS, observations_of(np.random.default_rng(0), 40))
    word, number, bit = (
        material.as_before(Rule(parse(text), 1)).use_price
        for text in ('seen = "food"', "count > 1", "flag = 1")
    )
    assert word == number < bit


def test_a_long_list_gets_more_effort_once_the_best_actions_stay(monkeypatch, tmp_path):
    efforts, fresh = [], set()

    def noting(*arguments, effort, afresh):
        efforts.append(effort)
        fresh.add((afresh, effort > 1))
        return fit_policy(*arguments, afresh=afresh)

    monkeypatch.setattr(planner, "fit_policy", noting)
    monkeypatch.setattr(planner, "USUAL_LOAD", 1)
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False)
    assert xcsgp.run(lake, out=tmp_path, problems=200, test_episodes=2).runs[0].mean_return == 1
    assert (efforts[0], efforts[-1]) == (1, planner.MOST_EFFORT)
    assert (True, True) in fresh and (True, False) not in fresh


@pytest.mark.parametrize("seed", range(3))
def test_values_by_plain_iteration(seed):
    rng = np.random.default_rng(seed)
    rows = [
        (state, action, int(rng.integers(END, 5)), rng.normal(), int(rng.integers(1, 4)))
        for state in range(5)
        for action in (0, 0, 1, 2, 2)
    ]
    values = np.zeros((5, 3))
    for _ in range(150):
        for state, action in np.ndindex(5, 3):
            own = [row[2:] for row in rows if row[:2] == (state, action)]
            gains = [r + (0 if after == END else 0.8 * values[after].max()) for after, r, _ in own]
            values[state, action] = np.average(gains, weights=[count for *_, count in own])
    assert Transitions((5, 3), *zip(*rows, strict=True)).action_values(0.8) == pytest.approx(values)


def test_a_ternary_string_means_the_same_in_words():
    sensors, rng = Schema([SENSORS[0], Attribute("pair", 5, 6)]), np.random.default_rng(0)
    observations = np.array([[word, pair] for word in range(3) for pair in (5, 6)], float)
    for _ in range(60):
        text = "".join(rng.choice(list("01#"), 3))
        for row, bits in zip(observations, sensors.as_bits(observations), strict=True):
            point = {"seen": SENSORS[0].words[int(row[0])], "pair": row[1]}
            assert naive.value(sensors.in_words(text), point) == naive.matches(text, bits)

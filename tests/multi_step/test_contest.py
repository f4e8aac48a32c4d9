"""The parts of the search for policies, each beside a slow and obvious twin."""

from statistics import fmean

import numpy as np
import pytest

from tests import naive
from tests.multi_step.test_policies import SENSORS, as_point, observations_of
from xcsgp.language import count_nodes, parse, to_text
from xcsgp.language.schema import Attribute, Schema
from xcsgp.learners.agents.contest.arena import Arena
from xcsgp.learners.agents.contest.idle_rules import without_idle_rules
from xcsgp.learners.agents.contest.pruning import nearest_shorter
from xcsgp.learners.agents.contest.sketch import Clause, Sketch
from xcsgp.learners.agents.contest.spelling import policy_of, sketch_of
from xcsgp.learners.agents.contest.tuning import Tuning
from xcsgp.learners.agents.contest.variation import Breeder
from xcsgp.rules import Rule, RuleList
from xcsgp.rules.policy import Policy

NUMBERS = Schema(SENSORS[1:])
PLANE = Schema(Attribute(name, -1e30, 1e30) for name in "xy")


def finished(playing, earned):
    """Fill each request with `earned(actor, seed)`, and return what the generator does."""
    try:
        while True:
            request = next(playing)
            request.outcomes += [(earned(*bout), 100) for bout in request.bouts]
    except StopIteration as end:
        return end.value


def policy(text):
    return Policy(RuleList.closed([Rule(parse(text), 1)], 0), NUMBERS)


@pytest.mark.parametrize("spans", [[], [(0, 2), (5, 1)]], ids=["discrete", "continuous"])
def test_a_sketch_and_its_policy_act_as_the_rules_read(spans):
    rng = np.random.default_rng(0)
    observations = observations_of(rng, 25)
    seen, breeder = observations[:, 1:], Breeder(NUMBERS, len(spans) or 4, spans, 199, rng)
    sketch = breeder.random(seen)
    for _ in range(25):
        sketch = breeder.mutated(sketch, seen)
        spelt = policy_of(sketch, seen)
        for row in observations[:8].tolist():
            rule = next(r for r in spelt.rules if naive.value(r.condition, as_point(row)))
            values = tuple(float(naive.value(each, as_point(row))) for each in rule.formulas)
            assert spelt.act(tuple(row[1:])) == pytest.approx(values or rule.head)
        for each in (sketch, spelt):
            one_by_one = [each.act(tuple(row)) for row in seen.tolist()]
            assert np.ravel(each(seen)) == pytest.approx(np.ravel(one_by_one))
        agrees = np.isclose(sketch(seen), spelt(seen).reshape(25, -1), 0.05, 0.1).all(axis=1)
        assert agrees.mean() > 0.85


@pytest.mark.parametrize(
    "text",
    ["2*b - 40*a > 31", "count <= 2 AND a*b - a^2 > 1", "count + 2*flag >= 3", "count % 3 = 1"],
)
def test_a_policy_is_read_back_as_a_sketch(text):
    seen = observations_of(np.random.default_rng(0), 200)[:, 1:]
    sketch = sketch_of(original := policy(text))
    assert bool(sketch.uses) == ("%" not in text)
    assert (sketch(seen)[:, 0] == original(seen)).all()
    assert (policy_of(sketch, seen)(seen) == original(seen)).mean() > 0.99


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-9, 0), (1e9, 0), (1, 1e6)])
def test_tuning_finds_a_line_in_any_unit(unit, offset):
    rng = np.random.default_rng(0)
    plain = rng.normal(size=(200, 2))
    seen, wanted = plain * [unit, 1] + [offset, 0], plain @ [1, 2] > 0.5
    start = Sketch((Clause(({(): 0.0, (0,): 0.0, (1,): 1.0},), 1), Clause((), 0)), PLANE)
    arena, tuning = Arena(rng), Tuning(start, seen, 0.3, rng)
    for _ in range(25):
        finished(tuning.advance(arena, [0]), lambda each, _: np.mean(each(seen)[:, 0] == wanted))
    assert np.mean(policy_of(tuning.centre, seen)(seen) == wanted) > 0.97


def test_a_race_ranks_its_last_by_all_the_seeds():
    table = np.random.default_rng(0).normal(size=(16, 8)) + np.arange(16)[:, None]
    arena = Arena(np.random.default_rng(0))
    order, mean = finished(arena.race(range(16), list(range(8)), 2), lambda a, s: table[a, s])
    assert order[:2] == [15, 14] and sorted(order) == list(range(16))
    assert (
        mean == pytest.approx(table[[15, 14]].mean(axis=1))
        and arena.episodes == 16 + 8 + 4 * 2 + 2 * 4
    )


def test_a_duel_sees_a_small_gain_under_the_luck_of_the_seeds():
    holder, better, longer, hopeless = map(policy, ["a > 0", "a > 1", "a + b > 0", "a > 2"])
    edge = {holder: 0, better: 1, longer: 0.01, hopeless: -50}
    arena, played = Arena(np.random.default_rng(0)), []

    def earned(actor, seed):
        played.append(actor)
        return seed % 1000 + edge[actor]

    wins = [finished(arena.beats(each, holder, 4, 32), earned) for each in edge]
    assert wins == [False, True, False, False]
    assert [played.count(each) for each in edge] == [32, 32, 4, 4]
    assert arena.estimate(hopeless, holder) == pytest.approx(fmean(arena.returns[holder]) - 50)


def test_one_disaster_does_not_make_every_term_too_dear():
    plain, steering = policy("a > 0"), policy("a + b + count > 1")
    arena, edge = Arena(np.random.default_rng(0)), {plain: -5, steering: -1, None: -1e9}
    finished(arena.play([(None, 0)]), lambda actor, _: edge[actor])
    assert finished(arena.beats(steering, plain, 4, 32), lambda a, seed: edge[a] + seed % 10 / 10)


def test_pruning_begins_with_what_changes_no_action():
    seen = observations_of(np.random.default_rng(0), 300)[:, 1:]
    rules = [Rule(parse("b > 70"), 2), Rule(parse("a + 0.02*b + 0.0001*count > 0.5"), 1)]
    sketch = sketch_of(Policy(RuleList.closed(rules, 0), NUMBERS))
    for _ in range(2):
        sketch = nearest_shorter(sketch, seen, None, set())[1]
    texts = [to_text(rule.condition) for rule in policy_of(sketch, seen, 0.015).rules]
    assert texts == ["a + 0.02*b > 0.5", "TRUE"]


@pytest.mark.parametrize(
    ("conditions", "left"),
    [
        (["X1 > 2", "X1 > 0.5", "X1 > 0.7"], [("X1 > 0.5", 1), ("TRUE", 3)]),
        (["X1 > 0.5", "X1 < 9"], [("X1 > 0.5", 0), ("TRUE", 1)]),
        (["X1 > 0.999"], [("X1 > 0.999", 0), ("TRUE", 1)]),
    ],
    ids=["out of reach or hidden", "last", "rare"],
)
def test_a_rule_goes_only_if_it_never_decides(conditions, left):
    class World:
        def reset(self, seed):
            return (seed * 0.618034 % 1,)

        def step(self, action):
            return (0.0,), 0.0, True, False

    rules = RuleList.numbered(map(parse, [*conditions, "TRUE"]))
    found = without_idle_rules(Policy(rules, Schema([Attribute("X1", -9.0, 9.0)])), World())
    assert [(to_text(condition), head) for condition, head in found.rules] == left


@pytest.mark.parametrize("max_nodes", [3, 9, 30])
def test_widening_leaves_room_for_the_longest_spelling(max_nodes):
    rng = np.random.default_rng(0)
    seen, breeder = observations_of(rng, 50)[:, 1:], Breeder(NUMBERS, 2, [], max_nodes, rng)
    for _ in range(10):
        wide = breeder.widened(breeder.random(seen), seen, with_products=True)
        full = wide.with_sums({term: rng.normal() for term in use.total} for use in wide.uses)
        assert count_nodes(policy_of(full, seen).rules[0].condition) <= max_nodes

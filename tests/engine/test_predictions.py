"""XCSF's engine against the plain XCSF of tests/naive.py, and a user's own predictions."""

import copy
import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from tests import naive
from tests.engine.test_against_plain_xcs import agree, explains_breeding, in_slot_order
from xcsgp.conditions.rng import pick
from xcsgp.engine import episode, linear
from xcsgp.engine.parameters import Parameters
from xcsgp.episodes import END, STEP
from xcsgp.errors import SettingsError
from xcsgp.experiments.experiment import Experiment
from xcsgp.language import parse_function
from xcsgp.settings import load_settings

# Only intervals are compiled. The other cases run the same kernels as Python.
BOXES = {"representation": "interval", "population_size": 40, "theta_ga": 10}
CASES = {
    "one input": ("X0^2", BOXES | {"domain": "-20..30", "cover_spread": 0.4}),
    "two": ("X0*X1", BOXES | {"rls_lambda": 0.9, "initial_prediction": 7}),
    "three": ("X0*X1 - X2", BOXES | {"update_order": "prediction_first", "cover_spread": 1}),
    "nlms": ("X0 > X1", BOXES | {"prediction": "nlms", "eta": 0.3, "cover_spread": 1}),
    "ternary": (
        "mux6",
        {"prediction": "rls", "population_size": 50, "p_hash": 0.8, "debug": True}
        | {"action_set_subsumption": False, "theta_ga": 10},
    ),
    "bands": (
        "abs(X0 - X1)",
        {"mode": "classic", "population_size": 30, "theta_ga": 10, "debug": True},
    ),
}


def plain_of(learner):
    snapshot, places = in_slot_order(learner)
    rows = learner.population.predictions.rows[list(places)]
    terms = learner.population.predictions.points.shape[1]
    lines = [
        (row[:terms], row[2 * terms :].reshape(terms, terms) if len(row) > terms else np.zeros(0))
        for row in rows
    ]
    keys = zip(snapshot["condition"], snapshot["action"], strict=True)
    return naive.XCSF(snapshot, learner.settings, dict(zip(keys, lines, strict=True)))


def same_line(ours, theirs):
    return all(np.allclose(a, b, 1e-6, 1e-6) for a, b in zip(ours, theirs, strict=True))


def explain_update(plain, members, after, step):
    """Check what follows the reinforcement of an action set, and say whether that was the GA."""
    parents = [plain.new_line(plain.lines[cl.condition, cl.action][0]) for cl in members]
    for key, line in after.lines.items():
        possible = [plain.lines[key]] if key in plain.lines else parents
        assert any(same_line(line, each) for each in possible), step
    if members and plain.ga_is_due(members, step):
        assert explains_breeding(plain, members, copy.deepcopy(after.population), step), step
        return "breed"
    assert agree(after.population, plain.population), step
    return "update"


@pytest.mark.parametrize("case", CASES)
def test_step_by_step(case):
    source, changes = CASES[case]
    experiment = Experiment(load_settings(source, lineage=False, **changes), seed=1)
    learner, problem, rng = experiment.learner, experiment.problem, np.random.default_rng(0)
    points, actions, seen = problem.all_points, problem.actions, Counter()
    lows, highs = points.min(axis=0), points.max(axis=0)
    learner.observe(points)
    for step in range(1, 131):
        row = rng.integers(len(points), size=1)
        inputs, payoffs = points[row[0]], problem.payoffs(points[row], rng)
        plain, covered = plain_of(learner), learner.covered_steps
        plain.x = np.array([1, *(2 * (inputs - lows) / (highs - lows) - 1)])
        expected = plain.prediction_array(inputs, actions)
        if step % 5 == 0:
            assert learner.predict(points[row])[0] == pytest.approx(expected)
        action = pick(learner.rng.copy(), actions)
        learner.learn(row, payoffs)
        if learner.covered_steps == covered:
            members = [cl for cl in plain.match_set(inputs) if cl.action == action]
            plain.reinforce(members, payoffs[0, action])
            seen[explain_update(plain, members, plain_of(learner), step)] += 1
    assert seen["update"] > 35 and seen["breed"] > 8


def test_step_by_step_in_a_maze():
    changes = {"population_size": 120, "p_hash": 0.9, "max_steps": 4, "ga_subsumption": False}
    settings = load_settings("woods1", prediction="rls", debug=True, lineage=False, **changes)
    experiment = Experiment(settings, seed=1)
    learner, maze, seen = experiment.learner, experiment.problem, Counter()
    table, path = maze.wander(np.random.default_rng(0))
    learner.observe(bits := maze.sensors.as_bits(table))
    scaled = [[1, *(1 if x == word else -1 for x in row for word in (1, 2))] for row in table]
    waiting = last = None
    for row, here in enumerate(path[:130]):
        plain, covered = plain_of(learner), learner.covered_steps
        _, learner.step = episode.follow(*learner._arrays, path[: row + 1], row, learner.step)
        after, has_ended = plain_of(learner), here.situation == END
        is_plain = learner.covered_steps == covered
        if waiting is not None and is_plain:
            payoff = last.reward
            if not has_ended:
                plain.x = np.array(scaled[here.situation])
                payoff += settings.gamma * max(plain.prediction_array(bits[here.situation], 8))
            most = path["reward"][:row].max() / (1 - settings.gamma)
            members = [cl for cl in plain.population if (cl.condition, cl.action) in waiting]
            plain.x = np.array(scaled[last.situation])
            plain.reinforce(members, np.clip(payoff, 0, most))
            seen[explain_update(plain, members, after, learner.step)] += 1
        waiting, last = None, here
        if here.action != END and is_plain:
            matching = plain.match_set(bits[here.situation])
            waiting = {(cl.condition, cl.action) for cl in matching if cl.action == here.action}
    assert seen["update"] > 40 and seen["breed"] > 5


def test_rls_finds_the_least_squares_line_and_stays_finite_where_an_input_never_varies():
    rng = np.random.default_rng(0)
    inputs = np.column_stack([np.ones(1500), rng.uniform(-1, 1, 1500), np.full(1500, -1.0)])
    rewards = 3 * inputs[:, 1] + rng.normal(5, 1, 1500)
    rows = []
    for keep in (1, 0.5):
        parameters = Parameters.of(load_settings("sine", rls_lambda=keep))
        linear.start(parameters, row := np.zeros(linear.size(parameters, 3)), 3)
        for x, reward in zip(inputs, rewards, strict=True):
            linear.update(parameters, row, x, reward)
        rows.append(row)
    ridge = inputs.T @ inputs + np.eye(3) / 1000
    assert rows[0][:3] == pytest.approx(np.linalg.solve(ridge, inputs.T @ rewards))
    assert abs(rows[1]).max() <= 1000  # where forgetting everywhere would give 2^1500


def test_an_episode_earns_no_more_than_its_rewards_could_add_up_to():
    changes = {"gamma": 0.5, "p_hash": 0, "initial_prediction": 1e6, "population_size": 16}
    settings = load_settings("woods1", prediction="nlms", eta=1, debug=True, **changes)
    experiment = Experiment(settings, seed=0)
    agent, table = experiment.task.agent, experiment.problem.table
    experiment.learner.observe(agent.encode(table))
    experiment.learner.follow(np.array([(0, 3, 4.0), (0, END, 0.0)], STEP))
    assert agent.predictions(table)[0, 3] == pytest.approx(8)


class Parabola:
    def size(parameters, terms):
        return 3

    def compute(parameters, row, inputs):
        return row[0] + row[1] * inputs[1] - row[2] * inputs[1] ** 2 / 2

    def update(parameters, row, inputs, reward, rate=0.1):
        miss = reward - Parabola.compute(parameters, row, inputs)
        row += rate * miss * np.array([1, inputs[1], -(inputs[1] ** 2)])


def branching_compute(parameters, row, inputs):
    return linear.weighted_sum(row, inputs) if row[1] > 0 else math.fabs(row[0])


OWN = {"representation": "interval", "population_size": 20, "debug": True}


@pytest.mark.parametrize(
    ("source", "changes"),
    [
        ("X0*X1", BOXES | {"domain": ["X0=-0.003..0.001", "X1=1000000..1000050"]}),
        ("`a b`/1000000", BOXES | {"prediction": "nlms"}),
        ("X0^2", OWN | {"prediction": Parabola, "prediction.rate": 0.4}),
        ("abs(X0 - 4)", OWN | {"prediction": branching_compute}),
        *(
            ("woods1", {"representation": kind, "prediction": "nlms", "debug": True})
            for kind in ("ternary", "interval", "tree")
        ),
    ],
)
def test_a_snapshots_formulas_are_what_the_engine_computes_in_the_users_units(source, changes):
    experiment = Experiment(load_settings(source, lineage=False, **changes), seed=0)
    learner, problem = experiment.learner, experiment.problem
    if source == "woods1":
        experiment.learn_until(3)
        points = experiment.task.agent.encode(problem.table[:3])
        sights = [zip(problem.sensors, row, strict=True) for row in problem.table[:3]]
        named = [{s.name: s.words[int(x)] for s, x in sight} for sight in sights]
    else:
        experiment.learn_until(150)
        points = problem.domain.sample(6, np.random.default_rng(0))
        values = (map(Fraction, map(str, problem.domain.value(p))) for p in points.tolist())
        named = [dict(zip(problem.domain.names, each, strict=True)) for each in values]
    snapshot = learner.snapshot()
    assert any("*" in text for text in snapshot["formula"])
    rows = list(zip(*(snapshot[k] for k in ("condition", "action", "fitness", "formula"))))  # noqa: B905
    for point, inputs, predictions in zip(points, named, learner.predict(points), strict=True):
        seen = point.tolist() if learner.settings.kind == "ternary" else inputs
        for action, prediction in enumerate(predictions):
            voters = [row[2:] for row in rows if row[1] == action and naive.matches(row[0], seen)]
            votes = [float(naive.value(parse_function(text), inputs)) for _, text in voters]
            if votes:
                mean = np.average(votes, weights=[fitness for fitness, _ in voters])
                assert prediction == pytest.approx(mean, 1e-6, 1e-12)


def curved_compute(parameters, row, inputs):
    return math.tanh(row[0] + inputs[1])


def stepped_compute(parameters, row, inputs):
    return row[0] if inputs[1] == 0 else row[1]


def endless_update(parameters, row, inputs, reward):
    row[0] = np.inf


def no_size(parameters, terms):
    return 0


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        (curved_compute, "polynomial of its inputs"),
        (stepped_compute, "polynomial of its inputs"),
        (endless_update, "finite number"),
        (no_size, "whole number above 0"),
    ],
)
def test_a_prediction_that_cannot_work_is_refused_at_its_line(own, cause):
    with pytest.raises(SettingsError, match=rf"(?s)test_predictions.py, line \d+.*{cause}"):
        experiment = Experiment(load_settings("X0^2", prediction=own, **OWN), seed=0)
        experiment.learn_until(30)
        experiment.learner.snapshot()


def test_too_many_inputs_for_rls_are_refused():
    with pytest.raises(SettingsError, match="use prediction=nlms"):
        Experiment(load_settings("mux135", prediction="rls", population_size=50_000), seed=0)


@pytest.mark.parametrize("changes", [{}, {"max_nodes": 7}, {"functions": "div,abs,mod"}], ids=str)
def test_bands_match_where_they_cover_and_stay_within_their_limits(changes):
    domain = ["a=0.0..0.01", "b=-4000..9000"]
    more = {"population_size": 40, "theta_ga": 1, "mutation_rate": 0.3, "debug": True}
    experiment = Experiment(
        load_settings("a*b", mode="classic", domain=domain, **more, **changes), seed=0
    )
    learner, domain = experiment.learner, experiment.problem.domain
    points = domain.sample(64, np.random.default_rng(0))
    learner.observe(points)
    learner.fill()
    assert np.mean([" AND " in text for text in learner.snapshot()["condition"]]) > 0.8
    learner.learn(np.arange(40), np.ones((40, 1)))
    snapshot, places = in_slot_order(learner)
    for slot, text in zip(places, snapshot["condition"], strict=True):
        assert learner.conditions.nodes[slot, 0]["value"] <= 1 + learner.settings.max_nodes
        for row, (a, b) in enumerate(points[:8].tolist()):
            theirs = naive.matches(text, {"a": Fraction(a, 10**7), "b": b})
            assert bool(int(learner.conditions.matched[0, slot]) >> row & 1) == theirs

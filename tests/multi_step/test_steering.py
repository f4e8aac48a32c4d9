"""Continuous actions, the front of policies, and the ends of a search."""

import json
import sqlite3
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import bbanalysis
import xcsgp
from tests.conftest import results
from tests.mazes import agent_of
from tests.multi_step.worlds import Puck, mean_return
from xcsgp.episodes import outcomes
from xcsgp.errors import InputError
from xcsgp.experiments.workers.pool import Workers
from xcsgp.language import parse_formula
from xcsgp.language.schema import Schema
from xcsgp.problems.environments import open_environment, origin_of, sharing
from xcsgp.rules import RuleList
from xcsgp.rules.policy import Policy
from xcsgp.rules.saved_policy import SavedPolicy

OPTIONS = {"inputs": "x,y", "action_names": "push,lift", "test_episodes": 100, "jobs": 1}


@pytest.fixture(scope="module")
def puck(tmp_path_factory):
    return xcsgp.run(Puck(), out=tmp_path_factory.mktemp("puck"), total_steps=200_000, **OPTIONS)


def test_each_action_gets_a_formula(puck):
    (run,), (rules,) = puck.runs, xcsgp.extract_rules(puck.out)
    assert run.stopped == "steps" and 199_000 < run.steps <= 200_000
    best = mean_return(Puck(), Puck.best_action, 100)
    assert mean_return(Puck(), agent_of(rules), 100) > 1.05 * best
    assert "THEN push = " in str(rules) and "push from -0.5 to 0.5, lift from 1 to 2" in str(rules)
    for rule in rules.as_json()["rules"]:
        assert len([parse_formula(text) for text in rule["formula"]]) == 2


def test_every_export_keeps_to_the_limits_as_the_learner_does(puck):
    (rules,), policy = xcsgp.extract_rules(puck.out), SavedPolicy.find(*xcsgp.find_runs(puck.out))
    points = np.random.default_rng(0).uniform(-3, 3, (30, 2)).round(3)
    wanted = np.clip(policy.policy(points), [-0.5, 1], [0.5, 2])
    actions = list(map(agent_of(rules), points))
    assert all(each in Puck.action_space for each in actions)
    assert np.reshape(actions, (30, 2)) == pytest.approx(wanted, abs=1e-6)

    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE inputs (x REAL, y REAL)")
    database.executemany("INSERT INTO inputs VALUES (?, ?)", points.tolist())
    found = database.execute(rules.export("sql"))
    assert [column[0] for column in found.description] == [
        "x",
        "y",
        "prediction_push",
        "prediction_lift",
    ]
    assert np.array(found.fetchall())[:, 2:] == pytest.approx(wanted)

    place = dict(zip("xy", points[0], strict=True))
    formulas = next(head for test, head in rules.to_sympy() if test.subs(_named(test, place)))
    assert [float(f.subs(_named(f, place))) for f in formulas] == pytest.approx(wanted[0])
    script = f"{rules.export('python')}\nprint(act({points[0].tolist()}))"
    alone = subprocess.run([sys.executable, "-IS", "-c", script], capture_output=True, check=True)
    assert json.loads(alone.stdout) == pytest.approx(wanted[0])


def _named(expression, values):
    return {symbol: values[symbol.name] for symbol in expression.free_symbols}


def test_the_front_offers_smaller_policies(puck, xcsgp_cli):
    (rules,) = xcsgp.extract_rules(puck.out)
    sizes, returns = ([row[key] for row in rules.front] for key in ("size", "search_return"))
    assert len(sizes) > 1 and sizes == sorted(set(sizes)) and returns == sorted(returns)
    assert rules.front[-1]["chosen"] and sizes[-1] == rules.size
    printed = xcsgp_cli("rules", puck.out, "--model", 1)
    assert "Their return is unknown" in printed and "may flatter" in printed
    assert "numbered from 1 to" in xcsgp_cli("rules", puck.out, "--model", 99, status=2)
    assert len(xcsgp.extract_rules(puck.out, limit=1)[0].rules) == 1


@pytest.mark.parametrize("seed", [0, 2], ids=["the last rule", "the first"])
def test_a_search_that_ends_early_prints_no_rule_that_never_decides(seed, tmp_path):
    xcsgp.run(Puck(), out=tmp_path, seed=seed, total_steps=60_000, **OPTIONS)
    saved = SavedPolicy.find(*xcsgp.find_runs(tmp_path))
    assert min(saved.shares) > 0 and saved.rules == saved.learner
    assert saved.front[-1][:2] == (saved.policy.rules, saved.policy.size)


def test_the_building_blocks_are_the_terms_of_each_action(puck):
    analysis = bbanalysis.analyze(puck.out, jobs=1)
    blocks = analysis.runs[0].building_blocks
    assert {(0, "x"), (1, "y")} <= set(zip(blocks["action"], blocks["block"], strict=True))
    drawn = {path.stem for path in (puck.out / "analysis" / "figures").iterdir()}
    assert {"seed-000-episode", "seed-000-regions", "seed-000-front"} <= drawn


def test_a_run_that_is_given_more_steps_is_as_if_it_had_them_at_first(puck, workdir):
    xcsgp.run(Puck(), out="parts", total_steps=9000, **OPTIONS)
    with pytest.raises(InputError, match="cannot be below the planned 9,000"):
        xcsgp.resume("parts", Puck(), total_steps=8000)
    assert xcsgp.resume("parts", Puck(), total_steps=200_000).runs[0].warning is None
    assert results("parts") == results(puck.out)
    longer = puck.runs[0].problems + 30
    assert xcsgp.resume("parts", Puck(), problems=longer).runs[0].problems == longer


def test_runs_of_equal_steps_are_compared_as_each_ended(puck, workdir):
    short = xcsgp.run(Puck(), total_steps=5000, **OPTIONS)
    comparison = xcsgp.compare(puck.out, short.out)
    lasts = [run.metrics().iloc[-1] for b in (puck, short) for run in xcsgp.find_runs(b.out)]
    assert comparison.summary["final"].tolist() == [last["mean_return"] for last in lasts]
    assert "2 of 2 runs ended once they had taken their steps" in comparison.notes[0]


def test_other_cores_play_the_same_episodes(monkeypatch):
    monkeypatch.setattr(sharing, "ALONE_SECONDS", 0)
    monkeypatch.setattr(sharing, "LEAST_SECONDS", 1e-9)
    settings, hitting = xcsgp.Settings(problem="gym:Blackjack-v1"), RuleList.closed([], 1)
    bouts = [(Policy(hitting, Schema(())), seed) for seed in range(9)]
    with open_environment(settings, origin := origin_of(settings)) as world:
        shared, wanted = (
            sharing.SharedPlay(world, settings, origin, Workers(2)),
            outcomes(world, bouts),
        )
        assert shared(bouts) == wanted and not shared.helped_seconds and len(set(wanted)) > 1
        assert shared(bouts) == wanted and shared.helped_seconds


@pytest.mark.parametrize(
    "space",
    [
        spaces.Box(-np.inf, np.inf, ()),
        spaces.Box(0, np.inf, (1,), np.float64),
        spaces.Box(np.float16(0.1), np.float16(0.1), (2, 2), np.float16),
    ],
    ids=str,
)
def test_any_box_of_floats_gets_actions_that_it_holds(space, workdir):
    def checked(action):
        assert action in space and action.dtype == space.dtype
        return (
            np.resize(action, 2).clip(-9, 9).astype(np.float32).clip([-0.5, 1], [0.5, 2])[:, None]
        )

    env = gymnasium.wrappers.TransformAction(Puck(), checked, space)
    batch = xcsgp.run(env, problems=250, test_episodes=2, measure_every=250)
    mean_return(env, agent_of(*xcsgp.extract_rules(batch.out)), 2)


def test_what_cannot_steer_is_refused(workdir):
    with pytest.raises(InputError, match="plain XCS chooses among Discrete actions"):
        xcsgp.run(Puck(), representation="interval")
    with pytest.raises(InputError, match="blocks is not read"):
        xcsgp.run(Puck(), blocks=["X0 > 1"])
    with pytest.raises(InputError, match="total_steps must be at least"):
        xcsgp.run(Puck(), total_steps=100)
    assert not (workdir / "runs").exists()


@pytest.mark.slow
def test_a_search_ends_once_no_policy_could_earn_more(workdir):
    (run,) = xcsgp.run("gym:CartPole-v1", test_episodes=20, jobs=1).runs
    assert (run.stopped, run.rules) == ("solved", 2) and run.mean_return > 495
    assert run.steps < 500_000

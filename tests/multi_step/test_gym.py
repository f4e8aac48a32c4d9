"""Gymnasium's own environments, and small ones whose best policies are known."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import xcsgp
from tests.conftest import results
from tests.mazes import agent_of
from tests.multi_step.worlds import Corridor, Gauge, mean_return
from xcsgp.errors import InputError
from xcsgp.problems.environments import Gym


@pytest.mark.parametrize(
    ("name", "problems", "episodes", "least", "most_rules"),
    [
        ("CliffWalking-v1", 30, 2, -13, 4),
        ("FrozenLake-v1", 1500, 500, 0.68, 6),
        pytest.param("CartPole-v1", 400, 10, 450, 4, marks=pytest.mark.slow),
        pytest.param("Blackjack-v1", 15_000, 10_000, -0.09, 8, marks=pytest.mark.slow),
    ],
)
def test_the_export_earns_what_the_run_says(name, problems, episodes, least, most_rules, workdir):
    batch = xcsgp.run(
        f"gym:{name}", problems=problems, test_episodes=episodes, measure_every=problems
    )
    (run,), (rules,) = batch.runs, xcsgp.extract_rules(batch.out)
    earned = mean_return(gymnasium.make(name, max_episode_steps=None), agent_of(rules), episodes)
    assert earned >= least and len(rules.rules) <= most_rules
    assert earned == pytest.approx(run.mean_return, abs=2.5 * run.return_margin, rel=0.05)
    assert (run.exact, run.basis) == (False, "sample") and "in a sample of" in str(rules)


@pytest.mark.parametrize("representation", ["tree", "ternary"])
def test_spaces_that_do_not_start_at_zero(representation, workdir):
    names = {"inputs": ["my square"], "action_names": ["back", "on"]}
    batch = xcsgp.run(Corridor(), problems=300, representation=representation, **names)
    (rules,) = xcsgp.extract_rules(batch.out)
    assert batch.runs[0].mean_return == mean_return(Corridor(), agent_of(rules), 1) == 10
    assert [(rule.text, rule.action) for rule in rules.rules] == [("TRUE", "on")]


def test_a_threshold_on_a_real_number_and_resuming(workdir):
    options = {"inputs": "colour,level", "measure_every": 500, "test_episodes": 500}
    whole = xcsgp.run(Gauge(), problems=1500, out="whole", **options)
    (rules,) = xcsgp.extract_rules("whole")
    assert mean_return(Gauge(), agent_of(rules), 500) > 0.97 and whole.runs[0].rules == 2
    assert "level" in rules.rules[0].text and "colour" not in rules.rules[0].text

    xcsgp.run(Gauge(), problems=700, out="parts", **options)
    with pytest.raises(InputError, match="need your own environment"):
        xcsgp.resume("parts", problems=1500)
    other = gymnasium.wrappers.TransformReward(Gauge(), lambda reward: -reward)
    with pytest.raises(InputError, match="another environment"):
        xcsgp.resume("parts", other, problems=1500)
    assert xcsgp.resume("parts", Gauge(), problems=1500).runs[0].warning is None
    assert results("parts") == results("whole")


@pytest.mark.parametrize(("steps", "problems"), [(100, 200), (1000, 500), (100_000, 500)])
def test_whole_numbers_that_seldom_recur_get_one_threshold(steps, problems, workdir):
    env = gymnasium.wrappers.TransformObservation(
        Gauge(), lambda seen: int(steps * seen[1][0]), spaces.Discrete(steps)
    )
    (run,) = xcsgp.run(env, problems=problems, test_episodes=500, measure_every=problems).runs
    assert run.mean_return > 0.95 and run.rules == 2


def test_seeds_repeat_in_other_processes(workdir):
    options = {"problems": 40, "runs": 2, "test_episodes": 5, "representation": "ternary"}
    xcsgp.run("gym:FrozenLake-v1", out="here", jobs=1, **options)
    xcsgp.run(gymnasium.make("FrozenLake-v1"), out="there", jobs=2, **options)
    assert results("here") == results("there") and len(set(results("here").values())) == 4


def test_an_environment_that_ignores_its_seed_is_named(workdir):
    luck = np.random.default_rng(0)
    env = gymnasium.wrappers.TransformReward(Corridor(), lambda reward: reward + luck.random())
    with pytest.warns(UserWarning, match="does not repeat"):
        xcsgp.run(env, problems=5, test_episodes=2)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"action_space": spaces.MultiBinary(2)}, "and this environment's are MultiBinary"),
        ({"action_space": spaces.Box(0, 9, dtype=int)}, "a Box of floats, and .* a Box of int"),
        ({"observation_space": spaces.Dict(a=spaces.Text(5))}, "has Text"),
        ({"observation_space": spaces.Sequence(spaces.Discrete(2))}, "has Sequence"),
        ({"observation_space": spaces.Box(0, 255, (84, 84))}, "7,056 numbers"),
        ({"step": lambda action: (3, np.nan, True, False, {})}, "a reward that is one number"),
        ({"step": lambda action: (np.inf, 0, False, False, {})}, "finite numbers"),
    ],
)
def test_what_cannot_be_learned_is_refused_by_name(changes, message, workdir):
    vars(env := Corridor()).update(changes)
    with pytest.raises(InputError, match=message):
        xcsgp.run(env)
    assert not (workdir / "runs").exists()


def test_bad_commands(xcsgp_cli):
    assert "CartPole" in xcsgp_cli("run", "gym:cartpole-v1", status=2)
    assert "needs 4" in xcsgp_cli("run", "gym:CartPole-v1", "--set", "inputs=a,b", status=2)
    assert "is real" in xcsgp_cli(
        "run", "gym:CartPole-v1", "--set", "representation=ternary", status=2
    )


def test_true_values_are_those_of_the_real_environment():
    settings = xcsgp.Settings(problem="environment")
    observed = Gym(gymnasium.make("CliffWalking-v1"), settings).observed(0.9)
    start = observed.values[observed.observations[:, 0] == 36][0]
    assert len(observed.values) == 37
    assert start[0] == pytest.approx(-sum(0.9**k for k in range(13)))
    assert start[1] == pytest.approx(-100 + 0.9 * start[0])
    scaled = gymnasium.wrappers.TransformReward(gymnasium.make("CliffWalking-v1"), abs)
    assert Gym(scaled, settings).observed(0.9).values is None

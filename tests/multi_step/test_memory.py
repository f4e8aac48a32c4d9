"""Policies with internal memory, and the optimum of an agent that remembers everything."""

from functools import cache

import gymnasium
import numpy as np
import pytest

import bbanalysis
import xcsgp
from tests.mazes import PlainMaze, agent_of, random_maze
from xcsgp import beliefs
from xcsgp.episodes import END
from xcsgp.errors import SettingsError
from xcsgp.language.internal import InternalMemory
from xcsgp.problems.environments import Maze, build_maze
from xcsgp.problems.environments.remembering import Remembering

OPTIMA = {"woods101": 2.9, "woods102": 3.2308, "maze7": 4.3333, "maze10": 5.0556}


def maze_of(name, **changes):
    return build_maze(xcsgp.load_settings(name, **changes))


def plain_optimum(plain, depth=14):
    """Try every move from every set of cells, up to a depth."""

    def split(cells):
        sights = {plain.seen(cell) for cell in cells}
        return [frozenset(cell for cell in cells if plain.seen(cell) == each) for each in sights]

    @cache
    def total(cells, left):
        if not left:
            return np.inf
        moved = ([plain.after(cell, move) for cell in cells] for move in range(8))
        rests = (split([cell for cell in each if cell]) for each in moved)
        return len(cells) + min(sum(total(part, left - 1) for part in rest) for rest in rests)

    return sum(total(cells, depth) for cells in split(plain.cells)) / len(plain.cells)


@pytest.mark.parametrize("name", OPTIMA)
def test_the_optimum_with_memory_is_the_known_one(name):
    steps, is_bound = maze_of(name).optimum
    assert steps.mean() == pytest.approx(OPTIMA[name], abs=1e-4) and not is_bound


@pytest.mark.parametrize("seed", range(4))
def test_the_optimum_is_that_of_trying_everything(seed):
    rows = random_maze(seed, harmful=True)
    found = Maze("maze", tuple(rows), 50).optimum.steps.mean()
    assert found == pytest.approx(plain_optimum(PlainMaze(rows), 20))


def test_past_the_limit_the_optimum_is_called_a_bound(monkeypatch, xcsgp_cli):
    monkeypatch.setattr(beliefs, "MOST_MEMBERS", 5)
    assert "The optimum is at least 2.7 steps" in xcsgp_cli("run", "woods101", "--problems=5")
    assert "where the optimum is at least 2.7" in xcsgp_cli("rules", "runs/woods101")


@pytest.mark.parametrize(("name", "states"), [("woods101", 2), ("maze7", 2), ("woods102", 4)])
def test_the_exported_agent_is_optimal_with_few_states(name, states, workdir):
    batch = xcsgp.run(name, problems=200, snapshot_every=0)
    (run,), (saved,) = batch.runs, xcsgp.find_runs(batch.out)
    assert (run.accuracy, run.warning, len(saved.info.memory.states)) == (1, None, states)
    act = agent_of(*xcsgp.extract_rules(batch.out))
    steps = PlainMaze(saved.info.environment.maze).mean_steps(act)
    assert steps == run.mean_steps == run.optimal_steps == pytest.approx(OPTIMA[name], abs=1e-4)


def test_too_few_states_are_told(workdir):
    with pytest.warns(UserWarning, match="no best policy within memory=2"):
        xcsgp.run("woods102", problems=200, snapshot_every=0, memory=2)


def test_memory_is_not_added_where_it_does_not_pay(workdir):
    (workdir / "alike.maze").write_text("\n".join(random_maze(110, look_alikes=True)))
    batch = xcsgp.run("alike.maze", problems=200)
    assert batch.runs[0].accuracy == 1 and not xcsgp.find_runs(batch.out)[0].info.memory


def test_a_run_is_extended_across_the_step_at_which_memory_came(workdir):
    xcsgp.run("woods101", problems=120, out="whole")
    with pytest.warns(UserWarning, match="More episodes may let it map the maze"):
        xcsgp.run("woods101", problems=13, out="parts")
    for problems in (55, 120):
        assert xcsgp.resume("parts", problems=problems).runs[0].warning is None
    for name in ("policy.json", "lineage.npz", "run.json"):
        whole, parts = (workdir / each / "seed-000" / name for each in ("whole", "parts"))
        assert whole.read_bytes() == parts.read_bytes()


def test_runs_with_and_without_memory_are_analyzed_together(workdir):
    with pytest.warns(UserWarning, match="found none"):
        xcsgp.run("woods101", problems=30, runs=2, seed=2, jobs=1, out="runs")
    assert len({run.info.actions for run in xcsgp.find_runs("runs")}) == 2
    analysis = bbanalysis.analyze("runs", jobs=1)
    assert ", set mark1" in (workdir / "runs/analysis/report.html").read_text()
    run = next(each for each in analysis.runs if each.run.info.memory)
    titles = [axes.get_title("left") for axes in run.policy_figure().axes]
    assert titles[:2] == ["Memory: clear", "Memory: mark1"]


class Corridor(gymnasium.Env):
    """A sign at the start says which way to turn, three steps later."""

    observation_space = gymnasium.spaces.Dict({"memory": gymnasium.spaces.Discrete(4)})
    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, seed=None):
        super().reset(seed=seed)
        self.way, self.place = int(self.np_random.integers(2)), 0
        return {"memory": self.way}, {}

    def step(self, action):
        self.place += 1
        earned = float(self.place == 4 and action == self.way)
        return {"memory": 2 + (self.place == 3)}, earned, self.place == 4, False, {}


def test_an_environment_gets_memory_too(workdir):
    batch = xcsgp.run(env := Corridor(), problems=200, test_episodes=50)
    assert batch.runs[0].mean_return == 1
    exec(xcsgp.extract_rules(batch.out)[0].export("python"), agent := {})
    for seed in range(6):
        (seen, _), ended = env.reset(seed), agent["reset"]()
        while not ended:
            seen, reward, ended, *_ = env.step(agent["act"](seen))
        assert reward == 1
    assert xcsgp.resume(batch.out, env, problems=210).runs[0].mean_return == 1


def test_random_walks_with_a_register_are_what_its_steps_would_give():
    world = Remembering(maze := maze_of("maze7"), memory := InternalMemory.of_bits(2))
    table, path = world.wander(np.random.default_rng(0))
    state = 0
    for situation, action, _ in path.tolist():
        if situation != END:
            assert tuple(table[situation, 8:]) == memory.states[state]
        old, write = memory.states[state], memory.writes[action // len(maze.action_names)]
        new = tuple(
            bit if wanted is None else wanted for bit, wanted in zip(old, write, strict=True)
        )
        state = 0 if action == END else memory.states.index(new)


def test_xcsm_is_scored_as_its_export_acts(workdir):
    changes = {"problem": "woods101", "memory": 1, "population_size": 1600, "snapshot_every": 0}
    batch = xcsgp.run("woods1", runs=3, jobs=1, **changes)
    assert any(run.lost == 0 for run in batch.runs)  # which no policy without memory manages
    plain = PlainMaze(maze_of("woods101").rows)
    for rules in xcsgp.extract_rules(batch.out):
        assert plain.mean_steps(agent_of(rules)) == pytest.approx(rules.performance.mean_steps)


@pytest.mark.parametrize(
    ("source", "changes", "message"),
    [
        ("mux6", {"memory": 1}, "does not apply"),
        ("maze4", {"memory": 4}, "counts bits"),
        ("gym:CartPole-v1", {"slip": 0.1}, "does not apply"),
    ],
)
def test_bad_settings_are_refused(source, changes, message):
    with pytest.raises(SettingsError, match=message):
        xcsgp.load_settings(source, **changes)


def test_the_steps_in_a_slippery_maze_are_those_of_playing_it():
    maze, rng = maze_of("maze4", slip=0.3, max_steps=1000), np.random.default_rng(0)
    best = np.zeros(len(maze.table), np.intp)
    best[maze.situations] = maze.is_best.argmax(axis=1)
    result = maze.test(lambda observations: best, rng).performance
    assert result.accuracy == 1 and result.mean_steps == pytest.approx(maze.optimum.steps.mean())
    moves, lengths = dict(zip(map(tuple, maze.table.tolist()), best.tolist(), strict=True)), 0
    for seed in range(200 * len(maze.cells)):
        seen, ended = maze.reset(seed), False
        while not ended:
            (seen, _, ended, _), lengths = maze.step(moves[seen]), lengths + 1
    assert lengths / (seed + 1) == pytest.approx(result.mean_steps, rel=0.02)
    assert result.mean_steps > 1.2 * maze.distances.mean()


def test_a_slippery_corridor_has_its_optimum_by_hand():
    maze = Maze("maze", ("OOOOO", "O..FO", "OOOOO"), 50, slip=0.2)
    assert maze.optimum.steps == pytest.approx([2 / 0.8, 1 / 0.8])
    assert maze.test(lambda table: np.full(len(table), 6), None).performance.lost == 2
    assert maze_of("woods101", slip=0.1).optimum.is_bound


def test_taxi_is_seen_through_its_parts(workdir):
    taxi = gymnasium.make(name := max(k for k in gymnasium.registry if k.startswith("Taxi")))
    batch = xcsgp.run(f"gym:{name}", problems=5, test_episodes=2)
    (saved,), (rules,) = xcsgp.find_runs(batch.out), xcsgp.extract_rules(batch.out)
    assert saved.info.sensors.names == ["row", "column", "passenger", "destination"]
    exec(rules.export("python"), agent := {})
    assert agent["digits"](taxi.unwrapped.encode(3, 1, 4, 2), agent["VALUES"]) == [
        *(3, 1, "taxi", "yellow")
    ]
    assert agent["act"](7) in range(6) and saved.observed().values.shape == (400, 6)
    whole = xcsgp.run(f"gym:{name}", problems=2, test_episodes=2, inputs="state")
    assert xcsgp.find_runs(whole.out)[0].info.sensors.names == ["state"]

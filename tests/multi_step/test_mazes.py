"""Mazes: their files, their scores, and the policies that are learned in them."""

import json

import numpy as np
import pandas as pd
import pytest

import xcsgp
from tests.conftest import results
from tests.databases import in_sqlite
from tests.mazes import WORDS, PlainMaze, agent_of, random_maze
from tests.multi_step.worlds import GARDEN
from xcsgp.errors import InputError
from xcsgp.problems.environments import Maze, build_maze
from xcsgp.problems.environments.maze import MOVES

OPTIMA = {"woods1": 1.6875, "woods2": 1.6875, "maze4": 3.5}
OPTIMA |= {"maze5": 4.6111, "maze6": 5.1944, "woods14": 9.5}
DEFAULT = {"representation": "tree", "mode": "semantic"}


@pytest.mark.parametrize("name", OPTIMA)
def test_presets_have_their_published_optima(name):
    maze = build_maze(xcsgp.load_settings(name))
    assert maze.distances.mean() == pytest.approx(OPTIMA[name], abs=1e-4)
    assert maze.warning is None


@pytest.mark.parametrize("seed", range(6))
def test_scores_and_values_agree_with_the_plain_maze(seed):
    rows = random_maze(seed, look_alikes=seed % 2)
    maze, plain, rng = Maze("maze", tuple(rows), 200), PlainMaze(rows), np.random.default_rng(seed)
    steps = [[1 + plain.distance[plain.after(cell, m)] for m in range(8)] for cell in plain.cells]
    assert maze.observed(0.8).values == pytest.approx(1000 * 0.8 ** (np.array(steps) - 1))
    moves = np.zeros(len(maze.table), int)
    moves[maze.situations] = np.argmin(np.array(steps) + 1.4 * rng.random((len(steps), 8)), axis=1)
    by_sight = {plain.seen(c): moves[k] for c, k in zip(plain.cells, maze.situations, strict=True)}
    result = maze.test(lambda table: moves, rng).performance
    assert result.mean_steps == pytest.approx(plain.mean_steps(by_sight.get, limit=200))
    assert (result.accuracy == 1) == (result.mean_steps == plain.optimum)


TYPED = {
    "lower case and CRLF": "\r\n".join(GARDEN).lower() + "\r\n",
    "spaces": "\n".join("  " + " ".join(row) + " " for row in GARDEN),
    "a title and empty rows": "My garden, second try\n\n" + "\n\n".join(GARDEN) + "\n\nby hand\n",
    "comments": "# food\nv2\n" + "  // a row\n# and a remark\n".join(GARDEN) + "\n5x8",
    "a short title": "Food\n" + "\n".join(GARDEN),
    "spaced hashes": "\n".join(" ".join(row) for row in GARDEN).replace("O", "#"),
    "hashes": "\n".join(GARDEN).replace("O", "#"),
    "a list": json.dumps(GARDEN, indent=1),
    "a spreadsheet": "\ufeff" + "\n".join(";".join(row) for row in GARDEN),
    "a word processor": "\n".join(GARDEN).replace("...", "\N{HORIZONTAL ELLIPSIS}"),
}


@pytest.mark.parametrize("how", TYPED)
def test_a_map_is_read_as_it_is_typed(how, workdir):
    (workdir / "My.MAZE").write_bytes(TYPED[how].encode())
    assert list(xcsgp.load_settings("My.MAZE").maze) == GARDEN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("OOOO\nO.F\nOOOO", "line 2 has 3 cells, but line 1 has 4"),
        ("OOOOO\nO.OFO\nOOOOO", "no food can be reached .* row 2, column 2"),
        ("OOO\nO.O\nOOO", "no food"),
        ("OFO", "no free cell"),
        ("OOOO\nO?FO\nOOOO", r"line 2, column 2: '\?'"),
        ("..F.\n....\nSHEH", "line 3, column 1"),
        ("# ###\n# #F#\n# ..#\n# ###", "line 1 has a gap"),
        ("OOOO\nO.FO\nOOOO\n\nOOOO\nOF.O\nOOOO", "line 5 seems to start a second map"),
        ("just words", "holds no map"),
        ("F" + "." * 40_000, "the limit is 40,000"),
    ],
    ids=lambda each: each[:20],
)
def test_a_bad_map_is_refused_and_leaves_no_folder(text, message, workdir):
    (workdir / "bad.maze").write_text(text)
    with pytest.raises(InputError, match=message):
        xcsgp.run("bad.maze")
    assert not (workdir / "runs").exists()


def test_look_alike_cells_are_named(workdir):
    (workdir / "woods101.maze").write_text("OOOOOOO\nO.....O\nO.O.O.O\nO.OFO.O\nOOOOOOO")
    with pytest.warns(UserWarning, match="a policy may need memory"):
        (run,) = xcsgp.run("woods101.maze", problems=30, memory=0).runs
    assert "row 2, column 3 and in row 2, column 5 look alike" in run.warning
    assert run.solved_at is None and run.mean_steps > run.optimal_steps


@pytest.mark.parametrize(
    ("source", "changes"),
    [
        ("maze4", {}),
        ("woods14", {"runs": 10, "jobs": 1}),
        ("woods2", DEFAULT | {"problems": 600}),
    ],
)
def test_the_exported_rules_are_an_optimal_agent(source, changes, workdir):
    batch = xcsgp.run(source, snapshot_every=0, **changes)
    pairs = zip(batch.runs, xcsgp.extract_rules(batch.out), strict=True)
    solved = [(run, rules) for run, rules in pairs if run.accuracy == 1]
    assert 2 * len(solved) > len(batch.runs)  # on a long chain, ternary XCS sometimes ends short
    run, rules = solved[0]
    plain = PlainMaze(xcsgp.find_runs(batch.out)[0].info.environment.maze)
    assert plain.mean_steps(agent_of(rules)) == run.mean_steps == plain.optimum
    assert run.rules == len(rules.rules) < plain.distinct / 2
    cells = pd.DataFrame([map(WORDS.get, plain.seen(c)) for c in plain.cells], columns=list(MOVES))
    moves = [list(MOVES)[agent_of(rules)(row)] for row in cells.to_numpy()]
    assert in_sqlite(rules.export("sql"), cells) == moves
    assert "xcsgp" not in rules.export("python")
    (short,) = xcsgp.extract_rules(run.path, limit=2)
    assert len(short.rules) == 2
    assert short.performance.mean_steps == pytest.approx(plain.mean_steps(agent_of(short)))


ALIKE = {
    "random": random_maze(110, look_alikes=True),
    "corridor": ["O" * 33, "O" + "." * 30 + "FO", "O" * 33],
    "room": ["O" * 9, "OF......O", *["O.......O"] * 6, "O" * 9],
}


@pytest.mark.parametrize("name", ALIKE)
def test_look_alikes_that_share_a_move_do_not_mislead(name, workdir):
    (workdir / "random.maze").write_text("\n".join(rows := ALIKE[name]))
    (run,) = xcsgp.run("random.maze", snapshot_every=0).runs
    assert (run.mean_steps, run.warning) == (PlainMaze(rows).optimum, None)


@pytest.mark.parametrize("changes", [{"representation": "ternary"}, {}], ids=str)
def test_an_extended_run_is_the_longer_run(changes, garden, workdir):
    xcsgp.run(garden, problems=300, out="whole", **changes)
    xcsgp.run(garden, problems=13, out="parts", **changes)
    (workdir / garden).unlink()
    for problems in (256, 300):
        assert xcsgp.resume("parts", problems=problems).runs[0].warning is None
    assert results("parts") == results("whole")
    for name in ("policy.json", "lineage.npz"):
        whole, parts = (
            (workdir / each / "seed-000" / name).read_bytes() for each in ("whole", "parts")
        )
        assert whole == parts


def test_words_cannot_stand_for_a_variant_that_the_rules_use(workdir):
    rows = ["OOOQQOOOO", "OF.....FO", "OOOOOOOOO"]
    (workdir / "signs.maze").write_text("\n".join(rows))
    (rules,) = xcsgp.extract_rules(xcsgp.run("signs.maze", problems=200).out)
    act = agent_of(rules)
    assert PlainMaze(rows).mean_steps(act) == PlainMaze(rows).optimum
    with pytest.raises(TypeError, match="was not given"):
        act([WORDS[letter] for letter in PlainMaze(rows).seen((1, 3))])


def test_commands(xcsgp_cli, garden, workdir):
    optimum = PlainMaze(GARDEN).optimum
    (run,) = xcsgp_cli("run", garden, "--problems", 50, "--json")["runs"]
    assert (run["problems"], run["mean_steps"], run["optimal_steps"]) == (50, optimum, optimum)
    assert run["steps"] > 50 and run["exact"]
    assert "which is optimal" in xcsgp_cli("rules", "runs/garden")
    (workdir / "garden.toml").write_text(xcsgp_cli("settings", garden))
    assert xcsgp.load_settings("garden.toml") == xcsgp.load_settings(garden)

    options = "--vary", "gradient=true,false", "--runs", 2, "--jobs", 1
    assert xcsgp_cli("sweep", "woods1", *options, "--out", "sweep").count("2/2") == 2
    comparison = xcsgp.compare("sweep")
    assert (comparison.metric, comparison.optimum) == ("mean_steps", 1.6875)
    assert comparison.summary["solved"].tolist() == [2, 2]
    assert "median episodes to solve" in xcsgp_cli("compare", "sweep")
    assert "at least 16" in xcsgp_cli("run", "maze4", "--set", "population_size=5", status=2)
    assert "does not apply" in xcsgp_cli("run", "maze4", "--domain", "0..3", status=2)

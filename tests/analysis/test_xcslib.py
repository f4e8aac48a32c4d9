"""xcslib's population files, and the maze that judges them."""

import gzip
from pathlib import Path

import pytest

import bbanalysis
from xcsgp.rundir import find_runs

SHARED = Path(__file__).parents[3] / "shared/peers/xcslib"
# Food to the north pays at once; a rule for going east there is wrong to promise as much.
RULES = [("11" + "#" * 14, "000", 1000.0), ("11" + "#" * 14, "010", 1000.0)]


def write(path, between="\t", end="\n"):
    lines = [
        f"{k}\t{c}{between}{a}\t{p:e}\t0\t1\t9.5\t100\t16{end}" for k, (c, a, p) in enumerate(RULES)
    ]
    path.write_bytes(gzip.compress("".join(lines).encode()))
    return path


def judged(path, out):
    bbanalysis.import_populations(path, out, target="maze4")
    return bbanalysis.analyze(out, formats=(), jobs=1).blocks


@pytest.mark.parametrize(("between", "end"), [("\t", "\n"), (" : ", "\r")])
def test_a_maze_judges_the_rules(tmp_path, between, end):
    blocks = judged(write(tmp_path / "population.m-0000.gz", between, end), tmp_path / "run")
    assert blocks[["block", "action", "correct"]].values.tolist() == [
        ['north = "food"', 0, True],
        ['north = "food"', 2, False],
    ]


def test_names_tell_runs_and_steps(tmp_path):
    names = "0003-0000500", "0003-0001000", "0003", "0004-0000500"
    files = [write(tmp_path / f"population.mux-6-{name}.gz") for name in names]
    bbanalysis.import_populations(files, tmp_path / "runs")
    runs = find_runs(tmp_path / "runs")
    assert {run.seed: run.steps() for run in runs} == {3: [500, 1000, 1500], 4: [500]}


def test_the_actions_of_its_csv_are_binary_too(tmp_path):
    path = tmp_path / "saved.csv"
    path.write_text("id,condition,action,numerosity,as time stamp\n1,01#,011,4,7\n2,1##,100,2,7\n")
    bbanalysis.import_populations(path, tmp_path / "run")
    assert find_runs(tmp_path / "run")[0].snapshot()["action"].tolist() == [3, 4]


@pytest.mark.parametrize(
    ("more", "options", "message"),
    [
        ("2\t01#\t1\t5\t0\n", [], "line 2: expected xcslib's"),
        ("2\t01\t1\t5\t0\t1\t1\t1\t1\n", [], "line 2: the conditions differ in length"),
        ("", ["--target", "maze4"], "a string of 16"),
        ("", ["--gamma", "0.9"], "discount in a maze"),
    ],
)
def test_bad_files(tmp_path, cli, more, options, message):
    (tmp_path / "pop.txt").write_text("1\t01#\t1\t5\t0\t1\t1\t1\t1\n" + more)
    result = cli("import", tmp_path / "pop.txt", "--out", tmp_path / "run", *options)
    assert result.exit_code == 2 and message in result.output


@pytest.mark.skipif(not SHARED.exists(), reason="Lanzi's populations are not here")
@pytest.mark.parametrize(
    ("name", "rules"), [("maze4q_min-0000.gz", 100), ("maze4q-0000.csv.gz", 208)]
)
def test_lanzis_own_populations_are_correct(tmp_path, name, rules):
    blocks = judged(SHARED / f"population.{name}", tmp_path / "run")
    assert len(blocks) == rules and blocks["correct"].all()

"""The analysis of plain XCS in multi-step runs, checked on the plain maze."""

import numpy as np
import pytest

import bbanalysis
import xcsgp
from bbanalysis.drawing.policies import Watched
from tests import naive
from tests.mazes import WORDS, PlainMaze
from tests.multi_step.worlds import GARDEN, Gauge
from xcsgp.errors import InputError
from xcsgp.problems.environments.maze import MOVES


def test_verdicts_rest_on_the_true_values(garden):
    batch = xcsgp.run(garden, representation="ternary")
    analysis = bbanalysis.analyze(batch.out, jobs=1, formats=["svg"])
    (run,), plain = analysis.runs, PlainMaze(GARDEN)
    sights = {c: dict(zip(MOVES, map(WORDS.get, plain.seen(c)), strict=True)) for c in plain.cells}
    for row in run.blocks.sample(min(300, len(run.blocks)), random_state=0).itertuples():
        cells = [cell for cell in plain.cells if naive.matches(row.block, sights[cell])]
        values = [1000 * 0.9 ** plain.distance[plain.after(cell, row.action)] for cell in cells]
        assert row.matches == len(cells) > 0
        assert row.correct == all(v == pytest.approx(float(row.payoff)) for v in values)
    assert not run.blocks["correct"].all()
    # The full payoff has one building block for each move that reaches food from some cell.
    found, names = run.building_blocks[run.building_blocks["payoff"] == "1000"], list(MOVES)
    to_food = {m for cell in plain.cells for m in range(8) if plain.after(cell, m) is None}
    assert sorted(zip(found["action"], found["block"], strict=True)) == [
        (move, f'{names[move]} = "food"') for move in sorted(to_food)
    ]
    assert run.inputs('east = "food"')[["row", "column"]].to_numpy().tolist() == [[3, 6]]

    page = analysis.report.read_text("utf-8")
    for text in ("seed-000-policy.svg", "seed-000-cells.svg", "dotted: the optimum", "1 step away"):
        assert text in page
    again = bbanalysis.load(batch.out).runs[0]
    assert (again.policy, again.rules) == (run.policy, run.rules)
    assert again.policy_figure().get_figwidth() > again.cells_figure("TRUE").get_figwidth()

    # On this map, two spellings of the one cell that is west of the food.
    rows = bbanalysis.plot(batch.out, ['east = "food"', 'NOT east != "food"'], jobs=1).rows
    first, second = (each["frequency"].tolist() for _, each in rows.groupby("block"))
    assert first == second and any(first)
    first = bbanalysis.lineage(batch.out, 'east = "food"', jobs=1).runs[0].first
    assert 1 <= first.born_at <= found["first_seen"][found["block"] == 'east = "food"'].item()
    with pytest.raises(InputError, match="Did you mean 'food'"):
        bbanalysis.plot(batch.out, 'east = "fod"')


def test_without_true_values_nothing_is_called_proved(workdir):
    settings = {"problems": 1000, "snapshot_every": 200, "measure_every": 500, "test_episodes": 50}
    batch = xcsgp.run(Gauge(), representation="interval", **settings)
    analysis = bbanalysis.analyze(batch.out, jobs=1, formats=["svg"])
    assert set(analysis.blocks["certainty"]) <= {"estimated", ""}
    assert set(analysis.coverage["certainty"]) == {"estimated"}
    assert len(analysis.building_blocks) and analysis.blocks["payoff"].nunique() > 1
    assert "The true values are unknown" in analysis.report.read_text("utf-8")


def test_the_report_shows_an_episode_and_the_regions_of_the_inputs_that_matter(workdir):
    batch = xcsgp.run("gym:Blackjack-v1", problems=3000, test_episodes=20, snapshot_every=0)
    (run,) = bbanalysis.analyze(batch.out, formats=("svg",), jobs=1).runs
    policy, seen = run.policy.policy, run.run.observed().observations
    assert policy.schema[Watched(policy, run.run.info, None, seen).inputs[0]].name == "player_sum"
    episode = run.run.episode()
    assert (np.diff(episode[:, 1]) == 0).all() and (policy(episode[:-1]) == 1).all()
    for name in ("episode", "regions"):
        assert "player_sum" in (batch.out / f"analysis/figures/seed-000-{name}.svg").read_text()

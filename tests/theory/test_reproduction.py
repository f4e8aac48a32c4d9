"""Quick, seeded versions of the paper's cheap experiments."""

import pytest

import xcsgp
from xcsgp.reproduction.runner import RECIPES

# Each needs more runs than these or, like the first, does not hold: see docs/papers.md.
NOT_CHECKED = (
    "on the way down",
    "do not differ",
    "three fastest",
    "P# 0.15",
    "slowest of the three",
    "Free mutation pushes",
)


def test_every_figure_has_a_recipe_with_the_papers_runs():
    assert list(RECIPES) == [1, 2, *range(4, 22)]
    runs = {
        number: {arm.runs for arm in recipe.arms.values()}
        for number, recipe in RECIPES.items()
        if recipe.arms
    }
    assert runs == {
        number: {10} if number == 20 else {50} for number in [*range(4, 12), 15, 16, 18, 20, 21]
    }


@pytest.mark.parametrize(
    ("figures", "runs"),
    [
        ((1, 2, 12, 13, 14, 17, 19), None),
        pytest.param(range(4, 12), 2, marks=pytest.mark.slow),
        pytest.param((15, 16, 21), 3, marks=pytest.mark.slow),
    ],
)
def test_the_claims_hold(figures, runs, tmp_path):
    result = xcsgp.reproduce(*figures, runs=runs, out=tmp_path, jobs=1)
    claims = result.claims[~result.claims["claim"].str.contains("|".join(NOT_CHECKED))]
    assert set(claims["figure"]) == set(figures)
    assert claims["holds"].all(), claims[~claims["holds"]].to_string()
    assert len(list(tmp_path.glob("figure-*.svg"))) == len(figures)


def test_a_low_p_hash_is_still_short_at_80_000(tmp_path):
    changes = {"p_hash": 0.15, "problems": 80_000, "measure_every": 80_000, "snapshot_every": 0}
    batch = xcsgp.run("mux20", runs=12, jobs=1, out=tmp_path, **changes)
    assert 0.55 < batch.table()["accuracy"].mean() < 0.95


def test_the_command_and_its_resumption(xcsgp_cli, workdir):
    assert "diagram" in xcsgp_cli("reproduce", 3, status=2)
    assert "Final specificity" in xcsgp_cli("reproduce", 8, "--runs", 1, "--jobs", 1)
    before = (workdir / "runs/butz2004/claims.csv").read_text()
    (workdir / "runs/butz2004/claims.csv").unlink()
    assert xcsgp_cli("resume", "runs/butz2004", "--jobs", 1, "--json")["claims"][0]["figure"] == 8
    assert (workdir / "runs/butz2004/claims.csv").read_text() == before

from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from scipy.stats import linregress

import bbanalysis
import xcsgp
from bbanalysis.canonical import Canonicalizer, term_text
from xcsgp.language import matches, parse

LOW = {"prediction": 3.0}


def table(frame, *columns):
    return sorted(map(tuple, frame[list(columns)].values.tolist()))


def test_frequency_is_numerosity_and_a_block_counts_once_in_a_condition(analyzed):
    rules = [("X0*X0 > 20 OR X0 > 4 OR X1 > 6", 3), ("X1 > X1", 9), ("4 < X0", 2)]
    found = analyzed([rules]).frequencies
    assert table(found, "block", "frequency", "classifiers") == [
        ("X0 > 4", 5, "0 2"),
        ("X1 > 6", 3, "0"),
    ]


def test_identity_by_form_is_the_papers(analyzed):
    rules = [("X0 > 4", 1), ("X0 >= 5", 2), ("8 < 2*X0", 4), ("X0 > 20", 8)]
    blocks = analyzed([rules], identity="form").blocks
    assert table(blocks, "block", "final_frequency", "building_block") == [
        ("X0 > 20", 8, False),
        ("X0 > 4", 5, True),
        ("X0 >= 5", 2, True),
    ]


def test_an_action_is_split_by_payoff_unless_the_papers_grouping_is_asked_for(analyzed):
    rules = [("X0 > 4", 7, {"action": 0} | LOW), ("X0 > 4", 1, {"action": 0})]
    columns = "payoff", "final_frequency", "correct"
    assert table(analyzed([rules]).blocks, *columns) == [("high", 1, False), ("low", 7, True)]
    assert table(analyzed([rules], group_by="action").blocks, *columns) == [("all", 8, False)]


def test_a_block_loses_idle_atoms_or_is_spelt_as_a_box(analyzed):
    rules = [("X0*X0*X0*X0 > 256", 2), ("X0 + X1 > 4 AND X0*X1 != 11 AND X0 + 2*X1 > 1", 1)]
    assert analyzed([rules]).blocks["block"].tolist() == ["X0 > 4", "X0 + X1 > 4"]


@pytest.mark.parametrize(
    ("seen", "plain"),
    [
        ("2*X0^2 + X1^2 < 7", "X0 < 2 AND X1 < 3"),
        ("10*X0 = X1", "X0 = 0 AND X1 = 0"),
        ("X0*X1 > 3*X0", "X0 > 0 AND X1 > 3"),
        ("X0^2 != 9", "X0 != 3"),
        ("X1^2 + 2*X0 < 9", "X0 + X1 < 5 AND X1 < 3"),
        ("X0^2 = X1^2", "X0 = X1"),
        ("X0^3 != X1^3", "X0 != X1"),
        ("X0*X1 > 20", "X0*X1 > 20"),
    ],
)
def test_bounds_come_first_and_then_what_is_linear(analyzed, seen, plain):
    assert analyzed([[(seen, 1)]]).blocks["block"].tolist() == [plain]


def test_a_spelling_found_in_one_run_serves_the_others(tmp_path, write_run):
    write_run(tmp_path, [[("(X0 + X1)*(X0 + X1) > 16", 1)]])
    write_run(tmp_path, [[("X1 > 4 - X0", 1)]], seed=1)
    recurrence = bbanalysis.analyze(tmp_path, formats=(), jobs=1).recurrence
    assert table(recurrence, "block", "runs", "seeds") == [("X0 + X1 > 4", 2, "0 1")]


def test_the_regression_is_scipys_with_absent_as_zero(analyzed):
    series = {"X0 > 4": [0, 0, 3, 9, 8], "X1 > 4": [5, 0, 1, 0, 0], "X1 > 7": [3, 3, 3, 3, 3]}
    snapshots = [[(block, counts[k]) for block, counts in series.items()] for k in range(5)]
    blocks = analyzed(snapshots).blocks.set_index("block").loc[list(series)]
    assert blocks["trend"].tolist() == ["increasing", "decreasing", "constant"]
    assert blocks["final_frequency"].tolist() == [8, 0, 3]
    for block in ("X0 > 4", "X1 > 4"):
        fit = linregress(np.arange(1, 6) * 1000, series[block])
        found = blocks.loc[block, ["slope", "intercept", "r2", "mean_frequency"]].tolist()
        assert found == pytest.approx(
            [fit.slope, fit.intercept, fit.rvalue**2, np.mean(series[block])]
        )


def test_a_condition_that_explodes_is_counted_whole_and_reported(analyzed):
    text = " AND ".join(f"(X0 + {k}*X1 > 3 OR {k}*X0 + X1 > 3)" for k in range(2, 30))
    analysis = analyzed([[(text, 4)]])
    assert table(analysis.blocks, "block", "final_frequency") == [(text, 4)]
    assert table(analysis.kept_whole, "block", "first_seen") == [(text, 1000)]
    assert "Conditions kept whole" in analysis.report.read_text()


@pytest.mark.parametrize("snapshots", [[[]], [[], [("FALSE", 2)]]], ids=["empty", "barren"])
def test_a_population_without_blocks_has_an_empty_analysis(tmp_path, write_run, cli, snapshots):
    result = cli("analyze", write_run(tmp_path, snapshots, accuracy=0.5))
    assert "No block is a building block" in result.stdout
    assert pd.read_csv(tmp_path / "analysis/blocks.csv").empty


def test_an_evolved_run_is_counted_as_the_slow_way_counts_it(tmp_path):
    xcsgp.run(out=tmp_path, runs=1, problems=3000, jobs=1)
    (run,) = xcsgp.find_runs(tmp_path)
    columns = run.info.domain.columns(run.info.domain.points())
    expected = defaultdict(dict)
    for step in run.steps():
        for rule in run.snapshot(step).itertuples():
            for term in Canonicalizer(run.info.inputs).terms_of(parse(rule.condition)):
                if (flags := matches(parse(term_text(term)), columns)).any():
                    payoff = "high" if rule.prediction > 500 else "low"
                    key = step, rule.action, payoff, flags.tobytes()
                    expected[key][rule.Index] = rule.numerosity
    rows = bbanalysis.analyze(tmp_path, formats=(), jobs=1).frequencies
    found = {
        (row.step, row.action, row.payoff, matches(parse(row.block), columns).tobytes()): row[-2:]
        for row in rows.itertuples()
    }
    assert len(rows) == len(found) > 50
    assert found == {k: (sum(v.values()), " ".join(map(str, v))) for k, v in expected.items()}

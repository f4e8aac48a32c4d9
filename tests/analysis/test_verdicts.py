import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import bbanalysis
import xcsgp
from tests import naive
from xcsgp.language import matches, parse
from xcsgp.language.solver import Search, Solver
from xcsgp.rundir.answers import Answers

FILLER = ("FALSE", 800)
ZERO = {"action": 0}


def history(series, **columns):
    length = len(next(iter(series.values())))
    return [
        [FILLER, *((block, counts[k], columns) for block, counts in series.items())]
        for k in range(length)
    ]


def by_block(analysis):
    return analysis.blocks.set_index("block")


def test_statuses(analyzed):
    series = {
        "X0 > 4": [0, 2, 10, 30, 50] + [60] * 20,
        "X0 > 7": [10, 30, 50, 30, 10] + [1] * 20,
        "X1 > 7": [0] * 21 + [9, 22, 31, 40],
        "X1 = 5": [40] * 25,
        "X1 > 3": list(range(25, 50)),
        "X1 = 6": [30] * 5 + [0] * 20,
        "X0 = 4 AND X1 = 1": [0] * 15 + [1, 1, 2, 2, 3, 3, 3, 4, 4, 4],
        "X0 = 3 AND X1 = 2": [1] * 24 + [40],
    }
    analysis = analyzed(history(series))
    blocks = by_block(analysis).loc[list(series)]
    assert blocks["status"].tolist() == [
        *("established", "displaced", "rising", "established"),
        *("established", "gone", "minor", "minor"),
    ]
    assert blocks.index[blocks["building_block"]].tolist() == ["X0 > 4", "X1 > 7", "X1 = 5"]
    story = ["first_seen", "took_off", "peak_step", "peak_frequency", "last_seen"]
    assert blocks.loc["X0 > 4", story].tolist() == [2000, 4000, 6000, 60, 25_000]
    assert analysis.displacements["sentence"].tolist() == [
        "X0 > 7 fell from step 3,000, as X0 > 4, which contains it, rose"
    ]


def test_a_block_that_owns_a_small_niche_is_established(analyzed):
    rules = [FILLER, ("X0 > 8", 10, {"action_set_size": 14.0}), ("X0 = 9 AND X1 = 9", 10)]
    assert analyzed([rules]).building_blocks["block"].tolist() == ["X0 = 9"]


def test_a_small_steady_block_is_established_only_where_it_is_needed(analyzed):
    series = {"X0 > 4": [90] * 5, "X0 > 6": [12] * 5, "X1 > 4": [10] * 5, "X1 > 5": [9] * 5}
    series["X0 = 4 AND X1 = 1"] = [90, 70, 50, 30, 11]
    assert analyzed(history(series)).building_blocks["block"].tolist() == ["X0 > 4", "X1 > 4"]


def test_a_wrong_block_has_a_counterexample(analyzed):
    analysis = analyzed([[("X1 > 3", 1)]])
    block = by_block(analysis).loc["X1 > 3"]
    assert block[["correct", "correct_by", "certainty"]].tolist() == [False, "target", "proved"]
    assert block[["matches", "precision", "coverage"]].tolist() == [60, 59 / 60, 59 / 85]
    assert block["counterexample"] == "X0 = 0 AND X1 = 4"
    assert len(analysis.runs[0].inputs("X1 > 3")) == 60


def test_without_a_target_the_classifiers_own_error_decides(analyzed):
    rules = [("X0 > 4", 9), ("TRUE", 9, {"error": 400.0}), ("X1 > 4", 9, {"experience": 2})]
    blocks = by_block(analyzed([rules], target=None)).loc[["X0 > 4", "TRUE", "X1 > 4"]]
    assert blocks["correct"].tolist() == [True, False, pd.NA]
    assert blocks["correct_by"].tolist() == ["error", "error", ""]
    assert blocks["building_block"].tolist() == [True, False, False]


def test_the_graph_is_reduced_and_saved(analyzed):
    analysis = analyzed(
        [[("X0 > 4", 1), ("X0 > 6", 1), ("X0 > 7", 1), ("X1 > 7", 1), ("TRUE", 1, ZERO)]]
    )
    graph = nx.read_graphml(analysis.out / "containment/seed-000.graphml")
    names = dict(graph.nodes(data="block"))
    assert len(names) == 5
    assert {(names[a], names[b]) for a, b in graph.edges} == {
        ("X0 > 4", "X0 > 6"),
        ("X0 > 6", "X0 > 7"),
    }


def test_coverage_over_time_names_exactly_the_missed_inputs(analyzed):
    (run,) = analyzed(history({"X0 > 4": [50, 50, 50], "X1 > 4": [0, 50, 50]})).runs
    assert run.total_coverage[["coverage", "missed", "missed_inputs"]].values.tolist() == [
        [0.5, 50, "X0 < 5"],
        *[[0.75, 25, "X0 < 5 AND X1 < 5"]] * 2,
    ]
    assert (len(run.missed(1000)), len(run.missed())) == (50, 25)
    own = run.coverage.iloc[-1]
    assert (own["payoff"], own["missed"]) == ("high", 10)
    columns = run.run.info.domain.columns(run.run.info.domain.points())
    expected = parse("X0 + X1 > 4 AND X0 < 5 AND X1 < 5")
    assert (matches(parse(own["missed_inputs"]), columns) == matches(expected, columns)).all()
    assert run.coverage_map.covered_from[[9, 0], [0, 9]].tolist() == [1000, 2000]


def test_an_unsolved_run_is_diagnosed(analyzed):
    final = [
        ("X0 + X1 > 4", 1),
        ("X0 + X1 < 4 OR X0 + X1 = 4 AND X0 > 1 AND X0 < 4", 1, ZERO | {"prediction": 900.0}),
        ("X0 + X1 = 4 AND X0 < 3", 1, {"prediction": 950.0}),
    ]
    (run,) = analyzed([[("X0 = 1 AND X1 = 3", 1, ZERO)], final], accuracy=0.96).runs
    found = run.mistakes.set_index("input")
    assert found["history"].to_dict() == {
        "X0 = 0 AND X1 = 4": "never appeared",
        "X0 = 1 AND X1 = 3": "appeared and was lost",
        "X0 = 2 AND X1 = 2": "present but outvoted",
        "X0 = 4 AND X1 = 0": "never appeared",
    }
    assert found["blamed_row"].tolist() == [2, 2, 2, pd.NA]
    assert found["last_seen"].tolist() == [pd.NA, 1000, 2000, pd.NA]


def test_the_diagnosis_agrees_with_the_engines_accuracy(tmp_path):
    batch = xcsgp.run("X0*X1 > X0 + 13", out=tmp_path, problems=1000, mode="classic", jobs=1)
    (run,) = bbanalysis.analyze(tmp_path, formats=(), jobs=1).runs
    missing = round(200 * (1 - batch.runs[0].accuracy)) / 2  # the engine counts a tie as half
    assert 0 < missing <= run.diagnosis.wrong <= 2 * missing


def test_a_huge_domain_labels_each_statement(analyzed):
    rules = ["X0 + X1 > 7", "X0 + X1 > 100", "X0 > 4", "X0 + X1 > 3", "X0 = 1 AND X1 < 9"]
    (run,) = analyzed([[(rule, 1) for rule in rules]], ranges=["0..1000000000"]).runs
    blocks = run.blocks.set_index("block").loc[rules]
    assert blocks["correct"].tolist() == [True, True, True, False, False]
    assert blocks["certainty"].tolist() == ["proved"] * 5
    assert sum(_point(blocks["counterexample"].iloc[3]).values()) == 4
    assert blocks["precision"].iloc[3] < 1
    last = run.total_coverage.iloc[-1]
    assert last["coverage"] < 1 and last["certainty"] == "estimated"
    missed = _point(last["counterexample"])
    assert missed["X0"] <= 4 and sum(missed.values()) <= 7


LOW = {"prediction": 0.0}
WIDE = {"ranges": ["-1000000..1000000"], "target": "X0 + X1 > 123456"}


def test_a_block_that_is_wrong_on_a_sliver_is_refuted_in_the_terminal(tmp_path, write_run, cli):
    rules = [("X0 + X1 < 123501", 50, LOW), ("X0 + X1 > 123500", 50)]
    printed = cli("analyze", write_run(tmp_path, [rules], **WIDE)).stdout
    blocks = by_block(bbanalysis.load(tmp_path))
    assert blocks["building_block"].to_dict() == {rules[0][0]: False, rules[1][0]: True}
    example = blocks["counterexample"][rules[0][0]]
    assert 123456 < sum(_point(example).values()) < 123501
    assert f"wrong at {example}" in printed and "100%" not in printed


def test_only_a_proof_makes_a_bare_100(tmp_path, write_run, cli, monkeypatch):
    rules = [
        ("X0 + X1 <= 123456", 50, LOW),
        ("(X0 + X1 - 123456)^3 > 0", 50),
        ("TRUE", 1, ZERO | {"prediction": 500.0}),
    ]
    write_run(tmp_path, [rules], **WIDE)
    printed = cli("analyze", tmp_path).stdout
    assert "100% accuracy on every point, by proof" in printed and "cover 100%" in printed
    monkeypatch.setattr(Solver, "search", lambda *_: Search())
    printed = cli("analyze", tmp_path).stdout
    assert "~100% accuracy on a sample" in printed and "cover ~100%" in printed
    assert "(estimated)" in printed and " 100%" not in printed


def test_containment_on_a_large_domain_is_checked(analyzed):
    rules = ["X0*X1 > 10", "X0 > 3 AND X1 > 3", "X0 > 2 AND X1 > 2 AND X0 < 900000"]
    (run,) = analyzed([[(rule, 9) for rule in rules]], ranges=["0..1000000"], target=None).runs
    names = dict(run.containment.nodes(data="block"))
    edges = [(names[a], names[b], sure) for a, b, sure in run.containment.edges(data="certainty")]
    assert edges == [(rules[0], rules[1], "proved")]  # the third has the point (3, 3)


def test_a_class_that_the_sample_lacks_is_covered_by_proof(analyzed):
    rules = [("X0 = 777777 AND X1 < 9", 9), ("X0 = 777777 AND X1 < 3", 9)]
    blocks = by_block(analyzed([rules], ranges=["0..1000000"], target=rules[0][0]))
    assert blocks["coverage"].fillna(-1).to_dict() == {rules[0][0]: 1, rules[1][0]: -1}
    assert blocks["precision"].tolist() == [1, 1]


def test_a_block_that_matches_nothing_is_not_called_correct(analyzed):
    (run,) = analyzed([[("X0 > X1 AND X1 > X0 - 1 + X1^2 + 5", 9)]], ranges=["0..1000000"]).runs
    assert run.blocks["correct"].isna().all()


def test_without_a_judge_nothing_is_claimed(tmp_path, cli):
    (tmp_path / "a.csv").write_text("condition,action,numerosity\nX0 > 4,1,30\nX0 < 5,0,30\n")
    cli("import", tmp_path / "a.csv", "--out", tmp_path / "out")
    printed = cli("analyze", tmp_path / "out").stdout
    page = (tmp_path / "out/analysis/report.html").read_text()
    assert "Correctness is unknown" in printed and "X0 > 4" in printed
    assert "coverage unknown" in page and "none is both" not in printed + page
    assert json.loads(cli("analyze", tmp_path / "out", "--json").stdout)["coverage"] == {"0": None}


@pytest.mark.parametrize("classes", [3, 4])
def test_the_diagnosis_cites_only_the_right_action_or_the_chosen_one(classes, tmp_path):
    def answer(a, b):
        return (a + b) % classes

    xcsgp.run(answer, out=tmp_path, problems=200, jobs=1)
    (run,) = bbanalysis.analyze(tmp_path, formats=(), jobs=1).runs
    correct = list(run.blocks[run.blocks["correct"]].itertuples())
    for row in run.mistakes.itertuples():
        there = [b for b in correct if naive.value(parse(b.block), _point(row.input))]
        telling = [b for b in there if b.action in (row.right_action, row.chosen_action)]
        last = max((block.last_seen for block in telling), default=None)
        expected = {None: "never appeared", 200: "present but outvoted"}
        assert row.history == expected.get(last, "appeared and was lost")
        assert row.correct_block in ([block.block for block in telling] or [""])
    assert len(run.mistakes) > 5


def test_a_block_about_a_third_class_is_not_outvoted(tmp_path, write_run):
    rules = [("TRUE", 9, ZERO), ("X0 < 7", 9, LOW | {"action": 2}), ("X0 = 5", 9, ZERO | LOW)]
    write_run(tmp_path, [rules], actions=3, target=None, names=("X0",))
    classes = np.array([0, 0, 0, 0, 1, 1, 1, 2, 2, 2])
    Answers(np.eye(3, dtype=np.uint8)[classes], None).save(tmp_path / "seed-000/answers.npz")
    mistakes = bbanalysis.analyze(tmp_path, formats=()).mistakes.set_index("input")
    assert mistakes["history"][:3].to_dict() == {
        "X0 = 4": "never appeared",
        "X0 = 5": "present but outvoted",
        "X0 = 6": "never appeared",
    }


def _point(text):
    return {part.split()[0]: int(part.split()[2]) for part in text.split(" AND ")}


def test_random_rewards_flag_nothing(tmp_path):
    analysis = bbanalysis.analyze(
        xcsgp.run(out=tmp_path, runs=1, problems=6000, reward="random", jobs=1).out, formats=()
    )
    assert (analysis.blocks["status"] == "established").any()
    assert analysis.building_blocks.empty


@pytest.mark.parametrize("reward", ["plain", "layered"])
def test_a_multiplexer_study_finds_the_eight_optimal_rules(tmp_path, reward):
    xcsgp.run("mux6", out=tmp_path, reward=reward, jobs=1)
    (run,) = bbanalysis.analyze(tmp_path, formats=(), jobs=1).runs
    optimal = {"000###", "001###", "01#0##", "01#1##", "10##0#", "10##1#", "11###0", "11###1"}
    assert optimal <= set(run.building_blocks["block"])
    assert len(run.building_blocks) <= 24
    assert run.missed().empty


def test_long_strings_are_judged_by_proof(analyzed):
    target = "X0 = 0 AND X1 = 1 OR X0 = 1 AND X2 = 1"
    rules = [("01" + "0" * 68, 1), ("00" + "0" * 68, 1), ("01" + "#" * 68, 1)]
    names = [f"X{k}" for k in range(70)]
    analysis = analyzed(
        [rules], representation="ternary", names=names, ranges=["0..1"], target=target
    )
    blocks = by_block(analysis).loc[[text for text, _ in rules]]
    assert blocks["correct"].tolist() == [True, False, True]
    assert set(blocks["certainty"]) == {"proved"}
    assert blocks["counterexample"].iloc[1] == "0" * 70

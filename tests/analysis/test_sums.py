"""Fits that end in formulas or in a scorecard: their terms are the building blocks."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import sympy

import bbanalysis
import xcsgp
from bbanalysis.output.summary import print_analysis
from xcsgp.language import to_text
from xcsgp.language.syntax import comparisons_in
from xcsgp.rules.terms import Terms
from xcsgp.rundir.fit_record import FitRecord

KINDS = ["formula", "regimes", "card", "classes"]
TEST = '[`pays by` = "x THEN y"]'


def customers(kind):
    rng, count = np.random.default_rng(0), 900
    frame = pd.DataFrame(rng.uniform(1, 9, (count, 4)).round(2), columns=["a", "b", "c d", "e"])
    frame["pays by"] = rng.choice(["x THEN y", "card", "cash"], count)
    frame["gap"] = np.where(rng.random(count) < 0.3, np.nan, rng.integers(0, 9, count))
    (a, b, c, e), noise = frame.iloc[:, :4].to_numpy().T, rng.logistic(size=(4, count))
    test, gap = frame["pays by"] == "x THEN y", frame["gap"].isna()
    points = a - 0.8 * b + 0.6 * c - 0.6 * e + 3 * test + 3 * gap
    labels = {
        "formula": lambda: 2 * a + 9 * np.log(c) + 5 * test - 4 * gap + 0.2 * noise[0],
        "regimes": lambda: np.where(test, 3 * a - 2 * b + c + 50, b - 3 * c + e - a) + noise[0] / 5,
        "card": lambda: np.where(points + noise[0] > 3, "yes", "no"),
        "classes": lambda: np.array([*"pqr"])[
            np.argmax(noise[:3] + np.array([a - b + 3 * test, c - e, 1 + 3 * gap]), axis=0)
        ],
    }
    return frame.assign(y=labels[kind]())


@pytest.fixture(scope="module")
def analyses(tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("sums"), {}
    for kind in KINDS:
        customers(kind).to_csv(table := folder / f"{kind}.csv", index=False)
        xcsgp.fit(table, folds=2, out=folder / kind, jobs=1, rising=["a"] * (kind == "formula"))
        found[kind] = bbanalysis.load(folder / kind)
    xcsgp.fit(folder / "formula.csv", folds=2, seed=1, out=folder / "other", jobs=1)
    shutil.move(folder / "other/seed-001", folder / "formula")
    found["formula"] = bbanalysis.analyze(folder / "formula", formats=["svg"], jobs=1)
    return found


def delivered(rules):
    """List each block of a model with its action, and then its comparisons."""
    sums = [(0, formula) for formula in rules.rule_list.formulas]
    sums = list(enumerate(rules.odds.sums)) if rules.odds else sums
    conditions = [rule.condition for rule in rules.rule_list[:-1]]
    blocks = {(action, term) for action, each in sums for term in Terms.of(each).varying}
    blocks |= {(0, to_text(each)) for each in conditions if not rules.odds}
    trees = [*conditions, *(each for _, each in sums)]
    return blocks, sorted({to_text(test) for tree in trees for test in comparisons_in(tree)})


def test_the_tables_give_each_kind_of_model(analyses):
    rules = {kind: analysis.runs[0].rules for kind, analysis in analyses.items()}
    assert [len(rules[kind].rule_list.formulas) for kind in KINDS] == [1, 2, 0, 0]
    assert [len(rules[kind].odds.scores) for kind in KINDS[2:]] == [2, 3]
    planted = {"a", "log(`c d`)", TEST, "[gap IS MISSING]"}
    recurrence = analyses["formula"].recurrence.set_index("block")
    assert recurrence["runs"].to_dict() == dict.fromkeys(planted, 2)
    assert recurrence["matched_share"]["[gap IS MISSING]"] == customers("card")["gap"].isna().mean()
    assert sympy.log(sympy.Symbol("c d")) in analyses["formula"].to_sympy()
    assert analyses["formula"].parts.set_index("part")["folds"].to_dict() == dict.fromkeys(
        planted, 2
    )


@pytest.mark.parametrize("kind", KINDS)
def test_every_delivered_term_and_comparison_is_plotted_and_has_a_lineage(kind, analyses):
    run = analyses[kind].runs[0]
    blocks, comparisons = delivered(run.rules)
    assert {
        *zip(run.building_blocks["action"], run.building_blocks["block"], strict=True)
    } == blocks
    texts = sorted({text for _, text in blocks})
    assert sorted(run.lineage["block"]) == texts
    parts = [*comparisons, *(text for text in texts if " AND " not in text)]
    rows = bbanalysis.plot(run.run.path, texts, parts=parts, jobs=1).rows
    ends = rows[rows["step"] == run.run.steps()[-1]].set_index(["block", "action"])["frequency"]
    assert (ends.groupby("block").sum() > 0).all()
    for row in run.building_blocks.itertuples():
        assert ends[row.block, row.action] == row.final_frequency
    for row in run.lineage.itertuples():
        assert bbanalysis.lineage(run.run.path, row.block).shown.first.born_at == row.born_at > 0
    for part in comparisons:
        assert bbanalysis.lineage(run.run.path, part=part, jobs=1).shown.first.born_at > 0


@pytest.mark.parametrize("kind", KINDS)
def test_no_term_is_called_right_or_wrong(kind, analyses, visit, capsys):
    print_analysis(analysis := analyses[kind])
    assert analysis.building_blocks[["correct", "precision"]].isna().all(axis=None)
    assert analysis.coverage["coverage"].isna().all()
    page = visit(analysis.report)
    page.fill("#query", "a")
    page.wait_for_selector("#results tr.flagged")
    page.click("#blocks tbody a")
    assert "Seed 0: arose at step" in page.inner_text("dialog")
    assert "delivered, not judged" in page.inner_text("dialog")
    shown = " ".join(page.locator("header, main, dialog").all_text_contents())
    shown += capsys.readouterr().out + repr(analysis)
    assert not re.findall(r"XCS\b|[Pp]opulation|payoff|[Cc]orrect|wrong|\bnan\b", shown)
    if kind in KINDS[:2]:
        r2 = FitRecord.find(analysis.folder).test_r2
        assert f"R² is {r2:.3f} on held-out rows" in shown and "ccuracy" not in shown


@pytest.fixture
def by_hand(analyses, tmp_path):
    """Put formulas of our own in a fit's last snapshot, and count something there."""
    folder = shutil.copytree(analyses["regimes"].folder, tmp_path / "fit")
    (run,) = xcsgp.find_runs(folder)
    formulas = {
        1: f"min(exp(1 + 2*max(a - 3, 0)*{TEST} - log(b)), 90)",
        10: f"max(4*{TEST}*max(a - 3, 0) + 0.5*b*e, 0)",
        100: "7 - max(a - 4, 0) + 2*[gap > 2]",
    }
    rows = run.snapshot().iloc[[0, 0, 0]].assign(condition=["TRUE", "e > 5", "TRUE"])
    rows = rows.assign(numerosity=list(formulas), formula=list(formulas.values()))
    rows.to_csv(run.snapshot_path(run.steps()[-1]), index=False)
    return lambda **chosen: bbanalysis.plot(folder, jobs=1, **chosen)


def test_blocks_and_parts_are_counted_however_they_are_spelt(by_hand):
    blocks = {f"-3*max(a - 3, 0)*{TEST}": 11, "max(a - 4, 0)": 100, "e*b": 10, "log(b)": 1}
    blocks |= {"max(a - 3, 0)": 0, "a": 0, "[gap >= 3]": 100, "gap > 2": 0, "5 < e": 10}
    parts = {"max(a - 3, 0)": 11, "max(a - _, 0)": 111, "log(_)": 1, "b": 11, "e": 10}
    parts |= {TEST: 11, f"{TEST}*_": 11, "gap >= 3": 100, "gap > _": 100, "`pays by`": 11}
    for chosen, counts in ({"blocks": blocks}, blocks), ({"parts": parts}, parts):
        rows = by_hand(**chosen).rows.groupby("block")["frequency"].last()
        assert rows.to_dict() == counts
    near = by_hand(blocks=["max(a - 4.1, 0)", "gap > 2"]).absent
    assert [each[0].block for each in near.values()] == ["max(a - 4, 0)", "[gap > 2]"]


@pytest.mark.parametrize("option", ["blocks", "parts"])
def test_a_slip_in_a_term_is_named(option, by_hand):
    slips = {
        "log(gapp)": "mean.*gap",
        "log(`pays by`)": "holds no numbers",
        "log(a": "expected '.'",
    }
    for text, fault in slips.items():
        with pytest.raises(xcsgp.InputError, match=fault):
            by_hand(**{option: [text]})


def test_a_constant_has_no_building_block(tmp_path, capsys):
    frame = customers("card").assign(y=np.random.default_rng(1).normal(size=900))
    frame[:100].to_csv(tmp_path / "t.csv", index=False)
    print_analysis(
        bbanalysis.load(xcsgp.fit(tmp_path / "t.csv", folds=2, out=tmp_path / "fit").out)
    )
    printed = capsys.readouterr().out
    assert "is a constant" in printed and "held-out rows" in printed

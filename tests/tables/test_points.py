"""What a reader sees of a scorecard: its text, its points and chances, and its report."""

import re

import numpy as np
import pandas as pd
import pytest

import xcsgp
from tests.tables.handmade import numbers_and_words, people, report_of, scorecard
from xcsgp.errors import InputError
from xcsgp.fitting.report.effects import effects_of, sums_of_card
from xcsgp.fitting.report.misses import seen_shares
from xcsgp.language import to_text
from xcsgp.language.sums import addends
from xcsgp.rules.odds import Odds
from xcsgp.rules.risks import risks_of
from xcsgp.rules.written import read_rules

TWO = {"high": '3*[smoker = "yes"] + 0.1*age - 2*[region = "north"]*[age > 30]', "low": "6"}
THREE = {"mid": '2*[age > 30] + [region = "north"]', "high": '3*[smoker = "yes"] - 1', "low": "0"}


def points_of(frame):
    is_north = (frame["region"] == "north") & (frame["age"] > 30)
    return (30 * (frame["smoker"] == "yes") + frame["age"] - 20 * is_north) / 10


def drawn_from_the_card(rows):
    frame = people(rows)
    is_high = np.random.default_rng(5).random(rows) < 1 / (1 + 2 ** ((6 - points_of(frame)) / 2))
    return xcsgp.read_table(frame.assign(risk=np.where(is_high, "high", "low"))).table


def test_a_card_has_a_term_and_its_points_to_a_line_and_a_table_of_risks():
    card, risks, *_, remarks = str(scorecard(TWO).rule_set()).split("\n\n")
    assert card.splitlines() == [
        'POINTS FOR risk = "high"',
        '      +3  if smoker = "yes"',
        "    +0.1  times age",
        '      -2  if region = "north" AND age > 30',
        'IF POINTS > 6 THEN risk = "high"',
        'ELSE risk = "low"',
        "ODDS DOUBLE EVERY 2 POINTS",
    ]
    assert [line.split() for line in risks.splitlines()] == [
        ["points", *"123456789"],
        ["P(high)", *(f"{1 / (1 + 2 ** (3 - points / 2)):.1%}" for points in range(1, 10))],
    ]
    assert (
        "on the 400 training rows" in remarks
        and "lacks a cell to multiply has no points" in remarks
    )


@pytest.mark.parametrize(
    ("scores", "shifts"), [(TWO, None), (TWO, [1.5, 0]), (THREE, None), (THREE, [0, -2, 1])]
)
def test_the_card_reads_back_and_size_counts_its_numbers(scores, shifts):
    model = scorecard(scores, shifts)
    lines = [re.sub(r'risk = "\w+"', "", line) for line in model.rule_set().statements]
    lines = [line for line in lines if not line.startswith(("ODDS", "CHANCES"))]
    assert model.size == numbers_and_words(lines) == model.rule_set().as_json()["size"]
    written = read_rules(str(model.rule_set()), "card.txt")
    for score in written.scores:
        assert len(score.terms) == len(addends(model.odds.sums[model.classes.index(score.answer)]))
    assert written.doubling == 2 and len(written.shifts) == np.count_nonzero(shifts or 0)


@pytest.mark.parametrize(("operator", "word", "step"), [(">", "LAST", -1), (">=", "FIRST", 1)])
def test_the_most_points_win_and_ties_go_as_the_card_says(operator, word, step):
    model = scorecard(THREE, operator=operator)
    assert [rule.condition for rule in model.rules] == ["TRUE"] * 3
    assert list(model.rule_list) == [rule.rule for rule in model.rules]
    assert f"MOST POINTS WIN, THE {word} ON A TIE" in str(model.rule_set())
    found = xcsgp.predict(model, people())
    points = found[[f"points({name})" for name in THREE]].set_axis(list(THREE), axis=1)
    assert (points.eq(points.max(axis=1), axis=0).sum(axis=1) > 1).any()
    assert found["prediction"].tolist() == points.iloc[:, ::step].idxmax(axis=1).tolist()
    powers = 2 ** (points / 2)
    assert found["P(mid)"].tolist() == pytest.approx(powers["mid"] / powers.sum(axis=1), abs=1e-6)


@pytest.mark.parametrize("first_wins", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_the_most_points_are_those_that_beat_each_later_class(seed, first_wins):
    rng = np.random.default_rng(seed)
    cells = [0, 0.1, 0.2, 0.3, -1, 1e300, np.nan, np.inf, *[0.1 + 0.2, 1 / 3] * (seed % 2)]
    columns = {name: rng.choice(cells, 300) for name in "abc"}
    choices = ["a + b", "c", "1*c", "0.3", "0", "3*a - c", "0.1 + 0.2*[b > 0]", "a*b*c", "b*b"]
    scores = rng.choice(choices, 3 + seed % 5).tolist()
    odds = Odds(scores=scores, shifts=[0] * len(scores), doubling=1, first_wins=first_wins)
    rules = odds.rule_list(rng.permutation(len(scores)).tolist())
    assert (rules.deciding(columns, 300) == rules.first_match.deciding(columns, 300)).all()
    assert rules.first_match.texts == [to_text(rule.condition) for rule in rules.first_match]


def test_a_saved_card_spells_each_sum_once_and_can_be_cut_short():
    model, cells = scorecard(THREE), xcsgp.read_table(people().assign(y=[0, 1] * 200)).table.cells
    assert model.model_dump_json().count("3*[smoker") == 1
    assert model.rule_set().table()["points"].tolist() == list(THREE.values())
    is_first = model.deciding_rules(cells, 400) == 0
    assert 0 < is_first.mean() < 1
    assert ((model.cut_short(2).deciding_rules(cells, 400) == 0) == is_first).all()


@pytest.mark.parametrize("shifts", [[0, 0], [3, 0], [0, 1]])
def test_predict_and_the_table_of_risks_give_the_same_chances(shifts):
    model, frame = scorecard(TWO, shifts), people()
    found = xcsgp.predict(model, frame, explain=True)
    assert found["points"].tolist() == points_of(frame).tolist()
    risks = risks_of(model.odds, model.classes)
    listed = found["points"].map(dict(zip(risks.points, risks.chances, strict=True))).dropna()
    assert listed.nunique() > 2
    assert found["P(high)"][listed.index].tolist() == pytest.approx(listed.tolist(), abs=1e-6)
    own = np.where(found["prediction"] == "high", found["P(high)"], found["P(low)"])
    assert found["probability"].tolist() == own.tolist()
    totals = [sum(each["high"].values()) for each in found["shares"]]
    assert totals == pytest.approx(found["points"].tolist())


def test_rules_that_differ_from_their_card_are_refused(tmp_path):
    model = scorecard(THREE)
    first = model.rules[0].model_copy(update={"condition": "age > 30"})
    model.model_copy(update={"rules": [first, *model.rules[1:]]}).save(tmp_path / "model.json")
    with pytest.raises(InputError, match="the class with the most points"):
        xcsgp.Model.load(tmp_path)


def test_explain_lists_the_points_that_a_row_earns():
    rows = pd.DataFrame({"age": [45, None], "smoker": "yes", "region": "south"})
    found = xcsgp.predict(scorecard(TWO), rows, explain=True)
    assert found["explanation"][0].startswith(
        'points for high: 7.5, from +4.5 for age, +3 for [smoker = "yes"]; here age = 45,'
    )
    assert found["explanation"][1].startswith("no points for high, since a cell is missing")
    assert found["prediction"].tolist() == ["high", "low"] and np.isnan(found["points"][1])


def test_a_card_of_tests_lists_only_whole_points_that_it_can_reach():
    model = scorecard({"high": '2*[smoker = "yes"] - [age > 30]', "low": "0.5"})
    assert risks_of(model.odds, model.classes).points == [-1, 0, 1, 2]


def test_the_dots_follow_a_true_card_and_leave_a_wrong_one():
    table = drawn_from_the_card(6000)
    for points, is_true in (("3", True), ("1", False)):
        model = scorecard(TWO | {"high": points + TWO["high"][1:]}, table=table)
        effects = {
            each.name: each for each in effects_of(sums_of_card(model, table), model.columns)
        }
        smoker, dots = effects["smoker"], seen_shares(model, table)
        assert smoker.curves["high"][0].tolist() == [0, int(points)]
        assert smoker.dots.y == pytest.approx([0, 3], abs=0.35)
        chances = model.odds.lone_chances(dots.x)
        assert (np.mean((dots.low < chances) & (chances < dots.high)) >= 0.8) == is_true


def test_the_report_has_the_card_its_risks_and_each_column(visit, tmp_path):
    table = drawn_from_the_card(400)
    page = visit(report_of(scorecard(TWO, table=table), table, tmp_path))
    assert page.inner_text("h1") == "A scorecard for risk"
    assert page.locator(".terms td").all_inner_texts()[-2:] == [
        "\N{MINUS SIGN}2",
        "if region is “north” and age is above 30",
    ]
    assert page.inner_text(".decision").startswith("If the total is above 6, risk is high. Other")
    assert "50.0%" in page.inner_text(".risks") and "chance of high" in page.text_content(".risk")
    assert page.locator(".effects figure").count() == 3


def test_the_report_has_a_card_for_each_of_many_classes(visit, tmp_path):
    table = xcsgp.read_table(people().assign(risk=np.resize(list(THREE), 400))).table
    page = visit(report_of(scorecard(THREE, table=table), table, tmp_path))
    assert page.locator(".formula h3").all_inner_texts() == [
        f"Points for risk being {name}" for name in THREE
    ]
    assert "most points" in page.inner_text(".decision") and page.locator(".risk svg").count() == 1

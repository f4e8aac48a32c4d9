"""`score` reads rules as they are printed or edited, and tries them on a table."""

import shutil
import subprocess

import numpy as np
import pytest

import xcsgp
from tests.tables.handmade import people, regression, scorecard
from xcsgp.errors import InputError
from xcsgp.fitting.matching import matched
from xcsgp.language import to_text
from xcsgp.language.sums import addends
from xcsgp.rules.notes import USUAL
from xcsgp.rules.written import read_rules

PEOPLE = people()
IS_SMOKER = PEOPLE["smoker"] == "yes"
NOISE = np.random.default_rng(1).normal(size=len(PEOPLE))
PEOPLE["charges"] = (100 + 3 * PEOPLE["age"] + 50 * IS_SMOKER + NOISE).round(2)
PEOPLE["risk"] = np.where(3 * IS_SMOKER + 2 * (PEOPLE["age"] > 50) + NOISE > 2, "high", "low")

FORMULAS = regression(
    ('smoker = "yes"', 'exp(4 + 0.8*log(`body mass`) - 0.03*[region != "east"]*max(age - 40, 0))'),
    ("age > 60", "-9"),
    ("TRUE", "max(-age + 40 + 2*[age IS MISSING], 0)"),
)
POINTS = '3*[smoker = "yes"] - 0.5*age + 2*[age > 50]*[region IN ("east", "north")]'
CARDS = [
    scorecard({"high": POINTS, "low": "-4"}, [1.5, 0]),
    scorecard({"low": "4", "high": POINTS}, operator=">="),
    scorecard({"low": "2*[age > 30] - [age > 50] + 1", "high": POINTS}, operator=">="),
]
LIST = """Seed 0

rule  answer  coverage  accuracy  P(high)  recurred  condition
   1    high     20.0%     90.0%    89.0%       5/5  smoker = "yes" AND score > 3
   2  high  age > 60   # my own
   3     low     80.0%      100%     1.0%         -  TRUE

score = 0.1*age - 0.01*`body mass`

The first rule that matches gives the answer.
"""
CARD = """POINTS FOR risk = "high"
    +1  if smoker = "yes"
    +1  if age > 50
IF POINTS > 0 THEN risk = "high"
ELSE risk = "low"
ODDS DOUBLE EVERY 2 POINTS
"""


@pytest.fixture
def table(workdir):
    PEOPLE.to_csv(path := workdir / "people.csv", index=False)
    return path


@pytest.fixture
def score(table, xcsgp_cli):
    def run(text, *options, **others):
        (table.parent / "rules.txt").write_text(text, "utf-8")
        return xcsgp_cli("score", "rules.txt", table, *options, **others)

    return run


def read(text, table):
    return matched(read_rules(text, "rules.txt"), table, {})


@pytest.mark.parametrize("model", [FORMULAS, regression(("TRUE", "7")), *CARDS])
def test_what_is_printed_parses_back_however_it_is_indented(model, table):
    text = str(model.rule_set())
    flat = "\r\n".join(line.strip() for line in text.split("\n"))
    for each in (text, flat, text.replace(" ", "\N{NO-BREAK SPACE}")):
        rules, odds, _ = read(each, table)
        assert (rules, odds) == (model.rule_list, getattr(model, "odds", None))


def test_the_sentences_say_what_a_gap_counts_as(table):
    text = str(FORMULAS.rule_set()).replace("age = 40", "age = 33") + "\nSo does -9 or 999 in age."
    age, mass, *_ = read(text, table).reading.table.columns
    assert (age.usual, age.sentinels, mass.usual, mass.is_logged) == (33, (-9, 999), 30, True)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        (LIST, ['smoker = "yes" AND 0.1*age - 0.01*`body mass` > 3', "age > 60", "TRUE"]),
        (
            'if Smoker = "YES"\n  and AGE > 3 # of age.\nthen high\nelse low',
            ['smoker = "yes" AND age > 3', "TRUE"],
        ),
        ("charges =\n  + 2*age  # a year\n\n  # - 3\n  - 1", ["TRUE", "2*age - 1"]),
        ("charges = exp(\n  + 2*age\n  )\nIf so, fine.", ["TRUE", "exp(2*age)"]),
        (
            CARD.replace("+1  if age > 50", "0 times age + 1"),
            ['[smoker = "yes"] + 0*(age + 1) > 0', "TRUE"],
        ),
    ],
)
def test_edits(text, right, table):
    assert list(map(to_text, read(text, table).rules.trees)) == right


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing", "rules.txt holds no rule"),
        ("charges =\n  3\n  + 2*age +* 4", r"line 3: expected a number.* at column 12\n    \+ 2"),
        ("charges =\n  3\n  age", "line 3: 'age' is no rule; a further term starts with"),
        ("charges =\n  3\n  + 2*aeg", "line 3: .*no column 'aeg'.*Did you mean 'age'"),
        ("charges =\n  3\n  + 2*region", "line 3: the input 'region' holds categories"),
        ("charges = 2*age.", "line 1: unexpected '.'"),
        ("charges = 2*charges", "line 1: no rule can read 'charges': it is the label"),
        ("cost = 2*age", "line 1: .*no column 'cost'"),
        ("IF age > 3 THEN charges = age\ncharges = 2", "line 2: .*starts with IF or ELSE"),
        ('IF age > 3 THEN charges = 2*age\nELSE "low"', "line 2: charges is a number"),
        ('IF age > 3 THEN risk = "high"', "line 1: the last rule must answer every other row"),
        ('ELSE risk = "low"\nELSE risk = "high"', "line 2: no row gets here, since line 1"),
        ('IF age > 3 THEN risk = "high"\nELSE age = "low"', "line 2: this predicts age"),
        ('IF log(age) > 3 THEN "high"\nELSE "low"', "line 1: there is no function 'log'"),
        ("IF age > 3 THEN 1\nELSE 0", "line 1: risk has no class '1'.* give --regress"),
        ('IF region > "east" THEN "high"\nELSE "low"', "line 1: the input 'region' has no order"),
        (LIST.replace("AND score > 3", ""), "line 8: no rule reads the sum score"),
        (LIST.replace("age > 60", "age >"), "line 5: expected a number"),
        (CARD.replace("+1  if age", "if age"), "line 3: expected a line like IF"),
        (CARD.replace("if age > 50", "for age"), r"line 3: expected a line like \+3 if"),
        (CARD.replace("if age > 50", "times log(age)"), "line 3: there is no function 'log'"),
        (CARD.replace("POINTS > 0", "POINTS < 0"), "line 4: one set of points is followed by"),
        (CARD.replace("EVERY 2", "EVERY 0"), "line 6: the points that double the odds"),
        (CARD.replace('"low"', '"high"'), "line 5: the class 'high' comes twice"),
    ],
)
def test_an_error_names_the_line_and_the_cause(text, cause, table):
    with pytest.raises(InputError, match=cause):
        read(text, table)


def test_a_category_or_a_class_that_no_row_has_is_pointed_out(table):
    reading = read('IF region = "nroth" THEN "hihg"\nELSE "low"', table).reading
    assert reading.notes == [
        "rules.txt, line 1: no row has the region 'nroth'. Did you mean 'north'?",
        "rules.txt, line 1: risk has no class 'hihg'. Did you mean 'high'?",
    ]


def test_the_figures_are_those_of_the_rules_as_written(score):
    result = score("charges = 90 + 3*age", "--json")
    errors = PEOPLE["charges"] - 90 - 3 * PEOPLE["age"]
    assert result["figures"]["mean_error"] == pytest.approx(errors.abs().mean())
    assert result["figures"]["r2"] == pytest.approx(
        1 - (errors**2).mean() / PEOPLE["charges"].var(ddof=0)
    )
    assert (result["rules"][0]["formula"], result["size"]) == ("90 + 3*age", 2)
    assert result["held_out"] is None
    right = (IS_SMOKER | (PEOPLE["age"] > 50)) == (PEOPLE["risk"] == "high")
    assert score(CARD, "--json")["figures"]["accuracy"] == pytest.approx(right.mean())
    assert "only if the rules were made without this table" in score(LIST)


def test_refitting_keeps_the_form_and_is_tested_in_folds(score):
    text = score('charges = 1 + age + 0*[smoker = "yes"]', "--refit")
    assert text.startswith("R² on held-out rows: 0.999") and "not the form of the rules" in text
    (rule,) = read_rules(text, "printed").rules
    terms = addends(rule.formula)
    found = {"".join(map(to_text, factors)): float(number) for number, factors in terms}
    assert found == pytest.approx({"": 100, "age": 3, '[smoker = "yes"]': 50}, rel=0.02)
    given, refitted = (score(CARD, "--json", *more) for more in ([], ["--refit"]))
    assert refitted["figures"]["log_loss"] < given["figures"]["log_loss"] - 0.1
    assert refitted["held_out"]["split"] == "rows"


@pytest.mark.parametrize("text", [CARD, LIST, "charges = 90 + 3*log(age + 1)"])
def test_the_folder_serves_as_that_of_a_fit(text, score, table, xcsgp_cli, workdir):
    result = score(text, "--out", "mine", "--json")
    assert "These rules come from rules.txt" in (workdir / result["report"]).read_text("utf-8")
    assert xcsgp_cli("rules", "mine").strip().endswith(result["text"])
    namespace = {}
    exec(xcsgp_cli("rules", "mine", "--format", "python"), namespace)
    names = [column.name for column in xcsgp.Model.load("mine").columns]
    answers = [namespace["predict"](*row) for row in PEOPLE[names].to_numpy()]
    assert xcsgp_cli("predict", "mine", table, "--json")["predictions"] == pytest.approx(answers)
    saved = (workdir / "mine" / "model.json").read_text()
    assert "never overwritten" in score("charges = 1", "--out", "mine", status=2)
    assert (workdir / "mine" / "model.json").read_text() == saved


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("charges = log(age - 30)", [], "line 1: the formula has no value on"),
        (f"charges = log(age)\n{USUAL}age = 0.", [], "line 1: a missing age counts as 0, which"),
        (CARD.replace("+1  if age > 50", "1e399 times age"), [], "line 3: a number is beyond"),
        (CARD.replace("ODDS", "# ODDS"), [], "line 1: points need a line like ODDS DOUBLE"),
        (CARD, ["--folds", "3"], "without --refit nothing is fitted"),
    ],
)
def test_a_refusal_leaves_no_folder(text, options, cause, score, workdir):
    assert cause in score(text, *options, "--out", "mine", status=2)
    assert not (workdir / "mine").exists()


def test_latex_has_a_row_for_each_term(tmp_path):
    tables = [model.rule_set().export("latex") for model in (FORMULAS, *CARDS)]
    assert r"$+0.8$ & $\times\;\ln(\textit{body mass})$ \\" in tables[0]
    assert r"$+3$ & if $\textit{smoker} = \textrm{``yes''}$ \\" in tables[1]
    assert "The odds double every 2 points." in tables[1]
    if shutil.which("pdflatex"):
        page = "\n\n".join([r"\documentclass{article}\begin{document}", *tables, r"\end{document}"])
        (tmp_path / "rules.tex").write_text(page, "utf-8")
        subprocess.run(["pdflatex", "-halt-on-error", "rules.tex"], cwd=tmp_path, check=True)

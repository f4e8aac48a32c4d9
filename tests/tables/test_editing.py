"""`score` reads rules as they are printed or edited, and tries them on a table."""

import shutil
import subprocess

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import xcsgp
from tests.tables.handmade import people, regression, scorecard
from xcsgp.errors import InputError
from xcsgp.fitting.matching import matched
from xcsgp.language import to_text
from xcsgp.language.sums import addends
from xcsgp.learners.tables.given import model_of
from xcsgp.learners.tables.options import FitOptions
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
        assert rules == model.rule_list
        for name in ("scores", "shifts", "doubling") if model in CARDS else ():
            assert getattr(odds, name) == getattr(model.odds, name)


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
        (
            'IF age > 9 THEN "high"\nElse If age > 3 THEN "low"\nELSE "high"',
            ["age > 9", "age > 3", "TRUE"],
        ),
        (
            CARD.replace("+1  if age", "2 points if age"),
            ['[smoker = "yes"] + 2*[age > 50] > 0', "TRUE"],
        ),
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
        ("charges = 1,000 + age", r"unexpected ',' \(write numbers like 1234.5"),
        ("charges = 3*[region = 'east']", 'write a category like "north"'),
        ("charges = 3*(age > 50)", r"in \[...\] it counts as 1 or 0"),
        ("charges = ln(age)", "log is the natural logarithm"),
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


def test_a_sentence_that_counts_is_not_lost_to_a_slip(table):
    PEOPLE.assign(charges=PEOPLE["charges"].mask(IS_SMOKER, -1)).to_csv(table, index=False)
    text = "charges = age\nin a formula a missing cell counts as AGE = 33, regoin = 2."
    reading = read(f"{text}\nIn charges, -1 is a missing cell.", table).reading
    assert reading.table.columns[0].usual == 33 and len(reading.table) == (~IS_SMOKER).sum()
    assert "line 2: the table has no column 'regoin'. Did you mean 'region'?" in reading.notes[-1]


def test_points_show_all_that_they_multiply(score):
    assert "+2  times (age - 50)" in score(CARD.replace("+1  if age > 50", "2 times age - 50"))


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
    assert text.startswith("R² on held-out rows: 0.999") and "the figure is too good" in text
    (rule,) = read_rules(text, "printed").rules
    terms = addends(rule.formula)
    found = {"".join(map(to_text, factors)): float(number) for number, factors in terms}
    assert found == pytest.approx({"": 100, "age": 3, '[smoker = "yes"]': 50}, rel=0.02)
    given, fitted = (score(CARD, "--json", *more) for more in ([], ["--refit"]))
    assert fitted["figures"]["log_loss"] < given["figures"]["log_loss"] - 0.1
    assert fitted["held_out"]["split"] == "rows"


def refitted(text, labels, path, **options):
    PEOPLE.iloc[:, :4].assign(y=labels).to_csv(path, index=False)
    rules, odds, reading = read(text, path)
    return model_of(rules, reading.table, FitOptions(**options), True, odds), reading.table


AGE, MASS = PEOPLE["age"], PEOPLE["body mass"]


@pytest.mark.parametrize(
    ("text", "labels", "right"),
    [
        ("y = age + `body mass`", 2 * AGE - 0.5 * MASS, ["TRUE", "2*age - 0.5*`body mass`"]),
        (
            "y = 1 + age + 7*[age > 0] + 5*[age > 99]",
            3.5 * AGE + 9,
            ["TRUE", "2 + 3.5*age + 7*[age > 0] + 5*[age > 99]"],
        ),
        (
            "y = exp(1 + log(`body mass`))",
            np.exp(2) * MASS**1.5,
            ["TRUE", "exp(2 + 1.5*log(`body mass`))"],
        ),
        (
            "y = max(1 + `body mass`, 0)",
            (2 * MASS - 50).clip(0),
            ["TRUE", "max(-50 + 2*`body mass`, 0)"],
        ),
        (
            "y = max(0, 1 + `body mass`)",
            (2 * MASS - 50).clip(0),
            ["TRUE", "max(-50 + 2*`body mass`, 0)"],
        ),
        (
            "IF 30 < age THEN y = 1 + `body mass`\nIF age < 0 THEN y = 4\nELSE y = 1 + age",
            np.where(AGE > 40, 200 + 3 * MASS, 5 - AGE),
            ["age > 40", "age < 0", "TRUE", "200 + 3*`body mass`", "4", "5 - age"],
        ),
        (
            'IF age > 30 AND smoker = "yes" THEN "a"\nIF `body mass` <= 35 THEN "b"\nELSE "c"',
            np.select([(AGE > 50) & IS_SMOKER, MASS <= 25], ["a", "b"], "c"),
            ['age > 50 AND smoker = "yes"', "`body mass` <= 25", "TRUE"],
        ),
    ],
)
def test_refitting_finds_planted_numbers(text, labels, right, table):
    assert list(map(to_text, refitted(text, labels, table)[0].rule_list.trees)) == right


def test_refitting_weighs_a_sum_that_rules_share(table):
    labels = np.array(["c", "b", "a"])[np.digitize(AGE - 3 * MASS, [-70, -40])]
    text = 'IF s > 80 THEN "a"\nIF s > 60 THEN "b"\nELSE "c"\ns = age + `body mass`'
    model, _ = refitted(text, labels, table)
    first, second, _ = model.conditions
    (a, _), (b, _) = addends(first.left)
    assert first.left == second.left and float(b / a) == pytest.approx(-3, rel=0.15)
    assert model.train_accuracy > 0.93


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_refitting_takes_cells_of_any_size(size, table):
    PEOPLE.assign(age=AGE * size, y=3 + 2 * AGE).to_csv(table, index=False)
    rules, _, reading = read("y = 1 + 0*age", table)
    model = model_of(rules, reading.table, FitOptions(), True)
    numbers = [float(number) for number, _ in addends(model.rule_list[0].head)]
    assert numbers == pytest.approx([3, 2 / size], rel=1e-9, abs=0)


def test_a_rule_may_come_before_the_points(score):
    text = CARD.replace("IF POINTS", 'IF age < 25 THEN risk = "low"\nIF POINTS')
    right = ((AGE >= 25) & (IS_SMOKER | (AGE > 50))) == (PEOPLE["risk"] == "high")
    assert score(text, "--json")["figures"]["accuracy"] == pytest.approx(right.mean())
    printed = score(text, "--refit")
    assert "kept as written, and so was age < 25." in printed
    assert score(printed, "--json")["rules"][0]["condition"] == "age < 25"


def test_terms_that_say_the_same_can_be_refitted(table):
    text = 'y = 1 + age + age + [smoker = "yes"] + [smoker = "no"]'
    assert refitted(text, PEOPLE["charges"], table)[0].train_r2 > 0.999


@pytest.mark.parametrize("weights", [None, {"a": 4}])
@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_refitted_points_give_the_chances_of_a_logistic_regression(classes, weights, table):
    inputs = np.column_stack([IS_SMOKER, AGE])
    logits = inputs @ np.array([[2, -1, 0], [-0.04, 0.03, 0]]) + [0.5, -1, 0]
    luck = np.random.default_rng(0).gumbel(size=logits.shape)
    labels = np.array(list(classes))[(logits + luck)[:, : len(classes)].argmax(axis=1)]
    terms = '1 if smoker = "yes"\n0 times age\n3 always\n'
    ending = f'POINTS FOR "b"\n{terms}POINTS FOR "c"\n2 always' if "c" in classes else ""
    text = f'POINTS FOR "a"\n{terms}' + (ending or 'IF POINTS > 0 THEN "a"\nELSE "b"')
    model, rows = refitted(text, labels, table, class_weight=weights)
    right = LogisticRegression(C=1e6, max_iter=500).fit(inputs, labels).predict_proba(inputs)
    assert abs(model.probabilities(rows.cells, len(rows)) - right).max() < 0.05
    best = (right * [4 if weights else 1, 1, 1][: len(classes)]).argmax(axis=1)
    assert np.mean(model.predict(rows.cells, len(rows)) == best) > 0.93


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
        ("charges = exp(20*age)", [], "line 1: the formula has no value on"),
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

"""The fit's report, as its reader meets it: in a browser, on paper and on a phone."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import xcsgp
from tests.databases import in_duckdb, in_postgres, in_sqlite
from xcsgp.figures import figure_style, inline_svg
from xcsgp.fitting.report import DRAWN_RULES, write_report
from xcsgp.fitting.report.pictures import pictures_of
from xcsgp.fitting.scores import Predictions, Scorer
from xcsgp.language import parse
from xcsgp.learners.tables.counting import RuleCounter
from xcsgp.rules.models import ClassModel
from xcsgp.rundir.fit_record import FitRecord, Scope
from xcsgp.rundir.rows import load_table

QUICK = {"search_effort": 0.1, "jobs": 1, "arithmetic": False, "report": False}
A4, PHONE = 680, 390  # pixels; the paper's is within its margins
LONG = "a_very_long_name_of_a_column_that_has_no_space_at_which_a_line_could_break"
HOSTILE = '</svg><b id="x">$a$ url(#b) 0.123456</b>'

# What sticks out of the page, or has more content than it shows.
CUT_OFF = """() => [...document.body.querySelectorAll('*')].filter(e => {
    const box = e.getBoundingClientRect(), clips = getComputedStyle(e).overflow !== 'visible';
    return box.left < -1 || box.right > innerWidth + 1
        || clips && (e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1);
}).map(e => e.outerHTML.slice(0, 80))"""


def table_of(frame, **reading):
    return xcsgp.read_table(frame, **reading).table


def handmade(table, *lists):
    """Return a model that has these lists of conditions and chooses the last, and its record."""
    costs = np.ones(len(table.classes))
    counter, scorer = RuleCounter(table, table, costs), Scorer(table, costs, Scope(split="test"))
    about = {"label": table.label_name, "classes": table.classes, "source": table.source}
    front = []
    for texts in [[], *lists]:
        conditions = [*map(parse, texts), parse("TRUE")]
        saved = counter.saved(conditions, np.zeros((len(conditions), len(costs))), 1.0)
        model = ClassModel(seed=0, columns=table.columns, rules=saved.rules, **about)
        figures = scorer.held_out([Predictions.of(model, table)])
        front.append(saved.model_copy(update=figures.of_the_front))
    record = FitRecord(file="t.csv", problems=1, tested_on="some rows", held_out=figures)
    return model.model_copy(update={"front": front}), record


@pytest.fixture
def shown(visit, tmp_path):
    """Open the report of a handmade model."""

    def show(table, *lists):
        write_report(tmp_path / "report.html", *handmade(table, *lists), table)
        return visit(tmp_path / "report.html")

    return show


@pytest.fixture
def fitted(visit, tmp_path):
    """Open the report of a real fit, without waiting for the building-block analysis."""

    def show(frame, **options):
        fit = xcsgp.fit(frame, out=tmp_path / "fit", **QUICK | options)
        table = load_table(fit.out / "rows.npz")
        write_report(tmp_path / "report.html", fit.model, fit.record, table)
        return visit(tmp_path / "report.html")

    return show


def customers(rows=600):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.integers(18, 90, rows), "plan": rng.choice(["a", "b"], rows)})
    leaves = (frame["age"] > 50) & (frame["plan"] == "a") ^ (rng.random(rows) < 0.15)
    return frame.assign(churn=np.where(leaves, "Yes", "No"))


def many_classes(count, **reading):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 10 * count, 100 * count)
    kinds = np.where(rng.random(len(x)) < 0.2, rng.integers(0, count, len(x)), x // 10)
    frame = pd.DataFrame({LONG: x, "w": rng.random(len(x))})
    table = table_of(frame.assign(**{HOSTILE: [f"{LONG[:40]}_{k}" for k in kinds]}), **reading)
    return table, [f"{LONG} < 10"], [f"{LONG} < {10 * k}" for k in range(1, count)]


def cells(page, selector):
    rows = page.locator(f"{selector} tbody tr").all()
    return [row.locator("td").all_text_contents() for row in rows]


def texts(element):
    return element.locator("svg text").all_text_contents()


@pytest.mark.parametrize(
    ("classes", "reading"), [(2, {}), (4, {}), (10, {}), (10, {"weight": "w"}), (30, {})]
)
def test_nothing_is_cut_off_on_paper_or_on_a_phone(classes, reading, shown):
    page = shown(*many_classes(classes, **reading), [f"{LONG} < {k}" for k in range(classes * 2)])
    folded = page.locator("details pre, details table").all()
    assert len(folded) == 4 + 3 and not any(each.is_visible() for each in folded)

    page.set_viewport_size({"width": A4, "height": 1000})
    page.emulate_media(media="print")
    assert all(each.evaluate("e => e.checkVisibility()") for each in folded)
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate("document.documentElement.scrollWidth") == A4

    page.set_viewport_size({"width": PHONE, "height": 800})
    page.emulate_media(media="screen")
    page.evaluate("document.querySelectorAll('details').forEach(e => e.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE
    widths = page.eval_on_selector_all("td.if", "all => all.map(e => e.offsetWidth)")
    assert len(widths) > classes and min(widths) > 0.8 * PHONE


def test_many_classes_lose_no_mistake_and_only_the_first_rules_are_drawn(shown):
    table, *lists = many_classes(30)
    page, confusion = shown(table, *lists), handmade(table, *lists)[1].held_out.confusion
    for k, (right, _, _, wrong) in enumerate(cells(page, ".confusion")):
        listed = {name: int(count) for name, count in re.findall(r"(\w+) \((\d+)\)", wrong)}
        listed[table.classes[k]] = int(right)
        assert [listed.get(name, 0) for name in table.classes] == confusion[k]
    assert k == 29 and page.locator("figure").count() == DRAWN_RULES
    assert f"The first {DRAWN_RULES} rules on the data" in page.inner_text("body")


def test_the_page_stands_alone_and_users_text_stays_text(shown):
    page = shown(*many_classes(12))
    ids = page.eval_on_selector_all("[id]", "all => all.map(e => e.id)")
    targets = re.findall(r'(?:href="|"url\()([^")]*)', page.content())
    assert len(ids) == len(set(ids)) and "x" not in ids
    assert len(targets) > DRAWN_RULES and set(targets) <= {f"#{each}" for each in ids}
    assert page.inner_text("h1") == f"Rules for {HOSTILE}"
    assert not re.search("XCS|arithmetic", page.inner_text("body"))


def test_a_figure_keeps_its_text_as_it_is():
    with figure_style():
        (figure := Figure()).text(0, 0, HOSTILE)
    assert HOSTILE in ElementTree.fromstring(inline_svg(figure, "one")).itertext()


def test_every_model_is_shown_and_the_choice_is_explained(shown):
    best = ['age > 50 AND plan = "a"']
    page = shown(table_of(customers()), ["age > 50"], best, [*best, "age > 30", "age > 20"])
    assert "Model 3 is smaller, and no less accurate" in page.inner_text("#choice")
    sizes = [row[2] for row in cells(page, ".models")]
    assert sizes == ["0", "1", "2", "4"]
    assert sorted(text for text in texts(page.locator(".front")) if text.isdigit()) == sizes
    page.click("#model-3 summary")
    assert "age is above 50\nand plan is “a”" in page.inner_text("#model-3")


def test_a_picture_names_the_label_and_counts_each_bar(shown):
    frame = customers()
    page = shown(table_of(frame), ['age > 50 AND plan = "a"'])
    of_age, of_plan = page.locator("figure").all()
    is_old, has_a = frame["age"] > 50, frame["plan"] == "a"
    for figure, rows, is_right in ((of_age, has_a, is_old), (of_plan, is_old, ~has_a)):
        counts = pd.crosstab(frame["churn"][rows], is_right[rows]).loc[["Yes", "No"]]
        assert texts(figure)[-4:] == [str(count) for count in counts.to_numpy().flat]
        assert re.search(r"▲\schurn is Yes\s+▼\schurn is No", figure.inner_text())
    assert texts(of_plan)[:2] == ["holds", "does not hold"]


def test_with_weights_every_figure_is_a_share_of_them(shown):
    frame = customers()
    weights = np.where(frame["churn"] == "Yes", 1e4, 9e4) * (frame.index >= 7)
    page = shown(table_of(frame.assign(w=weights), weight="w"), ["age > 50"])
    shares = pd.crosstab(frame["churn"], frame["age"] > 50, weights, aggfunc="sum", normalize=True)
    taken, rows = shares[True], np.sum((frame["age"] > 50) & (weights > 0))

    heads = page.locator("body > .rules th").all_inner_texts()
    assert dict(zip(heads[4:], cells(page, "body > .rules")[0][4:], strict=True)) == {
        "share of the weight": f"{taken.sum():.1%}",
        "right, by weight": f"{taken['No'] / taken.sum():.1%}",
        "rows, unweighted": str(rows),
    }
    drawn = [f"{share:.1%}" for share in shares.loc[["Yes", "No"]].to_numpy().flat]
    assert texts(page.locator("figure"))[-4:] == drawn
    assert cells(page, ".confusion")[0][0] == f"{shares.loc['No'].sum():.1%}"
    assert "Rows whose weight is 0 are left out: 7." in page.inner_text("#left-out")


def test_bars_are_as_high_as_their_weights():
    frame = pd.DataFrame({"plan": ["a", "b"] * 20, "w": [1, 4] * 20, "y": [0, 0, 1, 1] * 10})
    table = table_of(frame, weight="w")
    ((picture,),) = pictures_of(handmade(table, ['plan = "a"'])[0], table, 1)
    assert picture.heights == pytest.approx(np.array([[0.25, 1], [0.25, 1]]))


def test_it_leads_with_the_finding_that_there_is_no_rule(fitted):
    labels = np.random.default_rng(1).choice(["Yes", "No"], 600, p=[0.05, 0.95])
    lead = fitted(customers().assign(churn=labels)).inner_text(".lead")
    assert "found no rule" in lead and "%" not in lead


def test_rules_that_do_not_help_are_said_not_to_before_any_accuracy(shown):
    assert (
        shown(table_of(customers()), ["age > 20"]).inner_text(".lead").startswith("These rules may")
    )
    best = ['age > 50 AND plan = "a"']
    assert shown(table_of(customers()), best).inner_text(".lead").startswith("Accuracy")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, "dealt at random into 2 parts"),
        ({"group": "shop"}, "all the rows of one shop in the same fold"),
        ({"time": "day"}, "The later half of the rows, by day, was cut into 2 stretches"),
        ({"group": "shop", "time": "day"}, "from the earlier half by day"),
    ],
)
def test_folds_are_explained_as_they_were_made(options, said, fitted):
    frame = customers()
    frame.insert(0, "shop", frame.index % 20)
    frame.insert(0, "day", frame.index // 5)
    page = fitted(frame, folds=2, **options)
    method = page.inner_text("#method")
    assert said in method and ("at random" in method) == (not options)
    assert {"folds", "log loss"} <= set(page.locator("dfn").all_inner_texts())


def test_test_rows_that_equal_training_rows_are_not_called_unseen(fitted):
    frame = customers(900)
    page = fitted(frame[:600], test=frame[600:])
    assert "equal a training row" in page.inner_text("header")
    assert "fold" not in page.inner_text("#method") and "had seen" not in page.inner_text("body")


def test_it_lists_the_rows_and_columns_left_out(shown, tmp_path):
    frame = customers()
    frame.insert(0, "email", [f"{k}@example.org" for k in frame.index])
    frame.loc[:2, "churn"] = None
    frame.to_csv(tmp_path / "t.csv", index=False)
    page = shown(table_of(tmp_path / "t.csv", ignore=["plan"]), ["age > 50"])
    assert page.locator("#left-out li").all_inner_texts() == [
        "The column email (id-like: most of its words occur once).",
        "The column plan (ignored).",
        "Rows without a label are left out: 3.",
    ]
    assert "example.org" not in page.content()


def test_zoned_dates_get_sql_that_works_in_each_database(shown, postgres):
    hours = pd.date_range("2021-03-01", periods=96, freq="h", tz="Etc/GMT-5")
    is_late = hours > pd.Timestamp("2021-03-03", tz="UTC")
    frame = pd.DataFrame({"at": [each.isoformat() for each in hours], "y": is_late.astype(int)})
    page = shown(table_of(frame, shuffle=True), ['at > DATE "2021-03-03"'])
    runners = {"SQLite": in_sqlite, "DuckDB": in_duckdb}
    runners["PostgreSQL"] = postgres and (lambda query, rows: in_postgres(query, rows, postgres))
    for name, run in runners.items():
        query = page.locator("details", has_text=f"SQL for {name}").locator("pre").text_content()
        assert "FROM inputs" in query
        assert not run or list(run(query, frame[["at"]])) == frame["y"].tolist()


def test_durations_get_a_sentence_in_place_of_sql(shown):
    frame = pd.DataFrame({"wait": pd.to_timedelta(range(60), "min"), "y": [0] * 31 + [1] * 29})
    page = shown(table_of(frame), ["wait > 1800"])
    assert page.locator(".export summary").all_inner_texts() == ["Python", "LaTeX", "Text"]
    assert re.search(
        "There is no SQL for these rules: .* durations of 'wait'", page.inner_text("body")
    )


def test_no_cell_is_on_the_page_unless_a_rule_names_it(shown):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"pay": rng.integers(10**5, 10**6, 300) * 10 + 7, "w": rng.random(300)})
    frame["site"] = ["tiny-village", *rng.choice(["north", "lakeside", "hilltop"], 299)]
    frame["born"] = (np.datetime64("1950-01-02") + rng.integers(0, 20_000, 300)).astype(str)
    frame["y"] = np.where((frame["pay"] > 5e6) & (frame["site"] != "north"), "high", "low")
    rules = ['pay > 5000000 AND site != "north"', 'born > DATE "1980-01-01"']
    page = shown(table_of(frame, weight="w"), ['site = "hilltop"'], rules)
    values = {str(cell) for name in ("pay", "site", "born") for cell in frame[name]}
    content = page.content()
    assert {each for each in values if each in content} <= {"north", "hilltop", "1980-01-01"}
    of_pay, _, of_birth = (texts(each)[:-4] for each in page.locator("figure").all())
    assert len(of_pay) > 1 and all(int(mark) % 10**6 == 0 for mark in of_pay)
    assert len(of_birth) > 1 and all(int(mark) % 10 == 0 for mark in of_birth)


def picture_of(x, y, condition):
    table = table_of(pd.DataFrame({"x": x, "other": np.tanh(x / 100), "y": y}), keep=["x"])
    return pictures_of(handmade(table, [condition])[0], table, 1)[0][0]


@pytest.mark.parametrize("rows", [12, 40, 150, 2000])
@pytest.mark.parametrize("operator", [">", ">=", "<", "<="])
def test_no_bar_has_fewer_than_five_rows_and_each_is_on_its_side(rows, operator):
    x = np.random.default_rng(rows).lognormal(size=rows).round(1)
    holds = pd.eval(f"x {operator} 1")
    picture = picture_of(x, np.where(holds, "yes", "no"), f"x {operator} 1")
    assert (picture.bound is None) == (rows == 12) or rows == 40
    # A class that the rule takes whole has bars only where it holds.
    taken = int(picture.heights[1, picture.holds].any())
    assert not picture.heights[taken, ~picture.holds].any()
    assert not picture.heights[1 - taken, picture.holds].any()
    # The bars that are drawn hold at most all the rows.
    heights = picture.heights / np.array(picture.zooms)[:, None]
    assert heights[heights > 0].min() / heights.sum() * rows >= 5 - 1e-9


@pytest.mark.parametrize("copies", [1, 6])
def test_a_lone_row_makes_no_bar_however_often_it_is_copied(copies):
    x = np.arange(200) / 2
    y = np.where((x > 50) | (x == 17.5), "yes", "no")
    picture = picture_of(np.repeat(x, copies), np.repeat(y, copies), "x > 50")
    assert picture.totals == [["few", str(99 * copies)], [str(100 * copies), "0"]]
    assert not picture.heights[0, : picture.bound].any() and picture.heights[0].any()


@pytest.mark.parametrize("odd", [-999, np.inf, np.nan])
def test_sentinels_and_infinities_are_counted_but_off_the_axis(odd):
    x = np.append(np.random.default_rng(0).integers(20, 80, 400), [odd] * 40)
    picture = picture_of(x, np.where(x > 50, "yes", "no"), "x > 50")
    assert picture.has_rows_off_axis and {text for _, text in picture.marks} < set(
        map(str, range(81))
    )
    assert picture.totals == [["0", str(np.sum(x > 50))], [str(np.sum(~(x > 50))), "0"]]
    assert len(picture.holds) > 5 and len(picture.marks) > 1


def test_a_product_too_large_for_an_axis_gets_two_bars():
    x = np.arange(1, 41) * 1e200
    picture = picture_of(x, np.where(x > 2.05e201, "yes", "no"), "x*x > 0")
    assert picture.bound is None and picture.totals == [["20", "0"], ["20", "0"]]


def test_a_table_too_small_to_hold_rows_out_has_a_report(fitted):
    page = fitted(pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}))
    assert "too few rows" in page.inner_text(".lead") and not page.locator(".confusion").count()


def test_class_weights_add_the_cost_of_each_model(fitted):
    page = fitted(customers(), folds=2, class_weight={"Yes": 3})
    assert page.locator(".models th").last.inner_text() == "cost"
    assert "costs 1 for No, 3 for Yes." in page.inner_text("body")

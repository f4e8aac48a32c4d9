"""Searching the report, and finding one's way in it, in a real browser."""

import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import bbanalysis
import xcsgp
from bbanalysis.output import report as rendering
from bbanalysis.spaces.sums import term_in
from xcsgp.rundir.lineage import MAKERS

RELEASED = Path(__file__).parents[1] / "formats/v2"
CELLS = [(a, b) for a in range(5, 20) for b in range(10)]


def report_of(folder, out=None):
    return bbanalysis.analyze(folder, out=out, formats=(), jobs=1).report


@pytest.fixture(scope="module")
def many(tmp_path_factory, write_run):
    """Two runs with 151 building blocks, of which the later have more copies, and a rare block."""
    folder = tmp_path_factory.mktemp("many")
    rules = [
        (f"X0 = {a} AND X1 = {b}", 10 + k, {"action_set_size": 20.0})
        for k, (a, b) in enumerate(CELLS)
    ]
    rules += [("X1 > 4", 900), ("X0 + X1 > 4", 1)]
    for seed in (0, 3):
        write_run(folder, [rules] * 3, seed=seed, ranges=["X0=0..19"])
    return report_of(folder)


@pytest.fixture(scope="module")
def woods(tmp_path_factory):
    return bbanalysis.analyze(
        RELEASED / "woods2", out=tmp_path_factory.mktemp("woods"), formats=(), jobs=1
    )


def search(page, query):
    page.evaluate("q => { query.value = q; search(); }", query)
    return set(page.locator("#results tr.flagged code").all_text_contents())


def test_a_condition_is_found_in_any_case_and_direction(visit, many):
    page = visit(many)
    for query in ("4 < x1", "x1 in (5, 6, 7, 8, 9)", "X1 NOT IN (0, 1, 2, 3, 4)"):
        assert search(page, query) == {"X1 > 4"}


def test_the_search_says_why_it_cannot_read_a_query(visit, many):
    page = visit(many)
    for query, reason in {
        "x9 > 3": "there is no input x9",
        "nrth = food": "there is no input nrth",
        "X1 >": "it ends too soon",
        "X1 >> 3": "> is out of place",
        "X0 + X1": "a comparison is missing. 1 row has this text",
        'X1 = "a"': "only numbers",
    }.items():
        assert search(page, query) == set()
        assert f"cannot be read as a condition: {reason}" in page.inner_text("#found")


def test_a_mazes_block_is_found_in_any_order_and_without_quotes(visit, woods):
    page, run = visit(woods.report), woods.runs[0]
    longer = run.blocks["block"][run.blocks["block"].str.contains(" AND ")]
    for block in longer.drop_duplicates()[:5]:
        query = " and ".join(reversed(block.replace('"', "").split(" AND ")))
        assert search(page, query) == {block}
    block = longer.iloc[0]
    terms = (term.split() for term in block.split(" AND "))
    listed = [f"{name} {'NOT ' * (sign == '!=')}IN ({word})" for name, sign, word in terms]
    assert search(page, " AND ".join(listed)) == {block}


def test_on_a_large_domain_comparisons_are_found_in_any_order(visit, tmp_path, write_run):
    rules = [("X0 > 700 AND X0 + 2*X1 < 900", 50), ("X0 > 700", 50), ("X0 < 700", 50)]
    page = visit(report_of(write_run(tmp_path, [rules] * 2, ranges=["0..99999"])))
    assert search(page, "900.0 > x1*2 + x0 & 700 < x0") == {rules[0][0]}
    assert search(page, "700 < x0") == {"X0 > 700"}
    assert page.locator("#results code").all_inner_texts() == ["X0 > 700", rules[0][0]]
    page.click("#results a >> nth=1")
    assert "Among the leading blocks" in page.inner_text("dialog")


def test_every_block_of_a_table_can_be_read(visit, tmp_path):
    frame = pd.DataFrame({"eye colour": [*"abcdef"] * 20, "age": [*range(110), *[None] * 10]})
    frame["day"] = pd.date_range("2020-01-01", periods=120)[[7 * k % 120 for k in range(120)]]
    late = frame["day"] > "2020-04-01"
    frame["y"] = frame["eye colour"].isin([*"ace"]) | frame["age"].isna() | late
    frame.to_csv(tmp_path / "t.csv", index=False)
    fit = xcsgp.fit(tmp_path / "t.csv", folds=2, out=tmp_path / "fit", jobs=1)
    page = visit(report_of(fit.out))
    unread = page.evaluate("[...kinds.values()].map(k => k.text).filter(t => !testOf(t))")
    for term in unread:  # of a scorecard, which is found by its text
        assert term_in(term)
        search(page, term)
        assert term in page.locator("#results code").all_inner_texts()
    terms = "text => testOf(text).terms"
    for first, second, same in [
        ('`eye colour` IN ("a", "c")', "`Eye Colour` = c or a = `eye colour`", True),
        ('`eye colour` NOT IN ("a", "c")', "`eye colour` != c and `eye colour` != a", True),
        ('day > DATE "2020-04-01"', '"2020-04-01" < day', True),
        ('day > DATE "2020-04-01"', '"2020-04-01" > day', False),
        ("age IS MISSING", "age IS NOT MISSING", False),
    ]:
        assert (page.evaluate(terms, first) == page.evaluate(terms, second)) == same


def test_a_rare_block_is_listed_among_the_containers(visit, many):
    page = visit(many)
    search(page, "X1 > 4")
    page.click("#results a")
    assert page.locator("dialog li code").all_inner_texts() == ["X0 + X1 > 4"]
    assert "Among all the blocks of its group in seed 0" in page.inner_text("dialog")


def test_a_row_of_lineage_opens_its_own_seed(visit, tmp_path):
    xcsgp.run("X0 > 4", runs=2, problems=1000, snapshot_every=200, out=tmp_path / "runs", jobs=1)
    analysis = bbanalysis.analyze(tmp_path / "runs", formats=(), jobs=1)
    script = """rows => rows.map(row => {
        const entry = byPlace.get(row.querySelector("a").hash.slice("#block-".length));
        return [entry.run.seed, entry.kind.text];
    })"""
    opened = visit(analysis.report).locator("#lineage tr[tabindex]").evaluate_all(script)
    assert analysis.lineage["block"].duplicated().any()
    assert opened == analysis.lineage[["seed", "block"]].to_numpy().tolist()


def test_with_several_runs_of_an_environment_the_policy_comes_first(visit, woods):
    page = visit(woods.report)
    assert page.inner_text("main h2 >> nth=0") == "The policy of seed 0"
    assert page.locator(".rules").count() == len(woods.runs) == 2


def test_sorting_covers_every_row(visit, many):
    page = visit(many)
    heading = page.locator("#blocks th", has_text="Final frequency")
    heading.click()
    heading.click()
    assert page.inner_text("#blocks tbody code >> nth=0") == "X0 = 5 AND X1 = 0"
    assert page.locator("#blocks tbody tr").count() == 151


def test_a_table_that_lacks_rows_does_not_sort(visit, many, tmp_path, monkeypatch):
    monkeypatch.setattr(rendering, "MOST_ROWS", 20)
    page = visit(report_of(many.parents[1], tmp_path))
    assert page.locator("#blocks tbody tr").count() == 20
    assert page.locator("#blocks .sortable").count() == 0
    assert "first 20 of 151 rows" in page.inner_text("#blocks")


def test_back_from_a_file_restores_the_page(visit, many, tmp_path):
    page = visit(many, "#seed-000")
    page.click("#seed-003 summary")
    page.click("#seed-000 summary")
    page.click("#blocks .unfold")
    page.click("#blocks th >> text=Final")
    search(page, "4 < x1")
    (figure := tmp_path / "report.html.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    link = page.locator("#seed-003 a[href='blocks.csv']").first
    link.evaluate("(a, href) => { a.href = href; a.scrollIntoView(); }", figure.as_uri())
    before = page.inner_text("main"), page.evaluate("scrollY")
    page.locator("a[href$=svg]").click()
    page.wait_for_url("**/*.svg")
    page.go_back()
    page.wait_for_function("y => Math.abs(scrollY - y) < 2", arg=before[1])
    assert page.inner_text("main") == before[0] and page.input_value("#query") == "4 < x1"


def test_a_long_counterexample_does_not_widen_the_page(visit, tmp_path, write_run):
    names, block = [f"X{k}" for k in range(135)], "#1" + "#" * 133
    changes = {"representation": "ternary", "target": "X0 = 1", "ranges": ["0..1"]}
    page = visit(report_of(write_run(tmp_path, [[(block, 50)]] * 2, names=names, **changes)))
    assert search(page, "x1 = 1") == {block} and "wrong at" in page.inner_text("#results")
    for width in (1200, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_the_contents_list_every_section_and_the_words_every_operator(visit, woods):
    page = visit(woods.report)
    links = page.locator("nav a").evaluate_all("all => all.map(a => [a.hash, a.textContent])")
    titles = "all => all.map(s => ['#' + s.id, s.querySelector('h2').textContent])"
    assert links == page.locator("section").evaluate_all(titles) and len(links) > 5
    words = " ".join(page.locator("#words dt").all_inner_texts()).lower()
    assert all(maker in words for maker in MAKERS)
    assert "Runs" not in page.locator("th").all_text_contents()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="no pdftotext on PATH")
def test_each_printed_page_of_a_run_names_its_seed(visit, many):
    pdf = visit(many).pdf(format="A4")
    text = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True)
    pages = [page for page in text.stdout.decode().split("\f") if "Peak at" in page]
    seeds = [[seed for seed in (0, 3) if f"Seed {seed}" in page] for page in pages]
    assert len(pages) >= 4 and seeds == [[0]] * (len(pages) // 2) + [[3]] * (len(pages) // 2)


def test_the_first_screen_has_the_curves_of_the_recurring_blocks(visit, tmp_path):
    page = visit(bbanalysis.study(out=tmp_path, runs=2, problems=8000, jobs=1).report)
    page.set_viewport_size({"width": 1280, "height": 900})
    box = page.locator("svg").first.bounding_box()
    assert page.locator("svg").first.locator("[id^=recurring]").count()
    assert box["y"] + box["height"] <= 900

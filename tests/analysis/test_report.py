"""The report, in a real browser."""

import shutil

import pytest

import bbanalysis

NAME = '<b id="x">$a$</b>'
X = f"`{NAME}`"


@pytest.fixture(scope="module")
def page(tmp_path_factory, write_run):
    browser_path = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if browser_path is None:
        pytest.skip("no browser on PATH")
    from playwright.sync_api import sync_playwright

    snapshots = [
        [(f"{X} > 4", 10 * k), (f"{X} > 7", 100 - 25 * k), ("X1 > 3", 9)] for k in (1, 2, 4)
    ]
    folder = tmp_path_factory.mktemp("report")
    write_run(folder, snapshots, names=(NAME, "X1"), target=f"{X} + X1 > 4", accuracy=0.7)
    report = bbanalysis.analyze(folder, formats=["svg"]).report
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        page = browser.new_page()
        page.faults = []
        page.on("console", lambda message: page.faults.append(message.text))
        page.on("pageerror", lambda error: page.faults.append(error))
        page.on("request", lambda r: r.url == report.as_uri() or page.faults.append(r.url))
        page.goto(report.as_uri())
        yield page
        browser.close()


def test_it_leads_with_the_answer(page):
    assert "1 building block" in page.locator(".answer").inner_text()
    assert page.locator("#blocks td").first.inner_text() == f"{X} > 4"
    assert "Why it is not solved" in page.inner_text("body")


def test_a_users_name_stays_text(page):
    assert page.locator("#x").count() == 0
    assert page.locator("svg text", has_text=NAME).count() >= 3


def test_a_table_sorts_by_number(page):
    finals = page.locator(".linked tbody td:last-child")
    for expected in (["40", "9", "0"], ["0", "9", "40"]):
        page.locator(".linked th", has_text="Final").click()
        assert finals.all_inner_texts() == expected


def test_hovering_lights_one_blocks_curves(page):
    row = page.locator(".linked tr.flagged")
    row.hover()
    lit = page.locator(".plots g.lit")
    assert lit.count() >= 3
    assert set(lit.evaluate_all("all => all.map(g => g.dataset.curve)")) == {
        row.get_attribute("data-curve")
    }
    page.locator("h1").hover()
    assert lit.count() == 0


def test_it_loads_nothing_and_logs_nothing(page):
    assert page.locator("svg").count() == 4
    assert page.faults == []

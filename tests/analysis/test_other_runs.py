"""Runs that were fitted to a table, and runs that are still going."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bbanalysis
import xcsgp
from bbanalysis.spaces.sums import term_in
from tests.tables.test_fitting import NAMES, mixed
from xcsgp.data.table import ExactColumns
from xcsgp.language import input_names, matches, parse, parse_formula
from xcsgp.language.spelling import name_text

RELEASED = Path(__file__).parents[1] / "formats/v2"


@pytest.mark.parametrize(
    ("condition", "canonical"),
    [
        ('c != "b" AND NOT(c = "a") AND x > 1', 'c != "a" AND c != "b" AND x > 1'),
        ('c = "a" AND c != "b"', 'c = "a"'),
        ('c = "a" AND c = "b" OR d = "x OR y"', 'd = "x OR y"'),
        ('c = "b" OR c = "a"', 'c = "a" OR c = "b"'),
        ('c != "a" OR c != "b"', "TRUE"),
        ("x IS MISSING OR NOT(x IS MISSING)", "TRUE"),
        ("x IS MISSING AND x > 1 OR x IS NOT MISSING AND NOT(x > 1)", "x <= 1"),
        ("x + y > y OR y IS MISSING AND FALSE", "x > 0 AND y IS NOT MISSING"),
        ('d >= DATE "2021-01-13" AND NOT(d < DATE "2021-02-01")', 'd >= DATE "2021-02-01"'),
        ('NOT(size < "large" OR size < "large")', 'size >= "large"'),
    ],
)
def test_categories_in_canonical_form(condition, canonical):
    assert bbanalysis.canon(condition).canonical == canonical


def test_a_fitted_table(tmp_path):
    frame = mixed(300, 0)
    frame.loc[:5, "N"] = "rare"
    frame.rename(columns={"N": "<i>risk"}).to_csv(tmp_path / "table.csv", index=False)
    table = xcsgp.read_table(tmp_path / "table.csv").table
    fit = xcsgp.fit(table, out=tmp_path / "out", search_effort=0.2)
    analysis = bbanalysis.analyze(fit.out, formats=("svg",))

    blocks, columns = analysis.blocks, ExactColumns(table.cells, table.columns)
    assert blocks["building_block"].any() and not blocks["correct"].dropna().all()
    for row in blocks[blocks["matches"] > 0].itertuples():
        if term_in(row.block):  # of a scorecard that the search kept too
            assert pd.isna(row.correct) and pd.isna(row.precision) and not row.certainty
            continue
        rows = matches(parse(row.block), columns)
        right = table.labels[rows] == row.action
        assert (row.matches, row.correct, row.correct_by) == (rows.sum(), np.all(right), "table")
        assert row.precision == pytest.approx(right.mean())
        assert row.certainty == ("on the rows" if row.correct else "proved")

    name = next(column.name for column in table.columns if column.kind == "category")
    last = bbanalysis.plot(fit.out, parts=name_text(name)).rows.query("step == 100")
    rules = analysis.runs[0].run.snapshot()
    reading = [
        name in input_names(parse(row.condition)) + input_names(parse_formula(row.formula or "0"))
        for row in rules.itertuples()
    ]
    assert last["frequency"].sum() == rules["numerosity"][reading].sum() > 0

    page = analysis.report.read_text(encoding="utf-8")
    assert "<h2>The rules</h2>" in page and "&lt;i&gt;risk" in page and NAMES[0] in page
    assert "<i>" not in page and "`<b>`" not in page


def test_a_table_that_xcs_learned_keeps_its_blocks_by_payoff(tmp_path):
    analysis = bbanalysis.analyze(RELEASED / "table", out=tmp_path, formats=(), jobs=1)
    blocks, table = analysis.blocks, analysis.runs[0].task.space.rows
    assert set(blocks["payoff"]) == {"high", "low"} and not blocks["correct"].dropna().all()
    assert len(analysis.building_blocks) and analysis.building_blocks["correct"].all()
    for row in blocks[blocks["matches"] > 0].itertuples():
        rows = matches(parse(row.block), table.exact)
        right = (table.labels[rows] == row.action) == (row.payoff == "high")
        assert (row.matches, row.correct, row.correct_by) == (rows.sum(), np.all(right), "table")
        assert row.certainty == ("on the rows" if row.correct else "proved")
    assert "N = 60 " in analysis.report.read_text("utf-8")


def test_a_batch_that_is_still_going(tmp_path):
    out = xcsgp.run("mux6", runs=3, problems=9000, snapshot_every=3000, jobs=1, out=tmp_path).out
    # Seed 1 is midway and writing; seed 2 has only just begun.
    (out / "seed-001/snapshots/000009000.csv.gz").rename(
        out / "seed-001/snapshots/.000009000.csv.gz.7.partial"
    )
    shutil.rmtree(out / "seed-002/snapshots")
    with pytest.raises(xcsgp.InputError, match=r"seed-002.*no snapshots"):
        bbanalysis.analyze(out, jobs=1, formats=())
    (out / "seed-002/metrics.csv").unlink()
    analysis = bbanalysis.analyze(out, jobs=1, formats=())
    assert [list(run.curves.index) for run in analysis.runs] == [[3000, 6000, 9000], [3000, 6000]]
    # The multiplexer has one rule for each address and each value of the bit that it names.
    needed = [
        (f"{address:02b}" + "#" * address + str(bit) + "#" * (3 - address), bit)
        for address in range(4)
        for bit in (0, 1)
    ]
    assert sorted((rule.text, rule.action) for rule in analysis.runs[0].rules.rules) == sorted(
        needed
    )

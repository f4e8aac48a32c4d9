"""Files that once gave a crash, a refusal or a wrong answer without a word."""

import csv
import gzip
import io
import shutil
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import bbanalysis
import xcsgp
from tests.databases import in_duckdb, in_postgres, in_sqlite
from xcsgp.errors import TableError
from xcsgp.language import matches, parse
from xcsgp.learners.tables.searching import likelihood_of
from xcsgp.search.material import Material

FAULTS = Path(__file__).parent / "faults"
QUICK = {"search_effort": 0.1, "jobs": 1, "report": False}


@pytest.fixture
def fit(workdir):
    return lambda file, **changes: xcsgp.fit(FAULTS / file, **QUICK | changes)


def answers(fitted, file, **options):
    return xcsgp.predict(fitted.out, file, **options)["prediction"].tolist()


def conditions(fitted):
    return [rule.condition for rule in fitted.model.rules]


def sheet(path, rows, change=lambda sheet: None):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    change(workbook.active)
    workbook.save(path)
    return path


@pytest.mark.parametrize("seed", range(8))
def test_a_table_of_categories_alone(seed, fit):
    assert conditions(fit("categories.csv", seed=seed))[-1] == "TRUE"


@pytest.mark.parametrize(
    ("file", "first_rules"),
    [
        ("p-values.csv", "p "),
        ("outlier.csv", ("x > 0.5", "x <= 0.5")),
        ("nanoseconds.csv", ("t > 1700000000000000110", "t <= 1700000000000000110")),
        ("dates.csv", ('day >= DATE "2021-01-16"', 'day < DATE "2021-01-16"')),
        ("blank-decides.csv", "lab IS MISSING"),
        ("accents.csv", "city "),
        ("tickets.csv", "age "),
        ("tiny.arff", "x "),
        ("hidden-sheet.xlsx", "x "),
    ],
)
def test_one_plain_test_is_right_on_every_row(file, first_rules, fit):
    fitted = fit(file)
    assert fitted.model.train_accuracy == 1 and fitted.model.rule_set().nodes == 4
    assert conditions(fitted)[0].startswith(first_rules)


@pytest.mark.parametrize("file", ["case.csv", "booleans.csv", "dash.csv", "sum.csv", "dates.csv"])
def test_the_exports_and_the_estimator_agree_with_predict(file, fit, postgres):
    fitted, frame = fit(file), pd.read_csv(FAULTS / file)
    expected, rules = answers(fitted, FAULTS / file), fitted.model.rule_set()
    assert fitted.model.train_accuracy > 0.9
    namespace = {}
    exec(rules.export("python"), namespace)
    assert [namespace["predict"](*row) for row in frame.iloc[:, :-1].to_numpy()] == expected
    assert xcsgp.XCSGPClassifier.load(fitted.out).predict(frame).tolist() == expected
    query = rules.export("sql")
    assert in_sqlite(query, frame) == in_sqlite(query, frame.astype(str)) == expected
    assert in_duckdb(query, FAULTS / file) == expected
    assert postgres is None or in_postgres(query, frame, postgres) == expected


def test_every_row_without_a_header_gets_an_answer(fit, workdir):
    fitted = fit("headerless.csv")
    assert answers(fitted, FAULTS / "headerless-new.csv") == ["hi", "lo", "lo", "lo", "lo"]
    for text, expected in {
        "red,big\n": ["hi"],
        "red": ["hi"],
        "blue;big;hi\n;;\nred;;\n": ["lo", None, "hi"],
        "column1\nred\n": ["hi"],
    }.items():
        (workdir / "new.csv").write_text(text)
        otherwise = fitted.model.rule_set().otherwise
        assert answers(fitted, "new.csv") == [each or otherwise for each in expected]


def test_a_row_of_empty_cells_gets_an_answer(fit, workdir):
    fitted = fit("blank-row.csv")
    otherwise = fitted.model.rule_set().otherwise
    assert answers(fitted, FAULTS / "blank-row-new.csv") == ["lo", otherwise, "hi"]
    (workdir / "one.csv").write_text("x\n1\n\n7\n")
    assert answers(fitted, "one.csv") == ["lo", otherwise, "hi"]
    new = sheet(workdir / "new.xlsx", [["z", "x"], [0, 1], [], [0, 7], [], [None]])
    assert answers(fitted, new) == ["lo", otherwise, "hi"]


def test_an_open_quote_is_an_error(workdir):
    with pytest.raises(TableError, match="line 22: a quote is left open"):
        xcsgp.read_table(FAULTS / "open-quote.csv")
    lines = [f"{x},{'lo' if x < 5 else 'hi'}" for x in range(10)]
    for changed in ({9: '9,"hi'}, {2: '2,"lo', 7: '7,"hi'}, {2: '2,"lo', 7: '7,hi"'}):
        rows = ["x,y", *(changed.get(number, line) for number, line in enumerate(lines)), ""]
        (workdir / "t.csv").write_text("\n".join(rows))
        with pytest.raises(TableError, match=f"line {min(changed) + 2}: a quote is left open"):
            xcsgp.read_table("t.csv")


def test_unknown_test_labels_are_named(fit, workdir):
    with pytest.raises(TableError, match=r"line 2.*'lo\.', 'hi\.'.*Did you mean 'lo'"):
        fit("labels.csv", test=FAULTS / "labels-test.csv")
    (workdir / "test.csv").write_text("y,x\n" + "LO,1\n" * 39 + "new,1\n")
    with pytest.warns(UserWarning, match="'new'.*count as mistakes"):
        assert fit("labels.csv", test="test.csv").test_accuracy == 39 / 40


@pytest.mark.parametrize("training", ["percent.csv", "percent.xlsx"])
def test_a_percentage_has_one_value(training, fit, workdir):
    fitted, labels = fit(training), pd.read_csv(FAULTS / "percent.csv")["y"].tolist()
    assert answers(fitted, FAULTS / "percent.csv") == labels
    assert answers(fitted, FAULTS / "percent.xlsx") == labels
    query = fitted.model.rule_set().export("sql")
    assert in_sqlite(query, pd.read_csv(FAULTS / "percent.csv")) == labels
    (workdir / "bare.csv").write_text("rate\n0.55\n" if "csv" in training else "rate\n55\n")
    with pytest.raises(TableError, match="write the percent sign"):
        answers(fitted, "bare.csv")


def test_a_doubtful_mark_in_new_rows_is_named(fit, workdir):
    fitted = fit("commas.csv")
    with pytest.raises(TableError, match=r"line 2.*'100\.125' could be decimals or thousands"):
        answers(fitted, FAULTS / "commas-new.csv")
    assert answers(fitted, FAULTS / "commas-new.csv", decimal=".") == ["lo", "lo"]
    for text in ("preis\n100,125\n900,5\n", "preis\n100.125\n900.5\n"):
        (workdir / "new.csv").write_text(text)
        assert answers(fitted, "new.csv") == ["lo", "hi"]


def test_a_workbook_is_read_as_it_is_seen(workdir):
    merged = xcsgp.read_table(FAULTS / "merged.xlsx").table
    assert not merged.gappy and merged.cells["region"][:11].tolist() != ["north"] * 11
    assert merged.cells["region"][:10].tolist() == ["north"] * 10
    assert "sheet 'data'" in xcsgp.read_table(FAULTS / "hidden-sheet.xlsx").layout

    def hide(sheet):
        sheet.parent.create_sheet("Notes", 0).append(["Made in May"])
        sheet.merge_cells("A1:C1")
        sheet.row_dimensions[4].hidden = sheet.column_dimensions["C"].hidden = True

    rows = [["Survey"], ["x", "y", "helper"], *([x, "ab"[x % 2], x] for x in range(5))]
    reading = xcsgp.read_table(sheet(workdir / "hidden.xlsx", rows, hide))
    assert (reading.table.label_name, reading.table.cells["x"].tolist()) == ("y", [0, 2, 3, 4])
    assert len(reading.notes) == 3
    with pytest.raises(TableError, match="cell B2: a formula has no saved value"):
        xcsgp.read_table(sheet(workdir / "f.xlsx", [["x", "z", "y"], [1, "=A2*2", "a"]]))


@pytest.mark.filterwarnings("error")
def test_a_workbook_without_a_default_style_is_read_in_silence(workdir):
    with zipfile.ZipFile(FAULTS / "merged.xlsx") as old, zipfile.ZipFile("t.xlsx", "w") as new:
        for name in old.namelist():
            before, _, rest = old.read(name).partition(b"<cellStyles")
            new.writestr(name, before + rest.partition(b"</cellStyles>")[2])
    with pytest.raises(UserWarning, match="default style"):
        openpyxl.load_workbook("t.xlsx")
    assert len(xcsgp.read_table("t.xlsx").table) == 40


def test_accents_are_one_category_however_they_are_stored():
    (city,) = xcsgp.read_table(FAULTS / "accents.csv").table.columns
    assert [word for word in city.categories if word.startswith("Orl")] == ["Orl\u00e9ans"]


@pytest.mark.parametrize(
    ("block", "spelt"),
    [
        ("a + b > 0.3", "a + b > 0.3"),
        ("30*a*b <= 0.05 + n/10", "300*a*b <= n + 0.5"),
        ('day < DATE "2021-01-05" OR n IS MISSING', 'day < DATE "2021-01-05" OR n IS MISSING'),
        ("p > 5/10^12", "p >= 0.00000000001"),
    ],
)
def test_a_block_is_in_the_tables_units(block, spelt):
    frame = pd.read_csv(FAULTS / "sum.csv")[:12].assign(
        n=[None, *range(11)],
        day=pd.date_range("2021-01-01", periods=12),
        p=[float(f"1e-{k}") for k in range(3, 15)],
    )
    table = xcsgp.read_table(frame, label="y").table
    objective = likelihood_of(table, np.ones(2), len(table.columns))
    material = Material(table, objective, xcsgp.Settings(blocks=[block]), np.random.default_rng(0))
    matched = np.any([rule.rows for rule in material.blocks], axis=0)
    assert (matched == matches(parse(spelt), table.exact)).all() and 0 < matched.mean() < 1


def test_sql_on_truth_values_and_codes(postgres):
    rng = np.random.default_rng(0)
    x = pd.DataFrame({"member": rng.random(200) < 0.5, "code": rng.integers(1, 5, 200)})
    y = (x["member"] & (x["code"] != 2)).tolist()
    model = xcsgp.XCSGPClassifier(search_effort=0.1).fit(x.astype({"code": "category"}), y)
    query = model.rules_.export("sql")
    for frame in (x, x.astype(float)):
        assert in_sqlite(query, frame) == in_duckdb(query, frame) == y
        assert postgres is None or in_postgres(query, frame, postgres) == y


@pytest.mark.parametrize(
    "cells",
    [
        ["2021-01-13 9:00", "2021-01-13 13:00"],
        ["2021-01-13 11:00 AM", "2021-01-13 01:00 PM"],
        ["2021-01-13 14:00:00+0530", "2021-01-13 09:00:00-05"],
        ["02 Sept 2021", "1 Oct 2021"],
        ["($1,200.00)", "$5.00"],
        ["red\t", "blue"],
    ],
)
@pytest.mark.parametrize("rows", [20, 300])
def test_sql_reads_what_the_reader_does(cells, rows, workdir, postgres):
    frame = pd.DataFrame({"x": cells * rows, "y": ["lo", "hi"] * rows})
    frame.to_csv("t.csv", index=False)
    rules = xcsgp.fit("t.csv", **QUICK).model.rule_set()
    assert in_sqlite(rules.export("sql", "sqlite"), frame) == frame["y"].tolist()
    assert in_duckdb(rules.export("sql", "duckdb"), frame) == frame["y"].tolist()
    if postgres:
        assert in_postgres(rules.export("sql", "postgres"), frame, postgres) == frame["y"].tolist()


def test_sql_on_categories_that_a_database_took_for_truth_values(workdir):
    frame = pd.DataFrame({"x": ["Yes", "No", "Unknown"] * 20, "y": ["hi", "lo", "lo"] * 20})
    frame[:2].to_csv("new.csv", index=False)
    query = xcsgp.fit(frame, **QUICK).model.rule_set().export("sql")
    assert in_duckdb(query, workdir / "new.csv") == ["hi", "lo"]


def test_sqlite_gives_no_answer_rather_than_a_wrong_one(fit):
    query = fit("dash.csv").model.rule_set().export("sql")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        in_sqlite(query, pd.DataFrame({"other": [1]}))
    assert in_sqlite(query, pd.DataFrame({"x": ["9", "1e2", "many", "10-20", "1.2.3", "+"]})) == [
        "b",
        "a",
        *[None] * 4,
    ]


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="SQLite's shell is not installed")
def test_sqlites_own_csv_import(fit):
    fitted = fit("sum.csv")
    script = f".import --csv '{FAULTS / 'sum.csv'}' inputs\n{fitted.model.rule_set().export('sql')}"
    shell = subprocess.run(["sqlite3", "-csv"], input=script, text=True, capture_output=True)
    rows = list(csv.reader(io.StringIO(shell.stdout)))
    assert len(rows) == 108 and all(label == prediction for _, _, label, prediction in rows)


@pytest.mark.parametrize("kind", ["INTEGER", "DECIMAL(18, 4)", "REAL"])
def test_duckdb_multiplies_without_overflow(kind):
    import duckdb

    x = pd.DataFrame(np.random.default_rng(0).integers(1, 10**6, (300, 4)), columns=list("abcd"))
    y = (x["a"] * x["b"] > x["c"] * x["d"]).tolist()
    model = xcsgp.XCSGPClassifier(search_effort=0.1).fit(x, y)
    with closing(duckdb.connect()) as database:
        database.from_df(x).project(f"CAST(COLUMNS(*) AS {kind})").create("inputs")
        rows = database.execute(model.rules_.export("sql", "duckdb")).fetchall()
    assert "*" in model.to_text() and [row[-1] for row in rows] == model.predict(x).tolist()


@pytest.mark.parametrize(
    "name", ["t.csv", "t.TSV.GZ", "t.parquet", "t.arff", "t.xlsx", "utf-16.txt"]
)
def test_every_format_gives_one_table(name, workdir):
    frame = pd.DataFrame(
        {
            "x": [3, None, 2.5, 9],
            "ville": ["Orléans", "Köln", None, "Köln"],
            "day": pd.to_datetime(["2021-01-02", None, "2021-03-04", "2021-05-06"]),
            "y": ["lo", "hi", "lo", "hi"],
        }
    )
    header = "@relation t\n@attribute x integer\n@attribute ville {Orléans,Köln}\n"
    header += "@attribute day date 'dd/MM/yyyy'\n@attribute y {lo,hi}\n@data\n"
    body = frame.to_csv(index=False, header=False, na_rep="?", date_format="%d/%m/%Y")
    (workdir / "t.arff").write_text(header + body, "utf-8")
    frame.to_csv("t.csv", index=False, encoding="cp1252")
    frame.to_csv("utf-16.txt", index=False, encoding="utf-16", sep="\t")
    (workdir / "t.TSV.GZ").write_bytes(gzip.compress(frame.to_csv(index=False, sep="\t").encode()))
    frame.to_parquet("t.parquet")
    frame.to_excel("t.xlsx", index=False)
    table = xcsgp.read_table(name).table
    assert [column.kind for column in table.columns] == ["decimal", "category", "date"]
    assert pd.DataFrame(table.cells).astype(frame.dtypes[:3].to_dict()).equals(frame.iloc[:, :3])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.arff", b"@relation t\n@attribute x real\n@attribute y {a}\n@data\n1,a\n2%\n", "line 6"),
        ("t.csv.gz", gzip.compress(b"x,y\n" * 999, mtime=0)[:-9], "cannot read"),
        ("t.parquet", b"x,y\n1,a\n", "not a parquet file"),
        ("t.xls", b"", "save it as xlsx"),
    ],
)
def test_a_malformed_file_is_never_a_shorter_table(name, content, message, workdir):
    (workdir / name).write_bytes(content)
    with pytest.raises(TableError, match=message):
        xcsgp.read_table(name)


def test_codes_that_are_mostly_numbers_are_left_out():
    assert "id-like" in xcsgp.read_table(FAULTS / "tickets.csv").left_out["ticket"]


def test_a_whole_number_measurement_is_a_number_to_predict():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(400), "horsepower": rng.integers(46, 140, 400)})
    table = xcsgp.read_table(frame).table
    assert table.classes == [] and table.labels.tolist() == frame["horsepower"].tolist()
    assert len(xcsgp.read_table(frame, category=["horsepower"]).table.classes) > 90
    assert len(xcsgp.read_table(frame.assign(letter=np.arange(400) % 26)).table.classes) == 26


def test_only_the_columns_that_the_rules_use_are_needed(fit, workdir):
    fitted = fit("blank-row.csv")
    (workdir / "new.csv").write_text("X\n1\n7\n")
    assert answers(fitted, "new.csv") == ["lo", "hi"]
    frame = pd.DataFrame({"x": [1, 7], "z": "nonsense"})
    assert xcsgp.XCSGPClassifier.load(fitted.out).predict(frame[["x"]]).tolist() == ["lo", "hi"]
    assert answers(fitted, frame) == ["lo", "hi"]
    namespace = {}
    exec(fitted.model.rule_set().export("python"), namespace)
    assert namespace["predict"](x=7) == "hi"
    with pytest.raises(TypeError, match="the rules use x"):
        namespace["predict"](z=7)


@pytest.mark.parametrize("row", ['TRUE,1,"1,000.0"', "TRUE;1;1.000,0"])
def test_import_reads_numbers_as_fit_does(row, workdir):
    (workdir / "rules.csv").write_text(row[4].join(["condition", "action", f"numerosity\n{row}"]))
    bbanalysis.import_populations("rules.csv", "out")
    assert xcsgp.find_runs("out")[0].snapshot()["numerosity"].tolist() == [1000]


def test_a_limit_on_a_fits_rules(xcsgp_cli):
    frame = pd.DataFrame({"x": range(80), "y": [f"c{x // 20}" for x in range(80)]})
    fitted = xcsgp.fit(xcsgp.read_table(frame, keep=["x"]), **QUICK)
    (rules,) = xcsgp_cli("rules", fitted.out, "--limit", 2, "--json")["runs"]
    assert (len(fitted.model.rules), len(rules["rules"]), rules["accuracy"]) == (4, 2, 0.5)
    assert "cut from the model's 4 rules" in rules["notes"][-1]


def test_the_analyzer_knows_dates_and_missing_cells(fit):
    for file, block in (
        ("dates.csv", 'day >= DATE "2021-01-16"'),
        ("blank-decides.csv", "lab IS MISSING"),
    ):
        analysis = bbanalysis.analyze(fit(file).out, formats=())
        assert block in set(analysis.blocks.query("correct")["block"])

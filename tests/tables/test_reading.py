"""A file as users save it gives the clean file's table, or a message that names the cause."""

import csv
import io
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xcsgp import read_table
from xcsgp.data.cells import read_date, read_number
from xcsgp.data.column import Column
from xcsgp.data.dates import read_dates
from xcsgp.data.delimited import split_any, split_plain
from xcsgp.data.numbers import read_numbers
from xcsgp.data.raw import Provenance, RawColumn
from xcsgp.errors import TableError

HEADER = ["size", "weight", "colour", "smoker", "class"]
ROWS = [
    [
        str(i % 7),
        f"{i * 1.25:.2f}",
        ["red", "dark blue", "green"][i % 3],
        ["yes", "no"][i % 2],
        "AB"[i % 5 > 1],
    ]
    for i in range(30)
]


def text(separator=",", header=HEADER, rows=ROWS, end="\n"):
    return "".join(separator.join(row) + end for row in [header, *rows] if row is not None)


def commas(rows=ROWS):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


def read(tmp_path, content, **options):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, **options)


def contents(table):
    return [column.tolist() for column in table.cells.values()], [
        table.classes[i] for i in table.labels
    ]


CLEAN = (
    [
        [float(r[0]) for r in ROWS],
        [float(r[1]) for r in ROWS],
        [r[2] for r in ROWS],
        [r[3] for r in ROWS],
    ],
    [r[4] for r in ROWS],
)
VARIANTS = {
    "clean": text(),
    "semicolons": text(";"),
    "tabs": text("\t"),
    "decimal commas": text(";", rows=commas()),
    "quoted decimal commas": text(",", rows=[[f'"{cell}"' for cell in row] for row in commas()]),
    "byte-order mark and CRLF": "\ufeff" + text(end="\r\n"),
    "CR": text(end="\r"),
    "blank rows": "\n" + text(end="\n\n,,,,\n"),
    "title": "Survey of 2024\n\n" + text(),
    "title with a comma": "Survey, 2024\n" + text(),
    "padded title": "Survey;;;;\n;;;;\n" + text(";"),
    "no-break space": text().replace("dark blue", "dark\u00a0blue", 1),
    "UTF-16": text("\t").encode("utf-16"),
    "quotes after spaces": text(", ", rows=[[f'"{cell}"' for cell in row] for row in ROWS]),
    "title of details": "Exported,2024-05-01,,,\n,Body,,Habits,\n" + text(),
    "total": text(rows=[*ROWS, ["Total", "543.75", "", "", "30"]]),
    "sep line": "sep=;\n" + text(";"),
    "spaces": text(" , "),
    "trailing separator": text(end=",\n"),
    "empty first column": "".join(f",{line}\n" for line in text().splitlines()),
    "repeated header": text(rows=[*ROWS[:9], HEADER, *ROWS[9:]]),
    "letter case": text(
        rows=[[c.upper() if i == 4 else c for c in row] for i, row in enumerate(ROWS)]
    ),
    "currency": text(rows=[[r[0], "$" + r[1], *r[2:]] for r in ROWS]),
    "row numbers": text(header=["", *HEADER], rows=[[str(i), *row] for i, row in enumerate(ROWS)]),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variants_give_the_clean_table(name, tmp_path):
    reading = read(tmp_path, VARIANTS[name])
    assert list(reading.table.cells) == HEADER[:-1]
    assert contents(reading.table) == CLEAN
    assert bool(reading.notes) == any(
        word in name for word in ("title", "sep line", "repeated", "case", "total")
    )


def test_no_header_is_noticed_and_said(tmp_path):
    reading = read(tmp_path, text(header=None))
    assert contents(reading.table) == CLEAN and "no header" in reading.layout
    words = text(header=None, rows=[row[2:] for row in ROWS])
    assert len(read(tmp_path, words).table) == 30
    assert list(read(tmp_path, words, header=True).table.cells) == ["red", "yes"]
    assert list(read(tmp_path, "colour,smoker,class\n" + words).table.cells) == ["colour", "smoker"]


def test_a_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [["A title"], [], HEADER, *([int(r[0]), float(r[1]), *r[2:]] for r in ROWS)]:
        workbook.active.append(row)
    workbook.save(tmp_path / "table.xlsx")
    assert contents(read_table(tmp_path / "table.xlsx").table) == CLEAN
    (tmp_path / "table.xlsx").write_text(text())
    with pytest.raises(TableError, match="not an xlsx"):
        read_table(tmp_path / "table.xlsx")


def test_missing_cells_labels_and_ids(tmp_path):
    rows = [[f"P{i}", str(1000 + 7 * i), str(30_000 + 997 * i), *row] for i, row in enumerate(ROWS)]
    rows[1][3], rows[2][3], rows[3][5], rows[4][7] = "?", "NA", "", ""
    content = text(header=["name", "patient_id", "income", *HEADER], rows=rows)
    reading = read(tmp_path, content)
    assert list(reading.left_out) == ["name", "patient_id"] and "on line 6" in reading.notes[0]
    assert (
        np.isnan(reading.table.cells["size"]).sum() == 2
        and reading.table.cells["colour"][3] is None
    )
    chosen = read(
        tmp_path, content, label="SMOKER", ignore=[8], keep=["patient_id"], category=["size"]
    ).table
    assert (
        chosen.label_name,
        chosen.cells["size"][0],
        "patient_id" in chosen.cells,
        "class" in chosen.cells,
    ) == ("smoker", "0", True, False)


def test_numeric_labels_are_one_class_however_spelt(tmp_path):
    table = read(tmp_path, "x,y\n1,10\n2,10.0\n3,2\n4,10\n").table
    assert (table.classes, table.labels.tolist()) == (["2", "10"], [1, 1, 0, 1])


def test_labels_that_only_look_like_one_number_stay_apart(tmp_path):
    table = read(tmp_path, "x,y\n1,3.1\n2,3.10\n3,01\n4,1\n").table
    assert table.classes == ["01", "1", "3.1", "3.10"]


def changed(row, place, cell):
    return [
        [cell if (i, j) == (row, place) else each for j, each in enumerate(r)]
        for i, r in enumerate(ROWS)
    ]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("\n,,\n", {}, "is empty"),
        (text(rows=[]), {}, "no rows"),
        (text(rows=[[*row[:4], "A"] for row in ROWS]), {}, "one class only"),
        (text(), {"regress": True}, "line 2, column 'class': 'A' is not a number"),
        (text(rows=[*ROWS[:3], ROWS[3][:4], *ROWS[4:]]), {}, "line 5: a ragged row"),
        (text(rows=[*ROWS[:3], [*ROWS[3], "x"], *ROWS[4:]]), {}, "line 5: a ragged row"),
        (text(header=None, rows=[ROWS[0][:2], *ROWS[1:]]), {}, "line 1: a ragged row"),
        (text(header=HEADER[1:]), {}, "line 1: a ragged row"),
        (text(rows=changed(5, 0, "l")), {}, "line 7, column 'size': 'l' is not a number"),
        (text(rows=changed(5, 1, "1e999")), {}, "line 7.*limit"),
        (text(rows=changed(5, 2, '"red')), {}, "line 7"),
        (text(";", rows=changed(5, 1, "6,25")), {}, "decimal comma"),
        ("x;y\n1,234;a\n2,500;b\n", {}, "line 2.*decimals or thousands"),
        ("0,1,2\n5,3,1\n2,2,0\n", {}, "--header or --no-header"),
        (text(), {"label": "clas"}, "Did you mean 'class'"),
        ("y\na\nb\na\n", {"header": True}, "no inputs"),
        (text().encode("utf-16-le"), {}, "line 1 holds a NUL"),
        ("x,y\n3%,a\n0.06,b\n9%,a\n", {}, "line 3.*write the percent sign"),
        (text(rows=changed(5, 4, "A.")), {}, "line 7.*full stop"),
        (text(rows=[[r[0], r[1] + " kg", *r[2:]] for r in ROWS]), {}, "line 2.*with a unit"),
        ("d,y\n01/02/2021,a\n03/04/2021,b\n", {}, "line 2.*day-first or month-first"),
        ("d,y\n13/02/2021,a\n14/02/2021,a\n02/15/2021,b\n", {}, "line 4.*like 31/01/2021"),
        ("d,y\n2021-02-27,a\n2021-02-28,a\n2021-02-29,b\n", {}, "line 4.*not a date"),
    ],
)
def test_a_message_names_the_cause(content, options, message, tmp_path):
    with pytest.raises(TableError, match=f"table.csv.*{message}"):
        read(tmp_path, content, **options)


@pytest.mark.parametrize(
    ("cells", "order", "second"),
    [
        ("13/01/2021|01/02/2021", None, "2021-02-01"),
        ("1/13/21|1/2/21 2:30 PM", None, "2021-01-02T14:30"),
        ("03.01.2021|01.02.2021", None, "2021-02-01"),
        ("03/01/2021|01/02/2021", "month-first", "2021-01-02"),
        ("03/01/2021|01/02/2021", "day-first", "2021-02-01"),
        ("3 JAN 2021|1 Feb 2021", None, "2021-02-01"),
        ("2021-01-03T00:00Z|2021-02-01T01:00+02:00", None, "2021-01-31T23:00"),
    ],
)
def test_the_column_settles_a_dates_format(cells, order, second, tmp_path):
    content = "day,y\n{},a\n{},b\n".format(*cells.split("|"))
    assert read(tmp_path, content, dates=order).table.cells["day"][1] == np.datetime64(second)


def filled(columns, widths, lines):
    rows = zip(lines, widths, *(column.to_pylist() for column in columns), strict=True)
    return [(line, [cell.strip() for cell in cells]) for line, width, *cells in rows if width]


@settings(max_examples=400)
@given(st.lists(st.lists(st.text('a1 ",\n\r', max_size=3), max_size=2), max_size=5))
def test_the_quick_split_agrees_with_the_csv_module(rows):
    csv.writer(quoted := io.StringIO()).writerows(rows)
    for content in ("".join(",".join(row) + "\n" for row in rows), quoted.getvalue()):
        try:
            slow = filled(*split_any("t.csv", content, ","))
        except TableError:
            with suppress(TableError):
                assert split_plain("t.csv", content.encode(), ",") is None
        else:
            quick = split_plain("t.csv", content.encode(), ",")
            assert quick is None or filled(*quick) == slow
    plain = "".join(f"a{len(row)},1\n" for row in [[], *rows])  # which it may not decline
    assert filled(*split_plain("t.csv", plain.encode(), ",")) == filled(
        *split_any("t.csv", plain, ",")
    )


@settings(max_examples=300)
@given(
    st.lists(st.text("0123456789.,e-+%n", max_size=6), min_size=1, max_size=3)
    | st.lists(
        st.from_regex(
            r"20[0-2]1-[01][0-3]-[0-3]1([T ][0-2]4(:30(:05(\.5)?)?)?Z?)?", fullmatch=True
        ),
        min_size=1,
        max_size=2,
    ),
    st.sampled_from(
        [Column(name="x"), Column(name="x", decimal=","), Column(name="x", kind="date")]
    ),
)
def test_a_whole_column_is_read_as_its_cells_are(cells, column):
    raw = RawColumn("x", pd.Series(cells, dtype="string"), np.arange(len(cells)), Provenance("t"))
    whole, one = (read_numbers, read_number) if column.holds_numbers else (read_dates, read_date)
    try:
        expected = [one(cell, **column.reading) for cell in cells]
    except ValueError:
        with pytest.raises(TableError):
            whole(raw, column)
    else:
        assert [None if c != c else c for c in whole(raw, column).tolist()] == expected


def test_many_dates_with_times_are_read_as_a_few_are(tmp_path):
    moments = pd.date_range("2021-01-01", periods=400, freq="131min").to_series()
    frame = pd.DataFrame({"t": moments.mask(np.arange(400) == 7), "y": ["a", "b"] * 200})
    cells = read(tmp_path, frame.to_csv(index=False, date_format="%m/%d/%Y %I:%M %p")).table.cells
    assert np.array_equal(cells["t"], frame["t"].to_numpy(), equal_nan=True)


def test_the_decimal_mark_settles_thousands(tmp_path):
    for mark, values in ((",", [1.234, 2.5]), (".", [1234, 2500])):
        assert (
            read(tmp_path, "x;y\n1,234;a\n2,500;b\n", decimal=mark).table.cells["x"].tolist()
            == values
        )


@pytest.mark.parametrize(
    ("name", "label", "rows", "inputs"),
    [
        ("monks-2.train", 1, 169, 6),
        ("balance-scale.data", 1, 625, 4),
        ("breast-cancer-wisconsin.data", None, 699, 9),
        ("tic-tac-toe.data", None, 958, 9),
        ("car.data", None, 1728, 6),
    ],
)
def test_public_data_loads_as_it_is(data, name, label, rows, inputs):
    table = read_table(data / name, label=label).table
    assert (len(table), len(table.cells)) == (rows, inputs)

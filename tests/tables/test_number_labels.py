"""A label that is a number is read as people write it, in training and in test rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import xcsgp
from xcsgp.data.new_rows import read_test_table
from xcsgp.errors import TableError
from xcsgp.rundir.rows import load_table, save_table

PRICES = [1000.25 + 37.5 * k * k for k in range(30)]
PLAIN = list(map(str, PRICES))


def written(labels, name="t.csv"):
    lines = ["size\tprice", *(f"{k % 7}\t{label}" for k, label in enumerate(labels))]
    Path(name).write_text("\n".join(lines) + "\n", "utf-8")
    return name


def german(number):
    return f"{number:,.2f}".translate(str.maketrans(".,", ",."))


@pytest.mark.parametrize(
    "spell", [str, "${:,.2f}".format, german, lambda x: f"{german(x)} €", "{}%".format]
)
def test_labels_as_people_write_them(spell, workdir):
    table = xcsgp.read_table(written(map(spell, PRICES))).table
    assert table.classes == [] and table.labels.tolist() == PRICES
    save_table(table, workdir / "rows.npz")
    for each in (table, load_table(workdir / "rows.npz")):
        test = read_test_table(written(map(spell, PRICES[:3]), "test.csv"), each, [])
        assert test.labels.tolist() == PRICES[:3]


def test_a_test_file_takes_the_decimal_mark_of_the_training_label(workdir):
    table = xcsgp.read_table(written(text.replace(".", ",") for text in PLAIN)).table
    for cells, expected in [(["1,125", "2,250"], [1.125, 2.25]), (["1.5", "2.250"], [1.5, 2.25])]:
        assert read_test_table(written(cells, "new.csv"), table, []).labels.tolist() == expected


@pytest.mark.parametrize("mark", ["", "NA", "-", "null", "#DIV/0!", "-999", "inf"])
def test_rows_without_a_label_are_left_out(mark, workdir):
    file = written([PLAIN[0], mark, *PLAIN[1:]])
    reading, notes = xcsgp.read_table(file, missing=["-999", "inf"]), []
    test = read_test_table(file, reading.table, notes)
    for table, said in [(reading.table, reading.notes), (test, notes)]:
        assert table.labels.tolist() == PRICES and table.cells["size"][:3].tolist() == [0, 2, 3]
        assert "without a label are left out: 1, on line 3" in said[0]


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([*PLAIN, "inf"], {}, "line 32.*this one is inf.*--missing"),
        ([*PLAIN, "-1e40"], {}, "line 32.*within"),
        ([*PLAIN, "free"], {}, "line 32.*'free' is not a number"),
        ([*PLAIN, "3,5"], {}, "line 32.*decimal comma"),
        ([f"{k},{k + 100}" for k in range(1, 30)], {}, "decimals or thousands"),
        ([f"{7 * k:05}" for k in range(30)], {}, "codes"),
        ([f"{k}e-40" for k in range(30)], {"regress": True}, "smaller unit"),
        (["2.5"] * 30, {"regress": True}, "2.5 in every row"),
        (["NA"] * 30, {"regress": True, "header": True}, "'NA' is not a number"),
        ([""] * 30, {"regress": True}, "is empty"),
        (PLAIN, {"regress": True, "category": ["price"]}, "both a number and a category"),
    ],
)
def test_a_label_that_cannot_be_fitted_is_refused(labels, options, message, workdir):
    with pytest.raises(TableError, match=message):
        xcsgp.read_table(written(labels), **options)


@pytest.mark.parametrize("dtype", [int, "Int64", float, np.float32, str, "category"])
def test_few_numbers_are_classes_unless_a_number_is_asked_for(dtype):
    grades = np.arange(60) % 6 + 3
    frame = pd.DataFrame({"x": np.arange(60) % 7, "grade": pd.Series(grades).astype(dtype)})
    assert len(xcsgp.read_table(frame).table.classes) == 6
    for options in ({"regress": True}, {"number": ["grade"]}):
        table = xcsgp.read_table(frame, **options).table
        assert table.classes == [] and table.labels.tolist() == grades.tolist()


@pytest.mark.parametrize("options", [{}, {"regress": True}])
@pytest.mark.parametrize("code", ["-999", "-999.00", "9999", "-99.9"])
def test_a_label_of_nines_far_from_the_others_is_unknown(code, options, workdir):
    file = written([*range(30, 60), code, code])
    reading = xcsgp.read_table(file, **options)
    assert "repeats far outside the other values, and counts as missing" in reading.notes[0]
    for table in (reading.table, read_test_table(file, reading.table, [])):
        assert table.labels.tolist() == [*range(30, 60)]
    assert xcsgp.read_table(file, number="price").table.labels[-1] == float(code)


def test_a_stray_code_and_a_test_files_own_are_unknown_too(workdir):
    table = xcsgp.read_table(written([*range(30, 60), -999, -999, 9999])).table
    assert table.labels.tolist() == [*range(30, 60)]
    test = read_test_table(written([*range(40, 50), 999, 999]), table, [])
    assert test.labels.tolist() == [*range(40, 50)]


def test_among_prices_nines_are_a_price(workdir):
    prices = [f"{whole}.99" for whole in range(4, 15)] * 2 + ["99.99"] * 5
    assert xcsgp.read_table(written(prices)).table.labels.tolist() == list(map(float, prices))


def test_a_suspect_label_gets_a_note(workdir):
    reading = xcsgp.read_table(written([*range(300, 330), 0, 0]))
    (note,) = reading.notes
    assert "0 repeats far outside" in note and len(reading.table) == 32
    (note,) = xcsgp.read_table(written(range(1, 41))).notes
    assert "id-like" in note


def test_subjects_and_times_show_in_numbers_too():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "patient": np.arange(400) // 10,
            "day": pd.date_range("2021-01-01", periods=400),
            "x": rng.normal(size=400),
        }
    )
    noise = rng.normal(size=400)
    for columns, label, expected in [
        (["patient", "x"], rng.normal(size=40)[frame["patient"]] + noise, ("patient", None)),
        (["day", "x"], rng.normal(size=400).cumsum() + noise, (None, "day")),
        (["patient", "day", "x"], np.exp(3 * noise), (None, None)),
    ]:
        assert xcsgp.read_table(frame[columns].assign(y=label)).table.dependence[:2] == expected

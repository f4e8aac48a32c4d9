"""What leaves the machine holds no value of a cell, unless a rule names it."""

import html
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import xcsgp
from xcsgp.fitting.report import write_report
from xcsgp.rundir.rows import load_table

FORMATS = Path(__file__).parents[1] / "formats"
QUICK = {"search_effort": 0.1}


def planted(seed, rows=300):
    """Return a table, and texts that each stand in one cell or a few of every kind of column."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.integers(20, 80, rows),
            "dose": rng.normal(50, 10, rows).round(1),
            "share": [f"{each}%" for each in rng.integers(60, size=rows)],
            "site": rng.choice(["north", "south", "east", "west"], rows),
            "zip": rng.choice(["02139", "07030", "10027"], rows),
            "day": pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(300, size=rows), "D"),
            "email": [f"someone{k}@example.org" for k in range(rows)],
            "w": rng.integers(1, 4, rows),
        }
    )
    tests = [
        frame["age"] > 50,
        frame["dose"] > 45,
        frame["share"].str[:-1].astype(int) > 20,
        frame["site"].isin(["north", "east"]),
        frame["zip"] != "10027",
        frame["day"] > "2021-04-01",
    ]
    labels = (tests[seed % 6] & tests[(seed + 3) % 6]) ^ (rng.random(rows) < 0.05)
    frame = frame.astype(str)
    secrets = {
        "age": ["73519", "-8642", "-8642"],
        "dose": ["731.8642", "0.13579"],
        "share": ["97.531%"],
        "site": ["Tiny-Village", "TINY-VILLAGE", "hamlet"],
        "zip": ["04863"],
        "day": ["1987-06-05", "2043-11-29"],
        "w": ["3.14159"],
    }
    for name, values in secrets.items():
        frame.loc[rng.permutation(rows)[: len(values)], name] = values
    texts = {value.strip("-0%").lower() for values in secrets.values() for value in values}
    return frame.assign(y=np.where(labels, "high", "low")), {*texts, "example.org"}


def leaked(text, secrets, rules):
    named = " ".join(rule.condition + getattr(rule, "formula", "") for rule in rules).lower()
    text = re.sub(r'\s(d|x|y|transform|points)="[^"]*"', "", html.unescape(text)).lower()
    # Within a longer number, such as a probability, a few digits are a coincidence.
    found = (s for s in secrets if re.search(rf"(?<![0-9.])0?{re.escape(s)}(?![0-9])", text))
    return {secret for secret in found if secret not in named}


def all_rules(model):
    return [rule for each in model.lists for rule in each.rules]


@pytest.mark.parametrize("seed", range(6))
def test_no_planted_value_leaves_unless_a_rule_names_it(seed, workdir):
    frame, secrets = planted(seed)
    frame.to_csv("t.csv", index=False)
    assert leaked(Path("t.csv").read_text(), secrets, []) == secrets
    fit = xcsgp.fit("t.csv", weight="w", folds=2, jobs=1, **QUICK)
    assert len(fit.model.rules) > 1
    for path in (fit.out / "seed-000/model.json", fit.report):
        assert not leaked(path.read_text("utf-8"), secrets, all_rules(fit.model)), path
    for form in ("text", "python", "sql", "latex"):
        assert not leaked(fit.model.rule_set().export(form), secrets, fit.model.rules), form

    model = xcsgp.XCSGPClassifier(**QUICK).fit(frame.drop(columns="y"), frame["y"])
    model.save("model.json")
    for text in (Path("model.json").read_text(), pickle.dumps(model).decode("latin-1")):
        assert not leaked(text, secrets, all_rules(model.model_))


@pytest.mark.parametrize("seed", range(2))
def test_no_planted_value_leaves_with_a_formula(seed, workdir):
    frame, secrets = planted(seed)
    dose, noise = (
        frame["dose"].astype(float).clip(20, 80),
        np.random.default_rng(0).normal(size=300),
    )
    frame["y"] = (3 * dose + 20 * (frame["site"] == "north") + noise).round(3)
    frame.loc[:1, "y"] = 246.813, 13.579
    fit = xcsgp.fit(frame, weight="w", folds=2, report=False, jobs=1, **QUICK)
    assert "dose" in fit.model.rules[-1].formula
    write_report(workdir / "report.html", fit.model, fit.record, load_table(fit.out / "rows.npz"))
    for path in (fit.out / "seed-000/model.json", workdir / "report.html"):
        text = path.read_text("utf-8")
        assert not leaked(text, {*secrets, "246.813", "13.579"}, all_rules(fit.model)), path


def test_an_old_model_is_saved_and_exported_without_its_other_values(tmp_path):
    old = shutil.copy(FORMATS / "v1/table/seed-000/model.json", tmp_path)
    assert "blue" in Path(old).read_text()
    model = xcsgp.Model.load(old)
    model.save(tmp_path / "new.json")
    for text in ((tmp_path / "new.json").read_text(), model.rule_set().export("python")):
        assert "red" in text and "blue" not in text

"""Regressions and scorecards that are written by hand, so that tests need no search."""

import re

import numpy as np
import pandas as pd

import xcsgp
from xcsgp.fitting.report import write_report
from xcsgp.fitting.trials import figures_of
from xcsgp.language import to_text
from xcsgp.rules.models import ClassModel, ClassRule, FormulaRule, NumberModel, Odds
from xcsgp.rundir.fit_record import FitRecord, Scope


def people(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": rng.integers(18, 65, rows),
            "body mass": rng.uniform(18, 42, rows).round(1),
            "smoker": rng.choice(["yes", "no"], rows, p=[0.3, 0.7]),
            "region": rng.choice(["north", "south", "east"], rows),
        }
    )


def about(table):
    known = {"age": (40, (10, 70)), "body mass": (30, (15, 45))}
    columns = [
        c.model_copy(update=dict(zip(("usual", "span"), known.get(c.name, ()), strict=False)))
        for c in table.columns
    ]
    return {"seed": 0, "label": table.label_name, "source": table.source, "columns": columns}


def regression(*rules, interval=(-2, 3), is_relative=False):
    """Return a model of `charges`, from pairs of a condition and a formula."""
    fields = about(xcsgp.read_table(people().assign(charges=[0, 1] * 200)).table)
    if any("log(`body mass`)" in formula for _, formula in rules):
        fields["columns"][1] = fields["columns"][1].model_copy(update={"is_logged": True})
    figures = {"rows": 400 // len(rules), "share": 1 / len(rules), "mean_error": 1.5}
    saved = [
        FormulaRule(condition=c, formula=f, interval=interval, is_relative=is_relative, **figures)
        for c, f in rules
    ]
    return NumberModel(rules=saved, train_r2=0.9, span=(0, 500), **fields)


def scorecard(scores, shifts=None, operator=">", table=None):
    """Return a model of `risk`, from each class's score. The rules are in that order."""
    if table is None:
        table = xcsgp.read_table(people().assign(risk=np.resize(list(scores), 400))).table
    texts = [scores[name] for name in table.classes]
    odds = Odds(
        scores=texts, shifts=shifts or [0] * len(texts), doubling=2, first_wins=operator == ">="
    )
    odds = odds.spanning(table.exact, len(table))
    rules = odds.rule_list(map(table.classes.index, scores))
    places = rules.deciding(table.exact, len(table))
    saved = [
        ClassRule(
            condition=to_text(condition),
            action=head,
            counts=np.bincount(table.labels[places == k], minlength=len(texts)).tolist(),
        )
        for k, (condition, head) in enumerate(rules)
    ]
    return ClassModel(classes=table.classes, rules=saved, odds=odds, **about(table))


def numbers_and_words(lines):
    """Count what a reader sees in some printed lines, without the product's parser."""
    text = re.sub(r"`[^`]*`", "name", "\n".join(lines))
    return len(re.findall(r'"[^"]*"|(?<![\w.])\d+(?:\.\d+)?', text))


def report_of(model, table, folder, tried=None):
    figures = figures_of([model], table, [], Scope(split="test"))
    record = FitRecord(file="t.csv", problems=1, tested_on="some rows", held_out=figures)
    write_report(folder / "report.html", model, record, table, tried)
    return folder / "report.html"

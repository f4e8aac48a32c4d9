"""One offline page about a fit. It holds no value of a cell that the rules on it do not name."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from xcsgp.data.table import Table
from xcsgp.errors import InputError
from xcsgp.fitting.report.curves import effect_svgs, key_of, miss_svgs, risk_svg
from xcsgp.fitting.report.dots import FEWEST_TO_DRAW, Floats, distinct_rows
from xcsgp.fitting.report.drawing import comparison_svgs, front_svg
from xcsgp.fitting.report.effects import Effect, Sums, effects_of, sums_of_card, sums_of_rule
from xcsgp.fitting.report.misses import estimates_of, misses_of, seen_shares
from xcsgp.fitting.report.pictures import FEWEST_ROWS, pictures_of
from xcsgp.fitting.report.words import Line, Scores, clauses, line_of
from xcsgp.fitting.verdict import r2_text, verdict, why_chosen
from xcsgp.language import to_text
from xcsgp.language.sums import addends
from xcsgp.pages import render_page
from xcsgp.plain_text import amount
from xcsgp.rules import RuleSet
from xcsgp.rules.exports.databases import DATABASES
from xcsgp.rules.models import ClassModel, Model, NumberModel
from xcsgp.rules.printing import first_wins, float_text
from xcsgp.rules.risks import Risks, risks_of
from xcsgp.rules.scores import named_scores
from xcsgp.rules.terms import Terms
from xcsgp.rundir import write_atomically
from xcsgp.rundir.fit_record import FitRecord

DRAWN_RULES, DRAWN_COLUMNS = 10, 24
_FORMS = {"python": "Python", "sql": "SQL", "latex": "LaTeX", "text": "Text"}
_DATABASE_NAMES = {"sqlite": "SQLite", "duckdb": "DuckDB", "postgres": "PostgreSQL"}


class Worded(NamedTuple):
    """A model with its rules in plain words."""

    model: Model
    rule_set: RuleSet
    kind: Literal["rules", "scorecard", "formulas"]
    scores: Scores
    clauses: list[list[str]]
    sums: dict[int, list[Line]]
    """The terms of each rule's formula, or of each class's points."""
    risks: Risks | None = None

    @classmethod
    def of(cls, model: Model) -> "Worded":
        rule_set, rules = model.rule_set(), model.rule_list
        if (odds := rule_set.odds) is not None:
            sums = {k: list(map(line_of, addends(odds.sums[k]))) for k in odds.listed(rules)}
            risks = risks_of(odds, rule_set.answers)
            names = {odds.sums[k]: "the total" for k in sums}
            worded = [clauses(c, names) for c, _ in rules if odds.lone is not None]
            return cls(model, rule_set, "scorecard", {}, worded, sums, risks)
        scores = named_scores(rules, model.columns, least_uses=1)
        worded = [clauses(condition, scores) for condition in model.conditions]
        sums = {k: list(map(line_of, Terms.of(f).addends)) for k, f in enumerate(rules.formulas)}
        return cls(model, rule_set, "formulas" if sums else "rules", scores, worded, sums)


class Sheet(NamedTuple):
    """The pictures of one rule's formula, or of a scorecard."""

    number: int
    sums: Sums
    effects: list[Effect]
    svgs: list[str]
    left_out: int


def write_report(
    path: Path, model: Model, record: FitRecord, table: Table, tried: Floats | None = None
) -> None:
    """`tried` has each held-out row's predicted number, its label, and its interval's two ends."""
    table = table.filled({c.name: c.missing for c in model.columns if isinstance(c.missing, float)})
    chosen, front = Worded.of(model), model.front_rows()
    exports, refusals = _exports(chosen.rule_set)
    page = render_page(
        __name__,
        {"text": to_text, "amount": amount, "r2": r2_text, "exactly": float_text, "colour": key_of},
        model=model,
        record=record,
        table=table,
        chosen=chosen,
        verdict=verdict(model, record),
        why_chosen=why_chosen(model, record.held_out),
        first_wins=first_wins,
        front=front,
        front_svg=front_svg(front) if len(front) > 1 else None,
        others={r["model"]: Worded.of(model.choose(r["model"])) for r in front if not r["chosen"]},
        drawn=_drawn(model, table, tried),
        fewest_rows=FEWEST_ROWS,
        weightless=int((table.row_weights == 0).sum()),
        exports=exports,
        refusals=refusals,
    )
    write_atomically(path, page)


def _drawn(model: Model, table: Table, tried: Floats | None) -> dict[str, Any]:
    """Return the pictures that this kind of model has, and what their captions need."""
    if isinstance(model, ClassModel) and model.odds is None:
        pictures = pictures_of(model, table, DRAWN_RULES)
        return {"pictures": pictures, "svgs": comparison_svgs(pictures)}
    if len(rows := distinct_rows(table)) < FEWEST_TO_DRAW:
        return {}
    if isinstance(model, ClassModel) and model.odds:
        name = str(model.classes[model.odds.lone or 0])
        risk = risk_svg(model.odds, seen_shares(model, rows), name)
        return {"risk": risk, "sheets": _sheets(model, [sums_of_card(model, rows)])}
    assert isinstance(model, NumberModel)
    places = range(len(model.rules))[:DRAWN_RULES]
    drawn = {"sheets": _sheets(model, [sums_of_rule(model, place, rows) for place in places])}
    if tried is not None and len(rows) < np.count_nonzero(table.row_weights):
        tried = np.unique(tried, axis=0)  # the table has copies
    is_held_out = tried is not None and len(tried) >= FEWEST_TO_DRAW
    estimates = tried if tried is not None and is_held_out else estimates_of(model, rows)
    if len(estimates := estimates[np.isfinite(estimates).all(axis=1)]) < FEWEST_TO_DRAW:
        return drawn
    misses = misses_of(estimates, all(rule.is_relative for rule in model.rules))
    svgs = miss_svgs(misses, model.label)
    return drawn | {"misses": misses, "miss_svgs": svgs, "is_held_out": is_held_out}


def _sheets(model: Model, every: list[Sums]) -> list[Sheet]:
    sheets = []
    for number, sums in enumerate(every, 1):
        effects = effects_of(sums, model.columns) if len(sums.rows) >= FEWEST_TO_DRAW else []
        if shown := effects[: max(3, DRAWN_COLUMNS // len(every))]:
            svgs = effect_svgs(shown, sums, model.label, number)
            sheets.append(Sheet(number, sums, shown, svgs, len(effects) - len(shown)))
    return sheets


def _exports(rule_set: RuleSet) -> tuple[dict[str, str], dict[str, str]]:
    """Return by title the code of each export, and why the others cannot be written."""
    exports, refusals = {}, {}
    is_zoned = any(column.zoned for column in rule_set.inputs)
    for form, title in _FORMS.items():
        for dialect in DATABASES if form == "sql" and is_zoned else [None]:
            heading = f"{title} for {_DATABASE_NAMES[dialect]}" if dialect else title
            try:
                exports[heading] = rule_set.export(form, dialect)
            except InputError as error:
                refusals[title] = str(error)
    return exports, refusals

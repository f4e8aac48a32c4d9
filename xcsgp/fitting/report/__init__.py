"""One offline page about a fit. It holds no value of a cell that the rules on it do not name."""

from pathlib import Path
from typing import NamedTuple

from xcsgp.data.table import Table
from xcsgp.errors import InputError
from xcsgp.fitting.report.drawing import comparison_svgs, front_svg
from xcsgp.fitting.report.pictures import FEWEST_ROWS, pictures_of
from xcsgp.fitting.report.words import Scores, clause
from xcsgp.fitting.verdict import verdict, why_chosen
from xcsgp.language import to_text
from xcsgp.language.syntax import comparisons_in
from xcsgp.pages import render_page
from xcsgp.plain_text import amount
from xcsgp.rules import RuleSet
from xcsgp.rules.exports.databases import DATABASES
from xcsgp.rules.models import ClassModel
from xcsgp.rules.scores import named_scores
from xcsgp.rundir import write_atomically
from xcsgp.rundir.fit_record import FitRecord

DRAWN_RULES = 10
_FORMS = {"python": "Python", "sql": "SQL", "latex": "LaTeX", "text": "Text"}
_DATABASE_NAMES = {"sqlite": "SQLite", "duckdb": "DuckDB", "postgres": "PostgreSQL"}


class Worded(NamedTuple):
    """A model with its rules in plain words."""

    model: ClassModel
    rule_set: RuleSet
    scores: Scores
    clauses: list[list[str]]

    @classmethod
    def of(cls, model: ClassModel) -> "Worded":
        scores = named_scores(model.rule_list, model.columns, least_uses=1)
        clauses = [[clause(part, scores) for part in comparisons_in(c)] for c in model.conditions]
        return cls(model, model.rule_set(), scores, clauses)


def write_report(path: Path, model: ClassModel, record: FitRecord, table: Table) -> None:
    chosen, front = Worded.of(model), model.front_rows()
    pictures = pictures_of(model, table, DRAWN_RULES)
    exports, refusals = _exports(chosen.rule_set)
    page = render_page(
        __name__,
        {"text": to_text, "amount": amount},
        model=model,
        record=record,
        table=table,
        chosen=chosen,
        verdict=verdict(model, record),
        why_chosen=why_chosen(model),
        front=front,
        front_svg=front_svg(front) if len(front) > 1 else None,
        others={r["model"]: Worded.of(model.choose(r["model"])) for r in front if not r["chosen"]},
        pictures=pictures,
        svgs=comparison_svgs(pictures),
        fewest_rows=FEWEST_ROWS,
        weightless=int((table.row_weights == 0).sum()),
        exports=exports,
        refusals=refusals,
    )
    write_atomically(path, page)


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

"""One offline page about a fit. Users' text is escaped by the template engine."""

from pathlib import Path

from xcsgp import __version__
from xcsgp.data.table import Table
from xcsgp.errors import InputError
from xcsgp.fitting.problem import sampled
from xcsgp.fitting.report.pictures import front_chart, panels
from xcsgp.fitting.report.words import clause
from xcsgp.fitting.verdict import verdict
from xcsgp.language import to_text
from xcsgp.language.syntax import comparisons_in
from xcsgp.pages import templates_of
from xcsgp.rules import RuleSet
from xcsgp.rules.model import Model
from xcsgp.rules.scores import named_scores
from xcsgp.rundir import write_atomically
from xcsgp.rundir.fit_record import FitRecord

DRAWN_ROWS = 5000
EXPORTS = {"python": "Python", "sql": "SQL", "latex": "LaTeX", "text": "Text"}


def write_report(path: Path, model: Model, record: FitRecord, table: Table) -> None:
    environment = templates_of(__name__)
    environment.filters |= {"text": to_text, "amount": _amount}
    scores = named_scores(rule_set := model.rule_set(), least_uses=1)
    drawn = table.take(sampled(table.labels, DRAWN_ROWS, model.seed))
    page = environment.get_template("report.html").render(
        model=model,
        record=record,
        rule_set=rule_set,
        verdict=verdict(model, record),
        clauses=[[clause(part, scores) for part in comparisons_in(c)] for c in model.conditions],
        scores=scores,
        panels=panels(model, drawn, scores),
        rows=len(table),
        drawn_rows=len(drawn),
        chart=front_chart(model),
        exports={title: _export(rule_set, form) for form, title in EXPORTS.items()},
        version=__version__,
    )
    write_atomically(path, page)


def _amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _export(rule_set: RuleSet, form: str) -> str:
    try:
        return rule_set.export(form)
    except InputError as error:  # such as SQL that needs a dialect
        return str(error)

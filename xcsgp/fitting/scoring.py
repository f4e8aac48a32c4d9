"""`score`: from rules that a person has written to their figures on a table, and to a model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xcsgp.data.table import Table
from xcsgp.data.text import read_text
from xcsgp.errors import RunFolderError
from xcsgp.fitting.folds import folds_of, split_of
from xcsgp.fitting.matching import matched
from xcsgp.fitting.number_scores import FARTHEST
from xcsgp.fitting.report import write_report
from xcsgp.fitting.scope import scope_of_folds
from xcsgp.fitting.trials import figures_of, settings_for
from xcsgp.fitting.verdict import figure_lines, verdict
from xcsgp.language import to_text
from xcsgp.language.syntax import Call, Input, calculated_inputs, walk
from xcsgp.learners.tables.given import model_of, never_refitted
from xcsgp.learners.tables.options import FitOptions
from xcsgp.rules import RuleList
from xcsgp.rules.formulas import FormulaCells
from xcsgp.rules.models import Model
from xcsgp.rules.written import Written, read_rules
from xcsgp.rundir.fit_record import FitRecord, HeldOut, NumberHeldOut, Scope
from xcsgp.rundir.schema import MODEL_FILE, REPORT_FILE
from xcsgp.rundir.writer import claim_folder

_FORM_WAS_GIVEN = (
    "Each fold started from the rules as written, and fitted only their numbers again. If the "
    "rules were made on this table, the figure is too good."
)


@dataclass(frozen=True)
class Scored:
    model: Model
    table: Table
    record: FitRecord
    """Its `held_out` figures are those of refitting in folds."""
    on_the_table: HeldOut | NumberHeldOut
    is_refitted: bool
    notes: list[str]

    @property
    def lines(self) -> list[str]:
        """Say how the rules do, and which rows that speaks for."""
        if self.record.held_out is not None:
            return verdict(self.model, self.record)
        figures = self.on_the_table
        rows = "training rows" if self.is_refitted else "scored rows"
        return figure_lines(
            self.model, figures, _rows(figures, f"in {self.record.file}"), rows=rows
        )

    def as_json(self) -> dict[str, Any]:
        rules, held_out = self.model.rule_set().as_json(), self.record.held_out
        return {
            "label": self.model.label,
            "refitted": self.is_refitted,
            "figures": self.on_the_table.model_dump(),
            "held_out": held_out and held_out.model_dump(),
            **{name: rules[name] for name in ("size", "rules", "scorecard") if name in rules},
            "text": str(self.model.rule_set()),
            "notes": self.notes + rules["notes"],
        }

    def save(self, out: Path, report: bool) -> None:
        """Write the model to a new folder, with its record and its report."""
        for taken in filter(Path.exists, (out / MODEL_FILE, out / REPORT_FILE)):
            raise RunFolderError(
                f"{taken} is in the way, and is never overwritten; name a new folder"
            )
        folder = claim_folder(out, "score")
        if report:
            write_report(folder / REPORT_FILE, self.model, self.record, self.table)
        self.model.save(folder / MODEL_FILE)
        self.record.save(folder)


def score(
    rules_file: Path,
    file: Path,
    reading_options: dict[str, Any],
    options: FitOptions,
    refit: bool = False,
    seed: int = 0,
) -> Scored:
    """Try written rules on a table. With `refit`, fit their numbers, and test that in folds."""
    written = read_rules(read_text(rules_file), rules_file.name)
    if written.scores and written.doubling is None and not refit:
        raise written.scores[0].at.error(
            "points need a line like ODDS DOUBLE EVERY 2 POINTS, unless they are refitted"
        )
    rules, odds, reading = matched(written, file, reading_options)
    table = reading.table
    settings_for(table, {"seed": seed}, options)
    folds = folds_of(table, options.folds, seed) if refit else []
    _check_values(rules, table, written)

    def model_on(rows: Table) -> Model:
        return model_of(rules, rows, options, refit, odds).model_copy(update={"seed": seed})

    model, held_out = model_on(table), None
    others = "".join(f", and so was {to_text(p)}" for p in never_refitted(rules, odds))
    kept = f"Any number inside a test's brackets or a term's function was kept as written{others}."
    if folds:
        scope = scope_of_folds(table, split_of(table, options.folds, folds), True)
        scope.remarks += [_FORM_WAS_GIVEN, kept]
        held_out = figures_of(
            [model_on(table.take(f.training)) for f in folds], table, folds, scope
        )
    record = FitRecord(
        file=file.name,
        rules_file=rules_file.name,
        problems=0,
        held_out=held_out,
        tested_on=held_out and _rows(held_out, f"in {len(folds)} folds"),
        test_accuracy=getattr(held_out, "accuracy", None),
        test_r2=getattr(held_out, "r2", None),
    )
    scope = Scope(remarks=[_caveat(table, refit, odds is not None), *[kept] * refit])
    return Scored(model, table, record, figures_of([model], table, [], scope), refit, reading.notes)


def _check_values(rules: RuleList, table: Table, written: Written) -> None:
    """Refuse a formula without a value on some row, such as log(x - 5) where x is 3."""
    parts = {part for formula in rules.formulas for part in walk(formula)}
    columns = [
        c.model_copy(update={"is_logged": c.is_logged or Call("log", Input(c.name)) in parts})
        for c in table.columns
    ]
    cells = FormulaCells(table.cells, columns, len(table))
    places = rules.deciding_by(cells.holds)
    for place, formula in enumerate(rules.formulas):
        for name in calculated_inputs(formula):
            if (c := cells.records[name]).is_logged and c.usual is not None and c.usual <= 0:
                raise written.rules[place].at.error(
                    f"a missing {name} counts as {c.usual:g}, which has no logarithm"
                )
        is_empty = (places == place) & ~(abs(cells.values(formula)) <= FARTHEST)
        for name in calculated_inputs(formula):
            is_empty &= ~cells.gaps(name)
        if count := int(is_empty.sum()):
            raise written.rules[place].at.error(
                f"the formula has no value on {count:,} of the rows. A logarithm needs more than "
                f"0, as in log(max(x, 1)), a root 0 or more, and no value may pass {FARTHEST:g}"
            )


def _caveat(table: Table, refit: bool, has_points: bool) -> str:
    if refit:
        return "The numbers were fitted to these rows, so the figure says nothing of new rows."
    own = "The rules' chances" if table.classes else "The intervals"
    fitted = f" {own} are taken from these rows." * (not has_points)
    return f"It holds for new rows only if the rules were made without this table.{fitted}"


def _rows(figures: HeldOut | NumberHeldOut, where: str) -> str:
    return f"{figures.rows:,} rows {where}" + ", by their weights" * figures.is_weighted

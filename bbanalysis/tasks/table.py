"""A fit to a table, whose blocks are judged on the training rows."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bbanalysis.spaces.space import LOW
from bbanalysis.spaces.sums import SumSpace
from bbanalysis.tasks.task import Language, Measure, Outcome, TaskView
from xcsgp.data.table import ExactColumns, Table
from xcsgp.errors import DomainError, did_you_mean
from xcsgp.language import input_names
from xcsgp.language.syntax import Expression, calculated_inputs
from xcsgp.plain_text import amount, percent
from xcsgp.rules import RuleSet
from xcsgp.rules.formulas import FormulaCells
from xcsgp.rundir import Run
from xcsgp.rundir.fit_record import FitRecord, NumberHeldOut
from xcsgp.rundir.rows import load_table
from xcsgp.rundir.schema import ROWS_FILE


class TableSpace(SumSpace):
    """Every row is evaluated, but what holds on them may fail on the next row."""

    certainty, correct_by = "on the rows", "table"

    def __init__(self, rows: Table) -> None:
        super().__init__(ExactColumns(rows.cells, rows.columns), len(rows))
        self.rows, self.gappy = rows, rows.gappy
        if rows.classes:
            self.levels = np.uint8(1) * (np.arange(len(rows.classes))[:, None] == rows.labels)
        self.whole_columns = [
            column.name
            for column in rows.columns
            if column.kind == "integer" and not float(column.missing or 0) % 1
        ]

    def values(self, term: Expression) -> NDArray[np.float64]:
        cells = self._cells
        for name in input_names(term):
            if name not in cells.records:
                raise DomainError(f"unknown input '{name}'.{did_you_mean(name, cells.records)}")
            if name in calculated_inputs(term) and not cells.records[name].holds_numbers:
                raise DomainError(f"'{name}' holds no numbers, so a term can only test it")
        return np.nan_to_num(cells.values(term), posinf=0, neginf=0)

    @cached_property
    def _cells(self) -> FormulaCells:
        return FormulaCells(self.rows.cells, self.rows.columns, self.size)

    def table(self, bits: int) -> pd.DataFrame:
        return pd.DataFrame(self.rows.cells, 1 + np.arange(self.size))[self.flags(bits)]

    def describe(self, row: int) -> str:
        return f"row {row + 1}"


class OfATable(TaskView):
    points = "training rows"
    point_meaning = "One value for each input; here, a row of the table."
    introduction = (
        "Apart from the rules, this page describes the population that they were drawn from."
    )
    unproved, unproved_note = "on the training rows", "holds on the training rows"
    covered, coverage_title = "of the rows covered", "Training rows covered (%)"
    mistakes_title, mistaken = "Where the population errs", "The population"
    rule_heads = "Answer", "Training rows that it answers", "Right on those"
    measure = Measure("Population on training rows (%)", "accuracy")

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        assert run.info.table is not None
        self.table, self.folder = run.info.table, run.path.resolve().parent
        self.title, self.space_file = f"the rules for {self.table.label}", self.folder / ROWS_FILE
        if self.keeps_lists:
            self.unit = "steps of the search"
            self.measure = Measure("Accuracy on training rows (%)", "accuracy")
            self.step_meanings = [("Step", "One of the equal shares of the search's work.")]
        if self.info.fits_numbers:
            self.measure = Measure("Mean error on training rows", "mean_error")

    @cached_property
    def record(self) -> FitRecord | None:
        return FitRecord.find(self.folder)

    @cached_property
    def space(self) -> TableSpace:
        return TableSpace(load_table(self.folder / ROWS_FILE, self.table.columns))

    def group_meaning(self, action: int, payoff: str) -> str:
        name = self.info.action_name(action)
        return f"where {self.table.label} is {'not ' * (payoff == LOW)}{name}"

    def basis(self) -> str:
        return (
            "A block is correct if it is right on each training row that it matches. "
            "That says nothing certain of other rows."
        )

    def performance(self, runs: Sequence[Outcome]) -> list[str]:
        if (rules := runs[0].rules) is None:
            return ["The fit has not ended, and has no rules yet."]
        if self.info.fits_numbers:
            return self._errors(rules, runs[0].curves.index[-1])
        training = f"{percent(rules.accuracy)} of {rules.checked_on}"
        record, end = self.record, runs[0].curves.index[-1]
        if record is None or record.test_accuracy is None or record.problems != end:
            return [
                f"The rules are right on {training}.",
                "They were not tested on other rows; `xcsgp fit` does that.",
            ]
        held_out = f"{percent(record.test_accuracy)} of held-out rows ({record.tested_on})"
        if record.population is None:
            return [f"The rules are right on {held_out}, and on {training}."]
        return [
            f"The population is right on {percent(record.population.accuracy)} of held-out rows "
            f"({record.tested_on}).",
            f"The rules drawn from it are right on {percent(record.test_accuracy)} of those, "
            f"and on {training}.",
        ]

    def _errors(self, rules: RuleSet, end: int) -> list[str]:
        training = f"{amount(rules.mean_error or 0, 3)} on {rules.checked_on}"
        record = self.record
        if not record or record.problems != end or not isinstance(record.held_out, NumberHeldOut):
            return [f"The model's mean error is {training}.", "It was not tested on other rows."]
        return [
            f"The model's R² is {record.held_out.r2:.3f} on held-out rows ({record.tested_on}).",
            f"Its mean error is {amount(record.held_out.mean_error, 3)} there, and {training}.",
        ]

    def folds(self) -> tuple[int, Mapping[str, int]]:
        if (record := self.record) is None:
            return super().folds()
        return record.folds, record.recurring | record.recurring_terms

    def facts(self) -> dict[str, str]:
        record = self.record
        return {
            "Data": f"{(record and record.file) or 'a table'}, with {self.table.rows:,} rows",
            "Inputs": ", ".join(column.name for column in self.table.columns),
        }

    def language(self, runs: Sequence[Outcome]) -> Language:
        columns = self.table.columns
        worded = [column.name for column in columns if column.kind not in ("integer", "decimal")]
        return Language([column.name for column in columns], worded)


task_of = OfATable

"""A fit to a table, whose blocks are judged on the training rows."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from bbanalysis.spaces.space import LOW, Space
from bbanalysis.tasks.task import Language, Measure, Outcome, TaskView
from xcsgp.data.table import ExactColumns, Table
from xcsgp.plain_text import percent
from xcsgp.rundir import Run
from xcsgp.rundir.fit_record import FitRecord
from xcsgp.rundir.rows import load_table
from xcsgp.rundir.schema import ROWS_FILE


class TableSpace(Space):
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
            self.rule_heads = "Formula", "Training rows that it answers", "Mean error on those"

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

    def folds(self) -> tuple[int, Mapping[str, int]]:
        return (self.record.folds, self.record.recurring) if self.record else super().folds()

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

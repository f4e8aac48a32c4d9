"""A model: an ordered list of rules, saved as JSON. Only its rules, as printed, predict."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, NonNegativeInt, model_validator

from xcsgp.data.column import Column, Source
from xcsgp.data.format1 import upgraded_column, upgraded_source
from xcsgp.data.table import Cells, ExactColumns, Label, no_cells
from xcsgp.errors import RunFolderError
from xcsgp.language import Condition, input_names, matches, parse
from xcsgp.rules.listing import Rule
from xcsgp.rules.notes import notes_on_cells
from xcsgp.rules.ruleset import RuleSet
from xcsgp.rundir import FORMAT_VERSION, find_runs, write_atomically
from xcsgp.rundir.reader import read_versioned
from xcsgp.rundir.schema import MODEL_FILE

_parse = lru_cache(maxsize=1024)(parse)


class SavedRule(BaseModel):
    model_config = ConfigDict(frozen=True)

    condition: str
    action: NonNegativeInt
    counts: list[NonNegativeInt]
    """The training rows that this rule answers, by class."""


class Model(BaseModel):
    model_config = ConfigDict(frozen=True)

    format_version: int = FORMAT_VERSION
    seed: int
    label: str
    classes: list[Label]
    columns: list[Column]
    rules: list[SavedRule]
    """The last is TRUE, so every row has an answer."""
    source: Source

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Read a model from its file, or from the folder of the fit that made it."""
        path = Path(path)
        if not path.is_file() and path.suffix != ".json":
            run = find_runs(path)[0]
            if run.info.table is None:
                raise RunFolderError(f"{path} was not fitted to a table, so it holds no model")
            path = run.path / MODEL_FILE
        return read_versioned(path, cls)

    def save(self, path: Path | str) -> None:
        write_atomically(Path(path), self.model_dump_json(indent=2) + "\n")

    @property
    def conditions(self) -> list[Condition]:
        return [_parse(rule.condition) for rule in self.rules]

    @property
    def used_columns(self) -> list[Column]:
        used = {name for condition in self.conditions for name in input_names(condition)}
        return [column for column in self.columns if column.name in used]

    @property
    def train_accuracy(self) -> float:
        return sum(rule.counts[rule.action] for rule in self.rules) / self._rows

    @property
    def majority(self) -> int:
        return int(np.sum([rule.counts for rule in self.rules], axis=0).argmax())

    def deciding_rules(self, cells: Cells, rows: int) -> NDArray[np.intp]:
        return first_matches(self.conditions, cells, self.columns, rows)

    def predict(self, cells: Cells, rows: int) -> NDArray[np.int64]:
        """Return each row's place in `classes`."""
        return np.array([rule.action for rule in self.rules])[self.deciding_rules(cells, rows)]

    def probabilities(self, cells: Cells, rows: int) -> NDArray[np.float64]:
        """Return the shares of the classes among the deciding rule's training rows, smoothed."""
        counts = np.array([rule.counts for rule in self.rules], float) + 1 / len(self.classes)
        counts[np.arange(len(counts)), [rule.action for rule in self.rules]] += 0.5  # breaks ties
        return (counts / counts.sum(axis=1, keepdims=True))[self.deciding_rules(cells, rows)]

    def cut_short(self, most: int) -> Self:
        """Keep the first rules, and give the rows of the others their commonest class."""
        counts = np.sum([rule.counts for rule in self.rules[most - 1 :]], axis=0)
        last = SavedRule(condition="TRUE", action=int(counts.argmax()), counts=counts.tolist())
        return self.model_copy(update={"rules": [*self.rules[: most - 1], last]})

    def rule_set(self, limit: int | None = None) -> RuleSet:
        if limit is not None and limit < len(self.rules):
            note = f"These are cut from the model's {len(self.rules)} rules, which `predict` uses."
            short = self.cut_short(limit).rule_set()
            return replace(short, notes=[*short.notes, note])
        rules = [
            Rule(
                text,
                _parse(text),
                self.classes[action],
                sum(counts) / self._rows,
                counts[action] / sum(counts) if any(counts) else None,
            )
            for text, action, counts in (dict(rule).values() for rule in self.rules)
        ]
        checked_on = f"the {self._rows:,} training rows"
        return RuleSet(
            self.seed,
            self.columns,
            rules,
            rules[-1].action,
            self.train_accuracy,
            checked_on,
            ordered=True,
            notes=notes_on_cells(self.used_columns),
            from_a_table=True,
        )

    @property
    def _rows(self) -> int:
        return max(1, sum(sum(rule.counts) for rule in self.rules))

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, fields: Any) -> Any:
        match fields:
            case {"format_version": 1, "columns": list(columns), "source": dict(source)}:
                return fields | {
                    "format_version": FORMAT_VERSION,
                    "columns": [upgraded_column(c, source) for c in columns if isinstance(c, dict)],
                    "source": upgraded_source(source),
                }
        return fields

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.rules or self.rules[-1].condition != "TRUE":
            raise ValueError("the last rule must be TRUE")
        if any(
            rule.action >= len(self.classes) or len(rule.counts) != len(self.classes)
            for rule in self.rules
        ):
            raise ValueError("a rule does not fit the classes")
        self.deciding_rules({column.name: no_cells(column) for column in self.columns}, 0)
        return self


def first_matches(
    conditions: Iterable[Condition], cells: Cells, described: list[Column], rows: int
) -> NDArray[np.intp]:
    """Return the number of the first condition that matches each row."""
    columns = ExactColumns(cells, described)
    return np.argmax([matches(condition, columns, rows) for condition in conditions], axis=0)

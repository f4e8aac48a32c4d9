"""What every model has, whether its rules end in classes or in formulas."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from numbers import Integral
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, model_validator

from xcsgp.data.column import Column, Source
from xcsgp.data.table import Cells, ExactColumns, no_cells
from xcsgp.errors import RunFolderError, SettingsError
from xcsgp.language import Condition, parse
from xcsgp.language.syntax import Node, comparisons_in
from xcsgp.rules.named_values import used_by, with_named_values
from xcsgp.rules.rule_list import Rule, RuleList
from xcsgp.rules.ruleset import RuleSet
from xcsgp.rules.scores import printed_size
from xcsgp.rundir import FORMAT_VERSION, find_runs, write_atomically
from xcsgp.rundir.reader import read_versioned
from xcsgp.rundir.schema import MODEL_FILE

parsed = lru_cache(maxsize=4096)(parse)


class SavedRule(BaseModel, ABC):
    model_config = ConfigDict(frozen=True)

    condition: str
    recurrence: NonNegativeInt | None = None
    """In how many of the model's `resamples` its comparisons were found again."""

    @property
    @abstractmethod
    def rule(self) -> Rule: ...


class SavedList(BaseModel, ABC):
    """The rules of one size. Subclasses add how they did on held-out rows."""

    model_config = ConfigDict(frozen=True)

    rules: Sequence[SavedRule]
    """The last is TRUE, so every row has an answer."""

    @property
    def rule_list(self) -> RuleList:
        return RuleList(each.rule for each in self.rules)

    @property
    def trees(self) -> Sequence[Node]:
        """Each condition and formula that is printed."""
        return self.rule_list.trees

    @property
    def comparisons(self) -> int:
        return sum(len(comparisons_in(rule.condition)) for rule in self.rule_list)

    @property
    def size(self) -> int:
        """How many numbers and categories a reader sees."""
        return printed_size(self.rule_list)

    @property
    def answering(self) -> dict[str, Any]:
        """The fields that a model takes over when it chooses this list."""
        return {"rules": self.rules}

    @property
    @abstractmethod
    def figures(self) -> dict[str, float | None]:
        """How it does on the training rows and on held-out ones, as columns of the front."""


class _Header(BaseModel):
    classes: list[Any] | None = None


class Model(BaseModel, ABC):
    """A fit's rules, with the record of how its table was read."""

    model_config = ConfigDict(frozen=True)
    list_type: ClassVar[type[SavedList]]

    format_version: int = FORMAT_VERSION
    seed: int
    label: str
    columns: list[Column]
    rules: Sequence[SavedRule]
    source: Source
    front: Sequence[SavedList] = Field(default_factory=list)
    """The lists that the search found, smallest first. `rules` are those of one of them."""
    first_choice: int | None = None
    """The search's own choice on the front, if the folds preferred a smaller list."""
    resamples: NonNegativeInt = 0
    learner: Literal["xcs", "ucs"] | None = None
    """The population that the rules were drawn from, if no search found them."""

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Read a model from its file, or from the folder of the fit that made it."""
        path = Path(path)
        if (path / MODEL_FILE).is_file():
            path = path / MODEL_FILE
        elif not path.is_file() and path.suffix != ".json":
            run = find_runs(path)[0]
            if run.info.table is None:
                raise RunFolderError(f"{path} was not fitted to a table, so it holds no model")
            path = run.path / MODEL_FILE
        has_classes = read_versioned(path, _Header).classes is not None
        kinds = {"classes" in each.model_fields: each for each in Model.__subclasses__()}
        if not issubclass(kind := kinds[has_classes], cls):
            raise RunFolderError(f"{path} predicts {'classes' if has_classes else 'a number'}")
        return read_versioned(path, kind)

    def save(self, path: Path | str) -> None:
        """Write the model as JSON. It holds no value of a cell that its rules do not name."""
        write_atomically(Path(path), self.without_other_values().model_dump_json(indent=2) + "\n")

    def without_other_values(self) -> Self:
        trees = (tree for each in (self.chosen, *self.front) for tree in each.trees)
        columns = with_named_values(self.columns, trees)
        return self.model_copy(update={"columns": columns, "format_version": FORMAT_VERSION})

    def choose(self, number: int) -> Self:
        """Return the model with another list of its front, the best of each size, from 1."""
        lists = self.lists
        if not isinstance(number, Integral) or not 1 <= number <= len(lists):
            raise SettingsError(f"the models are numbered from 1 to {len(lists)}, not {number!r}")
        return self.model_copy(update=lists[number - 1].answering)

    def front_rows(self) -> list[dict[str, Any]]:
        """Describe each list that `choose` can take."""
        return [
            {
                "model": number,
                "rules": len(each.rules),
                "comparisons": each.comparisons,
                "size": each.size,
                "columns": len(used_by(each.trees, self.columns)),
                **each.figures,
                "chosen": each.answering == self.chosen.answering,
            }
            for number, each in enumerate(self.lists, 1)
        ]

    @property
    def chosen(self) -> SavedList:
        """The list that answers, without its held-out figures."""
        fields = self.list_type.model_fields.keys() & type(self).model_fields.keys()
        return self.list_type(**{name: getattr(self, name) for name in fields})

    @property
    def lists(self) -> Sequence[SavedList]:
        return self.front or [self.chosen]

    @property
    def size(self) -> int:
        """How many numbers and categories a reader of the rules sees."""
        return self.chosen.size

    @property
    def rule_list(self) -> RuleList:
        return self.chosen.rule_list

    @property
    def conditions(self) -> list[Condition]:
        return [rule.condition for rule in self.rule_list]

    @property
    def used_columns(self) -> list[Column]:
        return used_by(self.chosen.trees, self.columns)

    def deciding_rules(self, cells: Cells, rows: int) -> NDArray[np.intp]:
        return self.rule_list.deciding(ExactColumns(cells, self.columns), rows)

    @abstractmethod
    def predict(self, cells: Cells, rows: int) -> NDArray[Any]: ...

    @abstractmethod
    def cut_short(self, most: int) -> Self:
        """Keep so many rules, with a final TRUE for the rows of the others."""

    def rule_set(self, limit: int | None = None) -> RuleSet:
        """Return the rules with their figures, to print or to export."""
        if limit is None or limit >= len(self.rules):
            return self._rule_set()
        if limit < 1:
            raise SettingsError(f"a model keeps at least 1 rule, not {limit}")
        note = f"These are cut from the model's {len(self.rules)} rules, which `predict` uses."
        short = self.cut_short(limit).rule_set()
        return replace(short, notes=[*short.notes, note])

    @abstractmethod
    def _rule_set(self) -> RuleSet: ...

    def _recurrence(self, rule: SavedRule) -> float | None:
        return None if rule.recurrence is None else rule.recurrence / self.resamples

    def _recurred(self, rule: SavedRule) -> dict[str, str]:
        """Return a rule's cell in the column of recurrences, if the model has been resampled."""
        text = "-" if rule.recurrence is None else f"{rule.recurrence}/{self.resamples}"
        return {"recurred": text} if self.resamples else {}

    @property
    def _on_recurrence(self) -> list[str]:
        return [
            f"Recurred: how many of {self.resamples} more fits, each without some of the rows, "
            "made much the same comparisons."
        ] * bool(self.resamples and len(self.rules) > 1)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for rules in (self.rules, *(each.rules for each in self.front)):
            if not rules or rules[-1].condition != "TRUE":
                raise ValueError("the last rule must be TRUE")
            counts = (rule.recurrence for rule in rules if rule.recurrence is not None)
            if any(max(count, 1) > self.resamples for count in counts):
                raise ValueError("a rule recurs more often than there are resamples")
        self.predict({column.name: no_cells(column) for column in self.columns}, 0)
        return self

"""A model whose rules end in formulas, and predict a number."""

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, NonNegativeInt

from xcsgp.data.table import Cells
from xcsgp.errors import SettingsError
from xcsgp.language import parse_function
from xcsgp.rules.formulas import FormulaCells
from xcsgp.rules.models.base import Model, SavedList, SavedRule, parsed
from xcsgp.rules.named_values import with_named_values
from xcsgp.rules.notes import notes_on_cells
from xcsgp.rules.rule_list import Rule
from xcsgp.rules.ruleset import Figures, RuleSet, Wording

Floats = NDArray[np.float64]

LEVEL = 0.9  # of new rows, that an interval is meant to hold

_parsed_formula = lru_cache(maxsize=1024)(parse_function)


class FormulaRule(SavedRule):
    formula: str
    rows: NonNegativeInt
    """The training rows that this rule answers."""
    share: NonNegativeFloat
    """Their share of all the rows' weight."""
    mean_error: NonNegativeFloat
    """On those rows."""
    interval: tuple[float, float]
    """What is added to a prediction, to give the two ends of its interval."""
    is_relative: bool = False
    """Whether the prediction is multiplied by those two numbers instead."""

    @property
    def rule(self) -> Rule:
        return Rule(parsed(self.condition), _parsed_formula(self.formula))


class FormulaList(SavedList):
    rules: list[FormulaRule]
    train_r2: float
    test_r2: float | None = None
    test_mean_error: float | None = None

    @property
    def train_mean_error(self) -> float:
        return sum(rule.share * rule.mean_error for rule in self.rules)

    @property
    def answering(self) -> dict[str, object]:
        return {"rules": self.rules, "train_r2": self.train_r2}

    @property
    def figures(self) -> dict[str, float | None]:
        names = "train_r2", "train_mean_error", "test_r2", "test_mean_error"
        return {name: getattr(self, name) for name in names}


class NumberModel(Model):
    list_type: ClassVar = FormulaList

    rules: list[FormulaRule]
    train_r2: float
    front: Sequence[FormulaList] = Field(default_factory=list)
    span: tuple[float, float]
    """Round bounds on the training labels."""

    def predict(self, cells: Cells, rows: int) -> Floats:
        return FormulaCells(cells, self.columns, rows).answers(self.rule_list)

    def intervals(self, cells: Cells, rows: int) -> Floats:
        """Return `[row, end]`: where each row's label should lie, nine times in ten."""
        places, values = self.deciding_rules(cells, rows), self.predict(cells, rows)[:, None]
        ends = np.array([rule.interval for rule in self.rules])[places]
        is_relative = np.array([rule.is_relative for rule in self.rules])[places, None]
        return np.where(is_relative, values * ends, values + ends)

    def cut_short(self, most: int) -> Self:
        raise SettingsError(
            f"this model's {len(self.rules)} formulas cannot be cut short; --model takes a smaller"
        )

    def _rule_set(self) -> RuleSet:
        error = sum(rule.share * rule.mean_error for rule in self.rules)
        checked_on = f"the {sum(rule.rows for rule in self.rules):,} training rows"
        finding = f"On {checked_on}, R² is {self.train_r2:.3f} and the mean error {error:.3g}."
        shown = with_named_values(self.columns, self.rule_list.trees)
        return RuleSet(
            self.rule_list,
            [Figures(rule.share, mean_error=rule.mean_error) for rule in self.rules],
            shown,
            seed=self.seed,
            checked_on=checked_on,
            mean_error=error,
            notes=notes_on_cells(self.rule_list.used(shown)),
            wording=Wording([finding], names_sums=True),
        )

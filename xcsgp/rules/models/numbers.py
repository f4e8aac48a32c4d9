"""A model whose rules end in formulas, and predict a number."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, NonNegativeInt

from xcsgp.data.table import Cells
from xcsgp.errors import SettingsError
from xcsgp.language import input_names, parse_formula, to_text
from xcsgp.language.syntax import Arithmetic, Call, Expression, Input, calculation
from xcsgp.plain_text import amount
from xcsgp.rules.formulas import FormulaCells
from xcsgp.rules.models.base import Model, SavedList, SavedRule, parsed
from xcsgp.rules.named_values import with_named_values
from xcsgp.rules.notes import notes_on_cells
from xcsgp.rules.rule_list import Rule
from xcsgp.rules.ruleset import Figures, RuleSet, Wording
from xcsgp.rules.terms import Terms

Floats = NDArray[np.float64]

LEVEL = 0.9  # of new rows, that an interval is meant to hold

_parsed_formula = lru_cache(maxsize=1024)(parse_formula)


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

    @property
    def terms(self) -> Terms:
        return Terms.of(_parsed_formula(self.formula))

    @property
    def interval_text(self) -> str:
        """The interval, as what is done to the prediction."""
        if self.is_relative:
            return "{:.3g} to {:.3g} times".format(*self.interval)
        return " to ".join("+" * (end > 0) + amount(end) for end in self.interval)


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
        floors = [float(f.value) if (f := rule.terms.floor) else -np.inf for rule in self.rules]
        is_never_negative = (values >= 0) & (self.span[0] >= 0)
        lowest = np.maximum(np.array(floors)[places, None], np.where(is_never_negative, 0, -np.inf))
        # Far from the training rows a prediction may be negative, and a ratio then swaps the ends.
        return np.maximum(np.sort(np.where(is_relative, values * ends, values + ends)), lowest)

    @property
    def on_zero(self) -> str:
        """Say that intervals stop at 0, if one may get there."""
        lows = [r.interval[0] for r in self.rules if not (r.is_relative or r.terms.floor)]
        gets_there = 0 <= self.span[0] < -min(lows, default=0)
        return "No training label is below 0, so an interval stops there." * gets_there

    def choose(self, number: int) -> Self:
        model = super().choose(number)
        if len(self.lists) == 1:
            return model
        # A cell of 0 or less is replaced only if the list in use needs it to be positive.
        names = {name for formula in model.rule_list.formulas for name in _positive_in(formula)}
        columns = [c.model_copy(update={"is_logged": c.name in names}) for c in self.columns]
        return model.model_copy(update={"columns": columns})

    def cut_short(self, most: int) -> Self:
        raise SettingsError(
            f"this model's {len(self.rules)} formulas cannot be cut short; --model takes a smaller"
        )

    def _rule_set(self) -> RuleSet:
        error = sum(rule.share * rule.mean_error for rule in self.rules)
        checked_on = f"the {sum(rule.rows for rule in self.rules):,} training rows"
        findings = [
            f"On {checked_on}, R² is {self.train_r2:z.3f} and the mean error {amount(error)}."
        ]
        legend = ["Coverage and mean error are on the training rows.", *self._on_recurrence]
        meant = "is meant to hold nine new rows in ten"
        if len(self.rules) == 1:
            rule, legend = self.rules[0], []
            relation = "the prediction" if rule.is_relative else "around the prediction"
            findings.append(f"The 90% interval, {rule.interval_text} {relation}, {meant}.")
        else:
            legend.insert(1, f"An interval lies around the prediction, and {meant}.")
        floors = {to_text(rule.terms.floor) for rule in self.rules if rule.terms.floor}
        findings += [
            f"Under max(..., {each}) an interval stops at {each}." for each in sorted(floors)
        ]
        findings += filter(None, [self.on_zero])
        shown = with_named_values(self.columns, self.rule_list.trees)
        return RuleSet(
            self.rule_list,
            list(map(self._figures, self.rules)),
            shown,
            seed=self.seed,
            checked_on=checked_on,
            mean_error=error,
            notes=notes_on_cells(self.conditions, self.rule_list.formulas, shown),
            wording=Wording(findings, legend),
            label=self.label,
        )

    def _figures(self, rule: FormulaRule) -> Figures:
        low, high = rule.interval
        extras = {"mean error": amount(rule.mean_error), "90% interval": rule.interval_text}
        return Figures(
            rule.share,
            recurrence=self._recurrence(rule),
            mean_error=rule.mean_error,
            interval={"low": low, "high": high, "is_relative": rule.is_relative},
            extras=extras | self._recurred(rule),
        )


def _positive_in(formula: Expression) -> Iterator[str]:
    """A fit takes the logarithm of a column, or divides by it, only if its cells are positive."""
    for part in calculation(formula):
        match part:
            case Call("log", Input(name)):
                yield name
            case Arithmetic("/", (_, divisor)):
                yield from input_names(divisor)

"""A model whose rules end in classes."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, model_validator

from xcsgp.data.format1 import upgraded_column, upgraded_source
from xcsgp.data.table import Cells, ExactColumns, Label
from xcsgp.language.syntax import Node, calculated_inputs, comparisons_in
from xcsgp.plain_text import percent
from xcsgp.rules.cards import Card
from xcsgp.rules.models.base import Model, SavedList, SavedRule, parsed
from xcsgp.rules.named_values import with_named_values
from xcsgp.rules.notes import notes_on_cells
from xcsgp.rules.odds import Odds
from xcsgp.rules.rule_list import Rule, RuleList
from xcsgp.rules.ruleset import Figures, RuleSet, Wording
from xcsgp.rules.scores import printed_size
from xcsgp.rundir import FORMAT_VERSION


class ClassRule(SavedRule):
    action: NonNegativeInt
    counts: list[NonNegativeInt]
    """The training rows that this rule answers, by class."""
    weights: list[float] | None = None
    """The total weight of those rows by class, if the rows had weights."""
    probabilities: list[float] | None = None

    @property
    def rule(self) -> Rule:
        return Rule(parsed(self.condition), self.action)

    @property
    def amounts(self) -> Sequence[float]:
        return self.weights or self.counts


class ClassList(SavedList):
    rules: list[ClassRule]
    odds: Odds | None = None
    """If the rules are those of a scorecard, a row's chances follow from its points."""
    test_accuracy: float | None = None
    test_cost: float | None = None
    test_log_loss: float | None = None

    @property
    def rule_list(self) -> RuleList:
        if (odds := self.odds) is None:
            return super().rule_list
        if odds.lone is None:
            return odds.rule_list(rule.action for rule in self.rules)
        return Card.of(super().rule_list, odds.scores, odds.first_wins)

    @property
    def trees(self) -> Sequence[Node]:
        return super().trees if self.odds is None else self.odds.sums

    @property
    def comparisons(self) -> int:
        if self.odds is None:
            return super().comparisons
        return sum(len(comparisons_in(each)) for each in self.trees) + len(self.rules) - 1

    @property
    def size(self) -> int:
        return printed_size(self.rule_list, self.odds)

    @property
    def train_accuracy(self) -> float:
        return _accuracy(self.rules)

    @property
    def answering(self) -> dict[str, Any]:
        return {"rules": self.rules, "odds": self.odds}

    @property
    def figures(self) -> dict[str, float | None]:
        names = "train_accuracy", "test_accuracy", "test_cost", "test_log_loss"
        return {name: getattr(self, name) for name in names}


class ClassModel(Model):
    list_type: ClassVar = ClassList

    classes: list[Label]
    rules: list[ClassRule]
    odds: Odds | None = None
    class_weights: list[float] | None = None
    front: Sequence[ClassList] = Field(default_factory=list)

    @property
    def population_name(self) -> str:
        return f"the {str(self.learner).upper()} population"

    @property
    def train_accuracy(self) -> float:
        return _accuracy(self.rules)

    @property
    def majority(self) -> int:
        """The best answer without any rule."""
        return self.front[0].rules[0].action if self.front else int(self._totals.argmax())

    @property
    def risk_class(self) -> int | None:
        """Of two classes, the one whose probability is shown: the later, unless much commoner."""
        return int(2 * self._totals[0] > self._totals[1]) if len(self.classes) == 2 else None

    @property
    def risk_label(self) -> Label | None:
        return None if self.risk_class is None else self.classes[self.risk_class]

    @property
    def rule_probabilities(self) -> NDArray[np.float64]:
        """`[rule, class]`. A model that saved none has the smoothed shares of its counts."""
        if all(rule.probabilities for rule in self.rules):
            return np.array([rule.probabilities for rule in self.rules])
        counts = np.array([rule.counts for rule in self.rules], float) + 1 / len(self.classes)
        counts[np.arange(len(counts)), [rule.action for rule in self.rules]] += 0.5  # breaks ties
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def predict(self, cells: Cells, rows: int) -> NDArray[np.int64]:
        """Return each row's place in `classes`."""
        return self.rule_list.predict(ExactColumns(cells, self.columns), rows)

    def probabilities(self, cells: Cells, rows: int) -> NDArray[np.float64]:
        """Return `[row, class]`. Without odds, a row has the chances of its rule."""
        of_rules = self.rule_probabilities[self.deciding_rules(cells, rows)]
        if self.odds is None:
            return of_rules
        chances = self.odds.chances(self.odds.points(ExactColumns(cells, self.columns), rows))
        return np.where(np.isnan(chances), self.odds.unscored or of_rules, chances)

    def cut_short(self, most: int) -> Self:
        """Keep the first rules, and give the rows of the others their commonest class."""
        rest = self.rules[most - 1 :]
        amounts = np.sum([rule.amounts for rule in rest], axis=0)
        last = ClassRule(
            condition="TRUE",
            action=int((amounts * np.array(self.class_weights or 1)).argmax()),
            counts=np.sum([rule.counts for rule in rest], axis=0).tolist(),
            weights=amounts.tolist() if rest[-1].weights else None,
        )
        kept = self.rules[: most - 1]
        if self.odds:
            texts = iter(self.rule_list.first_match.texts)
            kept = [each.model_copy(update={"condition": next(texts)}) for each in kept]
        return self.model_copy(update={"rules": [*kept, last], "odds": None})

    def _rule_set(self) -> RuleSet:
        checked_on = f"the {self._totals.sum():,} training rows"
        checked_on += ", by their weights" * bool(self.rules[-1].weights)
        whose = "the scorecard" if self.odds else "the rules alone"
        findings = [f"Accuracy of {whose}: {percent(self.train_accuracy)} on {checked_on}."]
        chance = "P is the estimate for a new row."
        if self.learner:
            findings.append(f"They were drawn from {self.population_name}, and answer without it.")
            chance = "So is P, which is too sure for a narrow rule."
        if self.odds is not None:
            chance = "Chances are estimates for a new row."
        legend = [f"Coverage and accuracy are on the training rows. {chance}"]
        legend += [] if self.odds else self._on_recurrence
        shown = with_named_values(self.columns, trees := self.chosen.trees)
        return RuleSet(
            self.rule_list,
            list(map(self._figures, self.rules, self.rule_probabilities.tolist())),
            shown,
            self.classes,
            self.seed,
            self.train_accuracy,
            checked_on,
            notes=self._on_points + notes_on_cells(trees, [], shown),
            wording=Wording(findings, legend, names_sums=True),
            label=self.label,
            odds=self.odds,
        )

    @property
    def _on_points(self) -> list[str]:
        sums = self.odds.sums if self.odds else []
        last = self.classes[self.rules[-1].action]
        note = f"A row that lacks a cell to multiply has no points, and gets the answer {last}."
        if self.odds and self.odds.lone is None:
            note = (
                "If a class's points calculate with a missing cell, then neither it nor a class "
                f"above it wins, and the answer is {last} if none is left."
            )
        gappy = {each.name for each in self.columns if each.missing is None}
        return [note] * any(gappy.intersection(calculated_inputs(each)) for each in sums)

    def _figures(self, rule: ClassRule, chances: list[float]) -> Figures:
        risk = self.risk_class
        heading = f"P({'answer' if risk is None else self.risk_label})"
        extras = {heading: percent(chances[rule.action if risk is None else risk])}
        return Figures(
            sum(rule.amounts) / self._amount,
            rule.amounts[rule.action] / sum(rule.amounts) if any(rule.amounts) else None,
            probabilities=dict(zip(self.classes, chances, strict=True)),
            recurrence=self._recurrence(rule),
            extras={} if self.odds else extras | self._recurred(rule),
        )

    @property
    def _totals(self) -> NDArray[np.int64]:
        return np.asarray(np.sum([rule.counts for rule in self.rules], axis=0))

    @property
    def _amount(self) -> float:
        return sum(sum(rule.amounts) for rule in self.rules) or 1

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
    def _fits_the_classes(self) -> Self:
        for each in (ClassList(rules=self.rules, odds=self.odds), *self.front):
            sizes = set[int]()
            if odds := each.odds:
                sizes = {len(odds.scores), len(odds.shifts), len(odds.unscored or odds.shifts)}
            for rule in each.rules:
                sizes |= set(
                    map(len, [rule.counts, rule.amounts, rule.probabilities or rule.counts])
                )
                if rule.action >= len(self.classes) or sizes != {len(self.classes)}:
                    raise ValueError("a rule does not fit the classes")
            # Such a card prints no rules, so they must say nothing else.
            if each.odds and each.odds.lone is None:
                pairs = sorted((rule.action, rule.condition) for rule in each.rules)
                if pairs != [(place, "TRUE") for place in range(len(self.classes))]:
                    raise ValueError("the rules do not give the class with the most points")
        return self


def _accuracy(rules: list[ClassRule]) -> float:
    right = sum(rule.amounts[rule.action] for rule in rules)
    return right / (sum(sum(rule.amounts) for rule in rules) or 1)

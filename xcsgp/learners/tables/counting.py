"""Apply a list's rules, as printed, to every row; and give each its counts, chances and answer."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import Table
from xcsgp.language import Condition
from xcsgp.language.evaluator import remembering
from xcsgp.language.printer import SharingPrinter
from xcsgp.rules import RuleList
from xcsgp.rules.models import ClassList, ClassModel, ClassRule, Odds
from xcsgp.search.classes.chances import chances

Floats = NDArray[np.float64]
TIE = 1e-9


class RuleCounter:
    def __init__(self, table: Table, weighed: Table, costs: Floats) -> None:
        """`weighed` is the same table, with the weights that count as evidence."""
        self.given, self.costs = _Rows(table), costs
        self.weighed = self.given if len(weighed) == len(table) else _Rows(weighed)
        self.evidence = weighed.row_weights

    def saved(self, conditions: list[Condition], borrowed: Floats, inflation: float) -> ClassList:
        """`inflation` is how many rows it takes to give the evidence of one independent row."""
        table = self.given.table
        counts = self.given.totals(conditions, table.row_weights > 0).astype(int)
        weights = (
            None
            if table.weights is None
            else self.given.totals(conditions, table.weights / table.weights.max())
        )
        # The shares are those of the rows as given. The evidence only says how sure they are.
        amounts = counts if weights is None else weights
        worth_in_rows = self.weighed.totals(conditions, self.evidence).sum(axis=1) / inflation
        evidence = amounts * (worth_in_rows / amounts.sum(axis=1).clip(1e-300))[:, None]
        shares = chances(evidence, borrowed)
        # Balanced class weights leave TRUE alone with a tie, which goes to the commonest class.
        worth = (shares if len(conditions) > 1 else evidence) * self.costs * (1 + TIE * shares)
        printer = SharingPrinter()
        rules = [
            ClassRule(
                condition=printer.text(condition),
                action=int(worth[k].argmax()),
                counts=counts[k].tolist(),
                weights=None if weights is None else weights[k].tolist(),
                probabilities=shares[k].tolist(),
            )
            for k, condition in enumerate(conditions)
        ]
        return ClassList(rules=rules)

    def as_given(self, rules: RuleList, odds: Odds | None) -> ClassList:
        """Count the rows of rules whose answers are settled, as a scorecard's are."""
        borrowed = np.zeros((len(rules), len(self.costs)))
        counted = self.saved([rule.condition for rule in rules], borrowed, 1.0).rules
        pairs = zip(counted, rules, strict=True)
        odds = odds and self._measured(odds)
        return ClassList(
            rules=[c.model_copy(update={"action": r.head}) for c, r in pairs], odds=odds
        )

    def _measured(self, odds: Odds) -> Odds:
        """Rows without points have the classes of such rows, or else those of all rows."""
        table = self.given.table
        is_unscored = np.isnan(odds.points(table.exact, len(table))).any(axis=1)
        weights = table.row_weights / table.row_weights.mean() * (is_unscored + 1 / len(table))
        shares = np.bincount(table.labels, weights / weights.sum(), len(table.classes))
        spanning = odds.spanning(table.exact, len(table))
        return spanning.model_copy(update={"unscored": shares.tolist()})

    def model(self, chosen: ClassList, front: list[ClassList], seed: int = 0) -> ClassModel:
        table = self.given.table
        return ClassModel(
            seed=seed,
            label=table.label_name,
            classes=table.classes,
            class_weights=None if (self.costs == 1).all() else self.costs.tolist(),
            columns=table.columns,
            rules=chosen.rules,
            odds=chosen.odds,
            front=front,
            source=table.source,
        )


class _Rows:
    def __init__(self, table: Table) -> None:
        self.table, self._holds = table, remembering(table.exact, len(table))

    def totals(self, conditions: list[Condition], weights: NDArray[np.generic]) -> Floats:
        """Add up the weights of the rows that each rule answers, as `[rule, class]`."""
        deciding = RuleList.numbered(conditions).deciding_by(self._holds)
        totals = np.zeros((len(conditions), len(self.table.classes)))
        np.add.at(totals, (deciding, self.table.labels), weights)
        return totals

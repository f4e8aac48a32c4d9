"""Apply a list's rules, as printed, to every row; and give each its counts, chances and answer."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import Table
from xcsgp.language import Condition, to_text
from xcsgp.language.evaluator import Matcher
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
        return ClassList(rules=self._counted(RuleList.numbered(conditions), borrowed, inflation))

    def _counted(self, rules: RuleList, borrowed: Floats, inflation: float) -> list[ClassRule]:
        table, totals = self.given.table, self.given.totals(rules)
        counts = totals(table.row_weights > 0).astype(int)
        weights = None if table.weights is None else totals(table.weights / table.weights.max())
        totals = totals if self.weighed is self.given else self.weighed.totals(rules)
        # The shares are those of the rows as given. The evidence only says how sure they are.
        amounts = counts if weights is None else weights
        worth_in_rows = totals(self.evidence).sum(axis=1) / inflation
        evidence = amounts * (worth_in_rows / amounts.sum(axis=1).clip(1e-300))[:, None]
        shares = chances(evidence, borrowed)
        # Balanced class weights leave TRUE alone with a tie, which goes to the commonest class.
        worth = (shares if len(rules) > 1 else evidence) * self.costs * (1 + TIE * shares)
        return [
            ClassRule(
                condition=to_text(condition),
                action=int(worth[k].argmax()),
                counts=counts[k].tolist(),
                weights=None if weights is None else weights[k].tolist(),
                probabilities=shares[k].tolist(),
            )
            for k, (condition, _) in enumerate(rules)
        ]

    def as_given(self, rules: RuleList, odds: Odds | None) -> ClassList:
        """Count the rows of rules whose answers are settled, as a scorecard's are."""
        borrowed = np.zeros((len(rules), len(self.costs)))
        pairs = zip(self._counted(rules, borrowed, 1.0), rules, strict=True)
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
        self.table, self._holds = table, Matcher(table.exact, len(table))

    def totals(self, rules: RuleList) -> Callable[[NDArray[np.generic]], Floats]:
        """Return what adds up the weights of the rows that each rule answers: `[rule, class]`."""
        deciding = rules.deciding_by(self._holds)

        def of(weights: NDArray[np.generic]) -> Floats:
            totals = np.zeros((len(rules), len(self.table.classes)))
            np.add.at(totals, (deciding, self.table.labels), weights)
            return totals

        return of

"""Count the fits, each without some of the rows, that found a comparison or a term again."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import Table
from xcsgp.language import Condition, input_names, matches
from xcsgp.language.sums import added
from xcsgp.language.syntax import Expression, Indicator, Not, Truth, comparisons_in, operands_of
from xcsgp.rules.formulas import FormulaCells
from xcsgp.rules.models import Model
from xcsgp.rules.terms import Terms

ALIKE = 0.75  # the correlation, over the rows, at which two comparisons or terms are much the same


class Recurrence:
    def __init__(self, table: Table) -> None:
        self._cells, self._columns, self._rows = table.cells, table.exact, len(table)
        self._described = cache(self._describe)
        self._are_alike = cache(self._compare)
        self._parts: dict[tuple[str, ...], dict[str, dict[Condition, None]]] = {}

    def count(self, condition: Condition, models: Sequence[Model]) -> int | None:
        """Count the models that have, for each comparison, one that parts the rows alike."""
        if condition is Truth.TRUE or not models:
            return None
        return sum(
            all(self._has(theirs, part) for part in operands_of(condition, "AND"))
            for theirs in map(self._parts_by_column, models)
        )

    def terms(self, model: Model, others: Sequence[Model]) -> dict[Expression, int]:
        """Count for each term the models that have one like it, or a comparison in its place."""
        if not (terms := _terms_of(model)):
            return {}
        theirs = [self._values(each, [*_terms_of(each), *_tests_of(each)]) for each in others]
        return {
            term: sum(
                any(
                    abs(x @ y) >= ALIKE
                    and not set(input_names(term)).isdisjoint(input_names(other))
                    for other, y in each.items()
                )
                for each in theirs
            )
            for term, x in self._values(model, terms).items()
        }

    def _values(
        self, model: Model, terms: list[Expression]
    ) -> dict[Expression, NDArray[np.float64]]:
        """Centre and scale each term, so that the product of two is their correlation."""
        cells, found = FormulaCells(self._cells, model.columns, self._rows), {}
        for term in dict.fromkeys(terms):
            values = np.nan_to_num(cells.values(term), posinf=0, neginf=0)
            values = values / (abs(values).max() or 1)
            values -= values.mean()
            found[term] = values / (np.linalg.norm(values) or 1)
        return found

    def _parts_by_column(self, model: Model) -> dict[str, dict[Condition, None]]:
        if (texts := tuple(rule.condition for rule in model.rules)) not in self._parts:
            found = self._parts[texts] = {}
            for part in (p for rule in model.conditions[:-1] for p in operands_of(rule, "AND")):
                for name in input_names(part):
                    found.setdefault(name, {})[part] = None
        return self._parts[texts]

    def _has(self, theirs: dict[str, dict[Condition, None]], part: Condition) -> bool:
        near = (each for name in input_names(part) for each in theirs.get(name, ()))
        return any(self._are_alike(part, each) for each in near)

    def _compare(self, one: Condition, other: Condition) -> bool:
        ours, theirs = self._described(one), self._described(other)
        cells = np.bincount(3 * ours + theirs, minlength=9).reshape(3, 3)[:2, :2].astype(float)
        spread = np.sqrt(cells.sum(axis=0).prod() * cells.sum(axis=1).prod())
        return bool(abs(np.linalg.det(cells)) >= ALIKE * spread > 0)

    def _describe(self, part: Condition) -> NDArray[np.uint8]:
        """Mark each row 1 where a comparison holds, 0 where its opposite does, and otherwise 2."""
        holds, fails = (matches(each, self._columns, self._rows) for each in (part, Not(part)))
        return np.select([holds, fails], [1, 0], 2).astype(np.uint8)


def _terms_of(model: Model) -> list[Expression]:
    """List the terms of a model's formulas or of its scorecard, without their coefficients."""
    sums = odds.sums if (odds := getattr(model, "odds", None)) else model.rule_list.formulas
    return [added([(1, each)]) for whole in sums for _, each in Terms.of(whole).addends if each]


def _tests_of(model: Model) -> list[Expression]:
    conditions = [] if getattr(model, "odds", None) else model.conditions
    return [Indicator(part) for each in conditions for part in comparisons_in(each)]

"""Count the fits, each without some of the rows, that found a comparison or a term again.

A rule recurred in a fold if, for each of its comparisons, that fold's list has one that shares a
column with it and correlates with it by 0.75 or more. The folds share most of their rows, so 5/5 is
no proof, but a low count is a warning that other rules would do as well. A term of a formula or a
scorecard recurs in the same way, as a term or as a comparison. `fit` lists the terms that recurred
in at most half of the folds.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import Words, as_words
from xcsgp.data.table import Table
from xcsgp.language import Condition, input_names, matches
from xcsgp.language.sums import added
from xcsgp.language.syntax import Expression, Indicator, Not, Truth, comparisons_in, operands_of
from xcsgp.rules.formulas import FormulaCells
from xcsgp.rules.models import Model
from xcsgp.rules.terms import Terms

ALIKE = 0.75  # the correlation, over the rows, at which two comparisons or terms are much the same


class _Parts(NamedTuple):
    """Some comparisons: their columns, and the rows where each holds and where it fails."""

    reads: NDArray[np.bool_]  # [part, column]
    sides: Words  # [part, holds or fails, word of rows]

    def has_like(self, reads: NDArray[np.bool_], sides: Words) -> bool:
        near = self.sides[(self.reads & reads).any(axis=1)]
        cells = np.bitwise_count(near[:, :, None] & sides).sum(axis=3, dtype=np.int64).astype(float)
        spreads = np.sqrt(cells.sum(axis=1).prod(axis=1) * cells.sum(axis=2).prod(axis=1))
        return bool(((abs(np.linalg.det(cells)) >= ALIKE * spreads) & (spreads > 0)).any())


class Recurrence:
    def __init__(self, table: Table) -> None:
        self._cells, self._columns, self._rows = table.cells, table.exact, len(table)
        self._described = cache(self._describe)
        self._parts: dict[tuple[str, ...], _Parts] = {}

    def count(self, condition: Condition, models: Sequence[Model]) -> int | None:
        """Count the models that have, for each comparison, one that parts the rows alike."""
        if condition is Truth.TRUE or not models:
            return None
        ours = list(map(self._described, operands_of(condition, "AND")))
        return sum(
            all(theirs.has_like(*part) for part in ours) for theirs in map(self._parts_of, models)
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

    def _parts_of(self, model: Model) -> _Parts:
        if (texts := tuple(rule.condition for rule in model.rules)) not in self._parts:
            parts = (part for rule in model.conditions[:-1] for part in operands_of(rule, "AND"))
            # TRUE reads no column, so it is like no other. It gives an empty list its shape.
            described = zip(*map(self._described, [Truth.TRUE, *parts]), strict=True)
            self._parts[texts] = _Parts(*map(np.array, described))
        return self._parts[texts]

    def _describe(self, part: Condition) -> tuple[NDArray[np.bool_], Words]:
        names = set(input_names(part))
        sides = [matches(each, self._columns, self._rows) for each in (part, Not(part))]
        return np.array([name in names for name in self._cells], np.bool_), np.array(
            list(map(as_words, sides))
        )


def _terms_of(model: Model) -> list[Expression]:
    """List the terms of a model's formulas or of its scorecard, without their coefficients."""
    sums = odds.sums if (odds := getattr(model, "odds", None)) else model.rule_list.formulas
    return [added([(1, each)]) for whole in sums for _, each in Terms.of(whole).addends if each]


def _tests_of(model: Model) -> list[Expression]:
    conditions = [] if getattr(model, "odds", None) else model.conditions
    return [Indicator(part) for each in conditions for part in comparisons_in(each)]

"""Spell a list's rules, with the roundest constants that change no answer on the rows."""

from collections import Counter
from functools import cache
from typing import cast

import numpy as np

from xcsgp.data.column import Column
from xcsgp.data.table import ExactColumns, Table
from xcsgp.language import Condition, count_nodes
from xcsgp.language.syntax import (
    OPPOSITE,
    Category,
    Comparison,
    Expression,
    Input,
    Number,
    Truth,
    all_of,
)
from xcsgp.language.tidy import tidy
from xcsgp.lists.drift import off_the_grid, round_grid
from xcsgp.lists.ladders import ColumnLadder, ladder_of
from xcsgp.lists.quantities import Cut, Flags, Quantity
from xcsgp.lists.rule_list import Rule, RuleList

FEW_TERMS, FEW_USES = 4, 2  # up to which a difference reads better as two sides


class Speller:
    def __init__(self, table: Table) -> None:
        self.table, self.columns = table, {column.name: column for column in table.columns}
        self.exact = ExactColumns(table.cells, table.columns)
        self.integers = {column.name for column in table.columns if column.kind == "integer"}
        self._ladder = cache(self._new_ladder)

    def conditions(self, rules: RuleList) -> list[Condition]:
        """Return the condition of each rule, and last of all TRUE."""
        conditions, position = [], {name: k for k, name in enumerate(self.columns)}
        uses = Counter(cut.quantity for cut in rules.cuts)
        for place, rule in enumerate(rules.rules):
            cuts, parts = list(rule.cuts), []
            cuts.sort(
                key=lambda c: (min(map(position.__getitem__, c.quantity.columns)), not c.above)
            )
            for k, cut in enumerate(cuts):
                others = Rule.of(cuts[:k] + cuts[k + 1 :], rules.sample)
                cuts[k], part = self._spelt(
                    cut, others.rows & (rules.deciding >= place), uses[cut.quantity]
                )
                parts.append(part)
            conditions.append(all_of(parts))
        return [*conditions, Truth.TRUE]

    def _spelt(self, cut: Cut, decided: Flags, uses: int) -> tuple[Cut, Condition]:
        quantity = cut.quantity
        if quantity.is_test:
            assert isinstance(quantity.subject, Comparison)
            return cut, quantity.subject if cut.above else self._opposite(quantity.subject)
        ladder = self._ladder(quantity)
        ranks = ladder.ranks[decided]
        low = int(ranks[ranks <= cut.place].max(initial=-1))
        high = int(ranks[ranks > cut.place].min(initial=ladder.rungs + 1))
        test = ladder.between(
            cut.place if low < 0 else low, cut.place + 1 if high > ladder.rungs else high
        )
        rung, _ = ladder.rung_of(test) or (cut.place + 1, False)
        operator = test.operator if cut.above else OPPOSITE[test.operator]
        plain = Comparison(operator, cast(Expression, quantity.subject), test.right)
        condition: Condition = plain
        if quantity.is_arithmetic:
            condition = off_the_grid(plain, self.table, self.exact)
            if len(quantity.terms) <= FEW_TERMS and uses <= FEW_USES:
                forms = [condition, tidy(condition, self.integers)]
                # Of two as short, `k % 3 = 0` is better than `k % 3 <= 0`.
                condition = min(forms if quantity.terms else forms[::-1], key=count_nodes)
        return cut._replace(place=rung - 1), condition

    def _new_ladder(self, quantity: Quantity) -> ColumnLadder:
        if isinstance(quantity.subject, Input):
            name = quantity.subject.name
            return ladder_of(self.columns[name], self.table.cells[name])
        # Unless the columns are exact and short, no constant may lie on one of the values.
        grids = (round_grid(self.table.cells[name]) for name in quantity.columns)
        blurred = any(self.columns[name].single for name in quantity.columns)
        blurred |= any(grid is None or grid.drifted for grid in grids)
        whole = quantity.columns <= self.integers and not (np.nan_to_num(quantity.values) % 1).any()
        kind = "integer" if whole else "decimal"
        column = Column(name="value", kind=kind, single=blurred and not whole)
        return ladder_of(column, quantity.values)

    def _opposite(self, test: Comparison) -> Comparison:
        """Write `smoker != "no"` as `smoker = "yes"`, in a column that has just the two."""
        match test:
            case Comparison("=", Input(name), Category(word)):
                if len(others := [w for w in self.columns[name].categories if w != word]) == 1:
                    return Comparison("=", Input(name), Category(others[0]))
            case Comparison("=", Input(name), Number(1)):
                cells = self.table.cells[name]
                if np.isin(cells[cells == cells], (0, 1)).all():
                    return Comparison("=", Input(name), Number(0))
        return test._replace(operator=OPPOSITE[test.operator])

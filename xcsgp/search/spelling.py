"""Spell a list's rules, with the roundest constants that change no answer on the rows."""

from functools import cache
from typing import Any, cast

import numpy as np

from xcsgp.data.column import Column
from xcsgp.data.table import Table
from xcsgp.data.words import MAX_CATEGORIES
from xcsgp.language import Condition, count_nodes
from xcsgp.language.syntax import (
    OPPOSITE,
    Comparison,
    Expression,
    Input,
    Number,
    Truth,
    all_of,
    input_names,
    is_among,
    words_of,
)
from xcsgp.language.tidy import tidy
from xcsgp.rules.rule_list import Rule, RuleList
from xcsgp.search.columns import sentinel_tests
from xcsgp.search.drafts import Conjunction, Draft
from xcsgp.search.drift import off_the_grid, round_grid
from xcsgp.search.ladders import ColumnLadder, ladder_of
from xcsgp.search.quantities import Cut, Flags, Quantity

FEW_TERMS, FEW_USES = 4, 2  # up to which a difference reads better as two sides

Spellings = dict[tuple[Cut, ...], Condition]


class Speller:
    def __init__(self, table: Table) -> None:
        self.table, self.columns = table, {column.name: column for column in table.columns}
        self.exact = table.exact
        self.integers = {column.name for column in table.columns if column.kind == "integer"}
        self._places = {name: place for place, name in enumerate(self.columns)}
        self.ladder = cache(self._new_ladder)
        self._grid = cache(lambda name: round_grid(table.cells[name]))
        self._spellings: Spellings = {}

    def rule_list(self, draft: Draft) -> RuleList:
        """Spell a draft with its objective's heads. A rule keeps the spelling that it had."""
        heads = draft.objective.heads(draft.totals).tolist()
        return RuleList(map(Rule, self.conditions(draft, self._spellings), heads))

    def conditions(self, draft: Draft, known: Spellings | None = None) -> list[Condition]:
        """Return the condition of each rule, and last of all TRUE."""
        conditions: list[Condition] = []
        for place, rule in enumerate(draft.rules):
            conditions.append((known or {}).get(rule.cuts) or self._rule(draft, place, conditions))
            self._spellings.setdefault(rule.cuts, conditions[-1])
        return [*conditions, Truth.TRUE]

    def _rule(self, draft: Draft, place: int, earlier: list[Condition]) -> Condition:
        cuts, parts = list(draft.rules[place].cuts), []
        cuts.sort(
            key=lambda c: (min(map(self._places.__getitem__, c.quantity.columns)), not c.above)
        )
        for k, cut in enumerate(cuts):
            others = Conjunction.of(cuts[:k] + cuts[k + 1 :], draft.objective)
            uses = sum(each.quantity is cut.quantity for each in draft.cuts)
            cuts[k], part = self._spelt(cut, others.rows & (draft.deciding >= place), uses)
            parts += [*self._guards(cut.quantity, earlier), part]
        return all_of(self._with_lists(_with_equalities(parts), earlier))

    def _guards(self, quantity: Quantity, earlier: list[Condition]) -> list[Condition]:
        """Keep sentinels out of a calculation, unless an earlier rule has taken their rows."""
        names = input_names(quantity.subject) if quantity.is_arithmetic else []
        tests = (test for name in names for test in sentinel_tests(self.columns[name]))
        return [test._replace(operator="!=") for test in tests if test not in earlier]

    def _with_lists(self, parts: list[Condition], earlier: list[Condition]) -> list[Condition]:
        """Join the tests on one column's categories into one, in the place of the first."""
        by_column: dict[Any, list[Any]] = {}
        for part in parts:
            by_column.setdefault(_column_of_words(part) or part, []).append(part)
        return [
            self._one_list(key, tests, earlier) if isinstance(key, str) else key
            for key, tests in by_column.items()
        ]

    def _one_list(self, name: str, tests: list[Comparison], earlier: list[Any]) -> Condition:
        """List the words of the shorter side, without those that an earlier rule takes whole."""
        taken = [test for test in earlier if _column_of_words(test) == name]
        words = self.columns[name].categories
        # Words beyond the commonest have no name, so they can only be on the side of NOT IN.
        has_all = len(words) < MAX_CATEGORIES
        words = [word for word in words if not any(_admits(test, word) for test in taken)]
        inside = [word for word in words if all(_admits(test, word) for test in tests)]
        if not inside or not (outside := [word for word in words if word not in inside]):
            return all_of(tests)
        if any(t.operator == "=" for t in tests) or (has_all and len(inside) <= len(outside)):
            return is_among(name, inside)
        return is_among(name, outside, among=False)

    def _spelt(self, cut: Cut, decided: Flags, uses: int) -> tuple[Cut, Condition]:
        quantity = cut.quantity
        if quantity.is_test:
            assert isinstance(quantity.subject, Comparison)
            return cut, quantity.subject if cut.above else self._opposite(quantity.subject)
        ladder = self.ladder(quantity)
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
            condition = off_the_grid(plain, self.exact, self._grid)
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
        grids = map(self._grid, quantity.columns)
        blurred = any(self.columns[name].single for name in quantity.columns)
        blurred |= any(grid is None or grid.drifted for grid in grids)
        whole = quantity.columns <= self.integers and not (np.nan_to_num(quantity.values) % 1).any()
        kind = "integer" if whole else "decimal"
        column = Column(name="value", kind=kind, single=blurred and not whole)
        return ladder_of(column, quantity.values)

    def _opposite(self, test: Comparison) -> Comparison:
        """Write `member != 1` as `member = 0`, in a column that has just the two."""
        match test:
            case Comparison("=", Input(name), Number(1)):
                cells = self.table.cells[name]
                if np.isin(cells[cells == cells], (0, 1)).all():
                    return Comparison("=", Input(name), Number(0))
        return test._replace(operator=OPPOSITE[test.operator])


def _with_equalities(parts: list[Condition]) -> list[Condition]:
    """Write `a >= b AND a <= b` as `a = b`."""
    for part in parts:
        match part:
            case Comparison(">=", left, right) if not isinstance(left, Input) or input_names(right):
                if (upper := Comparison("<=", left, right)) in parts:
                    equal = Comparison("=", left, right)
                    return [equal if each == part else each for each in parts if each != upper]
    return parts


def _column_of_words(condition: Condition) -> str | None:
    """Return the column that a condition tests for some categories, if that is all it does."""
    match condition:
        case Comparison("=" | "!=", Input(name), cell) if words_of(cell):
            return name
    return None


def _admits(test: Comparison, word: str) -> bool:
    return (word in words_of(test.right)) == (test.operator == "=")

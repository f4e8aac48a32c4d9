"""What a population answers on a table's rows, and an ordered list of rules that does the same."""

from collections.abc import Iterable, Iterator
from functools import cache, partial, reduce
from operator import and_, or_

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import Table
from xcsgp.extraction.cover import Piece, cover
from xcsgp.extraction.predictions import prediction_array
from xcsgp.language import Condition, count_nodes, input_names, matches
from xcsgp.language.bitsets import to_bits, to_flags
from xcsgp.language.syntax import (
    Comparison,
    Junction,
    Truth,
    all_of,
    is_missing,
    operands_of,
    without_not,
)
from xcsgp.language.tidy import tidy
from xcsgp.learners.tables.counting import RuleCounter
from xcsgp.learners.tables.evidence import weighed
from xcsgp.learners.tables.population import TablePopulation
from xcsgp.rules import Rule
from xcsgp.rules.models import ClassList, ClassModel

MOST_RULES = 200
SHORTER_LISTS = 1, 4, 16  # the rules before TRUE, in the other models of the front


class RowSet:
    """Some rows, and which of them a condition matches, as `PointSet` says it of points."""

    def __init__(self, table: Table) -> None:
        self.size, self.everything, columns = len(table), (1 << len(table)) - 1, table.exact
        self._part = cache(lambda part: to_bits(matches(part, columns, self.size)))

    def satisfying(self, condition: Condition) -> int:
        if isinstance(condition, Junction):
            join = and_ if condition.operator == "AND" else or_
            return reduce(join, map(self.satisfying, condition.operands))
        return self._part(condition)


class Voters:
    """A trained population. Its conditions match as they are printed, on any row."""

    def __init__(self, population: TablePopulation) -> None:
        self.population = population
        self.classifiers, self.conditions = population.classifiers()

    def votes(self, rows: RowSet) -> tuple[NDArray[np.float64], int]:
        """Return `[row, class]`, and the number of rows that no classifier matches."""
        bits = {text: rows.satisfying(each) for text, each in self.conditions.items()}
        shape = len(self.population.priors), rows.size
        default = self.population.settings.default_prediction
        votes = prediction_array(self.classifiers, bits.__getitem__, shape, default)
        return votes.T, rows.size - reduce(or_, bits.values(), 0).bit_count()

    def model(self) -> ClassModel:
        population = self.population
        table, costs = population.whole, population.options.costs(population.whole)
        counter = RuleCounter(table, weighed(table), costs)
        rules, otherwise = self._rules()

        def counted(conditions: list[Condition]) -> ClassList:
            borrowed = np.zeros((len(conditions) + 1, len(costs)))
            return counter.saved([*conditions, Truth.TRUE], borrowed, 1.0)

        def saved(count: int) -> ClassList:
            """Each rule keeps the population's answer, even where its rows would prefer another."""
            heads = [*(rule.head for rule in rules[:count]), otherwise]
            own = zip(counted([rule.condition for rule in rules[:count]]).rules, heads, strict=True)
            return ClassList(rules=[rule.model_copy(update={"action": head}) for rule, head in own])

        counts = [count for count in (*SHORTER_LISTS, len(rules)) if 0 < count <= len(rules)]
        front = [counted([]), *map(saved, dict.fromkeys(counts))]
        return ClassModel(
            seed=population.settings.seed,
            label=table.label_name,
            classes=table.classes,
            class_weights=None if (costs == 1).all() else costs.tolist(),
            columns=table.columns,
            rules=front[-1].rules,
            front=front,
            source=table.source,
            learner=population.settings.learner,
        ).without_other_values()

    def _rules(self) -> tuple[list[Rule], int]:
        """Cover the rows of each answer but the commonest. The rule that adds most comes first."""
        population = self.population
        table = population.table.take(population.shown)
        rows, limit = RowSet(table), (population.options.max_rules or MOST_RULES) - 1
        answers = population.answers(self.votes(rows)[0])
        weights = population.chances[population.shown]
        otherwise = int(np.bincount(answers, weights).argmax())
        whole, literals = self._pieces(table, rows)
        left: dict[Rule, int] = {}
        for answer in sorted(set(answers.tolist()) - {otherwise}):
            wanted, forbidden = to_bits(answers == answer), to_bits(answers != answer)
            widened = partial(_widened, rows, forbidden)
            for each in cover(wanted, forbidden, whole, literals, rows, limit, widened):
                left[Rule(_in_order(each, table), answer)] = rows.satisfying(each)
        rules: list[Rule] = []
        while left and len(rules) < limit:
            rules.append(max(left, key=lambda r: weights[to_flags(left[r], rows.size)].sum()))
            taken = left[rules[-1]]
            left = {rule: bits & ~taken for rule, bits in left.items() if bits & ~taken}
        return rules, otherwise

    def _pieces(self, table: Table, rows: RowSet) -> tuple[list[Piece], list[Piece]]:
        """Return conjunctions to choose from, and comparisons that tell any two answers apart."""
        integers = {column.name for column in table.columns if column.kind == "integer"}
        conditions = list(self.conditions.values())
        if self.population.settings.kind not in ("interval", "ternary"):
            conditions = [tidy(each, integers) for each in conditions]
        tests = dict.fromkeys(test for each in conditions for test in _tests(each))
        tests |= dict.fromkeys(map(is_missing, table.gappy))

        def pieces(conditions: Iterable[Condition]) -> list[Piece]:
            distinct = {rows.satisfying(each): each for each in conditions}
            return [Piece(each, bits, count_nodes(each)) for bits, each in distinct.items() if bits]

        sides = (side for each in conditions for side in operands_of(each, "OR"))
        literals = pieces(without_not(test, negated) for test in tests for negated in (True, False))
        return pieces(all_of(_tests(side, every=False)) for side in sides), literals


def _tests(condition: Condition, every: bool = True) -> Iterator[Comparison]:
    """Yield a condition's comparisons: every one, or enough of them to make it hold."""
    if isinstance(condition, Junction):
        for part in condition.operands[: None if every or condition.operator == "AND" else 1]:
            yield from _tests(part, every)
    elif isinstance(condition, Comparison):
        yield condition


def _in_order(conjunction: Condition, table: Table) -> Condition:
    """Put the comparisons in the order of their columns, each lower bound first."""
    names = list(table.cells)

    def place(test: Condition) -> tuple[list[int], bool]:
        is_upper = isinstance(test, Comparison) and "<" in test.operator
        return list(map(names.index, input_names(test))), is_upper

    return all_of(sorted(operands_of(conjunction, "AND"), key=place))


def _widened(rows: RowSet, forbidden: int, conjunction: Condition) -> Condition:
    """Drop the comparisons that keep no forbidden row out, the weakest first.

    A box has a bound or two for each column. `cover` would take far longer to drop so many.
    """
    kept = {test: rows.satisfying(test) for test in operands_of(conjunction, "AND")}
    for test in sorted(kept, key=lambda test: -(kept[test] & forbidden).bit_count()):
        if not reduce(and_, (bits for other, bits in kept.items() if other is not test), forbidden):
            del kept[test]
    return all_of(kept)

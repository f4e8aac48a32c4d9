"""Turn a list of trees into rules that read well, and that give the same answers on the rows."""

import numpy as np

from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.genome import Tree
from xcsgp.conditions.tree.text import to_condition
from xcsgp.data.column import Column
from xcsgp.data.table import ExactColumns
from xcsgp.fitting.distillation import RuleList
from xcsgp.fitting.drift import off_the_grid
from xcsgp.fitting.ladders import ColumnLadder
from xcsgp.fitting.problem import TableProblem
from xcsgp.language import Condition, matches
from xcsgp.language.syntax import (
    Category,
    Comparison,
    Input,
    Junction,
    Missing,
    Truth,
    is_missing,
    operands_of,
)
from xcsgp.language.tidy import tidy
from xcsgp.semantic.nodes import Nodes, as_tree

Listed = list[tuple[Condition, int]]


def worded(rules: RuleList, problem: TableProblem) -> Listed:
    """Return each condition with its action, split at OR, and last of all TRUE."""
    table, vocabulary = problem.table, problem.vocabulary
    integers = {column.name for column in table.columns if column.kind == "integer"}
    gappy = problem.whole_table.gappy
    columns, reaching = ExactColumns(table.cells, table.columns), np.ones(len(table), np.bool_)
    listed: Listed = []
    for entry in rules.entries:
        tree = _with_round_rungs(entry.tree, problem, columns, reaching)
        condition = tidy(to_condition(tree, vocabulary), integers, gappy)
        condition = tidy(off_the_grid(condition, table, columns), integers, gappy)
        reaching &= ~matches(condition, columns, len(table))
        parts = operands_of(_affirmed(condition, table.columns), "OR")
        listed += [(part, entry.action) for part in parts]
    default = rules.default
    match listed:
        case [*_, (Comparison("!=", Input(name), Missing()), action)]:
            listed[-1], default = (is_missing(name), default), action
    return [*listed, (Truth.TRUE, default)]


def _with_round_rungs(
    nodes: Nodes, problem: TableProblem, columns: ExactColumns, reaching: np.ndarray
) -> Tree:
    """Move each rung to the plainest bound that changes no answer."""
    vocabulary, tree = problem.vocabulary, as_tree(nodes, len(nodes))
    first_ladder = vocabulary.width - len(vocabulary.ladders)

    def matched(position: int, column: int, rung: int) -> np.ndarray:
        tree["value"][position] = genome.flag_value(column, rung)
        return matches(to_condition(tree, vocabulary), columns, len(reaching))

    for position in range(genome.ROOT, int(tree["value"][0])):
        symbol, _, value = tree[position].tolist()
        column, rung = genome.column_of(value), genome.rung_of(value)
        if symbol == genome.FLAG and rung:
            ladder = vocabulary.ladders[column - first_ladder]
            assert isinstance(ladder, ColumnLadder)
            decided = matched(position, column, 1) != matched(position, column, ladder.rungs)
            ranks = ladder.ranks[decided & reaching]
            low = int(ranks[ranks < rung].max(initial=0))
            high = int(ranks[ranks >= rung].min(initial=ladder.rungs))
            rung, _ = ladder.rung_of(ladder.between(low, high)) or (rung, False)
            tree["value"][position] = genome.flag_value(column, rung)
    return tree


def _affirmed(condition: Condition, columns: list[Column]) -> Condition:
    """Write `smoker != "no"` as `smoker = "yes"`, in a column that has just the two."""
    if isinstance(condition, Junction):
        return condition._replace(
            operands=tuple(_affirmed(part, columns) for part in condition.operands)
        )
    match condition:
        case Comparison("!=", Input(name), Category(word)):
            words = next(column.categories for column in columns if column.name == name)
            if len(others := [each for each in words if each != word]) == 1:
                return Comparison("=", Input(name), Category(others[0]))
    return condition

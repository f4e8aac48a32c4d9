"""Work out a table's formulas. Unlike a comparison, a formula has a value for every row."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.column import Column
from xcsgp.data.table import Cells, ExactColumns
from xcsgp.language.functions import Floats, Reals
from xcsgp.language.syntax import Call, Expression, Number, operate, with_operands
from xcsgp.rules.rule_list import RuleList

LARGEST_POWER = 700  # of `exp`, in either direction. Soon after it floats end, and databases fail.


class FormulaCells(Reals):
    """Some rows as formulas read them: in floats, with a column's `usual` number in each gap.

    A `[CONDITION]` sees the cells as they are, and is decided exactly.
    """

    def __init__(self, cells: Cells, columns: list[Column], rows: int) -> None:
        super().__init__(ExactColumns(cells, columns), rows)
        self.cells, self.records, self.rows = cells, {c.name: c for c in columns}, rows

    def answers(self, rules: RuleList) -> Floats:
        return rules.values(self)

    def values(self, function: Expression) -> Floats:
        return self.roughly(_bounded(function))

    def gaps(self, name: str) -> NDArray[np.bool_]:
        """Mark the cells that a formula cannot calculate with."""
        column, cells = self.records[name], self.cells[name].astype(float)
        unusable = ~np.isfinite(cells) | np.isin(cells, column.sentinels)
        return unusable | (cells <= 0) if column.is_logged else unusable

    def _input(self, name: str) -> Floats:
        usual = self.records[name].usual
        cells = np.where(self.gaps(name), np.nan if usual is None else usual, self.cells[name])
        return cells.astype(float)


def _bounded(node: Expression) -> Expression:
    node = with_operands(node, _bounded)
    if isinstance(node, Call) and node.name == "exp":
        power = operate("min", node.operand, Number(LARGEST_POWER))
        return Call("exp", operate("max", power, Number(-LARGEST_POWER)))
    return node

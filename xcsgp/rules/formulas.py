"""Work out a table's formulas. Unlike a comparison, a formula has a value for every row."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.column import Column
from xcsgp.data.table import Cells, ExactColumns
from xcsgp.language.evaluator import COMPARE
from xcsgp.language.functions import Floats, Reals
from xcsgp.language.syntax import (
    Arithmetic,
    Call,
    Comparison,
    Expression,
    Input,
    Number,
    calculated_inputs,
    calculation,
    operate,
    with_operands,
)
from xcsgp.rules.rule_list import RuleList

LARGEST_POWER = 700  # of `exp`, in either direction. Soon after it floats end, and databases fail.
_NEEDS = {"log": ">", "sqrt": ">="}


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
        """Evaluate a formula. It is NaN wherever a part of it has no value."""
        values = self.roughly(bounded(function))
        for name in calculated_inputs(function):
            values[np.isnan(self[name])] = np.nan
        for sign, operand, _ in requirements(function, self.records):
            values[~COMPARE[sign](self.roughly(bounded(operand)), 0)] = np.nan
        return values

    def gaps(self, name: str) -> NDArray[np.bool_]:
        """Mark the cells that a formula cannot calculate with."""
        column, cells = self.records[name], self.cells[name].astype(float)
        unusable = ~np.isfinite(cells) | np.isin(cells, column.sentinels)
        return unusable | (cells <= 0) if column.is_logged else unusable

    def _input(self, name: str) -> Floats:
        usual = self.records[name].usual
        cells = np.where(self.gaps(name), np.nan if usual is None else usual, self.cells[name])
        return cells.astype(float)


def requirements(formula: Expression, columns: Mapping[str, Column]) -> list[Comparison]:
    """List what the logarithms and roots of a formula need, the innermost first."""

    def is_positive(operand: Expression) -> bool:
        match operand:
            case Input(name):
                return columns[name].is_logged and columns[name].usual is not None
            case Arithmetic("max" | "min" as name, operands):
                return (any if name == "max" else all)(map(is_positive, operands))
        return isinstance(operand, Number) and operand.value > 0

    calls = [part for part in calculation(formula) if isinstance(part, Call)][::-1]
    return [
        Comparison(_NEEDS[call.name], call.operand, Number(0))
        for call in dict.fromkeys(calls)
        if call.name in _NEEDS and not is_positive(call.operand)
    ]


def bounded(node: Expression) -> Expression:
    """Keep the operand of each `exp` within the largest power."""
    node = with_operands(node, bounded)
    if isinstance(node, Call) and node.name == "exp":
        power = operate("min", node.operand, Number(LARGEST_POWER))
        return Call("exp", operate("max", power, Number(-LARGEST_POWER)))
    return node

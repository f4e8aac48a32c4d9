"""Work out a table's formulas. Unlike a comparison, a formula has a value for every row."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.column import Column
from xcsgp.data.table import Cells, ExactColumns
from xcsgp.language import input_names
from xcsgp.language.evaluator import remembering
from xcsgp.language.rough import rough
from xcsgp.language.syntax import Expression, Indicator
from xcsgp.rules.rule_list import RuleList

Floats = NDArray[np.float64]


class FormulaCells:
    """Some rows as formulas read them: in floats, with a column's `usual` number in each gap.

    A `[CONDITION]` sees the cells as they are, and is decided exactly.
    """

    def __init__(self, cells: Cells, columns: list[Column], rows: int) -> None:
        self.cells, self.columns, self.rows = cells, {c.name: c for c in columns}, rows
        self.holds = remembering(ExactColumns(cells, columns), rows)

    def answers(self, rules: RuleList) -> Floats:
        """Return the value of the formula of the first rule that matches each row."""
        values = np.array(list(map(self.values, rules.formulas)))
        return values[rules.deciding_by(self.holds), np.arange(self.rows)]

    @np.errstate(all="ignore")
    def values(self, formula: Expression) -> Floats:
        keys = {name: name for name in input_names(formula)}
        return np.zeros(self.rows) + rough(formula, keys)(self)

    def gaps(self, name: str) -> NDArray[np.bool_]:
        """Mark the cells that a formula cannot calculate with."""
        column, cells = self.columns[name], self.cells[name].astype(float)
        unusable = ~np.isfinite(cells) | np.isin(cells, column.sentinels)
        return unusable | (cells <= 0) if column.is_logged else unusable

    def __getitem__(self, key: str | Indicator) -> Floats:
        if isinstance(key, Indicator):
            return self.holds(key.condition).astype(float)
        usual = self.columns[key].usual
        return np.where(self.gaps(key), np.nan if usual is None else usual, self.cells[key]).astype(
            float
        )

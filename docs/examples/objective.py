"""An objective for the list search: a rule ends in a number, and pays for its squared error."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import xcsgp
from xcsgp.jit import implements
from xcsgp.language import to_text
from xcsgp.search.judge import Judge
from xcsgp.search.material import Material
from xcsgp.search.objectives import base
from xcsgp.search.search import ListSearch
from xcsgp.search.spelling import Speller


class Squares(NamedTuple):
    bits: float  # for each unit of squared error


@implements(base.cost, Squares)
def cost(terms, totals):
    rows, total, squares = totals[0], totals[1], totals[2]
    return terms.bits * (squares - total**2 / max(rows, 1))


class SquaredError(base.Objective):
    def __init__(self, y, columns):
        super().__init__(np.column_stack([np.ones(len(y)), y, y**2]), columns)
        self.y, self.terms = y, Squares(bits=1.0)

    def heads(self, totals):
        return totals[:, 1] / totals[:, 0].clip(1)

    def losses(self, totals, deciding):
        return self.terms.bits * (self.y - self.heads(totals)[deciding]) ** 2


rng = np.random.default_rng(0)
frame = pd.DataFrame(rng.integers(0, 30, (400, 3)), columns=["a", "b", "c"])
y = np.where(frame["a"] + frame["b"] > 40, 9, 2) + rng.normal(0, 0.5, 400)
table = xcsgp.read_table(frame.assign(unused=y > 5)).table

objective, judge = SquaredError(y, columns=3), Judge()
search = ListSearch(Material(table, objective, xcsgp.Settings(), rng).proposer, judge, effort=1)
search.clock.allow(1e9)
best = search.restarted(search.nothing, judge)
first, _ = map(to_text, Speller(table).conditions(best))
assert first in ("a + b > 40", "a + b <= 40")
assert sorted(objective.heads(best.totals).round()) == [2, 9]

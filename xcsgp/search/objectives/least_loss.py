"""Rules that end in one of a few given answers, each of which has a known loss on every row."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.search.objectives.base import Objective, Places, Totals
from xcsgp.search.quantities import Floats


class LeastLoss(Objective):
    """The statistics are `[row, answer]`, in bits. An answer may be an action or a formula."""

    def heads(self, totals: Totals) -> NDArray[np.intp]:
        return np.asarray(totals.argmin(axis=1))

    def losses(self, totals: Totals, deciding: Places) -> Floats:
        return np.asarray(self.statistics[np.arange(len(deciding)), self.heads(totals)[deciding]])

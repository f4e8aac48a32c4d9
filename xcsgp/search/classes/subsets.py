"""Offer a list of classes the subsets of categories that suit the rows a new rule could take."""

import numpy as np

from xcsgp.data.table import Table
from xcsgp.search.objectives.base import Stakes
from xcsgp.search.objectives.likelihood import Likelihood
from xcsgp.search.proposals import Proposer
from xcsgp.search.quantities import Flags, Quantity
from xcsgp.search.subsets import subsets_of

TRIED_COLUMNS, TRIED_CLASSES = 3, 3  # for one proposal


class SubsetSource:
    def __init__(self, table: Table, likelihood: Likelihood, proposer: Proposer) -> None:
        self.likelihood, self.clock, self.rng = likelihood, proposer.clock, proposer.rng
        self.subsets = subsets_of(table)

    def __call__(self, stakes: Stakes, within: Flags) -> list[Quantity | None]:
        if not self.subsets or not len(rows := np.flatnonzero(within & stakes.open_rows)):
            return []
        kinds = stakes.totals.shape[1]
        places, labels = np.divmod(stakes.cells[rows], kinds)
        # Of two classes one says it all. Of more, a few that these rows have are enough.
        drawn = labels[self.rng.integers(len(rows), size=TRIED_CLASSES)]
        classes = np.unique(drawn) if kinds > 2 else np.array([1])
        counts = stakes.totals + self.likelihood.unit / kinds
        chances = (counts[:, classes] / counts.sum(axis=1, keepdims=True))[places]
        weights = self.likelihood.weights[rows, None]
        residuals = weights * ((labels[:, None] == classes) - chances)
        spreads = weights * chances * (1 - chances)
        tried = self.rng.permutation(len(self.subsets))[:TRIED_COLUMNS]
        self.clock.spend((1 + len(tried)) * (30_000 + 5 * residuals.size))
        return [self.subsets[place].best(rows, residuals, spreads) for place in tried]

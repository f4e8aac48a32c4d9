"""Correct a rule's class shares for being counted on the very rows that it was fitted to.

A rule's class shares flatter it, because its bounds were placed to suit those very rows. So each
rule also borrows a little weight from the rows just beyond its bounds: half a row for each constant
that was fitted.
"""

from collections import Counter

import numpy as np

from xcsgp.search.drafts import Draft
from xcsgp.search.objectives.likelihood import Likelihood
from xcsgp.search.quantities import Floats

NEAREST = 4  # rows on each side of a comparison, for each constant that it has
ROWS_PER_CONSTANT = 0.5  # that they count as together
PRIOR_ROWS = 0.5
MOST_BORROWED = 0.5  # of a rule's own rows


def borderline_rows(draft: Draft, likelihood: Likelihood) -> Floats:
    """Return `[rule, class]`: the rows that a rule would have had, with a bound a little off."""
    borrowed = np.zeros(draft.totals.shape)
    uses = Counter(cut.quantity for cut in draft.cuts)
    for place, rule in enumerate(draft.rules):
        below = draft.without(place).deciding + 1
        for cut in (cut for cut in rule.cuts if not cut.quantity.is_test):
            quantity = cut.quantity
            within = rule.without(cut, likelihood).rows & (draft.deciding >= place)
            stop, constants = quantity.stops[cut.place], 1 + len(quantity.terms) / uses[quantity]
            sides = quantity.order[:stop][::-1], quantity.order[stop:]
            outside, inside = (
                _nearest(side[within[side]], quantity.values, round(NEAREST * constants))
                for side in (sides if cut.above else sides[::-1])
            )
            for rows, to in ((outside, place), (inside, below[inside])):
                share = ROWS_PER_CONSTANT * constants / max(len(rows), 1)
                np.add.at(borrowed, (to, likelihood.labels[rows]), share)
    return borrowed


def chances(counts: Floats, borrowed: Floats) -> Floats:
    """Return each rule's probability of each class, from its weighted rows."""
    most = MOST_BORROWED * counts.sum(axis=1, keepdims=True)
    usual = counts.sum(axis=0)
    extra = borrowed + PRIOR_ROWS * usual / usual.sum()
    smoothed = counts + extra * np.minimum(1, (most + 1e-9) / extra.sum(axis=1, keepdims=True))
    return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))


def _nearest(rows: np.ndarray, values: Floats, count: int) -> np.ndarray:
    """Take the first rows, and all that tie with the last of them."""
    if len(rows) <= count:
        return rows
    return rows[
        abs(values[rows] - values[rows[0]]) <= abs(values[rows[count - 1]] - values[rows[0]])
    ]

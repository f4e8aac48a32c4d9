"""What memory and the population, side by side, show to be still missing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import Words, as_words


class Niche(NamedTuple):
    """The remembered rows where one action earned one reward. An ideal rule matches just these."""

    action: int
    reward: float
    wanted: Words
    unwanted: Words  # where the action earned something else
    holes: Words  # wanted rows that no accurate classifier matches
    settled: bool  # whether one accurate classifier matches all the wanted rows


def find_niches(
    rewards: NDArray[np.float64], actions: NDArray[np.int64], matched: Words
) -> list[Niche]:
    """List the niches, given `rewards[action, row]` and each classifier's action and rows."""
    niches = []
    for action, earned in enumerate(rewards):
        tried = ~np.isnan(earned)
        advocates = matched[actions == action]
        for reward in np.unique(earned[tried]).tolist():
            wanted, unwanted = as_words(earned == reward), as_words(tried & (earned != reward))
            accurate = advocates[~(advocates & unwanted).any(axis=1)]
            holes = wanted & ~np.bitwise_or.reduce(accurate, axis=0)
            settled = not (wanted & ~accurate).any(axis=1).all()
            niches.append(Niche(action, reward, wanted, unwanted, holes, settled))
    return niches

"""Plan in a world whose places may look alike, over the places that the agent may be in.

Nothing is left to chance there but the start. The world may be a true maze, or a learned map.
"""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.episodes import END
from xcsgp.values import Floats, Transitions

UNKNOWN = -2  # where an action leads that was never seen to lead anywhere
MOST_MEMBERS = 100_000  # places, over all the beliefs

Belief = tuple[tuple[int, int], ...]
"""Each place that the agent may be in, with its odds."""


class Places(NamedTuple):
    sights: NDArray[np.intp]  # [place]: the number of what is seen there
    leads: NDArray[np.intp]  # [place, action]: the next place, END or UNKNOWN
    rewards: Floats  # [place, action]
    starts: NDArray[np.int64]  # [place]: the odds that an episode begins there


class Beliefs(NamedTuple):
    members: list[Belief]
    sights: list[int]  # [belief]
    starts: int
    """So many of the first are those in which an episode begins."""
    steps: Transitions


def beliefs_of(places: Places) -> Beliefs | None:
    """Return every belief that some actions lead to, or None if they are too many."""
    sights, leads, rewards = (each.tolist() for each in places[:3])
    numbers: dict[Belief, int] = {}
    members: list[Belief] = []

    def split(odds: dict[int, int]) -> list[tuple[int, int]]:
        """Return the belief that follows each sight, with its odds."""
        groups, found = defaultdict(list), []
        for place in sorted(odds):
            groups[END if place == END else sights[place]].append(place)
        for sight, group in groups.items():
            unit = math.gcd(*(odds[place] for place in group))
            belief = tuple((place, odds[place] // unit) for place in group)
            if sight != END and numbers.setdefault(belief, len(members)) == len(members):
                members.append(belief)
            found.append((numbers.get(belief, END), sum(odds[place] for place in group)))
        return found

    starts = len(split({k: odds for k, odds in enumerate(places.starts.tolist()) if odds}))
    rows, size, actions = [], 0, places.leads.shape[1]
    for number, belief in enumerate(members):  # which grows on the way
        if (size := size + len(belief)) > MOST_MEMBERS:
            return None
        total = sum(odds for _, odds in belief)
        for action in range(actions):
            after: dict[int, int] = defaultdict(int)
            for place, odds in belief:
                after[leads[place][action]] += odds
            if UNKNOWN not in after:
                reward = sum(odds * rewards[place][action] for place, odds in belief) / total
                rows += [(number, action, each, reward, odds) for each, odds in split(after)]
    if not rows:
        return None
    steps = Transitions((len(members), actions), *zip(*rows, strict=True))
    return Beliefs(members, [sights[belief[0][0]] for belief in members], starts, steps)

"""Keep a map up to date, and fill it in by going to the actions whose outcomes are unknown."""

import numpy as np

from xcsgp.beliefs import UNKNOWN, Places
from xcsgp.episodes import END
from xcsgp.learners.agents.controller import place_values
from xcsgp.learners.agents.memory import Trail
from xcsgp.learners.agents.places import explaining, mapped
from xcsgp.values import are_best

GAMMA = 0.9
COMPLETE = 0.95  # the share of a map's actions that must be known, before it is planned on


class Surveyor:
    def __init__(self, places: Places) -> None:
        self.places, is_open = places, places.leads == UNKNOWN
        self.known = 1 - float(is_open.mean())
        leads = np.where(is_open, END, places.leads)
        urges = place_values(places._replace(leads=leads, rewards=1.0 * is_open), GAMMA)
        self.ways = [np.flatnonzero(row).tolist() for row in are_best(urges) & (urges > 0)]
        self.sights, self.leads = places.sights.tolist(), leads.tolist()
        alone = np.bincount(places.sights)[places.sights] == 1
        self.landmarks = {self.sights[place]: place for place in np.flatnonzero(alone).tolist()}
        self.here = END  # which also stands for a place that it does not know

    @classmethod
    def of(cls, trail: Trail, actions: int, old: "Surveyor | None") -> "Surveyor | None":
        """An old map stays while it explains the trail, unless a new one knows more."""
        kept = explaining(old.places, trail) if old else None
        maps = [kept] if kept and old and old.known == 1 else [mapped(trail, actions), kept]
        return max(map(cls, filter(None, maps)), key=lambda each: each.known, default=None)

    def start(self) -> None:
        self.here = END

    def choose(self, sight: int, luck: float) -> int:
        """Random steps lead to a landmark, and show what place an unknown action has led to."""
        if self.here == END or self.sights[self.here] != sight:
            self.here = self.landmarks.get(sight, END)
        ways = (self.here != END and self.ways[self.here]) or range(len(self.leads[0]))
        action = ways[int(luck * len(ways))]
        self.here = END if self.here == END else self.leads[self.here][action]
        return action

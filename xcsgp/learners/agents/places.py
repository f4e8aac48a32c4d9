"""Draw a map of a world in which places look alike, from the ways that lead to them and from them.

If nothing is left to chance, the steps since the last landmark say where the agent is. Two such
contexts are one place unless something that followed them differs, as in Oncina and García (1992).
"""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from xcsgp.beliefs import UNKNOWN, Places
from xcsgp.episodes import END
from xcsgp.learners.agents.memory import Trail

MOST_ALIKE = 300  # places that are no landmarks
LEAST_TRIES = 4  # of each action in each place, on average
UNEVEN = 4.0  # the standard deviations at which a place's count of starts is no chance
FINEST_ODDS = 10


@dataclass(eq=False, slots=True)
class Context:
    sight: int
    is_place: bool = False
    visits: int = 0
    after: dict[int, tuple[float, "Context"]] = field(default_factory=dict)
    """Each action's reward, and where it led."""


def mapped(trail: Trail, actions: int) -> Places | None:
    """Return the places that explain every step of a trail, if it is long enough to tell.

    Where some of their actions lead may still be unknown.
    """
    sights = 1 + max((sight for _, sight, _ in trail), default=0)
    most = min(sights + MOST_ALIKE, len(trail) // (LEAST_TRIES * actions))
    places = _landmarks(trail, sights) if sights <= most else []
    if not places or not _merge(places, most, actions // 2):
        return None
    numbers = {place: number for number, place in enumerate(places)}
    leads, rewards = np.full((len(places), actions), UNKNOWN), np.zeros((len(places), actions))
    for number, place in enumerate(places):
        for action, (reward, after) in place.after.items():
            leads[number, action] = END if after.sight == END else numbers.get(after, UNKNOWN)
            rewards[number, action] = reward
    seen = np.array([place.sight for place in places])
    if len(set(seen.tolist())) < sights:
        return None
    return explaining(Places(seen, leads, rewards, np.zeros(len(places), np.int64)), trail)


def explaining(places: Places, trail: Trail) -> Places | None:
    """Give some places the odds of a trail's starts, unless they cannot explain all its steps."""
    counts = _starts(places, trail)
    return None if counts is None else places._replace(starts=_odds(counts, places.sights))


def _landmarks(trail: Trail, sights: int) -> list[Context]:
    """Return the sights from which the same actions always did the same, with what followed."""
    doubted: set[int] = set()
    while len(doubted) < sights:
        landmarks = {k: Context(k, True) for k in (END, *range(sights)) if k not in doubted}
        count, origin, context = len(doubted), END, None
        for action, sight, reward in trail:
            if action != END and context is not None:
                if action not in context.after:
                    context.after[action] = reward, landmarks.get(sight) or Context(sight)
                earned, context = context.after[action]
                context.visits += 1
                if earned == reward and context.sight == sight:
                    origin = sight if context.is_place else origin
                    continue
                doubted.add(origin)
            origin, context = sight, landmarks.get(sight)
        if len(doubted) == count:
            return [each for each in landmarks.values() if each.sight != END]
    return []


def _merge(places: list[Context], most: int, least: int) -> bool:
    """Join each context next to the places to the one that it can be, or else make it a new one.

    The most visited go first. One is joined only if `least` of the actions were tried after it.
    Tell whether that ends with at most so many places.
    """
    alike: dict[int, list[Context]] = defaultdict(list)
    undecided: dict[Context, int] = {}  # with the visits that did not suffice
    edges = [(place, action) for place in places for action in place.after]
    while len(places) <= most:
        edges = [edge for edge in edges if not edge[0].after[edge[1]][1].is_place]
        contexts = [origin.after[action][1] for origin, action in edges]
        visits = [each.visits * (each.visits > undecided.get(each, 0)) for each in contexts]
        if not any(visits):
            return True
        edge, context = edges[best := visits.index(max(visits))], contexts[best]
        match [rival for rival in alike[context.sight] if _fold(edge, rival, None)]:
            case []:
                context.is_place = True
                places.append(context)
                alike[context.sight].append(context)
                edges += [(context, action) for action in context.after]
            case [place] if len(context.after) >= least:
                _fold(edge, place, edges)
            case _:
                undecided[context] = context.visits
    return False


def _fold(
    edge: tuple[Context, int], place: Context, edges: list[tuple[Context, int]] | None
) -> bool:
    """Let an edge lead to a place, and give that all that followed the edge. Tell if it agrees.

    The places' new edges are added to `edges`. Without those it is only a trial, and is undone.
    """
    origin, way = edge
    reward, context = before = origin.after[way]
    origin.after[way] = reward, place
    pairs, added, agrees = [(context, place)], [], True
    for ours, theirs in pairs:  # which grows on the way
        for action, outcome in ours.after.items():
            if (other := theirs.after.setdefault(action, outcome)) is outcome:
                added.append((theirs, action))
            elif other[0] != outcome[0] or other[1].sight != outcome[1].sight:
                agrees = False
            elif not outcome[1].is_place:
                pairs.append((outcome[1], other[1]))
        if not agrees:
            break
    if edges is None:
        origin.after[way] = before
        for theirs, action in added:
            del theirs.after[action]
    else:
        edges += [each for each in added if each[0].is_place]
        for ours, theirs in pairs:
            theirs.visits += ours.visits
    return agrees


def _starts(places: Places, trail: Trail) -> NDArray[np.float64] | None:
    """Count where episodes began, or return None if the places cannot explain one of them.

    That is a test, since the first steps of an episode often come before any landmark.
    """
    sights, leads, rewards = (each.tolist() for each in places[:3])
    sights, counts, alike = [*sights, END], np.zeros(len(sights)), defaultdict(list)
    for place, sight in enumerate(sights[:-1]):
        alike[sight].append((place, place))
    ways: list[tuple[int, int]] = []  # where the episode may have begun, and would now be
    for action, sight, reward in [*trail, (END, END, 0.0)]:
        if action == END:
            for start, _ in ways:
                counts[start] += 1 / len(ways)
            ways = alike[sight]
            continue
        onward = []
        for start, here in ways:
            after = UNKNOWN if here == UNKNOWN else leads[here][action]
            if after == UNKNOWN or (sights[after] == sight and rewards[here][action] == reward):
                onward.append((start, after))
        if not (ways := onward):
            return None
    return counts


def _odds(counts: NDArray[np.float64], sights: NDArray[np.intp]) -> NDArray[np.int64]:
    """Places that look alike are equally likely as starts, unless their counts clearly differ."""
    totals = np.bincount(sights, counts)[sights]
    means = totals / np.bincount(sights)[sights]
    is_uneven = np.bincount(sights, abs(counts - means) > UNEVEN * np.sqrt(means))[sights] > 0
    odds = np.where(is_uneven, np.round(FINEST_ODDS * counts / totals.clip(1)), totals > 0)
    return odds.astype(np.int64)

"""Take rules, tests, terms and digits from a policy, as long as its return allows."""

from collections.abc import Callable, Hashable, Iterator

import numpy as np

from xcsgp.language.schema import Observations
from xcsgp.learners.agents.contest.arena import Arena, Playing
from xcsgp.learners.agents.contest.sketch import (
    Sketch,
    Sum,
    Term,
    Use,
    features,
    magnitude,
    values_of,
)
from xcsgp.learners.agents.contest.spelling import policy_of, sketch_of, with_some_others
from xcsgp.rules.policy import Policy
from xcsgp.rundir.schema import ActionBox

WEAKEST = 12  # terms, that are tried out of all of a sketch's
DUEL, MISSES, MOST_CUTS = 40, 5, 60  # episodes; cuts that may fail in a row; cuts in all
COARSE = 0.05, 0.015  # the tolerances at which rounding is tried
ROUNDNESS = 2  # what round constants are worth, in units of length


def pruned(
    policy: Policy, arena: Arena, box: ActionBox | None, born: Callable[[Policy, Policy], Policy]
) -> Playing[Policy]:
    """`born` is given each new policy and its parent, and returns the policy to try."""
    seen, episodes = (yield from arena.watch([policy])), DUEL * arena.stretch
    tried, misses, spans = set[Hashable](), 0, box.spans if box else ()
    for _ in range(MOST_CUTS):
        sketch = sketch_of(policy, spans)
        if misses == MISSES or not (cut := nearest_shorter(sketch, seen, box, tried)):
            break
        shorter = born(policy_of(cut[1], seen), policy)
        if (yield from arena.beats(shorter, policy, 4, episodes)):
            policy, misses = shorter, 0
        else:
            tried.add(cut[0])
            misses += 1
    for tolerance in COARSE:
        rounder = born(policy_of(sketch_of(policy, spans), seen, tolerance), policy)
        if (yield from arena.beats(rounder, policy, 4, episodes, ROUNDNESS)):
            return rounder
    return policy


def nearest_shorter(
    sketch: Sketch, seen: Observations, box: ActionBox | None, tried: set[Hashable]
) -> tuple[Hashable, Sketch] | None:
    """Return the cut that changes the actions least for what it saves, with a name for `tried`."""
    actions = sketch(seen)

    def cost(shorter: Sketch) -> float:
        others = shorter(seen)
        change = box.gap(others, actions) if box else np.mean(others != actions)
        return float(change + 0.001) / (sketch.length - shorter.length)

    cuts = [*_without_a_part(sketch), *_without_a_term(sketch, seen, tried)]
    return min((cut for cut in cuts if cut[0] not in tried), key=lambda c: cost(c[1]), default=None)


def _without_a_part(sketch: Sketch) -> Iterator[tuple[Hashable, Sketch]]:
    clauses, count = sketch.clauses, len(sketch.clauses)
    for place, clause in enumerate(clauses[:-1]):
        before, after = clauses[:place], clauses[place + 1 :]
        yield ("rule", count, place), sketch.with_clauses(before + after)
        # The last rule but one may also take the place of the last.
        if len(clause.tests) + len(clause.fixed) > 1 or len(after) == 1:
            for k in range(len(clause.tests)):
                wider = clause._replace(tests=clause.tests[:k] + clause.tests[k + 1 :])
                rest = after if wider.tests or wider.fixed else ()
                yield ("test", count, place, k), sketch.with_clauses((*before, wider, *rest))


def _without_a_term(
    sketch: Sketch, seen: Observations, tried: set[Hashable]
) -> Iterator[tuple[Hashable, Sketch]]:
    deciding, found = sketch.deciding(seen), []
    for place, use in enumerate(sketch.uses):
        own = with_some_others(seen, use.rows(deciding), 4)
        for term in list(use.total)[1:] if len(use.total) > 1 + (use.control is None) else ():
            if (name := (len(sketch.uses), place, term)) not in tried:
                found.append((*_refitted(use, term, own), place, name))
    for _, total, place, name in sorted(found, key=lambda each: each[0])[:WEAKEST]:
        yield name, sketch.with_sum(place, total)


def _refitted(use: Use, term: Term, seen: Observations) -> tuple[float, Sum]:
    """Let the other terms stand in for one. Return how much the sum changes, and the new sum.

    Values near the middle count most: there a test flips, and an action is not at its limit.
    """
    total, others = use.total, [each for each in use.total if each != term]
    values = abs(values_of(total, seen) - use.middle)
    trust = 1 / (values + (0.3 * np.median(values) or values.max() or 1))
    columns = features(others, seen) * trust[:, None]
    lost = total[term] * features([term], seen)[:, 0] * trust
    scales = np.where(columns.any(axis=0), magnitude(columns), 1)
    gains = np.linalg.lstsq(columns / scales, lost, rcond=1e-10)[0] / scales
    refitted = {each: total[each] + gain for each, gain in zip(others, gains.tolist(), strict=True)}
    return float(magnitude(lost - columns @ gains)), refitted

"""The sketches that have one rule, test or term less than another, and act much as it does."""

from collections.abc import Hashable, Iterator

import numpy as np

from xcsgp.language.schema import Observations
from xcsgp.learners.agents.contest.sketch import (
    Sketch,
    Sum,
    Term,
    features,
    magnitude,
    values_of,
)
from xcsgp.learners.agents.contest.spelling import rows_or_all
from xcsgp.rundir.schema import ActionBox

WEAKEST = 12  # terms, that are tried out of all of a sketch's


def nearest_shorter(
    sketch: Sketch, seen: Observations, box: ActionBox | None, tried: set[Hashable]
) -> tuple[Hashable, Sketch] | None:
    """Return the cut that changes the actions least for what it saves, with a name for `tried`."""
    actions = sketch(seen)

    def cost(shorter: Sketch) -> float:
        if box:
            gaps = np.clip(shorter(seen), *box.ends) - np.clip(actions, *box.ends)
            change = np.mean(abs(gaps) / [2 * reach or 1 for _, reach in box.spans])
        else:
            change = np.mean(shorter(seen) != actions)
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
        own = rows_or_all(seen, use.rows(deciding), 4)
        for term in list(use.total)[1:] if len(use.total) > 1 + (use.control is None) else ():
            if (name := (len(sketch.uses), place, term)) not in tried:
                found.append((*_refitted(use.total, term, own), place, name))
    for _, total, place, name in sorted(found, key=lambda each: each[0])[:WEAKEST]:
        yield name, sketch.with_sum(place, total)


def _refitted(total: Sum, term: Term, seen: Observations) -> tuple[float, Sum]:
    """Let the other terms stand in for one. Return how much the sum changes, and the new sum.

    Values near 0 count most, since there a test flips, and a control is not yet at its limit.
    """
    values, others = abs(values_of(total, seen)), [each for each in total if each != term]
    trust = 1 / (values + (0.3 * np.median(values) or values.max() or 1))
    columns = features(others, seen) * trust[:, None]
    lost = total[term] * features([term], seen)[:, 0] * trust
    scales = np.where(columns.any(axis=0), magnitude(columns), 1)
    gains = np.linalg.lstsq(columns / scales, lost, rcond=1e-10)[0] / scales
    refitted = {each: total[each] + gain for each, gain in zip(others, gains.tolist(), strict=True)}
    return float(magnitude(lost - columns @ gains)), refitted

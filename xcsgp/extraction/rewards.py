"""Read the lists of rules whose formulas give each action's reward, and find where they cross."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from xcsgp.errors import ConditionError, RunFolderError
from xcsgp.language import Condition, parse, parse_formula
from xcsgp.language.points import PointSet
from xcsgp.language.syntax import Comparison
from xcsgp.rules import Rule, RuleList
from xcsgp.rundir import Run


def reward_lists(run: Run) -> list[RuleList]:
    """Return a list for each action. A snapshot holds their rules in order."""
    snapshot = run.snapshot_arrays(step := run.steps()[-1])
    lists: list[list[Rule]] = [[] for _ in range(run.info.actions)]
    columns = (snapshot[name].tolist() for name in ("action", "condition", "formula"))
    try:
        for action, condition, formula in zip(*columns, strict=True):
            lists[action].append(Rule(parse(condition), parse_formula(formula)))
    except ConditionError as error:
        raise RunFolderError(f"damaged snapshot {run.snapshot_path(step)}: {error}") from None
    return list(map(RuleList, lists))


def crossings(lists: Sequence[RuleList], points: PointSet) -> Iterator[Condition]:
    """Yield the comparison of each two formulas that decide a point for different actions."""
    decided = [(rules.formulas, rules.deciding_by(points.holds)) for rules in lists]
    for (ours, our_places), (theirs, their_places) in combinations(decided, 2):
        for pair in np.unique(our_places * len(theirs) + their_places).tolist():
            one, other = ours[pair // len(theirs)], theirs[pair % len(theirs)]
            yield from (Comparison(sign, one, other) for sign in (">=", "<"))

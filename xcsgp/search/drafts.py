"""A draft: a list of rules as the search holds it, on the rows that it is fitted to."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from xcsgp.rules.rule_list import Rule
from xcsgp.search.objectives.base import Objective, Places
from xcsgp.search.quantities import Cut, Flags, Floats, Quantity

_CUTS, _QUANTITY = attrgetter("cuts"), attrgetter("quantity")


@dataclass(eq=False, slots=True)
class Descent:
    """Stands for one version of a rule, and leads to the version that it was made from."""

    parent: "Descent | None" = None
    rule: Rule | None = None
    """How it is spelt, once it has been in a list that was kept."""

    @property
    def nearest_rule(self) -> Rule | None:
        """This version as it is spelt, or else the latest earlier one that was."""
        descent = self
        while descent.rule is None and descent.parent:
            descent = descent.parent
        return descent.rule


class Conjunction(NamedTuple):
    """The condition of a rule, with the rows that it matches."""

    cuts: tuple[Cut, ...]
    rows: Flags
    descent: Descent
    use_price: float
    """What the objective charges for reading its comparisons."""
    constants: dict[tuple[Quantity, int], float]
    """The price of each place at which it cuts a quantity."""

    @classmethod
    def of(
        cls, cuts: Iterable[Cut], objective: Objective, parent: "Conjunction | None" = None
    ) -> "Conjunction":
        cuts = tuple(dict.fromkeys(cuts))
        rows = reduce(np.logical_and, [cut.rows for cut in cuts] or [objective.everything])
        price = sum([objective.use_price(cut.quantity) for cut in cuts])
        constants = {(each, place): each.prices.item(place) for each, place, _ in cuts}
        return cls(cuts, rows, Descent(parent.descent if parent else None), price, constants)

    def without(self, old: Cut | None, objective: Objective) -> "Conjunction":
        return Conjunction.of((cut for cut in self.cuts if cut != old), objective)

    @property
    def nodes(self) -> int:
        return sum(cut.quantity.nodes + 1 for cut in self.cuts) - 1


class Draft:
    """The final TRUE is not among `rules`, but it has the last of the `totals` and `costs`."""

    def __init__(
        self,
        objective: Objective,
        rules: tuple[Conjunction, ...] = (),
        deciding: Places | None = None,
    ) -> None:
        self.objective, self.rules = objective, rules
        if deciding is None:
            deciding = _first_matches(rules, np.arange(len(objective.everything)))
        self.deciding, self.cells = deciding, objective.cells(deciding)
        self.totals, self.costs = objective.tally(self.cells, len(rules) + 1)
        self.cost = float(self.costs.sum())
        """The bits that the rows take, without the price of the list."""
        self.cuts = list(chain.from_iterable(map(_CUTS, rules)))
        self.quantities: dict[Quantity, None] = dict.fromkeys(map(_QUANTITY, self.cuts))
        self.columns: frozenset[str] = frozenset().union(*[q.columns for q in self.quantities])
        self.verdicts: dict[object, float] = {}
        """The length that each judge has found for it."""

    def inserted(self, place: int, rule: Conjunction) -> "Draft":
        passing = (self.deciding >= place) & ~rule.rows
        deciding = np.where(passing, self.deciding + 1, np.minimum(self.deciding, place))
        return Draft(self.objective, (*self.rules[:place], rule, *self.rules[place:]), deciding)

    def without(self, place: int) -> "Draft":
        deciding = self.deciding - (self.deciding > place)
        rows = np.flatnonzero(self.deciding == place)
        deciding[rows] = place + _first_matches(self.rules[place + 1 :], rows)
        return Draft(self.objective, self.rules[:place] + self.rules[place + 1 :], deciding)

    @cached_property
    def size(self) -> int:
        """How many numbers and categories its rules will show. A long sum is printed once."""
        shown = [*(cut.quantity for cut in self.cuts if not cut.quantity.is_long)]
        shown += [each for each in self.quantities if each.is_long]
        return sum(each.size for each in shown) + sum(not c.quantity.is_test for c in self.cuts)

    @cached_property
    def losses(self) -> Floats:
        """The bits that each row takes."""
        return self.objective.losses(self.totals, self.deciding)


def _first_matches(rules: tuple[Conjunction, ...], rows: np.ndarray) -> Places:
    matched = [*(rule.rows[rows] for rule in rules), np.ones(len(rows), np.bool_)]
    return np.argmax(matched, axis=0).astype(np.int32)

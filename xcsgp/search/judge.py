"""Compare drafts by their length in bits, within the user's limits."""

import math
from dataclasses import dataclass

from xcsgp.search import prices
from xcsgp.search.drafts import Conjunction, Draft
from xcsgp.search.proposals import Aim

MOST_RULES, MOST_CUTS = 200, 8


@dataclass(frozen=True, eq=False, kw_only=True)
class Judge:
    """The limits are on the rules before the final TRUE, on each rule, and on the list's size."""

    rules: int = MOST_RULES
    cuts: int = MOST_CUTS
    nodes: int = 199
    size: float = math.inf
    leniency: float = 1.0
    """The share of their price that rules pay. A column always pays in full."""

    def bits(self, draft: Draft) -> float:
        if self not in draft.verdicts:
            is_large = self.size < math.inf and draft.size > self.size
            is_allowed = len(draft.rules) <= self.rules and not is_large
            draft.verdicts[self] = self.length(draft, draft.cost) if is_allowed else math.inf
        return draft.verdicts[self]

    def length(self, draft: Draft, cost: float) -> float:
        """Return the bits that write a list, and then its rows at some cost."""
        return cost + naming_bits(draft) + self.leniency * self.price(draft, cost)

    def price(self, draft: Draft, cost: float) -> float:
        """Return what the rules cost to write. A quantity, and a constant, are paid for once."""
        objective, constants = draft.objective, dict[object, float]()
        for rule in draft.rules:
            constants.update(rule.constants)
        words = objective.rule_price * len(draft.rules) + comparison_bits(draft) * len(draft.cuts)
        words += sum(constants.values())
        words += sum([rule.use_price for rule in draft.rules])
        return float(objective.share * words + sum([each.bits for each in draft.quantities]))

    def best(self, *drafts: Draft) -> Draft:
        """Return the shortest. The first wins a tie."""
        return min(drafts, key=self.bits)

    def aim(self, whole: Draft, place: int, others: Draft) -> Aim:
        """Aim at the place of one rule, in the list of the others."""
        return Aim.at(others, place)

    def placed(self, aim: Aim, choices: list[Conjunction]) -> list[Draft]:
        """Return the list with each of some rules, if it is within the limits, where one aims."""
        allowed = (r for r in choices if len(r.cuts) <= self.cuts and r.nodes <= self.nodes)
        return [aim.beside.inserted(aim.place, rule) for rule in allowed]


def naming_bits(draft: Draft) -> float:
    return draft.objective.naming_bits(0, len(draft.columns))


def comparison_bits(draft: Draft) -> float:
    """Return what every comparison of a list pays, whatever it reads."""
    return prices.COMPARISON + math.log2(max(len(draft.columns), 1))

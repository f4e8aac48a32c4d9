"""What a list of classes also pays for: noise, rows that hang together, and wrong answers."""

import math
from dataclasses import dataclass

import numpy as np

from xcsgp.search import prices
from xcsgp.search.drafts import Draft
from xcsgp.search.judge import Judge, comparison_bits, naming_bits
from xcsgp.search.objectives.likelihood import Likelihood, label_bits
from xcsgp.search.proposals import Aim


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassJudge(Judge):
    likelihood: Likelihood
    mistake_bits: float = 0.0
    """What a wrong answer costs, beside the likelihood."""

    def length(self, draft: Draft, cost: float) -> float:
        mistakes = self.mistake_bits and self.mistake_bits * self.likelihood.mistakes(draft.totals)
        return super().length(draft, cost) + mistakes

    def price(self, draft: Draft, cost: float) -> float:
        """The noisier the labels, the more a comparison gains by luck, and so the more it pays."""
        noise = prices.NOISE * math.sqrt(max(cost, 0) / (self.likelihood.kinds - 1))
        return super().price(draft, cost) + self._dependence_bits(draft) + noise * _burden(draft)

    def undiscounted(self, draft: Draft, cost: float) -> float:
        """Return a list's length without the discount for many classes, or the price of noise."""
        words = super().price(draft, cost) / self.likelihood.share + self._dependence_bits(draft)
        return cost + naming_bits(draft) + words

    def aim(self, whole: Draft, place: int, others: Draft) -> Aim:
        """Add a bonus for the answers that the rule puts right."""
        aim = Aim.at(others, place)
        if self.mistake_bits:
            worth = self.mistake_bits * self.likelihood.costs
            heads = self.likelihood.heads(whole.totals)
            bonus, answers = aim.stakes.bonus.reshape(others.totals.shape), np.delete(heads, place)
            bonus[:, heads[place]] += worth[heads[place]]
            bonus[np.arange(len(bonus)), answers] -= worth[answers]
        return aim

    def _dependence_bits(self, draft: Draft) -> float:
        """Return what a list pays beyond its price on independent rows."""
        likelihood = self.likelihood
        if likelihood.correlation is None or not draft.cuts:
            return 0.0
        extra = {each: likelihood.inflation(each) - 1 for each in draft.quantities}
        bits = sum(extra[each] * each.bits for each in extra)
        of_a_name = naming_bits(draft) / len(draft.columns)
        for name in sorted(draft.columns):
            bits += of_a_name * max(extra[each] for each in extra if name in each.columns)
        of_rules = [max((extra[c.quantity] for c in rule.cuts), default=0) for rule in draft.rules]
        bits += prices.RULE * likelihood.share * sum(of_rules)
        # Each rule's chances are learned from fewer rows than it seems to have, and so are TRUE's.
        counts = np.vstack([draft.totals, draft.totals.sum(axis=0)]) / likelihood.unit
        times = 1 + np.array([*of_rules, max(of_rules), max(of_rules)])
        more = times * label_bits(counts / times[:, None]) - label_bits(counts)
        bits += max(more[:-1].sum() - more[-1], 0)
        words = (extra[q] * (comparison_bits(draft) + q.prices[k]) for q, k, _ in draft.cuts)
        return float(bits + likelihood.share * sum(words))


def _burden(draft: Draft) -> float:
    """Count what there is to read: comparisons after the first few, sums, and curved terms."""
    sums = [each for each in draft.quantities if each.is_arithmetic]
    curves = sum([each.curves for each in sums])
    return max(len(draft.cuts) - prices.FREE_BURDEN, 0) + len(sums) + 0.75 * curves

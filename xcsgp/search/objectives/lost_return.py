"""Rules that end in actions, and are judged by the return that those lose beside the best."""

import numpy as np

from xcsgp.language.schema import Schema
from xcsgp.rules.policy import RULE_SIZE
from xcsgp.search.objectives.least_loss import LeastLoss
from xcsgp.search.quantities import Floats, Quantity

FORBIDDEN = 1000.0  # a loss that is worth any rule
# What a plain comparison costs. Beside it, the bits that write a list only decide between equals.
COMPARISON_BITS = 64


class LostReturn(LeastLoss):
    """The losses already allow for luck, so a policy pays only for what there is to read."""

    rule_price = RULE_SIZE * COMPARISON_BITS

    def __init__(self, losses: Floats, schema: Schema) -> None:
        """`losses[row, action]` are in units of what one more comparison is worth."""
        regrets = np.minimum(losses - losses.min(axis=1, keepdims=True), FORBIDDEN)
        # Whole numbers add up alike on every machine.
        super().__init__(np.round(COMPARISON_BITS * regrets), len(schema))
        bits = (each for each in schema if (each.low, each.high) == (0, 1) and not each.is_real)
        has_words = any(each.words for each in schema)
        self._last_resorts = {each.name for each in bits if has_words}

    def use_price(self, quantity: Quantity) -> float:
        """Beside words, a bare 0 or 1 says little to a reader, and is a last resort."""
        if quantity.is_given or quantity.reads_a_cell:
            return COMPARISON_BITS
        is_obscure = not self._last_resorts.isdisjoint(quantity.columns)
        return COMPARISON_BITS * (quantity.nodes // 2 + RULE_SIZE * is_obscure)

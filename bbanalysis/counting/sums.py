"""Split a fit's rules into conditions and the terms of formulas or of scorecards.

Each term without its coefficient is a block. For a term:

- identity: Two terms are one if their values on the training rows are in proportion. With
  `--identity form`, they must have the same factors.
- group: the class whose points hold it. A number has one group.
- frequency: how many rules of the kept models hold it
- matches: the training rows on which it is not 0. It counts as 0 where a cell that it multiplies is
  missing.
- verdict: none, since it counts only beside the other terms. Such a run has no coverage, and a term
  contains no other block.
- what recurs: each term, and each factor of one. A fold counts if it has a term or a comparison
  that shares a column with it, and a correlation of 0.75 or more in size. So a threshold may differ
  a little between folds, but not between runs.
- `--part`: a factor, a column, a comparison between square brackets, or a pattern such as `max(age
  - _, 0)`
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bbanalysis.canonical.normalize import OTHER
from bbanalysis.counting.blocks import Block, RuleSplitter
from bbanalysis.options import Identity
from bbanalysis.spaces.sums import SumSpace, sides_of, term_in
from xcsgp.language import input_names, parse, to_text
from xcsgp.language.sums import added, addends
from xcsgp.language.syntax import Expression, Indicator
from xcsgp.rules.terms import Terms
from xcsgp.rundir.lineage import rule_text


class SumSplitter(RuleSplitter):
    """A scorecard's conditions only compare its sums, so they are no blocks."""

    space: SumSpace
    joiner, nothing = ", ", "a constant"

    def __init__(self, space: SumSpace, identity: Identity = "meaning") -> None:
        super().__init__(space, identity)
        self._by_values, self._term = identity == "meaning", cache(self._new_term)
        self._probe = np.random.default_rng(0).normal(size=space.size)

    def texts(self, snapshot: Mapping[str, NDArray]) -> list[str]:
        return list(map(rule_text, super().texts(snapshot), snapshot["formula"].tolist()))

    def is_of_a_card(self, rule: str) -> bool:
        return self.space.knows_answers and sides_of(rule)[1] is not None

    def nearness(self, block: Block, other: Block) -> float:
        """Terms are as near as they are correlated, if they share a column."""
        texts = block.text, other.text
        if not any(map(term_in, texts)):
            return super().nearness(block, other)
        terms = [term_in(text) or Indicator(parse(text)) for text in texts]
        if set(input_names(terms[0])).isdisjoint(input_names(terms[1])):
            return 0.0
        a, b = (_unit(values - values.mean()) for values in map(self._direction, terms))
        return min(1.0, float(a @ b) ** 2)

    def source(self, blocks: Sequence[Block], offspring: Block) -> Block | None:
        """Most of a sum's terms have nothing to do with a new one."""
        nearest = super().source(blocks, offspring)
        has_term = nearest and (term_in(nearest.text) or term_in(offspring.text))
        return None if nearest and has_term and not self.nearness(nearest, offspring) else nearest

    def _split(self, condition: str) -> list[Block]:
        test, formula = sides_of(condition)
        is_of_a_card, terms = self.is_of_a_card(condition), addends(formula) if formula else []
        # Only around a rule's formula is `max(..., 0)` a floor. Elsewhere it is a term.
        if formula and not is_of_a_card and not term_in(condition):
            terms = Terms.of(formula).addends
        blocks = [self._term(added([(1, factors)])) for _, factors in terms if factors]
        if not (blocks if test == "TRUE" else is_of_a_card):
            blocks[:0] = super()._split(test)
        return list({block.key: block for block in blocks}.values())

    def _new_term(self, term: Expression) -> Block:
        text, direction = to_text(term), self._direction(term)
        key: Hashable = tuple(sorted(map(to_text, addends(term)[0][1])))
        if self._by_values and direction.any():  # one random projection tells directions apart
            key = f"{abs(direction @ self._probe):.9f}"
        return Block(key, (OTHER, len(text)), written=text)

    def _direction(self, term: Expression) -> NDArray[np.float64]:
        return _unit(self.space.values(term))


def _unit(values: NDArray[np.float64]) -> NDArray[np.float64]:
    values = values / (abs(values).max() or 1)
    return np.asarray(values / (np.linalg.norm(values) or 1))

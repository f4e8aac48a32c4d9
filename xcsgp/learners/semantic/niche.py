"""A niche, and the rules that cover it. Sets of remembered rows are the bits of integers."""

import math
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, reduce
from hashlib import blake2b
from operator import or_

from xcsgp.learners.semantic.evidence import lead
from xcsgp.learners.semantic.nodes import Nodes, complexity
from xcsgp.rundir.lineage import NOBODY

SHORT = 17  # the nodes up to which a niche's rules are taken for no patchwork
NODE_COST = 0.1  # what a node costs, in mistakes
NODE_SHARE = 0.01  # and as a share of the tree's mistakes, so that it must do more among many
NODE_BITS = 3.0  # what a node costs where rewards are noisy, so that it is not fitted to the noise
MOST_NOISE = 0.35  # the share of misses beyond which a rule is wrong, however they are spread
FEW_MISSES = 6  # that it takes to show whether an input predicts them
CHANCE = 8.0  # the bits by which a rule's misses may exceed the noise


@dataclass(eq=False)
class Hypothesis:
    """A tree, held against one action's memory. A niche keeps it as a rule, or as its draft."""

    nodes: Nodes
    action: int
    rows: int  # the rows of the action's memory that the tree matches
    id: int = NOBODY  # the id of the classifier that it became
    audited: int = 0  # the rows that it matched when its misses were last looked into
    is_uneven: bool = False  # whether some inputs tell where it has more noise

    @cached_property
    def tag(self) -> int:
        """A digest of the tree. Python's own hash takes -1 for -2."""
        digest = blake2b(repr(self.nodes).encode(), digest_size=8).digest()
        return int.from_bytes(digest, signed=True)


def union_of(rules: Iterable[Hypothesis]) -> int:
    return reduce(or_, (rule.rows for rule in rules), 0)


@dataclass(eq=False)
class Niche:
    """The remembered rows where one action earned one level of reward."""

    action: int
    level: int
    wanted: int = 0
    unwanted: int = 0  # where the action earned another level
    rules: list[Hypothesis] = field(default_factory=list)
    """The accepted trees, none of which matches more unwanted rows than noise explains."""
    suspects: list[Hypothesis] = field(default_factory=list)
    """Trees whose misses look like noise. They wait until there are enough to believe in it."""
    covered: int = 0
    excused: int = 0  # the wanted rows that a rule of another niche puts down to noise
    noise: float = 0.0  # the share of its action's rewards that fall in a wrong level
    has_grown: bool = False  # whether a rule was added since needless ones were last dropped
    draft: Hypothesis | None = None
    """The best tree so far. It may be one edit from the answer, but XCS would soon delete it."""

    @property
    def holes(self) -> int:
        """The wanted rows that no rule matches."""
        return self.wanted & ~(self.covered | self.excused)

    @property
    def is_settled(self) -> bool:
        """Whether one rule matches the wanted rows and no other, so that none can be better."""
        return len(self.rules) == 1 and not self.noise and not self.holes

    @property
    def is_long(self) -> bool:
        """Whether the niche's rules may well be patches, that fit memory and little else."""
        return sum(len(rule.nodes) for rule in self.rules) > SHORT

    @property
    def best(self) -> Hypothesis | None:
        return self.rules[0] if self.is_settled else self.draft

    @property
    def noisy_rules(self) -> list[Hypothesis]:
        return [rule for rule in self.rules if rule.rows & self.unwanted]

    @property
    def guesses(self) -> list[Hypothesis]:
        """The rules and, while they leave holes, the draft."""
        return self.rules + ([self.draft] if self.draft and self.holes else [])

    @property
    def draft_room(self) -> int:
        """The most nodes in a draft. Beside a long formula that fits, it must be much shorter."""
        if self.is_settled and self.is_long:
            return max(SHORT, 3 * len(self.rules[0].nodes) // 5)
        return sys.maxsize

    @property
    def rate(self) -> float:
        """The niche's share of the rows where its action was tried."""
        return self.wanted.bit_count() / (self.wanted | self.unwanted).bit_count()

    @property
    def node_cost(self) -> float:
        """What a node costs, in mistakes. The more noise, the less each mistake says."""
        return NODE_COST + (self.noise and NODE_BITS / math.log2(1 / self.noise - 1))

    def counts(self, rows: int) -> tuple[int, int]:
        """Return the hits and the misses among some rows."""
        return (rows & self.wanted).bit_count(), (rows & self.unwanted).bit_count()

    def tolerates(self, hits: int, misses: int) -> bool:
        """Tell whether the noise explains some misses."""
        return not misses or (self.noise > 0 and lead(misses, hits, self.noise) < CHANCE)

    def upholds(self, rule: Hypothesis) -> bool:
        """Tell whether an accepted rule may stay. Many misses are for the auditor to judge."""
        if not rule.rows & self.unwanted:
            return True
        hits, misses = self.counts(rule.rows)
        return self.noise > 0 and (misses >= FEW_MISSES or self.tolerates(hits, misses))

    def wrong(self, rows: int) -> int:
        return self.wanted & ~rows | self.unwanted & rows

    def cost(self, rule: Hypothesis) -> float:
        nodes, mistakes = complexity(rule.nodes), self.wrong(rule.rows).bit_count()
        own = self._beyond_noise(mistakes)
        return mistakes - own + own * (1 + NODE_SHARE) ** nodes + self.node_cost * nodes

    def share_wrong(self, rows: int) -> float:
        """Return a tree's own mistakes as a share of the smaller side, so a rare niche counts."""
        smaller = min(self.wanted.bit_count(), self.unwanted.bit_count())
        return self._beyond_noise(self.wrong(rows).bit_count()) / smaller if smaller else math.inf

    def _beyond_noise(self, mistakes: int) -> float:
        if not self.noise:
            return mistakes
        return max(0.0, mistakes - self.noise * (self.wanted | self.unwanted).bit_count())

    def gain_as_draft(self, rule: Hypothesis) -> float:
        if len(rule.nodes) > self.draft_room:
            return -math.inf
        if self.draft is None or len(self.draft.nodes) > self.draft_room:
            return math.inf
        return self.cost(self.draft) - self.cost(rule)

    def gains_by(self, rule: Hypothesis, slack: float) -> bool:
        """Tell whether an accurate rule fills a hole, or says more simply what others do."""
        outside = self.wanted & ~rule.rows
        if rule.rows & self.wanted & ~self.covered or (not outside and len(self.rules) > 1):
            return True
        within = [complexity(each.nodes) for each in self.rules if not each.rows & outside]
        return complexity(rule.nodes) < sum(within) + slack

    def widest_rules(self, nodes: int) -> list[Hypothesis]:
        """Return as many rules as fit in one tree, each the one that then covers most."""
        chosen, left = [], self.covered & self.wanted
        while fitting := [r for r in self.rules if len(r.nodes) <= nodes and r.rows & left]:
            chosen.append(max(fitting, key=lambda rule: (rule.rows & left).bit_count()))
            left, nodes = left & ~chosen[-1].rows, nodes - len(chosen[-1].nodes) - 1
        return chosen

    def add(self, rule: Hypothesis) -> None:
        self.rules.append(rule)
        self.covered |= rule.rows
        self.has_grown = True

    def set_rules(self, rules: list[Hypothesis]) -> None:
        self.rules, self.covered = rules, union_of(rules)

    def drop_needless(self) -> None:
        """Drop each rule whose rows the others match: the longest first, and then the oldest."""
        if not self.has_grown:
            return
        rules = sorted(self.rules, key=lambda rule: -complexity(rule.nodes))
        later, kept, covered = [0], [], 0
        for rule in reversed(rules[1:]):
            later.append(later[-1] | rule.rows)
        for rule in rules:
            # After a change of target, a rule may have to wait for its first row.
            if rule.rows & self.wanted & ~(covered | later.pop()) or not rule.rows:
                kept.append(rule)
                covered |= rule.rows
        self.rules, self.covered, self.has_grown = kept, covered, False

"""Examine a proposed tree on all of memory, and take it wherever it is an improvement."""

import math

from xcsgp.learners.semantic.evidence import contrast, lead
from xcsgp.learners.semantic.niche import NODE_COST, Hypothesis, Niche
from xcsgp.learners.semantic.nodes import Nodes, complexity, is_of_bits, negation
from xcsgp.learners.semantic.noise import GROWTH, Auditor
from xcsgp.learners.semantic.roster import Roster
from xcsgp.learners.semantic.single_tests import SingleTests
from xcsgp.learners.semantic.solution import Solution
from xcsgp.learners.semantic.suspects import is_believable
from xcsgp.learners.semantic.tree_search.searcher import Searcher
from xcsgp.rundir.lineage import SEARCH

LEAST_BITS = 4.0  # the evidence that a rule needs, beyond that for its nodes
SLACK = 0.5  # nodes, that a niche gives up to share the formula that another has gained by
NEARLY = 0.01  # the share of holes under which a niche is nearly covered
MOST_FORMER = 1024
RECENT = 8  # the number of trees whose rows are remembered
OFFER_WORK = 3000  # what the Python around one evaluation takes


class Examiner:
    def __init__(
        self, solutions: list[Solution], roster: Roster, searcher: Searcher, tests: SingleTests
    ) -> None:
        self.solutions, self.roster, self.searcher = solutions, roster, searcher
        self.tests, self.auditor = tests, Auditor(tests, searcher)
        # Drafts, covering and the GA need room too.
        self.most_rules = min(
            int(0.75 * roster.learner.parameters.population_size), roster.most_kept
        )
        self.former: dict[Nodes, None] = {}
        """The rules and drafts from before the target changed, the latest first."""
        self._recent: dict[int, dict[Nodes, int]] = {}  # by action

    @property
    def is_full(self) -> bool:
        return sum(len(n.rules) for each in self.solutions for n in each.niches) >= self.most_rules

    def keep_former(self, trees: list[Nodes]) -> None:
        self.former = dict.fromkeys(list(dict.fromkeys([*trees, *self.former]))[:MOST_FORMER])

    def forget_rows(self) -> None:
        """Forget which rows recent trees match. Call this when memory has changed."""
        self._recent.clear()

    def audit(self) -> None:
        """Look again at the misses of rules and drafts, where they have grown in number."""
        for solution in self.solutions:
            self.auditor.audit(solution)
            for niche in () if solution.whole else solution.niches:
                draft = niche.draft
                is_due = draft and draft.rows.bit_count() > GROWTH * draft.audited
                if draft and is_due and draft not in niche.rules:
                    draft.audited = draft.rows.bit_count()
                    if self._takes(draft, solution, 0.0):
                        self.roster.adopt(draft, solution, True, SEARCH, draft.id)
            if any(niche.suspects for niche in solution.niches) and is_believable(solution.niches):
                self._believe(solution)

    def _believe(self, solution: Solution) -> None:
        """Make rules of the suspects, the widest first."""
        claims = [(rule, niche) for niche in solution.niches for rule in niche.suspects]
        for rule, niche in sorted(claims, key=lambda claim: -claim[0].rows.bit_count()):
            niche.suspects = []
            if solution.admit(rule, niche):
                self.roster.adopt(rule, solution, True, SEARCH, rule.id)

    def offer_rule(self, nodes: Nodes, made_by: int, parent: int) -> bool:
        """Take a tree for each action that it is an accurate and useful rule of, if any."""
        taken = False
        for solution in self.solutions:
            rule = self._rule(nodes, solution)
            if self._takes(rule, solution, 0.0):
                self.roster.adopt(rule, solution, True, made_by, parent)
                taken, parent = True, rule.id
        return taken

    def offer_formula(
        self, nodes: Nodes, made_by: int, parent: int, negated: bool = True, wins_ties: bool = False
    ) -> None:
        """Offer a tree and its negation to every niche, as a rule and as its new draft."""
        if len(nodes) > self.searcher.max_nodes:
            return
        forms = [nodes, negation(nodes)] if negated else [nodes]
        offers = [(self._rule(form, each), each) for each in self.solutions for form in forms]
        gains = (n.gain_as_draft(rule) for rule, each in offers for n in each.niches if n.wanted)
        slack = SLACK * (wins_ties or any(gain > 0 for gain in gains))
        drafted = [self._drafted(rule, solution, slack) for rule, solution in offers]
        for (rule, solution), is_draft in zip(offers, drafted, strict=True):
            keep = self._takes(rule, solution, slack, may_miss=is_draft)
            if keep or (is_draft and not solution.is_complete):
                self.roster.adopt(rule, solution, keep, made_by, parent)
                parent = rule.id
        for solution in self.solutions:
            if solution.noise:
                solution.weigh_noise()

    def rows(self, nodes: Nodes, solution: Solution) -> int:
        """Return the remembered rows that a tree matches."""
        known = self._recent.setdefault(solution.action, {})
        if nodes not in known:
            if len(known) == RECENT:
                known.clear()
            if (opposite := negation(nodes)) in known:
                known[nodes] = known[opposite] ^ (1 << solution.seen) - 1
            else:
                self.searcher.spend(OFFER_WORK + len(solution.memory.lanes) * len(nodes))
                (known[nodes],) = solution.memory.matched([nodes])
        return known[nodes]

    def _rule(self, nodes: Nodes, solution: Solution) -> Hypothesis:
        return Hypothesis(nodes, solution.action, self.rows(nodes, solution))

    def _drafted(self, rule: Hypothesis, solution: Solution, slack: float) -> bool:
        """Make a tree the draft wherever it is better. A noisy rule that it replaces is dropped."""
        niches = (niche for niche in solution.niches if niche.wanted)
        bettered = [n for n in niches if n.gain_as_draft(rule) > -slack * NODE_COST]
        for niche in bettered:
            old, niche.draft = niche.draft, rule
            if old and solution.noise and old.rows & niche.unwanted:
                niche.set_rules([each for each in niche.rules if each is not old])
        return bool(bettered)

    def _takes(
        self, rule: Hypothesis, solution: Solution, slack: float, may_miss: bool = True
    ) -> bool:
        if (niche := solution.niche_of(rule.rows)) is None:
            return False
        if not niche.gains_by(rule, slack) and not _is_purer(rule, niche, solution):
            return False
        if misses := rule.rows & niche.unwanted:
            is_credible = may_miss and self._is_credible(rule, rule.rows, niche, solution)
            if not (is_credible and self.auditor.passes_or_suspects(rule, niche, solution)):
                return False
        if self.auditor.covers_all(rule, niche, solution):
            return solution.admit(rule, niche, is_alone=True)
        # Thresholds can be stacked along any boundary, so only the holes that they fill count.
        is_patch = not is_of_bits(rule.nodes) and niche.share_wrong(niche.covered) > NEARLY
        rows = rule.rows & ~niche.covered if is_patch else rule.rows
        has_room = misses or not self.is_full  # a noisy rule makes its shards needless
        is_taken = has_room and self._is_credible(rule, rows, niche, solution)
        return bool(is_taken) and solution.admit(rule, niche)

    def _is_credible(self, rule: Hypothesis, rows: int, niche: Niche, solution: Solution) -> bool:
        """Tell whether some rows of a rule are too many to lie in a niche by chance."""
        hits, misses = niche.counts(rows)
        if solution.is_mostly_known or not hits:
            return hits > 0 and not misses
        bits = solution.rule_bits(misses > 0) * complexity(rule.nodes)
        if rule.nodes in self.former:  # it was not picked from among all trees
            bits = min(bits, math.log2(len(self.former)) / 2)
        if not misses:
            return lead(hits, 0, niche.rate) >= LEAST_BITS + bits
        # A rule for nearly all rows shows its worth by those that it leaves out.
        if not any(rest := niche.counts(~rows)):
            return solution.is_contradicted
        return bool(contrast(hits, misses, *rest) >= LEAST_BITS + bits)


def _is_purer(rule: Hypothesis, niche: Niche, solution: Solution) -> bool:
    """Tell whether a rule has so few misses that what passes for noise there may be none."""
    bits = solution.noise and lead(*niche.counts(rule.rows), 1 - solution.noise)
    return bits > solution.bits_per_node * complexity(rule.nodes)

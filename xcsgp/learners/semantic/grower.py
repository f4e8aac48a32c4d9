"""Grow accurate, maximally general conjunctions from rows that no rule covers."""

import math
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import Words
from xcsgp.conditions.tree.genome import AND
from xcsgp.language.bitsets import to_flags
from xcsgp.learners.semantic.examiner import Examiner
from xcsgp.learners.semantic.memory import tabulated
from xcsgp.learners.semantic.niche import Niche, union_of
from xcsgp.learners.semantic.nodes import Nodes, is_of_bits, joined, negation, parts_of
from xcsgp.learners.semantic.solution import Solution
from xcsgp.learners.semantic.tally import Tally
from xcsgp.learners.semantic.tree_search.conjunctions import (
    MOST_PARTS,
    Growth,
    Terms,
    grow,
    new_growth,
)
from xcsgp.rundir.lineage import NOBODY, REUSE, SEARCH

REUSED_PARTS = 64  # the most learned parts, beside the tests of single inputs
P_PARTS, P_BLOCK = 0.5, 0.4  # the chances that a start is frequent parts, or those of one block
P_PADDING, P_HOLES_ALONE = 0.5, 0.9
SPARE_BITS = 3  # a padded start leaves about 2^3 rows
PRICE = 0.3  # the most that a part costs, as a share of the bits that name it
# The chances that growth allows for noise, where some is suspected and where none is.
P_NOISE, P_NEW_NOISE = 0.6, 0.2
P_EXCUSED = 0.2  # that other growth starts from what was put down to noise, though there are holes
DOUBT = 2.0  # the bits, beyond those that name it, by which a part must then purify a rule
TRY_WORK = 4000
# While rules keep coming, the work may pass its budget by this factor, and each pays for as many
# failures. A rule with thresholds must fill a share of the holes for that.
BONUS, WORTHY = 20, 0.02
DONORS = 16  # the latest rules, among which a reused one's parent is looked for

Places = NDArray[np.intp]
Generator = np.random.Generator


class Grower:
    def __init__(self, examiner: Examiner, reuses: bool) -> None:
        self.examiner, self.searcher, self.reuses = examiner, examiner.searcher, reuses
        self.single_tests = examiner.tests.trees

    def fill_holes(self, solution: Solution, tally: Tally, budget: float, rng: Generator) -> int:
        """Grow rules until no hole is left, or the budget is spent. Return the work charged."""
        suspects = [rule.nodes for niche in solution.niches for rule in niche.suspects]
        chance = P_NOISE if solution.noise or suspects else P_NEW_NOISE
        allows_noise = not solution.whole and (rng.random() < chance or self.examiner.is_full)
        if allows_noise and suspects and self.reuses:
            tally = Tally([*tally.blocks.items(), *((nodes, 1.0) for nodes in suspects)])
        singles = set(self.single_tests)
        learned = [part for part in tally.frequent_parts() if part not in singles][:REUSED_PARTS]
        parts, truths = self.single_tests + learned, self._truths(solution, learned)
        places = {part: place for place, part in enumerate(parts)}
        shares = tally.shares(parts)
        growth = new_growth(truths, self.searcher.workspace.work)
        doubt = (math.log2(len(parts) + 1) + DOUBT) * allows_noise
        done = {niche: _done(niche, allows_noise) for niche in solution.niches}
        seeds = solution.listed(_seeds(done, allows_noise, rng))
        wasted, started = 0, self.searcher.work
        while len(seeds) and max(wasted, (self.searcher.work - started) / BONUS) < budget:
            seed, work = int(seeds[rng.integers(len(seeds))]), self.searcher.work
            niche = solution.niche_at(seed)
            start, reused = _start(tally, places, shares, solution.seen, rng)
            # The rules' parts are informative, but lead nowhere from a row that the rules miss.
            aside = done[niche] * (rng.random() < P_HOLES_ALONE and not done[niche] >> seed & 1)
            aimed, terms = self._aimed(growth, solution, niche, aside, doubt, rng)
            nodes, waiting = self._grown(aimed, seed, start, parts, terms), len(niche.suspects)
            made_by, parent = (REUSE, _donor(nodes, niche)) if reused else (SEARCH, NOBODY)
            earned, is_taken = False, nodes and self.examiner.offer_rule(nodes, made_by, parent)
            if is_taken or len(niche.suspects) > waiting:
                done[niche] = (
                    done[niche] | self.examiner.rows(nodes, solution)
                    if allows_noise
                    else niche.covered
                )
                left = seeds[~to_flags(done[niche], solution.seen)[seeds]]
                earned, seeds = is_of_bits(nodes) or len(left) < (1 - WORTHY) * len(seeds), left
                if self.reuses:
                    tally.add(nodes, 1.0)
                    shares = tally.shares(parts)
            wasted = max(0, wasted + (self.searcher.work - work) * (-BONUS if earned else 1))
        return max(wasted, (self.searcher.work - started) // BONUS)

    def _aimed(
        self,
        growth: Growth,
        solution: Solution,
        niche: Niche,
        aside: int,
        doubt: float,
        rng: Generator,
    ) -> tuple[Growth, Terms]:
        """Aim a try at a niche, without the rows that are set `aside`."""
        wanted, unwanted = niche.wanted & ~aside, niche.unwanted & ~aside
        count, words = wanted.bit_count(), solution.memory.words
        price = PRICE * math.log2(len(growth.flips) + 1) * rng.random()
        rows_per_part = 2 * solution.rule_bits(False) / max(solution.evidence_per_row(niche), 1e-9)
        rows_per_part *= count / niche.wanted.bit_count()
        terms = Terms(count / (count + unwanted.bit_count()), price, rows_per_part, doubt)
        return growth._replace(wanted=words(wanted), unwanted=words(unwanted)), terms

    def _grown(
        self, growth: Growth, seed: int, start: Places, parts: list[Nodes], terms: Terms
    ) -> Nodes:
        """Grow a conjunction that matches the seed row. Return no nodes on failure."""
        self.searcher.spend(TRY_WORK)
        most = min(MOST_PARTS, (self.searcher.max_nodes + 1) // 2)
        size = min(most, len(start))
        growth.chosen[:size] = start[:size]
        if (size := grow(growth, seed, size, most, terms)) < 0:
            return ()
        chosen = sorted(growth.chosen[:size].tolist())
        nodes = joined(AND, [negation(parts[k]) if growth.flips[k] else parts[k] for k in chosen])
        return nodes if len(nodes) <= self.searcher.max_nodes else ()

    def _truths(self, solution: Solution, learned: list[Nodes]) -> Words:
        """Return the rows where each part holds, as `[word, part]`."""
        memory = solution.memory
        table = self.examiner.tests.truths(solution.action, memory)
        self.searcher.spend(len(memory.lanes) * sum(map(len, learned)))
        more = tabulated(memory.stack, learned, memory.lanes).T
        return np.ascontiguousarray(np.hstack([table, more])) if learned else table


def _done(niche: Niche, allows_noise: bool) -> int:
    """Return the rows that need no new rule. Under noise, a rule with no miss is often a shard."""
    return union_of(niche.suspects + niche.noisy_rules) if allows_noise else niche.covered


def _seeds(done: dict[Niche, int], allows_noise: bool, rng: Generator) -> int:
    """Return the rows to start from. Under noise, the rules can be bettered even with no hole."""
    if allows_noise:
        tried = sum(niche.wanted for niche in done)
        return tried & ~reduce(or_, done.values()) or tried
    holes, excused = sum(n.holes for n in done), sum(n.excused for n in done)
    return excused if excused and (not holes or rng.random() < P_EXCUSED) else holes


def _start(
    tally: Tally, places: dict[Nodes, int], shares: NDArray[np.float64], rows: int, rng: Generator
) -> tuple[Places, bool]:
    """Choose the parts to start from, and tell whether any is reused."""
    kind = rng.random()
    if kind < P_BLOCK and tally.total:
        start = [places[part] for part in parts_of(tally.random_block(rng)) if part in places]
        return np.array(start, np.intp), bool(start)
    reused = np.flatnonzero(rng.random(len(shares)) < shares * (kind < P_BLOCK + P_PARTS))
    # Where no part helps alone, as in parity, only a leap finds a rule.
    padding = (rows.bit_length() - 1 - SPARE_BITS - len(reused)) * (rng.random() < P_PADDING)
    return np.union1d(reused, rng.permutation(len(shares))[: max(padding, 0)]), len(reused) > 0


def _donor(nodes: Nodes, niche: Niche) -> int:
    """Return the id of the rule that has most parts in common with a new one."""
    own = set(parts_of(nodes))
    shared = [(len(own.intersection(parts_of(r.nodes))), r.id) for r in niche.rules[-DONORS:]]
    count, donor = max(shared, default=(0, NOBODY))
    return donor if count else NOBODY

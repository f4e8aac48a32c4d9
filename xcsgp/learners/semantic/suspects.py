"""Decide whether to believe in noise. Until then, the trees that suggest it are only suspects."""

from xcsgp.learners.semantic.niche import FEW_MISSES, Hypothesis, Niche, union_of

CLASH = 3  # what a hole counts against noise, if suspects of two niches match it


def is_open(rule: Hypothesis, home: Niche, niches: list[Niche]) -> bool:
    """Tell whether most of a tree's misses are holes. Those that a rule matches are no noise."""
    misses = rule.rows & home.unwanted
    return 2 * (misses & _holes(niches)).bit_count() > misses.bit_count()


def is_believable(niches: list[Niche]) -> bool:
    """Tell whether the suspects explain most holes between them, and seldom contradict each other.

    One alone proves little: no single input predicts the misses of a rule that lacks a parity.
    """
    holes, explained, clashes = _holes(niches), 0, 0
    for niche in niches:
        rows = union_of(niche.suspects) & holes
        explained, clashes = explained | rows, clashes | explained & rows
    return 2 * (explained.bit_count() - CLASH * clashes.bit_count()) > holes.bit_count()


def reconsider(niches: list[Niche], is_refuted: bool) -> None:
    """Make suspects again of the rules that miss, if the holes have become twice as many."""
    noisy = union_of(rule for niche in niches for rule in niche.noisy_rules)
    if is_refuted or 2 * noisy.bit_count() < _holes(niches).bit_count():
        for niche in niches:
            niche.suspects = [r for r in niche.rules if niche.counts(r.rows)[1] >= FEW_MISSES]
            niche.set_rules([rule for rule in niche.rules if not rule.rows & niche.unwanted])


def _holes(niches: list[Niche]) -> int:
    return sum(niche.holes for niche in niches)

"""Decide between rules that match the same rows, where noise lets them disagree."""

from xcsgp.learners.semantic.evidence import contrast
from xcsgp.learners.semantic.niche import Hypothesis, Niche
from xcsgp.learners.semantic.nodes import complexity

Claim = tuple[Hypothesis, Niche]


def prevails(rule: Hypothesis, home: Niche, niches: list[Niche], bits_per_node: float) -> bool:
    """Drop the rules that a rule refutes, unless one refutes it. Tell whether it stands."""
    near = (niche for niche in niches if rule.rows & niche.covered)
    rivals = [(r, n) for n in near for r in n.rules if r.rows & rule.rows and r is not rule]
    losers = [_loser((rule, home), rival, bits_per_node) for rival in rivals]
    stands = (rule, home) not in losers
    for loser, niche in filter(None, losers) if stands else [(rule, home)]:
        niche.set_rules([each for each in niche.rules if each is not loser])
    return stands


def settle_overlaps(niches: list[Niche], bits_per_node: float) -> None:
    """Drop rules until no remembered row is matched by those of two niches."""
    covered = 0
    for niche in niches:
        for rule in [each for each in niche.rules if each.rows & covered]:
            prevails(rule, niche, niches, bits_per_node)
        covered |= niche.covered


def _loser(one: Claim, other: Claim, bits_per_node: float) -> Claim | None:
    """The wider rule loses if the narrower predicts its misses, or their absence.

    Otherwise the narrower loses, unless both give the same answer.
    """
    narrow, wide = sorted((one, other), key=lambda claim: claim[0].rows.bit_count())
    rule, niche = wide
    agree, shared = narrow[1] is niche, rule.rows & narrow[0].rows
    if agree and rule.is_uneven:
        return None
    bits = contrast(*niche.counts(shared), *niche.counts(rule.rows ^ shared))
    if abs(bits) > bits_per_node * complexity(narrow[0].nodes):
        return wide
    return None if agree else narrow

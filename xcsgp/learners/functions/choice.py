"""Decide from a sample of rewards whether they are better learned as formulas, or as levels."""

import numpy as np

from xcsgp.language import Domain
from xcsgp.language.functions import Floats
from xcsgp.language.points import Points
from xcsgp.learners.functions.sample import Sample
from xcsgp.learners.semantic.levels import (
    CLEAR,
    FEW_VALUES,
    are_continuous,
    find_levels,
    most_levels,
)
from xcsgp.values import chosen_mean


def needs_formulas(domain: Domain, points: Points, rewards: Floats, again: Floats) -> bool:
    """`rewards` and `again` are two draws of `[point, action]`, which differ only by noise."""
    most = most_levels(domain.is_binary)
    if any(are_continuous(each, most) for each in rewards.T):
        return True
    levels = [find_levels(each, most, exact=True) for each in rewards.T]
    rounded = np.column_stack([k.means[k.of(x)] for k, x in zip(levels, rewards.T, strict=True)])
    # The second draw judges, since a choice by the first has followed its noise.
    lost = chosen_mean(rewards, again) - chosen_mean(rounded, again)
    if lost.sum() > CLEAR * np.linalg.norm(lost):
        return True
    has_many = any(len(each.means) > FEW_VALUES for each in levels)
    return has_many and all(_is_polynomial(Sample(domain, points, each)) for each in rewards.T)


def _is_polynomial(sample: Sample) -> bool:
    return sample.design.fitted(np.arange(len(sample))).sigma <= sample.design.floor

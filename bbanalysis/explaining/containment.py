"""Which blocks contain which, and which were displaced by a block that contains them."""

import itertools
from collections.abc import Mapping
from functools import reduce

import numpy as np
import pandas as pd

from bbanalysis.judging.proof import Prover
from bbanalysis.judging.status import ESTABLISHED, FALLEN_TO, RISING, closing
from bbanalysis.spaces.space import PROVED

LEAST_GAIN = 0.25  # of what the displaced block lost

DISPLACEMENT_COLUMNS = ["action", "payoff", "block", "fell_from", "by", "certainty", "sentence"]


Inclusions = dict[int, set[int]]
"""The blocks that each block seems to contain, by their rows."""


def inclusions(blocks: pd.DataFrame, prover: Prover) -> Inclusions:
    inside: Inclusions = {row: set() for row in blocks.index.tolist()}
    for _, group in blocks.groupby(["action", "payoff"]):
        for (a, outer), (b, inner) in itertools.permutations(group["block"].items(), 2):
            if prover.may_contain(outer, inner):
                inside[a].add(b)
    return inside


def direct_inclusions(texts: Mapping[int, str], inside: Inclusions, prover: Prover) -> pd.DataFrame:
    """Reduce the inclusions transitively. The prover checks the rest, and may strike some."""
    while True:
        edges = [
            (a, b, prover.contains(texts[a], texts[b]))
            for a, rows in inside.items()
            for b in sorted(reduce(lambda left, row: left - inside[row], rows, rows))
        ]
        if all(certainty for _, _, certainty in edges):
            table = pd.DataFrame(edges, columns=["outer", "inner", "certainty"])
            return table.astype({"outer": int, "inner": int, "certainty": str})
        for a, b, certainty in edges:
            inside[a] -= set() if certainty else {b}


def displacements(
    blocks: pd.DataFrame, curves: pd.DataFrame, inside: Inclusions, prover: Prover
) -> pd.DataFrame:
    """Find the blocks that took off, and then lost half their peak while a container gained."""
    steps = curves.index.to_numpy()
    frequencies = dict(zip(curves.columns, curves.to_numpy().T, strict=True))
    tracked = {row.Index: row for row in blocks.loc[list(inside)].itertuples()}
    found = {}
    for row, block in tracked.items():
        own = frequencies[row]
        peak = int(own.argmax())
        floor = FALLEN_TO * own[peak]
        thriving = block.status in (ESTABLISHED, RISING)
        if pd.isna(block.took_off) or thriving or max(own[closing(steps)].mean(), own[-1]) > floor:
            continue
        fallen = int(np.flatnonzero(own > floor)[-1]) + 1
        gains = {
            outer: frequencies[outer][fallen] - frequencies[outer][peak]
            for outer in inside
            # An over-general block grows at nobody's expense: it earns no fitness.
            if row in inside[outer] and (pd.isna(tracked[outer].correct) or tracked[outer].correct)
        }
        winner = max(gains, key=gains.__getitem__, default=None)
        if winner is not None and gains[winner] >= LEAST_GAIN * (own[peak] - own[fallen]):
            by, step = tracked[winner].block, int(steps[peak])
            if certainty := prover.contains(by, block.block):
                contains = "contains it" + f" ({certainty})" * (certainty != PROVED)
                sentence = f"{block.block} fell from step {step:,}, as {by}, which {contains}, rose"
                found[row] = block.action, block.payoff, block.block, step, by, certainty, sentence
    order = sorted(found, key=lambda row: -tracked[row].peak_frequency)
    return pd.DataFrame([found[row] for row in order], pd.Index(order, int), DISPLACEMENT_COLUMNS)

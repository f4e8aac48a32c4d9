"""Which blocks contain which, and which were displaced by a block that contains them."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd

from bbanalysis.judging.proof import Prover
from bbanalysis.judging.status import ESTABLISHED, FALLEN_TO, RISING, closing

LEAST_GAIN = 0.25  # of what the displaced block lost

DISPLACEMENT_COLUMNS = ["action", "payoff", "block", "fell_from", "by", "certainty", "sentence"]


def inclusions(blocks: pd.DataFrame, prover: Prover) -> nx.DiGraph:
    """Draw an edge from each block to every smaller one of its group that it contains."""
    graph = nx.DiGraph()
    graph.add_nodes_from(blocks.index.tolist())
    for _, group in blocks.groupby(["action", "payoff"]):
        members = [(row, text, prover.matched(text)) for row, text in group["block"].items()]
        for (a, outer, larger), (b, inner, smaller) in itertools.permutations(members, 2):
            if smaller and smaller != larger and (certainty := prover.contains(outer, inner)):
                graph.add_edge(a, b, certainty=certainty)
    return graph


def containment_graph(blocks: pd.DataFrame, included: nx.DiGraph) -> nx.DiGraph:
    """Reduce the inclusions transitively, and give each node its row of `blocks`."""
    graph = nx.transitive_reduction(included)
    for outer, inner, attributes in graph.edges(data=True):
        attributes.update(included.edges[outer, inner])
    kept = ["action", "payoff", "block", "status", "correct", "building_block", "mean_frequency"]
    for row, values in blocks.loc[list(graph), kept].to_dict("index").items():
        graph.nodes[row].update({key: value for key, value in values.items() if pd.notna(value)})
    return graph


def displacements(blocks: pd.DataFrame, curves: pd.DataFrame, included: nx.DiGraph) -> pd.DataFrame:
    """Find the blocks that took off, and then lost half their peak while a container gained."""
    steps = curves.index.to_numpy()
    frequencies = dict(zip(curves.columns, curves.to_numpy().T, strict=True))
    tracked = {row.Index: row for row in blocks.loc[list(included)].itertuples()}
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
            for outer in included.predecessors(row)
            # An over-general block grows at nobody's expense: it earns no fitness.
            if pd.isna(tracked[outer].correct) or tracked[outer].correct
        }
        winner = max(gains, key=gains.__getitem__, default=None)
        if winner is not None and gains[winner] >= LEAST_GAIN * (own[peak] - own[fallen]):
            by, step = tracked[winner].block, int(steps[peak])
            sentence = f"{block.block} fell from step {step:,}, as {by}, which contains it, rose"
            certainty = included.edges[winner, row]["certainty"]
            found[row] = (block.action, block.payoff, block.block, step, by, certainty, sentence)
    order = sorted(found, key=lambda row: -tracked[row].peak_frequency)
    return pd.DataFrame([found[row] for row in order], order, DISPLACEMENT_COLUMNS)

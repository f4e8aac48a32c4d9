"""Across runs: which building blocks recur, in how many runs, and when."""

from collections.abc import Sequence

import pandas as pd

from bbanalysis.explaining.findings import Findings

_KEY = ["action", "payoff", "block"]


def recurrence(runs: Sequence[Findings]) -> pd.DataFrame:
    """Return a row per building block. Steps and frequencies are medians over its runs."""
    flagged = pd.concat([run.building_blocks.assign(seed=str(run.seed)) for run in runs])
    texts = set(flagged["block"])
    seen = pd.concat([run.blocks.loc[run.blocks["block"].isin(texts), _KEY] for run in runs])
    table = flagged.groupby(_KEY).agg(
        runs=("seed", "size"),
        first_seen=("first_seen", "median"),
        took_off=("took_off", "median"),
        final_frequency=("final_frequency", "median"),
        matched_share=("matched_share", "first"),
        coverage=("coverage", "first"),
        certainty=("certainty", "min"),
        seeds=("seed", " ".join),
    )
    table.insert(1, "runs_seen", seen.groupby(_KEY).size().reindex(table.index))
    order = ["runs", "final_frequency"]
    return table.sort_values(order, ascending=False, kind="stable").reset_index()

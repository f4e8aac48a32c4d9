"""A run's blocks as data in the page, so that any of them can be found and drawn."""

import re
from collections.abc import Callable

import numpy as np
from pydantic_core import to_json

from bbanalysis.counting.census import Census
from bbanalysis.explaining.findings import Findings
from bbanalysis.output import wording
from bbanalysis.output.figures.graph import containers_of

# Of all the runs together. The leading blocks are always there, and then the most frequent.
MOST_BLOCKS, MOST_COUNTS, MOST_CHARACTERS = 100_000, 1_000_000, 6_000_000


def catalogue(run: Findings, census: Census, runs: int) -> str:
    blocks, counts, info = run.blocks, census.counts, run.run.info
    series = counts["series"].to_numpy()
    lengths = np.bincount(series, minlength=len(blocks))
    leading = blocks.index.isin(run.curves.columns)
    order = np.lexsort((-blocks["mean_frequency"].to_numpy(), ~leading))
    fits = np.cumsum(lengths[blocks.index[order]]) <= MOST_COUNTS // runs
    fits &= np.cumsum(blocks["block"].map(len).to_numpy()[order]) <= MOST_CHARACTERS // runs
    fits[MOST_BLOCKS // runs :] = False
    listed = blocks.iloc[order[fits | leading[order]]]

    pairs = counts[["snapshot", "frequency"]].to_numpy()[np.argsort(series, kind="stable")].ravel()
    ends = (2 * np.append(0, np.cumsum(lengths))).tolist()
    groups: dict[tuple[int, str], int] = {}
    names = ["block", "action", "payoff", "status", "status_in_run"]
    names += ["precision"] if run.task.keeps_lists else ["correct", "certainty", "counterexample"]
    verdict: Callable[..., str] = wording.alone if run.task.keeps_lists else wording.verdict
    rows = [
        [
            *(row, text, groups.setdefault((action, payoff), len(groups))),
            wording.standing(status, in_run),
            verdict(*judged),
            pairs[ends[row] : ends[row + 1]].tolist(),
        ]
        for row, text, action, payoff, status, in_run, *judged in zip(
            listed.index.tolist(), *(listed[name].tolist() for name in names), strict=True
        )
    ]
    content = {
        "seed": run.seed,
        "unit": run.task.unit,
        "steps": run.curves.index.tolist(),
        "total": len(blocks),
        "groups": [wording.group_title(info, *group) for group in groups],
        "blocks": rows,
        "containers": {row: list(each.items()) for row, each in containers_of(run).items()},
        "unproved": run.task.unproved,
        "origins": {row.block: wording.origin(row, run.task) for row in run.lineage.itertuples()},
    }
    content |= {"terms": True} if run.has_sums else {}
    content |= run.task.page_data(listed["block"], runs)
    # No tag may open or close inside the element that holds this.
    return re.sub("<(?![ =])", r"\\u003c", to_json(content).decode())

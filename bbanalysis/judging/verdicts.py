"""Which blocks are correct, and which of those are building blocks.

By `correct_by`, the grounds of a verdict:

- `target`: the problem has a target, or is your own and its answers were saved. A block is correct
  if: its action earns its group's payoff on every point that it matches; with `--group-by action`,
  if its action is right there.
- `values`: the run was multi-step, and the true values are known. A block is correct if: its action
  has its group's level of value in every cell or state that it matches.
- `table`: the run was fitted to a table. A block is correct if: the same, on every training row.
- `error`: otherwise. A block is correct if: at least 75% of its experienced holders, by numerosity,
  have an error below `epsilon_0`.

A holder is experienced after `theta_sub` updates. Only the last fifth of the snapshots count, or
all of them if those have no experienced holder. An imported population uses 20 updates and 1% of
its range of payoffs. With no experienced holder, `correct` is empty. A verdict by error is always
`estimated`: it can pass a block that is wrong only on points that its holders have not met lately.
Verdicts by target are `proved`, except on some blocks of large domains.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bbanalysis.counting.census import Census
from bbanalysis.counting.trends import regress, total_by_series
from bbanalysis.judging.proof import LEAST_WITNESSES, Prover
from bbanalysis.judging.status import (
    DELIVERED,
    ESTABLISHED,
    GONE,
    KEPT,
    THRIVING,
    closing,
    follow_series,
    kept_since,
)
from bbanalysis.spaces.space import ESTIMATED, PROVED, Group
from bbanalysis.spaces.sums import are_terms

MOST_UNSEEN = 1000  # of the blocks that took off, but that the sample is too coarse to judge
ACCURATE_SHARE = 0.75  # of a block's experienced holders, where there is no target

COLUMNS = [
    *("action", "payoff", "block", "mean_frequency", "final_frequency", "slope", "intercept", "r2"),
    *("trend", "correct", "building_block", "status", "first_seen", "took_off", "peak_step"),
    *("peak_frequency", "last_seen", "correct_by", "certainty", "matches", "matched_share"),
    *("precision", "coverage", "counterexample", "coverage_certainty"),
]


def judge(census: Census, prover: Prover) -> pd.DataFrame:
    """Return the table of an XCS's blocks, indexed by series."""
    space, blocks = prover.space, measured(census, prover)
    correct = blocks["correct"].fillna(False).astype(bool)
    actions = blocks["action"] if space.has_independent_actions else np.zeros(len(blocks))
    for _, rivals in blocks[correct].groupby(actions[correct]):
        blocks.loc[_sole_covers(rivals, prover), "status"] = ESTABLISHED
    blocks["building_block"] = correct & blocks["status"].isin(THRIVING)
    if space.knows_answers and not space.exhaustive:
        _examine_full_covers(blocks, prover)
    return blocks[COLUMNS]


def judge_rules(census: Census, prover: Prover, places: Mapping[int, int]) -> pd.DataFrame:
    """Return the table of the blocks of some lists, indexed by series.

    `places` has the number of each delivered rule, by its series. The building blocks are those
    rules or, until there are any, all that are kept. The TRUE that ends a list is never one.
    """
    blocks = measured(census, prover)
    # A rule's error is of the rows that it decides, not of all. A term gives no answer at all.
    unjudged = are_terms(blocks["block"]) | (not prover.space.knows_answers)
    blocks.loc[unjudged, ["correct_by", "certainty", "counterexample"]] = ""
    blocks.loc[unjudged, "correct"], blocks.loc[unjudged, ["precision", "coverage"]] = pd.NA, np.nan
    blocks["rule"], blocks["took_off"] = pd.Series(places, dtype="Int64"), kept_since(census)
    delivered, kept = blocks["rule"].notna(), blocks["final_frequency"] > 0
    blocks["status"] = np.select([delivered, kept], [DELIVERED, KEPT], GONE)
    blocks["building_block"] = (delivered if places else kept) & (blocks["block"] != "TRUE")
    return blocks[[*COLUMNS, "rule"]]


def measured(census: Census, prover: Prover) -> pd.DataFrame:
    """Follow each block through the snapshots, and judge it on every point that it matches."""
    space, series = prover.space, census.series
    blocks = pd.concat([series, regress(census), follow_series(census)], axis="columns")
    blocks["matches"] = (
        series["matched"].astype("Int64").where(np.full(len(series), space.exhaustive))
    )
    blocks["matched_share"] = series["matched"] / space.size
    if space.knows_answers:
        blocks = blocks.assign(**_by_target(census, prover))
        if not space.exhaustive:
            _examine_the_leaders(blocks, prover)
    else:
        blocks = blocks.assign(**_by_error(census))
        if space.exhaustive:
            blocks.loc[blocks["matched"] == 0, "correct"] = pd.NA
    blocks.loc[blocks["correct"].isna(), ["correct_by", "certainty"]] = ""
    return blocks.assign(coverage_certainty=space.certainty)


def _sole_covers(correct: pd.DataFrame, prover: Prover) -> list[int]:
    """Find the steady blocks that match points which no stronger block does.

    Where many similar blocks share a niche, none of them reaches a large share of its own.
    """
    thriving = correct["status"].isin(THRIVING)
    covered = prover.union(correct["block"][thriving])
    candidates = correct[correct["steady"] & ~thriving]
    candidates = candidates.sort_values(["closing_frequency", "block"], ascending=[False, True])
    chosen = []
    for row, block in candidates["block"].items():
        if prover.matched(block) & ~covered:
            covered |= prover.matched(block)
            chosen.append(row)
    return chosen


def _by_target(census: Census, prover: Prover) -> dict[str, object]:
    space, series = prover.space, census.series
    groups = list(map(Group, series["action"].tolist(), series["payoff"].tolist()))
    sizes = {group: space.expected(group).bit_count() or np.nan for group in set(groups)}
    wrong = series["first_wrong"] >= 0
    examples = {row: space.describe(row) for row in series["first_wrong"][wrong].unique()}
    decided = wrong | (series["matched"] >= (1 if space.exhaustive else LEAST_WITNESSES))
    return {
        "correct": (~wrong).astype("boolean").where(decided),
        "correct_by": space.correct_by,
        "certainty": np.where(wrong, PROVED, space.certainty),
        "precision": series["right"] / series["matched"],
        "coverage": series["right"] / np.array([sizes[group] for group in groups]),
        "counterexample": [examples.get(row, "") for row in series["first_wrong"].tolist()],
    }


def _examine_the_leaders(blocks: pd.DataFrame, prover: Prover) -> None:
    """Look closer at each block that the sample passes, and at those that matter but are narrow."""
    unrefuted = blocks[blocks["first_wrong"] < 0]
    unrefuted = unrefuted.sort_values("peak_frequency", ascending=False, kind="stable")
    needed = unrefuted["status"].isin(THRIVING) | unrefuted["steady"]
    unseen = unrefuted["took_off"].notna() & unrefuted["correct"].isna()
    others = unrefuted["correct"].notna() | (unseen & (unseen.cumsum() <= MOST_UNSEEN))
    cases = pd.concat([unrefuted[needed], unrefuted[others & ~needed]])
    findings = [
        prover.examine(row.block, Group(row.action, row.payoff), needed[row.Index])
        for row in cases.itertuples()
    ]
    for place, column in enumerate(["correct", "certainty", "counterexample"]):
        values = [finding[place] for finding in findings]
        blocks.loc[cases.index, column] = pd.array(values, dtype=blocks[column].dtype)
    blocks.loc[cases[[finding.correct is True for finding in findings]].index, "precision"] = 1.0
    # A counterexample counts as one more point of the sample, so that no wrong block scores 1.
    refuted = cases[[finding.correct is False for finding in findings]].index
    blocks.loc[refuted, "precision"] = blocks["right"] / (blocks["matched"] + 1)


def _examine_full_covers(blocks: pd.DataFrame, prover: Prover) -> None:
    # Of a class that the sample lacks, only a proof can say anything.
    seems_full = (blocks["coverage"] == 1) | (blocks["coverage"].isna() & blocks["building_block"])
    full = blocks[seems_full & (blocks["building_block"] | blocks["took_off"].notna())]
    for row in full.itertuples():
        finding = prover.covers([row.block], Group(row.action, row.payoff), row.building_block)
        if finding[:2] == (True, PROVED):
            blocks.loc[row.Index, ["coverage", "coverage_certainty"]] = 1.0, PROVED
        elif not finding.correct and row.right:
            blocks.loc[row.Index, "coverage"] = row.right / (row.right + 1)


def _by_error(census: Census) -> dict[str, object]:
    """Trust the experienced holders: those of the closing snapshots, or else those of any."""
    counts = census.counts
    late = closing(census.steps, census.since)[counts["snapshot"]]
    has_late = total_by_series(census, counts["experienced"] * late) > 0
    counted = late | ~has_late[counts["series"]]
    experienced = total_by_series(census, counts["experienced"] * counted)
    accurate = total_by_series(census, counts["accurate"] * counted)
    correct = pd.Series(accurate >= ACCURATE_SHARE * experienced, dtype="boolean")
    return {
        "correct": correct.where(experienced > 0),
        "correct_by": "error",
        "certainty": ESTIMATED,
        "precision": np.nan,
        "coverage": np.nan,
        "counterexample": "",
    }

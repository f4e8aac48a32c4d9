"""An analysis's result, for the terminal and as JSON."""

import json
from typing import Any

import pandas as pd

from bbanalysis.output import wording
from bbanalysis.output.analysis import Analysis
from xcsgp.plain_text import percent

MOST_PRINTED = 8  # blocks of a group
MOST_GROUPS = 8


def print_analysis(analysis: Analysis) -> None:
    runs, info = analysis.runs, analysis.runs[0].run.info
    print(*wording.headline(runs), wording.basis(runs[0]), sep="\n")
    groups = list(analysis.recurrence.groupby(["action", "payoff"]))
    unprinted = len(analysis.recurrence)
    for (action, payoff), blocks in groups[:MOST_GROUPS]:
        title = wording.group_title(info, action, payoff)
        print(f"\n{title}: {wording.group_meaning(info, action, payoff)}")
        _print_blocks(analysis, blocks[:MOST_PRINTED])
        unprinted -= len(blocks[:MOST_PRINTED])
    print()
    if unprinted:
        print(f"The report has {wording.count(unprinted, 'more building block')}.")
    for run in runs:
        if sentence := wording.diagnosis_sentence(run):
            print(f"Seed {run.seed}: {sentence}")
    if whole := analysis.kept_whole["block"].nunique():
        where = analysis.out / "kept_whole.csv"
        print(
            f"Too large to split, and kept whole: {wording.count(whole, 'condition')}; see {where}"
        )
    print(f"Report: {analysis.report}")


def _print_blocks(analysis: Analysis, blocks: pd.DataFrame) -> None:
    """Print the block last, so that a long one does not stretch the table."""
    covers = "covers" if analysis.runs[0].exhaustive else "covers ~"
    columns = {covers: blocks["coverage"].fillna(blocks["matched_share"]).map(percent)}
    if len(analysis.runs) > 1:
        columns = {"runs": blocks["runs"].map(str)} | columns
    if len(analysis.runs[0].curves) > 1:
        columns["took off"] = (
            blocks["took_off"]
            .astype(float)
            .map(lambda step: "-" if pd.isna(step) else f"{step:,.0f}")
        )
    rows = zip(*columns.values(), blocks["block"], strict=True)
    for *numbers, block in [(*columns, "building block"), *rows]:
        print(*(number.rjust(9) for number in numbers), " ", block)


def as_json(analysis: Analysis) -> dict[str, Any]:
    return {
        "report": str(analysis.report),
        "building_blocks": json.loads(analysis.building_blocks.to_json(orient="records")),
        "coverage": {run.seed: wording.final_coverage(run) for run in analysis.runs},
        "kept_whole": len(analysis.kept_whole),
    }

"""An analysis's result, for the terminal and as JSON."""

from contextlib import suppress
from typing import Any

import pandas as pd

from bbanalysis.explaining.population import population_of
from bbanalysis.judging.status import THRIVING
from bbanalysis.output import wording
from bbanalysis.output.analysis import Analysis
from bbanalysis.output.plurals import count
from bbanalysis.output.records import records
from bbanalysis.spaces.space import ESTIMATED
from bbanalysis.tasks.task import TaskView
from xcsgp.errors import InputError
from xcsgp.extraction.scoring import NEARLY
from xcsgp.plain_text import one_line, percent

MOST_PRINTED, MOST_TERMS = 8, 24  # blocks of a group
MOST_GROUPS = 8
MOST_PARTS = 6
LONGEST_PRINTED = 300  # characters of a program's block


def print_analysis(analysis: Analysis) -> None:
    runs, task = analysis.runs, analysis.runs[0].task
    basis = population_of(task.info, analysis.has_sums).basis(task)
    print(*map(one_line, [*wording.headline(runs), basis]), sep="\n")
    groups = list(analysis.recurrence.groupby(["action", "payoff"]))
    groups.sort(key=lambda group: -task.payoff_rank(group[0][1]))
    unprinted, most = len(analysis.recurrence), MOST_TERMS if analysis.has_sums else MOST_PRINTED
    for (action, payoff), blocks in groups[:MOST_GROUPS]:
        print("\n" + one_line(wording.group_heading(task, action, payoff)))
        _print_blocks(analysis, blocks[:most])
        unprinted -= len(blocks[:most])
    _print_others(analysis)
    print()
    if unprinted:
        print(f"The report has {count(unprinted, 'more building block')}.")
    if not analysis.has_sums:  # whose terms have their folds beside them
        _print_parts(analysis)
    for line in wording.lineage_sentences(analysis.lineage, task):
        print(line)
    for run in runs:
        if sentence := wording.diagnosis_sentence(run):
            print(f"Seed {run.seed}: {one_line(sentence)}")
    if whole := analysis.kept_whole["block"].nunique():
        where = analysis.out / "kept_whole.csv"
        whole = count(whole, "program" if task.holds_programs else "condition")
        print(f"Too large to split, and kept whole: {whole}; see {where}")
    print(f"Report: {analysis.report}")


def _print_parts(analysis: Analysis) -> None:
    """Name the parts that recur most: in a fit's folds, in runs of lists, or else in blocks."""
    task = analysis.runs[0].task
    parts = population_of(task.info).recurring(analysis.parts)
    among = "runs" if task.keeps_lists and len(analysis.runs) > 1 else "blocks"
    among = "folds" if "folds" in parts else among
    counts = parts.set_index("part")[among].dropna()
    total = f" of {task.folds()[0]}" * (among == "folds")
    if listed := [f"{one_line(p)} ({n}{total})" for p, n in counts[counts > 1].items()]:
        print(f"The parts that are in most {among}: {'; '.join(listed[:MOST_PARTS])}.")


def _print_others(analysis: Analysis) -> None:
    """Name the thriving blocks that only a proof shows to be wrong, or that nothing can judge."""
    blocks = analysis.blocks[analysis.blocks["status_in_run"].isin(THRIVING)]
    blocks = blocks.sort_values("final_frequency", ascending=False, kind="stable")
    if analysis.runs[0].task.holds_programs:
        title = "Other blocks that thrive"
        blocks = blocks[~blocks["block"].isin(analysis.recurrence["block"])]
    elif analysis.blocks["correct"].isna().all():
        title = "The most frequent blocks at the end"
    elif not analysis.runs[0].exhaustive:
        title = "Blocks that thrive, and are nearly right"
        blocks = blocks[(blocks["counterexample"] != "") & (blocks["precision"] >= NEARLY)]
    else:
        return
    rows = list(blocks.drop_duplicates("block")[:MOST_PRINTED].itertuples())
    if rows:
        print(f"\n{title}:")
    for row in rows:
        group = wording.group_title(analysis.runs[0].run.info, row.action, row.payoff)
        verdict = wording.verdict(row.correct, row.certainty, row.counterexample)
        group = f"  ({group})" * (not analysis.runs[0].task.holds_programs)
        print(one_line(f"  {_shown(row.block, analysis.runs[0].task)}{group}: {verdict}"))


def _print_blocks(analysis: Analysis, blocks: pd.DataFrame) -> None:
    """Print the block last, so that a long one does not stretch the table."""
    task = analysis.runs[0].task
    shares = map(
        percent, blocks[task.share or "coverage"], blocks["coverage_certainty"] == ESTIMATED
    )
    columns = {"matches" if task.keeps_lists else "covers": list(shares)}
    if task.has_terms:
        columns = {"only it explains": columns["covers"]} if task.share else {}
        columns["final"] = [f"{copies:,.0f}" for copies in blocks["final_frequency"]]
    if analysis.has_sums:
        folds, found = task.folds()
        shown = [f"{found[text]} of {folds}" if text in found else "-" for text in blocks["block"]]
        columns = {"folds": shown} if found else {}
    if len(analysis.runs) > 1:
        columns = {"runs": blocks["runs"].map(str)} | columns
    if len(analysis.runs[0].curves) > 1:
        columns[population_of(task.info).took_off] = (
            blocks["took_off"]
            .astype(float)
            .map(lambda step: "-" if pd.isna(step) else f"{step:,.0f}")
        )
    texts = [
        _shown(row.block, task) + f"  ({row.certainty})" * analysis.runs[0].is_unproved(row)
        for row in blocks.itertuples()
    ]
    rows = zip(*columns.values(), texts, strict=True)
    widths = [max(9, len(title)) for title in columns]
    for *numbers, block in [(*columns, "building block"), *rows]:
        print(*map(str.rjust, numbers, widths), " ", block)


def _shown(block: str, task: TaskView) -> str:
    """A bloated program may fill many screens. The tables have all of it."""
    is_long = task.holds_programs and len(block) > LONGEST_PRINTED
    return one_line(f"{block[:LONGEST_PRINTED]}…" if is_long else block)


def as_json(analysis: Analysis) -> dict[str, Any]:
    ends = {run.seed: run.final_coverage for run in analysis.runs}
    return {
        "report": str(analysis.report),
        "building_blocks": records(analysis.building_blocks),
        "coverage": {s: None if pd.isna(end.coverage) else end.coverage for s, end in ends.items()},
        "coverage_certainty": {seed: end.certainty for seed, end in ends.items()},
        "scores": {run.seed: run.score and run.score.model_dump() for run in analysis.runs},
        "policies": {
            run.seed: run.policy.learner.model_dump() for run in analysis.runs if run.policy
        },
        "assumed_inputs": analysis.runs[0].run.info.settings.get("assumed", []),
        "parts": records(analysis.parts),
        "lineage": records(analysis.lineage),
        "kept_whole": len(analysis.kept_whole),
    } | (_of_programs(analysis) if analysis.runs[0].task.holds_programs else {})


def _of_programs(analysis: Analysis) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "basis": analysis.runs[0].task.basis(),
        "generations": records(analysis.generations),
        "mistakes": records(analysis.mistakes),
        "deap": None,
    }
    with suppress(InputError):  # if DEAP's examples have no name for some primitive
        fields["deap"] = analysis.to_deap()
    return fields

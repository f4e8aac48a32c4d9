"""The sentences that the terminal, the figures and the report share."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median
from typing import TYPE_CHECKING, Any

import pandas as pd

from bbanalysis.counting.pedigree import makers_of
from bbanalysis.explaining.diagnosis import NEVER, PRESENT
from bbanalysis.explaining.population import delivered
from bbanalysis.judging.status import ESTABLISHED
from bbanalysis.output.plurals import count
from bbanalysis.spaces.space import ALL, ESTIMATED, HIGH, LOW, PROVED
from bbanalysis.spaces.sums import are_terms
from bbanalysis.tasks.task import TaskView
from xcsgp.plain_text import percent
from xcsgp.rundir import RunInfo

if TYPE_CHECKING:
    from bbanalysis.explaining.findings import Findings


def group_title(info: RunInfo, action: int, payoff: str) -> str:
    if info.ends_in_formulas and not info.steers:
        return "All rules" if info.actions == 1 else f"Reward of action {info.action_name(action)}"
    if info.population == "lists":
        return f"Rules for {info.action_name(action)}"
    if info.population == "programs":
        return "All programs"
    if info.function is not None:
        return "All classifiers"
    title = f"Action {info.action_name(action)}"
    if payoff in (HIGH, LOW):
        return f"{title}, {payoff} payoff"
    return title if payoff == ALL else f"{title}, payoff {payoff}"


def group_heading(task: TaskView, action: int, payoff: str) -> str:
    """Name a group and, if it is of classifiers, say what its blocks tell."""
    title = group_title(task.info, action, payoff)
    return title if task.keeps_lists else f"{title}: {task.group_meaning(action, payoff)}"


def with_action_names(info: RunInfo, table: pd.DataFrame) -> pd.DataFrame:
    if info.has_one_group:
        return table.drop(columns=["action", "payoff"], errors="ignore")
    return table.assign(action=list(map(info.action_name, table["action"])))


def headline(runs: Sequence[Findings]) -> list[str]:
    """Give the answer in a few sentences."""
    task = runs[0].task
    return task.performance(runs) + (_of_lists if task.keeps_lists else _of_classifiers)(runs)


def _of_lists(runs: Sequence[Findings]) -> list[str]:
    found = [len(run.building_blocks) for run in runs]
    if not any(found):
        if runs[0].run.info.ends_in_formulas:
            return ["The model is a constant, and so has no building block."]
        return ["There is no rule but TRUE, and so no building block."]
    subject = "The median run has" if len(runs) > 1 else "The run has"
    blocks = count(median(found), "building block")
    matched = f"match{'es' * (median(found) == 1)} {_coverages(runs)} of the {runs[0].task.points}"
    has_sums = any(run.has_sums for run in runs)
    sentences = [f"{subject} {blocks}{f', which {matched}' * (not has_sums)}."]
    if not all(delivered(run.rules, run.policy) for run in runs):
        sentences.append("Until a run ends, they are the rules of all the lists that it keeps.")
    elif has_sums:
        has_rules = not all(are_terms(run.building_blocks["block"]).all() for run in runs)
        condition = ", or a rule's condition" * has_rules
        sentences.append(f"Each is a term without its coefficient{condition}.")
    else:
        sentences.append("Each is a rule's condition, and the last rule, TRUE, answers the rest.")
    if len(runs) > 1:
        times = pd.concat([run.building_blocks for run in runs]).value_counts(["action", "block"])
        most = int((times > len(runs) / 2).sum())
        sentences.append(
            f"Of {count(len(times), 'building block')} in all, {most or 'none'} "
            f"recur{'s' * (most < 2)} in most runs."
        )
    return sentences


def _of_classifiers(runs: Sequence[Findings]) -> list[str]:
    found = [len(run.building_blocks) for run in runs]
    covered, task = _coverages(runs), runs[0].task
    if task.holds_programs and not any(found):
        wanted = "is both correct and thriving" if covered else "thrives"
        wanted += " and recurs" * (not covered and len(runs) > 1)
        return [f"No block is a building block: none {wanted}."]
    if not covered and not task.holds_programs:
        return ["Correctness is unknown, so no block can be called a building block."]
    if not any(found):
        doubt = "known to be " * any(run.blocks["correct"].isna().any() for run in runs)
        return [f"No block is a building block: none is both {doubt}correct and thriving."]
    subject = "The median run has" if len(runs) > 1 else "The population has"
    blocks = count(median(found), "building block")
    if unproved := sum((run.building_blocks["certainty"] == ESTIMATED).sum() for run in runs):
        every = unproved == sum(found)
        blocks += (
            " (estimated)" if every else f" ({unproved:,} of all {sum(found):,} are estimated)"
        )
    they = (
        "In each run they cover" if len(runs) > 1 else "It covers" if found == [1] else "They cover"
    )
    sentences = [f"{subject} {blocks}.", f"{they} {covered} of the {task.points}."]
    if not covered:
        sentences = [f"{subject} {blocks}, by trend and recurrence alone."]
    elif task.has_terms and task.info.target:
        sentences[1] = f"At the end, {covered} of the target's terms are present."
    elif task.has_terms:
        sentences[1] = sentences[1].replace("cover", "explain", 1)
    if len(runs) > 1 and "status_in_run" in runs[0].blocks:  # which format 2 lacks
        every_run = pd.concat([run.building_blocks for run in runs])
        keys = pd.MultiIndex.from_frame(every_run[["action", "payoff", "block"]])
        established = keys[every_run["status"] == ESTABLISHED].nunique()
        if task.holds_programs:  # whose runs often end as soon as they are solved
            established = int((keys.value_counts() > len(runs) / 2).sum())
        sentences.append(
            f"Of {count(keys.nunique(), 'building block')} in all, {established:,} "
            f"{'is' if established == 1 else 'are'} established by recurring in most runs."
        )
    return sentences


def _coverages(runs: Sequence[Findings]) -> str:
    """Give the range of what the runs' building blocks cover, or nothing if that is unknown."""
    ends = [run.final_coverage for run in runs if pd.notna(run.final_coverage["coverage"])]
    if not ends:
        return ""
    ends.sort(key=lambda end: end["coverage"])
    low, high = _covered(ends[0]), _covered(ends[-1])
    if low == "100%" and any(end["certainty"] == ESTIMATED for end in ends):
        return "~100%"
    return low if low == high else f"{low} to {high}"


def _covered(row: pd.Series) -> str:
    return percent(row["coverage"], row["certainty"] == ESTIMATED)


def coverage_text(run: Findings) -> str:
    """Say what a run's building blocks cover at its end."""
    last = run.final_coverage
    return (
        "coverage unknown" if pd.isna(last["coverage"]) else f"{_covered(last)} {run.task.covered}"
    )


def diagnosis_sentence(run: Findings) -> str | None:
    if not run.diagnosis or run.mistakes.empty:
        return None
    if run.task.has_terms:
        return _lacking_terms(run)
    wrong, evaluated, mistakes = run.diagnosis
    histories = mistakes["history"].value_counts()
    causes = "; ".join(f"{history} for {number:,}" for history, number in histories.items())
    causes, first = causes.replace("present but", "is present but"), mistakes["input"].iloc[0]
    if not wrong:
        causes = causes.removesuffix(" for 1")
        return f"It is wrong or tied at {first}, which the sample lacks. A correct block {causes}."
    points = "sampled " * (not run.exhaustive) + run.task.points
    among = f"Among the first {len(mistakes):,}, a" if len(mistakes) < wrong else "A"
    return (
        f"{run.task.mistaken} is wrong or tied on {wrong:,} of {evaluated:,} {points}, "
        f"such as {first}. {among} correct block {causes}."
    )


def _lacking_terms(run: Findings) -> str:
    among = " among the last generation's ancestors" * run.run.info.settings.get(
        "ancestors_only", False
    )
    causes = [
        f"{row.term} never appeared{among}."
        if row.history == NEVER
        else f"{row.term} appeared in generation {row.first_seen:,}, "
        f"and was lost after generation {row.last_seen:,}{among}."
        for row in run.mistakes.itertuples()
        if row.history != PRESENT
    ]
    if len(run.curves) == 1:
        lacking = run.mistakes["term"][run.mistakes["history"] != PRESENT]
        causes = [f"The one generation on record lacks {', '.join(lacking)}."] * bool(causes)
    rarest = run.mistakes.loc[run.mistakes["final_frequency"].fillna(0).idxmin()]
    return " ".join(causes) or (
        "Every term is present, but no program has just those, with the right coefficients. "
        f"The rarest is {rarest.term}, in {count(rarest.final_frequency, 'program')}."
    )


def verdict(correct: Any, certainty: str, counterexample: str) -> str:
    if correct is pd.NA:
        return "correctness unknown"
    if counterexample:
        return f"wrong at {counterexample}"
    return ("correct" if correct else "wrong") + f" ({certainty})" * (certainty != PROVED)


def alone(precision: float) -> str:
    """Take the place of a verdict for a list's rule, which was never meant to stand alone."""
    return "not judged" if pd.isna(precision) else f"right on {percent(precision)} if it came first"


def standing(status: str, status_in_run: str) -> str:
    return status if status == status_in_run else f"{status} (it thrives here, but in too few runs)"


def origin(row: Any, task: TaskView) -> str:
    """Tell a row of the table of lineage. Only the first birth of a list's rule is on record."""
    parents = " with ".join(dict.fromkeys(filter(None, [row.from_parent, row.from_mate])))
    first = "arose" if row.complete else "first traced"
    found = f"found {'' if row.complete else 'at least '}{count(row.found, 'time')} independently"
    source = f", from {parents}" * bool(parents)
    return f"{first} at {task.step} {row.born_at:,} by {row.made_by}{source}" + f"; {found}" * (
        not task.keeps_lists
    )


def lineage_sentences(lineage: pd.DataFrame, task: TaskView) -> list[str]:
    """Say which operators made the building blocks, and how often these were found."""
    if lineage.empty:
        return []
    first = lineage["made_by"].value_counts()
    made = ", ".join(
        f"{maker} {first[maker]:,}" for maker in makers_of(task.info) if maker in first
    )
    times = count(lineage["found"].median(), "time")
    sentences = [f"Building blocks, each counted once in a run, by what first made them: {made}."]
    is_partial = not lineage["complete"].all()
    if not task.keeps_lists:
        sentences += [f"The median one was found {'at least ' * is_partial}{times} independently."]
    doubt = "Not every birth was looked at, so a block may have arisen earlier, and died out."
    return sentences + [doubt] * is_partial

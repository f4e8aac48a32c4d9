"""Everything that is said of one run, in two stages: runs agree on spellings between them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

import pandas as pd

from bbanalysis.counting.blocks import Splitter
from bbanalysis.counting.census import Census, take_census
from bbanalysis.counting.comparisons import ComparisonNotes
from bbanalysis.counting.generations import EVIDENCE
from bbanalysis.counting.trends import curves
from bbanalysis.explaining.containment import direct_inclusions, displacements, inclusions
from bbanalysis.explaining.coverage import cover, coverage_map, unknown_coverage
from bbanalysis.explaining.diagnosis import diagnose, diagnose_terms
from bbanalysis.explaining.findings import MOST_FREQUENT, Findings
from bbanalysis.explaining.origins import origins
from bbanalysis.explaining.population import as_spelt, population_of
from bbanalysis.judging.programs import unsupported
from bbanalysis.judging.proof import Prover
from bbanalysis.judging.status import DISPLACED, MINOR, unconfirmed
from bbanalysis.options import Grouping
from bbanalysis.spaces.sums import are_terms
from bbanalysis.spaces.term_space import TermSpace
from bbanalysis.tasks.choice import task_of
from bbanalysis.tasks.task import TaskView
from xcsgp.rules import RuleSet
from xcsgp.rules.saved_policy import SavedPolicy
from xcsgp.rundir import Run
from xcsgp.tasks import few_rules_of, score_of

MOST_RISEN = 100


class Survey(NamedTuple):
    """All that needs a run's conditions split into blocks."""

    census: Census
    blocks: pd.DataFrame
    origins: pd.DataFrame
    rules: RuleSet | None
    policy: SavedPolicy | None
    unconfirmed: Sequence[int] = ()
    """The rows of `blocks` that are established in this run, and too rare in the others."""
    unsupported: Sequence[int] = ()
    """Those that only recurrence could make building blocks, and that do not recur."""


def survey(
    run: Run,
    splitter: Splitter,
    group_by: Grouping,
    holders: TextIO,
    births: Path,
    comparisons: Path,
) -> Survey:
    """`holders`, `births` and `comparisons` are for what is too large to return."""
    notes = ComparisonNotes(run, splitter)
    census = take_census(run, splitter, group_by, holders, notes.add)
    notes.save(comparisons)
    rules = few_rules_of(run, splitter.matched_by if splitter.by_meaning else None)
    policy = SavedPolicy.find(run)
    blocks = population_of(run.info).judge(census, splitter, as_spelt(rules, policy))
    flagged = blocks.index[blocks["building_block"]]
    born = origins(run, flagged, census, splitter, births)
    return Survey(census, blocks, born, rules, policy)


def compared(surveys: Sequence[Survey]) -> list[Survey]:
    """Tell each run which of its blocks do not recur. The runs must share their spellings."""
    runs = [each.blocks.assign(block=each.census.series["block"]) for each in surveys]
    return [
        each._replace(unconfirmed=rare.tolist(), unsupported=lone.tolist())
        for each, rare, lone in zip(surveys, unconfirmed(runs), unsupported(runs), strict=True)
    ]


def explain(run: Run, surveyed: Survey) -> Findings:
    task = task_of(run)
    space = task.space
    prover, census, texts = Prover(space), surveyed.census, surveyed.census.series["block"]
    order = ["action", "payoff", "mean_frequency", "block"]
    blocks = surveyed.blocks.assign(block=texts)
    blocks = blocks.sort_values(order, ascending=[True, True, False, True])
    # Every list ends in TRUE, whose curve would dwarf the others.
    leaders = _leaders(blocks[blocks["block"] != "TRUE"] if task.keeps_lists else blocks, task)
    frequencies = curves(census, leaders.index.to_numpy())
    terms = leaders[are_terms(leaders["block"])] if task.info.may_hold_sums else leaders[:0]
    inside = inclusions(leaders[:0] if task.has_terms else leaders.drop(terms.index), prover)
    edges = direct_inclusions(leaders["block"].to_dict(), inside, prover)
    displaced = displacements(blocks, frequencies, inside, prover)
    blocks.loc[displaced.index, "status"] = DISPLACED
    after_counterexample = blocks.columns.get_loc("counterexample") + 1
    by = displaced["by"].reindex(blocks.index, fill_value="")
    blocks.insert(after_counterexample, "displaced_by", by.astype(str))
    blocks["status_in_run"] = blocks["status"]
    blocks.loc[list(surveyed.unconfirmed), "status"] = MINOR
    blocks.loc[list(surveyed.unsupported), "building_block"] = False

    flagged, score, policy = blocks[blocks["building_block"]], score_of(run), surveyed.policy
    judged = task.keeps_lists or space.knows_answers or blocks["correct"].notna().any()
    if terms["building_block"].any():
        judged = False  # a sum answers every row, so there is nothing to cover
    ending, diagnosis = policy.learner if policy else score, None
    covering = flagged
    if isinstance(space, TermSpace):
        covering = blocks[_is_correct(blocks)] if space.target else flagged
        diagnosis = diagnose_terms(census, blocks, space)
    elif task.population_acts and not task.keeps_lists and not (ending and ending.accuracy == 1):
        counterexample = score.counterexample if score else None
        diagnosis = diagnose(run, blocks, prover, counterexample)
    is_mapped = judged and not task.holds_programs
    born = surveyed.origins[surveyed.origins.index.isin(flagged.index)]
    return Findings(
        run=run,
        exhaustive=space.exhaustive,
        population=pd.Series(census.population, frequencies.index),
        metrics=_metrics(run, census),
        score=score,
        blocks=blocks,
        curves=frequencies,
        inclusions=edges,
        displacements=displaced,
        coverage=cover(covering, frequencies, prover) if judged else unknown_coverage(frequencies),
        coverage_map=coverage_map(flagged, frequencies, prover) if is_mapped else None,
        diagnosis=diagnosis,
        kept_whole=census.kept_whole,
        lineage=born.assign(block=texts[born.index]),
        rules=surveyed.rules,
        policy=policy,
    )


def _metrics(run: Run, census: Census) -> pd.DataFrame | None:
    if census.generations is not None:
        return census.generations.drop(columns=EVIDENCE)
    return None if run.info.origin else run.metrics()


def _is_correct(blocks: pd.DataFrame) -> pd.Series:
    return blocks["correct"].fillna(False).astype(bool)


def _leaders(blocks: pd.DataFrame, task: TaskView) -> pd.DataFrame:
    """Choose the blocks to follow: building blocks, the most frequent, and those that took off."""
    group = [blocks["action"], blocks["payoff"]]
    frequent = blocks.groupby(group).cumcount() < MOST_FREQUENT
    peaks = blocks["peak_frequency"].where(blocks["took_off"].notna())
    risen = peaks.groupby(group).rank(method="first", ascending=False) <= MOST_RISEN
    wanted = _is_correct(blocks) & task.has_terms  # coverage counts a term however rare it is
    if task.info.may_hold_sums:
        wanted |= are_terms(blocks["block"])
    return blocks[blocks["building_block"] | frequent | risen | wanted]

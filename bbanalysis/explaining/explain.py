"""Everything that is said of one run, from its census."""

import pandas as pd

from bbanalysis.counting.census import Census
from bbanalysis.counting.trends import curves
from bbanalysis.explaining.containment import containment_graph, displacements, inclusions
from bbanalysis.explaining.coverage import cover, coverage_map
from bbanalysis.explaining.diagnosis import diagnose
from bbanalysis.explaining.findings import Findings
from bbanalysis.judging.proof import Prover
from bbanalysis.judging.status import DISPLACED
from bbanalysis.judging.verdicts import judge
from bbanalysis.spaces.space import ProblemSpace
from xcsgp.rules import few_rules_of
from xcsgp.rundir import Run

MOST_FREQUENT = 6
MOST_RISEN = 100


def explain(run: Run, census: Census, space: ProblemSpace) -> Findings:
    prover = Prover(space)
    blocks = judge(census, prover)
    leaders = _leaders(blocks)
    frequencies = curves(census, leaders.index.to_numpy())
    included = inclusions(leaders, prover)
    displaced = displacements(blocks, frequencies, included)
    blocks.loc[displaced.index, "status"] = DISPLACED
    blocks["displaced_by"] = displaced["by"].reindex(blocks.index, fill_value="")

    flagged = blocks[blocks["building_block"]]
    metrics = None if run.info.origin else run.metrics()
    return Findings(
        run=run,
        exhaustive=space.exhaustive,
        population=pd.Series(census.population, frequencies.index),
        metrics=metrics,
        blocks=blocks,
        curves=frequencies,
        containment=containment_graph(blocks, included),
        displacements=displaced,
        coverage=cover(flagged, frequencies, prover),
        coverage_map=coverage_map(flagged, frequencies, prover),
        diagnosis=None if _is_solved(metrics, census) else diagnose(run, blocks, prover),
        kept_whole=census.kept_whole,
        rules=few_rules_of(run),
    )


def _leaders(blocks: pd.DataFrame) -> pd.DataFrame:
    """Choose the blocks to follow: building blocks, the most frequent, and those that took off."""
    group = [blocks["action"], blocks["payoff"]]
    frequent = blocks.groupby(group).cumcount() < MOST_FREQUENT
    peaks = blocks["peak_frequency"].where(blocks["took_off"].notna())
    risen = peaks.groupby(group).rank(method="first", ascending=False) <= MOST_RISEN
    return blocks[blocks["building_block"] | frequent | risen]


def _is_solved(metrics: pd.DataFrame | None, census: Census) -> bool:
    if metrics is None:
        return False
    return bool((metrics["accuracy"][metrics["step"] == census.steps[-1]] == 1).any())

"""Which blocks of programs thrive, and which are correct.

A building block thrives at the end of its run, and passes a test that depends on what is given:

- a target: It is one of the target's terms. If those hold a function or a division, that is
  `estimated`. Coverage: the share of the target's terms that some program has.
- data: Stepwise least squares, over the 200 leading blocks, keeps it: it explains 0.2% of the
  labels' variance that the others do not, and more than chance would. That is `estimated`.
  Coverage: the variance that the building blocks explain.
- neither: It recurs: it thrives in most runs, or is in the best programs of two. `correct` is
  empty, and a single run has only its trend. Coverage: none.

A bare input such as `X0` is common in any population, and drift can fix any block. So being
established or rising is not enough. When it thrives depends on how fitness behaves:

- depends on the blocks: its `advantage` is 3 or more. Or else it is in the best last program, and
  is called `leading`.
- does not, among 200 different programs or more: never
- is lacking, or too few programs have one: a third of the last generation has it, or 5% and three
  times its first share

The blocks of a last program that solves the target always thrive, since many runs stop there.
`advantage` says how much better the programs with a block rank than the others of their generation,
in standard errors, with each different program counted once. Fitness depends on the blocks if one
has an advantage beyond ±5, or if different programs with the same blocks rank alike, by 4 standard
errors.

A program solves an arithmetic target if its error is under 1% of the target's spread. For a run
that ends without one, the summary and the report name each term that never appeared, and each that
was lost, and when. Beside that, a figure shows bloat by generation: the mean size as written and in
canonical form, and the number of distinct meanings.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bbanalysis.counting.census import Census
from bbanalysis.counting.trends import total_by_series
from bbanalysis.judging.proof import Prover
from bbanalysis.judging.status import LEADING, MINOR, THRIVING
from bbanalysis.judging.verdicts import COLUMNS, measured
from bbanalysis.spaces.space import ESTIMATED, PROVED
from bbanalysis.spaces.term_space import TermSpace

FEWEST_SCORED = 200  # different programs, without which fitness says too little
# In standard errors: the advantage of a block, and of the most striking of all blocks, and the
# agreement in fitness between programs that have the same blocks.
FAVOURED, TELLING, ALIKE = 3.0, 5.0, 4.0
LEAST_SHARE, AMPLE_SHARE, RISE = 0.05, 1 / 3, 3
MOST_FITTED = 200  # blocks that compete to explain the data
LEAST_EXPLAINED = 0.002  # of the labels' variance
PRICE = 12.0  # of a block, in residual variances: what the best of MOST_FITTED gains by chance


def judge_programs(census: Census, prover: Prover) -> pd.DataFrame:
    """Return the table of the blocks of some programs, indexed by series."""
    space, blocks = prover.space, measured(census, prover)
    blocks["advantage"], blocks["in_best"], blocks["status"] = _standing(census, blocks)
    thriving = blocks["status"].isin(THRIVING)
    if isinstance(space, TermSpace):
        blocks = blocks.assign(matches=pd.NA, matched_share=np.nan, precision=np.nan)
        blocks["matches"] = blocks["matches"].astype("Int64")
        if space.target:
            blocks["correct"] = (blocks["matched"] > 0).astype("boolean")
            blocks["correct_by"] = space.correct_by
            blocks["certainty"] = np.where(blocks["matched"] > 0, space.certainty, PROVED)
        elif space.labels is not None:
            _by_data(blocks, thriving, space)
    is_judged = space.knows_answers or blocks["correct"].notna().any()
    blocks["building_block"] = thriving & blocks["correct"].fillna(not is_judged).astype(bool)
    return blocks[[*COLUMNS, "advantage", "in_best"]]


def unsupported(runs: Sequence[pd.DataFrame]) -> list[pd.Index]:
    """List each run's building blocks that nothing has judged, and that do not recur.

    A block recurs if it thrives in most runs, or is in the best programs of two.
    """
    if "in_best" not in runs[0]:
        return [blocks.index[:0] for blocks in runs]
    flagged = [blocks[blocks["building_block"] & blocks["correct"].isna()] for blocks in runs]
    times = pd.concat(flagged).groupby("block")["in_best"].agg(["size", "sum"])
    recurring = times.index[(times["size"] > len(runs) / 2) | (times["sum"] >= 2)]
    return [blocks.index[~blocks["block"].isin(recurring)] for blocks in flagged]


def _standing(census: Census, blocks: pd.DataFrame) -> tuple[NDArray, NDArray, NDArray]:
    """Return each block's advantage, whether the best program has it, and its status.

    A bare input is common in any population, so a share alone does not show that a block thrives.
    """
    counts, generations = census.counts, census.generations
    assert generations is not None
    at = counts["snapshot"].to_numpy()
    last, scored = at == len(census.steps) - 1, generations["scored"].to_numpy()
    variance = total_by_series(
        census, counts["scored"] * (1 - counts["scored"] / scored[at].clip(1))
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        advantage = np.where(variance > 0, total_by_series(census, counts["score"]), np.nan)
        advantage /= np.sqrt(variance)
    leads = total_by_series(census, counts["solves"] * last) > 0
    agreement = generations["agreement"].sum() / np.sqrt(max(generations["pairs"].sum(), 1))
    if agreement >= ALIKE or (abs(advantage) >= TELLING).any():  # fitness depends on the blocks
        favoured = advantage >= FAVOURED
        if not leads.any():
            leads = total_by_series(census, counts["best"] * last) > 0
    elif scored.sum() >= FEWEST_SCORED:
        favoured = np.zeros(len(blocks), bool)
    else:
        shares = counts["frequency"].to_numpy() / census.population[at]
        first = total_by_series(census, shares * (at == 0) * ~last)
        needed = np.clip(RISE * first, LEAST_SHARE, AMPLE_SHARE)
        favoured = total_by_series(census, shares * last) >= needed
    common = blocks["status"].isin(THRIVING)
    choices = [blocks["status"], LEADING, MINOR]
    status = np.select([common & (favoured | leads), leads, common], choices, choices[0])
    return advantage, leads, status


def _by_data(blocks: pd.DataFrame, thriving: pd.Series, space: TermSpace) -> None:
    """Judge the leading blocks by what each explains of the labels, and the others do not."""
    assert space.labels is not None
    ranked = blocks.assign(thrives=thriving)[thriving | blocks["took_off"].notna()]
    ranked = ranked.sort_values(["thrives", "peak_frequency"], ascending=False, kind="stable")
    texts = ranked["block"][:MOST_FITTED].sort_values(key=lambda b: b.str.len(), kind="stable")
    shares = explained_shares(space.directions(texts.tolist()), space.labels)
    blocks.loc[texts.index, "correct"] = shares > 0
    blocks.loc[texts.index, "coverage"] = shares
    blocks.loc[texts.index, ["correct_by", "certainty"]] = space.correct_by, ESTIMATED


def explained_shares(columns: NDArray, labels: NDArray) -> NDArray[np.float64]:
    """Choose columns by stepwise least squares, and return the variance that each alone adds.

    >>> x, y = np.random.default_rng(0).normal(size=(2, 4000))
    >>> explained_shares(np.array([x, x * y, y, x + 0.1 * y**2]).T, x + x * y).round(1).tolist()
    [0.5, 0.5, 0.0, 0.0]
    """
    total, ones = labels.var() * len(labels), np.ones((len(labels), 1))

    def left(chosen: list[int], of: NDArray) -> NDArray:
        basis = np.linalg.qr(np.hstack([ones, columns[:, chosen]]))[0]
        return np.asarray(of - basis @ (basis.T @ of))

    def error(chosen: list[int]) -> float:
        return float((left(chosen, labels) ** 2).sum())

    def price(chosen: list[int]) -> float:
        freedom = max(len(labels) - len(chosen) - 1, 1)
        return float(max(LEAST_EXPLAINED * total, PRICE * error(chosen) / freedom))

    chosen: list[int] = []
    while columns.size and len(chosen) < min(len(labels) // 4, 40):
        rest = left(chosen, columns)
        lengths = (rest**2).sum(axis=0)
        usable = lengths > 1e-12 * (columns**2).sum(axis=0)
        gains = usable * (labels @ rest) ** 2 / np.where(usable, lengths, 1)
        # Of blocks that do equally well, the first is the plainest.
        if gains[best := int(np.argmax(gains >= gains.max() * (1 - 1e-9)))] < 1e-9 * total:
            break
        chosen.append(best)
    shares = np.zeros(columns.shape[1])
    while chosen:
        losses = [error([k for k in chosen if k != each]) - error(chosen) for each in chosen]
        if min(losses) >= price(chosen):
            shares[chosen] = np.array(losses) / total
            break
        del chosen[np.argmin(losses)]
    # A constant explains no variance, but may explain the labels' level.
    constant = (np.ptp(columns, axis=0) < 1e-12) & columns.any(axis=0)
    without = labels - columns[:, chosen] @ np.linalg.lstsq(columns[:, chosen], labels)[0]
    if (loss := (without**2).sum() - error(chosen)) >= price(chosen):
        shares[constant] = min(loss / total, 1)
    return shares

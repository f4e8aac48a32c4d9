"""Measure how often the analyzer's verdicts are wrong. docs/results.md has the results.

uv run python -m benchmarks.verdicts [--runs 50] [--seed 1000] [--jobs J]
"""

import argparse
import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import bbanalysis
import xcsgp
from bbanalysis.counting.blocks import Splitter
from bbanalysis.counting.census import take_census
from bbanalysis.judging.proof import Prover
from bbanalysis.judging.status import unconfirmed
from bbanalysis.judging.verdicts import judge
from bbanalysis.tasks.choice import task_of
from xcsgp.language import matches, parse, resolve_domain
from xcsgp.rundir import Run, RunInfo, RunWriter

DOMAIN = resolve_domain(["X0", "X1"], {})
COLUMNS = DOMAIN.columns(DOMAIN.points())
ABOVE_4 = DOMAIN.points().sum(axis=1) > 4
STEPS = range(1000, 50_001, 1000)


def matched(blocks: pd.DataFrame) -> np.ndarray:
    """Evaluate blocks afresh from their text, so that the analyzer does not mark its own work."""
    return np.array([matches(parse(text), COLUMNS) for text in blocks["block"]]).reshape(-1, 100)


def count_wrong(blocks: pd.DataFrame) -> int:
    says_above = ((blocks["action"] == 1) == (blocks["payoff"] == "high")).to_numpy()
    return int((matched(blocks).astype(bool) & (says_above[:, None] != ABOVE_4)).any(axis=1).sum())


def verdicts_of(run: Run) -> pd.DataFrame:
    space = task_of(run).space
    return judge(take_census(run, Splitter(space), "payoff", io.StringIO()), Prover(space))


def describe(
    name: str, flagged: list[pd.DataFrame], solved: list[bool], blind: bool = True
) -> None:
    """Only a choice that was `blind` to the target can have wrong blocks."""
    counts = list(map(len, flagged))
    covers = [matched(b).any(axis=0).mean() for b, ok in zip(flagged, solved, strict=True) if ok]
    wrong = f"{sum(map(count_wrong, flagged))} of {sum(counts)} wrong; " if blind else ""
    print(
        f"{name}: median {np.median(counts):g} a run ({min(counts)} to {max(counts)}); "
        f"{wrong}least coverage of a solved run "
        f"{min(covers):.0%}, full in {covers.count(1)} of {len(covers)}"
    )


def on_the_study(folder: Path, **settings: int) -> None:
    batch = xcsgp.run("lanzi2007", out=folder, **settings)
    runs = bbanalysis.analyze(folder, formats=(), jobs=settings["jobs"]).runs
    solved = [run.accuracy == 1 for run in batch.runs]
    print(f"The 2007 study: {sum(solved)} of {len(runs)} runs solved")
    describe("  building blocks", [run.building_blocks for run in runs], solved, blind=False)
    describe("  positive slope", [run.blocks[run.blocks["slope"] > 0] for run in runs], solved)
    blind = [Run(run.run.path, run.run.info.model_copy(update={"target": None})) for run in runs]
    flagged = [blocks[blocks["building_block"]] for blocks in map(verdicts_of, blind)]
    describe("  building blocks, with the target hidden", flagged, solved)


def on_random_rewards(folder: Path, **settings: int) -> None:
    xcsgp.run("lanzi2007", out=folder, reward="random", **settings)
    runs = bbanalysis.analyze(folder, formats=(), jobs=settings["jobs"]).runs
    flagging = sum(len(run.building_blocks) > 0 for run in runs)
    print(f"Random rewards: {flagging} of {len(runs)} runs flag anything")


def on_drift(folder: Path, runs: int, seed: int) -> None:
    """Let 85 correct blocks drift, as in a Wright-Fisher population, and plant two that rise."""
    folder.mkdir()
    neutral = [f"X0 = {a} AND X1 = {b}" for a, b in DOMAIN.points()[ABOVE_4].tolist()]
    planted = {"X0 > 4": (0, 60), "X1 > 4": (44, 40)}  # the snapshot it starts after, and its end
    tables = []
    for run_seed in range(seed, seed + runs):
        rng = np.random.default_rng(run_seed)
        info = RunInfo(
            seed=run_seed,
            representation="tree",
            inputs=DOMAIN.inputs,
            target="X0 + X1 > 4",
            actions=2,
            payoffs=(0, 1000),
            settings={},
            versions={},
            missing_columns=("error", "fitness", "experience", "action_set_size", "time_stamp"),
        )
        writer, copies = RunWriter(folder, info), np.full(len(neutral), 11)
        for index, step in enumerate(STEPS, 1):
            copies = rng.multinomial(copies.sum(), copies / copies.sum())
            counts = dict(zip(neutral, copies.tolist(), strict=True))
            for block, (start, end) in planted.items():
                counts[block] = rng.poisson(end * max(0, index - start) / (len(STEPS) - start))
            alive = {block: count for block, count in counts.items() if count}
            columns = {"condition": list(alive), "numerosity": list(alive.values())}
            same = {"action": [1] * len(alive), "prediction": [1000] * len(alive)}
            writer.write_snapshot(step, columns | same)
        tables.append(verdicts_of(Run(writer.path, info)))
    blocks = pd.concat(tables)
    drifting = blocks[~blocks["block"].isin(list(planted))]
    print(
        f"Drift, {len(drifting):,} correct blocks: {(drifting['slope'] > 0).mean():.1%} have a "
        f"positive slope, {(drifting['status'] == 'rising').mean():.1%} are called rising, "
        f"{(drifting['status'] == 'established').mean():.1%} drift to an established place"
    )
    for block, (start, end) in planted.items():
        found = blocks.loc[blocks["block"] == block, "building_block"].sum()
        span = len(STEPS) - start
        print(f"  planted, 0 to {end} copies in the last {span} snapshots: {found} of {runs} found")
    for size in (size for size in (2, 3, 5, 10) if size <= runs):
        studies = [tables[start : start + size] for start in range(0, runs - size + 1, size)]
        kept = pd.concat(
            table.assign(established=(table["status"] == "established") & ~table.index.isin(rows))
            for study in studies
            for table, rows in zip(study, unconfirmed(study), strict=True)
        )
        drifted = kept.loc[~kept["block"].isin(list(planted)), "established"].mean()
        grown = kept.loc[kept["block"] == "X0 > 4", "established"].mean()
        print(
            f"  in studies of {size} runs: {drifted:.1%} of the drifting blocks are established, "
            f"and the slowly planted one in {grown:.0%} of the runs"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1000, help="the rule was tuned below 200")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        on_drift(Path(scratch, "drift"), options.runs, options.seed)
        on_the_study(Path(scratch, "study"), **vars(options))
        on_random_rewards(Path(scratch, "random"), **vars(options))


if __name__ == "__main__":
    main()

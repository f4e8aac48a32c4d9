"""XCSF beside xcsf, on three functions. docs/results.md has the results.

uv run --group benchmark python -m benchmarks.approximation [--runs K] [--peer-runs K]
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import xcsgp
from benchmarks.measuring import measure, print_table

PEER, FIRST_SEED = Path(__file__).parent / "peers" / "xcsf_function.py", 1000
LEARNERS = {
    "intervals": {},
    "intervals, NLMS": {"prediction": "nlms"},
    "trees": {"representation": "tree"},
}
HAVE_FEW_RULES = {("sine", "intervals"), ("oblique-sine", "trees")}


def spread(values: list[float], form: str) -> str:
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


def rows(folder: str, runs: int, peer_runs: int) -> Iterator[list[str]]:
    for preset in ("sine", "oblique-sine", "crossed-ridge"):
        seeds = range(FIRST_SEED, FIRST_SEED + peer_runs)
        peer = [measure(sys.executable, PEER, preset, seed).json for seed in seeds]
        errors, rates, sizes = ([run[key] for run in peer] for key in ("error", "rate", "size"))
        figures = f"{median(sizes):,.0f}", f"{median(rates):,.0f}"
        yield [f"`{preset}`", "xcsf", spread(errors, ".4f"), *figures, "1", "", ""]
        for name, changes in LEARNERS.items():
            quiet = {"snapshot_every": 0, "measure_every": 100_000, "jobs": 1}
            out = tempfile.mkdtemp(dir=folder)
            ours = xcsgp.run(preset, out=out, seed=FIRST_SEED, runs=runs, **quiet, **changes).runs
            rate = median(run.problems / run.learn_seconds for run in ours)
            row = ["", name, spread([run.mean_error for run in ours], ".4f")]
            row += [f"{median(run.macroclassifiers for run in ours):,.0f}", f"{rate:,.0f}"]
            row += [f"{rate / median(rates):.0f}", "", ""]
            if (preset, name) in HAVE_FEW_RULES:
                lists = xcsgp.extract_rules(out)
                row[-2] = spread([len(each.rules) for each in lists], "g")
                row[-1] = spread([each.mean_error for each in lists], ".4f")
            yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--peer-runs", type=int, default=10)
    header = ["function", "learner", "mean error", "macroclassifiers", "problems per CPU second"]
    with tempfile.TemporaryDirectory() as folder:
        table = rows(folder, **vars(parser.parse_args()))
        print_table([*header, "times xcsf's", "rules", "their mean error"], table)


if __name__ == "__main__":
    main()

"""What recording lineage costs. docs/results.md has the results.

uv run python -m benchmarks.lineage [--repeats 25] [--long 5000000]
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import xcsgp
from benchmarks.measuring import SCRIPTS, measure, print_table
from xcsgp.experiments.experiment import Experiment

CASES = {"lanzi2007": 50_000, "X0 * X1 > X2 * X3": 50_000, "mux20": 50_000, "mux37": 50_000}


def seconds(source: str, seed: int, lineage: bool, folder: str) -> tuple[float, float]:
    """Time the learning as a run reports it, and that with the saving of its record."""
    experiment = Experiment(xcsgp.load_settings(source, lineage=lineage), seed)
    experiment.learn_until(CASES[source])
    started = time.process_time()
    if lineage:
        experiment.learner.births().save(Path(folder, "lineage.npz"))
    return experiment.learn_seconds, experiment.learn_seconds + time.process_time() - started


def speeds(repeats: int, folder: str) -> Iterator[list[str]]:
    for source in CASES:
        seconds(source, 0, True, folder)  # compiles
        pairs = []
        for seed in range(100, 100 + repeats):  # each goes first in half of the pairs
            times = {on: seconds(source, seed, on, folder) for on in (seed % 2 == 0, seed % 2 == 1)}
            pairs.append((times[True], times[False]))
        with_lineage, without = np.array(pairs).transpose(1, 2, 0)
        speeds = np.percentile(without / with_lineage, [50, 25, 75], axis=1).T
        yield [f"`{source}`", *("{:.2f} ({:.2f} to {:.2f})".format(*each) for each in speeds)]


def sizes(problems: int, folder: str) -> Iterator[list[str]]:
    for source in ("lanzi2007", "mux70"):
        peaks = []
        for lineage in (False, True):
            out = Path(folder, f"{source}-{lineage}")
            settings = (
                "--set",
                f"lineage={lineage}",
                "--set",
                "snapshot_every=0",
                "--set",
                "measure_every=100000",
            )
            command = (
                SCRIPTS / "xcsgp",
                "run",
                source,
                "--runs=1",
                "--problems",
                problems,
                *settings,
            )
            peaks.append(measure(*command, "--out", out, "--json", memory=True).mebibytes)
        births = xcsgp.find_runs(out)[0].births()
        disk = (out / "seed-000/lineage.npz").stat().st_size / 2**20
        counts = f"{births.born:,}", f"{len(births.records):,}"
        yield [f"`{source}`", *counts, f"{disk:.0f}", f"{peaks[1]:.0f}", f"{peaks[0]:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=25)
    parser.add_argument(
        "--long", type=int, default=5_000_000, help="problems; 0 leaves that part out"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        header = [
            "50,000 problems of",
            "speed of learning",
            "with saving",
        ]
        print_table(header, speeds(options.repeats, folder))
        if options.long:
            header = [
                f"{options.long:,} problems of",
                "births",
                "kept",
                "MiB on disk",
                "peak MiB",
                "without",
            ]
            print_table(header, sizes(options.long, folder))


if __name__ == "__main__":
    main()

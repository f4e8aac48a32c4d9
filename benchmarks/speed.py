"""Speed and memory, side by side with xcsf. docs/performance.md has the results.

uv run --group benchmark python -m benchmarks.speed [--peers FOLDER]
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.measuring import SCRIPTS, measure, print_table

XCSGP, BBANALYSIS = SCRIPTS / "xcsgp", SCRIPTS / "bbanalysis"


def our_rate(folder: str, *arguments: object) -> float:
    runs = measure(XCSGP, "run", *arguments, "--runs", 10, "--jobs", 1, "--json", cwd=folder).json[
        "runs"
    ]
    return median(run["problems"] / run["learn_seconds"] for run in runs)


def learning(folder: str, peers: Path, trees: dict, seeds: int) -> Iterator[list[str]]:
    def multiplexer(bits: int, size: int, problems: int) -> dict:
        options = [
            "--bits",
            bits,
            "--size",
            size,
            "--problems",
            problems,
            "--seeds",
            1 + seeds // 2,
        ]
        return measure(sys.executable, peers / "xcsf_mux.py", *options).json

    cases = [
        ("X0 + X1 > 4, classic", ["lanzi2007"], trees),
        ("X0 + X1 > 4, semantic", ["X0 + X1 > 4"], trees),
        ("20-multiplexer", ["mux20", "--problems", 50_000], multiplexer(20, 2000, 50_000)),
        (
            "37-multiplexer",
            ["mux37", "--problems", 20_000, "--set", "p_hash=0.5"],
            multiplexer(37, 5000, 20_000),
        ),
    ]
    for name, arguments, peer in cases:
        ours, theirs = our_rate(folder, *arguments), peer["median_problems_per_cpu_s"]
        yield [name, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.0f}"]


def waiting(folder: str, trees: dict) -> Iterator[list[str]]:
    def quickest(*command: object) -> float:
        return min(measure(*command).seconds for _ in range(7))

    peer = median(run["cpu_s"] for run in trees["runs"])
    seconds = median(measure(BBANALYSIS, "study", cwd=folder).seconds for _ in range(3))
    memory = measure(BBANALYSIS, "study", cwd=folder, memory=True).mebibytes
    yield [
        "`bbanalysis study`",
        f"{seconds:.1f} s, {memory:.0f} MiB",
        f"one xcsf run, {peer:.1f} s",
        f"{seconds / peer:.2f}",
    ]
    bare = quickest(sys.executable, "-c", "import typer")
    for command in (XCSGP, BBANALYSIS):
        seconds = quickest(command, "--help")
        yield [
            f"`{command.name} --help`",
            f"{seconds:.3f} s",
            f"Python with typer, {bare:.3f} s",
            f"{seconds / bare:.2f}",
        ]
    large = measure(
        XCSGP, "run", "mux70", "--problems", 500_000, "--out", "large", cwd=folder, memory=True
    )
    written = sum(path.stat().st_size for path in Path(folder, "large").rglob("*")) / 2**20
    yield [
        "`xcsgp run mux70`, 500,000 problems",
        f"{large.seconds:.0f} s, {large.mebibytes:.0f} MiB; {written:.0f} MiB on disk",
        "",
        "",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peers",
        type=Path,
        default=Path(__file__).parent / "peers",
        help="holds xcsf_sum.py and xcsf_mux.py",
    )
    parser.add_argument("--seeds", type=int, default=5, help="runs of xcsf on trees")
    options = parser.parse_args()
    trees = measure(
        sys.executable, options.peers / "xcsf_sum.py", "--compaction", "--seeds", options.seeds
    ).json
    with tempfile.TemporaryDirectory() as folder:
        measure(
            BBANALYSIS, "study", "--problems", 2000, cwd=folder
        )  # compiles, and caches bytecode
        print_table(
            ["problem", "problems per CPU second", trees["peer"], "ratio"],
            learning(folder, options.peers, trees, options.seeds),
        )
        print_table(
            ["command", "wall time and peak memory", "beside", "ratio"], waiting(folder, trees)
        )


if __name__ == "__main__":
    main()

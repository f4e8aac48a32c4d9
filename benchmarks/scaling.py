"""How cost grows, and how well two workers are used. docs/results.md has the results.

uv run python -m benchmarks.scaling
"""

import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import xcsgp
from benchmarks.measuring import SCRIPTS, measure, print_table

TERNARY = {"representation": "ternary", "p_hash": 0.9, "test_size": 1000}
LEARNERS = {"classic": {"mode": "classic"}, "semantic": {}, "ternary": TERNARY}


def seconds(changes: dict, inputs: int) -> float:
    """Time whole runs, snapshots included, on a target with some irrelevant inputs."""
    ternary = changes.get("representation") == "ternary"
    target, domain = ("X0 + X1 + X2 > 1", "0..1") if ternary else ("X0 + X1 > 40", "0..49")
    inputs *= 5 if ternary else 1
    settings = {
        "runs": 3,
        "problems": 20_000,
        "test_size": 1000,
        "inputs": [f"X{i}" for i in range(inputs)],
        "domain": domain,
    }
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        xcsgp.run(target, out=folder, jobs=1, **settings | changes)
        return time.process_time() - started


def growth() -> Iterator[list[str]]:
    for name, changes in LEARNERS.items():
        seconds(changes, 4)  # compiles, and imports what the final check needs
        base = seconds(changes, 4)
        tenfold = [
            ({"population_size": 10_000}, 4),
            ({}, 40),
            ({"problems": 200_000}, 4),
            ({"runs": 30}, 4),
        ]
        yield [
            name,
            f"{base:.2f} s",
            *(f"{seconds(changes | more, inputs) / base:.1f}" for more, inputs in tenfold),
        ]


def two_workers(folder: Path) -> list[str]:
    sweep = [
        SCRIPTS / "xcsgp",
        "sweep",
        "mux20",
        "--vary",
        "p_hash=0.3,0.5,0.7,0.9",
        "--set",
        "snapshot_every=0",
    ]
    together = measure(*sweep, "--runs", 30, "--jobs", 2, "--out", folder / "both").seconds
    started = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(
            pool.map(
                lambda seed: measure(
                    *sweep, "--runs", 15, "--seed", seed, "--jobs", 1, "--out", folder / str(seed)
                ),
                (0, 15),
            )
        )
    apart = time.perf_counter() - started
    return [f"{together:.1f} s", f"{apart:.1f} s", f"{apart / together:.0%}"]


def main() -> None:
    print_table(
        ["learner", "CPU time", "10 x N", "10 x inputs", "10 x problems", "10 x runs"], growth()
    )
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["a sweep on two workers", "its halves in two processes", "efficiency"],
            [two_workers(Path(folder))],
        )


if __name__ == "__main__":
    main()

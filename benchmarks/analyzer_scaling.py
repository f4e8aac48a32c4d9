"""How the analyzer's own work grows, when one thing at a time is made ten times as large.

The populations are made up, so that nothing else changes: a fifth of the classifiers is replaced
between two snapshots. Only the births come from real runs. Each folder is analyzed in a new
process, without figures, after a tiny one that pays for the imports.

uv run --group benchmark python -m benchmarks.analyzer_scaling [WORD]... [--folder DIR]
"""

import argparse
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import xcsgp
from benchmarks.measuring import measure, print_table
from xcsgp.language import parse_ranges, resolve_domain
from xcsgp.rundir import SNAPSHOT_COLUMNS, RunInfo, RunWriter

TIMED = """
import sys, time, bbanalysis
for folder in sys.argv[1:]:
    started = time.process_time()
    bbanalysis.analyze(folder, jobs=1, formats=())
print(time.process_time() - started)
"""
EXPERIENCED = {"prediction": 1000.0, "error": 0.0, "fitness": 1.0, "experience": 100}
EXPERIENCED |= {"action_set_size": 50.0, "time_stamp": 0}


class Shape(NamedTuple):
    snapshots: int = 20
    classifiers: int = 400
    inputs: int = 2
    comparisons: int = 2
    """In each condition."""
    runs: int = 1
    bits: int = 0
    """If there are any, the conditions are ternary strings."""
    problems: int = 0
    """If there are any, XCS makes the populations, and records its births."""


GROWN = {  # the small shape, and the field that is multiplied
    "snapshots": (Shape(), "snapshots"),
    "classifiers": (Shape(), "classifiers"),
    "inputs, of trees": (Shape(inputs=8), "inputs"),
    "inputs, of strings": (Shape(bits=30), "bits"),
    "comparisons in a condition": (Shape(), "comparisons"),
    "runs": (Shape(), "runs"),
    "problems, and so births": (Shape(problems=5000), "problems"),
}


def condition(shape: Shape, rng: random.Random) -> str:
    if shape.bits:
        specified = rng.sample(range(shape.bits), 6)
        return "".join(rng.choice("01") if k in specified else "#" for k in range(shape.bits))
    text = ""
    for place in range(shape.comparisons):
        x, y = (f"X{k}" for k in rng.sample(range(shape.inputs), 2))
        text += rng.choice([" AND ", " OR "]) if place else ""
        text += f"{rng.randint(1, 9)}*{x} {rng.choice('+-')} {y} "
        text += f"{rng.choice('<>')} {rng.randint(0, 40)}"
    return text


def write(shape: Shape, folder: Path) -> None:
    if shape.problems:
        every = shape.problems // shape.snapshots
        xcsgp.run("lanzi2007", out=folder, runs=1, problems=shape.problems, snapshot_every=every)
        return
    names = [f"X{k}" for k in range(shape.bits or shape.inputs)]
    inputs = resolve_domain(names, parse_ranges(["0..1" if shape.bits else "0..9"])).inputs
    problem = {"target": "X0 + X1 > 1", "actions": 2, "payoffs": (0, 1000), "inputs": inputs}
    problem["representation"] = "ternary" if shape.bits else "tree"
    folder.mkdir(parents=True)
    for seed in range(shape.runs):
        writer = RunWriter(folder, RunInfo(seed=seed, settings={}, versions={}, **problem))
        rng, rows, steps = random.Random(seed), [], range(1, shape.snapshots + 1)
        for step in steps:
            rows = rng.sample(rows, len(rows) * 4 // 5)
            while len(rows) < shape.classifiers:
                drawn = {"action": rng.randrange(2), "numerosity": rng.randint(1, 3)}
                rows.append(EXPERIENCED | drawn | {"condition": condition(shape, rng)})
            writer.write_snapshot(step, {c: [row[c] for row in rows] for c in SNAPSHOT_COLUMNS})
        writer.write_metrics([(step, 1.0, 0.0, len(rows), 0.5) for step in steps])


def cost(shape: Shape, scratch: Path) -> tuple[float, float]:
    """Return the CPU seconds of an analysis, and the peak of its process's memory."""
    tiny = shape._replace(snapshots=2, classifiers=10, runs=1, problems=min(shape.problems, 10))
    folders = [scratch / "-".join(map(str, each)) for each in (tiny, shape)]
    for each, folder in zip((tiny, shape), folders, strict=True):
        if not folder.exists():
            write(each, folder)
    usage = measure(sys.executable, "-c", TIMED, *folders, memory=True)
    return float(usage.output), usage.mebibytes


def rows(names: list[str], scratch: Path) -> Iterator[list[str]]:
    for name in names:
        shape, field = GROWN[name]
        size = getattr(shape, field)
        (small, _), (large, peak) = (
            cost(shape._replace(**{field: each}), scratch) for each in (size, 10 * size)
        )
        times = f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}"
        yield [name, f"{size:,}", *times, f"{peak:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the rows whose names hold one of these")
    parser.add_argument("--folder", type=Path, help="where to keep the runs")
    options = parser.parse_args()
    names = [name for name in GROWN if any(word in name for word in options.words or [""])]
    header = ["ten times the", "from", "CPU seconds", "then", "ratio", "peak MiB"]
    with tempfile.TemporaryDirectory() as scratch:
        print_table(header, rows(names, options.folder or Path(scratch)))


if __name__ == "__main__":
    main()

"""Show how the analyzer's time and memory grow with the number of snapshots.

uv run python -m benchmarks.analyzer_scaling [--snapshots 50]

Two runs of the 2007 study, one ten times as long as the other, are each analyzed in a fresh
process. Figures and imports cost the same for both, so they are left out of the ratio.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(folder: str) -> None:
    from bbanalysis import analyze

    start = time.process_time()
    analysis = analyze(folder, jobs=1, formats=())
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak /= 2**20 if sys.platform == "darwin" else 2**10
    print(json.dumps([seconds, peak, len(analysis.blocks)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--snapshots", type=int, default=50, help="in the shorter run")
    parser.add_argument("--repeats", type=int, default=3, help="the quickest is reported")
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        return measure(options.measure)

    results: dict[int, list[list[float]]] = {options.snapshots: [], 10 * options.snapshots: []}
    with tempfile.TemporaryDirectory() as scratch:
        for count in results:
            # In a process of its own, or the measured ones would inherit its peak of memory.
            script = (
                "import sys, xcsgp; xcsgp.run(out=sys.argv[1], runs=1, problems=int(sys.argv[2]))"
            )
            arguments = [Path(scratch, str(count)), str(1000 * count)]
            subprocess.run([sys.executable, "-c", script, *arguments], check=True)
        for _ in range(options.repeats):
            for count, measured in results.items():
                command = [sys.executable, __file__, "--measure", Path(scratch, str(count))]
                measured.append(json.loads(subprocess.check_output(command)))
    print("snapshots  CPU seconds  peak MiB  blocks")
    short, long = best = [min(measured) for measured in results.values()]
    for count, (seconds, peak, blocks) in zip(results, best, strict=True):
        print(f"{count:9}  {seconds:11.2f}  {peak:8.0f}  {blocks:6}")
    time_ratio, memory_ratio = long[0] / short[0], long[1] / short[1]
    print(f"10 times the snapshots: {time_ratio:.1f} times the time, {memory_ratio:.1f} the memory")


if __name__ == "__main__":
    main()

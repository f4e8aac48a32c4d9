"""Gymnasium's problems of control. docs/results.md has the results.

Every policy is scored through its Python export, on 1,000 episodes from seeds of its own.

uv run --group benchmark python -m benchmarks.control [NAME]... [--seed S] [--share]
"""

import argparse
import signal
import tempfile
from collections import Counter
from statistics import fmean

import xcsgp
from benchmarks.measuring import print_table
from benchmarks.multi_step import returns_of, span
from tests.mazes import agent_of
from xcsgp.experiments.workers.pool import Workers

EPISODES = 1000
PROBLEMS = {  # the runs, and the return and the most rules with which one counts as good
    "CartPole-v1": (10, 499, 2),
    "LunarLander-v3": (5, 250, 6),
    "Pendulum-v1": (10, -170, 3),
    "MountainCarContinuous-v0": (10, 95, 2),
    "MountainCar-v0": (10, -105, 12),
    "Acrobot-v1": (10, -82, 12),
}


def one_run(name: str, seed: int) -> tuple[float, int, int, int, float]:
    with tempfile.TemporaryDirectory() as folder:
        (run,) = xcsgp.run(f"gym:{name}", out=folder, seed=seed, jobs=1).runs
        (rules,) = xcsgp.extract_rules(folder)
    earned = fmean(returns_of(agent_of(rules), name, EPISODES))
    return earned, len(rules.rules), rules.size, run.steps, run.learn_seconds


def row(name: str, seed: int) -> list[str]:
    runs, least, most = PROBLEMS[name]
    found = list(Workers().map(one_run, [(name, seed + k) for k in range(runs)]))
    returns, rules, sizes, steps, seconds = map(list, zip(*found, strict=True))
    good = sum(run[0] >= least and run[1] <= most for run in found)
    return [
        *(name, span(returns, ".1f"), f"{good} of {runs}", span(rules), span(sizes)),
        *(span([each / 1e6 for each in steps], ".2f"), span(seconds)),
        ", ".join(f"{run[0]:.1f} ({run[1]})" for run in found),
    ]


def own_share(name: str, seed: int) -> list[str]:
    """Sample the call stack of a short run, and count how often it is inside the environment."""
    inside = Counter[bool]()

    def sample(_: int, frame: object) -> None:
        while frame and "gymnasium" not in frame.f_code.co_filename:
            frame = frame.f_back
        inside[bool(frame)] += 1

    signal.signal(signal.SIGPROF, sample)
    for steps, interval in (20_000, 0), (600_000, 0.001):  # the first run only loads the code
        signal.setitimer(signal.ITIMER_PROF, interval, interval)
        with tempfile.TemporaryDirectory() as folder:
            options = {"total_steps": steps, "test_episodes": 20, "seed": seed, "jobs": 1}
            xcsgp.run(f"gym:{name}", out=folder, **options)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return [name, f"{inside[False] / inside.total():.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(PROBLEMS))
    parser.add_argument(
        "--seed", type=int, default=1000, help="the first; 1,000 to 1,009 were not tuned on"
    )
    parser.add_argument("--share", action="store_true", help="how much of the time is xcsgp's")
    options = parser.parse_args()
    if options.share:
        rows = (own_share(name, options.seed) for name in options.names)
        print_table(["environment", "CPU time outside it"], rows)
        return
    header = ["environment", "mean return", "good", "rules", "size", "million steps", "CPU seconds"]
    print_table([*header, "each run (rules)"], (row(name, options.seed) for name in options.names))


if __name__ == "__main__":
    main()

"""How the work of learning grows, and how well two workers are used. See docs/results.md.

Only learning is timed: no measurement, snapshot, final check or fold. Each cell is the cost with
ten times as much of one thing, over the cost without.

uv run python -m benchmarks.scaling [WORD]...
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from scipy import ndimage

import xcsgp
from benchmarks.measuring import SCRIPTS, measure, print_table
from xcsgp.experiments.experiment import Experiment
from xcsgp.fitting.trials import fitted, settings_for
from xcsgp.learners.tables.options import FitOptions
from xcsgp.tasks import TASKS

SEEDS = range(1000, 1003)
Sizes = dict[str, int]


def learning(settings: xcsgp.Settings, seed: int) -> float:
    Experiment.warm_up(settings)
    kind = TASKS[settings.task]
    with kind.opened(settings, kind.origin(settings, None, None)) as task:
        experiment = Experiment(settings, seed, task)
        experiment.learn_until(settings.problems)
    return experiment.learn_seconds


def single_step(
    target: str, seed: int, inputs: int, steps: int, classifiers: int = 0, **changes: object
) -> float:
    """The target reads three of the inputs."""
    changes |= {"population_size": classifiers} if classifiers else {}
    names = [f"X{i}" for i in range(inputs)]
    return learning(xcsgp.load_settings(target, inputs=names, problems=steps, **changes), seed)


def table(seed: int, rows: int, inputs: int, classes: int = 0) -> float:
    """The label follows three of the columns, with noise."""
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.normal(size=(rows, inputs)).round(2)).add_prefix("x")
    y = x.x0 + 2 * x.x1 + 2 * (x.x2 > 0.5) + rng.normal(0, 0.2, rows)
    y = "class" + pd.qcut(y, classes, labels=False).astype(str) if classes else y
    read, options = xcsgp.read_table(x.assign(label=y)).table, FitOptions()
    settings = settings_for(read, {"seed": seed}, options)
    Experiment.warm_up(settings)
    started = time.process_time()
    fitted(read, settings, options)
    return time.process_time() - started


def maze(seed: int, cells: int, steps: int) -> float:
    """Its cells lie in a square, with walls in between. The steps are episodes."""
    rng, side = np.random.default_rng(seed), round((cells / 0.8) ** 0.5)
    grid = np.where(rng.random((side, side)) < 0.2, "O", ".")
    regions, _ = ndimage.label(grid == ".", np.ones((3, 3)))
    grid[regions != np.bincount(regions[regions > 0]).argmax()] = "O"  # food is in reach of all
    free = np.argwhere(grid == ".")
    grid[tuple(free[len(free) // 2])] = "F"
    with tempfile.TemporaryDirectory() as folder:
        rows = np.pad(grid, 1, constant_values="O")
        (path := Path(folder, "square.maze")).write_text("\n".join(map("".join, rows)))
        return learning(xcsgp.load_settings(path, problems=steps), seed)


def policy_search(seed: int, steps: int) -> float:
    settings = xcsgp.load_settings("gym:MountainCar-v0", total_steps=steps, patience=0)
    return learning(settings, seed)


XCS = {"inputs": 4, "steps": 20_000, "classifiers": 1000}
on_bits = partial(single_step, "X0 + X1 + X2 > 1", domain="0..1", representation="ternary")
on_numbers = partial(single_step, "X0 + X1 > 40 OR X2 > 45", domain="0..49")
on_function = partial(single_step, "[X0 > 0.5]*X1*X2 + X1", domain="0.0..1.0")
LEARNERS: dict[str, tuple[Callable[..., float], Sizes]] = {
    "ternary XCS": (partial(on_bits, p_hash=0.98), XCS | {"inputs": 20}),
    "intervals": (partial(on_numbers, representation="interval"), XCS),
    "classic trees": (partial(on_numbers, mode="classic"), XCS),
    "UCS with trees": (partial(on_numbers, learner="ucs"), XCS),
    "RLS with intervals": (partial(on_function, representation="interval", prediction="rls"), XCS),
    "default, a target": (on_numbers, XCS),
    "default, a function": (on_function, {"inputs": 4, "steps": 5000}),
    "default, classes": (table, {"inputs": 6, "rows": 2000, "classes": 2}),
    "default, a regression": (table, {"inputs": 6, "rows": 2000}),
    "default, a maze": (maze, {"cells": 20, "steps": 500}),
    "default, control": (policy_search, {"steps": 100_000}),
}
GROWN = "steps", "inputs", "classifiers", "rows", "classes", "cells"


def growth(names: list[str]) -> Iterator[list[str]]:
    for name in names:
        work, sizes = LEARNERS[name]
        work(seed=0, **sizes)  # for the imports
        bases, cells = [work(seed=seed, **sizes) for seed in SEEDS], dict.fromkeys(GROWN, "")
        for grown, size in sizes.items():
            larger = [work(seed=seed, **sizes | {grown: 10 * size}) for seed in SEEDS]
            ratios = np.divide(larger, bases)
            cells[grown] = f"{median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})"
        yield [name, f"{median(bases):.2g}", *cells.values()]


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the learners whose names hold one of these")
    words = parser.parse_args().words
    names = [name for name in LEARNERS if any(word in name for word in words or [""])]
    print_table(["learner", "CPU seconds", *GROWN], growth(names))
    if not words:
        with tempfile.TemporaryDirectory() as folder:
            header = ["a sweep on two workers", "its halves in two processes", "efficiency"]
            print_table(header, [two_workers(Path(folder))])


if __name__ == "__main__":
    main()

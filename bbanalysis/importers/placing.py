"""Decide to which run and step each imported rule belongs, by columns, options or file names."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from bbanalysis.importers.population_file import MAX_COUNT, PopulationError, PopulationFile
from bbanalysis.importers.rule_table import number_in
from xcsgp.language.syntax import natural_order

RUN_WORDS = "run", "seed", "replicate", "repetition", "repeat", "rep"
STEP_WORDS = "step", "generation", "iteration", "problems", "epoch", "gen", "iter"

_RUN_NUMBER = re.compile(rf"(?<![a-z])(?:{'|'.join(RUN_WORDS)})[-_ =.]?([0-9]+)", re.IGNORECASE)


class Snapshot(NamedTuple):
    path: Path
    run: str
    step: int
    population: PopulationFile


def place(
    paths: Sequence[Path],
    populations: Sequence[PopulationFile],
    steps: Sequence[int] | None,
    runs: Sequence[int] | None,
) -> list[Snapshot]:
    first = populations[0]
    for name, given, column in (("step", steps, first.steps), ("run", runs, first.runs)):
        if given is not None and column:
            raise PopulationError(f"{paths[0]} has a column for the {name}, so leave out --{name}s")
        if given is not None and len(given) != len(paths):
            raise PopulationError(f"there are {len(paths)} files and {len(given)} {name}s")
    named, names = _runs_from_names(paths)
    labels = named if runs is None else list(map(str, runs))
    if steps is None and not first.steps:
        steps = steps_from_names(names, may_repeat=bool(labels))
    snapshots = _split(paths, populations, steps, labels)
    if not (labels or first.runs):
        # A file, or a folder, that has a series of steps is a run. So is one that repeats a step.
        owners = {path: str(path if first.steps else path.parent) for path in paths}
        several = len(set(owners.values()))
        if several > 1 and (several < len(snapshots) or _repeated(snapshots)):
            snapshots = _split(paths, populations, steps, [owners[path] for path in paths])
    if twice := _repeated(snapshots):
        raise PopulationError(
            f"{twice.path}: the steps of a run must be different, but {twice.step:,} comes twice; "
            "see --steps and --runs"
        )
    if not all(0 <= each.step <= MAX_COUNT for each in snapshots):
        raise PopulationError("the steps must be from 0 to 10^12; see --steps")
    return snapshots


def seeds_of(labels: Sequence[str]) -> dict[str, int]:
    """Let each run keep its number, or else number them all in the order of their names."""
    labels = sorted(set(labels), key=natural_order)
    if all(label.isascii() and label.isdecimal() and len(label) < 20 for label in labels):
        return {label: int(label) for label in labels}
    return {label: number for number, label in enumerate(labels)}


def steps_from_names(names: Sequence[str], may_repeat: bool = False) -> list[int]:
    """Find the number that tells the names apart. A lone file's must be a word of its own.

    >>> steps_from_names(["mux6_0200_v2.json", "mux6_1000_v2.json"])
    [200, 1000]
    >>> steps_from_names(["mux6_0200.json"]), steps_from_names(["mux6.csv"])
    ([200], [0])
    """
    if len(names) == 1 or (may_repeat and len(set(names)) == 1):
        found = re.search(r"(?:^|[-_ ])([0-9]+)\.", names[0])
        return [int(found[1]) if found else 0] * len(names)
    numbers = [list(map(int, re.findall("[0-9]+", name))) for name in names]
    differing = [list(column) for column in zip(*numbers, strict=False) if len(set(column)) > 1]
    if may_repeat and not any(numbers):
        return [0] * len(names)
    if len(set(map(len, numbers))) > 1 or len(differing) != 1:
        raise PopulationError(
            "the file names do not tell the steps; give them with --steps S1,S2,... and, for "
            "several runs, --runs R1,R2,..., or name the files like run1_500.csv"
        )
    return differing[0]


def _runs_from_names(paths: Sequence[Path]) -> tuple[list[str] | None, list[str]]:
    """Return each file's run, if names such as run3 or seed_3 differ, and the names without it."""
    whole, names = [path.absolute() for path in paths], [path.name for path in paths]
    shared = (
        len(Path(os.path.commonpath(whole)).parts) if len({p.anchor for p in whole}) == 1 else 0
    )
    found = [_RUN_NUMBER.findall("/".join(path.parts[shared:])) for path in whole]
    differing = [list(column) for column in zip(*found, strict=False) if len(set(column)) > 1]
    if not differing:
        return None, names
    labels = ["-".join(numbers) for numbers in zip(*differing, strict=True)]
    rest = [_RUN_NUMBER.sub("", name) for name in names]
    # run_1000.csv and run_2000.csv are more likely the snapshots of one run.
    if len(set(rest)) == 1 and all(re.search("run[-_ ]?[0-9]*00(?![0-9])", n, re.I) for n in names):
        return None, names
    return labels, rest


def _split(
    paths: Sequence[Path],
    populations: Sequence[PopulationFile],
    steps: Sequence[int] | None,
    runs: Sequence[str] | None,
) -> list[Snapshot]:
    snapshots = []
    for number, (path, population) in enumerate(zip(paths, populations, strict=True)):
        rows = defaultdict(list)
        for row in range(len(population.columns["action"])):
            run = population.runs[row] if population.runs else runs[number] if runs else "0"
            rows[_plain(run), steps[number] if steps else population.steps[row]].append(row)
        for (run, step), part in rows.items():
            columns = {name: [cells[r] for r in part] for name, cells in population.columns.items()}
            snapshots.append(Snapshot(path, run, step, replace(population, columns=columns)))
    return snapshots


@lru_cache(maxsize=1024)
def _plain(run: str) -> str:
    """Spell 01 and 1.0 as 1, and a name in one letter case."""
    if run.isdecimal():
        return str(int(run))
    value = number_in(run)
    return run.casefold() if value is None or value % 1 else str(int(value))


def _repeated(snapshots: list[Snapshot]) -> Snapshot | None:
    seen: dict[tuple[str, int], Snapshot] = {}
    return next((s for s in snapshots if seen.setdefault((s.run, s.step), s) is not s), None)

"""Turn other tools' populations into a run folder. See docs/importing.md."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bbanalysis.importers.inputs import settle_inputs
from bbanalysis.importers.plain import read_plain
from bbanalysis.importers.population_file import PopulationError, PopulationFile
from bbanalysis.importers.rule_table import RuleTable, number_in
from bbanalysis.importers.scikit import is_scikit, read_scikit
from bbanalysis.importers.xcsf import read_xcsf
from bbanalysis.spaces.space import ProblemSpace
from xcsgp import __version__
from xcsgp.data.column import Mark
from xcsgp.data.grid import BINARY_TYPES
from xcsgp.data.reader import check_options
from xcsgp.data.text import file_type, read_text
from xcsgp.errors import DomainError
from xcsgp.language import Domain, input_names, is_ternary, parse, to_text
from xcsgp.language.syntax import natural_order
from xcsgp.rundir import SNAPSHOT_COLUMNS, RunInfo, RunWriter, claim_folder

MAX_COUNT = 10**12  # for a step, a numerosity or any other whole number
MAX_NUMBERED_ACTION = 10_000


class Imported(NamedTuple):
    out: Path
    steps: list[int]
    notes: list[str]
    """What was read, what was assumed, and where the meaning could not be kept."""


def import_populations(
    files: Sequence[Path | str] | Path | str,
    out: Path | str,
    *,
    domain: str | Sequence[str] = (),
    steps: Sequence[int] | None = None,
    target: str | None = None,
    payoffs: Sequence[float] | None = None,
    decimal: Mark | None = None,
    sheet: str | None = None,
) -> Imported:
    """Write one run, with a snapshot per file. Rules keep their order, and are not merged."""
    paths = [Path(files)] if isinstance(files, Path | str) else list(map(Path, files))
    check_options(decimal, None)
    populations = [read_population(path, decimal, sheet) for path in paths]
    steps = _check_steps(paths, steps_from_names(paths) if steps is None else list(steps))
    first = populations[0]
    for path, population in zip(paths, populations, strict=True):
        if _kind(population) != _kind(first):
            raise PopulationError(f"{paths[0]} and {path} hold different kinds of population")
    goal = None if target is None else parse(target)
    specs = [domain] if isinstance(domain, str) else domain
    inputs, notes = settle_inputs(populations, specs, input_names(goal) if goal else [])
    length = _kind(first)[1]
    if length and inputs != Domain.binary(length):
        raise DomainError(
            f"ternary strings of length {length} have the inputs X0 to X{length - 1}, in 0..1"
        )
    names = _number_actions(populations)
    actions = 1 + max(max(population.columns["action"]) for population in populations)
    if goal is not None and (actions > 2 or names):
        raise PopulationError(
            "--target says where action 1 is right, so the actions must be 0 and 1"
        )
    info = RunInfo(
        seed=0,
        representation="ternary" if length else "tree",
        inputs=inputs.inputs,
        target=None if goal is None else to_text(goal),
        actions=max(actions, 2),
        payoffs=_payoffs(populations, payoffs, has_target=goal is not None),
        settings={"files": [path.name for path in paths]},
        versions={"xcsgp": __version__},
        origin=first.origin,
        missing_columns=tuple(name for name in SNAPSHOT_COLUMNS if name not in first.columns),
        action_names=names,
    )
    if names:
        notes.append(f"Actions: {', '.join(f'{k} is {name}' for k, name in enumerate(names))}.")
    if info.payoffs and payoffs is None:
        levels = " and ".join(f"{level:g}" for level in info.payoffs)
        notes.append(f"Payoffs: {levels} (assumed; --payoffs changes them).")
    for path, step, population in zip(paths, steps, populations, strict=True):
        rules = len(population.columns["action"])
        notes.append(f"{path}: {rules:,} rules from {first.origin}, at step {step:,}.")
        if population.translate:
            population.columns["condition"], remarks = population.translate(ProblemSpace.of(info))
            notes += [f"  {remark}" for remark in remarks]
    writer = RunWriter(claim_folder(out, "imported"), info)
    for step, population in zip(steps, populations, strict=True):
        writer.write_snapshot(step, population.columns)
    return Imported(Path(out), steps, notes)


def read_population(
    path: Path, decimal: Mark | None = None, sheet: str | None = None
) -> PopulationFile:
    text = "" if file_type(path) in BINARY_TYPES else read_text(path)
    if text.lstrip().startswith("{") or file_type(path) == ".json":
        population = read_xcsf(path, text)
    else:
        table = RuleTable(path, decimal, sheet)
        population = read_scikit(table) if is_scikit(table) else read_plain(table)
    labels = population.columns["action"]
    words = [label for label in labels if number_in(label) is None]
    if 0 < len(words) < len(labels):
        place = f"{path}, rule {labels.index(words[0]) + 1}"
        raise PopulationError(f"{place}: the action '{words[0]}' is a word, but others are numbers")
    for name, values in population.columns.items():
        if name not in ("condition", "action"):
            values[:] = [_number(path, rule, name, value) for rule, value in enumerate(values, 1)]
    return population


def steps_from_names(paths: Sequence[Path]) -> list[int]:
    """Find the number that tells the names apart. A lone file's must be a word of its own.

    >>> steps_from_names([Path("mux6_0200_v2.json"), Path("mux6_1000_v2.json")])
    [200, 1000]
    >>> steps_from_names([Path("mux6_0200.json")]), steps_from_names([Path("mux6.csv")])
    ([200], [0])
    """
    if len(paths) == 1:
        found = re.search(r"(?:^|[-_ ])([0-9]+)\.", paths[0].name)
        return [int(found[1]) if found else 0]
    numbers = [list(map(int, re.findall("[0-9]+", path.name))) for path in paths]
    differing = [list(column) for column in zip(*numbers, strict=False) if len(set(column)) > 1]
    if len(set(map(len, numbers))) > 1 or len(differing) != 1:
        raise PopulationError(
            "the file names do not tell the steps; give them with --steps S1,S2,..."
        )
    return differing[0]


def _check_steps(paths: Sequence[Path], steps: list[int]) -> list[int]:
    if len(steps) != len(paths) or not paths:
        raise PopulationError(f"there are {len(paths)} files and {len(steps)} steps")
    if len(set(steps)) < len(steps) or not all(0 <= step <= MAX_COUNT for step in steps):
        raise PopulationError(
            f"the steps {steps} must be different, and from 0 to 10^12; see --steps"
        )
    return steps


def _number(path: Path, rule: int, name: str, value: Any) -> float:
    whole, least = SNAPSHOT_COLUMNS[name] is int, int(name == "numerosity")
    valid = type(value) in (int, float) and abs(value) < 1e300
    if not valid or (whole and (value % 1 or not least <= value <= MAX_COUNT)):
        wanted = f"a whole number from {least} to 10^12" if whole else "a finite number"
        raise PopulationError(f"{path}, rule {rule}: the {name} must be {wanted}, not {value!r}")
    return int(value) if whole else float(value)


def _kind(population: PopulationFile) -> tuple[str, int, set[str]]:
    """Return a population's origin, the length of its strings if it is ternary, and its columns."""
    conditions = population.columns["condition"]
    ternary = all(isinstance(each, str) and is_ternary(each) for each in conditions)
    return population.origin, ternary and len(population.attributes), set(population.columns)


def _number_actions(populations: Sequence[PopulationFile]) -> tuple[str, ...]:
    """Number the actions in place. Return their names, unless they are small whole numbers."""
    labels = {label for population in populations for label in population.columns["action"]}
    values = {label: number_in(label) for label in labels}
    whole = {label: int(v) for label, v in values.items() if v is not None and v % 1 == 0}
    names: list[str] = []
    if len(whole) < len(labels) or not all(0 <= v <= MAX_NUMBERED_ACTION for v in whole.values()):
        # Spellings that differ only in letter case are one action.
        spellings = {label: str(whole.get(label, label)) for label in sorted(labels, reverse=True)}
        by_key = {text.casefold(): text for text in spellings.values()}
        keys = sorted(by_key, key=natural_order)
        names = [by_key[key] for key in keys]
        whole = {label: keys.index(text.casefold()) for label, text in spellings.items()}
    for population in populations:
        population.columns["action"] = [whole[label] for label in population.columns["action"]]
    return tuple(names)


def _payoffs(
    populations: Sequence[PopulationFile], given: Sequence[float] | None, has_target: bool
) -> tuple[float, ...]:
    seen = [value for each in populations for value in each.columns.get("prediction", ())]
    # A compacted population may keep only rewarded rules, whose lowest prediction is no level.
    levels = sorted({min(0, *seen), max(seen)} if given is None and seen else set(given or ()))
    if not all(map(math.isfinite, levels)):
        raise PopulationError("the payoffs must be finite numbers")
    if has_target and len(levels) != 2:
        if given is not None:
            raise PopulationError("with --target, give two payoffs: for a wrong and a right action")
        return ()
    return tuple(levels)

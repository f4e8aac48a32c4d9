"""Turn other tools' populations into a run folder.

Runs of another system go into one folder, as `seed-001`, `seed-002` and so on, and get recurrence
and bands. Runs with names in place of numbers are numbered from 0, and the command says how.

The runs are told apart by these:

- one long table: its columns `run` and `step`. `seed`, `replicate`, `trial` or `run_id` does for
  the first, and `generation`, `iteration` or `epoch` for the second.
- a table per run, with a column `step`: the files
- a file per run and step: a number after `run` or `seed` in their paths, as in `run3_500.json` or
  `seed-3/pop_500.json`; else their folders; else `--runs`

A column with another name is not read, and is refused if the rules come again for each of its
values. Names that differ only in a multiple of 100 after `run`, such as `run_500.csv`, are the
steps of one run.

No export records its inputs' ranges, and every verdict depends on them, so give `--domain` if you
know it. The report says so where you did not.

Trees and condition text are taken to be on 0..9. An input that is compared with a constant beyond
that gets twice the constant, so `X0 > 50` gives 0..100. It is real if its constants are decimals
within ±1, if integers could not tell two of them apart, or if the target has a decimal for it. If a
comparison of the target, or with no target most of the rules', would never change on that domain,
the command asks for one.

What is kept of other tools' rules:

- Numbers become the shortest decimal that reads back as the same double.
- Rectangles include their ends. The scikit tools' intervals exclude them, and are not sorted:
  ExSTraCS makes rules with the low end above the high one, which match nothing.
- xcsf's ternary strings are read bit by bit. With more than one bit a feature, the inputs here are
  the bits, not the features.
- xcsf's `fit(X, y)` writes no actions. A rule's constant prediction is counted as action 1's
  payoff, so a high one says that the answer is 1. With any other prediction, `--target` is refused.
  Neural actions are refused too.
- ExSTraCS and eLCS have no payoff, so their actions are not split. The error is 1 - accuracy, and
  the experience is the match count. xcsf's computed predictions are left out in the same way.
- Missing values are not part of a domain, so how a rule treats them is not analyzed.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bbanalysis.importers import xcslib
from bbanalysis.importers.inputs import settle_inputs
from bbanalysis.importers.placing import Snapshot, place, seeds_of
from bbanalysis.importers.plain import read_plain
from bbanalysis.importers.population_file import MAX_COUNT, PopulationError, PopulationFile
from bbanalysis.importers.program_problem import Problem, read_data
from bbanalysis.importers.program_run import check_best
from bbanalysis.importers.program_table import (
    PROGRAMS,
    read_listed,
    read_programs,
    translate,
    write_programs,
)
from bbanalysis.importers.rule_table import ANCHOR, RuleTable, number_in
from bbanalysis.importers.scikit import is_scikit, read_scikit
from bbanalysis.importers.xcsf import read_xcsf
from xcsgp import __version__
from xcsgp.data.column import Mark
from xcsgp.data.grid import BINARY_TYPES
from xcsgp.data.reader import check_options
from xcsgp.data.text import file_type, read_text
from xcsgp.errors import DomainError
from xcsgp.language import Domain, is_ternary, parse, to_text
from xcsgp.language.domain import GivenRanges, range_texts
from xcsgp.language.points import PointSet
from xcsgp.language.syntax import natural_order
from xcsgp.rundir import SNAPSHOT_COLUMNS, RunInfo, RunWriter, claim_folder
from xcsgp.rundir.observed import Observed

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
    domain: GivenRanges = (),
    steps: Sequence[int] | None = None,
    runs: Sequence[int] | None = None,
    target: str | None = None,
    payoffs: Sequence[float] | None = None,
    decimal: Mark | None = None,
    sheet: str | None = None,
    gamma: float | None = None,
    data: Any = None,
    label: str | None = None,
    primitives: Mapping[str, str | None] | None = None,
    best: str | None = None,
) -> Imported:
    """Write a run folder. Rules, or programs, keep their order, and are not merged.

    `target` is a condition, a maze with its `gamma`, or for programs a formula. The options from
    `data` on are for programs, as in `Recorder`; `data` may be a file, with a column `label`.
    """
    paths = [Path(files)] if isinstance(files, Path | str) else list(map(Path, files))
    check_options(decimal, None)
    if not paths:
        raise PopulationError("name at least one file")
    populations = [read_population(path, decimal, sheet) for path in paths]
    first = populations[0]
    for path, population in zip(paths, populations, strict=True):
        if _kind(population) != _kind(first):
            raise PopulationError(f"{paths[0]} and {path} hold different kinds of population")
    if gamma is not None and not xcslib.is_maze(target):
        raise PopulationError("--gamma is the discount in a maze, which --target names")
    if first.origin == PROGRAMS:
        if payoffs is not None:
            raise PopulationError("programs have no payoffs, so leave out --payoffs")
        problem = Problem(target, read_data(data, label, decimal), domain)
        translator = translate(populations, primitives or {})
        snapshots = place(paths, populations, steps, runs)
        seeds = seeds_of([each.run for each in snapshots])
        notes = _notes_on(snapshots, seeds, {}) + _unread(populations)
        notes += write_programs(out, snapshots, seeds, translator, problem, check_best(best))
        return Imported(Path(out), list(dict.fromkeys(each.step for each in snapshots)), notes)
    if data is not None or label or primitives or best:
        raise PopulationError(
            f"{paths[0]} holds rules, but --data, --label, --primitive and --best are for programs"
        )
    if target is not None and xcslib.is_maze(target):
        info, observed, notes = _in_a_maze(populations, target, gamma)
        if payoffs is not None or range_texts(domain):
            raise PopulationError("a maze has its own inputs and payoffs; leave those options out")
    else:
        info, notes = _on_a_domain(paths[0], populations, domain, target, payoffs)
        observed = None
    notes += _unread(populations)
    if first.origin == xcslib.XCSLIB and (named := xcslib.places_from_names(paths)):
        notes += named[2] * (steps is None)
        runs, steps = runs or named[0], steps or named[1]
    remarks: dict[Path, list[str]] = {}
    for path, population in zip(paths, populations, strict=True):
        if population.translate:
            conditions, remarks[path] = population.translate(PointSet(info.domain))
            population.columns["condition"] = conditions
    snapshots = place(paths, populations, steps, runs)
    seeds = seeds_of([each.run for each in snapshots])
    notes += _notes_on(snapshots, seeds, remarks)
    _write(claim_folder(out, "imported"), info, snapshots, seeds, observed)
    return Imported(Path(out), list(dict.fromkeys(each.step for each in snapshots)), notes)


def _in_a_maze(
    populations: list[PopulationFile], target: str, gamma: float | None
) -> tuple[RunInfo, Observed, list[str]]:
    if _number_actions(populations):
        raise PopulationError(f"in {target} the actions are the moves 0 to 7")
    fields, observed = xcslib.in_maze(target, gamma, populations)
    info = _described(populations[0], representation="ternary", target=None, **fields)
    notes = [f"gamma is {xcslib.GAMMA} (assumed; --gamma changes it)."] * (gamma is None)
    return info, observed, notes


def _described(population: PopulationFile, **fields: Any) -> RunInfo:
    missing = tuple(name for name in SNAPSHOT_COLUMNS if name not in population.columns)
    versions = {"xcsgp": __version__}
    return RunInfo(
        seed=0, versions=versions, origin=population.origin, missing_columns=missing, **fields
    )


def _unread(populations: list[PopulationFile]) -> list[str]:
    ignored = dict.fromkeys(name for each in populations for name in each.ignored if name)
    return [f"Columns that are not read: {', '.join(ignored)}."] * bool(ignored)


def _on_a_domain(
    path: Path,
    populations: list[PopulationFile],
    domain: GivenRanges,
    target: str | None,
    payoffs: Sequence[float] | None,
) -> tuple[RunInfo, list[str]]:
    first, goal = populations[0], None if target is None else parse(target)
    specs = range_texts(domain)
    if goal is not None and first.supervised and "prediction" not in first.columns:
        raise PopulationError(
            f"{path}: the rules have no action, and no single constant prediction, so a target "
            "cannot judge them; leave out --target, and their own error will"
        )
    inputs, notes, assumed = settle_inputs(populations, specs, goal)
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
    levels = _payoffs(populations, payoffs, has_target=goal is not None)
    settings: dict[str, Any] = {"assumed": [] if length else assumed}
    if first.supervised and levels:
        settings["initial_prediction"] = (levels[0] + levels[-1]) / 2
        notes.append("The rules predict the answer itself, which is counted as action 1's payoff.")
    info = _described(
        first,
        representation="ternary" if length else "tree",
        inputs=inputs.inputs,
        target=None if goal is None else to_text(goal),
        actions=max(actions, 2),
        payoffs=levels,
        settings=settings,
        action_names=names,
    )
    if names:
        notes.append(f"Actions: {', '.join(f'{k} is {name}' for k, name in enumerate(names))}.")
    if info.payoffs and payoffs is None:
        listed = " and ".join(f"{level:g}" for level in levels)
        notes.append(f"Payoffs: {listed} (assumed; --payoffs changes them).")
    return info, notes


def _write(
    folder: Path,
    info: RunInfo,
    snapshots: list[Snapshot],
    seeds: dict[str, int],
    observed: Observed | None,
) -> None:
    by_run = defaultdict(list)
    for each in snapshots:
        by_run[each.run].append(each)
    for run, own in by_run.items():
        settings = info.settings | {"files": list(dict.fromkeys(each.path.name for each in own))}
        described = info.model_copy(update={"seed": seeds[run], "settings": settings})
        writer = RunWriter(folder, described, answers=observed)
        for each in own:
            writer.write_snapshot(each.step, each.population.columns)


def _notes_on(
    snapshots: list[Snapshot], seeds: dict[str, int], remarks: dict[Path, list[str]]
) -> list[str]:
    notes = []
    for path, group in itertools.groupby(snapshots, lambda each: each.path):
        own = list(group)
        rules = sum(len(each.population.columns["action"]) for each in own)
        steps, runs = sorted({each.step for each in own}), {seeds[each.run] for each in own}
        step, what = "step", f"rules from {own[0].population.origin}"
        if own[0].population.origin == PROGRAMS:
            step, what = "generation", "programs"
        when = f"{step} {steps[0]:,}"
        if len(steps) > 1:
            when = f"{len(steps):,} {step}s from {steps[0]:,} to {steps[-1]:,}"
        if len(seeds) > 1:
            when += f", of {len(runs):,} runs" if len(runs) > 1 else f", as seed {min(runs)}"
        notes.append(f"{path}: {rules:,} {what}, at {when}.")
        notes += [f"  {remark}" for remark in remarks.get(path, ())]
    if renamed := [f"{seed} is {run}" for run, seed in seeds.items() if run != str(seed)]:
        notes += [f"Seeds: {', '.join(renamed)}."] * (len(seeds) > 1)
    return notes


def read_population(
    path: Path, decimal: Mark | None = None, sheet: str | None = None
) -> PopulationFile:
    text = "" if file_type(path) in BINARY_TYPES else read_text(path)
    if text.lstrip().startswith("{") or file_type(path) == ".json":
        population = read_xcsf(path, text)
    elif listed := read_listed(path, text):
        return listed
    elif xcslib.is_xcslib(text):
        population = xcslib.read_xcslib(path, text)
    elif is_scikit(table := RuleTable(path, decimal, sheet)):
        population = read_scikit(table)
    elif table.holds_programs:
        population = read_programs(table)
        for copies in filter(None, [population.columns.get(ANCHOR)]):
            copies[:] = [_number(path, row, ANCHOR, value) for row, value in enumerate(copies, 1)]
        return population
    else:
        population = read_plain(table)
        population = xcslib.as_xcslib(population) if xcslib.has_xcslib_header(table) else population
    labels = population.columns["action"]
    words = [label for label in labels if number_in(label) is None]
    if 0 < len(words) < len(labels):
        place = f"{path}, rule {labels.index(words[0]) + 1}"
        raise PopulationError(f"{place}: the action '{words[0]}' is a word, but others are numbers")
    for name, values in population.columns.items():
        if name not in ("condition", "action"):
            values[:] = [_number(path, rule, name, value) for rule, value in enumerate(values, 1)]
    return population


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
    places = {name for name in ("steps", "runs", "supervised") if getattr(population, name)}
    return population.origin, ternary and len(population.attributes), {*population.columns, *places}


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

"""A table with a row for each program of each generation.

Its columns:

- `individual`, `program` or `expression`: infix, or DEAP's or gplearn's prefix text. `ARG0`, `x0`
  and `X0` name the first input.
- `generation`, `run`: as for tables of rules
- `fitness`: a number, or a tuple whose first number counts. The end toward which its median moves
  is the best, unless `--best lowest` or `highest` says.
- `id`, `parents`: ids between spaces or commas. A parent is sought in earlier generations first, so
  ids may start again in each.

`--data FILE` takes a table whose last column of numbers is the label, unless `--label` names
another. Rows with gaps are left out. Its columns are matched to the inputs by name if all are
there, and otherwise in order. gplearn prints three decimals of a constant, so its printed programs
are less exact than its estimator.

No text is evaluated, and nothing is unpickled. With DEAP's `pset`, or from gplearn, each primitive
is called on a few numbers and recognized by its values, whatever its name. In text, the name
decides:

- `add`, `sub`, `mul`, `neg`, `pow`, `square`, `abs`, `min`, `max`, `sin`, `exp`, `log`, `sqrt`,
  `aq` and the like: the usual
- `/`, `div`, `protectedDiv`: 1 where the divisor is 0, as in DEAP's examples
- `div`, `inv`, `log` and `sqrt` in a table that has only gplearn's names: gplearn's protected
  functions, printed as `pdiv`, `pinv`, `plog` and `sqrt(abs(...))`
- `and_`, `or_`, `not_`, `xor`, `nand`, `nor`, `if_then_else`, `gt`, `lt`, `eq`: logic and
  comparisons

`--primitive "half=a/2"`, or `primitives={"half": "a/2"}`, gives any other meaning, in the operands
`a`, `b` and `c`. A primitive that is not known stays an opaque function, with a note: two calls of
it are the same if their operands are. One that has a name of ours gets `own_` before it.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bbanalysis.importers.placing import RUN_WORDS, STEP_WORDS, Snapshot
from bbanalysis.importers.plain import named_column, read_steps
from bbanalysis.importers.population_file import PopulationError, PopulationFile
from bbanalysis.importers.program_problem import Problem
from bbanalysis.importers.program_run import ProgramRun, describe
from bbanalysis.importers.program_text import Translator
from bbanalysis.importers.rule_table import ANCHOR, PROGRAM_COLUMNS, RuleTable, number_in
from bbanalysis.programs.functions import GPLEARN, GPLEARN_NAMES
from xcsgp.errors import ConditionError
from xcsgp.rundir import claim_folder

PROGRAMS = "a table of programs"

_CALLED = re.compile(r"(\w+)\(").findall
_FIRST_OF_A_TUPLE = re.compile(r"[(\[]\s*(?:np\.float\d+\()?([^,()\]]*).*").fullmatch
_NO_NUMBERS = {"", "nan", "na", "n/a", "none", "null", "inf", "+inf", "-inf"}


def read_listed(path: Path, text: str) -> PopulationFile | None:
    """Read a file of one column, in which no comma or space separates anything."""
    if text.lstrip()[:100].partition("\n")[0].strip(' \t\r"').lower() not in PROGRAM_COLUMNS:
        return None
    cells = (line.strip().strip('"') for line in text.splitlines())
    _, *rows = [(number, cell) for number, cell in enumerate(cells, 1) if cell]
    if not rows:
        raise PopulationError(f"{path} has a header but no rows")
    return PopulationFile(
        PROGRAMS,
        {"condition": [cell for _, cell in rows], "action": [0] * len(rows)},
        {},
        error=lambda row, cause: PopulationError(f"{path}, line {rows[row][0]}: {cause}"),
    )


def read_programs(table: RuleTable) -> PopulationFile:
    key = next(name for name in PROGRAM_COLUMNS if name in table.keys)
    step_key, run_key = named_column(table, STEP_WORDS), named_column(table, RUN_WORDS)
    used = key, step_key, run_key, "fitness", "id", "parents", ANCHOR
    for name in used:
        if name and (times := table.keys.count(name)) > 1:
            raise PopulationError(f"{table.path} has {times} columns called '{name}'")
    texts = table.texts(table.place(key))
    columns: dict[str, list[Any]] = {"condition": texts, "action": [0] * len(texts)}
    if "fitness" in table.keys:
        columns["fitness"] = _fitness(table)
    if ANCHOR in table.keys:
        columns |= table.numbers([ANCHOR])
    if "parents" in table.keys:
        columns["id"] = list(map(_id, table.texts(table.place("id"))))
        cells = table.cells(table.place("parents"))
        listed = (re.findall(r"[^\s,;|()\[\]'\"]+", cell) for cell in cells)
        columns["parents"] = [
            [_id(each) for each in own if each.lower() not in {"-1", *_NO_NUMBERS}]
            for own in listed
        ]
    return PopulationFile(
        PROGRAMS,
        columns,
        {},
        steps=read_steps(table, step_key),
        runs=table.texts(table.place(run_key)) if run_key else [],
        ignored=[n for n, k in zip(table.grid.names, table.keys, strict=True) if k not in used],
        error=table.error,
    )


def translate(
    populations: Sequence[PopulationFile], primitives: Mapping[str, str | None]
) -> Translator:
    """Put the programs into our text, in place. gplearn is known by the names that it uses."""
    texts = {text for each in populations for text in each.columns["condition"]}
    called = {name for text in texts for name in _CALLED(text)}
    is_gplearn = bool(called & {"add", "sub", "mul", "div"}) and called <= {
        *GPLEARN_NAMES,
        *primitives,
    }
    is_gplearn = is_gplearn and not any("ARG" in text for text in texts)
    translator = Translator({**(GPLEARN if is_gplearn else {}), **primitives})
    for population in populations:
        cells = population.columns["condition"]
        for row, text in enumerate(cells):
            try:
                cells[row] = translator.of_text(text)
            except ConditionError as error:
                assert population.error is not None
                hint = "\nA program with a comma must be in quotes."
                cause = f"{error}{hint * (text.count('(') > text.count(')'))}"
                raise population.error(row, cause) from None
    return translator


def write_programs(
    out: Path | str,
    snapshots: list[Snapshot],
    seeds: dict[str, int],
    translator: Translator,
    problem: Problem,
    best: str | None,
) -> list[str]:
    """Write the runs, and return some notes."""
    settled, by_run = problem.settle(translator, translator.are_conditions), defaultdict(list)
    for each in sorted(snapshots, key=lambda each: each.step):
        by_run[each.run].append(each)
    notes = list(settled.notes)
    if "fitness" not in snapshots[0].population.columns:
        best = None
    elif best is None:
        best = "highest" if sum(map(_fitness_gain, by_run.values())) > 0 else "lowest"
        notes.append(f"The {best} fitness is taken for the best (--best changes that).")
    folder = claim_folder(out, "imported")
    for name, own in by_run.items():
        files = list(dict.fromkeys(each.path.name for each in own))
        info = describe(PROGRAMS, settled, translator, best, files=files)
        run = ProgramRun(folder, info.model_copy(update={"seed": seeds[name]}), settled, translator)
        known: dict[str, tuple[int, str]] = {}
        for each in own:
            columns, count = each.population.columns, len(each.population.columns["action"])
            if "parents" in columns:
                known |= _note_births(run, each.step, columns, known)
            fitness, copies = columns.get("fitness", [0] * count), columns.get(ANCHOR, [1] * count)
            run.write(each.step, columns["condition"], fitness, copies)
    return notes + translator.notes()


def _note_births(
    run: ProgramRun, step: int, columns: Mapping[str, Any], known: dict[str, tuple[int, str]]
) -> dict[str, tuple[int, str]]:
    """A parent is sought among earlier generations first, since ids may start again in each."""
    new: dict[str, tuple[int, str]] = {}
    rows = zip(columns["condition"], columns["id"], columns["parents"], strict=True)
    for program, name, named in rows:
        parents = [known.get(each) or new.get(each) or (run.stranger(), "") for each in named]
        same = [*parents * (len(parents) == 1), *filter(None, [known.get(name), new.get(name)])]
        new[name] = next((each for each in same if each[1] == program.text), None) or (
            run.born(step, program, [number for number, _ in parents]),
            program.text,
        )
    return new


def _fitness_gain(run: list[Snapshot]) -> float:
    """Selection moves the median fitness toward the better end."""
    ends = [np.array(run[end].population.columns["fitness"]) for end in (0, -1)]
    first, last = (np.median(each[each == each]) if (each == each).any() else 0 for each in ends)
    return int(last > first) - int(last < first)


def _fitness(table: RuleTable) -> list[float]:
    """Read numbers, or DEAP's tuples of them. A program may have none."""
    cells = table.cells(table.place("fitness"))
    bare = [found[1] if (found := _FIRST_OF_A_TUPLE(cell)) else cell for cell in cells]
    if bare == cells and _NO_NUMBERS.isdisjoint(map(str.lower, cells)):
        return table.numbers(["fitness"])["fitness"]
    values = []
    for row, text in enumerate(bare):
        if text.lower() in _NO_NUMBERS:
            values.append(float(text) if text.lower().endswith("inf") else math.nan)
        elif (value := number_in(text)) is None:
            raise table.error(row, f"the fitness must be a number, not '{cells[row]}'")
        else:
            values.append(value)
    return values


def _id(text: str) -> str:
    """A column with gaps turns 7 into 7.0."""
    return text.removesuffix(".0")

"""Settle what imported programs were to solve: their inputs, and a target or data."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bbanalysis.importers.inputs import lone_bounds, settle_inputs
from bbanalysis.importers.population_file import PopulationError, PopulationFile, SeenInput
from bbanalysis.importers.program_text import Translator
from bbanalysis.importers.rule_table import Cells, number_in
from bbanalysis.programs.data import Data
from bbanalysis.programs.translation import condition_text, is_boolean, truth_inputs
from bbanalysis.programs.trees import Node, Reader, input_name
from bbanalysis.spaces.term_space import TermSpace, sample
from xcsgp.data.column import Mark
from xcsgp.errors import ConditionError, DomainError, did_you_mean
from xcsgp.language import InputRange, parse, parse_ranges, to_text
from xcsgp.language.domain import GivenRanges
from xcsgp.language.polynomials import TooLarge
from xcsgp.language.syntax import natural_order

ASSUMED_RANGE = Fraction(-2), Fraction(2)
MOST_ROWS, FEWEST_ROWS = 2000, 8

_IS_NUMBERED = re.compile("X[0-9]+").fullmatch


class Table(NamedTuple):
    names: list[str]
    inputs: Any
    labels: Any
    label: str = "y"


class Settled(NamedTuple):
    inputs: tuple[InputRange, ...]
    target: str | None
    data: Data | None
    assumed: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Problem:
    target: str | None
    table: Table | None
    domain: GivenRanges
    order: Sequence[str] = ()
    """The tool's names for the inputs, in the order of the data's columns."""

    def settle(self, translator: Translator, are_conditions: bool) -> Settled:
        names = {*map(input_name, self.order), *translator.reader.inputs}
        ranges = {
            name and input_name(name): ends for name, ends in parse_ranges(self.domain).items()
        }
        goal = self._goal(translator, are_conditions)
        if are_conditions:
            return self._of_conditions(sorted(names, key=natural_order), ranges, goal, translator)
        for name in {*filter(None, ranges), *(goal.inputs if goal else ())} - names:
            # A name that no program uses is an input all the same, unless it looks like a slip.
            is_numbered = _IS_NUMBERED(name) and any(map(_IS_NUMBERED, names))
            if not (is_numbered or (self.table and name in self.table.names)):
                known = ", ".join(sorted(names, key=natural_order)[:20])
                hint = did_you_mean(name, names) or f" The programs have {known}."
                raise DomainError(f"unknown input '{name}'.{hint}")
            names.add(name)
        target, data, notes, assumed = goal.text if goal else None, None, list[str](), list[str]()
        if self.table:
            data, notes = self._data(self.table, names)
            inputs = tuple(InputRange.between(name, *ASSUMED_RANGE) for name in data.columns)
        else:
            given = {
                n: ranges.get(n, ranges.get(None))
                for n in sorted(names or {"X0"}, key=natural_order)
            }
            inputs = tuple(InputRange.between(n, *(r or ASSUMED_RANGE)) for n, r in given.items())
            if assumed := [name for name, ends in given.items() if not ends]:
                notes = ["Terms are told apart on points from -2 to 2 (--domain changes that)."]
        if target:
            try:
                space = TermSpace(data.columns if data else sample(inputs, target), target)
            except TooLarge as limit:
                raise PopulationError(f"the target cannot be expanded: {limit}") from None
            if not space.wanted:
                raise PopulationError(f"the target {target} is 0, and has no terms")
            notes.append(f"The target's terms: {', '.join(term.text for term in space.wanted)}.")
        return Settled(inputs, target, data, assumed, notes)

    def _goal(self, translator: Translator, are_conditions: bool) -> Node | None:
        if self.target is None:
            return None
        text = str(self.target)
        with suppress(ConditionError):
            text = to_text(parse(text))  # conditions have spellings of their own
        try:
            reader = Reader(translator.reader.primitives)
            goal = reader.read(text)
        except (ConditionError, TooLarge) as error:
            raise PopulationError(f"the target: {error}") from None
        for (name, arity), meaning in reader.met.items():
            if not meaning and (name, arity) not in translator.reader.met:
                raise PopulationError(f"the target has {name}(...), which no program has")
        if is_boolean(goal) not in (None, are_conditions) and not (
            is_boolean(goal) and False not in translator.kinds
        ):
            kinds = ["arithmetic", "Boolean"][:: 1 if is_boolean(goal) else -1]
            raise PopulationError(f"the programs are {kinds[0]}, but the target is {kinds[1]}")
        return goal

    def _of_conditions(
        self, names: list[str], ranges: dict[Any, Any], goal: Node | None, translator: Translator
    ) -> Settled:
        if self.table:
            raise PopulationError("data cannot judge Boolean programs; give a target")
        try:
            target = condition_text(goal) if goal else None
        except TooLarge as limit:
            raise PopulationError(f"the target: {limit}") from None
        truths = translator.truths | (truth_inputs(goal) if goal else set())
        seen = {name: SeenInput([0, 1] * (name in truths)) for name in names}
        seen |= {name: SeenInput([0, 1]) for name in sorted(truths - seen.keys())}
        for test in translator.tests.values():
            with suppress(TooLarge):
                for name, bound in lone_bounds(parse(condition_text(test))):
                    seen[name].bounds.add(bound)
        specs = [
            str(InputRange.between(name, *ends))
            for name in seen
            if (ends := ranges.get(name, (0, 1) if name in truths else ranges.get(None)))
        ]
        population = PopulationFile("", {}, seen)
        domain, notes, assumed = settle_inputs(
            [population], specs, parse(target) if target else None
        )
        return Settled(domain.inputs, target, None, assumed, notes)

    def _data(self, table: Table, used: set[str]) -> tuple[Data, list[str]]:
        names, width, notes = table.names, table.inputs.shape[1], []
        if not used <= set(names):
            names = list(map(input_name, self.order)) or [f"X{k}" for k in range(width)]
            if len(names) != width:
                raise PopulationError(f"the data has {width} inputs, and the programs {len(names)}")
            if lacking := sorted(used - set(names), key=natural_order):
                hint = did_you_mean(lacking[0], table.names)
                raise PopulationError(f"the data has no column for the input '{lacking[0]}'.{hint}")
            pairs = [f"{ours} is {its}" for ours, its in zip(names, table.names, strict=False)]
            notes += [f"The data's columns are taken in order: {', '.join(pairs[:20])}."] * bool(
                pairs
            )
        rows = np.flatnonzero(np.isfinite(table.inputs).all(axis=1) & np.isfinite(table.labels))
        if len(rows) < FEWEST_ROWS or not np.ptp(table.labels[rows]):
            raise PopulationError(f"the data needs {FEWEST_ROWS} whole rows, whose labels differ")
        rows = np.sort(np.random.default_rng(0).permutation(rows)[:MOST_ROWS])
        kept = f"{len(rows):,} of the data's {len(table.labels):,} rows"
        notes.append(f"The label is {table.label}. The folder keeps {kept}.")
        return Data(dict(zip(names, table.inputs[rows].T, strict=True)), table.labels[rows]), notes


def read_data(data: Any, label: str | None = None, decimal: Mark | None = None) -> Table | None:
    """Take a pair (X, y), or a file whose label is by default its last column."""
    if data is None:
        if label is not None:
            raise PopulationError("--label names a column of --data, so give that too")
        return None
    if isinstance(data, Path | str):
        cells = Cells(Path(data), decimal, None)
        places = [
            k
            for k in range(len(cells.keys))
            if any(number_in(c) is not None for c in cells.cells(k))
        ]
        keys, names = [cells.keys[k] for k in places], [cells.grid.names[k] for k in places]
        if len(keys) < 2:
            raise PopulationError(
                f"{data} needs a column of numbers for an input, and for the label"
            )
        if len(set(keys)) < len(keys):
            raise PopulationError(f"{data}: two columns have one name")
        if label is not None and label not in names:
            raise PopulationError(
                f"{data} has no column of numbers '{label}'.{did_you_mean(label, names)}"
            )
        numbers = np.array(list(cells.numbers(keys, gaps=True).values())).T
        place = names.index(label) if label else len(names) - 1
        label = names.pop(place)
        return Table(
            list(map(input_name, names)), np.delete(numbers, place, 1), numbers[:, place], label
        )
    try:
        X, y = data
        inputs, labels = np.asarray(X, float), np.asarray(y, float).ravel()
        inputs = inputs.reshape(len(inputs), -1)
    except (TypeError, ValueError):
        raise PopulationError("data must be a file, or a pair (X, y) of numbers") from None
    if len(inputs) != len(labels):
        raise PopulationError(f"X has {len(inputs):,} rows, and y has {len(labels):,}")
    return Table([input_name(str(name)) for name in getattr(X, "columns", ())], inputs, labels)

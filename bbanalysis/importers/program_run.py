"""Write one run of programs, a generation at a time, with its births."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bbanalysis.importers.population_file import PopulationError
from bbanalysis.importers.program_problem import Settled
from bbanalysis.importers.program_text import Program, Translator
from xcsgp import __version__
from xcsgp.rundir import SNAPSHOT_COLUMNS, RunInfo, RunWriter
from xcsgp.rundir.lineage import BIRTH, COVERING, CROSSOVER, MUTATION, NOBODY, Births, join_texts
from xcsgp.rundir.schema import LATER_LINEAGE, LINEAGE_FILE


def check_best(best: str | None) -> str | None:
    if best not in (None, "lowest", "highest"):
        raise PopulationError(f"the best fitness is the 'lowest' or the 'highest', not {best!r}")
    return best


def describe(
    origin: str, settled: Settled, translator: Translator, best: str | None, **settings: Any
) -> RunInfo:
    """`best` is the "lowest" or the "highest" fitness, or None if there is no fitness."""
    kept = "condition", "action", "numerosity", *["fitness"] * bool(best)
    settings = {
        "arithmetic": not translator.are_conditions,
        "has_data": settled.data is not None,
        "best": best,
        "assumed": settled.assumed,
        "opaque": translator.opaque,
        "ancestors_only": False,
        "rescaled": False,
    } | settings
    return RunInfo(
        seed=0,
        representation="tree",
        population="programs",
        inputs=settled.inputs,
        target=settled.target,
        actions=1,
        payoffs=(),
        settings=settings,
        versions={"xcsgp": __version__},
        origin=origin,
        missing_columns=tuple(name for name in SNAPSHOT_COLUMNS if name not in kept),
    )


class ProgramRun:
    def __init__(
        self, folder: Path, info: RunInfo, settled: Settled, translator: Translator
    ) -> None:
        self.writer, self.translator = RunWriter(folder, info), translator
        if settled.data:
            settled.data.save(self.writer.path)
        self._born = 0
        self._births: list[tuple[Any, ...]] = []
        self._texts: list[str] = []

    def stranger(self) -> int:
        """Give an id to a parent of which there is no record."""
        self._born += 1
        return self._born - 1

    def born(self, step: int, program: Program, parents: Sequence[int]) -> int:
        """Note a birth, and return its id. Two parents were crossed, and one was mutated."""
        number = self.stranger()
        if (text := self._text(program)) is not None:
            maker = (COVERING, MUTATION, CROSSOVER)[min(len(parents), 2)]
            parent, mate = [*parents, NOBODY, NOBODY][:2]
            self._births.append((number, step, parent, mate, 0, maker, False, False, 0))
            self._texts.append(text)
        return number

    def write(
        self,
        step: int,
        programs: Sequence[Program],
        fitness: Sequence[float],
        copies: Sequence[int],
    ) -> None:
        """Save a generation, and the births since the last one. Programs keep their order."""
        texts = list(map(self._text, programs))
        columns: dict[str, Sequence[Any]] = {
            "condition": texts,
            "action": [0] * len(texts),
            "fitness": list(map(float, fitness)),
            "numerosity": copies,
            "size": [each.size for each in programs],
        }
        if None in texts:
            rows = [row for row, text in enumerate(texts) if text is not None]
            columns = {name: [cells[row] for row in rows] for name, cells in columns.items()}
        if self._born:
            path = self.writer.path / LINEAGE_FILE
            path = path.with_name(LATER_LINEAGE.format(f"{step:013d}")) if path.exists() else path
            records, offspring = np.array(self._births, BIRTH), np.empty(0, np.int64)
            Births(records, join_texts(self._texts), offspring, self._born, step).save(path)
            self._births, self._texts = [], []
        if columns["action"]:
            self.writer.write_snapshot(step, columns)

    def _text(self, program: Program) -> str | None:
        is_arithmetic = self.writer.info.settings["arithmetic"]
        return program.text if is_arithmetic else self.translator.condition(program)

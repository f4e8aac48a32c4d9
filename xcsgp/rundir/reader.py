"""Read run folders, and say which file is damaged when one is."""

from __future__ import annotations

import gzip
import io
import itertools
import json
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from isal import igzip, isal_zlib
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from xcsgp import __version__
from xcsgp.errors import RunFolderError
from xcsgp.rundir import schema
from xcsgp.rundir.answers import Answers
from xcsgp.rundir.archives import load_arrays
from xcsgp.rundir.findings import Findings
from xcsgp.rundir.lineage import Births
from xcsgp.rundir.observed import Observed
from xcsgp.rundir.score import Score

if TYPE_CHECKING:
    import pandas as pd

MAX_SNAPSHOT_BYTES = 500_000_000
_BEST_RATIO = 1100  # that gzip can reach

M = TypeVar("M", bound=BaseModel)
Ending = TypeVar("Ending", Score, Findings)

_DTYPES: dict[type, type] = {str: object, int: np.int64, float: np.float64}


@dataclass(frozen=True)
class Run:
    """One seed's folder."""

    path: Path
    info: schema.RunInfo

    @classmethod
    def open(cls, path: Path | str) -> Run:
        """Open one run's folder, such as `runs/study/seed-000`."""
        run = cls(Path(path), read_versioned(Path(path) / schema.RUN_FILE, schema.RunInfo))
        if run.info.stages:  # one that is under way may not have reached all that are planned
            with suppress(RunFolderError):
                return cls(run.path, run.info.until(run.steps()[-1]))
        return run

    @property
    def seed(self) -> int:
        return self.info.seed

    @property
    def is_of_another_release(self) -> bool:
        """Whether this release might learn something else from its seed."""
        theirs = self.info.versions.get("xcsgp"), self.info.format_version
        return theirs != (__version__, schema.FORMAT_VERSION)

    @property
    def has_answers(self) -> bool:
        """Whether the folder says which action is right at a point."""
        if self.info.environment:
            return bool(self.info.payoffs)
        saved = self.answers_path.exists()
        return self.info.target is not None or self.info.table is not None or saved

    @property
    def answers_path(self) -> Path:
        """Where the answers of a user's own problem are kept, as they were in its last stage."""
        return self.path / schema.answers_name(self.info.last_change)

    def saved_answers(self) -> Answers | None:
        """Read the answers that a run keeps of a user's own problem."""
        path = self.answers_path
        return Answers.load(path, self.info) if path.exists() else None

    def observed(self) -> Observed:
        """Read the observations that a multi-step run keeps."""
        return Observed.load(self.path / schema.OBSERVED_FILE, self.info)

    def episode(self) -> NDArray[np.float64] | None:
        """Read what the rules saw in the first episode of their last test, if that was kept."""
        if not (path := self.path / schema.EPISODE_FILE).exists():
            return None
        seen = load_arrays(path).get("observations", np.empty(0))
        if seen.shape[1:] != (len(self.info.sensors),) or not np.isfinite(seen).all():
            raise RunFolderError(f"damaged {path}: it does not fit the run's inputs")
        return seen

    def score(self) -> Score | None:
        """Read how right the last population is, if the run has ended and its release said."""
        return self._of_the_end(schema.SCORE_FILE, Score)

    def findings(self) -> Findings | None:
        """Read what the learner had inferred when the run ended, if it infers anything."""
        return self._of_the_end(schema.FINDINGS_FILE, Findings)

    def _of_the_end(self, name: str, kind: type[Ending]) -> Ending | None:
        """A run that was extended may still have the file of its earlier end."""
        path = self.path / name
        found = read_versioned(path, kind) if path.exists() and path.stat().st_size else None
        return found if found and found.step == self.steps()[-1] else None

    def births(self) -> Births | None:
        """Read the run's lineage, if it was recorded."""
        path = self.path / schema.LINEAGE_FILE
        if not path.exists():
            return None
        later = sorted(self.path.glob(schema.LATER_LINEAGE.format("[0-9]*")))
        return Births.joined(list(map(Births.load, [path, *later])))

    def steps(self) -> list[int]:
        """List the steps that have a snapshot, in order. It is an error if there are none."""
        folder = self.path / schema.SNAPSHOT_FOLDER
        steps = []
        for path in folder.glob(f"[0-9]*{schema.SNAPSHOT_SUFFIX}"):
            stem = path.name.removesuffix(schema.SNAPSHOT_SUFFIX)
            if not stem.isdecimal() or path.name != schema.snapshot_name(int(stem)):
                raise RunFolderError(
                    f"{path}: a snapshot is named by its step, as in {schema.snapshot_name(1000)}"
                )
            steps.append(int(stem))
        if not steps:
            raise RunFolderError(f"{folder} holds no snapshots")
        return sorted(steps)

    def snapshot_path(self, step: int) -> Path:
        return self.path / schema.SNAPSHOT_FOLDER / schema.snapshot_name(step)

    def snapshot(self, step: int | None = None) -> pd.DataFrame:
        """Read the population at one step, by default the last: a row per macroclassifier."""
        import pandas as pd

        return pd.DataFrame(self.snapshot_arrays(self.steps()[-1] if step is None else step))

    def snapshot_arrays(self, step: int) -> dict[str, NDArray]:
        """Read a snapshot as an array per column, which is quicker than a data frame."""
        path = self.snapshot_path(step)
        table = _read_table(path, self.info.snapshot_columns, "snapshot")
        actions = table["action"]
        faults = {
            "numerosity is below 1": table["numerosity"] < 1,
            "the action is unknown": (actions < 0) | (actions >= self.info.actions),
        }
        for cause, rows in faults.items():
            if rows.any():
                raise RunFolderError(
                    f"damaged snapshot {path}: {cause} in row {np.argmax(rows) + 1}"
                )
        return table

    def metrics(self) -> pd.DataFrame:
        """Read the learning curve: a row per measurement."""
        import pandas as pd

        return pd.DataFrame(self.metric_arrays())

    def metric_arrays(self) -> dict[str, NDArray]:
        path = self.path / schema.METRICS_FILE
        return _read_table(path, self.info.metric_columns, "metrics file")


def find_runs(folder: Path | str) -> list[Run]:
    """Open the runs in a folder, in order of seed. The folder may also be one seed's own."""
    folder = Path(folder)
    if not folder.is_dir():
        raise RunFolderError(
            f"{folder} is not a folder" if folder.exists() else f"{folder} does not exist"
        )
    if (folder / schema.RUN_FILE).exists():
        return [Run.open(folder)]
    runs = [Run.open(path) for path in sorted(folder.glob("seed-*")) if path.is_dir()]
    if not runs:
        inner = min(folder.glob(f"*/seed-*/{schema.RUN_FILE}"), default=None)
        hint = f"; did you mean {inner.parent.parent}?" if inner else ""
        raise RunFolderError(f"{folder} holds no runs and no snapshots (no seed-* folder){hint}")
    runs.sort(key=lambda run: run.seed)
    for first, second in itertools.pairwise(runs):
        if first.seed == second.seed:
            raise RunFolderError(f"{first.path} and {second.path} have the same seed")
    return runs


def read_versioned(path: Path, kind: type[M]) -> M:
    """Read and check a JSON file that has a format version."""
    try:
        fields = json.loads(path.read_bytes())
    except OSError as error:
        raise RunFolderError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise RunFolderError(f"damaged {path}: {error}") from None
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if not isinstance(version, int):
        raise RunFolderError(f"damaged {path}: it has no format_version")
    if version > schema.FORMAT_VERSION:
        raise RunFolderError(
            f"{path} has format version {version}, and this xcsgp reads up to "
            f"{schema.FORMAT_VERSION}; upgrade xcsgp"
        )
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise RunFolderError(f"damaged {path}: {place}: {fault['msg']}") from None


def unpack(path: Path) -> bytes:
    """Decompress a snapshot. One that could be too large is first measured, piece by piece."""
    if path.stat().st_size * _BEST_RATIO > MAX_SNAPSHOT_BYTES:
        with gzip.open(path) as file:
            if file.seek(MAX_SNAPSHOT_BYTES + 1) > MAX_SNAPSHOT_BYTES:
                raise ValueError(
                    f"it unpacks to more than the limit of {MAX_SNAPSHOT_BYTES:,} bytes"
                )
    try:
        return igzip.decompress(path.read_bytes())  # twice as quick as gzip
    except isal_zlib.error as error:  # type: ignore[misc]
        raise zlib.error(error) from None


def _read_table(path: Path, columns: Mapping[str, type], kind: str) -> dict[str, NDArray]:
    try:
        text = (unpack(path) if path.suffix == ".gz" else path.read_bytes()).decode("utf-8-sig")
        header, _, body = text.partition("\n")
        names = header.strip().split(",")
        if missing := [name for name in columns if name not in [*names, "balanced_accuracy"]]:
            raise ValueError(f"it has no column '{missing[0]}'")
        layout = np.dtype([(name, _DTYPES[columns.get(name, str)]) for name in names])
        rows = np.empty(0, layout)
        if body.strip():
            rows = np.loadtxt(
                io.StringIO(body), layout, comments=None, delimiter=",", quotechar='"', ndmin=1
            )
    except FileNotFoundError:
        raise RunFolderError(f"the {kind} {path} does not exist") from None
    except (OSError, EOFError, ValueError, OverflowError, zlib.error) as error:
        cause = str(error).partition("; use `usecols`")[0]
        raise RunFolderError(f"damaged {kind} {path}: {cause}") from None
    return {name: rows[name].copy() for name in names}

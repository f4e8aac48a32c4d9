"""Write run folders. A file appears whole or not at all, and no run is overwritten."""

import gzip
import itertools
import shutil
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from isal import igzip

from xcsgp.data.csv_writer import csv_text
from xcsgp.errors import RunFolderError
from xcsgp.rundir import schema
from xcsgp.rundir.answers import Answers
from xcsgp.rundir.atomic import make_folder, put_in_place, write_atomically
from xcsgp.rundir.findings import Findings
from xcsgp.rundir.observed import Observed
from xcsgp.rundir.reader import unpack
from xcsgp.rundir.score import Score
from xcsgp.rundir.values import Values

DEFAULT_PARENT = Path("runs")


def claim_folder(out: Path | str | None, name: str) -> Path:
    """Make the folder for new runs: `out`, or else the first free of runs/name, runs/name-2, ..."""
    if out is not None:
        out = Path(out)
        if out.exists() and not out.is_dir():
            raise RunFolderError(f"{out} is a file; name a new folder")
        marks = [schema.PLAN_FILE, *(above + schema.RUN_FILE for above in ("", "*/", "*/seed-*/"))]
        if any(any(out.glob(mark)) for mark in marks):
            raise RunFolderError(
                f"{out} already holds runs, which are never overwritten; name a new folder, "
                "or go on with `xcsgp resume`"
            )
        ours = schema.ROWS_FILE, schema.FIT_FILE, "seed-[0-9]*", "*/seed-[0-9]*"
        if taken := next((path for pattern in ours for path in out.glob(pattern)), None):
            raise RunFolderError(
                f"{taken} is in the way, and is never overwritten; name a new folder"
            )
        make_folder(out)
        return out
    make_folder(DEFAULT_PARENT)
    for attempt in itertools.count(1):
        folder = DEFAULT_PARENT / (name if attempt == 1 else f"{name}-{attempt}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def output_folder(out: Path | str | None, name: str) -> Path:
    """Choose the folder for figures and tables, which unlike runs can be made again."""
    return claim_folder(None, name) if out is None else Path(out)


class RunWriter:
    """Creates one seed's folder, and adds to it."""

    def __init__(
        self,
        parent: Path,
        info: schema.RunInfo,
        reopen: bool = False,
        answers: Answers | Observed | Values | None = None,
    ) -> None:
        self.info, self.columns = info, info.snapshot_columns
        self.path = parent / schema.seed_folder_name(info.seed)
        self.snapshots = self.path / schema.SNAPSHOT_FOLDER
        self.is_new = not self.path.exists()
        if not (self.is_new or reopen):
            raise RunFolderError(f"{self.path} already exists, and is never overwritten")
        if self.is_new:  # a reader never meets the folder without its run.json
            partial = parent / f".{self.path.name}.partial"
            shutil.rmtree(partial, ignore_errors=True)
            make_folder(partial / schema.SNAPSHOT_FOLDER)
            self._write_info(partial)
            if answers is not None:
                name = schema.OBSERVED_FILE if info.environment else schema.ANSWERS_FILE
                answers.save(partial / (name if info.function is None else schema.VALUES_FILE))
            put_in_place(partial, self.path)

    def take_over(self) -> None:
        """Clear away what a killed writer left, and record the run's present length."""
        self.snapshots.mkdir(exist_ok=True)
        for leftover in self.path.rglob(".*.partial"):
            leftover.unlink()
        self._write_info(self.path)

    def amend(self, fields: Mapping[str, Any]) -> None:
        """Record what has come to describe the run by its end."""
        self.info = self.info.model_copy(update=fields)
        self._write_info(self.path)

    def steps(self) -> list[int]:
        return saved_steps(self.path)

    def has_snapshot(self, step: int) -> bool:
        return self._saved(step) is not None

    def write_snapshot(self, step: int, columns: Mapping[str, Sequence[Any]]) -> None:
        """Save a population. If that step's is already saved and whole, it must be the same."""
        text = snapshot_text(self.columns, columns)
        path = self.snapshots / schema.snapshot_name(step)
        saved = None if self.is_new else self._saved(step)
        if saved is None:
            # Without a time in the header, equal populations are equal files.
            write_atomically(path, igzip.compress(text, compresslevel=2, mtime=0))
        elif saved != text:
            raise RunFolderError(
                f"{path} is not what the run's seed and settings now give, and is left as it is; "
                "it was edited, or made from another function or with another numpy or numba"
            )

    def set_aside(self, step: int) -> None:
        """Move away a snapshot that was taken only because the run once ended there."""
        folder, name = self.path / schema.SET_ASIDE_FOLDER, schema.snapshot_name(step)
        make_folder(folder)
        put_in_place(self.snapshots / name, folder / name)

    def _saved(self, step: int) -> bytes | None:
        return saved_snapshot(self.snapshots / schema.snapshot_name(step))

    def _write_info(self, folder: Path) -> None:
        write_atomically(folder / schema.RUN_FILE, self.info.model_dump_json(indent=2) + "\n")

    def write_score(self, score: Score) -> None:
        write_atomically(self.path / schema.SCORE_FILE, score.model_dump_json(indent=2) + "\n")

    def write_findings(self, findings: Findings | None) -> None:
        if findings:
            text = findings.model_dump_json(indent=2) + "\n"
            write_atomically(self.path / schema.FINDINGS_FILE, text)

    def write_metrics(self, rows: Iterable[Sequence[Any]]) -> None:
        columns = list(zip(*rows, strict=True))
        text = csv_text(list(self.info.metric_columns)[: len(columns) or None], columns)
        write_atomically(self.path / schema.METRICS_FILE, text)


def saved_steps(run: Path) -> list[int]:
    names = (path.name for path in run.glob(f"{schema.SNAPSHOT_FOLDER}/{'[0-9]' * 9}*"))
    stems = (name.removesuffix(schema.SNAPSHOT_SUFFIX) for name in names)
    return sorted(int(stem) for stem in stems if stem.isdecimal())


def saved_snapshot(path: Path) -> bytes | None:
    """Return a snapshot's text, or None unless it is there and whole."""
    try:
        return unpack(path) or None
    except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error):
        return None


def snapshot_text(names: Iterable[str], columns: Mapping[str, Sequence[Any]]) -> bytes:
    return csv_text(names, [list(columns[name]) for name in names], verbatim=True).encode()

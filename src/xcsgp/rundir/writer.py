"""Write run folders. A file appears whole or not at all, and no run is overwritten."""

import gzip
import itertools
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from xcsgp.errors import RunFolderError
from xcsgp.rundir import schema
from xcsgp.rundir.reader import unpack

DEFAULT_PARENT = Path("runs")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write to, which takes the place of `path` if all goes well."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str) -> None:
    with atomic_path(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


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
        out.mkdir(parents=True, exist_ok=True)
        return out
    DEFAULT_PARENT.mkdir(exist_ok=True)
    for attempt in itertools.count(1):
        folder = DEFAULT_PARENT / (name if attempt == 1 else f"{name}-{attempt}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def output_folder(out: Path | str | None, name: str) -> Path:
    """Make the folder for figures and tables, which unlike runs can be made again."""
    if out is None:
        return claim_folder(None, name)
    Path(out).mkdir(parents=True, exist_ok=True)
    return Path(out)


class RunWriter:
    """Creates one seed's folder, and adds to it."""

    def __init__(self, parent: Path, info: schema.RunInfo, reopen: bool = False) -> None:
        self.info, self.columns = info, info.snapshot_columns
        self.path = parent / schema.seed_folder_name(info.seed)
        self.snapshots = self.path / schema.SNAPSHOT_FOLDER
        self.is_new = not self.path.exists()
        if not (self.is_new or reopen):
            raise RunFolderError(f"{self.path} already exists, and is never overwritten")
        if self.is_new:  # a reader never meets the folder without its run.json
            partial = parent / f".{self.path.name}.partial"
            shutil.rmtree(partial, ignore_errors=True)
            (partial / schema.SNAPSHOT_FOLDER).mkdir(parents=True)
            self._write_info(partial)
            partial.rename(self.path)

    def take_over(self) -> None:
        """Clear away what a killed writer left, and record the run's present length."""
        self.snapshots.mkdir(exist_ok=True)
        for leftover in self.path.rglob(".*.partial"):
            leftover.unlink()
        self._write_info(self.path)

    def steps(self) -> list[int]:
        names = (path.name for path in self.snapshots.glob("[0-9]" * 9 + "*"))
        stems = (name.removesuffix(schema.SNAPSHOT_SUFFIX) for name in names)
        return sorted(int(stem) for stem in stems if stem.isdecimal())

    def has_snapshot(self, step: int) -> bool:
        return self._saved(step) is not None

    def write_snapshot(self, step: int, columns: Mapping[str, Sequence[Any]]) -> None:
        """Save a population. If that step's is already saved and whole, it must be the same."""
        text = _csv(self.columns, [list(columns[name]) for name in self.columns])
        path = self.snapshots / schema.snapshot_name(step)
        saved = None if self.is_new else self._saved(step)
        if saved is None:
            # Without a time in the header, equal populations are equal files.
            write_atomically(path, gzip.compress(text, compresslevel=1, mtime=0))
        elif saved != text:
            raise RunFolderError(
                f"{path} is not what the run's seed and settings now give, and is left as it is; "
                "it was edited, or made by another version or from another function"
            )

    def set_aside(self, step: int) -> None:
        """Move away a snapshot that was taken only because the run once ended there."""
        folder, name = self.path / schema.SET_ASIDE_FOLDER, schema.snapshot_name(step)
        folder.mkdir(exist_ok=True)
        (self.snapshots / name).replace(folder / name)

    def _saved(self, step: int) -> bytes | None:
        try:
            return unpack(self.snapshots / schema.snapshot_name(step)) or None
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error):
            return None

    def _write_info(self, folder: Path) -> None:
        write_atomically(folder / schema.RUN_FILE, self.info.model_dump_json(indent=2) + "\n")

    def write_metrics(self, rows: Iterable[Sequence[Any]]) -> None:
        write_atomically(
            self.path / schema.METRICS_FILE, _csv(schema.METRIC_COLUMNS, zip(*rows, strict=True))
        )


def _csv(header: Iterable[str], columns: Iterable[Sequence[Any]]) -> bytes:
    """Print columns. Going a column at a time takes half as long as the csv module does."""
    cells = [
        list(map(_quoted, column)) if column and isinstance(column[0], str) else map(str, column)
        for column in columns
    ]
    return "\n".join([",".join(header), *map(",".join, zip(*cells, strict=True)), ""]).encode()


def _quoted(text: str) -> str:
    plain = "`" not in text and '"' not in text  # only names and words hold commas or line breaks
    return text if plain else '"' + text.replace('"', '""') + '"'

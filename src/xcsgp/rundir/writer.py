"""Write run folders. A file appears whole or not at all, and no run is overwritten."""

import csv
import gzip
import io
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from xcsgp.errors import RunFolderError
from xcsgp.rundir import schema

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
        if any(any(out.glob(f"{above}{schema.RUN_FILE}")) for above in ("", "*/", "*/seed-*/")):
            raise RunFolderError(
                f"{out} already holds runs, which are never overwritten; name a new folder"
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


class RunWriter:
    """Creates one seed's folder, and adds to it."""

    def __init__(self, parent: Path, info: schema.RunInfo) -> None:
        self.columns = info.snapshot_columns
        self.path = parent / schema.seed_folder_name(info.seed)
        try:
            self.path.mkdir()
        except FileExistsError:
            raise RunFolderError(f"{self.path} already exists, and is never overwritten") from None
        (self.path / schema.SNAPSHOT_FOLDER).mkdir()
        write_atomically(self.path / schema.RUN_FILE, info.model_dump_json(indent=2) + "\n")

    def write_snapshot(self, step: int, columns: Mapping[str, Sequence[Any]]) -> None:
        rows = zip(*(columns[name] for name in self.columns), strict=True)
        # Without a time in the header, equal populations are equal files.
        packed = gzip.compress(_csv(self.columns, rows), compresslevel=1, mtime=0)
        write_atomically(self.path / schema.SNAPSHOT_FOLDER / schema.snapshot_name(step), packed)

    def write_metrics(self, rows: Iterable[Sequence[Any]]) -> None:
        write_atomically(self.path / schema.METRICS_FILE, _csv(schema.METRIC_COLUMNS, rows))


def _csv(header: Iterable[str], rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(rows)
    return text.getvalue().encode()

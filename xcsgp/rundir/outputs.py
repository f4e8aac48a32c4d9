"""Figures, tables and reports: files that can be made again, in a folder that may hold others."""

import json
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from xcsgp.errors import RunFolderError
from xcsgp.rundir.atomic import make_folder, put_in_place, write_atomically
from xcsgp.rundir.locks import locked


class Output:
    """One command's files in a folder. A hidden list of checksums tells them from the user's."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, name
        self.list_file = folder / f".{name}.files"

    def check_free(self, names: Iterable[str]) -> None:
        """Refuse if any of these files is there, and is not as this command left it."""
        listed = self._load_list()
        for name in names:
            path = self.folder / name
            if (path.exists() or path.is_symlink()) and not self._is_ours(name, listed):
                cause = "was changed after it was written" if name in listed else "is in the way"
                raise RunFolderError(
                    f"{path} {cause}, and is never overwritten; move it, or name another folder"
                )

    def holds(self, names: Iterable[str]) -> bool:
        """Tell whether all these files are there, as this command left them."""
        listed = self._load_list()
        return all(self._is_ours(name, listed) for name in names)

    @contextmanager
    def drafting(self, keep_others: bool = False) -> Iterator[Path]:
        """Yield a hidden folder to write in. If all goes well, its files replace the old ones.

        An old file that has no successor is removed, unless `keep_others` is set.
        """
        make_folder(self.folder)
        drafts = self.folder.resolve() / f".{self.name}.partial"
        with locked(self.folder, name=f".{self.name}.lock"):
            shutil.rmtree(drafts, ignore_errors=True)  # what a killed command left
            drafts.mkdir()
            try:
                yield drafts
                self._publish(drafts, keep_others)
            finally:
                shutil.rmtree(drafts, ignore_errors=True)

    def _publish(self, drafts: Path, keep_others: bool) -> None:
        files = sorted(path for path in drafts.rglob("*") if path.is_file())
        new = {path.relative_to(drafts).as_posix(): [_checksum(path)] for path in files}
        self.check_free(new)
        old = self._load_list()
        # While both are listed, a kill leaves no file that could be taken for the user's.
        self._save_list({name: old.get(name, []) + new.get(name, []) for name in old | new})
        for name in new:
            make_folder((self.folder / name).parent)
            put_in_place(drafts / name, self.folder / name)
        new = old | new if keep_others else new
        for name in old.keys() - new.keys():
            if self._is_ours(name, old):
                (self.folder / name).unlink()
        self._save_list(new)

    def _is_ours(self, name: str, listed: dict[str, list[int]]) -> bool:
        path = self.folder / name
        inside = not Path(name).is_absolute() and ".." not in Path(name).parts
        return inside and name in listed and path.is_file() and _checksum(path) in listed[name]

    def _load_list(self) -> dict[str, list[int]]:
        try:
            return dict(json.loads(self.list_file.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _save_list(self, listed: dict[str, list[int]]) -> None:
        write_atomically(self.list_file, json.dumps(listed, indent=0, sort_keys=True))


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum

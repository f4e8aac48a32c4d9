"""Keep two commands from writing in one folder. A lock ends with its process, however that ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xcsgp.errors import RunFolderError

LOCK_FILE = ".lock"


@contextmanager
def locked(folder: Path, patience: float = 0, name: str = LOCK_FILE) -> Iterator[None]:
    """Hold a folder, after waiting for it for at most `patience` seconds."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / name, timeout=patience)
    try:
        lock.acquire()
    except Timeout:
        raise RunFolderError(f"{folder} is in use by another command") from None
    except OSError as error:
        raise RunFolderError(f"cannot write in {folder}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()

"""Keep compiled code on disk, and use it again only if it is current and whole."""

import functools
import hashlib
import types
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock, Timeout
from llvmlite import binding

_PACKAGE = Path(__file__).parents[1]
_LIST_KERNELS = "jit", "conditions", "search/kernels", "search/objectives"
_LEARNER_KERNELS = "jit", "conditions", "search/kernels", "engine", "learners/semantic"


class CachedFunction:
    """A function that numba compiles, with a checksum beside its cache files.

    numba trusts those files, and a damaged one ends in an obscure error or a crash.
    """

    def __init__(
        self, function: Callable[..., Any], kinds: tuple[type, ...], options: dict[str, Any]
    ) -> None:
        # numba names its cache files after the function and notices edits to that file alone. With
        # the digest in the name it cannot run stale code, and with the types in the name two
        # processes that compile at once never share an index.
        variant = types.FunctionType(function.__code__, function.__globals__)
        of_lists = function.__module__.startswith("xcsgp.search.")
        digest = _digest(_LIST_KERNELS if of_lists else _LEARNER_KERNELS)
        names = function.__name__, *(kind.__name__ for kind in kinds), digest
        variant.__qualname__ = self.name = "_".join(names)
        self.dispatcher = numba.njit(**options)(variant)
        self.folder: Path | None = None
        self.signatures = 0
        # Edits to a user's own type would go unseen, unless it comes as a variant.
        if all(kind.__module__.partition(".")[0] in ("xcsgp", "numpy") for kind in kinds):
            with suppress(RuntimeError, OSError):  # if no cache folder is writable
                self.dispatcher = numba.njit(cache=True, **options)(variant)
                self.folder = Path(self.dispatcher.stats.cache_path)

    def __call__(self, *arguments: Any) -> Any:
        if not self.signatures:
            self.load(arguments)
        result = self.dispatcher(*arguments)
        if len(self.dispatcher.overloads) != self.signatures:
            self._vouch()
        return result

    def load(self, arguments: tuple[Any, ...], waits: bool = True) -> bool:
        """Load or compile it. While another process does so, wait or else return False."""
        if self.signatures:
            return True
        with ExitStack() as held:
            if self.folder is not None:
                try:
                    lock = FileLock(self.folder / f"lock.{self.name}")
                    held.enter_context(lock.acquire(poll_interval=0.005, blocking=waits))
                except Timeout:
                    return False
                except (OSError, NotImplementedError):  # without locks, each process compiles
                    pass
                with suppress(OSError):
                    self._discard_if_damaged()
            self.dispatcher.compile(tuple(map(self.dispatcher.typeof_pyval, arguments)))
            self._vouch()
        return True

    def _vouch(self) -> None:
        self.signatures = len(self.dispatcher.overloads)
        if self.folder is not None and self.dispatcher.stats.cache_misses:
            with suppress(OSError):
                self._seal().touch()

    def _discard_if_damaged(self) -> None:
        if not self._seal().exists():
            for path in self._files("*"):
                path.unlink(missing_ok=True)

    def _seal(self) -> Path:
        """Name the empty file that vouches for the cache files as they now are."""
        assert self.folder is not None
        checksum = 0
        for path in self._files("*.nb[ic]"):
            checksum = zlib.crc32(path.name.encode() + path.read_bytes(), checksum)
        return self.folder / f"seal.{self.name}-{checksum:08x}"

    def _files(self, ending: str) -> list[Path]:
        assert self.folder is not None
        paths = self.folder.glob(f"*.{self.name}-{ending}")
        return sorted(path for path in paths if ".tmp." not in path.name)  # still being written


@functools.cache
def _digest(folders: tuple[str, ...]) -> str:
    """Sum up the kernels' sources, the compiler, and the CPU: a cluster's nodes share a disk."""
    sources = [path for name in folders for path in (_PACKAGE / name).rglob("*.py")]
    sources.append(_PACKAGE / "language" / "operators.py")  # it numbers the symbols
    config = numba.config
    build = (
        numba.__version__,
        config.BOUNDSCHECK,
        config.CPU_NAME or binding.get_host_cpu_name(),
        config.CPU_FEATURES or numba.core.codegen.get_host_cpu_features(),
    )
    digest = hashlib.sha256(repr(build).encode())
    for path in sorted(sources):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]

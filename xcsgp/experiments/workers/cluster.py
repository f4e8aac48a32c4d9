"""Workers on a Dask cluster. This process only ever connects to the scheduler that it is given."""

import secrets
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from xcsgp import __version__
from xcsgp.errors import ClusterError
from xcsgp.experiments.workers import TaskResult

CONNECT_SECONDS = 10


def check_version(address: str) -> None:
    """Wait for a first worker, and refuse if any lacks this version of xcsgp."""

    def version() -> str:  # local, so that it is sent whole to a worker that has no xcsgp
        try:
            from xcsgp import __version__ as theirs
        except ImportError:
            return "no xcsgp"
        return f"xcsgp {theirs}"

    with _connected(address) as client:
        if not client.nthreads():  # a batch system may queue the workers' jobs for hours
            print(f"Waiting for a worker to join {address}; Ctrl-C stops.", file=sys.stderr)
        while not client.nthreads():
            time.sleep(0.5)
        for worker, found in client.run(version).items():
            if found != f"xcsgp {__version__}":
                raise ClusterError(
                    f"the worker {worker} has {found}, and this is xcsgp {__version__}"
                )


def check_folder(address: str, folder: Path) -> None:
    probe = folder.absolute() / f".probe-{secrets.token_hex(8)}"
    probe.touch()
    try:
        with _connected(address) as client:
            blind = [worker for worker, seen in client.run(_sees, probe).items() if not seen]
    finally:
        probe.unlink()
    if blind:
        raise ClusterError(
            f"the worker {blind[0]} does not see {probe.parent}; "
            "use a folder on a shared file system"
        )


def attempt(
    address: str, function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]
) -> Iterator[TaskResult]:
    """Dask itself gives a dead worker's tasks to another."""
    with _connected(address) as client:
        from distributed import as_completed

        # Bound in a closure, the arguments are opaque to Dask, which would read tuples as tasks.
        calls = [lambda each=each: _checked(__version__, function, each) for each in arguments]
        tasks = {client.submit(call, pure=False): task for task, call in enumerate(calls)}
        for future in as_completed(tasks, loop=client.loop):
            try:
                outcome = TaskResult(tasks[future], future.result(), None)
            except Exception as error:
                outcome = TaskResult(tasks[future], None, error)
            yield outcome


def _checked(version: str, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    if version != __version__:  # the worker joined after the first check
        raise ClusterError(f"a worker has xcsgp {__version__}, and the command has {version}")
    return function(*arguments)


def _sees(path: Path) -> bool:
    return path.exists()


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise ClusterError(
            "--scheduler needs Dask: install xcsgp with its extra, as in `uv sync --extra dask`"
        ) from None
    if not address.strip():  # with no address, Dask would start a cluster and listen on ports
        raise ClusterError("the scheduler's address is empty")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(f"cannot reach a scheduler at {address}: {error}") from None
    with client:
        yield client

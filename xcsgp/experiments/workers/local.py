"""Worker processes on this machine. They are spawned, never forked, and open no port.

Each has an executor to itself, so that the death of one breaks no other's task.
"""

import atexit
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from xcsgp.errors import OUT_OF_MEMORY, WorkerDiedError
from xcsgp.experiments.workers import TaskResult
from xcsgp.experiments.workers.collector import without_cycle_collection
from xcsgp.interrupts import check_interrupt, collect_seldom

ATTEMPTS = 3
IDLE_SECONDS = 300
# Each worker has one core, so a numerical library's own threads would only get in the way.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# loky would take a worker's imports and memos for a leak, and start it afresh.
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
# This stops a new Python importing from the current folder, which may be a stranger's run folder.
_SAFE_PATH = "PYTHONSAFEPATH"

_idle: list[Any] = []  # executors, kept for their imports and loaded kernels


@atexit.register
def dismiss() -> None:
    while _idle:
        _idle.pop().shutdown(kill_workers=True)


def count_cores() -> int:
    from loky import cpu_count

    return int(cpu_count())


@contextmanager
def _starting_safely() -> Iterator[None]:
    """Set _SAFE_PATH for the resource trackers, which loky starts with this process's variables."""
    was_set = _SAFE_PATH in os.environ
    os.environ.setdefault(_SAFE_PATH, "1")
    try:
        yield
    finally:
        if not was_set:
            os.environ.pop(_SAFE_PATH, None)


@_starting_safely()
def start(count: int, module: str) -> None:
    """Have some workers import a module while this process gets on with other things."""
    _idle.extend(_new_executor() for _ in range(count - len(_idle)))
    for executor in _idle[-count:]:
        try:
            executor.submit(_import, module)
        except BrokenExecutor:
            _idle.remove(executor)


@contextmanager
def beside(function: Callable[..., Any], *arguments: Any) -> Iterator[None]:
    """Have a worker of its own help with what this process does. Its result is not needed."""
    with _starting_safely():
        (executor := _new_executor()).submit(function, *arguments)
    try:
        yield
    finally:
        executor.shutdown(kill_workers=True)


def attempt(
    count: int, function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]
) -> Iterator[TaskResult]:
    if count == 1:
        return (_call(task, function, each) for task, each in enumerate(arguments))
    return _attempt_in_processes(count, function, arguments)


def _attempt_in_processes(
    count: int, function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]
) -> Iterator[TaskResult]:
    waiting = [(task, 1) for task in reversed(range(len(arguments)))]
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    busy: dict[Any, tuple[Any, int, int]] = {}

    @_starting_safely()
    def hand_out() -> None:
        while waiting and len(busy) < count:
            executor, (task, tries) = _idle.pop() if _idle else _new_executor(), waiting[-1]
            try:
                future = executor.submit(function, *arguments[task])
            except BrokenExecutor:  # it died while idle
                continue
            busy[future] = executor, task, tries
            future.add_done_callback(finished.put)
            waiting.pop()

    try:
        hand_out()
        while busy:
            try:
                future = finished.get(timeout=0.2)  # on Windows, Ctrl-C cannot end an endless wait
            except queue.Empty:
                continue
            executor, task, tries = busy.pop(future)
            error = future.exception()
            if not isinstance(error, BrokenExecutor):
                _idle.append(executor)
            elif tries < ATTEMPTS:
                waiting.append((task, tries + 1))
                hand_out()
                continue
            else:
                error = WorkerDiedError(
                    f"its worker process died {ATTEMPTS} times, perhaps {OUT_OF_MEMORY}"
                )
            hand_out()
            yield TaskResult(task, None if error else future.result(), error)
    finally:
        for executor, _, _ in busy.values():
            executor.shutdown(kill_workers=True)


def _call(task: int, function: Callable[..., Any], arguments: tuple[Any, ...]) -> TaskResult:
    try:
        return TaskResult(task, function(*arguments), None)
    except Exception as error:
        check_interrupt()
        return TaskResult(task, None, error)


def _new_executor() -> Any:
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(
        1,
        timeout=IDLE_SECONDS,
        initializer=_follow,
        initargs=(os.getpid(),),
        env=_ONE_THREAD | _NO_RESTARTS | {_SAFE_PATH: "1"},
    )


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    atexit.register(_leave)
    collect_seldom()
    del os.environ[_SAFE_PATH]  # a script that the user's code starts may need its own folder

    def wait_for_parent() -> None:
        import psutil

        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                threading.Event().wait(0.2)
        finally:
            os._exit(1)

    threading.Thread(target=wait_for_parent, daemon=True).start()


def _leave() -> None:
    """Skip taking the modules apart, for which the command would wait half a second."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


@without_cycle_collection()
def _import(module: str) -> None:
    import_module(module)

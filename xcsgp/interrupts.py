"""Make Ctrl-C end as a KeyboardInterrupt, wherever it lands.

Inside a compiler's callback or a finalizer, Python drops the exception or turns it into another.
Inside an import it leaves the library broken for good, so there it waits for the import to end.
"""

import _thread
import gc
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from types import FrameType
from typing import Any

PATIENCE = 10.0  # seconds that an import may hold up Ctrl-C
_LOADERS = "_find_and_load", "install_registry"  # of a module, and of what numba can compile


@dataclass
class _Press:
    time: float
    waiting: bool = False


_presses: list[_Press] = []  # at most one


def check_interrupt() -> None:
    """Raise an interrupt that was put off, or dropped on its way."""
    if _presses:
        _presses[0].waiting = False
        raise KeyboardInterrupt


@contextmanager
def interruptible() -> Iterator[None]:
    """Guard a block or a function, unless the program handles the signal in its own way."""
    handler, hook = signal.getsignal(signal.SIGINT), sys.unraisablehook
    in_charge = (
        handler is signal.default_int_handler
        and threading.current_thread() is threading.main_thread()
    )
    outer_imports = _imports_under_way(sys._getframe())

    def on_signal(number: int, frame: FrameType | None) -> None:
        _presses[:] = _presses or [_Press(time.monotonic())]
        press = _presses[0]
        if _imports_under_way(frame) <= outer_imports or time.monotonic() > press.time + PATIENCE:
            check_interrupt()
        press.waiting = True
        _thread.start_new_thread(_press_again, (press,))

    def quiet_hook(event: Any) -> None:
        if not isinstance(event.exc_value, KeyboardInterrupt):
            hook(event)

    try:
        if in_charge:
            signal.signal(signal.SIGINT, on_signal)
            sys.unraisablehook = quiet_hook
        yield
        check_interrupt()
    except Exception:
        check_interrupt()
        raise
    finally:
        if in_charge:
            _presses.clear()
            sys.unraisablehook = hook
            signal.signal(signal.SIGINT, handler)


def run_command(module: str, name: str) -> None:
    """Start a module's command line, which is guarded from before its imports."""
    status: Any = 0
    collect_seldom()
    try:
        with interruptible():
            try:
                import_module(module).app(prog_name=name)
            except SystemExit as end:
                status = end.code
    except KeyboardInterrupt:
        if status != 130:
            print("Interrupted.", file=sys.stderr)
        status = 130
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # all that is left is to dismiss the workers
    gc.freeze()  # or leaving would scan every object once more
    sys.exit(status)


def collect_seldom() -> None:
    """In a process of our own, spare the scans that importing the libraries would set off."""
    gc.set_threshold(200_000)


def _imports_under_way(frame: FrameType | None) -> int:
    frames = traceback.walk_stack(frame) if frame else ()
    return sum(each.f_code.co_name in _LOADERS for each, _ in frames)


def _press_again(press: _Press) -> None:
    time.sleep(0.05)
    if press.waiting and press in _presses:
        _thread.interrupt_main()

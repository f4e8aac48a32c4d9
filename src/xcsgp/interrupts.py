"""Make Ctrl-C end as a KeyboardInterrupt, wherever it lands.

Inside an import, a compiler's callback or a finalizer, Python either drops the exception or turns
it into another.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

_pressed: list[int] = []


def check_interrupt() -> None:
    """Raise an interrupt that was dropped on its way."""
    if _pressed:
        raise KeyboardInterrupt


@contextmanager
def interruptible() -> Iterator[None]:
    """Guard a block or a function, unless the program handles the signal in its own way."""
    handler, hook = signal.getsignal(signal.SIGINT), sys.unraisablehook
    in_charge = (
        handler is signal.default_int_handler
        and threading.current_thread() is threading.main_thread()
    )

    def quiet_hook(event: Any) -> None:
        if not isinstance(event.exc_value, KeyboardInterrupt):
            hook(event)

    try:
        if in_charge:
            signal.signal(signal.SIGINT, _note_and_raise)
            sys.unraisablehook = quiet_hook
        yield
        check_interrupt()
    except Exception:
        check_interrupt()
        raise
    finally:
        if in_charge:
            _pressed.clear()
            sys.unraisablehook = hook
            signal.signal(signal.SIGINT, handler)


def run_command(module: str, name: str) -> None:
    """Start a module's command line, which is guarded from before its imports."""
    status: Any = 0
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
    sys.exit(status)


def _note_and_raise(number: int, frame: Any) -> None:
    _pressed.append(number)
    raise KeyboardInterrupt

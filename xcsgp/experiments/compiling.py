"""Compile the kernels of a run before it begins, on two cores, and show how far that is."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial

from xcsgp.experiments.workers import local
from xcsgp.experiments.workers.pool import Workers
from xcsgp.settings import Settings


def compile_engine(
    settings: Settings, announce: bool, origin: object = None, jobs: int | None = 1
) -> None:
    """Fill the cache, from which the runs then load. A second process helps, if `jobs` allow."""
    from xcsgp.experiments.experiment import Experiment
    from xcsgp.jit import on_compile

    with ExitStack() as stack:

        @cache
        def begin() -> Callable[[], None]:
            if Workers(jobs).count(2) > 1:
                stack.enter_context(local.beside(compile_engine, settings, False))
            return _announced(settings, stack) if announce else lambda: None

        with on_compile(lambda: begin()()):
            Experiment.warm_up(settings, origin)


def _announced(settings: Settings, stack: ExitStack) -> Callable[[], None]:
    """Say why there is a wait, and return what counts one more kernel on a terminal."""
    from rich import progress
    from rich.console import Console

    own = " and ".join(each.name for each in settings.components.values())
    what = f"the engine with {own}" if own else "the engine"
    print(f"Compiling {what}; this happens once, and takes up to a minute.", file=sys.stderr)
    columns = progress.SpinnerColumn(), "{task.completed} kernels", progress.TimeElapsedColumn()
    console = Console(stderr=True)
    hidden = not console.is_terminal
    bar = progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=hidden
    )
    return partial(stack.enter_context(bar).advance, bar.add_task("", total=None))

"""A progress bar that worker processes can advance."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np


class Counter(NamedTuple):
    """One run's place in a file of step counts. A file, unlike a queue, needs no server process."""

    path: Path | None
    place: int

    def __call__(self, step: int, caught: bool | None = None) -> None:
        """Record how far the run is and, if known, whether it is in the cover-delete cycle."""
        if self.path is not None:
            with suppress(OSError), self.path.open("r+b", buffering=0) as file:
                file.seek(16 * self.place)
                file.write(
                    np.array([step] if caught is None else [step, caught], np.int64).tobytes()
                )


@contextmanager
def progress_bar(steps: list[int], shown: bool) -> Iterator[list[Counter]]:
    """Show how far some runs are, given each one's length, and yield their counters."""
    if not shown:
        yield [Counter(None, place) for place in range(len(steps))]
        return
    from rich import progress
    from rich.console import Console

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "steps"
        path.write_bytes(bytes(16 * len(steps)))

        class Bar(progress.Progress):
            def get_renderables(self) -> Iterable[Any]:
                done, caught = np.fromfile(path, np.int64).reshape(-1, 2).T
                for task in self.task_ids:
                    finished = f"{np.sum(done == steps)}/{len(steps)} runs"
                    if caught.any():
                        finished += f", {caught.sum()} in the cover-delete cycle"
                    self.update(task, completed=int(done.sum()), description=finished)
                return super().get_renderables()

        with Bar(console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False) as bar:
            bar.add_task("", total=sum(steps))
            yield [Counter(path, place) for place in range(len(steps))]

"""What the benchmarks share: timing a whole process tree, and printing Markdown tables."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

SCRIPTS = Path(sys.executable).parent
# Users' machines cache bytecode, and the peers get the same favour.
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}


class Usage(NamedTuple):
    seconds: float
    mebibytes: float
    """The peak of the resident memory, summed over the command's processes."""
    output: str
    cpu_seconds: float
    """Of the command, and of the processes that it waited for."""

    @property
    def json(self) -> dict:
        return json.loads(self.output.splitlines()[-1])


def measure(
    *command: object, cwd: Path | str | None = None, memory: bool = False, env: dict = ENVIRONMENT
) -> Usage:
    started, peak, used = time.perf_counter(), 0, sum(os.times()[2:4])
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(list(map(str, command)), cwd=cwd, env=env, **pipes) as process:
        while True:
            try:
                output, errors = process.communicate(timeout=0.1 if memory else None)
                break
            except subprocess.TimeoutExpired:
                with suppress(psutil.Error):
                    parent = psutil.Process(process.pid)
                    family = [parent, *parent.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{errors}")
    return Usage(time.perf_counter() - started, peak / 2**20, output, sum(os.times()[2:4]) - used)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is known."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)

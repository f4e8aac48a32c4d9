"""The two kinds of worker behind `xcsgp.experiments.workers.pool`."""

from typing import Any, NamedTuple


class TaskResult(NamedTuple):
    task: int  # its place among the arguments
    result: Any
    error: BaseException | None

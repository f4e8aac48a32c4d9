"""The two kinds of worker behind `xcsgp.parallel`."""

from typing import Any, NamedTuple


class Outcome(NamedTuple):
    task: int  # its place among the arguments
    result: Any
    error: BaseException | None

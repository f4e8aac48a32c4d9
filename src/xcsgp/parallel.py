"""Spread independent jobs over the machine's cores."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from xcsgp.errors import SettingsError

T = TypeVar("T")


def count_workers(jobs: int | None, tasks: int) -> int:
    """Return how many processes to use. `jobs=None` means one per core."""
    from joblib import cpu_count

    if jobs is not None and jobs < 1:
        raise SettingsError(f"jobs must be at least 1, not {jobs}")
    return max(1, min(jobs or cpu_count(), tasks))


def in_parallel(
    function: Callable[..., T], arguments: Sequence[tuple[Any, ...]], jobs: int | None = None
) -> Iterator[T]:
    """Yield `function(*each)` for each tuple of arguments, in order.

    Workers live on between calls, with their imports and their first working directory, so pass
    absolute paths. A single worker is this process.
    """
    from joblib import Parallel, delayed

    pool = Parallel(count_workers(jobs, len(arguments)), return_as="generator")
    return pool(delayed(function)(*each) for each in arguments)

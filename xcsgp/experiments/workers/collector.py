"""Keep Python's cycle collector out of work that makes many objects, and keeps them."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """Put off the collector until a job ends: rescanning memos takes a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            # This moves the new objects to the oldest generation, without the scans on the way.
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()

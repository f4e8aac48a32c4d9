"""Import a package's public names on first use.

So `--help` answers at once, and the analyzer never loads numba.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from xcsgp.interrupts import interruptible


def lazy_attributes(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """Return a `__getattr__` for a package, given the module of each of its names."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module '{package}' has no attribute '{name}'")
        with interruptible():
            return getattr(import_module(f"{package}.{homes[name]}"), name)

    return find

"""XCS with symbolic and ternary conditions. See docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xcsgp.comparison import compare as compare
    from xcsgp.errors import InputError as InputError
    from xcsgp.experiments.batch import run as run
    from xcsgp.experiments.results import Batch as Batch
    from xcsgp.experiments.sweep import sweep as sweep
    from xcsgp.reproduction import reproduce as reproduce
    from xcsgp.rundir import find_runs as find_runs
    from xcsgp.settings import Settings as Settings
    from xcsgp.settings import load_settings as load_settings
    from xcsgp.theory import advise as advise

__version__ = "0.1.0"

# Imported on first use, so that `--help` answers at once and the analyzer never loads numba.
_HOMES = {
    "Batch": "experiments.results",
    "InputError": "errors",
    "Settings": "settings",
    "advise": "theory",
    "compare": "comparison",
    "find_runs": "rundir",
    "load_settings": "settings",
    "reproduce": "reproduction",
    "sweep": "experiments.sweep",
    "run": "experiments.batch",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'xcsgp' has no attribute '{name}'")
    return getattr(import_module(f"xcsgp.{_HOMES[name]}"), name)

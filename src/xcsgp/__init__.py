"""XCS with symbolic and ternary conditions. See docs/running.md."""

from typing import TYPE_CHECKING

from xcsgp.lazy import lazy_attributes

if TYPE_CHECKING:
    from xcsgp.comparison import compare as compare
    from xcsgp.data.reader import read_table as read_table
    from xcsgp.errors import InputError as InputError
    from xcsgp.estimator import XCSGPClassifier as XCSGPClassifier
    from xcsgp.experiments.batch import run as run
    from xcsgp.experiments.results import Batch as Batch
    from xcsgp.experiments.resuming import resume as resume
    from xcsgp.experiments.sweeping import sweep as sweep
    from xcsgp.problems import Problem as Problem
    from xcsgp.reproduction import reproduce as reproduce
    from xcsgp.rules import RuleSet as RuleSet
    from xcsgp.rules import extract_rules as extract_rules
    from xcsgp.rundir import find_runs as find_runs
    from xcsgp.settings import Settings as Settings
    from xcsgp.settings import load_settings as load_settings
    from xcsgp.tables.fitting import fit as fit
    from xcsgp.tables.model import Model as Model
    from xcsgp.tables.prediction import predict as predict
    from xcsgp.theory import advise as advise

__version__ = "0.2.0"

_HOMES = {
    "Batch": "experiments.results",
    "InputError": "errors",
    "Model": "tables.model",
    "Problem": "problems",
    "RuleSet": "rules",
    "Settings": "settings",
    "XCSGPClassifier": "estimator",
    "advise": "theory",
    "compare": "comparison",
    "extract_rules": "rules",
    "find_runs": "rundir",
    "fit": "tables.fitting",
    "load_settings": "settings",
    "predict": "tables.prediction",
    "read_table": "data.reader",
    "reproduce": "reproduction",
    "resume": "experiments.resuming",
    "run": "experiments.batch",
    "sweep": "experiments.sweeping",
}
__all__ = list(_HOMES)
__getattr__ = lazy_attributes(__name__, _HOMES)

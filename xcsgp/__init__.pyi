from .data.reader import read_table as read_table
from .errors import InputError as InputError
from .experiments.batch import run as run
from .experiments.comparison import compare as compare
from .experiments.results import Batch as Batch
from .experiments.sweeping import sweep as sweep
from .fitting.estimator import XCSGPClassifier as XCSGPClassifier
from .fitting.estimator import XCSGPRegressor as XCSGPRegressor
from .fitting.fit import fit as fit
from .fitting.prediction import predict as predict
from .problems import Problem as Problem
from .reproduction import reproduce as reproduce
from .reproduction.baselines import baselines as baselines
from .resuming import resume as resume
from .rules import RuleSet as RuleSet
from .rules.models import Model as Model
from .rundir import find_runs as find_runs
from .settings import Settings as Settings
from .settings import load_settings as load_settings
from .tasks import extract_rules as extract_rules
from .theory import advise as advise

__version__: str

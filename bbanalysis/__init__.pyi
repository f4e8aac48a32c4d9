from .canonical.key import canon as canon
from .importers.importing import import_populations as import_populations
from .judging.inspection import inspect_blocks as inspect_blocks
from .output.analysis import Analysis as Analysis
from .output.analysis import RunAnalysis as RunAnalysis
from .pipeline import analyze as analyze
from .pipeline import study as study

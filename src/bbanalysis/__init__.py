"""Building-block analysis of classifier populations (Lanzi, Rocca and Solari, 2007).

See docs/analysis.md.
"""

from typing import TYPE_CHECKING

from xcsgp.lazy import lazy_attributes

if TYPE_CHECKING:
    from bbanalysis.canonical.key import canon as canon
    from bbanalysis.importers import import_populations as import_populations
    from bbanalysis.inspection import inspect_blocks as inspect_blocks
    from bbanalysis.pipeline import analyze as analyze
    from bbanalysis.pipeline import study as study
    from bbanalysis.results import Analysis as Analysis
    from bbanalysis.results import RunAnalysis as RunAnalysis

_HOMES = {
    "Analysis": "results",
    "RunAnalysis": "results",
    "analyze": "pipeline",
    "canon": "canonical.key",
    "import_populations": "importers",
    "inspect_blocks": "inspection",
    "study": "pipeline",
}
__all__ = list(_HOMES)
__getattr__ = lazy_attributes(__name__, _HOMES)

"""Building-block analysis of classifier populations (Lanzi, Rocca and Solari, 2007).

See docs/analysis.md.
"""

import lazy_loader

from xcsgp.interrupts import interruptible

# The names in __init__.pyi are imported on first use, so that `--help` answers at once.
_find, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__getattr__ = interruptible()(_find)

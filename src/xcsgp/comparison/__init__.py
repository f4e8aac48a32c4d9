"""Compare groups of runs."""

from xcsgp.comparison.comparison import Comparison, compare

__all__ = ["Comparison", "compare"]

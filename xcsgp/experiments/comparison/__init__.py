"""Compare groups of runs."""

from xcsgp.experiments.comparison.comparison import Comparison, compare

__all__ = ["Comparison", "compare"]

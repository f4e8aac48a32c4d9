"""Problems: the environments that give a learner its points and rewards."""

from xcsgp.problems.base import Problem
from xcsgp.problems.catalogue import build_problem

__all__ = ["Problem", "build_problem"]

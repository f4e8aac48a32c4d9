"""Set experiments: the figures of Butz et al. (2004) with its claims, and the baselines."""

from xcsgp.reproduction.runner import Reproduction, reproduce

__all__ = ["Reproduction", "reproduce"]

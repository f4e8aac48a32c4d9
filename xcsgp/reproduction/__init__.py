"""The figures of Butz et al. (2004), and a check of what the paper says about each."""

from xcsgp.reproduction.runner import Reproduction, reproduce

__all__ = ["Reproduction", "reproduce"]

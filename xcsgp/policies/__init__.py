"""Policies as short lists of rules, and how one is fitted to the values of actions."""

from xcsgp.policies.policy import Check, Policy, Rule

__all__ = ["Check", "Policy", "Rule"]

"""Small rule sets: drawn from a population, and written in other languages."""

from xcsgp.rules.extraction import extract_rules, few_rules_of, rules_of
from xcsgp.rules.listing import Rule
from xcsgp.rules.ruleset import RuleSet

__all__ = ["Rule", "RuleSet", "extract_rules", "few_rules_of", "rules_of"]

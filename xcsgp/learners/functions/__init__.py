"""The default learner on a function: an ordered list of rules that end in formulas."""

"""Draw a few rules from a saved run, and find out how right they and its population are.

`xcsgp rules` covers the points on which the last population takes each action, with its own
conditions, their parts and their negations, and then shortens and tidies them. Each rule comes with
its coverage and accuracy. The first rule that matches gives the answer. The output says so wherever
rules for different actions could overlap.

- On yes/no inputs the rules are conjunctions of bits, unless a sum says it all. An action that
  would need over twice as many conjunctions as the other gets one rule, the negation of the
  other's.
- Intervals give a box for each rule.
- A formula of more than 31 nodes with four or more clauses is printed as a rule for each clause.

The rules are compared with the population on every point up to 131,072, and beyond that on a sample
that they were not chosen on. Their accuracy is settled as a run's is. Any point on which they
differ is reported. That can happen on a sample, or when `--limit`, by default 1,024 rules, is too
low.
"""

"""Write rules that end in formulas, apply them, and export them."""

import numpy as np

from xcsgp.data.column import Column
from xcsgp.language import parse_rule
from xcsgp.rules import Figures, Rule, RuleList, RuleSet

texts = ["IF age > 50 THEN 0.5*dose + 3", "IF TRUE THEN dose"]
rules = RuleList(Rule(*parse_rule(text)) for text in texts)
assert rules.predict({"age": np.array([60, 20]), "dose": np.array([4, 4])}, 2).tolist() == [5, 4]

inputs = [Column(name="age"), Column(name="dose")]
print(RuleSet(rules, [Figures(coverage=0.5)] * 2, inputs).export("sql"))

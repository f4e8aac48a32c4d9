"""Fit a scorecard to a made-up table, in which five things change the odds of leaving."""

import numpy as np
import pandas as pd

import xcsgp

rng, rows = np.random.default_rng(0), 3000
customers = pd.DataFrame(
    {
        "contract": rng.choice(["monthly", "one year", "two years"], rows),
        "pays by": rng.choice(["card", "cheque", "transfer"], rows),
        "support": rng.choice(["yes", "no"], rows),
        "months": rng.integers(1, 72, rows),
        "calls": rng.poisson(2, rows),
    }
)
log_odds = (
    1.5 * (customers["contract"] == "monthly")
    + (customers["pays by"] == "cheque")
    - (customers["support"] == "yes")
    - customers["months"] / 40
    + 0.5 * customers["calls"]
)
customers["leaves"] = np.where(log_odds + rng.logistic(size=rows) > 1.5, "yes", "no")
customers.to_csv("customers.csv", index=False)


print(xcsgp.fit("customers.csv", out="runs/customers"))


scored = xcsgp.predict("runs/customers", customers, explain=True)
assert scored.sort_values("points")["P(yes)"].is_monotonic_increasing
print(scored["shares"][0])  # the first row's points, by class and by term

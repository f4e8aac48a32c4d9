"""Train UCS on a table, and give the held-out accuracy of its population and of its rules."""

from sklearn.datasets import load_iris

import xcsgp

inputs, species = load_iris(return_X_y=True, as_frame=True)
model = xcsgp.XCSGPClassifier(learner="ucs", folds=5, settings={"theta_ga": 50}).fit(
    inputs, species
)
print(model.population_held_out_.accuracy, model.held_out_.accuracy)

"""Drive a learner step by step. The point is the last six actions, and the oldest is right.

Rewards are immediate. `observe` may be given a new table at any step. It and `predict` take
integers, which on a real domain `problem.domain.counts(values)` makes.
"""

import numpy as np

import xcsgp
from xcsgp.experiments.experiment import Experiment

learner = Experiment(xcsgp.load_settings("mux6"), seed=0).learner
points = np.array([[row >> bit & 1 for bit in range(6)] for row in range(64)])
learner.observe(points)  # a situation is a row of this table
row = 0
for _ in range(5000):
    action = learner.decide(row)
    learner.update(1000 if action == points[row, 5] else 0)
    row = (2 * row + action) % 64
assert (learner.predict(points).argmax(axis=1) == points[:, 5]).all()

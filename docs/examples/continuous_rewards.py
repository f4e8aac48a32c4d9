"""A problem with two actions, whose rewards are continuous. Each action gets formulas."""

import numpy as np

import xcsgp
from xcsgp.language import parse_ranges, resolve_domain
from xcsgp.problems import Problem


class Tariff(Problem):
    def payoffs(self, points, rng):
        hours, visits = points.T
        return np.column_stack([3 * hours + visits, np.where(visits > 40, 200, 5 * visits)])

    def classify(self, points):
        return self.payoffs(points, None).argmax(axis=1)


domain = resolve_domain(["hours", "visits"], parse_ranges(["0..99"]))
batch = xcsgp.run(Tariff(domain), problems=3000)
print(xcsgp.extract_rules(batch.out)[0])
assert batch.runs[0].accuracy == 1

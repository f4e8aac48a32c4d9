"""Points of a domain, with a value for each."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from xcsgp.language import Domain
from xcsgp.language.functions import Floats, Reals
from xcsgp.language.points import Points
from xcsgp.language.syntax import Expression, Input
from xcsgp.rules.rule_list import RuleList
from xcsgp.search.consensus.polynomials import Design, Rows, spread_of

PROBES, NEIGHBOURS = 2000, 8000  # points, and those among which their neighbours are sought


class Sample:
    def __init__(
        self, domain: Domain, points: Points, values: Floats, counts: Floats | None = None
    ) -> None:
        """Each value may be the mean of so many `counts`."""
        self.domain, self.points, self.values, self.counts = domain, points, values, counts
        self.names: list[Expression] = list(map(Input, domain.names))
        self._misses: dict[RuleList, Floats] = {}

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def inputs(self) -> Floats:
        return np.asarray(self.domain.values(self.points), np.float64)

    @cached_property
    def reals(self) -> Reals:
        return Reals(self.domain.columns(self.points), len(self))

    @cached_property
    def design(self) -> Design:
        return Design(self.inputs, self.values, self.counts)

    @cached_property
    def roughness(self) -> float:
        """How far neighbours' values differ, as a standard deviation. The noise is no larger."""
        places = self.design.places[:NEIGHBOURS]
        rows = np.arange(min(len(self), PROBES))
        nearest = KDTree(places).query(places[rows], 2)[1].clip(max=len(places) - 1)
        others = np.where(nearest[:, 0] == rows, nearest[:, 1], nearest[:, 0])
        return spread_of(self.values[rows] - self.values[others]) / 2**0.5

    def taken(self, rows: Rows | slice) -> "Sample":
        counts = None if self.counts is None else self.counts[rows]
        return Sample(self.domain, self.points[rows], self.values[rows], counts)

    def joined(self, later: "Sample") -> "Sample":
        points = np.concatenate([self.points, later.points])
        return Sample(self.domain, points, np.append(self.values, later.values))

    def merged(self) -> "Sample":
        """Return each point once, with the mean of its values."""
        points, places = np.unique(self.points, axis=0, return_inverse=True)
        counts = np.bincount(places).astype(np.float64)
        return Sample(self.domain, points, np.bincount(places, self.values) / counts, counts)

    def heads(self, rules: RuleList) -> NDArray[np.intp]:
        """Return each point's answer, from rules that end in places among some formulas."""
        return np.asarray(rules.heads_at(rules.deciding_by(self.reals.holds)))

    def misses(self, rules: RuleList) -> Floats:
        if rules not in self._misses:
            self._misses[rules] = self.values - rules.values(self.reals)
        return self._misses[rules]

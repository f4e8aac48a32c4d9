"""Score the numbers that formulas give, on rows that they did not see.

- The interval of R² comes from how much each row, or group, pulls on it. It counts the luck of the
  rows only. It is too narrow if rare, huge errors happen to be absent from the table.
- Two rivals are fitted on the same folds: the mean, and a straight line. That is a linear model
  with a slope for each column, each category and each column's gaps, and a ridge penalty chosen on
  the training rows. `fit` says if the line is better by more than chance.
- The formulas "beat the mean" if their squared error is lower than that of both the training rows'
  mean and the held-out rows' own, and chance does not explain it. The gain must show in the squared
  errors, where the few largest gains may be capped, or in the mean error against the median's. Each
  test is at the 2.5% level.
- `fit` says what share of the held-out labels the 90% intervals held, and warns if that is clearly
  below 85%.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from xcsgp.data.table import Table
from xcsgp.fitting.scores import TWO_SIDED, BaseScorer, Floats
from xcsgp.plain_text import amount, percent
from xcsgp.rules.models import NumberModel
from xcsgp.rundir.fit_record import NumberHeldOut, Scope

ROUNDING = 1e-13  # of a label's size, by which floats may miss it
CAPS = 1, 0.99, 0.98, 0.95, 0.9  # quantiles of the rows' gains
FARTHEST = 1e60  # a prediction beyond this counts as this, so that its fourth power is a float
FEWEST_ROWS = 10  # that R² has an interval on
WORST, MOSTLY = 0.01, 0.8  # of the rows, and of the squared error that they make, for a remark
TELLING = 0.1  # of R², or of the labels' mean size: a difference that is worth a remark
_ALL_EQUAL = "The labels of these rows are all the same, so R² says little."


class Estimates(NamedTuple):
    """A model's numbers for some rows, with the two ends of each one's interval."""

    given: Floats
    labels: Floats
    low: Floats
    high: Floats
    weights: Floats

    @classmethod
    def of(cls, model: NumberModel, table: Table) -> "Estimates":
        given, ends = (f(table.cells, len(table)) for f in (model.predict, model.intervals))
        return cls(given, table.labels, ends[:, 0], ends[:, 1], table.row_weights)

    def misses(self, given: Floats) -> Floats:
        return abs(np.nan_to_num(given, nan=FARTHEST).clip(-FARTHEST, FARTHEST) - self.labels)

    def mean_error(self, given: Floats) -> float:
        return float(np.average(self.misses(given), weights=self.weights))

    def r2(self, given: Floats) -> float:
        """Equal labels give 1 if they are hit, and otherwise 0, as in scikit-learn."""
        shares = self.weights / self.weights.sum()
        left = shares @ self.misses(given) ** 2
        if not np.ptp(self.labels):
            return float(left == 0)
        return float(1 - left / (shares @ (self.labels - shares @ self.labels) ** 2))


class NumberScorer(BaseScorer):
    def __init__(
        self,
        rows: Table,
        scope: Scope,
        means: Floats,
        line: Floats | None,
        span: tuple[float, float] = (-math.inf, math.inf),
    ) -> None:
        """`means` and `line` are what the rivals, fitted as the formulas were, give each row.

        `span` is that of the training labels.
        """
        super().__init__(rows, scope)
        self.means, self.line = means, line
        self.reach = 2 * span[0] - span[1], 2 * span[1] - span[0]

    def answers(self, model: Any, rows: Table) -> Estimates:
        return Estimates.of(model, rows)

    def losses(self, part: Estimates) -> tuple[float, ...]:
        """Count wild predictions reined in too, or one mistyped cell would rule out any formula."""
        misses = map(part.misses, (part.given, part.given.clip(*self.reach)))
        return tuple(float(part.weights @ each**power) for each in misses for power in (2, 1))

    def held_out(self, parts: list[Estimates]) -> NumberHeldOut:
        whole, line = Estimates(*map(np.concatenate, zip(*parts, strict=True))), self.line
        given, labels, low, high, weights = whole
        slack = ROUNDING * abs(labels)
        is_held = (low - slack <= labels) & (labels <= high + slack)
        coverage = float(np.average(is_held, weights=weights))

        def lost(answers: Any, power: int = 2) -> Floats:
            return self.shares * whole.misses(answers) ** power

        squared, total = lost(given), lost(self.shares @ labels)
        # Where the level differs between folds, the training rows' mean is too easy a rival.
        rivals = lost(self.means), total
        median = np.quantile(labels, 0.5, weights=weights, method="inverted_cdf")
        is_nearer = self._beats(lost(given, 1), lost(median, 1), TWO_SIDED)
        return NumberHeldOut(
            **self.scope.model_dump(exclude={"remarks"}),
            remarks=self.scope.remarks + self._remarks(whole),
            rows=len(labels),
            is_weighted=bool((weights != 1).any()),
            r2=whole.r2(given),
            r2s=[each.r2(each.given) for each in parts],
            interval=self._r2_interval(whole.r2(given), squared, total),
            mean_error=whole.mean_error(given),
            baseline_r2=whole.r2(self.means),
            baseline_mean_error=whole.mean_error(self.means),
            beats_baseline=all(
                self._gains(squared, each) or (is_nearer and squared.sum() < each.sum())
                for each in rivals
            ),
            line_r2=None if line is None else whole.r2(line),
            line_mean_error=None if line is None else whole.mean_error(line),
            loses_to_line=line is not None and self._gains(lost(line), squared),
            coverage=coverage,
            coverage_interval=self._interval(coverage, is_held),
        )

    def _remarks(self, whole: Estimates) -> list[str]:
        """Tell what R² hides: that a few rows make it, or that the predictions lean to one side."""
        given, labels, *_, weights = whole
        if not np.ptp(labels):
            return [_ALL_EQUAL]
        if len(labels) < 2 * FEWEST_ROWS:
            return []
        remarks, lost = [], self.shares * whole.misses(given) ** 2
        count = math.ceil(WORST * len(lost))
        kept = np.argsort(lost)[:-count]
        rest = Estimates(*(each[kept] for each in whole))
        left, r2 = lost[kept].sum() / (lost.sum() or 1), rest.r2(rest.given)
        if left <= 1 - MOSTLY and r2 > max(whole.r2(given), 0) + TELLING:
            worst = f"{count:,} worst rows make" if count > 1 else "worst row makes"
            remarks.append(
                f"The {worst} {percent(1 - left)} of the squared error, so look for a mistyped "
                f"cell. Without {'them' if count > 1 else 'it'}, R² would be {r2:.3f} and the "
                f"mean error {amount(rest.mean_error(rest.given))}."
            )
        # Where the worst rows may be slips, their pull on the means says nothing.
        ours, theirs = (float(np.average(each, weights=weights)) for each in (given, labels))
        if not remarks and abs(ours - theirs) > TELLING * (self.shares @ abs(labels)):
            remarks.append(
                f"The predictions average {amount(ours)} and the labels {amount(theirs)}, so a "
                f"total over these rows comes out too {'low' if ours < theirs else 'high'}."
            )
        return remarks

    def _gains(self, lost: Floats, lost_by_rival: Floats) -> bool:
        """A huge gain on one row drowns the evidence of the rest. Capping it can only understate.

        That makes several tests, which go closely together, so each is at half the level.
        """
        caps = np.quantile(lost_by_rival - lost, CAPS)
        return any(self._beats(lost, np.minimum(lost_by_rival, lost + c), TWO_SIDED) for c in caps)

    def _r2_interval(self, r2: float, left: Floats, total: Floats) -> tuple[float, float] | None:
        """Apply the delta method to the logarithm of the share that is left unexplained."""
        worth = min(self.labels_worth, len(np.unique(self.units)))
        # Without any miss, nothing tells how large the next may be.
        if len(left) < FEWEST_ROWS or worth < 3 or not (np.ptp(self.rows.labels) and left.any()):
            return None
        pulls = left / left.sum() - total / total.sum()
        variance = max(
            (np.bincount(self.units, pulls) ** 2).sum(),
            pulls @ pulls * self._inflation((pulls / self.shares)[:, None]),
        )
        # A variance that a few large misses make up is itself unsure.
        worth = min(worth, max(3, 2 * (pulls @ pulls) ** 2 / max((pulls**4).sum(), 1e-300)))
        factor = math.exp(min(stdtrit(worth - 1, 0.975) * math.sqrt(variance), 50))
        return 1 - (1 - r2) * factor, 1 - (1 - r2) / factor

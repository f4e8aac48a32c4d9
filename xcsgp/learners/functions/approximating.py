"""Cut a function that has no short form into pieces, until a polynomial in each is near enough."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from xcsgp.language.sums import added
from xcsgp.language.syntax import Expression
from xcsgp.learners.functions.sample import Sample
from xcsgp.rules.rule_list import Rule, RuleList
from xcsgp.search.consensus.polynomials import Design, Fit, Rows, formula_of
from xcsgp.search.pieces import Cut, Cutter, Piece, Quantity, condition_of
from xcsgp.search.quantities import Floats
from xcsgp.search.terms.rounding import round_within

MOST_ROWS = 8000
WORTH = 100  # the rows that a piece counts as, when its terms are chosen and rounded
FEWEST_ROWS = 12  # on each side of a cut
TELLING = 25.0  # the nats that a cut must gain, so that it does not follow noise
PATCHES, LARGEST_WEIGHT, ALIGNED = 64, 12, 0.9995  # for the direction; the last is a cosine
DOMINANT = 0.97  # the share of the squared slopes that must lie along it
ROUGH, HOPE = 2.0, 0.5  # times the roughness; what an even cut of such misses is thought to lead to
HALVED = 3  # quantities
SLANT_PRICE = 1.05


class _PolynomialCutter(Cutter):
    """It proposes each cut as for lines, and judges it by polynomials."""

    def __init__(self, design: Design, sample: Sample, quantities: Sequence[Quantity]) -> None:
        super().__init__(sample.inputs, design.values, np.ones(len(sample)), quantities)
        self.roughness = sample.roughness
        self.design, self.fits = design, dict[Piece, tuple[Fit, Floats]]()

    def _missed(self, piece: Piece) -> float:
        return float(abs(self.fits[piece][1]).sum())

    def _piece(self, rows: Rows, least: int) -> Piece:
        piece = super()._piece(rows, least)
        self.fits[piece] = self._polynomial(rows)
        if piece.cut:
            # Where a piece has several waves, the best cut for lines only shaves off an end.
            halves = self._halves(piece)
            judged = (self._judged(piece, cut, least) for cut in [piece.cut, *halves])
            piece.cut = max(filter(None, judged), key=lambda cut: cut.gain, default=None)
        return piece

    def _halves(self, piece: Piece) -> list[Cut]:
        """Return a round cut near the middle of each quantity that its polynomial reads most."""
        read = Counter(k for term in self.fits[piece][0].terms for k in self.design.products[term])
        cuts = []
        for place in {*(k for k, _ in read.most_common(HALVED)), len(self.quantities) - 1}:
            values = self.quantities[place].values[piece.rows]
            bound = round_within(float(np.median(values)), float(np.ptp(values)) / 20)
            cuts.append(Cut(place, float(bound), 0.0))
        return cuts

    def _judged(self, piece: Piece, cut: Cut, least: int) -> Cut | None:
        rows, misses = piece.rows, self.fits[piece][1]
        below = self.quantities[cut.quantity].values[rows] <= cut.bound
        if not least <= below.sum() <= len(rows) - least:
            return None
        after = np.concatenate([self._polynomial(rows[side])[1] for side in (below, ~below)])
        before, left = (float(each @ each) + self.design.floor**2 for each in (misses, after))
        gain = float(abs(misses).sum() - abs(after).sum())
        is_telling = len(rows) / 2 * math.log(before / left) > TELLING and gain > 0
        # No one cut may help among many waves, but misses that neighbours share are no noise.
        if abs(misses).mean() > ROUGH * self.roughness + self.design.floor:
            return cut._replace(
                gain=max(gain, HOPE * abs(misses).sum() * min(below.mean(), 1 - below.mean()))
            )
        return cut._replace(gain=gain) if is_telling else None

    def _polynomial(self, rows: Rows) -> tuple[Fit, Floats]:
        fit = self.design.fitted(rows, worth=max(WORTH, len(rows) / 8))
        return fit, self.design.misses(fit)[rows]


def approximated(
    sample: Sample, tolerance: float, most_rules: int, rng: np.random.Generator
) -> RuleList:
    """Return rules whose mean error is within a tolerance, or as near as they can come."""
    sample = sample.taken(rng.permutation(len(sample))[:MOST_ROWS])
    names = sample.names + _direction(sample, rng)
    values = np.array(list(map(sample.reals.values, names)))
    places = 18 * sample.domain.has_reals
    prices = [1.0] * len(sample.names) + [SLANT_PRICE]
    quantities = [
        Quantity(each, places, price) for each, price in zip(values, prices, strict=False)
    ]
    cutter = _PolynomialCutter(design := Design(values.T, sample.values), sample, quantities)
    return RuleList(
        Rule(
            condition_of(cuts, names, sample.domain),
            formula_of(design.rounded(cutter.fits[piece][0]), names),
        )
        for piece, cuts in cutter.pieces(most_rules, tolerance, FEWEST_ROWS).leaves()
    )


def _direction(sample: Sample, rng: np.random.Generator) -> list[Expression]:
    """Return the sum of inputs along which the values change most, unless that is one input."""
    inputs, slopes = sample.inputs, []
    for row in rng.integers(len(inputs), size=PATCHES):
        near = sample.design.nearest(row, np.arange(len(inputs)))[: 8 * (1 + inputs.shape[1])]
        centred = (each[near] - each[near].mean(axis=0) for each in (inputs, sample.values))
        slopes.append(np.linalg.lstsq(*centred)[0])
    spreads = inputs.std(axis=0).clip(1e-300)
    _, sizes, (main, *_) = np.linalg.svd(np.array(slopes) * spreads, full_matrices=False)
    if sizes[0] ** 2 <= DOMINANT * (sizes @ sizes):
        return []
    weights = main / spreads
    for scale in range(1, LARGEST_WEIGHT + 1):
        whole = np.round(scale * weights / weights[abs(weights).argmax()])
        if abs(whole * spreads @ main) > ALIGNED * np.linalg.norm(whole * spreads):
            break
    terms = [
        (int(weight), (name,)) for weight, name in zip(whole, sample.names, strict=True) if weight
    ]
    return [added(terms)] * (len(terms) > 1)

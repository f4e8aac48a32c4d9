import itertools

import numpy as np
import pytest

from xcsgp import theory
from xcsgp.errors import SettingsError


def test_equations_7_to_10_and_14_by_enumeration():
    length, s = 5, 0.3
    conditions = list(itertools.product("01#", repeat=length))
    bits = np.array([length - c.count("#") for c in conditions])
    chances = (s / 2) ** bits * (1 - s) ** (length - bits)
    matching = chances * [("1" not in c) for c in conditions]
    k = np.arange(length + 1)
    assert theory.specified_bits(k, length, s) == pytest.approx(np.bincount(bits, chances))
    assert theory.matches_with_specified_bits(k, length, s) == pytest.approx(
        np.bincount(bits, matching)
    )
    assert theory.specified_bits_in_match_set(k, length, s) == pytest.approx(
        np.bincount(bits, matching) / matching.sum()
    )
    assert theory.action_set_specificity(s) == pytest.approx(
        np.average(bits, weights=matching) / length
    )
    assert theory.p_match(s, length) == pytest.approx(matching.sum())


def test_equations_11_to_17_as_printed():
    s, mu = np.array([[0.2], [0.7]]), np.array([0.02, 0.1, 0.2])
    assert theory.mutation_pressure(s, mu) == pytest.approx(mu * (1 - 2 * s))
    assert theory.mutation_pressure(s, mu, "free") == pytest.approx(0.5 * mu * (2 - 3 * s))
    a = s / (2 - s)
    assert theory.next_specificity(s, mu, 100, f_ga=0.5) == pytest.approx(
        s + (a + mu * (1 - 2 * a) - s) / 100
    )
    assert theory.p_cover(s, 20, 50) == pytest.approx(1 - (1 - ((2 - s) / 2) ** 20) ** 50)
    assert theory.p_representative(s, 5, 50, 3) == pytest.approx(1 - (1 - (s / 2) ** 5 / 3) ** 50)
    assert theory.prediction_error([0, 0.5, 0.9]) == pytest.approx([0, 500, 180])
    assert theory.accuracy([9, 10, 20]) == pytest.approx([1, 0.1, 0.1 / 32])
    assert theory.p_cover(1, 70, 1000) == pytest.approx(1000 * 2.0**-70, abs=0)


@pytest.mark.parametrize("mutation", ["niche", "free"])
def test_equation_13_settles_at_its_fixed_point(mutation):
    rates = [0, 0.02, 0.2, 0.9]
    curve = theory.specificity_curve(2000, 0.5, rates, 20, mutation)
    assert curve.shape == (2001, 4)
    assert curve[-1] == pytest.approx(theory.steady_specificity(rates, mutation), abs=1e-9)


@pytest.mark.parametrize(
    ("length", "order", "size"),
    [(20, 5, 2000), (37, 6, 5000), (70, 7, 50_000), (6, 3, 400), (1, 1, 10)],
)
def test_advice_against_a_scan(length, order, size):
    p_hash = np.linspace(0, 1, 10_001)

    def both(n):
        return np.minimum(
            theory.p_cover(1 - p_hash, length, n), theory.p_representative(1 - p_hash, order, n)
        )

    advice, good = theory.advise(length, order, size), p_hash[both(size) >= 0.25]
    assert advice.p_hash_range == (
        pytest.approx((good[0], good[-1]), abs=2e-4) if len(good) else None
    )
    assert advice.best_p_hash == pytest.approx(p_hash[both(1).argmax()], abs=2e-4)
    least = advice.smallest_population[0.5]
    assert both(least - 1).max() < 0.5 < both(least).max() + 1e-3


def test_the_advise_command(xcsgp_cli, workdir):
    assert "P# from 0.29 to 0.61" in xcsgp_cli(
        "advise", "--length", 20, "--order", 5, "--population", 2000
    )
    assert (workdir / "runs/advice/challenges.png").exists()
    assert "order" in xcsgp_cli("advise", "--length", 4, "--order", 5, status=2)
    with pytest.raises(SettingsError, match="between 0 and 1"):
        theory.p_match([0.5, 2], 3)

import numpy as np
import pytest

from xcsgp.language import matches, parse, to_text
from xcsgp.problems import build_problem
from xcsgp.settings import load_settings

RNG = np.random.default_rng(0)


def problem(name, **changes):
    return build_problem(load_settings("mux6", problem=name, **changes))


def bits(*texts):
    return np.array([list(map(int, text)) for text in texts])


def test_the_papers_examples():
    assert problem("mux6").classify(bits("001000", "000111", "100010")).tolist() == [1, 0, 1]
    assert problem("biased-mux-1-1").classify(
        bits("00111", "01011", "10010", "10000")
    ).tolist() == [0, 0, 1, 0]
    formula = "X0 = 0 AND X1 = 1 AND X2 = 1 OR X0 = 1 AND X3 = 0 AND X4 = 1 OR X0 = 1 AND X3 = 1"
    assert to_text(problem("biased-mux-1-1").target) == formula


@pytest.mark.parametrize(
    ("name", "length"),
    [
        ("mux3", 3),
        ("mux20", 20),
        ("mux135", 135),
        ("parity7", 7),
        ("biased-mux-3-1", 19),
        ("biased-mux-2-2", 22),
        ("biased-mux-1-3", 21),
    ],
)
def test_the_fast_answers_are_the_targets(name, length):
    built = problem(name)
    points = built.domain.sample(3000, RNG)
    assert points.shape[1] == length
    assert (
        built.classify(points).tolist()
        == matches(parse(to_text(built.target)), built.domain.columns(points)).tolist()
    )


def test_layered_reward():
    layered = problem("mux6", reward="layered")
    assert layered.payoffs(bits("000111", "110001"), RNG).tolist() == [[300, 0], [400, 700]]
    assert set(layered.payoffs(layered.all_points, RNG).ravel()) == set(layered.payoff_levels)


def test_control_rewards_ignore_the_input():
    points = np.zeros((4000, 6), np.int64)
    assert (problem("mux6", reward="constant").payoffs(points, RNG) == 1000).all()
    assert problem("mux6", reward="random").payoffs(points, RNG).mean(axis=0) == pytest.approx(
        500, abs=30
    )
    assert problem("mux6", reward="random").target is None

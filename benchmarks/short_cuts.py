"""What each short cut saves, and what each second way of doing a job gains.

uv run python -m benchmarks.short_cuts

docs/results.md has the results.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator

import numba
import numpy as np

import xcsgp
from bbanalysis.canonical import Canonicalizer
from benchmarks.measuring import print_table
from tests.trees import to_condition
from xcsgp.engine.population import living_slots
from xcsgp.experiments.experiment import Experiment
from xcsgp.language import parse, to_text
from xcsgp.learners.semantic.levels import find_levels
from xcsgp.learners.semantic.tree_search.polynomials import PolynomialFitter
from xcsgp.learners.semantic.tree_search.thresholds import best_split, best_threshold, new_buckets
from xcsgp.learners.semantic.tree_search.workspace import SAMPLE_ROWS
from xcsgp.search.regression import regression
from xcsgp.search.terms.fitting import fit_sum
from xcsgp.search.terms.responses import Chances

# Under another version number, numba is used by its public means alone.
COMPILE = """
import time, numba, xcsgp
numba.__version__ = {version}
from xcsgp.experiments.experiment import Experiment
started = time.process_time()
Experiment.warm_up(xcsgp.load_settings({source!r}))
print(time.process_time() - started)
"""


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def compiling(source: str, version: str) -> float:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", COMPILE.format(source=source, version=version)]
        return float(subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}))


@numba.njit
def gains_by_buckets(values: np.ndarray, weights: np.ndarray, buckets: np.ndarray) -> np.ndarray:
    gains = np.zeros(len(values), np.int64)
    for k in range(len(values)):
        gains[k] = best_split(values[k], weights[k], buckets, False).gain
    return gains


def gains_by_sorting(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The list search's scan needs the rows in order. This is the least that would add to it."""
    order = values.argsort(axis=1)
    below = np.take_along_axis(weights, order, 1).cumsum(axis=1)
    return np.maximum(below, below[:, -1:] - below).max(axis=1)


def scanning() -> tuple[str, float, float]:
    """Each step of annealing has a new expression, so its rows come in no known order."""
    rng, shape = np.random.default_rng(0), (20_000, SAMPLE_ROWS)
    values, buckets = rng.integers(10**12, size=shape), new_buckets(SAMPLE_ROWS)
    weights = np.where(values + rng.normal(0, 2e11, shape) > 5e11, 1, -1)
    assert (gains_by_buckets(values, weights, buckets) == gains_by_sorting(values, weights)).all()
    return (
        f"`thresholds.py`, on {shape[0]:,} samples of {shape[1]} rows, beside sorting them",
        seconds(lambda: gains_by_buckets(values, weights, buckets)),
        seconds(lambda: gains_by_sorting(values, weights)),
    )


def regressing() -> tuple[str, float, float]:
    """A list's search makes thousands of small logistic fits, and a scorecard's a few dozen."""
    rng, rows = np.random.default_rng(0), 500
    x = rng.normal(size=(rows, 6))
    wanted, nothing = 1.0 * (x.sum(axis=1) + rng.logistic(size=rows) > 0), np.zeros(rows)
    terms, response = np.column_stack([x, nothing + 1]), Chances(wanted, nothing + 1, nothing, 1.0)
    regression(terms, 2 * wanted - 1, 1.0, None)
    return (
        f"the compiled logistic fit, 1,000 times on {rows} rows, beside that of `terms/fitting.py`",
        seconds(lambda: [regression(terms, 2 * wanted - 1, 1.0, None) for _ in range(1000)]),
        seconds(lambda: [fit_sum(x.T, response, nothing, [False] * 6, 1.0) for _ in range(1000)]),
    )


def planted_lines() -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield points of four inputs, and the side of a line in two of them that each lies on."""
    for seed in range(20):
        rng = np.random.default_rng(seed)
        points = rng.integers(1000, size=(102_000, 4))
        sums = points[:, :2] @ (rng.integers(10, 100, 2) * [1, -1])
        yield points, sums > np.median(sums)


def rounding() -> tuple[str, float, float]:
    """Fit 2,000 rows, and count the mistakes on the others."""
    ours, lists = [], []
    for points, truths in planted_lines():
        x, y, new = points[:2000], truths[:2000], points[2000:]
        line = PolynomialFitter(x, np.zeros(4, np.int64), y, []).fit([], 4, 0.1)
        sums = new[:, [term[0] for term in line.terms]] @ line.coefficients
        ours.append(np.sum((sums > line.constant) != truths[2000:]))
        lists.append(np.sum(xcsgp.XCSGPClassifier().fit(x, y).predict(new) != truths[2000:]))
    return "`polynomials.py`, on exact lines, beside the list search", np.mean(ours), np.mean(lists)


def levelling() -> tuple[str, float, float]:
    """Without labels, the scan can only part the rewards that lie above their mean."""
    rng = np.random.default_rng(0)
    high = rng.random(100_000) < 0.1
    rewards = np.round(1000 * high + rng.normal(0, 150, len(high)))
    counts = rewards.astype(np.int64)
    cut = best_threshold(counts, counts - int(counts.mean()), new_buckets(len(counts)))
    levels = find_levels(rewards, most=24, exact=False).of(rewards)
    name = "`levels.py`, on two noisy levels of reward, beside `thresholds.py`"
    return name, np.sum(levels != high), np.sum((counts > cut) != high)


def cases() -> Iterator[tuple[str, float, float]]:
    experiment = Experiment(xcsgp.load_settings("lanzi2007"), seed=0)
    learner, schema, distinct = experiment.learner, experiment.problem.vocabulary, {}
    for step in range(1000, experiment.settings.problems + 1, 1000):
        experiment.learn_until(step)
        slots = living_slots(learner.population)
        texts = learner.representation.texts(learner.conditions, slots)
        distinct.update(zip(texts, learner.conditions.nodes[slots], strict=True))
    trees = np.array(list(distinct.values()), learner.conditions.nodes.dtype)
    yield (
        f"`printing.py`, on a run's {len(trees):,} conditions",
        seconds(
            lambda: learner.representation.texts(
                learner.conditions._replace(nodes=trees), np.arange(len(trees))
            )
        ),
        seconds(lambda: [to_text(to_condition(tree, schema)) for tree in trees]),
    )
    quick, plain = (Canonicalizer(schema.numbers.inputs) for _ in range(2))
    # A process converts each skeleton once, whichever way reads it, so neither is charged for that.
    list(map(Canonicalizer().terms_of, map(parse, distinct)))
    yield (
        "`skeleton.py` and `printed.py`, on their canonical forms",
        seconds(lambda: list(map(quick.terms, distinct))),
        seconds(lambda: [plain.terms_of(parse(text)) for text in distinct]),
    )
    yield scanning()
    yield regressing()
    for name, source in (("semantic", "X0 > 1"), ("classic", "lanzi2007"), ("ternary", "mux6")):
        linked, public = (compiling(source, each) for each in ("numba.__version__", "'0.0.0'"))
        yield f"`linking.py`, on compiling the {name} learner", linked, public


if __name__ == "__main__":
    print_table(
        ["short cut", "CPU seconds", "without it", "ratio"],
        ([name, f"{a:.3g}", f"{b:.3g}", f"{b / a:.1f}"] for name, a, b in cases()),
    )
    print_table(
        ["second way", "mistakes in 100,000", "with the other"],
        ([name, f"{a:,.0f}", f"{b:,.0f}"] for name, a, b in (rounding(), levelling())),
    )

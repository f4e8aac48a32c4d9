"""What a run's building blocks cover together, and which points they miss, over time."""

import functools
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bbanalysis.judging.proof import Prover
from bbanalysis.spaces.domain_space import DomainSpace
from bbanalysis.spaces.regions import spell
from bbanalysis.spaces.space import ALL, PROVED, Group
from bbanalysis.spaces.term_space import TermSpace
from xcsgp.language import to_text
from xcsgp.language.bitsets import first_row
from xcsgp.language.syntax import Not, any_of

MOST_BOXES = 24
MAP_WIDTH = 128  # cells along an input, at most

COLUMNS = [
    "step",
    "action",
    "payoff",
    "coverage",
    "missed",
    "missed_inputs",
    "certainty",
    "counterexample",
]


class CoverageMap(NamedTuple):
    """A problem of two inputs, as arrays with an axis for each."""

    values: tuple[NDArray[np.float64], NDArray[np.float64]]
    covered_from: NDArray[np.float64]
    """The step from which a building block has always matched the point, or NaN."""
    answers: NDArray[np.int64] | None


def cover(flagged: pd.DataFrame, curves: pd.DataFrame, prover: Prover) -> pd.DataFrame:
    """Measure the building blocks that each snapshot holds.

    A row without an action is for all of them on the whole domain. Where the answers are known,
    each group also has a row, for its own blocks on the points that earn its payoff.
    """
    space = prover.space
    groups: dict[Group | None, pd.DataFrame] = {None: flagged}
    if space.knows_answers:
        groups |= {Group(*key): part for key, part in flagged.groupby(["action", "payoff"])}
    rows = []
    for group, blocks in groups.items():
        measure = functools.cache(functools.partial(_measure, prover, group or space.sole_group))
        present = _present(blocks, curves)
        measured = [measure(each, each == present[-1]) for each in present[::-1]][::-1]
        rows += [
            (s, *(group or (None, ALL)), *m) for s, m in zip(curves.index, measured, strict=True)
        ]
    return _table(rows)


def coverage_map(flagged: pd.DataFrame, curves: pd.DataFrame, prover: Prover) -> CoverageMap | None:
    """Lay a grid over a domain of two inputs: every value of each, or evenly spaced ones."""
    space = prover.space
    if not isinstance(space, DomainSpace) or len(space.domain.inputs) != 2:
        return None
    axes = []
    for _, low, high, _ in space.domain.inputs:
        cells = min(high - low + 1, MAP_WIDTH)
        axes.append(np.array([low + (high - low) * k // max(cells - 1, 1) for k in range(cells)]))
    shape = len(axes[0]), len(axes[1])
    grid = Prover(space.at(np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)))
    since = np.full(grid.space.size, np.nan)
    for step, present in zip(curves.index, _present(flagged, curves), strict=True):
        since = np.where(grid.space.flags(grid.union(present)), np.fmin(since, step), np.nan)
    across, up = space.domain.inputs
    return CoverageMap(
        (axes[0] / 10**across.places, axes[1] / 10**up.places),
        since.reshape(shape),
        grid.space.right.argmax(axis=0).reshape(shape) if grid.space.knows_answers else None,
    )


def _present(blocks: pd.DataFrame, curves: pd.DataFrame) -> list[tuple[str, ...]]:
    texts = blocks["block"].to_numpy()
    return [tuple(dict.fromkeys(texts[row])) for row in curves[blocks.index].to_numpy() > 0]


def _measure(
    prover: Prover, group: Group | None, blocks: tuple[str, ...], is_last: bool
) -> tuple[float, int | None, str, str, str]:
    """Return a row of COLUMNS, from `coverage` on."""
    space = prover.space
    if (explained := space.explained(blocks)) is not None:
        return explained, None, "", space.certainty, ""
    wanted = space.everything if group is None else space.expected(group)
    missed, points = wanted & ~prover.union(blocks), wanted.bit_count()
    share, certainty = 1 - missed.bit_count() / max(points, 1), space.certainty
    example = space.describe(first_row(missed)) if missed else ""
    if not missed:
        whole, sure, example = prover.covers(blocks, group, needed=is_last)
        # A counterexample counts as one more point of the sample.
        share, certainty = (1.0, sure) if whole else (points / (points + 1), certainty)
    text = None
    if isinstance(space, DomainSpace):  # whose points a condition can spell
        certainty = certainty if blocks else PROVED
        text = spell(space.flags(missed), space.domain, MOST_BOXES) if space.exhaustive else None
        if text is None and group is None and len(blocks) <= MOST_BOXES:
            text = to_text(Not(any_of(map(space.condition, blocks))))
    elif isinstance(space, TermSpace):
        lacking = " + ".join(space.table(missed)["term"])
        return share, missed.bit_count(), lacking, certainty, example
    known = space.exhaustive or (share, certainty) == (1, PROVED)
    text = "FALSE" if known and not missed else text
    return share, missed.bit_count() if known else None, text or "", certainty, example


def unknown_coverage(curves: pd.DataFrame) -> pd.DataFrame:
    """Return the table of a run none of whose blocks could be judged."""
    rows = [(step, None, ALL, np.nan, None, "", "", "") for step in curves.index]
    return _table(rows)


def _table(rows: list[tuple]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=COLUMNS).astype({"action": "Int64", "missed": "Int64"})

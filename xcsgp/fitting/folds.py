"""Split a table into folds, so that the rows held out are new in the way that matters."""

import warnings
from itertools import pairwise
from numbers import Integral
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.table import Table
from xcsgp.errors import TableError
from xcsgp.learners.tables.evidence import originals
from xcsgp.learners.tables.options import FOLDS, FoldSplitter
from xcsgp.rundir.fit_record import Split

MOST_ROWS = 100_000
MOST_STRATIFIED = 2000  # groups; more take long to balance, and chance balances them well enough

Rows = NDArray[np.intp]


def _splitters() -> ModuleType:
    """Importing scikit-learn takes a second, which the usual folds of classes do not wait for."""
    from sklearn import model_selection

    return model_selection


class Fold(NamedTuple):
    training: Rows
    test: Rows


def folds_of(table: Table, folds: int | FoldSplitter | None, seed: int) -> list[Fold]:
    """Split a table into a number of folds, or None for the usual number, or as a splitter does."""
    if isinstance(folds, FoldSplitter):
        return _by_splitter(table, folds)
    rows = np.flatnonzero(table.row_weights)
    rows = np.sort(np.random.default_rng(seed).permutation(rows)[:MOST_ROWS])
    drawn, seed = table.take(rows), seed % 2**32
    with warnings.catch_warnings(action="ignore"):  # that a rare class is absent from some folds
        if table.groups is not None:
            found = _by_groups(drawn, folds, seed)
        else:
            found = _by_rows(drawn, folds, seed) if table.times is None else _by_time(drawn, folds)
    return [Fold(rows[training], rows[test]) for training, test in found]


def split_of(table: Table, asked: int | FoldSplitter | None, folds: list[Fold]) -> Split:
    """Tell what the folds keep apart. A splitter of the user's may ignore groups and times."""
    groups = table.groups
    if not is_a_number(asked) and isinstance(asked, _splitters().TimeSeriesSplit):
        return "time"
    if groups is not None and not any(np.isin(groups[a], groups[b]).any() for a, b in folds):
        return "groups"
    return "time" if table.times is not None and is_a_number(asked) else "rows"


def as_splitter(folds: Any) -> int | FoldSplitter | None:
    """Leave a number as it is. Anything else is what scikit-learn takes as `cv`."""
    return folds if is_a_number(folds) else _splitters().check_cv(folds)


def is_a_number(folds: object) -> bool:
    return folds is None or isinstance(folds, Integral)


def _by_rows(table: Table, folds: int | None, seed: int) -> list[Fold]:
    """The copies of a row stay with it."""
    firsts, kinds = np.unique(originals(table), return_inverse=True)
    labels = table.strata[firsts]
    commonest = np.bincount(labels).max()
    limit = (
        (commonest, "the rows of the commonest class")
        if table.classes
        else (len(firsts), "the rows")
    )
    if not (count := _count(folds, *limit)):
        return []
    if commonest < count:
        splitter = _splitters().KFold(count, shuffle=True, random_state=seed)
        return [_parted(np.isin(kinds, test)) for _, test in splitter.split(labels)]
    places = dealt(labels, count, seed)[kinds]
    return [_parted(places == fold) for fold in range(count)]


def dealt(labels: Rows, count: int, seed: int) -> Rows:
    """Deal the rows out class by class. Each gets the fold that `StratifiedKFold` gives it."""
    rng, classes = np.random.RandomState(seed), pd.factorize(labels)[0]
    hands = np.split(np.arange(len(labels)) % count, np.cumsum(np.bincount(classes))[:-1])
    places = np.empty(len(labels), np.intp)
    places[np.argsort(classes, kind="stable")] = np.concatenate(
        [rng.permutation(np.sort(hand)) for hand in hands]
    )
    return places


def _by_groups(table: Table, folds: int | None, seed: int) -> list[Fold]:
    """With times as well, the other groups' earlier rows are to predict a group's later ones."""
    assert table.groups is not None
    subjects = len(np.unique(table.groups))
    if not (count := _count(folds, subjects, f"the values of '{table.dependence.group}'")):
        return []
    can_balance = subjects <= MOST_STRATIFIED and np.bincount(table.strata).max() >= count
    kind = _splitters().StratifiedGroupKFold if can_balance else _splitters().GroupKFold
    splitter = kind(count, shuffle=True, random_state=seed)
    found = [Fold(*each) for each in splitter.split(table.strata, table.strata, table.groups)]
    if table.times is not None:
        is_later = table.times > np.quantile(table.times, 0.5, method="lower")
        found = [Fold(a[~is_later[a]], b[is_later[b]]) for a, b in found]
    return [fold for fold in found if len(fold.training) and len(fold.test)]


def _by_time(table: Table, folds: int | None) -> list[Fold]:
    """Test on stretches of the later half, so that every fit has at least half of the rows."""
    assert table.times is not None
    times = np.sort(given := table.times)
    most = min(len(times) // 2, len(np.unique(times)) - 1)
    if not (count := _count(folds, most, f"as many as '{table.dependence.time}' allows")):
        return []
    splitter = _splitters().TimeSeriesSplit(count, test_size=len(times) // 2 // count)
    # Rows of one moment stay together.
    starts = [max(times[test[0]], times[times > times[0]][0]) for _, test in splitter.split(times)]
    return [
        Fold(np.flatnonzero(given < start), np.flatnonzero((given >= start) & (given < end)))
        for start, end in pairwise([*np.unique(starts), np.inf])
    ]


def _by_splitter(table: Table, splitter: FoldSplitter) -> list[Fold]:
    try:
        with warnings.catch_warnings(action="ignore"):  # that a splitter has no use for the groups
            is_given = table.groups is not None and not table.dependence.is_found
            groups = pd.factorize(table.groups)[0] if is_given else None
            pairs = list(splitter.split(table.labels[:, None], table.labels, groups))
    except ValueError as error:
        raise TableError(f"folds: {error}") from None
    rows = np.arange(len(table))
    found = [Fold(*(rows[part][table.row_weights[part] > 0] for part in pair)) for pair in pairs]
    return [fold for fold in found if len(fold.training) and len(fold.test)]


def _count(folds: int | None, most: int, what: str) -> int:
    """Return the number of folds, or 0 if none was asked for and the table is too small."""
    if folds is None:
        return min(FOLDS, int(most)) if most >= 2 else 0
    if not 2 <= folds <= most:
        raise TableError(f"folds must be from 2 to {most:,}, {what}, not {folds}")
    return int(folds)


def _parted(is_held_out: NDArray[np.bool_]) -> Fold:
    return Fold(np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out))

"""Find the columns of ids whose rows share their labels.

A category or a measurement that predicts the label has rows that share it too. So a column must
also be named as ids are, or be laid out as they are.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.cells import digits_of, text_of
from xcsgp.data.correlation import CHANCE, Floats, agreement, indicators, less_group_means
from xcsgp.data.dates import looks_like_a_date
from xcsgp.data.ids import names_measures, names_subjects
from xcsgp.data.marks import is_number
from xcsgp.data.raw import RawColumn
from xcsgp.data.table import Table, missing_in

FEWEST_SUBJECTS = 8
NAMED_SHARE, OTHER_SHARE, WHOLE_SHARE = 0.05, 0.3, 0.9  # intraclass correlations of the label
RANKS_SHARE = 0.5  # in place of OTHER_SHARE for a number, which cut in two would give about that
TRAIT_SHARE, MOST_TRAITS = 0.5, 100
NEIGHBOURS = 4  # values of a column of numbers
SMOOTH = 0.8  # of what each value shares of a label, that neighbours share if it follows them

_NUMBERED = re.compile(r"[^\W\d]\D*\d+\w*").fullmatch


class _Sign(NamedTuple):
    place: int
    is_named: bool
    share: float
    subjects: int


def columns_of_ids(table: Table, columns: list[RawColumn]) -> list[int]:
    """Return their places. The first is the one to group by: patients, rather than their visits."""
    if not (signs := list(_signs(table, columns))):
        return []
    named = [sign for sign in signs if sign.is_named]
    least = max(sign.share for sign in named or signs) / 2
    strong = sorted((s for s in named or signs if s.share >= least), key=lambda s: s.subjects)
    # A trait such as height can pass for ids beside the real ones, and is still an input.
    return [sign.place for sign in (strong if named else strong[:1])]


def _signs(table: Table, columns: list[RawColumn]) -> Iterator[_Sign]:
    kinds = {column.name: column.kind for column in table.columns}
    labels, doubt = table.signals, CHANCE / max(len(columns), 1)
    least = OTHER_SHARE if table.classes else RANKS_SHARE

    @cache
    def without_copies() -> tuple[NDArray[np.bool_], Table]:
        rows = ~pd.Series(table.fingerprints()).duplicated().to_numpy()
        return rows, table.take(np.flatnonzero(rows))

    for place, raw in enumerate(columns):
        is_named = names_subjects(raw.name)
        if kinds.get(raw.name) in ("date", "yes/no", *["decimal"] * (not is_named)):
            continue
        share = _shared(raw, labels, doubt)
        if not is_named and share >= least:
            rows, others = without_copies()  # among copies of rows, any column would pass for ids
            again = _shared(distinct := raw.take(rows), labels[rows], doubt)
            share *= again >= least and _looks_like_ids(distinct, others, again, len(raw))
        if share >= (NAMED_SHARE if is_named else least):
            yield _Sign(place, is_named, share, len(raw.factorized[1]))


def _shared(raw: RawColumn, labels: Floats, doubt: float) -> float:
    """Return how far rows with one value share their labels, or 0 if that could be chance."""
    codes, values = raw.factorized
    given = ~np.asarray(values.isna() | (values == ""), np.bool_)[codes]
    if not FEWEST_SUBJECTS <= len(values) < given.sum():
        return 0.0
    share, chance = agreement(labels[given], codes[given])
    return share if chance < doubt else 0.0


def _label_follows(table: Table, neighbours: NDArray[np.int64], share: float) -> bool:
    """The settings of an experiment count up as ids do, but a numeric label then follows them."""
    return not table.classes and agreement(table.signals, neighbours).share > SMOOTH * share


def _looks_like_ids(raw: RawColumn, table: Table, share: float, rows: int) -> bool:
    """`rows` is how many the table has with its copies."""
    codes, values = raw.distinct
    is_in_runs = np.count_nonzero(np.diff(codes) == 0) >= 0.9 * (len(codes) - len(values))
    texts, are_many = list(filter(None, map(text_of, values))), len(values) ** 2 >= rows
    if 2 * sum(map(is_number, texts)) > len(texts):
        spelt = (digits_of(text, ".") or digits_of(text, ",") for text in map(text_of, values))
        numbers = np.array([float(digits or "nan") for digits in spelt])
        counts_up = np.nanmax(numbers) - np.nanmin(numbers) < 1.2 * len(texts)
        neighbours = np.argsort(np.argsort(numbers))[codes] // NEIGHBOURS
        is_numbered = is_in_runs and counts_up and np.nanmin(numbers) in (0, 1)
        is_numbered = is_numbered and not (table.classes and names_measures(raw.name))
        if is_numbered and share >= WHOLE_SHARE and not _label_follows(table, neighbours, share):
            return True
        return bool(is_in_runs or (counts_up and are_many)) and _has_traits(raw, table, neighbours)
    if looks_like_a_date(texts[0]):
        return False
    is_planned = is_in_runs or (are_many and not np.ptp(np.bincount(codes)))
    if is_planned and all(map(_NUMBERED, texts)):
        return True
    return bool(is_in_runs or are_many) and _has_traits(raw, table, None)


def _has_traits(raw: RawColumn, table: Table, neighbours: NDArray[Any] | None) -> bool:
    """Tell whether some other input is alike within each id, as a patient's height is.

    What goes with a measurement is alike among its `neighbours` as well, and so is no trait.
    """
    doubt = CHANCE / len(table.columns)
    for column in islice((c for c in table.columns if c.name != raw.name), MOST_TRAITS):
        given = ~missing_in(cells := table.cells[column.name])
        ranks, ids = pd.factorize(cells[given], sort=True)[0], raw.factorized[0][given]
        signals = indicators(ranks) if column.holds_words else ranks[:, None].astype(float)
        if neighbours is not None and given.any():
            if agreement(signals, neighbours[given]).share >= TRAIT_SHARE:
                continue
            signals = less_group_means(signals, neighbours[given])
        share, chance = agreement(signals, ids)
        if share >= TRAIT_SHARE and chance < doubt:
            return True
    return False

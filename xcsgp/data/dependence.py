"""Find the subjects that a table's rows belong to, and the time at which each was taken.

The user may name those columns. Otherwise the table may show them, by labels that hang together.

These are the signs that `fit` looks for. A numeric label counts by its ranks there, and ids without
such a name must share it by 0.5. Labels are *shared* by their intraclass correlation, which must
also pass an F test at 1 in 10,000.

- ids, by their name: a name such as `store_id`, `subject` or `patient`, eight or more values, and
  labels shared by 0.05
- other words as ids: labels shared by 0.3, rows in runs or more values than rows of each, and a
  *trait*: another input that is alike within each. Words such as `M309` need no trait if their rows
  come in runs, or equally often.
- other numbers as ids: labels shared by 0.3, numbers that come in runs, or count up to more than
  the rows of each, and a trait that the next numbers do not share. Numbers in runs that count up
  from 1 need no trait if the labels are shared by 0.9, unless a numeric label follows them, or
  classes do and they have a name such as `dose` or `age`.
- time: ten or more dates, nine in ten of whose steps go one way, and labels shared in stretches of
  some length. Months, and numbers under a name such as `year` or `timestamp`, count as dates. Those
  of birth do not. Such a column is never taken for ids.
- copies: three times as many repeated rows as independent columns would give, whatever their dates,
  and labels shared by 0.5. A table of under 20 cases that each recur often has none. The three
  commonest rows may be kinds that recur, and count for more.

Of several columns of ids, the folds go by the one with fewest values. A category that predicts the
label can look like ids, and ids can look like such a category. `--keep` and `--group` settle it.
"""

import re
from collections.abc import Container
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.cells import folded, text_of
from xcsgp.data.column import Mark
from xcsgp.data.correlation import (
    CHANCE,
    Floats,
    agreement,
    in_time_order,
    less_group_means,
)
from xcsgp.data.dates import Order, describe_dates
from xcsgp.data.ids import names_subjects, names_times
from xcsgp.data.numbers import describe_numbers
from xcsgp.data.raw import RawColumn
from xcsgp.data.subjects import columns_of_ids
from xcsgp.data.table import Table, missing_in
from xcsgp.errors import TableError

MOST_ROWS = 100_000  # that are looked at for signs, as many as the folds have
FEWEST_DATES, IN_ORDER = 10, 0.9

_OF_BIRTH = re.compile(r"birth|born|\bdob\b", re.IGNORECASE).search
_MONTH_OR_DAY = re.compile(r"(19|20)\d\d(-?(0[1-9]|1[0-2]))(-?[0-3]\d)?").fullmatch


def groups_in(raw: RawColumn) -> NDArray[np.uint64]:
    """Give each subject a number that is the same in any file. A row without one is its own."""
    names = raw.read(lambda cell: folded(text_of(cell)).removesuffix(".0"), object)
    blank = names == ""
    names[blank] = [f"\0{raw.origin.name}:{line}" for line in raw.lines[blank]]
    return np.asarray(pd.util.hash_array(names))


def with_named_columns(
    table: Table, group: RawColumn | None, time: RawColumn | None, mark: Mark, order: Order | None
) -> Table:
    """Add the subjects and the times of the columns that the user has named."""
    for raw in filter(None, (group, time)):
        if len(set(raw.counts) - {""}) < 2:
            raise TableError(
                f"{raw.origin.name}: '{raw.name}' needs two values or more, to hold some rows out"
            )
    if group is not None:
        table = table.with_groups(group.name, groups_in(group))
    if time is not None:
        if (times := _times_in(time.holding(words=False), mark, order, True)) is None:
            raise TableError(
                f"{time.origin.name}: the times in '{time.name}' must be dates or numbers"
            )
        table = table.with_times(time.name, times)
    return table


def with_signs(
    table: Table, columns: list[RawColumn], inputs: Container[str] = ()
) -> tuple[Table, list[str]]:
    """Add the subjects and the times that the labels show, and list the columns of ids.

    `columns` may be more than the table has. The `inputs` are known to be no ids.
    """
    some, samples = table, columns
    if len(table) > MOST_ROWS:
        rows = np.random.default_rng(0).random(len(table)) < MOST_ROWS / len(table)
        some, samples = table.take(np.flatnonzero(rows)), [raw.take(rows) for raw in columns]
    labels = some.signals
    open_places = [
        place
        for place, raw in enumerate(samples)
        if raw.name not in inputs and not _counts_time(raw, some, labels)
    ]
    ids = [open_places[k] for k in columns_of_ids(some, [samples[p] for p in open_places])]
    if ids:
        table = table.with_groups(columns[ids[0]].name, groups_in(columns[ids[0]]), is_found=True)
        labels = less_group_means(labels, groups_in(samples[ids[0]]))
    for raw, sample in zip(columns, samples, strict=True):
        is_a_sign = _shows_time(sample, some, labels)
        if is_a_sign and (times := _possible_times(raw, table)) is not None:
            table = table.with_times(raw.name, times, is_found=True)
            break
    return table, [columns[place].name for place in ids]


def _shows_time(raw: RawColumn, table: Table, labels: Floats) -> bool:
    times = _possible_times(raw, table)
    return times is not None and _is_in_order(times) and _drifts(labels, times)


def _counts_time(raw: RawColumn, table: Table, labels: Floats) -> bool:
    """Days may count up just as subjects do, and then only the column's name tells them apart."""
    return (
        names_times(raw.name) and not names_subjects(raw.name) and _shows_time(raw, table, labels)
    )


def _times_in(raw: RawColumn, mark: Mark, order: Order | None, any_number: bool) -> Floats | None:
    """Read dates, or months such as 2021-03. Other numbers count only if `any_number`."""
    if described := describe_dates(raw, order):
        return as_times(described[1])
    if raw.probe and all(_MONTH_OR_DAY(text_of(cell)) for cell in raw.probe):
        return as_times(raw.read(lambda cell: text_of(cell).replace("-", "") or "nan", str))
    described = describe_numbers(raw, mark) if any_number else None
    return as_times(described[1]) if described else None


def _possible_times(raw: RawColumn, table: Table) -> Floats | None:
    """Read a column of dates, or of numbers that are named as times are."""
    cells, is_named = table.cells.get(raw.name), names_times(raw.name)
    if _OF_BIRTH(raw.name.replace("_", " ")):
        return None
    if cells is not None and cells.dtype != object:
        return as_times(cells) if cells.dtype.kind == "M" or is_named else None
    with suppress(ValueError):  # a slip is no error, in a column that is not an input
        return _times_in(raw, ".", None, is_named)
    return None


def _is_in_order(times: Floats) -> bool:
    """Dates in no order, such as those of birth, are not the times at which rows were taken."""
    steps = np.sign(np.diff(times[np.isfinite(times)]))
    rises, moves = int(np.sum(steps > 0)), int(np.count_nonzero(steps))
    return moves + 1 >= FEWEST_DATES and max(rises, moves - rises) >= IN_ORDER * moves


def _drifts(labels: Floats, times: Floats) -> bool:
    """Tell whether neighbours in time share their labels, in stretches of any length."""
    series = labels[in_time_order(times)]
    lengths = [2**power for power in range(1, (len(series) // 4).bit_length(), 2)]
    stretches = (np.arange(len(series)) // length for length in lengths)
    return any(agreement(series, each).chance < CHANCE for each in stretches)


def as_times(cells: NDArray[Any]) -> Floats:
    """A row without a time comes before all others, so that it is never held out."""
    times = np.where(missing_in(cells), np.nan, cells.astype(float))
    return np.where(np.isfinite(times), times, -np.inf)

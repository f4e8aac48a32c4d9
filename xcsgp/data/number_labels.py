"""The label, where it is a number to predict."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.cells import text_of
from xcsgp.data.codes import nines_in, sentinels_in, without_codes
from xcsgp.data.column import MISSING_MARKS, Column, Mark, numbers_of_codes
from xcsgp.data.ids import why_numbers_are_ids
from xcsgp.data.marks import is_number
from xcsgp.data.numbers import describe_numbers, has_leading_zeros, read_numbers
from xcsgp.data.raw import RawColumn
from xcsgp.errors import TableError

Floats = NDArray[np.float64]

LARGEST = 1e30  # as with the inputs, so that sums of squares stay well within floats


def read_number_labels(
    raw: RawColumn,
    mark: Mark,
    codes: tuple[str, ...],
    is_asked: bool,
    is_plain: bool,
    notes: list[str],
) -> tuple[Floats, Column]:
    """Return each row's number or NaN, and the record of how the cells were read.

    With `is_plain` the user has said that every number is one, and none a code.
    """
    raw, where = _as_numbers(raw), f"{raw.origin.name}: the label '{raw.name}'"
    if (described := describe_numbers(raw, mark, codes)) is None:
        words = [text for text in raw.counts if text and not is_number(text)]
        word = min(words, key=lambda text: text.lower() in MISSING_MARKS)
        raise raw.error(
            word,
            f"'{word}' is not a number, and the label is read as one; "
            "give it to --missing if it means unknown, or the column to --category",
        )
    column, labels = described[0], _within_limits(raw, described[1])
    if not len(given := labels[~np.isnan(labels)]):
        raise TableError(f"{where} is empty")
    if not np.ptp(given):
        raise TableError(
            f"{where} is {text_of(given[0])} in every row, so there is nothing to learn"
        )
    if np.ptp(given) < 1 / LARGEST:
        raise TableError(f"{where} varies by less than {1 / LARGEST:g}; give it a smaller unit")
    if not is_asked and column.kind == "integer" and has_leading_zeros(raw):
        raise TableError(
            f"{where} seems to hold codes, since some start with 0. "
            "Give it to --category if it does, or else ask for --regress"
        )
    if not is_asked and (why := why_numbers_are_ids(column, labels, False)):
        notes.append(f"the label '{raw.name}' is {why}; --label picks another")
    if is_plain:
        return labels, column
    if nines := nines_in(labels):
        notes.append(
            f"in '{raw.name}', {' and '.join(nines)} repeats far outside the other values, "
            "and counts as missing; --number says otherwise"
        )
        labels = np.where(np.isin(labels, numbers_of_codes(nines)), np.nan, labels)
        column = column.model_copy(update={"missing_codes": (*codes, *nines)})
    if sentinels := sentinels_in(labels):
        notes.append(
            f"in '{raw.name}', {' and '.join(map(text_of, sentinels))} repeats far outside the "
            "other values, and is fitted as it stands; if it means unknown, give it to --missing"
        )
    return labels, column


def read_test_numbers(raw: RawColumn, column: Column, sure: Mark | None) -> Floats:
    """Read the labels of other rows as the training table's were read."""
    raw = without_codes(_as_numbers(raw), column.missing_codes)
    labels = _within_limits(raw, read_numbers(raw, column, sure))
    if np.isnan(labels).all():
        raise TableError(f"{raw.origin.name}: the label '{raw.name}' is empty")
    return labels


def _as_numbers(raw: RawColumn) -> RawColumn:
    """Digits that are held as text or as categories are numbers here, and not codes."""
    raw = raw.holding(words=False)
    cells = (
        raw.cells.astype(object) if isinstance(raw.cells.dtype, pd.CategoricalDtype) else raw.cells
    )
    return replace(raw, cells=cells, origin=replace(raw.origin, typed=False))


def _within_limits(raw: RawColumn, numbers: NDArray[np.generic]) -> Floats:
    labels = numbers.astype(float)
    if (beyond := abs(labels) > LARGEST).any():
        row = int(beyond.argmax())
        remedy = "drop the row" if raw.origin.is_frame else "give it to --missing"
        raise raw.error(
            row,
            f"a label must lie within ±{LARGEST:g}, and this one is {labels[row]:g}; "
            f"correct it, or {remedy}",
        )
    return labels

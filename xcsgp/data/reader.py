"""Read a table to learn from: decide what each column holds, and say what was understood.

What is decided of a file, and the options that overrule it:

- a header: words above numbers or dates, or words that do not recur below; without one, columns are
  `column1`, `column2`, . Option: `--header`, `--no-header`.
- the label: the last column. Option: `--label`.
- skipped rows: titles, repeats of the header, a survey's further headers, a row of units, a last
  row that starts with "Total", and rows without a label.
- id-like columns, left out: words or codes that mostly occur once; row numbers, unless under a
  name like `day` or `dose`; nearly unique integers under a name like `id`, or of five digits or
  more in an unnamed first column, or all of nine or more, as account numbers are. Option: `--keep`,
  `--ignore`.
- codes that look like numbers: whole numbers are codes if one has a leading zero, as `02139` has.
  Option: `--category`, `--number`.
- the decimal mark: from the cells that could only be read one way. Option: `--decimal`.
- day or month first: from the dates that could only be read one way; with dots, the day is first.
  Option: `--dates`.

A name that comes again is numbered, so the second `score` is `score.1`. If the header is one name
short, as R writes it, each row's first cell is its name, and is skipped.

A malformed file is an error, never a shorter table. That covers a ragged row, a quote left open, a
stray word among numbers or dates, in the label too, and numbers with a unit in each cell.

- A number is the nearest 64-bit float, taken for the shortest decimal that it prints as, so 0.1 +
  0.2 = 0.3. A column of whole numbers keeps all their digits, up to 10^29.
- A percentage keeps the unit of the training file: `55%` is 55 if that was text, and 0.55 if it was
  a workbook. The rules say which, and new rows are converted to it. In a column that had no percent
  signs, `55%` is an error, since it could be either.
- Infinity is beyond every threshold. A comparison that calculates with it does not hold.
- A date is kept to the microsecond. If the column has time zones, it is converted to UTC. A year of
  two digits lies from 1969 to 2068.
- Spellings of a category that differ only in letter case, or in how accents are stored, are one.
  Single letters keep their case, and so does a column of genotypes such as `AA`, `Aa` and `aa`.
- **`NA`, `None` and `?`** among words are categories, since they may mean North America or no
  garage. pandas reads the first two as missing. So if a column has one such word and no blanks, a
  missing cell in new rows counts as that word, and the rules say so. If it has both, give pandas
  `keep_default_na=False`, or it cannot tell them apart.

pandas, polars and Arrow frames, and numpy arrays, keep their types. Booleans are yes/no, byte
strings are UTF-8 text, and a duration or a time of day is a number of seconds. Columns are found by
name, unless all the names are integers. An ordered categorical keeps its order, so a rule may say
`size >= "medium"`. Text is read as in a file, except that letter case matters, and that text of
digits alone is a code. The estimators leave no column out.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.cells import text_of
from xcsgp.data.codes import sentinels_in, without_codes
from xcsgp.data.column import MISSING_MARKS, Column, Mark, Source
from xcsgp.data.dates import Order, describe_dates
from xcsgp.data.dependence import with_named_columns, with_signs
from xcsgp.data.grid import read_grid
from xcsgp.data.ids import names_subjects, why_numbers_are_ids, why_words_are_ids
from xcsgp.data.labels import UNKNOWN, is_continuous, note_on_unlabelled, read_labels
from xcsgp.data.marks import decimal_mark, is_number
from xcsgp.data.number_labels import read_number_labels
from xcsgp.data.numbers import describe_numbers, has_leading_zeros, is_failure
from xcsgp.data.raw import Grid, RawColumn
from xcsgp.data.table import Cells, Dependence, Label, Table, missing_in
from xcsgp.data.weights import read_weights, unfolded
from xcsgp.data.words import describe_words
from xcsgp.errors import TableError

_THREADS, _MANY_ROWS = 4, 10_000

Described = tuple[Column, NDArray[Any]]
Place = str | int
"""A column's name, or its position counted from 1."""


@dataclass(frozen=True)
class Reading:
    table: Table
    name: str
    layout: str
    notes: list[str]

    @property
    def left_out(self) -> dict[str, str]:
        """The columns that are not inputs, and why."""
        return self.table.left_out


class _Wish(NamedTuple):
    """What the user has said of one column."""

    is_kept: bool = True
    is_category: bool = False
    is_number: bool = False
    order: Sequence[Any] = ()
    codes: tuple[str, ...] = ()


def read_table(
    path: Any,
    *,
    label: Place | None = None,
    regress: bool = False,
    ignore: Sequence[Place] = (),
    keep: Sequence[Place] = (),
    category: Sequence[Place] = (),
    number: Sequence[Place] = (),
    order: Mapping[Any, Sequence[Any]] | None = None,
    missing: Sequence[Any] = (),
    weight: Place | None = None,
    counts: Place | None = None,
    group: Place | None = None,
    time: Place | None = None,
    shuffle: bool = False,
    header: bool | None = None,
    decimal: Mark | None = None,
    dates: Order | None = None,
    sheet: str | None = None,
) -> Reading:
    """Read a file or a data frame. A column is given by name, or by position counted from 1."""
    check_options(decimal, dates)
    if shuffle and (group is not None or time is not None):
        raise TableError("--shuffle asks for random folds, so it goes with no --group or --time")
    if weight is not None and counts is not None:
        raise TableError("give --weight or --counts, not both")
    grid = read_grid(path, header, sheet)
    source, names, notes = grid.origin.name, grid.names, list(grid.notes)
    ignored, kept, categories, numbers = (
        set(map(grid.place, several(given))) for given in (ignore, keep, category, number)
    )
    orders = {grid.place(name): levels for name, levels in (order or {}).items()}
    asked = {"weight": weight, "count": counts, "group": group, "time": time}
    roles = {role: grid.place(given) for role, given in asked.items() if given is not None}
    target, left_out = _label_and_left_out(grid, label, roles, ignored, kept)
    places = [place for place, name in enumerate(names) if place != target and name not in left_out]
    if not places:
        raise TableError(
            f"{source} has no column but the label ({grid.layout}), so there are no inputs"
        )
    codes, worded = _codes_by_place(grid, missing), categories | orders.keys()
    is_plain = target in numbers
    numbers |= {target} if regress else set()
    for place in numbers & worded:
        raise TableError(f"'{names[place]}' cannot be both a number and a category")
    raws = [
        without_codes(
            raw.holding(place in worded) if place in worded or place in numbers else raw,
            codes[place],
        )
        for place, raw in enumerate(grid.columns)
    ]
    counted = [*places, *(place for role, place in roles.items() if role != "group")]

    def is_a_number(mark: Mark) -> bool:
        return target in numbers or (target not in worded and is_continuous(raws[target], mark))

    counted += [target] * any(map(is_a_number, get_args(Mark)))
    mark = decimal or mark_of(grid, [raws[place] for place in counted if place not in worded])
    labels: NDArray[Any]
    classes, record = list[Label](), None
    if is_a_number(mark):
        is_asked = target in numbers
        labels, record = read_number_labels(
            raws[target], mark, codes[target], is_asked, is_plain, notes
        )
    else:
        labels, classes = read_labels(raws[target], mark, target in worded, notes)
    skipped = list(grid.notes)
    if not (rows := labels != UNKNOWN if classes else ~np.isnan(labels)).all():
        notes.append(note_on_unlabelled(raws[target], ~rows))
        raws, labels = [raw.take(rows) for raw in raws], labels[rows]
        skipped.append(f"rows without a label are left out: {np.sum(~rows):,}")

    def examine(place: int) -> tuple[Described | str, list[str]]:
        is_kept = place in kept or place in worded or place in numbers or place == roles.get("time")
        wish = _Wish(
            is_kept or len(places) == 1,
            place in worded,
            place in numbers,
            orders.get(place, ()),
            codes[place],
        )
        return _input(raws[place], wish, mark, dates, place == 0 and not grid.has_header)

    described = []
    # Arrow converts text without the interpreter's lock, which pays only for long columns.
    with ThreadPoolExecutor(_THREADS if len(labels) > _MANY_ROWS else 1) as pool:
        for place, (outcome, remarks) in zip(places, pool.map(examine, places), strict=True):
            notes += remarks
            if isinstance(outcome, str):
                left_out[names[place]] = outcome
            else:
                described.append(outcome)
    if not described:
        causes = "; ".join(f"'{name}' ({why})" for name, why in left_out.items())
        raise TableError(f"{source} has no input left: {causes}")
    layout = Source(names=names, has_header=grid.has_header, separator=grid.separator)
    table = Table(
        *_unzipped(described), labels, classes, names[target], layout, label_column=record
    )
    dependence = Dependence(is_denied=shuffle or counts is not None)
    table = replace(table, left_out=left_out, skipped=skipped, dependence=dependence)

    by_role = {role: raws[place] for role, place in roles.items()}
    table = with_named_columns(table, by_role.get("group"), by_role.get("time"), mark, dates)
    if not shuffle and group is None and time is None:
        others = [raw for place, raw in enumerate(raws) if place not in (target, *roles.values())]
        table = _without_ids(
            *with_signs(table, others, {names[p] for p in kept | worded | numbers})
        )
    if "weight" in by_role:
        weights = read_weights(by_role["weight"], mark)
        table = replace(table, weights=weights, weight_name=by_role["weight"].name)
    if "count" in by_role:
        table = unfolded(table, by_role["count"], mark, notes)
        table = replace(table, counts_name=by_role["count"].name)
    header_text = f"{'with a' if grid.has_header else 'no'} header"
    summary = f"{grid.layout}, {header_text}" + ", decimal commas" * (mark == ",")
    return Reading(table, source, summary, notes)


def read_inputs(grid: Grid) -> tuple[list[Column], Cells]:
    """Read every column as an input, and leave none out."""
    mark = mark_of(grid, grid.columns)
    return _unzipped(
        [_values(raw, _Wish(), mark, None, []) or describe_words(raw, []) for raw in grid.columns]
    )


def check_options(decimal: str | None, dates: str | None) -> None:
    for name, value, kind in (("decimal", decimal, Mark), ("dates", dates, Order)):
        if value is not None and value not in get_args(kind):
            raise TableError(f"--{name} is {' or '.join(get_args(kind))} and not '{value}'")


def several(given: Any) -> Sequence[Any]:
    return [given] if isinstance(given, str | int | float) else given


def _label_and_left_out(
    grid: Grid, label: Place | None, roles: dict[str, int], ignored: set[int], kept: set[int]
) -> tuple[int, dict[str, str]]:
    """Return the label's place, and the columns that the user has given another use or none."""
    taken = dict.fromkeys(sorted(ignored), "ignored")
    taken |= {place: f"the {role}" for role, place in roles.items()}
    rest = [place for place in range(len(grid.names)) if place not in taken]
    target = grid.place(label) if label is not None else max(rest, default=0)
    if target in taken:
        raise TableError(
            f"{grid.origin.name}: the label '{grid.names[target]}' cannot also be {taken[target]}"
        )
    left_out = {grid.names[place]: "ignored" for place in sorted(ignored)}
    for role, place in roles.items():
        if role != "time" and (role != "group" or place not in kept):
            left_out[grid.names[place]] = f"it holds the {role}s"
    return target, left_out


def _codes_by_place(grid: Grid, missing: Sequence[Any]) -> list[tuple[str, ...]]:
    """Read codes for missing cells. Each is for all the columns, or is like `income=-999`."""
    common: list[str] = []
    own: dict[int, list[str]] = {}
    for text in map(text_of, several(missing)):
        name, _, code = text.rpartition("=")
        (own.setdefault(grid.place(name), []) if name else common).append(code.strip())
    return [(*common, *own.get(place, ())) for place in range(len(grid.columns))]


def _input(
    raw: RawColumn, wish: _Wish, mark: Mark, order: Order | None, unnamed_first: bool
) -> tuple[Described | str, list[str]]:
    """Return a column and its cells, or why it is left out; and remarks on it."""
    remarks: list[str] = []
    found = None if wish.is_category else _values(raw, wish, mark, order, remarks)
    if not wish.is_kept and (
        why := why_numbers_are_ids(*found, unnamed_first) if found else why_words_are_ids(raw)
    ):
        return why, remarks
    column, cells = found = found or describe_words(raw, remarks, wish.order, wish.codes)
    empty = not column.categories if column.holds_words else missing_in(cells).all()
    return "it is empty" if empty else found, remarks


def _values(
    raw: RawColumn, wish: _Wish, mark: Mark, order: Order | None, remarks: list[str]
) -> Described | None:
    """Read a column of dates or of quantities. Return None for words, and for codes."""
    if dates := describe_dates(raw, order):
        return dates[0].model_copy(update={"missing_codes": wish.codes}), dates[1]
    if names_subjects(raw.name) and not wish.is_number and _has_letters(raw):
        return None  # such as 207a among the subjects' numbers
    if not (numbers := describe_numbers(raw, mark, wish.codes)):
        if wish.is_number:
            raise TableError(f"{raw.origin.name}: '{raw.name}' holds words, so it is no number")
        return None
    column, cells = numbers
    if column.kind == "integer" and not wish.is_number and has_leading_zeros(raw):
        remarks.append(
            f"'{raw.name}' holds codes, since some start with 0; --number says otherwise"
        )
        return None
    if (gaps := missing_in(cells)).any():
        failed = {text: n for text, n in raw.take(gaps).counts.items() if is_failure(text)}
        if failed:
            remarks.append(
                f"in '{raw.name}', {min(failed)} counts as missing: {sum(failed.values()):,} cells"
            )
    if sentinels := () if column.long or wish.is_number else sentinels_in(cells):
        remarks.append(
            f"in '{raw.name}', no rule calculates with {' or '.join(map(text_of, sentinels))}, "
            "which repeats far outside the other values; if it means unknown, give it to --missing"
        )
    return column.model_copy(update={"sentinels": sentinels}), cells


def _has_letters(raw: RawColumn) -> bool:
    return any(not is_number(text) and text.lower() not in MISSING_MARKS for text in raw.counts)


def _without_ids(table: Table, ids: list[str]) -> Table:
    """A rule on a subject's id says nothing of the next subject."""
    dropped = {name: "id-like: its rows share their labels" for name in ids if name in table.cells}
    if len(dropped) in (0, len(table.columns)):
        return table
    table = table.with_inputs([column for column in table.columns if column.name not in dropped])
    return replace(table, left_out=table.left_out | dropped)


def mark_of(grid: Grid, columns: list[RawColumn]) -> Mark:
    """Semicolons go with decimal commas, so beside them 1.234 is in doubt too."""
    return decimal_mark(columns, lambda _: grid.separator == ";")


def _unzipped(described: list[Described]) -> tuple[list[Column], Cells]:
    return [column for column, _ in described], {column.name: cells for column, cells in described}

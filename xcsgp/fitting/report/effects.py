"""Work out what each column's terms give, over the range of the column and beside the rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.column import Column
from xcsgp.data.table import DATES, Cells, Table, missing_in
from xcsgp.fitting.report.dots import Dots, Floats, bins_of, dots_of, is_lone, round_ends
from xcsgp.fitting.report.marks import Marks, date_marks
from xcsgp.fitting.report.pictures import FEWEST_ROWS
from xcsgp.language import input_names, to_text
from xcsgp.language.sums import Addend, added, addends
from xcsgp.language.syntax import (
    Arithmetic,
    Comparison,
    Date,
    Input,
    Node,
    cell_test,
    operate,
    walk,
)
from xcsgp.plain_text import round_multiples, round_numbers
from xcsgp.rules.formulas import FormulaCells
from xcsgp.rules.models import ClassModel, NumberModel
from xcsgp.rules.named_values import with_named_values
from xcsgp.rules.terms import term_of

TRIED_ROWS = 200  # that are given each value of a column in turn
STEPS = 40  # along an axis, at least
MOST_DOTS = 10
MOST_LEVELS = 12  # that get a place each on an axis
OUTER = 0.1  # of the rows, that lie beyond each edge of a band

Trees = Sequence[Node]

_DAY, _EPOCH = np.timedelta64(1, "D"), np.datetime64(0, "s")


class Effect(NamedTuple):
    """A column's picture. Categories, and the missing cell, are levels beside the axis."""

    name: str
    terms: list[str]
    x: Floats
    """The places along the axis, and then those of the levels."""
    levels: Marks
    marks: Marks | None
    """Along an axis of dates."""
    curves: dict[str, Floats]
    """For each score, or for the one prediction: `[mean or low or high, place]` over the rows."""
    dots: Dots | None
    spread: float
    """How much the column moves the prediction, from one row of the table to another."""


class Sums(NamedTuple):
    """What is added up for some rows: one rule's formula, or the points of each class."""

    terms: dict[str, list[Addend]]
    rows: Table
    misses: Floats | None
    """By how much the sum should have been higher, for each row."""
    weights: Floats
    is_points: bool = False
    is_exponent: bool = False


class _Axis(NamedTuple):
    cells: NDArray[Any]
    """The values that are tried."""
    x: Floats
    levels: Marks
    of_rows: Floats
    """Each row's place."""
    cuts: Floats
    marks: Marks | None = None


def sums_of_rule(model: NumberModel, place: int, table: Table) -> Sums:
    """A formula is drawn over its own rows alone, since it was not fitted to any others."""
    terms = model.rules[place].terms
    rows = table.take(np.flatnonzero(model.deciding_rules(table.cells, len(table)) == place))
    values, weights = model.predict(rows.cells, len(rows)), rows.row_weights
    with np.errstate(all="ignore"):
        misses = np.log(rows.labels / values) if terms.is_exponent else rows.labels - values
    misses[is_lone(misses)] = np.nan
    if (known := np.isfinite(misses)).any():
        misses -= np.average(misses[known], weights=weights[known])
    return Sums({"": terms.addends}, rows, misses, weights, is_exponent=terms.is_exponent)


def sums_of_card(model: ClassModel, table: Table) -> Sums:
    odds = model.odds
    assert odds is not None
    terms = {str(model.classes[k]): addends(odds.sums[k]) for k in odds.listed(model.rule_list)}
    if odds.lone is None:
        return Sums(terms, table, None, table.row_weights, is_points=True)
    # One step of Newton's method turns a class that was seen into the points that it calls for.
    chances = model.probabilities(table.cells, len(table))[:, odds.lone].clip(1e-6, 1 - 1e-6)
    variances = chances * (1 - chances)
    misses = ((table.labels == odds.lone) - chances) / variances * odds.doubling / np.log(2)
    return Sums(terms, table, misses, table.row_weights * variances, is_points=True)


def effects_of(sums: Sums, columns: list[Column]) -> list[Effect]:
    """Return the pictures of the columns that the terms read, the strongest first."""
    by_column: dict[str, dict[str, list[Addend]]] = {}
    for score, terms in sums.terms.items():
        for term in terms:
            for name in input_names(term_of(term)):
                by_column.setdefault(name, {}).setdefault(score, []).append(term)
    weights, draws = sums.rows.row_weights, np.random.default_rng(0)
    tried = draws.choice(len(weights), TRIED_ROWS, p=weights / weights.sum())
    sample = {name: sums.rows.cells[name][tried] for name in by_column}
    effects = (
        _effect(column, by_column[column.name], sums, sample, columns)
        for column in columns
        if column.name in by_column
    )
    return sorted(filter(None, effects), key=lambda effect: -effect.spread)


def _effect(
    column: Column, terms: dict[str, list[Addend]], sums: Sums, sample: Cells, columns: list[Column]
) -> Effect | None:
    """Give each row of the sample each value of the column in turn."""
    trees = [added(each) for each in terms.values()]
    (shown,) = with_named_values([column], _parts(trees, column.name) or [Input(column.name)])
    axis = (_of_words if column.holds_words else _of_numbers)(shown, trees, sums.rows)
    on_axis, size = np.isfinite(axis.of_rows), len(axis.x)
    if not size or not on_axis.any():
        return None
    cells = {name: np.repeat(values, size) for name, values in sample.items()}
    cells[column.name] = np.tile(axis.cells, TRIED_ROWS)
    reader = FormulaCells(cells, columns, TRIED_ROWS * size)
    places = axis.x.searchsorted(axis.of_rows[on_axis]).clip(0, size - 1)
    shares = np.bincount(places, minlength=size) / len(places)
    curves, spread, dots = {}, 0.0, None
    for score, tree in zip(terms, trees, strict=True):
        values = reader.values(tree).reshape(TRIED_ROWS, size)
        values[~np.isfinite(values)] = np.nan
        if not len(values := values[~np.isnan(values).all(axis=1)]):
            continue
        centred = values - (np.nan_to_num(values) @ shares)[:, None]
        spread = max(spread, float(np.nansum((centred**2).mean(axis=0) * shares)) ** 0.5)
        values = values if sums.is_points else centred
        curves[score] = np.vstack([values.mean(axis=0), np.quantile(values, [OUTER, 1 - OUTER], 0)])
        if sums.misses is not None:
            given = np.interp(axis.of_rows, axis.x, curves[score][0])
            x = np.where(np.isfinite(sums.misses + given), axis.of_rows, np.nan)
            dots = dots_of(_bins(axis, x), x, given, sums.misses, sums.weights)
    texts = [
        f"{score}: " * (len(sums.terms) > 1) + to_text(term_of(t))
        for score in terms
        for t in terms[score]
    ]
    effect = Effect(column.name, texts, axis.x, axis.levels, axis.marks, curves, dots, spread)
    is_unordered = column.kind == "category" and not column.ordered
    return None if not curves else _rising(effect) if is_unordered else effect


def _rising(effect: Effect) -> Effect:
    """Put categories that have no order in that of their first curve."""
    order = next(iter(effect.curves.values()))[0].argsort(kind="stable")
    dots = effect.dots and effect.dots._replace(x=order.argsort()[effect.dots.x.astype(int)])
    return effect._replace(
        levels=[(float(place), effect.levels[k][1]) for place, k in enumerate(order)],
        curves={score: curve[:, order] for score, curve in effect.curves.items()},
        dots=dots,
    )


def _bins(axis: _Axis, x: Floats) -> list[NDArray[np.intp]]:
    places = [place for place, _ in axis.levels]
    bins = bins_of(np.where(np.isin(x, places), np.nan, x), axis.cuts, MOST_DOTS)
    return bins + [rows for p in places if len(rows := np.flatnonzero(x == p)) >= FEWEST_ROWS]


def _of_words(column: Column, trees: Trees, table: Table) -> _Axis:
    """Show the categories that the rules name. All the others are one level."""
    cells, named = table.cells[column.name], column.categories
    is_missing = missing_in(cells)
    is_other = ~is_missing & ~np.isin(np.where(is_missing, "", cells).astype(str), named)
    levels: list[tuple[Any, str, NDArray[np.bool_]]] = [(w, w, cells == w) for w in named]
    if len(levels) > MOST_LEVELS:
        levels = _merged(levels, column, trees)
    if is_other.any():
        levels.append((cells[is_other][0], "the rest", is_other))
    if is_missing.sum() >= FEWEST_ROWS:
        levels.append((None, "missing", is_missing))
    x = np.arange(len(levels), dtype=float)
    of_rows = np.select([rows for _, _, rows in levels], list(x), np.nan) if levels else x
    marks = [(float(place), text) for place, (_, text, _) in enumerate(levels)]
    return _Axis(np.array([word for word, _, _ in levels], object), x, marks, of_rows, x[:0])


def _merged(levels: list[Any], column: Column, trees: Trees) -> list[Any]:
    """Make one level of the categories that every test treats alike."""
    words = np.array(column.categories, object)
    holds = FormulaCells({column.name: words}, [column], len(words)).holds
    tests = [holds(part) for part in _parts(trees, column.name) if isinstance(part, Comparison)]
    alike: dict[tuple[bool, ...], list[Any]] = {}
    for place, level in enumerate(levels):
        alike.setdefault(tuple(test[place] for test in tests), []).append(level)
    return [
        (word, text + f" +{len(more)}" * bool(more), np.any([rows, *(m[2] for m in more)], axis=0))
        for (word, text, rows), *more in alike.values()
    ]


def _of_numbers(column: Column, trees: Trees, table: Table) -> _Axis:
    """Lay numbers along an axis, and dates as days. Each bend and step gets a place of its own."""
    cells, is_date = table.for_arithmetic().cells[column.name], column.kind == "date"
    of_rows = (cells - _EPOCH) / _DAY if is_date else cells.astype(float)
    low, high = round_ends(of_rows)
    cuts = np.unique([cut for part in _parts(trees, column.name) for cut in _cuts(part)])
    cuts = cuts[abs(cuts - (low + high) / 2) < 2 * (high - low)]  # a sentinel is far off the axis
    margin = 1 if column.kind == "integer" and high - low < 20 else (high - low) / 20
    for cut in cuts.tolist():  # the axis shows both sides of a step, if both have rows
        low = min(low, cut - margin * (cut <= low and (of_rows < cut).any()))
        high = max(high, cut + margin * (cut >= high and (of_rows > cut).any()))
    step = next(round_numbers((high - low) / STEPS / 2.5))
    x = np.concatenate(
        [round_multiples(step, low, high), cuts - step / 100, cuts, cuts + step / 100]
    )
    if column.is_logged:  # a logarithm bends most near 0
        x = np.append(x, [each for each in np.arange(1, 10) * step / 5 if each > low])
    levels: Marks = []
    if column.kind == "integer":
        x = np.concatenate([np.floor(x), np.ceil(x)]).clip(np.floor(low), np.ceil(high))
    x = np.unique(
        [float(f"{each:.14g}") for each in x.tolist() if each > 0 or not column.is_logged]
    )
    if not len(x):
        return _Axis(x, x, [], of_rows, cuts)
    if column.kind == "integer" and high - low < MOST_LEVELS:
        levels = [(place, f"{place:.14g}") for place in x.tolist()]
    of_rows = np.where((x[0] <= of_rows) & (of_rows <= x[-1]), of_rows, np.nan)
    tried = x
    if (is_missing := missing_in(table.cells[column.name])).sum() >= FEWEST_ROWS:
        of_rows[is_missing] = place = x[-1] + max((high - low) / 5, bool(levels))
        tried, x, levels = np.append(x, np.nan), np.append(x, place), [*levels, (place, "missing")]
    if not is_date:
        return _Axis(tried, x, levels, of_rows, cuts)
    choices = date_marks(_EPOCH, low, high)
    marks = next(each for each in choices if sum(len(text) + 2 for _, text in each) <= 36)
    return _Axis(
        (tried * 86400).round().astype("datetime64[s]").astype(DATES),
        x,
        levels,
        of_rows,
        cuts,
        marks,
    )


def _parts(trees: Trees, name: str) -> list[Node]:
    """List the tests and the bends that read one column alone."""
    return [
        part
        for tree in trees
        for part in walk(tree)
        if isinstance(part, Comparison)
        or (isinstance(part, Arithmetic) and part.operator.isalpha())
        if input_names(part) == [name]
    ]


def _cuts(part: Node) -> list[float]:
    """Return where a test steps, or where `min(x, c)` or `max(x - c, 0)` bends."""
    match part:
        case Comparison(_, _, Date(moment)):
            return [float((np.datetime64(moment) - _EPOCH) / _DAY)]
        case Comparison(_, left, right) | Arithmetic(_, (left, right)) if not cell_test(part):
            terms = addends(operate("-", left, right))
            slopes = [c for c, factors in terms if list(map(type, factors)) == [Input]]
            if sum(slopes) and len(slopes) == sum(bool(factors) for _, factors in terms):
                return [float(-sum(c for c, factors in terms if not factors) / sum(slopes))]
    return []

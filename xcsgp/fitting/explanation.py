"""Say why a row got its answer: the deciding rule, with the row's own values.

The shares add up to the prediction, before any `max` or `min` around the formula. Under `exp` they
are factors, and multiply to it: the start is then the prediction at the typical numbers, without
the terms that hold a test. `--json` and Python also have them as numbers, in `shares`.
"""

import math
from collections.abc import Collection
from itertools import starmap
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.column import Column
from xcsgp.data.table import Cells, ExactColumns, missing_in
from xcsgp.language import input_names, to_text
from xcsgp.language.evaluator import approximate
from xcsgp.language.spelling import date_text, name_text
from xcsgp.language.sums import addends
from xcsgp.language.syntax import (
    Category,
    Expression,
    Input,
    Truth,
    calculated_inputs,
    comparisons_in,
    indicators_in,
)
from xcsgp.rules.formulas import LARGEST_POWER, FormulaCells
from xcsgp.rules.models import ClassModel, Model, NumberModel
from xcsgp.rules.printing import float_text
from xcsgp.rules.terms import Terms

START = "to start"  # the share of a formula's constant. No term is spelt like this.


Shares = dict[str, float]


def answered(model: Model, cells: Cells, rows: int) -> pd.DataFrame:
    """Return each row's `prediction`, and the number of the `rule` that gave it.

    A number has the `low` and `high` end of its interval, and is marked `outside`, with a `note`,
    if it or its row lies beyond the training rows. A scorecard adds its points and its chances.
    """
    places = model.deciding_rules(cells, rows)
    if isinstance(model, NumberModel):
        values, (low, high) = model.predict(cells, rows), model.intervals(cells, rows).T
        notes = _beyond_training(model, cells, values)
        numbers = {"prediction": values, "low": low, "high": high, "rule": places + 1}
        return pd.DataFrame(numbers | {"outside": notes != "", "note": notes})
    assert isinstance(model, ClassModel)
    answers = np.array(model.classes, object)[model.rule_list.heads_at(places)]
    return pd.DataFrame({"prediction": answers, "rule": places + 1} | _scored(model, cells, rows))


def explained(model: Model, cells: Cells, rows: int) -> pd.DataFrame:
    """Add an `explanation` to each row's answer and, for a class, the answer's `probability`.

    Formulas and scorecards also have `shares`: what each term gives.
    """
    frame = answered(model, cells, rows)
    if isinstance(model, ClassModel):
        chances = model.probabilities(cells, rows)[np.arange(rows), model.predict(cells, rows)]
        frame["probability"] = chances.round(6)
    places, added = frame["rule"].to_numpy() - 1, {"explanation": np.empty(rows, object)}
    for place in np.unique(places).tolist():
        own = np.flatnonzero(places == place)
        theirs = {name: each[own] for name, each in cells.items()}
        for name, values in _reasons(model, place, theirs, len(own)).items():
            added.setdefault(name, np.empty(rows, object))[own] = values
    return frame.assign(**added)


def _scored(model: ClassModel, cells: Cells, rows: int) -> dict[str, Any]:
    if (odds := model.odds) is None:
        return {}
    points = odds.points(ExactColumns(cells, model.columns), rows)
    chances, names = model.probabilities(cells, rows).round(6), model.classes
    scores = {f"points({names[k]})": points[:, k] for k in range(len(names))}
    scores = scores if odds.lone is None else {"points": points[:, odds.lone]}
    return scores | {f"P({name})": chances[:, k] for k, name in enumerate(names)}


def _beyond_training(model: NumberModel, cells: Cells, values: NDArray[Any]) -> NDArray[Any]:
    notes, reader = (
        np.full(len(values), "", object),
        FormulaCells(cells, model.columns, len(values)),
    )

    def note(is_beyond: NDArray[np.bool_], text: str) -> None:
        notes[is_beyond] = [f"{each}; {text}" if each else text for each in notes[is_beyond]]

    def check(subject: str, numbers: NDArray[Any], span: tuple[float, float]) -> None:
        low, high = map(float_text, span)
        note(numbers < span[0], f"{subject} is below the training range, {low} to {high}")
        note(numbers > span[1], f"{subject} is above the training range, {low} to {high}")

    for column in model.used_columns:
        if column.span is not None:
            name, numbers = name_text(column.name), cells[column.name].astype(float)
            numbers[np.isin(numbers, column.sentinels)] = np.nan
            check(name, numbers, column.span)
            is_replaced = reader.gaps(column.name) & ~np.isnan(numbers)
            note(is_replaced, f"a formula takes {float_text(column.usual or 0)} for {name}")
    check("the prediction", values, model.span)
    note(np.isnan(values), "the formula has no value")
    return notes


def _reasons(model: Model, place: int, cells: Cells, rows: int) -> dict[str, list[Any]]:
    """Explain the rows that one rule decides."""
    condition, head = model.rule_list[place]
    if isinstance(model, ClassModel) and model.odds is not None:
        starts, shares = _of_points(model, cells, rows)
        return {"explanation": _here(starts, model.used_columns, cells), "shares": shares}
    is_last = condition is Truth.TRUE
    start = "no earlier rule matches" if is_last else model.rules[place].condition
    names = {
        name for c in (model.conditions if is_last else [condition]) for name in input_names(c)
    }
    if isinstance(head, Expression):
        starts, shares = _of_terms(Terms.of(head), FormulaCells(cells, model.columns, rows))
        starts = [f"{start}; {each}" for each in starts] if len(model.rules) > 1 else starts
        read = [c for c in model.columns if c.name in {*names, *input_names(head)}]
        return {
            "explanation": _here(starts, read, cells, calculated_inputs(head)),
            "shares": shares,
        }
    if is_last and not place:
        return {"explanation": ["there is no rule, so every row gets this answer"] * rows}
    texts = _here([start] * rows, [c for c in model.columns if c.name in names], cells)
    columns, parts = ExactColumns(cells, model.columns), comparisons_in(condition)
    for side in dict.fromkeys(side for part in parts for side in (part.left, part.right)):
        if input_names(side) and not isinstance(side, Input):
            text, sums = to_text(side), approximate(side, columns, rows).tolist()
            texts = [f"{each}, {text} = {x:.12g}" for each, x in zip(texts, sums, strict=True)]
    return {"explanation": texts}


def _of_terms(terms: Terms, reader: FormulaCells) -> tuple[list[str], list[Any]]:
    """Under `exp` a share is a factor. It is measured from the usual cells, to be near 1."""
    start, values = terms.constant, {t: reader.values(part) for t, part in terms.varying.items()}
    if terms.is_exponent:
        for text, part in terms.varying.items():
            usual = _at_usual(part, reader.records)
            start, values[text] = start + usual, values[text] - usual
    shares = _shares({START: np.full(reader.rows, start)} | values)
    if not terms.is_exponent:
        return [_listed(each, "+.6g", True) + terms.bound_text for each in shares], shares
    texts = []
    for each in shares:
        order = sorted(values, key=lambda text: -abs(each[text]))
        each |= dict(
            zip(
                each,
                np.exp(np.clip([*each.values()], -LARGEST_POWER, LARGEST_POWER)).tolist(),
                strict=True,
            )
        )
        factors = [f"times {each[text]:.4g} for {text}" for text in order if each[text] != 1]
        texts.append(", ".join([f"a start of {each[START]:.6g}", *factors]) + terms.bound_text)
    return texts, shares


def _at_usual(term: Expression, records: dict[str, Column]) -> float:
    """Work out a term at its columns' usual numbers. One with a test is measured from 0."""
    if indicators_in(term):
        return 0
    gaps = {name: np.full(1, np.nan) for name in input_names(term)}
    value = float(FormulaCells(gaps, [records[name] for name in gaps], 1).values(term)[0])
    return value if math.isfinite(value) else 0


def _of_points(model: ClassModel, cells: Cells, rows: int) -> tuple[list[str], list[Any]]:
    assert model.odds is not None
    columns, by_class = ExactColumns(cells, model.columns), {}
    for place in model.odds.listed(model.rule_list):
        terms = Terms(addends(model.odds.sums[place]))
        values = {text: approximate(part, columns, rows) for text, part in terms.varying.items()}
        by_class[str(model.classes[place])] = _shares(
            {START: np.full(rows, terms.constant)} | values
        )
    shares = [dict(zip(by_class, row, strict=True)) for row in zip(*by_class.values(), strict=True)]

    def told(name: str, own: Shares) -> str:
        if math.isnan(total := sum(own.values())):
            return f"no points for {name}, since a cell is missing"
        return f"points for {name}: {total:.12g}" + f", from {_listed(own, '+.12g')}" * any(
            own.values()
        )

    return ["; ".join(starmap(told, row.items())) for row in shares], shares


def _shares(values: dict[str, NDArray[Any]]) -> list[Shares]:
    rows = np.column_stack(list(values.values())).tolist()
    return [dict(zip(values, row, strict=True)) for row in rows]


def _listed(shares: Shares, form: str, is_first: bool = False) -> str:
    """Tell the start, and then each term that gives something, the largest first.

    The first words of a cell are no sign, which a spreadsheet would take for a formula.
    """
    terms = sorted((t for t in shares if t != START and shares[t]), key=lambda t: -abs(shares[t]))
    texts = [f"{shares[text]:{form}} for {text}" for text in terms]
    start = [f"a start of {shares[START]:{form[1:]}}"] * bool(
        shares[START] or is_first or not texts
    )
    return ", ".join(start + texts)


def _here(
    starts: list[str], read: list[Column], cells: Cells, calculated: Collection[str] = ()
) -> list[str]:
    facts = [_cell_texts(c, cells[c.name], c.name in calculated) for c in read]
    if not facts:
        return starts
    return [f"{start}; here {', '.join(each)}" for start, *each in zip(starts, *facts, strict=True)]


def _cell_texts(column: Column, cells: NDArray[Any], is_calculated: bool) -> list[str]:
    def spelt(value: Any) -> str:
        if column.holds_words:
            return to_text(Category(value))
        return date_text(value) if column.kind == "date" else repr(value).removesuffix(".0")

    name = name_text(column.name)
    missing = f"{name} is missing"
    if is_calculated and column.usual is not None:
        missing += f" and counts as {float_text(column.usual)}"
    pairs = zip(cells.tolist(), missing_in(cells).tolist(), strict=True)
    return [missing if gap else f"{name} = {spelt(value)}" for value, gap in pairs]

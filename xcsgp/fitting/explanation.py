"""Say why a row got its answer: the deciding rule, with the row's own values."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.column import Column
from xcsgp.data.table import Cells, ExactColumns, missing_in
from xcsgp.language import input_names, to_text
from xcsgp.language.evaluator import approximate
from xcsgp.language.spelling import date_text, name_text
from xcsgp.language.syntax import Category, Input, Truth, comparisons_in
from xcsgp.rules.models import ClassModel


def answered(model: ClassModel, cells: Cells, rows: int) -> pd.DataFrame:
    """Return each row's `prediction`, and the number of the `rule` that gave it."""
    places = model.deciding_rules(cells, rows)
    answers = np.array(model.classes, object)[model.rule_list.heads_at(places)]
    return pd.DataFrame({"prediction": answers, "rule": places + 1})


def explained(model: ClassModel, cells: Cells, rows: int) -> pd.DataFrame:
    """Return each row's `prediction`, `rule`, `probability` of that answer, and `explanation`."""
    frame, texts = answered(model, cells, rows), np.empty(rows, object)
    places = frame["rule"].to_numpy() - 1
    for place in np.unique(places).tolist():
        own = np.flatnonzero(places == place)
        texts[own] = _reasons(model, place, {n: each[own] for n, each in cells.items()}, len(own))
    chances = model.rule_probabilities[places, model.rule_list.heads_at(places)]
    return frame.assign(probability=chances.round(6), explanation=texts)


def _reasons(model: ClassModel, place: int, cells: Cells, rows: int) -> list[str]:
    condition, columns = model.conditions[place], ExactColumns(cells, model.columns)
    is_last = condition is Truth.TRUE
    if is_last and not place:
        return ["there is no rule, so every row gets this answer"] * rows
    read = [c for c in model.used_columns if is_last or c.name in input_names(condition)]
    facts = [_cell_texts(column, cells[column.name]) for column in read]
    parts = comparisons_in(condition)
    for side in dict.fromkeys(side for part in parts for side in (part.left, part.right)):
        if input_names(side) and not isinstance(side, Input):
            text = to_text(side)
            facts.append([f"{text} = {x:.12g}" for x in approximate(side, columns, rows).tolist()])
    start = "no earlier rule matches" if is_last else model.rules[place].condition
    return [f"{start}; here {', '.join(each)}" for each in zip(*facts, strict=True)]


def _cell_texts(column: Column, cells: NDArray[Any]) -> list[str]:
    def spelt(value: Any) -> str:
        if column.holds_words:
            return to_text(Category(value))
        return date_text(value) if column.kind == "date" else repr(value).removesuffix(".0")

    name = name_text(column.name)
    pairs = zip(cells.tolist(), missing_in(cells).tolist(), strict=True)
    return [f"{name} is missing" if gap else f"{name} = {spelt(value)}" for value, gap in pairs]

"""`predict`: a model's answer for every row of a file or a data frame."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from xcsgp.data.column import Mark
from xcsgp.data.dates import Order
from xcsgp.data.new_rows import Wanted, open_new_rows, read_cells, remarks_on
from xcsgp.rules.model import Model


def wanted_by(model: Model) -> Wanted:
    used = [column.name for column in model.used_columns]
    return Wanted(used, model.columns, model.label, model.source)


def predict(
    model: Model | Path | str,
    file: Any,
    *,
    header: bool | None = None,
    decimal: Mark | None = None,
    dates: Order | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Return a table's own columns as text, then each row's `prediction` and deciding `rule`.

    The frame's `attrs["notes"]` tells of skipped titles, missing cells and new categories.
    """
    model = model if isinstance(model, Model) else Model.load(model)
    wanted = wanted_by(model)
    grid = open_new_rows(file, wanted, header, sheet)
    cells = read_cells(grid, wanted, decimal, dates)
    rules = model.deciding_rules(cells, len(grid.columns[0]))
    result = {}
    for column in grid.columns:
        name = column.name
        while name in ("prediction", "rule") or name in result:
            name += "_in_file"
        result[name] = column.shown()
    answers = np.array([model.classes[rule.action] for rule in model.rules], object)
    frame = pd.DataFrame(result).assign(prediction=answers[rules], rule=rules + 1)
    frame.attrs["notes"] = grid.notes + remarks_on(cells, wanted.columns)
    return frame

"""`predict`: a model's answer for every row of a file or a data frame."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from xcsgp.data.column import Mark
from xcsgp.data.dates import Order
from xcsgp.data.new_rows import Wanted, open_new_rows, read_cells, remarks_on
from xcsgp.fitting.explanation import answered, explained
from xcsgp.rules.models import Model


def wanted_by(model: Model) -> Wanted:
    used = [column.name for column in model.used_columns]
    return Wanted(used, model.columns, model.label, model.source)


def predict(
    model: Model | Path | str,
    file: Any,
    *,
    explain: bool = False,
    header: bool | None = None,
    decimal: Mark | None = None,
    dates: Order | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Return a table's own columns as text, then each row's `prediction` and deciding `rule`.

    A number has the `low` and `high` end of its 90% interval, and is marked `outside`, with a
    `note`, beyond the training range. A scorecard has its `points`, and each class's chance.
    `explain` adds an `explanation`, a class's `probability`, and the `shares` of a sum's terms.
    The frame's `attrs["notes"]` tells of skipped titles, missing cells and new categories.
    """
    model = model if isinstance(model, Model) else Model.load(model)
    wanted = wanted_by(model)
    grid = open_new_rows(file, wanted, header, sheet)
    cells = read_cells(grid, wanted, decimal, dates)
    added = (explained if explain else answered)(model, cells, len(grid.columns[0]))
    result = {}
    for column in grid.columns:
        name = column.name
        while name in added or name in result:
            name += "_in_file"
        result[name] = column.shown()
    frame = pd.DataFrame(result).join(added)
    frame.attrs["notes"] = grid.notes + remarks_on(cells, wanted.columns)
    if count := int(np.sum(added.get("outside", 0))):
        frame.attrs["notes"].append(
            f"in {count:,} of {len(added):,} rows an input or the prediction lies outside the "
            "training range, where the interval may not hold; the column `note` says which"
        )
    return frame

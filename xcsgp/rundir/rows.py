"""Save a table with the run that was fitted to it, for `analyze` and `resume`."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from xcsgp.data.column import Column, Source
from xcsgp.data.format1 import upgraded_source
from xcsgp.data.table import Dependence, Table, missing_in
from xcsgp.errors import RunFolderError
from xcsgp.rundir.archives import load_arrays, save_arrays

_OF_ROWS = "weights", "groups", "times"


def save_table(table: Table, path: Path) -> None:
    arrays: dict[str, Any] = {"labels": table.labels}
    words = {}
    for number, (name, cells) in enumerate(table.cells.items()):
        if cells.dtype == object:  # words, or long numbers
            values = np.where(missing_in(cells), np.array(None), cells).tolist()
            codes = {value: code for code, value in enumerate(dict.fromkeys(values))}
            words[name], cells = list(codes), np.array([codes[value] for value in values])
        arrays[f"column{number}"] = cells
    arrays |= {name: getattr(table, name) for name in _OF_ROWS}
    about = {
        "weight": table.weight_name,
        "counts": table.counts_name,
        "dependence": table.dependence._asdict(),
        "left_out": table.left_out,
        "skipped": table.skipped,
        "columns": [column.model_dump() for column in table.columns],
        "words": words,
        "classes": table.classes,
        "label": table.label_name,
        "label_column": table.label_column.model_dump() if table.label_column else None,
        "source": table.source.model_dump(),
    }
    save_arrays(path, arrays | {"about": np.frombuffer(json.dumps(about).encode(), np.uint8)})


def load_table(path: Path, columns: list[Column] | None = None) -> Table:
    """Read a saved table. Format 1 kept its `columns` in run.json alone, so it needs them."""
    try:
        arrays = load_arrays(path)
        about = json.loads(arrays["about"].tobytes())
        columns = columns or [Column(**column) for column in about["columns"]]
        cells = {}
        for number, column in enumerate(columns):
            values: Any = arrays[f"column{number}"]
            if column.name in about["words"]:
                values = np.array(about["words"][column.name], object)[values]
            if column.holds_numbers:
                values[missing_in(values)] = np.nan if column.missing is None else column.missing
            cells[column.name] = values
        source = Source(**upgraded_source(about["source"]))
        labels = arrays["labels"], about["classes"], about["label"]
        of_rows: dict[str, Any] = {name: arrays.get(name) for name in _OF_ROWS}
        return Table(
            columns,
            cells,
            *labels,
            source,
            weight_name=about.get("weight"),
            counts_name=about.get("counts"),
            dependence=Dependence(**about.get("dependence", {})),
            left_out=about.get("left_out", {}),
            skipped=about.get("skipped", []),
            label_column=Column(**record) if (record := about.get("label_column")) else None,
            **of_rows,
        )
    except (KeyError, IndexError) as error:
        raise RunFolderError(f"damaged {path}: it lacks {error}") from None

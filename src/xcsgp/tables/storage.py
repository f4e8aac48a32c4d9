"""Save a table with the run that was fitted to it, for `analyze` and `resume`."""

import json
from pathlib import Path

import numpy as np

from xcsgp.errors import RunFolderError
from xcsgp.rundir.archives import load_arrays, save_arrays
from xcsgp.tables.table import Table, holds_words


def save_table(table: Table, path: Path) -> None:
    arrays, words = {"labels": table.labels}, {}
    for number, (name, column) in enumerate(table.cells.items()):
        if holds_words(column):
            codes = {word: code for code, word in enumerate(dict.fromkeys(column.tolist()))}
            words[name], column = list(codes), np.array([codes[word] for word in column.tolist()])
        arrays[f"column{number}"] = column
    about = {
        "names": list(table.cells),
        "words": words,
        "classes": table.classes,
        "label": table.label_name,
        "source": table.source,
    }
    save_arrays(path, arrays | {"about": np.frombuffer(json.dumps(about).encode(), np.uint8)})


def load_table(path: Path) -> Table:
    try:
        arrays = load_arrays(path)
        about = json.loads(arrays["about"].tobytes())
        cells = {name: arrays[f"column{number}"] for number, name in enumerate(about["names"])}
        cells |= {
            name: np.array(words, object)[cells[name]] for name, words in about["words"].items()
        }
        return Table(cells, arrays["labels"], about["classes"], about["label"], about["source"])
    except (KeyError, IndexError) as error:
        raise RunFolderError(f"damaged {path}: it lacks {error}") from None

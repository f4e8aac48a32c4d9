"""The data that programs were evolved on, as a run folder keeps it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bbanalysis.programs.expansion import Values
from xcsgp.errors import RunFolderError
from xcsgp.rundir.archives import load_arrays, save_arrays

DATA_FILE = "data.npz"


class Data(NamedTuple):
    columns: dict[str, Values]
    labels: Values

    def save(self, folder: Path) -> None:
        inputs = np.array(list(self.columns.values()))
        save_arrays(folder / DATA_FILE, {"inputs": inputs, "labels": self.labels})

    @classmethod
    def load(cls, folder: Path, names: Sequence[str]) -> "Data":
        arrays = load_arrays(folder / DATA_FILE)
        inputs, labels = (arrays.get(name, np.empty(0)) for name in ("inputs", "labels"))
        if inputs.shape != (len(names), labels.size) or {inputs.dtype, labels.dtype} != {
            np.dtype(float)
        }:
            raise RunFolderError(f"damaged {folder / DATA_FILE}: it does not fit the run's inputs")
        return cls(dict(zip(names, inputs, strict=True)), labels)

"""The observations that a multi-step run is analyzed on. No learner reads them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import RunFolderError
from xcsgp.language.schema import Observations
from xcsgp.rundir.archives import load_arrays, save_arrays
from xcsgp.rundir.schema import RunInfo


class Observed(NamedTuple):
    observations: Observations
    """One for every cell or state, if the values are known, or else a sample."""
    values: NDArray[np.float64] | None = None
    """[observation, action]: the true ones."""
    levels: NDArray[np.float64] | None = None
    """The same, rounded to the run's payoffs."""

    def save(self, path: Path) -> None:
        save_arrays(path, self._asdict())

    @classmethod
    def load(cls, path: Path, info: RunInfo) -> "Observed":
        """Each is repeated for every state of memory, and a value is that of the move alone."""
        arrays = load_arrays(path)
        observations, values = arrays.get("observations", np.empty(0)), arrays.get("values")
        rows, levels = len(observations), arrays.get("levels")
        memory, moves = info.memory, info.actions // len(info.memory.writes)
        fits = observations.shape == (rows, len(info.sensors) - len(memory))
        shapes = {None if each is None else each.shape for each in (values, levels)}
        fits &= shapes == {(rows, moves) if info.payoffs else None}
        if not (rows and fits and np.isfinite(observations).all()):
            raise RunFolderError(f"damaged {path}: it does not fit the run's inputs and actions")
        if values is not None and levels is not None:
            repeats = len(memory.states), len(memory.writes)
            values, levels = np.tile(values, repeats), np.tile(levels, repeats)
        return cls(memory.in_each_state(observations), values, levels)

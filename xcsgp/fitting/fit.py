"""`fit`: from a table to a run folder with a model, and its accuracy on rows it has not seen."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.new_rows import read_test_table
from xcsgp.data.reader import Reading, read_table
from xcsgp.data.table import Table
from xcsgp.errors import TableError
from xcsgp.experiments.execution import execute, prepare
from xcsgp.experiments.plan import HERE, Plan, new_folder
from xcsgp.experiments.workers.pool import Workers
from xcsgp.fitting.learning import fit_model, save_model, table_settings
from xcsgp.fitting.problem import TableProblem
from xcsgp.interrupts import interruptible
from xcsgp.rules.model import Model
from xcsgp.rundir.fit_record import FitRecord
from xcsgp.rundir.rows import save_table
from xcsgp.rundir.schema import PLAN_FILE, ROWS_FILE
from xcsgp.settings import Settings


@dataclass(frozen=True)
class Fit:
    out: Path
    model: Model
    train_baseline: float
    """The accuracy of always answering the commonest class."""
    test_accuracies: list[float] = field(default_factory=list)
    """On the test file, or on each fold."""
    test_baselines: list[float] = field(default_factory=list)

    @property
    def test_accuracy(self) -> float | None:
        return float(np.mean(self.test_accuracies)) if self.test_accuracies else None

    @property
    def test_baseline(self) -> float | None:
        return float(np.mean(self.test_baselines)) if self.test_baselines else None

    def as_json(self) -> dict[str, Any]:
        rule_set = self.model.rule_set().as_json()
        names = "train_baseline", "test_accuracy", "test_baseline", "test_accuracies"
        return {
            "out": str(self.out),
            "train_accuracy": self.model.train_accuracy,
            **{name: getattr(self, name) for name in names},
            **{name: rule_set[name] for name in ("rules", "nodes", "notes")},
        }


def fit(
    table: Any,
    *,
    test: Any = None,
    folds: int | None = None,
    out: Path | str | None = None,
    jobs: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> Fit:
    """Learn rules from a file, a data frame or a `read_table`. Other keywords are settings."""
    name = Path(table).name if isinstance(table, str | Path) else None
    table = table if isinstance(table, Table | Reading) else read_table(table)
    table = table.table if isinstance(table, Reading) else table
    notes: list[str] = []
    held_out = None if test is None else read_test_table(test, table, notes)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return fit_table(table, settings, held_out, folds, out, name, Workers(jobs), progress)


@interruptible()
def fit_table(
    table: Table,
    changes: Mapping[str, Any],
    held_out: Table | None,
    folds: int | None,
    out: Path | str | None,
    file: str | None,
    workers: Workers,
    progress: bool,
) -> Fit:
    if held_out is not None and folds is not None:
        raise TableError("give a test file or a number of folds, not both")
    settings = table_settings(table, dict(changes))
    splits = [] if folds is None else _split(table, folds, settings.seed)
    plan, problem = Plan(batches={HERE: settings}), TableProblem(table, settings.seed)
    prepare(plan, workers, problem)
    with new_folder(out, Path(file).stem if file else "fit") as folder:
        try:
            save_table(table, folder / ROWS_FILE)
            plan.save(folder)
        except BaseException:  # without a plan, the rows could not be resumed, only be in the way
            if not (folder / PLAN_FILE).exists():
                (folder / ROWS_FILE).unlink(missing_ok=True)
            raise
        execute(plan, folder, workers, progress, problem, save_model)
    model = Model.load(folder)
    scores = [] if held_out is None else [_score(model, held_out)]
    scores += workers.map(_score_fold, [(table, *split, settings) for split in splits])
    result = Fit(folder, model, _score(model, table)[1], *map(list, zip(*scores, strict=True)))
    tested_on = f"{len(held_out):,} test rows" if held_out else f"the mean of {folds} folds"
    FitRecord(
        file=file,
        problems=settings.problems,
        test_accuracy=result.test_accuracy,
        tested_on=tested_on if scores else None,
    ).save(folder)
    return result


def _split(table: Table, folds: int, seed: int) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    from sklearn.model_selection import StratifiedKFold

    most = int(np.bincount(table.labels).max())
    if not 2 <= folds <= most:
        raise TableError(
            f"folds must be from 2 to {most:,}, the rows of the commonest class, not {folds}"
        )
    with warnings.catch_warnings(action="ignore"):  # that a rare class is absent from some folds
        return list(
            StratifiedKFold(folds, shuffle=True, random_state=seed % 2**32).split(
                table.labels, table.labels
            )
        )


def _score_fold(
    table: Table, train: NDArray[np.intp], test: NDArray[np.intp], settings: Settings
) -> tuple[float, float]:
    return _score(fit_model(table.take(train), settings), table.take(test))


def _score(model: Model, table: Table) -> tuple[float, float]:
    """Return the model's accuracy, and that of the commonest class of its training rows."""
    right = model.predict(table.cells, len(table)) == table.labels
    return float(right.mean()), float(np.mean(table.labels == model.majority))

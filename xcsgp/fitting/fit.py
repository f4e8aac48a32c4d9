"""`fit`: from a table to a run folder with a model, its held-out figures and a report."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from xcsgp.data.new_rows import read_test_table
from xcsgp.data.reader import Place, Reading, read_table
from xcsgp.data.table import Table
from xcsgp.display import Displayed, Glance
from xcsgp.errors import TableError
from xcsgp.experiments.execution import execute, prepare, resumable
from xcsgp.experiments.plan import HERE, Plan, new_folder
from xcsgp.experiments.workers.pool import Workers
from xcsgp.fitting.directions import directions_of
from xcsgp.fitting.folds import folds_of
from xcsgp.fitting.report import write_report
from xcsgp.fitting.resampling import with_resamples
from xcsgp.fitting.trials import fitted, settings_for, workers_for
from xcsgp.fitting.verdict import verdict
from xcsgp.interrupts import interruptible
from xcsgp.learners.tables.options import FOLDS, ClassWeight, FitOptions
from xcsgp.rules.models import Model
from xcsgp.rundir.fit_record import FitRecord, HeldOut, PopulationHeldOut, Tested
from xcsgp.rundir.rows import save_table
from xcsgp.rundir.schema import (
    MODEL_FILE,
    PLAN_FILE,
    REPORT_FILE,
    ROWS_FILE,
    TEST_ROWS_FILE,
    seed_folder_name,
)
from xcsgp.tasks.table import TableProblem


@dataclass(frozen=True, repr=False)
class Fit(Displayed):
    """The figures of accuracy are None where the label is a number, and those of R² elsewhere."""

    out: Path
    model: Model
    record: FitRecord
    report: Path | None

    @classmethod
    def find(cls, folder: Path) -> "Fit | None":
        """Open a folder's fit, if it has been tested on held-out rows."""
        if (record := FitRecord.find(folder)) is None or record.held_out is None:
            return None
        report = folder / REPORT_FILE
        return cls(folder, Model.load(folder), record, report if report.exists() else None)

    @property
    def train_baseline(self) -> float | None:
        """The accuracy of always giving the best single answer."""
        return self.model.lists[0].figures.get("train_accuracy")

    @property
    def test_accuracies(self) -> list[float]:
        """On the test file, or on each fold."""
        return getattr(self.record.held_out, "accuracies", [])

    @property
    def test_baselines(self) -> list[float]:
        return getattr(self.record.held_out, "baselines", [])

    @property
    def test_accuracy(self) -> float | None:
        return self.record.test_accuracy

    @property
    def test_baseline(self) -> float | None:
        return getattr(self.record.held_out, "baseline", None)

    @property
    def test_r2(self) -> float | None:
        return self.record.test_r2

    @property
    def test_mean_error(self) -> float | None:
        return getattr(self.record.held_out, "mean_error", None)

    @property
    def size(self) -> int:
        """How many numbers and categories a reader of the model sees."""
        return self.model.size

    @property
    def size_text(self) -> str:
        return f"Size: {self.size:,}, which counts the numbers and categories that the model shows."

    @property
    def population(self) -> PopulationHeldOut | None:
        """With a `learner`, its population's own held-out figures. The others are the rules'."""
        return self.record.population

    def _glance(self) -> Glance:
        rules = self.model.rule_set()._glance()
        return Glance(
            [*verdict(self.model, self.record), *rules.sentences, self.size_text], rules.table
        )

    def as_json(self) -> dict[str, Any]:
        rule_set = self.model.rule_set().as_json()
        names = ["train_baseline", "test_accuracy", "test_baseline", "test_accuracies"]
        figures = self.model.chosen.figures
        if "test_r2" in figures:
            names = ["test_r2", "test_mean_error"]
        return {
            "out": str(self.out),
            "report": str(self.report) if self.report else None,
            "size": self.size,
            **{name: value for name, value in figures.items() if name.startswith("train_")},
            **{name: getattr(self, name) for name in names},
            "tested_on": self.record.tested_on,
            "held_out": self._described(self.record.held_out),
            "learner": self.model.learner,
            "population": self._described(self.record.population),
            **{name: rule_set[name] for name in ("rules", "nodes", "notes")},
            "front": self.model.front_rows(),
            "first_choice": self.model.first_choice,
            **self.record.model_dump(include={"directions", "recurring_terms"}),
        }

    def _described(self, figures: Tested | None) -> dict[str, Any] | None:
        if not isinstance(figures, HeldOut):
            return figures.model_dump() if figures else None
        classes = [
            {"class": label, "recall": figures.recall(k), "precision": figures.precision(k)}
            for k, label in enumerate(getattr(self.model, "classes", ()))
        ]
        return figures.model_dump() | {"classes": classes}


def fit(
    table: Any,
    *,
    test: Any = None,
    regress: bool = False,
    rising: Sequence[Place] = (),
    falling: Sequence[Place] = (),
    folds: int | None = None,
    max_rules: int | None = None,
    arithmetic: bool = True,
    class_weight: ClassWeight = None,
    weight: Place | None = None,
    counts: Place | None = None,
    group: Place | None = None,
    time: Place | None = None,
    shuffle: bool = False,
    missing: Sequence[Any] = (),
    order: Mapping[Any, Sequence[Any]] | None = None,
    report: bool = True,
    out: Path | str | None = None,
    jobs: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> Fit:
    """Learn rules from a file, a data frame or a `read_table`. Other keywords are settings."""
    names = [Path(each).name if isinstance(each, str | Path) else None for each in (table, test)]
    options = FitOptions(max_rules, arithmetic, class_weight, folds, report, names[0], names[1])
    reading: dict[str, Any] = {"weight": weight, "counts": counts, "group": group, "time": time}
    reading |= {"shuffle": shuffle, "missing": missing, "order": order, "regress": regress}
    if not isinstance(table, Table | Reading):
        table = read_table(table, **reading)
    elif given := next((name for name, value in reading.items() if value), None):
        raise TableError(f"this table has been read already, so give `{given}` to read_table")
    table = table.table if isinstance(table, Reading) else table
    options = replace(options, directions=directions_of(table, rising, falling))
    notes: list[str] = []
    held_out = None if test is None else read_test_table(test, table, notes)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return fit_table(table, held_out, settings, options, out, Workers(jobs), progress)


@interruptible()
def fit_table(
    table: Table,
    test: Table | None,
    changes: Mapping[str, Any],
    options: FitOptions,
    out: Path | str | None,
    workers: Workers,
    progress: bool,
) -> Fit:
    if test is not None and options.folds is not None:
        raise TableError("give a test file or a number of folds, not both")
    settings = settings_for(table, changes, options)
    workers = workers_for(table, settings, workers)
    workers.prepare(FOLDS, fitted.__module__)
    folds_of(table, options.folds, settings.seed)  # bad input leaves no folder behind
    options = options.as_saved(table)
    sequels = {"analysis": {"formats": ["svg"]}} if options.report else {}
    plan = Plan(batches={HERE: settings}, fit=asdict(options), sequels=sequels)
    origins = prepare(plan, workers, TableProblem(table, options))
    with new_folder(out, Path(options.file).stem if options.file else "fit") as folder:
        try:
            save_table(table, folder / ROWS_FILE)
            if test is not None:
                save_table(test, folder / TEST_ROWS_FILE)
            plan.save(folder)
        except BaseException:  # without a plan, the rows could not be resumed, only be in the way
            for name in (ROWS_FILE, TEST_ROWS_FILE) * (not (folder / PLAN_FILE).exists()):
                (folder / name).unlink(missing_ok=True)
            raise
        execute(plan, folder, workers, progress, origins)
        with resumable(folder, workers):
            result = concluded(folder, plan, table, test, workers)
    with resumable(folder, workers):
        plan.follow(folder, workers)
    return result


def concluded(folder: Path, plan: Plan, table: Table, test: Table | None, workers: Workers) -> Fit:
    """Test the model that a folder's run has saved, and write its record and its report."""
    settings, options = plan.batches[HERE], FitOptions(**plan.fit)
    path = folder / seed_folder_name(settings.seed) / MODEL_FILE
    found = with_resamples(Model.load(path), table, test, settings, options, workers)
    model, figures = found.model, found.figures
    model.save(path)
    is_of_test = bool(figures and figures.split == "test")
    where = options.test_place if is_of_test else f"in {model.resamples} folds"
    weighted = ", by their weights" * bool(figures and figures.is_weighted)
    record = FitRecord(
        file=options.file,
        problems=settings.problems,
        test_accuracy=getattr(figures, "accuracy", None),
        test_r2=getattr(figures, "r2", None),
        tested_on=f"{figures.rows:,} row{'s' * (figures.rows > 1)} {where}{weighted}"
        if figures
        else None,
        held_out=figures,
        population=found.population,
        folds=model.resamples,
        recurring=dict(found.recurring),
        recurring_terms=dict(found.recurring_terms),
        directions=dict(options.directions),
    )
    if options.report:
        write_report(folder / REPORT_FILE, model, record, table, found.estimates)
    record.save(folder)
    return Fit(folder, model, record, folder / REPORT_FILE if options.report else None)

"""What a fit's folder keeps for its reports, beside the model.

The keys of fit.json:

- `file`, `rules_file`, `problems`: the names of the table and of any rules that a person gave; the
  length of the run
- `test_accuracy`, `test_r2`, `tested_on`: the lead figure for classes, or for a number; the rows
  that it is of
- `folds`, `recurring`, `recurring_terms`: how many more fits there were; how many of them found
  again each comparison, and each term of a formula or a scorecard
- `directions`: 1 for each `--rising` column, and -1 for each `--falling` one
- `held_out`: see below

`fit --json` has `held_out` too, with each class's `recall` and `precision` under `classes`. Beside
it are `size`, `rules`, `front`, `first_choice`, `report`, `recurring_terms` and `directions`.
Classes have `train_accuracy` and `test_accuracy`. A number has `train_r2`, `test_r2`,
`train_mean_error` and `test_mean_error`, and each of its rules a `formula`. With a `learner`,
`population` has the same keys for the population's vote, and `unmatched`: the held-out rows that no
classifier matched.

The keys of `held_out`:

- `split`, `speaks_for`, `remarks`: `rows`, `groups`, `time` or `test`; the new rows that the
  figures hold for; sentences on why. Format 2 has none of them.
- `rows`, `is_weighted`: the rows tested, and whether they had weights
- `beats_baseline`: whether the model loses less than the best single answer, by more than chance
- `interval`: of the accuracy, or of R², at 95%; R² has none if the rows are too few, or none is
  missed
- for classes
- `accuracy`, `baseline`: of the rules, and of the best single answer; `accuracies` and `baselines`
  have each fold's
- `auc`, `log_loss`: see held-out figures
- `cost`, `baseline_cost`: the mean class weight lost on a row, by both
- `confusion`: the weight of rows by class, and then by answer
- for a number
- `r2`, `mean_error`: of the formulas; `r2s` has each fold's
- `baseline_r2`, `baseline_mean_error`: of the training rows' mean
- `line_r2`, `line_mean_error`, `loses_to_line`: of the straight line; whether its R² is better by
  more than chance
- `coverage`, `coverage_interval`: the share of labels that the 90% intervals held, and its own 95%
  interval
"""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from xcsgp.rundir.atomic import write_atomically
from xcsgp.rundir.reader import read_versioned
from xcsgp.rundir.schema import FIT_FILE, FORMAT_VERSION

Split = Literal["rows", "groups", "time", "test"]


class Scope(BaseModel):
    """Which new rows a figure speaks for. Format 2 did not record it."""

    split: Split | None = None
    speaks_for: str | None = None
    remarks: list[str] = []
    """Sentences on how the rows were held out, and why."""


class Tested(Scope):
    """How a model did on rows that it was not fitted to. Rows count by their weights."""

    rows: int
    is_weighted: bool
    beats_baseline: bool
    """Whether it loses less than the best single answer, by more than chance."""


class HeldOut(Tested):
    """The figures of classes."""

    accuracy: float
    baseline: float
    """The accuracy of always giving the best single answer."""
    accuracies: list[float]
    baselines: list[float]
    """Both on the test file, or on each fold."""
    interval: tuple[float, float]
    """Of the accuracy, at 95%."""
    cost: float
    """The class weights of the rows that were missed, as a mean over all rows."""
    baseline_cost: float
    auc: float | None
    log_loss: float
    confusion: list[list[float]]
    """`[class, answer]`"""

    @property
    def of_the_front(self) -> dict[str, float]:
        return {
            "test_accuracy": self.accuracy,
            "test_cost": self.cost,
            "test_log_loss": self.log_loss,
        }

    def recall(self, label: int) -> float | None:
        total = sum(self.confusion[label])
        return self.confusion[label][label] / total if total else None

    def precision(self, label: int) -> float | None:
        total = sum(row[label] for row in self.confusion)
        return self.confusion[label][label] / total if total else None


class PopulationHeldOut(HeldOut):
    """How the vote of a whole population did on those rows."""

    unmatched: int
    """The rows that no classifier matched."""


class NumberHeldOut(Tested):
    """The figures of numbers. The baseline is the mean of the training labels."""

    r2: float
    r2s: list[float]
    """On the test file, or on each fold."""
    interval: tuple[float, float] | None
    """Of R², at 95%, unless the rows are too few or none is missed."""
    mean_error: float
    baseline_r2: float
    baseline_mean_error: float
    line_r2: float | None
    line_mean_error: float | None
    """Both of a linear model on all the columns, if there were rows to fit one to."""
    loses_to_line: bool
    """Whether that model's squared error is lower by more than chance."""
    coverage: float
    """The share of the labels that lay in their rows' intervals."""
    coverage_interval: tuple[float, float]

    @property
    def of_the_front(self) -> dict[str, float]:
        return {"test_r2": self.r2, "test_mean_error": self.mean_error}


class FitRecord(BaseModel):
    format_version: int = FORMAT_VERSION
    file: str | None
    """The name of the table's file."""
    rules_file: str | None = None
    """The name of the file of rules, if a person gave them and no search found them."""
    problems: int
    """The length of the run that the held-out figure is for."""
    test_accuracy: float | None = None
    test_r2: float | None = None
    tested_on: str | None = None
    held_out: HeldOut | NumberHeldOut | None = None
    population: PopulationHeldOut | None = None
    """If the rules were drawn from one. Every other figure is of the rules."""
    folds: int = 0
    recurring: dict[str, int] = {}
    """For each comparison of the rules: the folds whose own rules part the rows much as it does."""
    recurring_terms: dict[str, int] = {}
    """The same for each term of the formulas or of the scorecard, without its coefficient."""
    directions: dict[str, int] = {}
    """1 for each column that the prediction may only rise with, and -1 if it may only fall."""

    def save(self, folder: Path) -> None:
        write_atomically(folder / FIT_FILE, self.model_dump_json(indent=2) + "\n")

    @classmethod
    def find(cls, folder: Path) -> "FitRecord | None":
        return read_versioned(folder / FIT_FILE, cls) if (folder / FIT_FILE).exists() else None

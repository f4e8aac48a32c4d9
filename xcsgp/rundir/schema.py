"""The names and columns of a run folder's files.

The keys of run.json:

- `format_version`, `seed`, `versions`: of the format; of the run; of xcsgp, Python, numpy and numba
- `settings`: every setting
- `representation`: `tree`, `ternary` or `interval`
- `inputs`, `real_inputs`: each input's `name`, `low` and `high`; the names of those that are real
- `population`: what the snapshots hold: `classifiers`, the rules of `lists`, or `programs`. Formats
  1 and 2 have only the first.
- `target`: the condition under which action 1 is right at the run's end, or null
- `function`: the function to approximate at the run's end; empty if it is your own code, and null
  in any other run. Its stages have it as their `target`.
- `components`: the user's own components, by their settings: each one's `name`, and a `digest` of
  its code
- `stages`: if the problem changes: for each stage, the step `after` which it begins, and its
  `target`. Beyond 1,000 changes, one stage with no target stands for the earlier ones.
- `actions`, `action_names`, `payoffs`: their number; their names, if any; every level of reward
- `table`: for a fit, in place of `inputs`: `label`, `rows`, `is_numeric` if the label is a number,
  and `columns` as in `model.json`, but whole
- `environment`: for a multi-step run: its `name`; its `sensors`, each with `name`, `low`, `high`,
  its decimal `places`, any `words`, and a `usual` scale if its range is far wider; the keys to the
  `parts` of a `Dict` observation; a `maze`'s rows; the environment's number for its `first_action`;
  and a `fingerprint` of some random episodes. `payoffs` are then the levels of the true values, if
  those are known.
- `origin`, `missing_columns`: for an import: the tool, and the snapshot columns that it lacks. Its
  `settings` name its `files`, and the inputs whose range was `assumed`. It has no `metrics.csv`.

The columns of metrics.csv:

- `step`: problems so far; for a fit, hundredths of its search, and the figures are of the best list
  on the training rows
- `accuracy`: of the greedy action, from 0 to 1
- `error`: the mean distance between that action's prediction and its reward
- `macroclassifiers`: their number
- `specificity`: the mean over microclassifiers: the share of positions that are not `#`, or of
  points that a tree does not match
- `balanced_accuracy`: the mean of the accuracies on each class; format 1 lacks it

In a multi-step run `step` counts episodes, and `steps` the steps in them and in the probe of an
environment. A maze has `mean_steps` and `optimal_steps` in place of `balanced_accuracy`, and its
`error` is the mean distance of every prediction from the true value. An environment has
`mean_return` in place of both accuracies and `error`, and a function or a numeric label has
`mean_error` there, and no `score.json`.

A snapshot:

A row per macroclassifier, the most numerous first: `condition`, `action`, `prediction`, `error`,
`fitness` (of the whole macroclassifier), `numerosity`, `experience`, `action_set_size` and
`time_stamp`. `pandas.read_csv` reads the numbers back bit for bit, if it is given
`float_precision="round_trip"` in pandas 2. Add `dtype={"condition": str}` for a ternary population
in which no string has a `#`.

With computed predictions there is one more column, `formula`: what the classifier predicts, in the
inputs' own units, as `parse_function` reads it. `prediction` is then only the mean of its rewards.

Where the `population` is of `lists`, a row is a rule that some of the kept lists hold:

- `numerosity`, `action_set_size`, `fitness`: how many lists hold it; how many are kept; the first
  as a share of the second
- `experience`: the training rows, or observations, that it decides in the best list that holds it
- `prediction`, `error`: the mean of what its action earns there, and the mean distance from that. A
  right class earns 1000, and a move the learner's estimate of its value.
- `time_stamp`: the step of its birth
- `formula`: only in a fit: the formula that it ends in, or the points that a scorecard gives its
  class. It is empty for any other rule.

For a numeric label, `action` is 0, `prediction` is the formula's mean on those rows, and `error`
its mean distance from their labels.

answers.npz:

`levels[point, action]` is the place, in `payoffs`, of the reward that the action earns. The points
are the whole domain, with the last input changing fastest, or else the rows of `sample`, in which a
real input is counted in its last decimal place. The file is removed if the answers are seen to
change.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    ConfigDict,
    computed_field,
    field_serializer,
    field_validator,
    model_validator,
)

from xcsgp.data.column import Column
from xcsgp.data.format1 import upgraded_column
from xcsgp.language import Domain, InputRange
from xcsgp.language.internal import MOST_STATES, InternalMemory
from xcsgp.language.schema import Attribute, Schema

FORMAT_VERSION = 3

RUN_FILE = "run.json"
MODEL_FILE = "model.json"
CHECKPOINT_FILE = "checkpoint.npz"
PLAN_FILE = "plan.json"
LINEAGE_FILE = "lineage.npz"
LATER_LINEAGE = "lineage-{}.npz"  # the further births of programs, a generation at a time
EPISODE_FILE = "episode.npz"
SCORE_FILE = "score.json"
FINDINGS_FILE = "findings.json"
FIT_FILE = "fit.json"
ANSWERS_FILE = "answers.npz"
VALUES_FILE = "values.npz"
STOP_FILE = "stop.json"
POLICY_FILE = "policy.json"
OBSERVED_FILE = "observations.npz"
ROWS_FILE = "rows.npz"
TEST_ROWS_FILE = "test-rows.npz"
REPORT_FILE = "report.html"
SET_ASIDE_FOLDER = "earlier-ends"
METRICS_FILE = "metrics.csv"
SNAPSHOT_FOLDER = "snapshots"
SNAPSHOT_SUFFIX = ".csv.gz"

METRIC_COLUMNS = {
    "step": int,
    "accuracy": float,
    "error": float,
    "macroclassifiers": int,
    "specificity": float,
    "balanced_accuracy": float,  # which format 1 lacks
}
FUNCTION_METRICS = {"step": int, "mean_error": float, "macroclassifiers": int, "specificity": float}
ENVIRONMENT_METRICS = {
    "step": int,  # which counts episodes
    "mean_return": float,
    "macroclassifiers": int,
    "specificity": float,
    "steps": int,
}
MAZE_METRICS = {
    "step": int,
    "mean_steps": float,
    "optimal_steps": float,
    "accuracy": float,
    "error": float,
    "macroclassifiers": int,
    "specificity": float,
    "steps": int,
}
SNAPSHOT_COLUMNS = {
    "condition": str,
    "action": int,
    "prediction": float,
    "error": float,
    "fitness": float,
    "numerosity": int,
    "experience": int,
    "action_set_size": float,
    "time_stamp": int,
}


def seed_folder_name(seed: int) -> str:
    return f"seed-{seed:03d}"


def snapshot_name(step: int) -> str:
    return f"{step:09d}{SNAPSHOT_SUFFIX}"


def answers_name(stage: int) -> str:
    return f"answers-{stage:09d}.npz" if stage else ANSWERS_FILE


class Stage(BaseModel):
    """A stretch of a run whose problem changes."""

    model_config = ConfigDict(frozen=True)

    after: int
    """The step after which it begins."""
    target: str | None


class TableInfo(BaseModel):
    """The table that a run was fitted to. The rows that it learned from are saved beside it."""

    model_config = ConfigDict(frozen=True)

    label: str
    rows: int
    columns: list[Column]
    is_numeric: bool = False
    """Whether the label is a number, and the rules end in formulas."""


Limits = tuple[float | None, float | None]
"""The lowest and the highest value of a continuous action, where it has them."""


class ActionBox(BaseModel):
    """An environment's continuous actions, in the order of a flattened array."""

    model_config = ConfigDict(frozen=True)

    limits: tuple[Limits, ...]
    shape: tuple[int, ...]
    dtype: Literal["float16", "float32", "float64"]

    @property
    def ends(self) -> tuple[list[float], list[float]]:
        """The lowest values and the highest. Without a limit they are those of the type."""
        most = float(np.finfo(self.dtype).max)
        lows, highs = zip(*self.limits, strict=True)
        return [-most if x is None else x for x in lows], [most if x is None else x for x in highs]

    @property
    def spans(self) -> list[tuple[float, float]]:
        """Each action's middle, and its reach to either side, which without a limit is 1."""
        spans = []
        for low, high in self.limits:
            low = (1 if high is None else high) - 2 if low is None else low
            high = low + 2 if high is None else high
            spans.append(((low + high) / 2, (high - low) / 2))
        return spans

    def gap(self, actions: NDArray[Any], others: NDArray[Any]) -> float:
        """Return how far rows of actions differ within their limits, as a share of the range."""
        gaps = np.clip(actions, *self.ends) - np.clip(others, *self.ends)
        return float(np.mean(abs(gaps) / [2 * reach or 1 for _, reach in self.spans]))


class EnvironmentInfo(BaseModel):
    """The maze or environment of a multi-step run."""

    model_config = ConfigDict(frozen=True)

    name: str
    sensors: tuple[Attribute, ...]
    maze: tuple[str, ...] = ()
    parts: tuple[tuple[str | int, ...], ...] = ()
    """If an observation holds a dict: the keys that lead to each of its parts, in order."""
    digits: tuple[int, ...] = ()
    """If an observation is one number that holds several: how many values each of those has."""
    memory: tuple[Attribute, ...] = ()
    """The inputs that the policy's own rules set. They follow the sensors."""
    first_action: int = 0
    """The number that the environment has for action 0."""
    box: ActionBox | None = None
    """If its actions are continuous. The run's actions are then the numbers in one."""
    fingerprint: str = ""
    """A digest of some random episodes, by which `resume` knows an environment again."""


class ComponentInfo(BaseModel):
    """A component that the user wrote. The values of its parameters are among the settings."""

    model_config = ConfigDict(frozen=True)

    name: str
    digest: str


class RunInfo(BaseModel):
    """The contents of run.json."""

    model_config = ConfigDict(frozen=True)

    format_version: int = FORMAT_VERSION
    seed: int
    representation: Literal["tree", "ternary", "interval"]
    inputs: tuple[InputRange, ...]
    target: str | None
    """The condition under which action 1 is right and action 0 is wrong, if there is one."""
    function: str | None = None
    """The function to approximate, if there is one. It is empty if that is the user's code."""
    stages: tuple[Stage, ...] = ()
    """If the problem changes during the run. `target` or `function` is then the last one."""
    actions: int
    payoffs: tuple[float, ...]
    """Every reward that the problem gives, or every level of the true values, lowest first."""
    settings: dict[str, Any]
    """A plain record, so that a folder opens whatever becomes of the settings it names."""
    versions: dict[str, str]
    origin: str | None = None
    """The tool that an imported population came from. Such a run has no metrics."""
    missing_columns: tuple[str, ...] = ()
    """The snapshot columns that the origin does not record."""
    action_names: tuple[str, ...] = ()
    """What each action is called, where it is not called by its number."""
    table: TableInfo | None = None
    environment: EnvironmentInfo | None = None
    components: dict[str, ComponentInfo] = {}
    """By the settings that they replace."""
    population: Literal["classifiers", "lists", "programs"] = "classifiers"
    """What the snapshots hold: XCS's classifiers, the rules of kept lists, or imported programs."""

    @property
    def task(self) -> str:
        """The kind of task, by the name that `Settings.task` has for it."""
        if self.population == "programs":
            return "programs"
        if self.environment:
            return "maze" if self.environment.maze else "environment"
        if self.function is not None:
            return "function"
        return "table" if self.table else "single-step"

    @property
    def fits_numbers(self) -> bool:
        return bool(self.table and self.table.is_numeric)

    @property
    def ends_in_formulas(self) -> bool:
        """Whether the snapshots hold lists of rules that end in formulas."""
        return self.fits_numbers or self.steers or self.settings.get("prediction") == "formula"

    @property
    def steers(self) -> bool:
        """Whether the actions are continuous, so that a rule ends in a formula for each."""
        return bool(self.environment and self.environment.box)

    @property
    def has_one_group(self) -> bool:
        """Whether what the snapshots hold is not told apart by its action."""
        return self.population == "programs" or (self.ends_in_formulas and self.actions == 1)

    @property
    def computes(self) -> bool:
        """Whether each classifier predicts its `formula`, so that `prediction` is only a mean."""
        return self.ends_in_formulas or self.settings.get("prediction", "constant") != "constant"

    @property
    def may_hold_sums(self) -> bool:
        """Whether a rule may have a `formula` that is a sum of terms, as in a fit's own search."""
        return self.ends_in_formulas or (self.task == "table" and self.population == "lists")

    @property
    def is_supervised(self) -> bool:
        """Whether the population is UCS's, which has a vote of its own and no complete map."""
        return self.settings.get("learner") == "ucs"

    @property
    def changes(self) -> list[int]:
        """The steps after which the problem changed."""
        return [stage.after for stage in self.stages[1:]]

    @property
    def last_change(self) -> int:
        """The step after which the last target holds: 0 if there is only one."""
        return self.stages[-1].after if self.stages else 0

    def until(self, step: int) -> "RunInfo":
        """Describe the run as it was at a step, before any later change."""
        if not (stages := tuple(stage for stage in self.stages if stage.after < step)):
            return self
        last = stages[-1].target
        goal = {"target": last} if self.function is None else {"function": last or ""}
        return self.model_copy(update={"stages": stages, **goal})

    @property
    def sensors(self) -> Schema:
        """What a policy reads: an environment's sensors, and then any internal memory."""
        return Schema((*self.environment.sensors, *self.memory) if self.environment else ())

    @property
    def memory(self) -> InternalMemory:
        return InternalMemory(self.environment.memory if self.environment else ())

    @property
    def has_ternary_blocks(self) -> bool:
        """In a multi-step run, a ternary string is read in the words of the sensors."""
        return self.representation == "ternary" and self.environment is None

    @property
    def metric_columns(self) -> dict[str, type]:
        if self.environment is None:
            is_approximate = self.function is not None or self.fits_numbers
            return FUNCTION_METRICS if is_approximate else METRIC_COLUMNS
        return MAZE_METRICS if self.environment.maze else ENVIRONMENT_METRICS

    @property
    def snapshot_columns(self) -> dict[str, type]:
        missing = self.missing_columns
        columns = {name: kind for name, kind in SNAPSHOT_COLUMNS.items() if name not in missing}
        columns |= {"size": int} if self.population == "programs" else {}
        return columns | {"formula": str} if self.computes or self.may_hold_sums else columns

    @computed_field  # type: ignore[prop-decorator]
    @property
    def real_inputs(self) -> tuple[str, ...]:
        """The inputs that take any value in their range, and not only integers."""
        return tuple(each.name for each in self.inputs if each.places)

    def action_name(self, action: int) -> str:
        """With memory there are more actions than names. Another run may have had more states."""
        if action < len(self.action_names) or not self.environment:
            return self.action_names[action] if self.action_names else str(action)
        memory = self.memory if action < self.actions else InternalMemory.of_states(MOST_STATES)
        return memory.action_names(self.action_names)[action]

    @property
    def domain(self) -> Domain:
        return Domain(self.inputs)

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, fields: Any) -> Any:
        match fields:
            case {"format_version": 1, "table": {"columns": list(columns)} as table}:
                columns = [upgraded_column(c, {}) if isinstance(c, dict) else c for c in columns]
                return fields | {"table": table | {"columns": columns}}
        return fields

    @model_validator(mode="before")
    @classmethod
    def _with_real_ranges(cls, fields: Any) -> Any:
        def read(each: Any, real: list[Any]) -> Any:
            match each:
                case {
                    "name": name,
                    "low": int() | float() as low,
                    "high": int() | float() as high,
                } if name in real:
                    return InputRange.between(name, float(low), float(high))
            return each

        match fields:
            case {"inputs": list(inputs), "real_inputs": list(real)}:
                return fields | {"inputs": [read(each, real) for each in inputs]}
        return fields

    @field_validator("inputs")
    @classmethod
    def _ranges_are_not_empty(cls, inputs: tuple[InputRange, ...]) -> tuple[InputRange, ...]:
        for name, low, high, _ in inputs:
            if low > high:
                raise ValueError(f"the range of {name} is empty")
        return inputs

    @field_serializer("inputs")
    def _ranges_as_objects(self, inputs: tuple[InputRange, ...]) -> list[dict[str, Any]]:
        return [{"name": each.name, "low": each.ends[0], "high": each.ends[1]} for each in inputs]

"""The kinds of task. Nothing above this package asks which kind it has."""

from collections.abc import Callable
from pathlib import Path

from xcsgp.errors import RunFolderError, SettingsError
from xcsgp.rules import RuleSet
from xcsgp.rundir import Run, find_runs
from xcsgp.rundir.score import Score
from xcsgp.tasks.base import Task
from xcsgp.tasks.environment import EnvironmentTask
from xcsgp.tasks.function import FunctionTask
from xcsgp.tasks.maze import MazeTask
from xcsgp.tasks.single_step import SingleStepTask
from xcsgp.tasks.table import TableTask

TASKS: dict[str, type[Task]] = {
    "single-step": SingleStepTask,
    "function": FunctionTask,
    "table": TableTask,
    "maze": MazeTask,
    "environment": EnvironmentTask,
}
"""By the name that `Settings.task` and `RunInfo.task` give."""


def extract_rules(folder: Path | str, limit: int | None = None) -> list[RuleSet]:
    """Return a rule set for each run in a folder, as `xcsgp rules` does."""
    return [rules_of(run, limit) for run in find_runs(folder)]


def rules_of(run: Run, limit: int | None = None, choice: int | None = None) -> RuleSet:
    """Return at most `limit` rules. `choice` is the number of another model in a fit's front."""
    if limit is not None and limit < 1:
        raise SettingsError(f"the limit must be at least 1 rule, not {limit}")
    if (task := TASKS.get(run.info.task)) is None:
        raise RunFolderError(f"{run.path} holds programs, and no rules; try `bbanalysis analyze`")
    return task.rules(run, limit) if choice is None else task.other_rules(run, limit, choice)


def few_rules_of(run: Run, matched: Callable[[str], int] | None = None) -> RuleSet | None:
    """Return a run's rules if they are quick to find and short enough to show unasked.

    A caller that already knows what the conditions match, on an enumerated domain, can say.
    """
    return TASKS[run.info.task].few_rules(run, matched) if run.info.task in TASKS else None


def score_of(run: Run) -> Score | None:
    return TASKS[run.info.task].saved_score(run) if run.info.task in TASKS else None

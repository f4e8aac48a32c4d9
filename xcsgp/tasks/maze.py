"""A maze, in which a policy is tested from every free cell."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

import numpy as np

from xcsgp.errors import RunFolderError
from xcsgp.problems.environments import Maze, build_maze
from xcsgp.problems.environments.maze import MOVES
from xcsgp.rules import RuleSet
from xcsgp.rules.exports.as_agent import maze_agent
from xcsgp.rules.policy import Policy
from xcsgp.rundir import Run, RunInfo
from xcsgp.rundir.performance import Performance
from xcsgp.settings import Settings
from xcsgp.tasks.base import Row
from xcsgp.tasks.episodic import EpisodicTask
from xcsgp.tasks.results import MazeResult, first_solved
from xcsgp.tasks.summaries import MazeSummary
from xcsgp.values import are_best


class MazeTask(EpisodicTask):
    summary = MazeSummary()
    problem: Maze

    def __init__(self, settings: Settings, problem: Maze | None = None) -> None:
        super().__init__(settings, problem or build_maze(settings))

    @classmethod
    def origin(cls, settings: Settings, own: object, begun: Run | None) -> RunInfo | None:
        if own is not None:
            raise RunFolderError("these runs were made in a maze, and not from your own code")
        return begun.info if begun else None

    @classmethod
    @contextmanager
    def opened(cls, settings: Settings, origin: RunInfo | None) -> Iterator[Self]:
        yield cls(settings, build_maze(settings, origin))

    @classmethod
    def warm_up(cls, settings: Settings) -> None:
        choices = settings.model_dump(include={"representation", "mode", "prediction"})
        choices |= {"search_effort": 0.01 * settings.keeps_lists, "population_size": 64}
        trial = cls(Settings.of({"problem": "woods1", **choices}))
        learner = trial.start(seed=0)
        trial.teach(1)
        trial.measure()
        learner.births()

    def size_if_solved(self, row: Row) -> int | None:
        _, _, _, accuracy, *_ = row
        return self.agent.size if accuracy == 1 else None

    @classmethod
    def _described(cls, rules: RuleSet, policy: Policy, run: Run) -> RuleSet:
        assert run.info.environment is not None
        python, memory = (
            maze_agent(run.info.environment, policy.rules, rules.answers),
            run.info.memory,
        )
        observations, values, _ = run.observed()
        count = len(observations) // len(memory.states)
        cells = f"all {count:,} free cells"
        if any(rule.head not in range(len(MOVES)) for rule in policy.rules):
            legend = (
                "Coverage is the share that a rule decides, of the pairs of a cell and a state "
                "of memory that the policy comes to. Memory begins each episode as "
                f"{memory.spelt(memory.states[0])}."
            )
            wording = replace(rules.wording, legend=[legend], python=python, has_accuracy=False)
            accuracy = rules.performance.accuracy if rules.performance else None
            return replace(rules, accuracy=accuracy, checked_on=cells, wording=wording)
        deciding = policy.deciding(observations := observations[:count])
        is_best = are_best(np.asarray(values))[range(len(deciding)), policy(observations)]
        figures = [
            replace(each, accuracy=float(is_best[deciding == k].mean()) if each.coverage else None)
            for k, each in enumerate(rules.figures)
        ]
        legend = (
            f"Coverage is the share of {cells} that a rule decides, "
            "and accuracy the share of those where the move is a best one."
        )
        wording = replace(rules.wording, legend=[legend], python=python)
        accuracy = float(is_best.mean())
        return replace(rules, figures=figures, accuracy=accuracy, checked_on=cells, wording=wording)

    def _warning(self, run: Run, result: Performance) -> str | None:
        settings, alike = self.settings, self.problem.look_alike_warning
        if not settings.keeps_lists:
            advice = "Try the default learner, or the setting `memory`."
        elif settings.slip:
            advice = "The default learner adds none where moves slip."
        elif settings.memory is None:
            advice = "The learner found none that helps. More episodes may let it map the maze."
        else:
            advice = f"It found no best policy within memory={settings.memory}."
        is_told = alike and result.accuracy != 1 and not run.info.memory
        warnings = self.problem.warning, f"{alike} {advice}" * bool(is_told)
        return " Also, ".join(filter(None, warnings)) or None

    def _figures(self, result: Performance) -> Row:
        """The error is how far the learner's values are from the true ones, on average."""
        predictions = self.agent.predictions(self.memory.beside(self.problem.table, 0))
        predictions = predictions[self.problem.situations, : len(MOVES)]
        error = float(abs(predictions - np.asarray(self.oracle.values)).mean())
        return result.mean_steps, result.optimal_steps, result.accuracy, error

    def _result(self, run: Run, result: Performance, **shared: Any) -> MazeResult:
        return MazeResult(
            **shared,
            **result.model_dump(include={"accuracy", "mean_steps", "optimal_steps", "lost"}),
            optimum_is_bound=result.optimum_is_bound,
            solved_at=first_solved(run) if result.accuracy == 1 else None,
            exact=True,
            basis="enumeration",
        )

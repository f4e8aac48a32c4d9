"""An environment of Gymnasium, in which a policy is tested on a sample of episodes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

from xcsgp.errors import RunFolderError, SettingsError
from xcsgp.problems.environments import Origin, is_environment, open_environment, origin_of
from xcsgp.problems.environments.sharing import Helpers, SharedPlay
from xcsgp.rules import RuleSet
from xcsgp.rules.exports.as_agent import environment_agent
from xcsgp.rules.policy import Policy
from xcsgp.rundir import Run
from xcsgp.rundir.performance import Performance
from xcsgp.settings import Settings
from xcsgp.settings.defaults import OWN_ENVIRONMENT
from xcsgp.tasks.base import Row
from xcsgp.tasks.episodic import EpisodicTask
from xcsgp.tasks.maze import MazeTask
from xcsgp.tasks.results import EnvironmentResult
from xcsgp.tasks.summaries import EnvironmentSummary

STEPS = 500_000  # that a run takes at most, unless its length is given
LENGTHS = 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000  # in episodes
# A search of policies has the steps for so many of the longest episodes, up to a limit.
SEARCHED, MOST_STEPS, MOST_EPISODES = 10_000, 3_000_000, 50_000


class EnvironmentTask(EpisodicTask):
    summary = EnvironmentSummary()
    _origin: Origin | None = None

    @classmethod
    def completed(cls, settings: Settings, own: object) -> Settings:
        """A hand of cards and a pole that stays up need very different numbers of episodes."""
        given = settings.model_fields_set
        if {"problems", "snapshot_every", "measure_every"} <= given:
            return settings
        with open_environment(settings, origin_of(settings, own)) as world:
            episodes = max([LENGTHS[0], *(n for n in LENGTHS if n * world.longest <= STEPS)])
            steps = min(max(round(SEARCHED * world.longest), STEPS), MOST_STEPS)
            is_searched = settings.keeps_lists and world.is_continuous
        usual = {
            "problems": episodes,
            "snapshot_every": episodes // 10,
            "measure_every": episodes // 50,
        }
        if is_searched and "problems" not in given:
            usual = {
                "problems": max(episodes, MOST_EPISODES, settings.total_steps // 100),
                "snapshot_every": max(usual["snapshot_every"], 1000),
                "measure_every": max(usual["measure_every"], 50),
                "total_steps": steps,
                "patience": 1,
            }
        return settings.model_copy(update={key: usual[key] for key in usual.keys() - given})

    @classmethod
    def origin(cls, settings: Settings, own: object, begun: Run | None) -> Origin:
        if own is not None and not is_environment(own):
            raise RunFolderError("these runs were not made from a function")
        if own is not None and settings.problem != OWN_ENVIRONMENT:
            raise RunFolderError("these runs were not made from your own environment")
        origin = origin_of(settings, own, begun.info if begun else None)
        if own is not None and begun:
            with open_environment(settings, origin) as world:
                assert begun.info.environment is not None
                theirs = begun.info.environment.model_copy(update={"memory": ()})
                is_same = world.sensors.names == [each.name for each in theirs.sensors]
                is_same &= world.action_names == begun.info.action_names
                # Another release probed it in its own way. Its unfinished runs are replayed.
                is_same &= begun.is_of_another_release or theirs == world.info
            if not is_same:
                raise RunFolderError(
                    f"the runs in {begun.path.parent} were made from another environment"
                )
        return origin

    @classmethod
    @contextmanager
    def opened(cls, settings: Settings, origin: Origin) -> Iterator[Self]:
        with open_environment(settings, origin) as world:
            task = cls(settings, world)
            task._origin = origin
            yield task

    def check(self) -> None:
        super().check()
        for name in ("blocks", "functions", "division", "memory") if self.problem.box else ():
            if getattr(self.settings, name):
                raise SettingsError(f"{name} is not read where the actions are continuous")
        least = self.problem.probed_steps + self.problem.max_steps
        if 0 < self.settings.total_steps < least:
            raise SettingsError(
                f"total_steps must be at least {least:,}, for the probe and an episode"
            )

    def use(self, helpers: Helpers) -> None:
        """The user's own object plays every episode itself, since it may be more than a program."""
        if self._origin and self._origin.own is None:
            self.referee = SharedPlay(self.problem, self.settings, self._origin, helpers)

    @property
    def helped_seconds(self) -> float:
        return self.referee.helped_seconds if isinstance(self.referee, SharedPlay) else 0.0

    @property
    def spent(self) -> float:
        if not (total := self.settings.total_steps):
            return 0.0
        return self.steps / (total + 1) if self._room else 1.0

    def teach(self, until: int) -> None:
        while (played := self.agent.learner.problems) < until and self._room:
            self.agent.learn_until(min(until, played + self._room))

    def size_if_solved(self, row: Row) -> int | None:
        return self.agent.size if self.agent.is_solved else None

    @property
    def _room(self) -> int:
        """How many episodes are sure to fit in the steps that are left."""
        total = self.settings.total_steps
        return max(total - self.steps, 0) // self.problem.max_steps if total else sys.maxsize

    @classmethod
    def warm_up(cls, settings: Settings) -> None:
        MazeTask.warm_up(settings)

    @classmethod
    def _described(cls, rules: RuleSet, policy: Policy, run: Run) -> RuleSet:
        assert run.info.environment is not None
        sample = "the test episodes' choices" if rules.performance else "a sample of observations"
        wording = replace(
            rules.wording,
            legend=[f"Coverage is the share of {sample} that a rule decides."],
            has_accuracy=False,
            python=environment_agent(run.info.environment, policy.rules, rules.answers),
        )
        figures = [replace(each, coverage_is_estimated=True) for each in rules.figures]
        return replace(rules, figures=figures, checked_on=sample, sampled=True, wording=wording)

    def _figures(self, result: Performance) -> Row:
        return (result.mean_return,)

    def _result(self, run: Run, result: Performance, **shared: Any) -> EnvironmentResult:
        return EnvironmentResult(
            **shared,
            mean_return=result.mean_return,
            return_margin=result.margin,
            median_return=result.median_return,
        )

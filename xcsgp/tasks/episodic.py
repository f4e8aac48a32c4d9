"""What mazes and environments have in common. Their problems are episodes."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np

from xcsgp.data.column import Column
from xcsgp.data.table import Label
from xcsgp.engine.state import State
from xcsgp.episodes import Chooser, Referee, Trial, commonest, outcomes
from xcsgp.errors import InputError, RunFolderError, SettingsError
from xcsgp.language.internal import InternalMemory
from xcsgp.language.schema import Schema
from xcsgp.learners.protocols import AnyLearner, Field
from xcsgp.problems.environments import Environment
from xcsgp.problems.environments.registry import UnavailableError
from xcsgp.problems.environments.remembering import Remembering
from xcsgp.rules import Figures, RuleSet, Wording
from xcsgp.rules.policy import Policy
from xcsgp.rules.saved_policy import SavedPolicy
from xcsgp.rundir import Run, RunInfo, RunWriter
from xcsgp.rundir.archives import save_arrays
from xcsgp.rundir.lineage import Births
from xcsgp.rundir.observed import Observed
from xcsgp.rundir.performance import Performance
from xcsgp.rundir.schema import EPISODE_FILE, OBSERVED_FILE, POLICY_FILE
from xcsgp.settings import Settings
from xcsgp.streams import stream
from xcsgp.tasks.base import Row, Task
from xcsgp.tasks.results import RunResult
from xcsgp.tasks.smaller_policies import front_lines, front_rows, shortened

FEW_RULES, MOST_KEPT = 40, 4096
_MEASURING, _TESTING = 2, 3


class EpisodicTask(Task):
    last_files = (POLICY_FILE,)
    problem: Environment
    oracle: Observed

    def __init__(self, settings: Settings, problem: Environment) -> None:
        super().__init__(settings, problem)
        self.oracle = problem.observed(settings.gamma)
        self.referee: Referee = partial(outcomes, problem)
        self.measure_every = self.pause_every = settings.measure_every or 100

    @cached_property
    def register(self) -> InternalMemory:
        """The memory that plain XCS has from the start. The default learner makes its own."""
        bits = 0 if self.settings.keeps_lists else self.settings.memory or 0
        return InternalMemory.of_bits(bits, self.problem.sensors.names)

    @property
    def memory(self) -> InternalMemory:
        return self.register or self.agent.memory

    @property
    def steps(self) -> int:
        """All that could have informed the learner."""
        return self.problem.probed_steps + self.agent.steps

    def check(self) -> None:
        settings, schema = self.settings, self.problem.sensors
        if settings.keeps_lists:
            if settings.blocks:
                from xcsgp.search.material import read_blocks

                read_blocks(settings, schema.columns(self.oracle.observations))
            return
        if settings.population_size < (least := 2 * self._actions(self.register)):
            raise InputError(f"population_size must be at least {least}, two for each action")
        if settings.blocks:
            from xcsgp.learners.semantic.given_blocks import given_blocks

            given_blocks(settings, schema)

    def start(self, seed: int, learner: None = None) -> AnyLearner:
        from xcsgp.learners.agents.choice import new_agent

        register, self.seed = self.register, seed
        world = Remembering(self.problem, register) if register else self.problem
        schema = Schema((*self.problem.sensors, *register))
        field = Field(world, self.referee, self.problem.box, self.problem.may_recur)
        self.agent = new_agent(self.settings, schema, self._actions(register), seed, world, field)
        self._measured: tuple[Policy, Performance] | None = None
        return self.agent.learner

    def teach(self, until: int) -> None:
        self.agent.learn_until(until)

    def measure(self) -> Row:
        learner, policy = self.agent.learner, self.agent.policy
        if self._measured and self._measured[0] == policy:
            result = self._measured[1]
        else:
            rng = stream(self.seed, _MEASURING)
            result = self.problem.test(policy, rng, True, self.memory).performance
            self._measured = (policy, result) if isinstance(policy, Policy) else None
        sizes = learner.macroclassifiers, learner.specificity
        return learner.problems, *self._figures(result), *sizes, self.steps

    def test(self, policy: Chooser) -> Trial:
        """Give a policy the last test, on episodes that nothing else has used."""
        return self.problem.test(policy, stream(self.seed, _TESTING), False, self.memory)

    def state(self) -> State:
        return self.agent.state()

    def restore(self, state: State, births: Births | None) -> None:
        self.agent.restore(state, births)

    @property
    def description(self) -> Mapping[str, Any]:
        world, memory, levels = self.problem, self.memory, self.oracle.levels
        schema = Schema((*world.sensors, *memory))
        ranges = tuple(each.range for each in schema)
        return {
            "inputs": schema.binary.inputs if self.settings.kind == "ternary" else ranges,
            "target": None,
            "actions": self._actions(memory),
            "action_names": world.action_names,
            "payoffs": () if levels is None else tuple(np.unique(levels).tolist()),
            "environment": world.info.model_copy(update={"memory": tuple(memory)}),
        }

    def amendments(self, info: RunInfo) -> Mapping[str, Any]:
        return {} if info.memory == self.memory else self.description

    def _actions(self, memory: InternalMemory) -> int:
        return len(self.problem.action_names) * len(memory.writes)

    def conclude(self, writer: RunWriter) -> None:
        own = self.test(self.agent.policy)
        policy, trial = self.agent.rules(own, self.test)
        if self.oracle.values is None:  # random play may never come where the policy does
            parts = self.oracle.observations, own.observations[:, : len(self.problem.sensors)]
            halves = [commonest(part, MOST_KEPT // 2)[0] for part in parts]
            Observed(np.unique(np.vstack(halves), axis=0)).save(writer.path / OBSERVED_FILE)
        if trial.first_episode:
            episode = trial.observations[: trial.first_episode]
            save_arrays(writer.path / EPISODE_FILE, {"observations": episode})
        step, shares = self.agent.learner.problems, policy.shares(trial.observations)
        saved = SavedPolicy(
            step, policy, shares, trial.performance, own.performance, self.agent.front
        )
        saved.save(Run(writer.path, writer.info))

    def result(self, run: Run, learn_seconds: float) -> RunResult:
        if (saved := SavedPolicy.find(run)) is None:
            raise RunFolderError(f"{run.path / POLICY_FILE} is not that of the run's last snapshot")
        metrics = run.metric_arrays()
        return self._result(
            run,
            saved.learner,
            seed=run.seed,
            path=run.path,
            problems=saved.step,
            macroclassifiers=int(metrics["macroclassifiers"][-1]),
            learn_seconds=learn_seconds,
            test_inputs=saved.learner.episodes,
            warning=self._warning(run, saved.learner),
            steps=int(metrics["steps"][-1]),
            rules=len(saved.policy.rules),
        )

    @classmethod
    def rules(cls, run: Run, limit: int | None) -> RuleSet:
        saved = _saved(run)
        return cls._rule_set(run, saved, saved.policy, limit)

    @classmethod
    def other_rules(cls, run: Run, limit: int | None, choice: int) -> RuleSet:
        if not (saved := _saved(run)).front:
            raise SettingsError(f"{run.path} has one policy, and so no models to choose from")
        if not 1 <= choice <= len(saved.front):
            raise SettingsError(
                f"the models are numbered from 1 to {len(saved.front)}, not {choice}"
            )
        chosen = Policy(saved.front[choice - 1].policy, run.info.sensors)
        return cls._rule_set(run, saved, chosen, limit)

    @classmethod
    def _rule_set(cls, run: Run, saved: SavedPolicy, policy: Policy, limit: int | None) -> RuleSet:
        shares, notes = saved.shares, []
        performance: Performance | None = saved.rules
        if limit is not None and limit < len(policy.rules):
            notes = [f"These are shortened from the run's {len(policy.rules)} rules."]
            policy = shortened(run, saved, policy, limit)
        if policy != saved.policy:
            shares, performance = cls._tested(run, policy)
        if performance is None:
            notes.append("Their return is unknown, since a test needs the environment's code.")
        if saved.learner != performance:
            whose = (
                "All the run's rules" if run.info.settings["search_effort"] else "The population"
            )
            notes.append(f"{whose}: {saved.learner}.")
        assert run.info.environment is not None
        answers: list[Label] = list(map(run.info.action_name, range(run.info.actions)))
        numbers = range(first := run.info.environment.first_action, first + run.info.actions)
        findings = [f"The rules alone: {performance}."] * bool(performance)
        front = front_rows(saved, policy)
        unmeasured = RuleSet(
            policy.rules,
            [Figures(share) for share in shares],
            list(map(Column.of, policy.schema)),
            list(numbers) if answers == list(map(str, numbers)) else answers,
            run.seed,
            performance=performance,
            notes=notes,
            wording=Wording(findings, answer="action", appendix=front_lines(front)),
            limits=list(box.limits) if (box := run.info.environment.box) else [],
            front=front,
        )
        return cls._described(unmeasured, policy, run)

    @classmethod
    def few_rules(cls, run: Run, matched: Callable[[str], int] | None) -> RuleSet | None:
        saved = SavedPolicy.find(run)
        return cls.rules(run, None) if saved and len(saved.policy.rules) <= FEW_RULES else None

    @classmethod
    @abstractmethod
    def _described(cls, rules: RuleSet, policy: Policy, run: Run) -> RuleSet:
        """Add what a policy's figures rest on, and how its export acts."""

    def _warning(self, run: Run, result: Performance) -> str | None:
        return self.problem.warning

    @abstractmethod
    def _figures(self, result: Performance) -> Row:
        """Return the columns of metrics.csv that say how well the policy does."""

    @abstractmethod
    def _result(self, run: Run, result: Performance, **shared: Any) -> RunResult: ...

    @classmethod
    def _tested(cls, run: Run, policy: Policy) -> tuple[list[float], Performance | None]:
        """Return each rule's share of a policy's choices, and its test if that can be done."""
        settings, observations = Settings.of(run.info.settings), run.observed().observations
        performance = None
        with (
            suppress(UnavailableError),
            cls.opened(settings, cls.origin(settings, None, run)) as task,
        ):
            rng = stream(run.seed, _TESTING)
            performance, observations, _ = task.problem.test(policy, rng, False, run.info.memory)
        return policy.shares(observations), performance


def _saved(run: Run) -> SavedPolicy:
    if (saved := SavedPolicy.find(run)) is None:
        raise RunFolderError(f"{run.path} has not ended, so it has no rules; resume it first")
    return saved

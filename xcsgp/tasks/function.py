"""A function to approximate. It is taught as a single-step problem with one action."""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np

from xcsgp.errors import RunFolderError, SettingsError
from xcsgp.extraction import formula_rules
from xcsgp.language.points import PointSet
from xcsgp.problems.approximation import Approximation, Formula, OwnFunction, build_function
from xcsgp.rules import RuleSet
from xcsgp.rundir import Run, RunWriter
from xcsgp.rundir.schema import VALUES_FILE, Stage
from xcsgp.rundir.values import Values
from xcsgp.settings import Settings
from xcsgp.settings.defaults import OWN_FUNCTION
from xcsgp.streams import stream
from xcsgp.tasks.base import Row
from xcsgp.tasks.results import FunctionResult, function_result_of
from xcsgp.tasks.single_step import TESTING, OwnProblem, SingleStepTask
from xcsgp.tasks.summaries import FunctionSummary


class FunctionTask(SingleStepTask):
    summary = FunctionSummary()
    problem: Approximation
    later_problem = Formula

    def __init__(self, settings: Settings, problem: Approximation | None = None) -> None:
        super().__init__(settings, problem or build_function(settings))
        self.problem.check_fits(settings)
        self.constancy = None

    @classmethod
    def completed(cls, settings: Settings, own: Any) -> Settings:
        return cls(settings, _own(own, settings)).with_epsilon_0()

    @classmethod
    def origin(cls, settings: Settings, own: Any, begun: Run | None) -> OwnProblem:
        if (problem := _own(own, settings)) is None:
            return OwnProblem()
        if begun:
            saved = Values.load(begun.path / VALUES_FILE, begun.info)
            if begun.info.domain != problem.domain or not _still_hold(saved, problem):
                raise RunFolderError(
                    f"the runs in {begun.path.parent} were made from another function"
                )
        if not _still_hold(values := _sampled(problem), problem):
            raise SettingsError(
                "the function gives another value when a point is asked again; "
                "return its true value, and add noise with noise_sigma"
            )
        return OwnProblem(problem, values)

    @classmethod
    def trial(cls, choices: Mapping[str, Any]) -> Self:
        return cls(Settings.of({"target": "X0 + X1", "domain": "0..1", **choices}))

    def measure(self) -> Row:
        learner = self.learner
        self._examine(learner.step)
        error = abs(learner.predict(self.known.points)[:, 0] - self.known.values).mean()
        return learner.step, float(error), learner.macroclassifiers, learner.specificity

    def size_if_solved(self, row: Row) -> int | None:
        return None

    @property
    def description(self) -> Mapping[str, Any]:
        inputs, targets = self.problem.domain.inputs, self._targets(self.settings.problems)
        return {"inputs": inputs, "target": None, **targets, "actions": 1, "payoffs": ()}

    def conclude(self, writer: RunWriter) -> None:
        if writer.info.stages:  # it may have stopped before the changes that were planned
            writer.amend(self._targets(self.learner.step))
        writer.write_findings(self.learner.findings)

    def result(self, run: Run, learn_seconds: float) -> FunctionResult:
        self._examine(step := int(run.metric_arrays()["step"][-1]))
        exact, counterexample = formula_rules.exactness(run)
        is_sampled = self.problem.all_points is None
        return function_result_of(
            run,
            len(self.known.values),
            learn_seconds,
            exact=exact,
            counterexample=counterexample,
            basis=("proof" if exact else "sample") if is_sampled else "enumeration",
            changed_at=run.info.last_change or None,
            warning=self._unreached(step),
        )

    @classmethod
    def rules(cls, run: Run, limit: int | None) -> RuleSet:
        return formula_rules.rules_of(run, limit)

    @classmethod
    def few_rules(cls, run: Run, matched: Callable[[str], int] | None) -> RuleSet | None:
        return formula_rules.few_rules_of(run)

    def _examine(self, step: int) -> Approximation:
        stage = self.course.stage_at(step)
        problem = self._function(stage)
        if stage != self._stage:
            self._stage, points = stage, problem.all_points
            if points is None:
                points = problem.domain.sample(self.settings.test_size, stream(self.seed, TESTING))
            self.known = Values(points, problem.values(points))
        return problem

    def _function(self, stage: int) -> Approximation:
        problem = self.course.problem(stage)
        assert isinstance(problem, Approximation)
        return problem

    def _targets(self, end: int) -> dict[str, Any]:
        afters = [stage.after for stage in self.course.stages(end)]
        stages = tuple(Stage(after=s, target=self._function(s).text or None) for s in afters)
        return {"function": self._function(self.course.stage_at(end)).text, "stages": stages}


def _own(own: Any, settings: Settings) -> Approximation | None:
    if own is None:
        return None
    if settings.problem != OWN_FUNCTION:
        raise SettingsError("these runs were not made on a function of your own")
    if not callable(own):
        raise SettingsError(f"a function to approximate must be callable, and {own!r:.80} is not")
    return OwnFunction(own, settings)


def _sampled(problem: Approximation) -> Values:
    points = np.ascontiguousarray(PointSet(problem.domain).points)
    return Values(points, problem.values(points))


def _still_hold(saved: Values, problem: Approximation) -> bool:
    """Another machine's sine may differ in its last digit."""
    misses = abs(problem.values(saved.points) - saved.values)
    return bool(misses.max() <= 1e-12 * abs(saved.values).max())

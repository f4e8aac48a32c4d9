"""A single-step problem: a target, a named problem, or the user's own function."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from xcsgp.engine.state import State
from xcsgp.errors import RunFolderError, SettingsError
from xcsgp.extraction import from_population
from xcsgp.extraction.saved_scores import score_of
from xcsgp.extraction.scoring import Candidate, score_on, settled
from xcsgp.extraction.voting import find_wrong_answer
from xcsgp.language import parse_ranges, resolve_domain
from xcsgp.language.points import Points, PointSet
from xcsgp.problems import Problem, build_problem
from xcsgp.problems.answer_key import answer_key, still_hold
from xcsgp.problems.approximation import Formula
from xcsgp.problems.catalogue import later_problem
from xcsgp.problems.constancy import Constancy
from xcsgp.problems.course import Course
from xcsgp.problems.examination import Examination, with_rare_classes
from xcsgp.problems.function import CUSTOM, Function, as_problem
from xcsgp.problems.optimal import optimal_share
from xcsgp.rules import RuleSet
from xcsgp.rundir import Run, RunWriter
from xcsgp.rundir.answers import Answers
from xcsgp.rundir.lineage import Births
from xcsgp.rundir.schema import ANSWERS_FILE
from xcsgp.rundir.score import Score
from xcsgp.rundir.values import Values
from xcsgp.settings import Settings
from xcsgp.settings.changes import parse_changes
from xcsgp.settings.model import REWARD
from xcsgp.streams import LEARNING, stream
from xcsgp.tasks.base import Row, Task
from xcsgp.tasks.results import Measurement, RunResult, result_of
from xcsgp.values import chosen_mean

if TYPE_CHECKING:
    from xcsgp.engine.learner import Learner

# Problems are drawn in batches, each from a generator of its own. What a step sees therefore
# depends on the seed and the step alone, however often the run stops to be measured.
BATCH = 4096
TESTING, _FILLING = 2, 3
ACCURATE = 0.01  # of the range of continuous rewards, as 10 is of the usual ones
PLAIN_RANGE = 0.01, 0.99  # the quantiles between which it is taken, since a pole would swamp it


class OwnProblem(NamedTuple):
    """The user's own problem or function, if there is one, and what it gives at some points."""

    problem: Problem | None = None
    oracle: Answers | Values | None = None


class SingleStepTask(Task):
    pause_every = BATCH
    problem: Problem
    later_problem: Any = staticmethod(later_problem)
    """Makes what a change names."""

    def __init__(self, settings: Settings, problem: Problem | None = None) -> None:
        super().__init__(settings, problem or build_problem(settings))
        self.course = Course(self.problem, settings, self.later_problem)
        self._doubt = ""

    @classmethod
    def completed(cls, settings: Settings, own: Any) -> Settings:
        if settings.prediction != "formula":
            return settings
        return cls(settings, own and as_problem(own, settings)).with_epsilon_0()

    def with_epsilon_0(self) -> Settings:
        """Return the settings, with an error that suits the rewards unless the user chose one."""
        if "epsilon_0" in self.settings.model_fields_set:
            return self.settings
        points, spreads = np.ascontiguousarray(PointSet(self.problem.domain).points), []
        for stage in [0, *parse_changes(self.settings.changes)]:
            values = self.course.problem(stage).payoffs_at(points, stream(0, TESTING))
            spreads.append(np.ptp(np.quantile(values, PLAIN_RANGE)) or np.ptp(values))
        spread = min(filter(None, spreads), default=1)
        return self.settings.model_copy(update={"epsilon_0": float(f"{ACCURATE * spread:.2g}")})

    @classmethod
    def origin(cls, settings: Settings, own: Any, begun: Run | None) -> OwnProblem:
        if own is None:
            return OwnProblem()
        problem = as_problem(own, settings)
        if problem is own and (settings.domain or settings.inputs):
            names = settings.inputs or problem.domain.names
            if resolve_domain(names, parse_ranges(settings.domain)) != problem.domain:
                raise SettingsError(
                    f"this Problem has its own domain, {problem.domain}, "
                    "so `domain` and `inputs` cannot change it"
                )
        answers = answer_key(problem, not settings.keeps_lists)
        if begun and (cause := _difference(begun, problem, answers)):
            raise RunFolderError(
                f"the runs in {begun.path.parent} were made from another function, which {cause}"
            )
        return OwnProblem(problem, answers)

    @classmethod
    @contextmanager
    def opened(cls, settings: Settings, origin: OwnProblem) -> Iterator[Self]:
        task = cls(settings, origin.problem)
        task.oracle = origin.oracle
        yield task

    def check(self) -> None:
        self.course.check()
        if self.problem.draws_its_points:
            self.course.draw(0, BATCH, stream(0, LEARNING))
        if self.settings.blocks:
            from xcsgp.learners.semantic.given_blocks import given_blocks

            given_blocks(self.settings, self.problem.vocabulary)

    @classmethod
    def warm_up(cls, settings: Settings) -> None:
        if settings.keeps_lists:  # this function's border needs every kernel
            formula = Formula("[X0 > 2 AND X1 > 2]*X0", resolve_domain(["X0", "X1"], {}))
            trial = SingleStepTask(Settings.of({"target": formula.text}), formula)
            trial.start(seed=0)
            trial.teach(1000)
            return
        choices = settings.model_dump(
            include={"representation", "mode", "learner", "prediction", "initial_population"}
        )
        trial = cls.trial(choices | {"population_size": 64})
        learner = trial.start(seed=0)
        trial.teach(1)
        learner.warm_up()
        trial.measure()
        learner.births()

    @classmethod
    def trial(cls, choices: Mapping[str, Any]) -> "SingleStepTask":
        """Return a small task that needs the same kernels."""
        return SingleStepTask(Settings.of({"problem": "mux6", **choices}))

    def start(self, seed: int, learner: "Learner | None" = None) -> "Learner":
        settings, problem, points = self.settings, self.problem, self.problem.all_points
        self.seed, self._batch_number, self._stage = seed, -1, -1
        self.learner = learner or self._new_learner()
        self._examine(0)
        # A hundred semantic steps take about as long as the pause to measure them.
        often = 250 if settings.kind == "semantic" else 100
        tested = settings.test_size if points is None else len(points)
        self.measure_every = settings.measure_every or (often if tested <= 256 else 1000)
        if settings.initial_population == "filled":
            rows = min(max(BATCH, settings.population_size), 16 * BATCH)
            self.learner.observe(problem.draw(rows, stream(seed, _FILLING))[0])
            self.learner.fill()
        return self.learner

    def _new_learner(self) -> Any:
        problem, is_whole = self.problem, self.problem.all_points is not None
        if self.settings.keeps_lists:
            from xcsgp.learners.functions.learner import FunctionLearner

            return FunctionLearner(self.settings, problem.domain, problem.actions, self.seed)
        from xcsgp.learners.xcs import new_xcs

        return new_xcs(self.settings, problem.vocabulary, problem.actions, self.seed, is_whole)

    def teach(self, until: int) -> None:
        while self.learner.step < until:
            number, start = divmod(self.learner.step, BATCH)
            if number != self._batch_number:
                self.learner.observe(self._draw_batch(number))
            part = slice(start, start + until - self.learner.step)
            self.learner.learn(self._situations[part], self._payoffs[part])

    def draw(self, number: int) -> tuple[Points, np.ndarray, np.ndarray]:
        """Return a batch: a table of points, the row that each step meets, and its payoffs."""
        return self.course.draw(number * BATCH, BATCH, stream(self.seed, LEARNING, number))

    def measure(self) -> Row:
        """Test the greedy action on the test points."""
        self._examine(self.learner.step)
        predictions = self.learner.predict(self.test.points)
        errors = chosen_mean(predictions, abs(predictions - self._test_payoffs))
        accuracies = self.test.accuracies(chosen_mean(predictions, self.test.right))
        return Measurement.of(self.learner, *accuracies, float(errors.mean()))

    def size_if_solved(self, row: Row) -> int | None:
        if self.course.next_change(row[0]) is not None:  # its last target is still to come
            return None
        return self.learner.text_length if row[1] == 1 and not self.test.right.all() else None

    def is_refuted(self) -> bool:
        return self.score().accuracy < 1

    def score(self) -> Score:
        """Find out as much as can be known of the accuracy on the whole domain."""
        problem = self._examine(self.learner.step)
        learner, target = self.learner, problem.target
        candidate = Candidate(problem.domain, learner.step, learner.predict, problem.right_at)
        if problem.answers_by is None:
            score = score_on(candidate, self.test, "sample")
            return score.model_copy(update={"counterexample": None})
        if self.constancy:
            self.constancy.ask()
            if self.constancy.changed.any():  # no action is right where the answer has changed
                score = score_on(
                    candidate, replace(self.test, right=self.constancy.right), "sample"
                )
                return score.model_copy(update={"counterexample": None, "balanced_accuracy": None})
        if target is not None:
            default = self.settings.default_prediction
            candidate = candidate._replace(
                find_wrong=lambda: find_wrong_answer(
                    learner.snapshot(), default, problem.domain, target
                )
            )
        return settled(candidate, self.test)

    def state(self) -> State:
        return {} if self.settings.keeps_lists else self.learner.state()

    def restore(self, state: State, births: Births | None) -> None:
        if self.settings.keeps_lists:
            super().restore(state, births)
            return
        self.learner.restore(state, self._draw_batch((int(state["step"]) - 1) // BATCH))
        if births is not None:
            self.learner.register.restore(births)

    @property
    def description(self) -> Mapping[str, Any]:
        problem = self.problem
        return {
            "inputs": problem.domain.inputs,
            **self._targets(self.settings.problems),
            "actions": problem.actions,
            "payoffs": tuple(sorted(set(problem.payoff_levels))),
        }

    def conclude(self, writer: RunWriter) -> None:
        problem = self._examine(self.learner.step)
        if writer.info.stages:  # it may have stopped before the changes that were planned
            writer.amend(self._targets(self.learner.step))
        run = Run(writer.path, writer.info)
        is_missing, has_levels = self._stage and not run.has_answers, not self.settings.keeps_lists
        if is_missing and (answers := answer_key(problem, has_levels)):
            answers.save(run.answers_path)
        writer.write_findings(self.learner.findings)
        writer.write_score(self.score())
        self._doubt = self._two_answers(problem, run)
        if self._doubt:
            run.answers_path.unlink(missing_ok=True)  # nothing may be judged by them

    def result(self, run: Run, learn_seconds: float) -> RunResult:
        score, end = run.score() or score_of(run), min(run.steps()[-1], self.settings.problems)
        problem = self._examine(end)
        result = result_of(run, score, len(self.test.points), learn_seconds)
        share = None  # [O] is of constant predictions
        if not run.info.computes:
            share = optimal_share(problem, run.snapshot_arrays(end), run.info.is_supervised)
        result = replace(
            result,
            solved_at_estimated=self.problem.all_points is None or result.basis == "sample",
            optimal_share=share,
            warning=self._unreached(end),
        )
        if self.test.right.all() and result.accuracy == 1:  # there was nothing to solve
            result = replace(result, accuracy=None, balanced_accuracy=None)
        elif not self._doubt:
            return result
        doubt = self._doubt and f"your code is no function of its inputs: {self._doubt}."
        return replace(result, warning=doubt or result.warning, solved_at=None, exact=False)

    @classmethod
    def rules(cls, run: Run, limit: int | None) -> RuleSet:
        return from_population.rules_of(run, limit)

    @classmethod
    def few_rules(cls, run: Run, matched: Callable[[str], int] | None) -> RuleSet | None:
        return from_population.few_rules_of(run, matched)

    @classmethod
    def saved_score(cls, run: Run) -> Score | None:
        return score_of(run)

    def _examine(self, step: int) -> Problem:
        """Return the problem that holds at a step, and make the test one of that problem."""
        stage, settings = self.course.stage_at(step), self.settings
        problem = self.course.problem(stage)
        if stage == self._stage:
            return problem
        self._stage, rng = stage, stream(self.seed, TESTING)
        if (points := problem.all_points) is None:
            points, _ = problem.draw(settings.test_size, rng)
            self.test = with_rare_classes(
                problem.domain, points, problem.right_at, problem.target, rng
            )
        else:
            self.test = Examination(points, problem.right_at(points))
        self._test_payoffs = problem.payoffs_at(self.test.points, rng)
        if settings.is_supervised:  # its votes are for being right, whatever that pays
            self._test_payoffs = np.where(self.test.right, REWARD, 0.0)
        is_asked_again = settings.problem == CUSTOM and problem.answers_by is not None
        self.constancy = Constancy(problem, self.test) if is_asked_again else None
        return problem

    def _targets(self, end: int) -> dict[str, Any]:
        course = self.course
        return {"target": course.target(course.stage_at(end)), "stages": course.stages(end)}

    def _unreached(self, end: int) -> str | None:
        """Warn of a change that was asked for and never came. A Problem's own may be endless."""
        step = self.course.next_change(end)
        if step is None or (self._stage and not self.settings.changes):
            return None
        return f"the run ended at step {end:,}, so the change after step {step:,} never came."

    def _draw_batch(self, number: int) -> Points:
        table, self._situations, self._payoffs = self.draw(number)
        self._batch_number = number
        if self.constancy:
            self.constancy.ask_some(number)
        return table

    def _two_answers(self, problem: Problem, run: Run) -> str:
        """Say how the user's own code gave two answers for one point, if it was seen to."""
        if (constancy := self.constancy) is None:
            is_random = isinstance(problem, Function)
            return "it gives different answers when a point is asked again" * is_random
        if constancy.changed.any():
            point = PointSet(problem.domain, constancy.test.points[constancy.changed]).describe(0)
            return (
                f"during the run its answer changed at {constancy.changed.sum():,} of the "
                f"{len(constancy.changed):,} test points, such as {point}. Those count as wrong"
            )
        saved = run.saved_answers()
        if saved is not None and not still_hold(saved, problem, not self.settings.keeps_lists):
            return "its answers are no longer those that it gave first"
        return ""


def _difference(run: Run, problem: Problem, answers: Answers | None) -> str | None:
    """Say how the problem that a run was begun on differs from this one, if it does."""
    if run.info.domain != problem.domain:
        return f"had the inputs {run.info.domain}"
    if run.info.actions != problem.actions:
        return f"had {run.info.actions} actions"
    first = run.path / ANSWERS_FILE  # which are those before any change
    saved = Answers.load(first, run.info) if first.exists() else None
    return "gave other answers" if saved and (not answers or saved.contradicts(answers)) else None

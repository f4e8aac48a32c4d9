"""What a run reports: while it learns, and once it has ended."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from xcsgp.learners.protocols import AnyLearner
from xcsgp.rundir import Run
from xcsgp.rundir.score import Score


class Measurement(NamedTuple):
    """A row of metrics.csv, where each point has a right action."""

    step: int
    accuracy: float
    error: float
    macroclassifiers: int
    specificity: float
    balanced_accuracy: float

    @classmethod
    def of(
        cls, learner: AnyLearner, accuracy: float, balanced: float, error: float
    ) -> "Measurement":
        sizes = learner.macroclassifiers, learner.specificity
        return cls(learner.problems, accuracy, error, *sizes, balanced)


@dataclass(frozen=True, kw_only=True)
class RunResult:
    """One run, with the figures that `xcsgp run --json` prints."""

    seed: int
    path: Path
    problems: int
    accuracy: float | None = None
    """In a maze it is the share of cells with a best move. An environment has none, and
    nor has a problem in which no action is ever wrong."""
    balanced_accuracy: float | None = None
    solved_at: int | None = None
    """The first measured step with 100% accuracy, unless the run is known to end wrong.
    If the problem changed, only the steps after `changed_at` count."""
    solved_at_estimated: bool = False
    """Whether that step was measured on a sample. A proof is only of the last population."""
    macroclassifiers: int
    learn_seconds: float
    """CPU time spent drawing problems and learning from them."""
    test_inputs: int
    exact: bool = False
    """Whether `accuracy` is known for the whole domain, by enumeration or by proof."""
    basis: str = "sample"
    """What it rests on: enumeration, proof, sample, or a table's rows."""
    counterexample: str | None = None
    warning: str | None = None
    optimal_share: float | None = None
    """%[O], from 0 to 1, where the optimal rules are known."""
    stopped: str | None = None
    """Why it ended early, if it did: `solved`, `time` or `steps`."""
    changed_at: int | None = None
    """The step after which its problem last changed, if it did."""
    noise: float | None = None
    """The share of its rewards that the default learner puts down to noise."""
    noise_range: tuple[float, float] | None = None
    """That share among its quieter rules and among its noisier, if they clearly differ."""
    noise_sigma: float | None = None
    """The standard deviation that it found around its predictions, or 0 if they are exact."""
    changes_found: tuple[int, ...] = ()
    """The steps, roughly, after which it found that the rewards had changed."""


@dataclass(frozen=True, kw_only=True)
class FunctionResult(RunResult):
    """A `RunResult` of a function. It is `exact` if its rules give the value at every point."""

    mean_error: float
    """The population's mean absolute error: on new points, or on all of a small domain."""


@dataclass(frozen=True, kw_only=True)
class EpisodicResult(RunResult):
    """Its `problems` are episodes, and its figures are those of the learner's greedy policy."""

    steps: int
    """The steps that could inform learning, with an environment's probe. Tests cannot."""
    rules: int
    """How many rules `xcsgp rules` gives, with the final TRUE."""


@dataclass(frozen=True, kw_only=True)
class MazeResult(EpisodicResult):
    """A `RunResult` of a maze, with its steps to food as the mean over every free cell."""

    mean_steps: float
    optimal_steps: float
    lost: int
    """The free cells from which food is never reached."""
    optimum_is_bound: bool = False
    """Whether the optimum is only known to be no less than `optimal_steps`."""


@dataclass(frozen=True, kw_only=True)
class EnvironmentResult(EpisodicResult):
    """A `RunResult` of an environment. It rests on a sample of `test_inputs` episodes."""

    mean_return: float
    return_margin: float | None
    median_return: float


def result_of(
    run: Run, score: Score | None, points: int, learn_seconds: float, basis: str = "sample"
) -> RunResult:
    """Report on a run by its score, or else by its last measurement, which was on `points`."""
    last = {name: column[-1].item() for name, column in run.metric_arrays().items()}
    score = score or Score(**{"balanced_accuracy": None} | last, points=points, basis=basis)
    return RunResult(
        seed=run.seed,
        path=run.path,
        problems=last["step"],
        solved_at=first_solved(run) if score.accuracy == 1 else None,
        macroclassifiers=last["macroclassifiers"],
        learn_seconds=learn_seconds,
        test_inputs=score.points,
        exact=score.exact,
        changed_at=run.info.last_change or None,
        **score.model_dump(include={"accuracy", "balanced_accuracy", "basis", "counterexample"}),
        **_findings(run),
    )


def function_result_of(run: Run, points: int, learn_seconds: float, **more: Any) -> FunctionResult:
    """Report on a run by its last measurement, which was on `points`."""
    last = {name: column[-1].item() for name, column in run.metric_arrays().items()}
    return FunctionResult(
        seed=run.seed,
        path=run.path,
        problems=last["step"],
        mean_error=last["mean_error"],
        macroclassifiers=last["macroclassifiers"],
        learn_seconds=learn_seconds,
        test_inputs=points,
        **_findings(run),
        **more,
    )


def _findings(run: Run) -> dict[str, Any]:
    return found.model_dump(exclude={"format_version", "step"}) if (found := run.findings()) else {}


def first_solved(run: Run) -> int | None:
    metrics = run.metric_arrays()
    solved = (metrics["accuracy"] == 1) & (metrics["step"] > run.info.last_change)
    return next(iter(metrics["step"][solved].tolist()), None)

"""How the finished runs of each kind of task are summed up in words."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, Generic, TypeVar

from xcsgp.language import parse
from xcsgp.language.syntax import operators_in
from xcsgp.plain_text import one_line, percent
from xcsgp.problems.catalogue import is_problem_name
from xcsgp.rundir.findings import Findings
from xcsgp.settings import Settings
from xcsgp.settings.changes import parse_changes
from xcsgp.tasks.results import (
    EnvironmentResult,
    EpisodicResult,
    FunctionResult,
    MazeResult,
    RunResult,
)

MOST_COUNTEREXAMPLES = 5

R = TypeVar("R", bound=RunResult)
E = TypeVar("E", bound=EpisodicResult)
Cells = dict[str, str]  # a row of a table, by column
FEW_EPISODES = 100


def hardships(settings: Mapping[str, Any]) -> list[str]:
    """Name the noise and the imbalance of a run's settings."""
    phrases = {
        "noise_swap": lambda share: f"{100 * share:g}% of rewards swapped",
        "noise_sigma": lambda sigma: f"Gaussian noise of {sigma:g}",
        "imbalance": lambda ratio: f"imbalance {ratio:g} to 1",
    }
    return [phrase(settings[name]) for name, phrase in phrases.items() if settings.get(name)]


def findings_in_words(runs: Sequence[RunResult | Findings]) -> list[str]:
    """Say what the learner inferred about its rewards, as the median of the runs that did."""
    lines = []

    def found(values: Iterable[Any], words: Callable[[Any], str]) -> None:
        if some := list(filter(None, values)):
            among = f"In {len(some)} of {len(runs)} runs the" if len(runs) > 1 else "The"
            lines.append(f"{among} learner {words(sorted(some)[len(some) // 2])}.")

    found(
        (run.noise for run in runs),
        lambda x: f"puts about {100 * x:.2g}% of the rewards down to noise",
    )
    found(
        (run.noise_range for run in runs),
        lambda x: (
            f"finds that uneven: {100 * x[0]:.2g}% in some rules, and {100 * x[1]:.2g}% in others"
        ),
    )
    found(
        (run.noise_sigma for run in runs),
        lambda x: f"finds noise around its predictions, with a standard deviation of {x:.3g}",
    )
    found(
        (run.changes_found[-1:] for run in runs),
        lambda x: f"found by itself that the rewards changed, last near step {x[0]:,}",
    )
    return lines


class Summary(Generic[R]):
    unit = "problem"
    """What a run's length is counted in."""

    def learner(self, settings: Settings) -> str:
        if settings.keeps_lists:
            return ", ".join(["the default learner, with formulas", *hardships(vars(settings))])
        reward = "" if settings.reward == "plain" else f", {settings.reward} reward"
        parts = [
            settings.kind + " UCS" * settings.is_supervised + _xcsf(settings) + reward,
            *hardships(settings.model_dump()),
        ]
        return f"{', '.join(parts)}, N = {settings.population_size:,}{_own(settings)}"

    def figures(self, run: R) -> Cells:
        """Return a run's row in the table of a batch."""
        solved_at = f"{'~' * run.solved_at_estimated}{run.solved_at:,}" if run.solved_at else "-"
        return {
            "accuracy": percent(run.accuracy, run.basis == "sample"),
            "balanced": percent(run.balanced_accuracy, run.basis == "sample"),
            "solved at": solved_at,
            "macroclassifiers": f"{run.macroclassifiers:,}",
        } | ({} if run.optimal_share is None else {"%[O]": percent(run.optimal_share)})

    def verdict(self, runs: Sequence[R]) -> list[str]:
        """Say how many runs end right, on what grounds, and where some of the others are wrong."""
        if runs[0].accuracy is None:
            return [
                "No action earns less than another at any test point, so there is nothing to solve."
            ]
        right = [run for run in runs if run.accuracy == 1]
        known = sum(run.exact for run in right)
        grounds = "every point, by proof" if known else "every point"
        if all(run.basis == "enumeration" for run in runs):
            grounds = f"all {runs[0].test_inputs:,} points"
        elif any(run.basis == "enumeration" for run in right):
            grounds = "every point"
        lines = [f"{known} of {len(runs)} runs end right on {grounds}."]
        if len(right) > known:
            lines = [
                f"{len(right)} of {len(runs)} runs end right on a sample of "
                f"{right[-1].test_inputs:,} points; {known or 'none'} of them proved right on "
                "every point."
            ]
        if changes := {run.changed_at for run in runs} - {None}:
            when = f" after step {changes.pop():,}" if len(changes) == 1 else ""
            lines.append(f"The target changed{when}. Each run is judged by its last target.")
        lines += findings_in_words(runs)
        if any(r.basis == "sample" or (r.solved_at and r.solved_at_estimated) for r in runs):
            lines.append("A figure with ~ is estimated from a sample.")
        wrong = [run for run in runs if run.counterexample][:MOST_COUNTEREXAMPLES]
        lines += [f"Seed {run.seed} is wrong at {one_line(run.counterexample)}." for run in wrong]
        if runs[0].optimal_share is not None:
            lines.append("%[O] is the share of the optimal conjunctions of bits that are present.")
            if any(not run.optimal_share for run in right):
                lines.append("It is 0% where one formula does the work of them all.")
        return lines

    def advice(self, settings: Settings, runs: Sequence[R]) -> list[str]:
        unsolved = [run for run in runs if run.accuracy not in (1, None)]
        if not unsolved:
            return []
        lines = []
        if settings.imbalance:
            lines.append("Accuracy counts every point alike, however seldom it was drawn.")
        changed_at = unsolved[0].changed_at or 0
        target = parse_changes(settings.changes).get(changed_at, settings.target)
        if target and not is_problem_name(target) and settings.representation == "tree":
            lacking = settings.lacking(operators_in(parse(target)))
            advice = f"The trees could not use all of the target's operators. Try --set {lacking}"
            lines += [advice] * bool(lacking)
        return lines

    def means(self, runs: Sequence[R]) -> Cells:
        """Return a batch's row in the table of a sweep."""
        sampled = [run for run in runs if run.basis == "sample"]
        solved = sum(run.solved_at is not None for run in runs)
        return {
            "solved": f"{'~' * any(run.solved_at for run in sampled)}{solved}/{len(runs)}",
            "mean accuracy": percent(_mean(run.accuracy for run in runs), bool(sampled)),
            "balanced": percent(_mean(run.balanced_accuracy for run in runs), bool(sampled)),
            "mean macroclassifiers": f"{fmean(run.macroclassifiers for run in runs):,.0f}",
        }


class FunctionSummary(Summary[FunctionResult]):
    def learner(self, settings: Settings) -> str:
        return f"{super().learner(settings)}, epsilon_0 = {settings.epsilon_0:g}"

    def figures(self, run: FunctionResult) -> Cells:
        error = f"{'~' * (run.basis == 'sample')}{run.mean_error:.3g}"
        return {"mean error": error, "macroclassifiers": f"{run.macroclassifiers:,}"}

    def verdict(self, runs: Sequence[FunctionResult]) -> list[str]:
        points = f"{runs[0].test_inputs:,}"
        where = f"all {points} points" if runs[0].basis == "enumeration" else f"{points} new points"
        lines = [f"The error is the mean distance from the function's value, on {where}."]
        if exact := sum(run.exact for run in runs):
            lines.append(f"The rules of {exact} of {len(runs)} runs are exact on every point.")
        if any(run.changed_at for run in runs):
            lines.append("The function changed. Each run is judged by its last one.")
        return lines + findings_in_words(runs)

    def means(self, runs: Sequence[FunctionResult]) -> Cells:
        error = fmean(run.mean_error for run in runs)
        return {
            "mean error": f"{'~' * any(run.basis == 'sample' for run in runs)}{error:.3g}",
            "mean macroclassifiers": f"{fmean(run.macroclassifiers for run in runs):,.0f}",
        }


class TableSummary(Summary[RunResult]):
    unit = "step"

    def learner(self, settings: Settings) -> str:
        if settings.learner is None:
            return "the list search"
        size = f"N = {settings.population_size:,}"
        return f"{settings.kind} {settings.learner.upper()}, {size}{_own(settings)}"

    def verdict(self, runs: Sequence[RunResult]) -> list[str]:
        return [f"These figures are of its {runs[0].test_inputs:,} training rows."]


class EpisodicSummary(Summary[E]):
    unit = "episode"

    def learner(self, settings: Settings) -> str:
        if settings.keeps_lists:
            return "the default learner"
        gradient = " with the gradient" * settings.gradient
        name = settings.kind + (_xcsf(settings) or " XCS") + "M" * bool(settings.memory)
        return f"{name}{gradient}, N = {settings.population_size:,}{_own(settings)}"

    def figures(self, run: E) -> Cells:
        return {"rules": f"{run.rules:,}", "macroclassifiers": f"{run.macroclassifiers:,}"}

    def means(self, runs: Sequence[E]) -> Cells:
        return {
            "mean rules": f"{fmean(run.rules for run in runs):,.1f}",
            "mean macroclassifiers": f"{fmean(run.macroclassifiers for run in runs):,.0f}",
        }


class MazeSummary(EpisodicSummary[MazeResult]):
    def figures(self, run: MazeResult) -> Cells:
        optimal_at = f"{run.solved_at:,}" if run.solved_at else "-"
        own = {"steps to food": f"{run.mean_steps:.5g}", "optimal at": optimal_at}
        return own | super().figures(run)

    def verdict(self, runs: Sequence[MazeResult]) -> list[str]:
        lost = sum(run.lost > 0 for run in runs)
        is_bound = all(run.optimum_is_bound for run in runs)
        ending = "are known to end optimal" if is_bound else "end optimal"
        return [
            f"{sum(run.accuracy == 1 for run in runs)} of {len(runs)} runs {ending}. "
            f"The optimum is {_optimum(runs)} steps, "
            f"as the mean over all {runs[0].test_inputs:,} free cells.",
            f"In {lost}, food is never reached from some cells, which count as max_steps or more.",
        ][: 1 + bool(lost)]

    def means(self, runs: Sequence[MazeResult]) -> Cells:
        return {
            "optimal": f"{sum(run.accuracy == 1 for run in runs)}/{len(runs)}",
            "mean steps": f"{fmean(run.mean_steps for run in runs):.5g}",
            "optimum": _optimum(runs),
        } | super().means(runs)


class EnvironmentSummary(EpisodicSummary[EnvironmentResult]):
    def figures(self, run: EnvironmentResult) -> Cells:
        margin = f" ± {run.return_margin or 0:.2g}" * (run.test_inputs > 1)
        return {
            "mean return": f"~{run.mean_return:.4g}{margin}",
            "median": f"~{run.median_return:.4g}",
            "test episodes": f"{run.test_inputs:,}",
        } | super().figures(run)

    def verdict(self, runs: Sequence[EnvironmentResult]) -> list[str]:
        return [
            "A figure with ~ is estimated from a sample of episodes. "
            "The margin is that of a 95% confidence interval.",
            "So few episodes may miss a rare bad one, and the margin is then too small.",
        ][: 1 + any(run.test_inputs < FEW_EPISODES for run in runs)]

    def means(self, runs: Sequence[EnvironmentResult]) -> Cells:
        own = {"mean return": f"~{fmean(run.mean_return for run in runs):.4g}"}
        return own | super().means(runs)


def _optimum(runs: Sequence[MazeResult]) -> str:
    return "at least " * all(run.optimum_is_bound for run in runs) + f"{runs[0].optimal_steps:.5g}"


def _mean(shares: Iterable[float | None]) -> float | None:
    known = [share for share in shares if share is not None]
    return fmean(known) if known else None


def _xcsf(settings: Settings) -> str:
    if "prediction" in settings.components:
        return " XCSF"
    return f" XCSF with {settings.prediction.upper()}" * settings.computes


def _own(settings: Settings) -> str:
    return "".join(f", {setting} = {each}" for setting, each in settings.components.items())

"""The sentences that the terminal, the figures and the report share."""

from collections.abc import Sequence
from statistics import median

from bbanalysis.explaining.findings import Findings
from bbanalysis.spaces.space import ALL, HIGH, LOW
from xcsgp.plain_text import percent
from xcsgp.rundir import RunInfo


def group_title(info: RunInfo, action: int, payoff: str) -> str:
    title = f"Action {info.action_name(action)}"
    if payoff in (HIGH, LOW):
        return f"{title}, {payoff} payoff"
    return title if payoff == ALL else f"{title}, payoff {payoff}"


def group_meaning(info: RunInfo, action: int, payoff: str) -> str:
    """Say what a correct block of a group tells of the points that it matches."""
    name = info.action_name(action)
    if info.table:
        return f"where {info.table.label} is {'not ' * (payoff == LOW)}{name}"
    if payoff in (HIGH, LOW, ALL):
        return f"where action {name} is {'wrong' if payoff == LOW else 'right'}"
    return f"where action {name} earns {payoff}"


def count(number: float, noun: str) -> str:
    """Count something.

    >>> count(1, "run"), count(1500, "run"), count(6.5, "block")
    ('1 run', '1,500 runs', '6.5 blocks')
    """
    return f"{number:,.1f}".removesuffix(".0") + f" {noun}{'s' * (number != 1)}"


def problem_title(info: RunInfo) -> str:
    if info.origin:
        return f"a population from {info.origin}"
    if info.table:
        return f"the rules for {info.table.label}"
    if info.settings.get("problem") == "custom":
        return "a problem of your own"
    if info.target is None:
        return f"a problem with {info.settings.get('reward', 'unknown')} rewards"
    return info.settings.get("target") or info.settings.get("problem") or info.target


def headline(runs: Sequence[Findings]) -> list[str]:
    """Give the answer in a few sentences."""
    found = [len(run.building_blocks) for run in runs]
    sentences = []
    accuracies = [run.accuracy for run in runs if run.accuracy is not None]
    if len(accuracies) > 1:
        sentences.append(f"{accuracies.count(1)} of {len(accuracies)} runs end at 100% accuracy.")
    elif accuracies:
        subject = "The population" if runs[0].run.info.table else "The run"
        sentences.append(f"{subject} ends at {percent(accuracies[0])} accuracy.")
    if not any(found):
        return [*sentences, "No block is a building block: none is both correct and thriving."]
    shares = [final_coverage(run) for run in runs]
    low, high = percent(min(shares)), percent(max(shares))
    covered = "an estimated " * (not all(run.exhaustive for run in runs))
    covered += low if low == high else f"{low} to {high}"
    subject = "The median run has" if len(runs) > 1 else "It has" if sentences else "The run has"
    blocks = count(median(found), "building block")
    they = (
        "In each run they cover" if len(runs) > 1 else "It covers" if found == [1] else "They cover"
    )
    return [*sentences, f"{subject} {blocks}.", f"{they} {covered} of the points."]


def basis(run: Findings) -> str:
    """Say how `correct` was decided."""
    info = run.run.info
    if info.table:
        return (
            f"A block is correct if it is right on each of the {info.table.rows:,} rows that it "
            "matches. That says nothing certain of other rows."
        )
    against = "the problem's saved answers" if info.target is None else "the target"
    if run.run.has_answers and run.exhaustive:
        return f"Correctness is proved against {against}, on all {info.domain.size:,} points."
    if run.run.has_answers:
        return (
            f"Correctness is judged against {against}. The domain is not enumerated, so each "
            "verdict is labelled as proved, or as estimated from a sample."
        )
    if "error" in info.missing_columns:
        return (
            "With no target and no errors on record, correctness is unknown: import with --target."
        )
    return "With no target, correctness is estimated from the classifiers' error and experience."


def final_coverage(run: Findings) -> float:
    return float(run.total_coverage["coverage"].iloc[-1])


def diagnosis_sentence(run: Findings) -> str | None:
    if not run.diagnosis or not run.diagnosis.wrong:
        return None
    wrong, evaluated, mistakes = run.diagnosis
    points = f"{evaluated:,} {'' if run.exhaustive else 'sampled '}points"
    histories = mistakes["history"].value_counts()
    causes = "; ".join(f"{history} for {number:,}" for history, number in histories.items())
    among = f"Among the first {len(mistakes):,}, a" if len(mistakes) < wrong else "A"
    causes = causes.replace("present but", "is present but")
    return f"It is wrong or tied on {wrong:,} of {points}. {among} correct block {causes}."

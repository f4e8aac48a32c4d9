"""Why a run did not reach 100%: the points it gets wrong, the rules to blame, and what it lost."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bbanalysis.judging.proof import Prover
from bbanalysis.spaces.space import Group, ProblemSpace
from xcsgp.rules.predictions import prediction_array
from xcsgp.rundir import Run, RunInfo

MOST_LISTED = 1000
MOST_LISTED_OF_A_SAMPLE = 100

NEVER, LOST, OUTVOTED = "never appeared", "appeared and was lost", "present but outvoted"

COLUMNS = [
    *("input", "right_action", "chosen_action", "blamed_row", "blamed_condition", "blamed_action"),
    *("blamed_prediction", "history", "correct_block", "last_seen", "certainty"),
]


class Diagnosis(NamedTuple):
    wrong: int
    """How many of the evaluated points the last population gets wrong, or leaves tied."""
    evaluated: int
    mistakes: pd.DataFrame
    """A row for each of them, up to MOST_LISTED."""


def diagnose(run: Run, blocks: pd.DataFrame, prover: Prover) -> Diagnosis | None:
    """Replay the last population's answers. This needs right answers, predictions and fitnesses."""
    space = prover.space
    lacking = {"prediction", "fitness"} & set(run.info.missing_columns)
    if lacking or not space.knows_answers or not run.info.payoffs:
        return None
    rules = run.snapshot()
    default = run.info.settings.get("initial_prediction", min(run.info.payoffs))
    predictions = prediction_array(rules, space.matched, (run.info.actions, space.size), default)
    best = predictions == predictions.max(axis=0)
    wrong = np.flatnonzero((best & ~space.right).any(axis=0))
    listed = wrong[: MOST_LISTED if space.exhaustive else MOST_LISTED_OF_A_SAMPLE]
    if not len(listed):
        return Diagnosis(0, space.size, pd.DataFrame(columns=COLUMNS))

    there = space.take(listed)
    right = np.where(there.right, predictions[:, listed], -np.inf).argmax(axis=0)
    chosen = np.where(there.right, -np.inf, predictions[:, listed]).argmax(axis=0)
    blamed = _blame(rules, there, right, chosen, run.info)
    culprits = rules.reindex(blamed).reset_index(drop=True)
    mistakes = pd.DataFrame(
        {
            "input": [there.describe(row) for row in range(there.size)],
            "right_action": right,
            "chosen_action": chosen,
            "blamed_row": pd.Series(blamed, dtype="Int64").where(blamed >= 0),
            "blamed_condition": culprits["condition"].fillna(""),
            "blamed_action": culprits["action"].astype("Int64"),
            "blamed_prediction": culprits["prediction"],
            **_history(blocks, there, prover, run.steps()[-1]),
            "certainty": space.certainty,
        }
    )
    return Diagnosis(len(wrong), space.size, mistakes)


def _blame(
    rules: pd.DataFrame,
    there: ProblemSpace,
    right: NDArray[np.int64],
    chosen: NDArray[np.int64],
    info: RunInfo,
) -> NDArray[np.int64]:
    """Find the rule that does most to lift the chosen action or to hold down the right one.

    A rule's part is its share of its action's fitness, times how far its prediction is off.
    It is -1 where no rule does either, as when none matches.
    """
    points = np.arange(there.size)
    earned = there.earned(info.payoffs)
    weights, harms = np.zeros((2, len(earned), there.size))
    worst = np.full(harms.shape, -1)
    for rule in rules.itertuples():
        if bits := there.matched(rule.condition):
            fitness = rule.fitness * there.flags(bits)
            excess = rule.prediction - earned[rule.action]
            harm = fitness * np.where(right == rule.action, -excess, excess)
            weights[rule.action] += fitness
            worst[rule.action, harm > harms[rule.action]] = rule.Index
            harms[rule.action] = np.maximum(harms[rule.action], harm)
    np.divide(harms, weights, out=harms, where=weights > 0)
    side = np.where(harms[chosen, points] >= harms[right, points], chosen, right)
    return worst[side, points]


def _history(
    blocks: pd.DataFrame, there: ProblemSpace, prover: Prover, last_step: int
) -> dict[str, object]:
    """For each point, find the correct block that matches it and was seen last."""
    correct = blocks[blocks["correct"].fillna(not prover.space.exhaustive)]
    correct = correct.sort_values(["last_seen", "peak_frequency"], ascending=False, kind="stable")
    found, last_seen = np.full(there.size, "", dtype=object), np.full(there.size, -1)
    unexplained = there.everything
    names = "block", "action", "payoff", "last_seen", "correct"
    for block, action, payoff, step, known in zip(
        *(correct[n].tolist() for n in names), strict=True
    ):
        bits = unexplained & there.matched(block)
        # A block that is too narrow for the sample to judge counts only if it can be proved.
        if bits and (known is True or prover.proves(block, Group(action, payoff))):
            found[there.flags(bits)], last_seen[there.flags(bits)] = block, step
            if not (unexplained := unexplained ^ bits):
                break
    return {
        "history": np.select([last_seen < 0, last_seen < last_step], [NEVER, LOST], OUTVOTED),
        "correct_block": found,
        "last_seen": pd.Series(last_seen, dtype="Int64").where(last_seen >= 0),
    }

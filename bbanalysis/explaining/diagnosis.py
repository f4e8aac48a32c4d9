"""Why a run did not reach 100%: the points it gets wrong, the rules to blame, and what it lost."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bbanalysis.counting.census import Census
from bbanalysis.judging.proof import Prover
from bbanalysis.spaces.space import Group, Space
from bbanalysis.spaces.term_space import TermSpace
from xcsgp.extraction.predictions import default_prediction, has_predictions, prediction_array
from xcsgp.rundir import Run, RunInfo

MOST_LISTED = 1000
MOST_LISTED_OF_A_SAMPLE = 100

NEVER, LOST, OUTVOTED = "never appeared", "appeared and was lost", "present but outvoted"
PRESENT = "present"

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


class _Errors(NamedTuple):
    """Some points that a population gets wrong, with each one's right and chosen action."""

    rows: NDArray[np.intp]
    right: NDArray[np.intp]
    chosen: NDArray[np.intp]


def diagnose(
    run: Run, blocks: pd.DataFrame, prover: Prover, counterexample: str | None
) -> Diagnosis | None:
    """Replay the last population's answers. This needs right answers, predictions and fitnesses."""
    space = prover.space
    if not (has_predictions(run.info) and space.knows_answers and run.info.payoffs):
        return None
    rules, there = run.snapshot(), Prover(space)
    predictions, wrong = _replay(rules, there, run.info)
    count = len(wrong)
    if not count and counterexample and (point := space.at_point(counterexample)):
        there = Prover(point)  # which the sample has missed
        predictions, wrong = _replay(rules, there, run.info)
    listed = wrong[: MOST_LISTED if space.exhaustive else MOST_LISTED_OF_A_SAMPLE]
    if not len(listed):
        return Diagnosis(0, space.size, pd.DataFrame(columns=COLUMNS))

    is_right = there.space.right[:, listed]
    right = np.where(is_right, predictions[:, listed], -np.inf).argmax(axis=0)
    chosen = np.where(is_right, -np.inf, predictions[:, listed]).argmax(axis=0)
    errors = _Errors(listed, right, chosen)
    blamed = _blame(rules, there, errors, run.info)
    culprits = rules.reindex(blamed).reset_index(drop=True)
    mistakes = pd.DataFrame(
        {
            "input": list(map(there.space.describe, listed)),
            "right_action": right,
            "chosen_action": chosen,
            "blamed_row": pd.Series(blamed, dtype="Int64").where(blamed >= 0),
            "blamed_condition": culprits["condition"].fillna(""),
            "blamed_action": culprits["action"].astype("Int64"),
            "blamed_prediction": culprits["prediction"],
            **_history(blocks, there.space, prover, errors, run.steps()[-1]),
            "certainty": space.certainty,
        }
    )
    return Diagnosis(count, space.size, mistakes)


def diagnose_terms(census: Census, blocks: pd.DataFrame, space: TermSpace) -> Diagnosis | None:
    """Tell what became of each of the target's terms, unless some last program solves it."""
    if not space.target or census.generations is None or census.generations["solutions"].iloc[-1]:
        return None
    times = ["first_seen", "peak_step", "peak_frequency", "last_seen", "final_frequency"]
    correct = blocks[blocks["correct"].fillna(False)].sort_values("last_seen", kind="stable")
    rows = [census.series["key"][row] for row in correct.index]
    places = [
        space.bits.get(k) or space.matched(b) for k, b in zip(rows, correct["block"], strict=True)
    ]
    found = correct[times].set_axis(places).groupby(level=0).last()
    terms = found.reindex(list(space.bits.values())).reset_index(drop=True).astype("Int64")
    states = [terms["last_seen"].isna(), terms["final_frequency"].fillna(0).to_numpy(int) == 0]
    terms.insert(0, "history", np.select(states, [NEVER, LOST], PRESENT))
    terms.insert(0, "term", [term.text for term in space.wanted])
    return Diagnosis(int((terms["history"] != PRESENT).sum()), space.size, terms)


def _replay(
    rules: pd.DataFrame, there: Prover, info: RunInfo
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Return the prediction array, and the points on which it is wrong or tied."""
    shape = info.actions, there.space.size
    predictions = prediction_array(
        rules, there.matched, shape, default_prediction(info), there.space.columns
    )
    best = predictions == predictions.max(axis=0)
    return predictions, np.flatnonzero((best & ~there.space.right).any(axis=0))


def _blame(rules: pd.DataFrame, there: Prover, errors: _Errors, info: RunInfo) -> NDArray[np.int64]:
    """Find the rule that does most to lift the chosen action or to hold down the right one.

    A rule's part is its share of its action's fitness, times how far its prediction is off.
    In UCS it is its vote for the chosen action.
    It is -1 where no rule does either, as when none matches.
    """
    (rows, right, chosen), points = errors, np.arange(len(errors.rows))
    earned = there.space.earned(info.payoffs)[:, rows]
    weights, harms = np.zeros((2, *earned.shape))
    worst = np.full(harms.shape, -1)
    for rule in rules.itertuples():
        if (matched := there.space.flags(there.matched(rule.condition))[rows]).any():
            fitness = rule.fitness * matched
            excess = rule.prediction - earned[rule.action]
            harm = fitness * np.where(right == rule.action, -excess, excess)
            if info.is_supervised:
                harm = fitness * rule.prediction * (chosen == rule.action)
            weights[rule.action] += fitness
            worst[rule.action, harm > harms[rule.action]] = rule.Index
            harms[rule.action] = np.maximum(harms[rule.action], harm)
    np.divide(harms, weights, out=harms, where=weights > 0)
    side = np.where(harms[chosen, points] >= harms[right, points], chosen, right)
    return worst[side, points]


def _history(
    blocks: pd.DataFrame, there: Space, prover: Prover, errors: _Errors, last_step: int
) -> dict[str, object]:
    """For each point, find the correct block that matches it and was seen last.

    Only a block about the right action or the chosen one could have put it right.
    """
    correct = blocks[blocks["correct"].fillna(not prover.space.exhaustive)]
    correct = correct.sort_values(["last_seen", "peak_frequency"], ascending=False, kind="stable")
    rows, right, chosen = errors
    found, last_seen = np.full(len(rows), "", dtype=object), np.full(len(rows), -1)
    names = "block", "action", "payoff", "last_seen", "correct"
    for block, action, payoff, step, known in zip(
        *(correct[n].tolist() for n in names), strict=True
    ):
        points = (last_seen < 0) & ((right == action) | (chosen == action))
        if points.any():  # else the block need not be evaluated
            points &= there.flags(there.matched(block))[rows]
        if not points.any():
            continue
        # A block that is too narrow for the sample to judge counts only if it can be proved.
        if known is True or prover.examine(block, Group(action, payoff), False).correct:
            found[points], last_seen[points] = block, step
            if last_seen.min() >= 0:
                break
    return {
        "history": np.select([last_seen < 0, last_seen < last_step], [NEVER, LOST], OUTVOTED),
        "correct_block": found,
        "last_seen": pd.Series(last_seen, dtype="Int64").where(last_seen >= 0),
    }

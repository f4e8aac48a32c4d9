"""Fit again without each fold of the rows: to test the rules, and to see which of them recur."""

import warnings
from functools import cache

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import ExactColumns, Table
from xcsgp.errors import TableError
from xcsgp.experiments.workers.pool import Workers
from xcsgp.fitting.evidence import originals
from xcsgp.fitting.learning import fit_model
from xcsgp.fitting.options import FOLDS, FitOptions
from xcsgp.fitting.problem import sampled
from xcsgp.fitting.scores import Answers, held_out
from xcsgp.language import Condition, input_names, matches
from xcsgp.language.syntax import Not, Truth, operands_of, size_of
from xcsgp.rules.model import Model, SavedList
from xcsgp.rundir.fit_record import HeldOut
from xcsgp.settings import Settings

MOST_ROWS, COMPARED_ROWS = 100_000, 4096
ALIKE = 0.75  # the correlation, over the rows, at which two comparisons are much the same

Rows = NDArray[np.intp]


def folds_of(table: Table, folds: int | None, seed: int) -> list[Rows]:
    """Return the rows of each fold, stratified. The copies of a row stay with it."""
    from sklearn.model_selection import StratifiedKFold

    rows = np.flatnonzero(table.row_weights)
    rows = np.sort(np.random.default_rng(seed).permutation(rows)[:MOST_ROWS])
    firsts, kinds = np.unique(originals(table.take(rows)), return_inverse=True)
    labels = table.labels[rows[firsts]]
    most = int(np.bincount(labels).max())
    if folds is None and most < 2:
        return []
    if not 2 <= (count := min(FOLDS, most) if folds is None else folds) <= most:
        raise TableError(
            f"folds must be from 2 to {most:,}, the rows of the commonest class, not {folds}"
        )
    splitter = StratifiedKFold(count, shuffle=True, random_state=seed % 2**32)
    with warnings.catch_warnings(action="ignore"):  # that a rare class is absent from some folds
        return [rows[np.isin(kinds, test)] for _, test in splitter.split(labels, labels)]


def with_resamples(
    model: Model,
    table: Table,
    test: Table | None,
    settings: Settings,
    options: FitOptions,
    workers: Workers,
) -> tuple[Model, HeldOut | None]:
    """Return the model with its recurrences and its front's accuracies, and its own figures.

    The figures are of the test rows if there are any, and otherwise of the folds.
    """
    folds = folds_of(table, options.folds, settings.seed)
    tasks = [
        (table.take(np.sort(np.concatenate(folds[:k] + folds[k + 1 :]))), settings, options)
        for k in range(len(folds))
    ]
    others = list(workers.map(fit_model, tasks))
    if test is not None:
        whole = test.take(np.flatnonzero(test.row_weights))
        trials = [(model, whole)]
    elif folds:
        whole = table.take(np.concatenate(folds))
        trials = [(other, table.take(rows)) for other, rows in zip(others, folds, strict=True)]
    else:
        return model, None
    costs, copies = options.costs(table), originals(whole)
    figures = held_out([Answers.of(*each) for each in trials], costs, copies)
    recurrence = Recurrence(table.take(sampled(table.labels, COMPARED_ROWS, settings.seed)))
    chosen, front = [each.rules for each in model.front].index(model.rules) + 1, []
    for number, each in enumerate(model.front, 1):
        peers, own = others, figures
        if number != chosen:
            peers = [_no_larger(other, each) for other in others]
            answers = [Answers.of(_no_larger(other, each), rows) for other, rows in trials]
            own = held_out(answers, costs, copies)
        rules = [
            rule.model_copy(update={"recurrence": recurrence.count(condition, peers)})
            for rule, condition in zip(each.rules, model.choose(number).conditions, strict=True)
        ]
        front.append(SavedList(rules=rules, test_accuracy=own.accuracy, test_cost=own.cost))
    return model.model_copy(update={"front": front, "resamples": len(others)}).choose(
        chosen
    ), figures


def _no_larger(model: Model, than: SavedList) -> Model:
    most = size_of(than.inputs)
    return model.choose(sum(size_of(each.inputs) <= most for each in model.front))


class Recurrence:
    def __init__(self, table: Table) -> None:
        self._columns, self._rows = ExactColumns(table.cells, table.columns), len(table)
        self._described = cache(self._describe)
        self._are_alike = cache(self._compare)

    def count(self, condition: Condition, models: list[Model]) -> int | None:
        """Count the models that have, for each comparison, one that parts the rows alike."""
        if condition is Truth.TRUE or not models:
            return None
        return sum(
            all(self._has(m, part) for part in operands_of(condition, "AND")) for m in models
        )

    def _has(self, model: Model, part: Condition) -> bool:
        theirs = (each for rule in model.conditions[:-1] for each in operands_of(rule, "AND"))
        return any(self._are_alike(part, each) for each in theirs)

    def _compare(self, one: Condition, other: Condition) -> bool:
        (names, ours), (other_names, theirs) = self._described(one), self._described(other)
        if not names & other_names:
            return False
        cells = np.bincount(3 * ours + theirs, minlength=9).reshape(3, 3)[:2, :2].astype(float)
        spread = np.sqrt(cells.sum(axis=0).prod() * cells.sum(axis=1).prod())
        return bool(abs(np.linalg.det(cells)) >= ALIKE * spread > 0)

    def _describe(self, part: Condition) -> tuple[set[str], NDArray[np.uint8]]:
        """Mark each row 1 where a comparison holds, 0 where its opposite does, and otherwise 2."""
        holds, fails = (matches(each, self._columns, self._rows) for each in (part, Not(part)))
        return set(input_names(part)), np.select([holds, fails], [1, 0], 2).astype(np.uint8)

"""Find a small rule set that gives the answers of a run's last population."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.column import Column
from xcsgp.errors import ConditionError, DomainError, RunFolderError, SettingsError
from xcsgp.language import Condition, count_nodes, to_text
from xcsgp.language.bitsets import to_bits
from xcsgp.language.points import MAX_ENUMERATED, PointSet
from xcsgp.language.syntax import Comparison, Input, Junction, Not, Number, any_of
from xcsgp.language.ternary import ternary_text
from xcsgp.language.tidy import tidy
from xcsgp.rules.cover import Piece, cover
from xcsgp.rules.listing import Rule
from xcsgp.rules.model import Model
from xcsgp.rules.predictions import UNDECIDED, greedy_actions, prediction_array
from xcsgp.rules.ruleset import RuleSet
from xcsgp.rundir import Run, find_runs
from xcsgp.rundir.schema import MODEL_FILE

SAMPLE_SIZE = 2**15
MOST_RULES = 256
FEW_RULES = 40
QUICK_MACROCLASSIFIERS = 2000
MOST_DIFFERENCES = 1000


def extract_rules(folder: Path | str, limit: int | None = None) -> list[RuleSet]:
    """Return a rule set for each run in a folder, as `xcsgp rules` does."""
    return [rules_of(run, limit) for run in find_runs(folder)]


def few_rules_of(run: Run) -> RuleSet | None:
    """Return a run's rules if they are quick to find and short enough to show unasked."""
    if run.info.table is not None:
        return rules_of(run) if (run.path / MODEL_FILE).exists() else None
    if _lacks_what_rules_need(run) or run.info.settings.get("reward") in ("constant", "random"):
        return None
    extraction = _Extraction(run)
    if len(extraction.snapshot["action"]) > QUICK_MACROCLASSIFIERS:
        return None
    rule_set = extraction.rule_set(FEW_RULES + 1)
    return rule_set if len(rule_set.rules) <= FEW_RULES else None


def _lacks_what_rules_need(run: Run) -> bool:
    return bool({"prediction", "fitness"} & set(run.info.missing_columns))


def rules_of(run: Run, limit: int | None = None) -> RuleSet:
    """Return at most `limit` rules. Those of a run that was fitted to a table are its model."""
    if limit is not None and limit < 1:
        raise SettingsError(f"the limit must be at least 1 rule, not {limit}")
    if run.info.table is not None:
        return Model.load(run.path / MODEL_FILE).rule_set(limit)
    if _lacks_what_rules_need(run):
        raise RunFolderError(f"{run.path}: rules need classifiers with a prediction and a fitness")
    return _Extraction(run).rule_set(limit or MOST_RULES)


class _Extraction:
    def __init__(self, run: Run) -> None:
        step = run.steps()[-1]
        self.info, self.path, self.snapshot = (
            run.info,
            run.snapshot_path(step),
            run.snapshot_arrays(step),
        )
        domain = run.info.domain
        self.names, self.integers = domain.names, {each.name for each in domain.integers}
        self.saved = run.saved_answers()
        self.ternary = run.info.representation == "ternary"
        if domain.has_at_most(MAX_ENUMERATED):
            self.fitted = self.checks = PointSet(domain, remember=True)
            self.checked_on = f"all {domain.size:,} points"
        else:  # rules fitted to one sample are checked on another
            rng = np.random.default_rng(0)
            fitted, checks = (domain.sample(SAMPLE_SIZE, rng) for _ in range(2))
            if self.saved and self.saved.sample is not None:  # which came from the same seed
                fitted, checks = checks, self.saved.sample
            self.fitted, self.checks = (
                PointSet(domain, p, remember=True) for p in (fitted, checks)
            )
            self.checked_on = f"a sample of {self.checks.size:,} points"
        self.read = cache(self.fitted.condition)

    def answers(self, points: PointSet) -> NDArray[np.int64]:
        default = self.info.settings.get("initial_prediction", min(self.info.payoffs, default=0))
        shape = self.info.actions, points.size
        return greedy_actions(
            prediction_array(
                self.snapshot, lambda text: points.satisfying(self.read(text)), shape, default
            )
        )

    def rule_set(self, limit: int) -> RuleSet:
        try:
            answers = self.answers(self.fitted)
        except (ConditionError, DomainError) as error:
            raise RunFolderError(f"damaged snapshot {self.path}: {error}") from None
        chosen = self.choose(answers, limit)
        unmatched = answers != UNDECIDED
        for condition, _ in chosen:
            unmatched &= ~self.fitted.flags(self.fitted.satisfying(condition))
        commonest = np.bincount(
            answers[unmatched if unmatched.any() else answers != UNDECIDED], minlength=1
        ).argmax()
        return self.check(
            chosen,
            int(commonest),
            answers if self.checks is self.fitted else self.answers(self.checks),
        )

    def choose(self, answers: NDArray[np.int64], limit: int) -> list[tuple[Condition, int]]:
        decided = to_bits(answers != UNDECIDED)
        regions = [to_bits(answers == action) for action in range(self.info.actions)]
        whole, literals = self.pieces([region | ~decided for region in regions])
        covers = [
            cover(region, decided ^ region, whole, literals, self.fitted, limit)
            for region in regions
        ]
        if not self.ternary:
            covers = [[tidy(condition, self.integers) for condition in each] for each in covers]
        if len(covers) == 2 and not self.ternary:
            # One side is often much easier to say than the other, which is then its negation.
            for mine, other in ((0, 1), (1, 0)):
                negation = tidy(Not(any_of(covers[other])), self.integers)
                exact = self.fitted.satisfying(negation) & decided == regions[mine] != 0
                if exact and count_nodes(negation) <= count_nodes(any_of(covers[mine])):
                    covers[mine] = [negation]
        chosen = [
            (condition, action)
            for action, conditions in enumerate(covers)
            for condition in conditions
        ]
        widest = sorted(chosen, key=lambda rule: -self.fitted.satisfying(rule[0]).bit_count())[
            :limit
        ]
        return sorted(widest, key=lambda rule: -rule[1])

    def pieces(self, allowed: list[int]) -> tuple[list[Piece], list[Piece]]:
        """Return the conditions to choose from, and those to join where they do not suffice."""
        conditions = list(map(self.read, dict.fromkeys(self.snapshot["condition"])))
        if self.ternary:
            bits = [
                Comparison("=", Input(name), Number(value))
                for name in self.names
                for value in (0, 1)
            ]
            return self.distinct(conditions), self.distinct(bits)
        literals = self.distinct(conditions + [Not(condition) for condition in conditions])
        parts = [part for piece in literals for part in _disjuncts(piece.condition)]
        # Only those that give one answer can be rules as they are, so only they are worth tidying.
        pure = [
            piece
            for piece in self.distinct([p.condition for p in literals] + parts)
            if any(not piece.bits & ~region for region in allowed)
        ]
        return self.distinct(tidy(piece.condition, self.integers) for piece in pure), literals

    def distinct(self, conditions: Iterable[Condition]) -> list[Piece]:
        shortest: dict[int, Piece] = {}
        for condition in conditions:
            bits, nodes = self.fitted.satisfying(condition), count_nodes(condition)
            if bits and (bits not in shortest or nodes < shortest[bits].nodes):
                shortest[bits] = Piece(condition, bits, nodes)
        return list(shortest.values())

    def check(
        self, chosen: list[tuple[Condition, int]], otherwise: int, theirs: NDArray[np.int64]
    ) -> RuleSet:
        points, right = self.checks, self.right_actions()
        ours, rules = np.full(points.size, UNDECIDED), []
        for condition, action in chosen:
            rows = points.flags(points.satisfying(condition))
            ours[rows & (ours == UNDECIDED)] = action
            accuracy = (
                float(np.mean(right[action, rows])) if right is not None and rows.any() else None
            )
            text = ternary_text(condition, self.names) if self.ternary else to_text(condition)
            rules.append(Rule(text, condition, self.label(action), float(rows.mean()), accuracy))
        notes = []
        if gaps := np.sum(ours == UNDECIDED):
            notes.append(
                f"Where no rule matches ({gaps:,} points), the answer is {self.label(otherwise)}."
            )
        if ties := np.sum(theirs == UNDECIDED):
            notes.append(f"The population is undecided on {ties:,} points.")
        ours[ours == UNDECIDED] = otherwise
        differing = np.flatnonzero((ours != theirs) & (theirs != UNDECIDED))
        differences = [
            {
                "input": dict(
                    zip(self.names, points.domain.value(points.points[row].tolist()), strict=True)
                ),
                "rules": self.label(ours[row]),
                "population": self.label(theirs[row]),
            }
            for row in differing[:MOST_DIFFERENCES]
        ]
        return RuleSet(
            seed=self.info.seed,
            inputs=[
                Column(name=name, kind="integer" if name in self.integers else "decimal")
                for name in self.names
            ],
            rules=rules,
            otherwise=self.label(otherwise),
            accuracy=None if right is None else float(np.mean(right[ours, np.arange(points.size)])),
            checked_on=self.checked_on,
            difference_count=len(differing),
            differences=differences,
            notes=notes,
        )

    def right_actions(self) -> NDArray[np.bool_] | None:
        """Tell, by action and checked point, whether it is right there."""
        if self.info.target is None:
            return self.saved.right if self.saved else None
        holds = self.checks.flags(self.checks.matched(self.info.target))
        return np.array([~holds, holds])

    def label(self, action: int) -> str | int:
        return self.info.action_names[action] if self.info.action_names else int(action)


def _disjuncts(condition: Condition, negated: bool = False) -> list[Condition]:
    """Split a condition at OR, and a negated one at AND."""
    if isinstance(condition, Not):
        return _disjuncts(condition.operand, not negated)
    if isinstance(condition, Junction) and (condition.operator == "AND") == negated:
        return [part for operand in condition.operands for part in _disjuncts(operand, negated)]
    return [Not(condition) if negated else condition]

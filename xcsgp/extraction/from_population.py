"""Find a small rule set that gives the answers of a run's last population."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import ConditionError, DomainError, RunFolderError
from xcsgp.extraction.checking import checked
from xcsgp.extraction.cover import Piece, cover
from xcsgp.extraction.predictions import (
    UNDECIDED,
    default_prediction,
    greedy_actions,
    has_predictions,
    prediction_array,
)
from xcsgp.extraction.rewards import crossings, reward_lists
from xcsgp.language import Condition, count_nodes, input_names, to_text
from xcsgp.language.bitsets import to_bits
from xcsgp.language.points import MAX_ENUMERATED, PointSet
from xcsgp.language.syntax import (
    Arithmetic,
    Comparison,
    Input,
    Junction,
    Not,
    Number,
    all_of,
    any_of,
    natural_order,
    number,
    operands_of,
    walk,
    with_parts,
)
from xcsgp.language.ternary import wanted_bit
from xcsgp.language.tidy import tidy
from xcsgp.rules import Rule, RuleList, RuleSet
from xcsgp.rundir import Run
from xcsgp.settings.defaults import SMALL_TREE

SAMPLE_SIZE = 2**15
MOST_RULES = 1024
FEW_RULES = 40
MANY_CLAUSES = 4
FEW_CONJUNCTIONS = 4  # more than twice the other action's, at which one negation reads better
QUICK_MACROCLASSIFIERS = 2000
MOST_SPELLINGS = 8  # of one set of points, that are looked into

_TOKENS = re.compile(r"[\w.]+|[^\w\s(),]+").findall


def few_rules_of(run: Run, matched: Callable[[str], int] | None = None) -> RuleSet | None:
    """Return a run's rules if they are quick to find and short enough to show unasked.

    A caller that already knows what the conditions match, on an enumerated domain, can say.
    """
    if not has_predictions(run.info) or run.info.settings.get("reward") in ("constant", "random"):
        return None
    extraction = _Extraction(run)
    extraction.matched = matched or extraction.matched
    if len(extraction.snapshot["action"]) > QUICK_MACROCLASSIFIERS:
        return None
    chosen, otherwise = extraction.rules(FEW_RULES + 1)
    is_shown = len(chosen) <= FEW_RULES or extraction.rewards
    return extraction.rule_set(chosen, otherwise) if is_shown else None


def rules_of(run: Run, limit: int | None = None) -> RuleSet:
    """Return at most `limit` rules."""
    if not has_predictions(run.info):
        raise RunFolderError(f"{run.path}: rules need classifiers with a prediction and a fitness")
    extraction = _Extraction(run)
    return extraction.rule_set(*extraction.rules(limit or MOST_RULES))


class _Extraction:
    def __init__(self, run: Run) -> None:
        step = run.steps()[-1]
        self.run, self.info, self.path = run, run.info, run.snapshot_path(step)
        self.snapshot = run.snapshot_arrays(step)
        self.rewards = reward_lists(run) if run.info.ends_in_formulas else []
        domain = run.info.domain
        self.integers, saved = {each.name for each in domain.integers}, run.saved_answers()
        self.ternary = run.info.representation == "ternary"
        self.boxes = run.info.representation == "interval"
        self.yes_no = [each.name for each in domain.inputs if each.is_bit]
        if domain.has_at_most(MAX_ENUMERATED):
            self.fitted = self.checks = PointSet(domain, remember=True)
        else:  # rules fitted to one sample are checked on another
            rng = np.random.default_rng(0)
            fitted, checks = (domain.sample(SAMPLE_SIZE, rng) for _ in range(2))
            if saved and saved.sample is not None:  # which came from the same seed
                fitted, checks = checks, saved.sample
            self.fitted, self.checks = (
                PointSet(domain, p, remember=True) for p in (fitted, checks)
            )
        self.read = cache(self.fitted.condition)
        self.matched: Callable[[str], int] = lambda text: self.fitted.satisfying(self.read(text))

    def answers(self, matched: Callable[[str], int], points: PointSet) -> NDArray[np.int64]:
        shape, default = (self.info.actions, points.size), default_prediction(self.info)
        rest = shape, default, points.columns, bool(self.rewards)
        predictions = prediction_array(self.snapshot, matched, *rest)
        # Where formulas tie, either action is as good, so a rule must name one of those.
        return predictions.argmax(axis=0) if self.rewards else greedy_actions(predictions)

    def rules(self, limit: int) -> tuple[list[Rule], int]:
        """Return at most `limit` rules, and the action where none of them matches."""
        try:
            self.bits = {text: self.matched(text) for text in self.snapshot["condition"]}
        except (ConditionError, DomainError) as error:
            raise RunFolderError(f"damaged snapshot {self.path}: {error}") from None
        read = (name for text in self.bits for name in input_names(self.read(text)))
        self.binary = self.info.domain.is_binary or (
            bool(self.yes_no) and set(self.yes_no).issuperset(read)
        )
        self.fitted_answers = answers = self.answers(self.bits.__getitem__, self.fitted)
        chosen = self.choose(answers, limit)
        decided = answers != UNDECIDED
        deciding = RuleList.closed(chosen, UNDECIDED).deciding_by(self.fitted.holds)
        unmatched = decided & (deciding == len(chosen))
        counts = np.bincount(answers[unmatched if unmatched.any() else decided], minlength=1)
        return chosen, int(counts.argmax())

    def rule_set(self, chosen: list[Rule], otherwise: int) -> RuleSet:
        checks, theirs = self.checks, self.fitted_answers
        if checks is not self.fitted:
            theirs = self.answers(lambda text: checks.satisfying(self.read(text)), checks)
        return replace(checked(self.run, chosen, otherwise, checks, theirs), rewards=self.rewards)

    def choose(self, answers: NDArray[np.int64], limit: int) -> list[Rule]:
        decided = to_bits(answers != UNDECIDED)
        regions = [to_bits(answers == action) for action in range(self.info.actions)]
        whole, literals = self.pieces(regions, decided)
        if self.rewards:
            crossed = self.distinct(map(self.respelt, crossings(self.rewards, self.fitted)))
            whole, literals = whole + crossed, literals + crossed
        elif self.info.computes:  # two actions' lines may cross within any condition
            literals = literals + self.distinct(self.thresholds())
        covers = [
            cover(region, decided ^ region, whole, literals, self.fitted, limit, self.respelt)
            for region in regions
        ]
        covers = [list(map(self.respelt, conditions)) for conditions in covers]
        if len(covers) == 2 and not (self.ternary or self.boxes):
            # One side is often much easier to say than the other, which is then its negation.
            for mine, other in ((0, 1), (1, 0)):
                negation = tidy(Not(any_of(covers[other])), self.integers)
                exact = self.fitted.satisfying(negation) & decided == regions[mine] != 0
                shorter = count_nodes(negation) <= count_nodes(any_of(covers[mine]))
                many = len(covers[mine]) > 2 * len(covers[other]) + FEW_CONJUNCTIONS
                if exact and shorter and (many or not self.binary):
                    covers[mine] = [negation]
        if self.boxes:
            covers = [list(map(_in_order, boxes)) for boxes in covers]
        chosen = [
            Rule(with_parts(clause, self.affirmed), action)
            for action, conditions in enumerate(covers)
            for condition in conditions
            for clause in _clauses(condition)
        ]
        chosen.sort(key=lambda rule: -self.fitted.satisfying(rule.condition).bit_count())
        widest = chosen[:limit]
        if self.binary:  # equally wide rules would come in the order of the sample's noise
            widest.sort(key=lambda rule: (count_nodes(rule[0]), natural_order(to_text(rule[0]))))
        return sorted(widest, key=attrgetter("head"), reverse=True)

    def respelt(self, condition: Condition) -> Condition:
        return condition if self.ternary else tidy(condition, self.integers)

    def affirmed(self, test: Condition) -> Condition:
        """Write a test of a yes/no input as `x = 0` or `x = 1`."""
        names = input_names(test)
        if len(names) == 1 and names[0] in self.yes_no and (bit := wanted_bit(test)) is not None:
            return Comparison("=", Input(names[0]), Number(bit))
        return test

    def pieces(self, regions: list[int], decided: int) -> tuple[list[Piece], list[Piece]]:
        """Return the conditions to choose from, and those to join where they do not suffice."""
        spellings = defaultdict(list)
        for text in sorted(self.bits, key=lambda text: len(_TOKENS(text))):
            spellings[self.bits[text]].append(text)
        # Where each answer is what one condition or its negation matches, no other is needed.
        sides = [
            bits
            for bits in spellings
            if not self.ternary and ({bits & decided, ~bits & decided} & set(regions))
        ]
        enough = set(regions) <= {side & decided for bits in sides for side in (bits, ~bits)}
        wanted = sides if enough else spellings
        conditions = [
            self.read(text) for bits in wanted for text in spellings[bits][:MOST_SPELLINGS]
        ]
        if self.binary:
            bits = [
                Comparison("=", Input(name), Number(value))
                for name in self.yes_no
                for value in (0, 1)
            ]
            if not self.ternary:
                both = [tidy(c, self.integers) for each in conditions for c in (each, Not(each))]
                sums = [
                    c for c in both if _is_sum(c) and self.fitted.satisfying(c) & decided in regions
                ]
                tests, parts = set(bits), [part for each in both for part in _disjuncts(each)]
                conditions = sums + [c for c in parts if tests.issuperset(operands_of(c, "AND"))]
            return self.distinct(conditions), self.distinct(bits)
        if self.boxes:
            bounds = dict.fromkeys(bound for box in conditions for bound in operands_of(box, "AND"))
            literals = self.distinct([*bounds, *(tidy(Not(b), self.integers) for b in bounds)])
            return self.distinct(conditions) + literals, literals
        literals = self.distinct(conditions + [Not(condition) for condition in conditions])
        parts = [part for piece in literals for part in _disjuncts(piece.condition)]
        return self.distinct([piece.condition for piece in literals] + parts), literals

    def thresholds(self) -> Iterator[Condition]:
        """Yield bounds that cut each input's range into even steps, from both sides."""
        for name, low, high, places in self.info.inputs:
            step = 10 ** max(len(str(high - low)) - 2, 0)
            for count in range(low - low % step + step, high + 1, step):
                bound = number(Fraction(count, 10**places))
                yield from (Comparison(sign, Input(name), bound) for sign in ("<", ">="))

    def distinct(self, conditions: Iterable[Condition]) -> list[Piece]:
        shortest: dict[int, Piece] = {}
        for condition in conditions:
            bits, nodes = self.fitted.satisfying(condition), count_nodes(condition)
            if bits and (bits not in shortest or nodes < shortest[bits].nodes):
                shortest[bits] = Piece(condition, bits, nodes)
        return list(shortest.values())


def _is_sum(condition: Condition) -> bool:
    """Tell whether it only compares sums of several inputs."""
    if isinstance(condition, Junction):
        return all(map(_is_sum, condition.operands))
    products = (n for n in walk(condition) if isinstance(n, Arithmetic) and n.operator in "*/")
    linear = not any(all(map(input_names, node.operands)) for node in products)
    return len(input_names(condition)) > 1 and linear


def _in_order(box: Condition) -> Condition:
    """Put a box's bounds in the order of their inputs, each lower one first."""
    bounds = operands_of(box, "AND")
    return all_of(
        sorted(bounds, key=lambda b: (*map(natural_order, input_names(b)), "<" in to_text(b)))
    )


def _clauses(condition: Condition) -> tuple[Condition, ...]:
    """A long condition with many ORs reads better as a rule for each of their sides."""
    clauses = operands_of(condition, "OR")
    is_long = len(clauses) >= MANY_CLAUSES and count_nodes(condition) > SMALL_TREE
    return clauses if is_long else (condition,)


def _disjuncts(condition: Condition, negated: bool = False) -> list[Condition]:
    """Split a condition at OR, and a negated one at AND."""
    if isinstance(condition, Not):
        return _disjuncts(condition.operand, not negated)
    if isinstance(condition, Junction) and (condition.operator == "AND") == negated:
        return [part for operand in condition.operands for part in _disjuncts(operand, negated)]
    return [Not(condition) if negated else condition]

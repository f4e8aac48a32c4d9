"""A learner that keeps lists of rules. Its population is their rules, as often as each is held."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from xcsgp.language import Condition, to_text
from xcsgp.language.columns import Columns
from xcsgp.language.evaluator import Matcher
from xcsgp.language.syntax import Expression
from xcsgp.learners.protocols import Snapshot
from xcsgp.rules.cards import Card
from xcsgp.rules.rule_list import Controls, Head, Rule, RuleList
from xcsgp.rundir.lineage import BIRTH, NOBODY, SEARCH, Births, join_texts, rule_text
from xcsgp.rundir.schema import SNAPSHOT_COLUMNS
from xcsgp.search.drafts import Draft


class Evidence(NamedTuple):
    """Some rows, with what each action earns there as far as the learner knows."""

    matched: Callable[[Condition], NDArray[np.bool_]]
    payoffs: NDArray[np.float64]  # [row, action], or NaN where that is not known
    values: Callable[[Expression], NDArray[np.float64]] | None = None
    """What a formula gives on each row, if the rules end in formulas."""

    @classmethod
    def of(cls, columns: Columns, payoffs: NDArray[np.float64]) -> "Evidence":
        return cls(Matcher(columns, len(payoffs)), payoffs)

    def figures(self, rule: Rule, action: int, rows: NDArray[np.bool_]) -> tuple[float, float]:
        """Return a rule's mean prediction on some rows, and its mean error."""
        earned, count = self.payoffs[rows, action], max(np.count_nonzero(rows), 1)
        predicted = np.full(len(earned), earned.sum() / count)
        if self.values and isinstance(rule.head, Expression):
            predicted = self.values(rule.head)[rows]
        return float(predicted.sum() / count), float(abs(earned - predicted).sum() / count)


class OfAction(RuleList):
    """Rules whose formulas give what one action earns or, if it is continuous, its value."""

    action: int

    @classmethod
    def of(cls, rules: RuleList, action: int) -> Self:
        own = cls(rules)
        own.action = action
        return own


Key = tuple[str, int, str]
"""A rule's condition, its action, and its formula or its class's points, if it has those."""


class Family:
    """When each rule first stood in a list that was kept, and which rule it was made from."""

    def __init__(self) -> None:
        self.step = 0
        self.records: dict[Key, tuple[int, int, int, int]] = {}
        """A rule's id, its step, its parent's id, and what made it."""
        self._fitted: dict[int, list[Key]] = {}  # by the action, if the lists are its rewards

    def bear(self, rule: Rule, parent: Rule | None, made_by: int) -> None:
        for key, source in zip_longest(_keys_of(rule), _keys_of(parent) if parent else []):
            self._record(key, source, made_by)

    def _record(self, key: Key, parent: Key | None, made_by: int) -> None:
        parent_id = self.records.get(parent, [NOBODY])[0] if parent else NOBODY
        self.records.setdefault(key, (len(self.records), self.step, parent_id, made_by))

    def take(self, lists: Iterable[tuple[Draft | None, RuleList]]) -> list[RuleList]:
        """Record the rules that a search has made, given each draft and how it is spelt.

        A list of sums has no draft, and comes from the best such list before it.
        """
        taken, has_sums = [], False
        for draft, rules in lists:
            taken.append(rules)
            if draft is None:
                action, keys = rules.action if isinstance(rules, OfAction) else 0, _keys(rules)
                fitted = self._fitted.get(action, [])
                for place, key in enumerate(keys):
                    self._record(key, [None, *fitted[: place + 1]][-1], SEARCH)
                self._fitted[action], has_sums = fitted if has_sums else keys, True
                continue
            # A table's list may have one more rule in front, which the search did not make.
            made = zip(draft.rules, rules[len(rules) - len(draft.rules) - 1 :], strict=False)
            for conjunction, rule in made:
                self.bear(rule, conjunction.descent.nearest_rule, SEARCH)
                conjunction.descent.rule = rule
            for rule in (rules[0], rules[-1]):
                self.bear(rule, None, SEARCH)
        return list(dict.fromkeys(taken))

    def births(self) -> Births:
        records = np.zeros(len(self.records), BIRTH)
        columns = np.array(list(self.records.values()), np.int64).reshape(-1, 4).T
        records["id"], records["step"], records["parent"], records["made_by"] = columns
        records["mate"], records["action"] = NOBODY, [key[1] for key in self.records]
        text = join_texts([rule_text(text, formula) for text, _, formula in self.records])
        return Births(records, text, np.zeros(0, np.int64), len(records), self.step)

    def state(self) -> NDArray[np.str_]:
        return np.array(json.dumps([self.step, list(self.records.items())]))

    def restore(self, state: NDArray[np.str_]) -> None:
        self.step, records = json.loads(str(state))
        self.records = {tuple(key): tuple(record) for key, record in records}


class ListLearner(ABC):
    may_hold_sums = False

    def __init__(self) -> None:
        self.family = Family()

    @property
    @abstractmethod
    def kept(self) -> list[RuleList]:
        """The lists that it holds now. The first is its answer."""

    @property
    @abstractmethod
    def evidence(self) -> Evidence: ...

    @property
    def warning(self) -> str | None:
        return None

    @property
    def problems(self) -> int:
        return self.family.step

    @property
    def macroclassifiers(self) -> int:
        return len(set().union(*map(_keys, self.kept)))

    @property
    def specificity(self) -> float:
        """The mean share of the rows that a rule does not match."""
        rules = (rule for each in self.kept for rule in each)
        return 1 - float(np.mean([self.evidence.matched(rule.condition).mean() for rule in rules]))

    def births(self) -> Births:
        return self.family.births()

    def snapshot(self) -> Snapshot:
        """A rule's figures are of the rows that it decides, in the best list that holds it."""
        evidence, kept, rows = self.evidence, self.kept, {}
        holders = Counter(key for each in kept for key in dict.fromkeys(_keys(each)))
        for rules in kept:
            deciding = rules.deciding_by(evidence.matched)
            for place, (rule, key) in enumerate(zip(rules, _keys(rules), strict=True)):
                if key not in rows:
                    own = (deciding == place) & ~np.isnan(evidence.payoffs[:, key[1]])
                    figures = *evidence.figures(rule, key[1], own), holders[key] / len(kept)
                    sizes = holders[key], int(own.sum()), float(len(kept))
                    rows[key] = *key[:2], *figures, *sizes, self.family.records[key][1], key[2]
        ranked = [rows[key] for key, _ in holders.most_common()]
        names = [*SNAPSHOT_COLUMNS, *["formula"] * self.may_hold_sums]
        return dict(zip(names, map(list, zip(*ranked, strict=True)), strict=False))


def _keys(rules: RuleList) -> list[Key]:
    keys = list(map(_key, rules))
    if isinstance(rules, Card):
        return [(condition, action, rules.scores[action]) for condition, action, _ in keys]
    return [(c, rules.action, f) for c, _, f in keys] if isinstance(rules, OfAction) else keys


def _keys_of(rule: Rule) -> list[Key]:
    """A rule that ends in controls counts as one rule for each action."""
    if not isinstance(rule.head, Controls):
        return [_key(rule)]
    return [(to_text(rule.condition), k, to_text(each)) for k, each in enumerate(rule.formulas)]


def _key(rule: Rule) -> Key:
    condition, head = rule
    formula = to_text(head) if isinstance(head, Expression) else ""
    return to_text(condition), _action(head), formula


def _action(head: Head) -> int:
    return head if isinstance(head, int) else 0

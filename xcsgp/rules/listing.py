"""A list of rules with their figures, which is all that an export needs."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from xcsgp.data.column import Column
from xcsgp.data.table import Label
from xcsgp.language import Condition, count_nodes
from xcsgp.language.syntax import Truth
from xcsgp.plain_text import percent
from xcsgp.rundir.performance import Performance
from xcsgp.rundir.schema import EnvironmentInfo
from xcsgp.rundir.score import Score

if TYPE_CHECKING:
    import pandas as pd


class Rule(NamedTuple):
    text: str
    condition: Condition
    action: Label
    coverage: float
    """The share of points, or of training rows, that this rule answers."""
    accuracy: float | None
    """The share of those that it gets right, if the right answers are known."""
    probabilities: dict[Label, float] | None = None
    """Of each class, on a new row of a table."""
    recurrence: int | None = None


@dataclass(frozen=True)
class RuleListing:
    seed: int
    inputs: list[Column]
    rules: list[Rule]
    otherwise: Label
    """The answer where no rule matches."""
    accuracy: float | None
    checked_on: str
    """The points that the figures refer to."""
    ordered: bool = False
    """Whether rules that disagree may match one point."""
    difference_count: int | None = None
    """On how many points the rules and the population disagree; None if the rules are the model."""
    differences: list[dict[str, Any]] = field(default_factory=list)
    """The first of those points, each with both answers."""
    notes: list[str] = field(default_factory=list)
    from_a_table: bool = False
    """Whether the inputs are cells, to be read as their columns record, or plain numbers."""
    score: Score | None = None
    """What is known of the rules on a whole domain."""
    sampled: bool = False
    """Whether each rule's coverage is an estimate."""
    estimated: list[int] = field(default_factory=list)
    """The places of the rules whose accuracy is one."""
    risk_class: Label | None = None
    """The class whose probability is shown beside every rule; otherwise it is the answer's."""
    resamples: int = 0
    environment: EnvironmentInfo | None = None
    """Where the rules are a policy. Then `actions` names each action."""
    actions: list[Label] = field(default_factory=list)
    performance: Performance | None = None
    """Of the rules alone."""

    def chance(self, rule: Rule) -> float | None:
        label = rule.action if self.risk_class is None else self.risk_class
        return rule.probabilities[label] if rule.probabilities else None

    def recurred(self, rule: Rule) -> str:
        return "-" if rule.recurrence is None else f"{rule.recurrence}/{self.resamples}"

    def shares(self, place: int) -> tuple[str, str]:
        """Print a rule's coverage and accuracy."""
        rule = self.rules[place]
        sampled = self.sampled and (rule.condition is not Truth.TRUE or bool(self.environment))
        return percent(rule.coverage, sampled), percent(rule.accuracy, place in self.estimated)

    @property
    def nodes(self) -> int:
        return sum(count_nodes(rule.condition) for rule in self.rules)

    @property
    def before_otherwise(self) -> list[Rule]:
        """The rules, without a final TRUE that only repeats `otherwise`."""
        repeats = self.rules and self.rules[-1][1:3] == (Truth.TRUE, self.otherwise)
        return self.rules[:-1] if repeats else self.rules

    def table(self) -> pd.DataFrame:
        """Return a row per rule."""
        import pandas as pd

        return pd.DataFrame(
            self.as_json()["rules"], columns=["condition", "action", "coverage", "accuracy"]
        )

    def as_json(self) -> dict[str, Any]:
        rules: list[dict[str, Any]] = [
            {"condition": text, "action": action, "coverage": coverage, "accuracy": accuracy}
            for text, _, action, coverage, accuracy, *_ in self.rules
        ]
        for row, rule in zip(rules, self.rules, strict=True):
            if rule.probabilities:
                shares = {str(label): share for label, share in rule.probabilities.items()}
                recurred = None if rule.recurrence is None else rule.recurrence / self.resamples
                row |= {"probabilities": shares, "recurrence": recurred}
        names = (
            "otherwise",
            "nodes",
            "checked_on",
            "ordered",
            "difference_count",
            "differences",
            "notes",
        )
        known: dict[str, Any] = {
            "balanced_accuracy": self.score and self.score.balanced_accuracy,
            "exact": bool(self.score and self.score.exact),
            "counterexample": self.score and self.score.counterexample,
        }
        if self.performance:
            known |= self.performance.model_dump(exclude={"accuracy"}, exclude_none=True)
            known["exact"] = not self.sampled
        fields = {"seed": self.seed, "accuracy": self.accuracy, **known, "rules": rules}
        return fields | {name: getattr(self, name) for name in names}

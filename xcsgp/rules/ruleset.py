"""A list of rules with its figures, to print and to export."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from xcsgp.data.column import Column
from xcsgp.data.table import Label
from xcsgp.display import Displayed, Glance
from xcsgp.errors import SettingsError, did_you_mean
from xcsgp.language import Condition, count_nodes, to_text
from xcsgp.language.syntax import Expression
from xcsgp.language.ternary import ternary_text
from xcsgp.plain_text import amount, format_table, one_line, percent
from xcsgp.rules.cards import MostPoints
from xcsgp.rules.controls import controls_text, held_within, limits_text
from xcsgp.rules.exports import as_latex, as_python, as_sql
from xcsgp.rules.exports.operators import exports_in
from xcsgp.rules.odds import Odds
from xcsgp.rules.printing import card_lines, formula_lines
from xcsgp.rules.risks import risks_of
from xcsgp.rules.rule_list import Controls, Head, RuleList
from xcsgp.rules.scores import SHARED, named_scores, printed_size, with_scores
from xcsgp.rundir.performance import Performance
from xcsgp.rundir.schema import Limits
from xcsgp.rundir.score import Score

if TYPE_CHECKING:
    import pandas as pd

FORMATS = "text", "python", "latex", "sql"


@dataclass(frozen=True)
class Figures:
    """What was measured of one rule."""

    coverage: float
    """The share of points, of training rows or of a policy's choices that the rule answers."""
    accuracy: float | None = None
    """The share of those that it gets right, if the right answers are known."""
    coverage_is_estimated: bool = False
    accuracy_is_estimated: bool = False
    probabilities: dict[Label, float] | None = None
    """The chance of each class, on a new row of a table."""
    recurrence: float | None = None
    """The share of further fits, each without some rows, that made the same comparisons."""
    mean_error: float | None = None
    """How far its formula is from the true value, on the points that it answers."""
    interval: dict[str, Any] | None = None
    """The `low` and `high` that are added to a prediction or, if `is_relative`, multiply it."""
    extras: dict[str, str] = field(default_factory=dict)
    """The rule's cells in any further columns of the printed table, by their headings."""

    @property
    def shares(self) -> tuple[str, str]:
        """The coverage, and the accuracy or a formula's error, as they are printed."""
        coverage = percent(self.coverage, self.coverage_is_estimated)
        if self.mean_error is not None:
            return coverage, f"{'~' * self.accuracy_is_estimated}{amount(self.mean_error, 2)}"
        return coverage, percent(self.accuracy, self.accuracy_is_estimated)


@dataclass(frozen=True, kw_only=True)
class Listed(Figures):
    """A rule beside its figures, as users see it."""

    text: str
    condition: Condition
    action: Label
    """The name of its class or action, or the text of its formula."""


@dataclass(frozen=True)
class Wording:
    """All that differs between kinds of task, in how their rules are printed and exported."""

    findings: list[str] = field(default_factory=list)
    """Sentences on how well the rules do, for every format."""
    legend: list[str] = field(default_factory=list)
    """Sentences that explain the columns of the printed table."""
    answer: str = "answer"
    """The heading over what the rules end in."""
    has_accuracy: bool = True
    is_ternary: bool = False
    names_sums: bool = False
    """Whether a long sum that several rules read is printed once, under a name."""
    python: list[str] = field(default_factory=list)
    """Source that the Python export has after `predict`."""
    appendix: list[str] = field(default_factory=list)
    """Lines that end the printed rules, and that no other format has."""


@dataclass(frozen=True, repr=False)
class RuleSet(Displayed):
    """A few `rules`, with their `accuracy` or a policy's `performance`. `print` shows them."""

    rule_list: RuleList
    figures: list[Figures]
    """One for each rule. A last rule that has none is not listed, and only gives `otherwise`."""
    inputs: list[Column]
    answers: list[Label] = field(default_factory=list)
    """The name of each class or action, by its number."""
    seed: int = 0
    accuracy: float | None = None
    checked_on: str = ""
    """The points that the figures refer to."""
    sampled: bool = False
    """Whether those points are only a sample."""
    ordered: bool = True
    """Whether rules that disagree may match one point."""
    score: Score | None = None
    """What is known of the rules on a whole domain."""
    performance: Performance | None = None
    """How the rules alone do as a policy."""
    mean_error: float | None = None
    """How far the rules are from a function, on average."""
    counterexample: str | None = None
    """A point at which such rules differ from the function, if a proof found one."""
    is_exact: bool = False
    """Whether they give that function's value at every point."""
    difference_count: int | None = None
    """On how many points the rules and the population disagree; None if the rules are the model."""
    differences: list[dict[str, Any]] = field(default_factory=list)
    """The first of those points, each with both answers."""
    notes: list[str] = field(default_factory=list)
    wording: Wording = field(default_factory=Wording)
    label: str = ""
    """The column that the rules predict, if they are a table's."""
    odds: Odds | None = None
    """If the rules are a scorecard's, its points and their chances."""
    rewards: list[RuleList] = field(default_factory=list)
    """If rewards are continuous, the rules whose formulas give what each action earns."""
    limits: list[Limits] = field(default_factory=list)
    """If actions are continuous, the lowest and the highest value of each."""
    front: list[dict[str, Any]] = field(default_factory=list)
    """The best policy of each size that a search found, with its return in that search."""

    @cached_property
    def rules(self) -> list[Listed]:
        names, is_ternary = [column.name for column in self.inputs], self.wording.is_ternary
        rules = self.rule_list.first_match
        texts = [ternary_text(c, names) for c, _ in rules] if is_ternary else rules.texts
        return [
            Listed(text=text, condition=condition, action=self._answer(head), **vars(figures))
            for text, (condition, head), figures in zip(texts, rules, self.figures, strict=False)
        ]

    @property
    def otherwise(self) -> Label:
        """The answer where no earlier rule matches."""
        return self._answer(self.rule_list[-1].head)

    @property
    def nodes(self) -> int:
        trees = [*(rule.condition for rule in self.rules), *self.rule_list.formulas]
        if isinstance(self.rule_list, MostPoints):
            trees = self.rule_list.trees
        return sum(map(count_nodes, trees))

    @property
    def size(self) -> int:
        """How many numbers and categories the rules show."""
        return printed_size(self.rule_list, self.odds)

    @property
    def statements(self) -> list[str]:
        """The lines of a table's formulas or of its scorecard. Other rules print as a table."""
        if self.odds is not None:
            return card_lines(self.rule_list, self.odds, self.label, self.answers)
        has_formulas = self.label and self.rule_list.formulas
        return formula_lines(self.rule_list, self.label) if has_formulas else []

    @property
    def reward_lines(self) -> list[str]:
        """The printed rules of each action's reward."""
        lines = []
        for answer, rules in zip(self.answers, self.rewards, strict=False):
            lines.append(f"The reward of action {answer}:")
            lines += [f"  IF {to_text(test)} THEN {self._answer(head)}" for test, head in rules]
        return lines

    def remarks(self) -> list[str]:
        """Return the sentences that go with the rules in every format."""
        is_one_sum = self.odds is not None or bool(self.label and len(self.rule_list.formulas) == 1)
        lines = ["The first rule that matches gives the answer."] * (self.ordered > is_one_sum)
        lines += limits_text(self.answers, self.limits) + self.wording.findings
        lines += ["A figure with ~ is estimated from that sample."] * self.sampled
        lines += [export.remark for export in exports_in(self.rule_list.trees) if export.remark]
        return [one_line(line) for line in lines + self.notes]

    def table(self) -> pd.DataFrame:
        """Return a row per rule."""
        import pandas as pd

        columns = ["condition", self._head_key, "coverage", self._figure_key]
        table = pd.DataFrame(self.as_json()["rules"], columns=columns)
        if isinstance(card := self.rule_list, MostPoints):
            table["condition"] = [card.scores[head] for head in card.order]
            return table.rename(columns={"condition": "points"})
        return table

    def export(self, form: str = "text", dialect: str | None = None) -> str:
        """Write the rules as text, LaTeX, a stand-alone Python function, or SQL in a dialect."""
        if (name := form.lower()) not in FORMATS:
            raise SettingsError(
                f"the format is one of {', '.join(FORMATS)}, "
                f"not '{form}'.{did_you_mean(form, FORMATS)}"
            )
        if dialect is not None and name != "sql":
            raise SettingsError(f"a dialect goes with the format sql, not with {form}")
        rules = self.rule_list if name == "latex" else self._runnable
        common = rules, self.answers, self.inputs, self.remarks()
        if name == "python":
            return as_python.write(*common, self.wording.python)
        if name == "latex" and self.statements:
            return as_latex.write_terms(*common, self.label, self.odds)
        if name == "latex":
            return as_latex.write(*common, [(rule.text, *rule.shares) for rule in self.rules])
        return as_sql.write(*common, dialect) if name == "sql" else str(self)

    def to_sympy(self) -> list[tuple[Any, Any]]:
        """Return each rule as a sympy condition and its answer. The first that holds decides."""
        from xcsgp.rules.exports.as_sympy import to_sympy

        def answer(head: Head) -> Any:
            if isinstance(head, Controls):
                return tuple(map(to_sympy, head.formulas))
            return to_sympy(head) if isinstance(head, Expression) else self.answers[head]

        return [(to_sympy(condition), answer(head)) for condition, head in self._runnable]

    def as_json(self) -> dict[str, Any]:
        rules = []
        for rule, (_, head) in zip(self.rules, self.rule_list, strict=False):
            row: dict[str, Any] = {"condition": rule.text, self._head_key: rule.action}
            if isinstance(head, Controls):
                texts = list(map(to_text, head.formulas))
                row["formula"] = texts if len(texts) > 1 else texts[0]
            row |= {"coverage": rule.coverage, "accuracy": rule.accuracy}
            if self.mean_error is not None:
                row["mean_error"] = rule.mean_error
            if rule.interval:
                row |= {"interval": rule.interval, "recurrence": rule.recurrence}
            if rule.probabilities:
                shares = {str(label): share for label, share in rule.probabilities.items()}
                row |= {"probabilities": shares, "recurrence": rule.recurrence}
            rules.append(row)
        known: dict[str, Any] = {
            "balanced_accuracy": self.score and self.score.balanced_accuracy,
            "exact": bool(self.score and self.score.exact),
            "counterexample": self.score and self.score.counterexample,
        }
        if self.mean_error is not None:
            known |= {"mean_error": self.mean_error, "exact": self.is_exact}
            known |= {"counterexample": self.counterexample} if self.counterexample else {}
        if self.performance:
            known |= self.performance.model_dump(exclude={"accuracy"}, exclude_none=True)
            known["exact"] = not self.sampled
        names = "otherwise nodes checked_on ordered difference_count differences notes"
        fields = {"seed": self.seed, "accuracy": self.accuracy, **known, "rules": rules}
        if self.label:
            fields["size"] = self.size
        if self.rewards:
            fields["rewards"] = [
                [{"condition": to_text(c), "formula": self._answer(head)} for c, head in rules]
                for rules in self.rewards
            ]
        if self.limits:
            fields["actions"] = dict(zip(self.answers, map(list, self.limits), strict=True))
        if self.front:
            fields["front"] = self.front
        if self.odds is not None:
            fields["scorecard"] = {"classes": self.answers, **self.odds.model_dump()}
        return fields | {name: getattr(self, name) for name in names.split()}

    def __str__(self) -> str:
        if statements := self.statements:
            risks = risks_of(self.odds, self.answers).lines() if self.odds else []
            parts = [statements, risks, self._figure_lines() * (len(self.rules) > 1)]
        else:
            parts = [*self._listing(), self.reward_lines]
        parts += [[*self.wording.legend, *self.remarks()], self.wording.appendix]
        return "\n\n".join("\n".join(map(one_line, lines)) for lines in parts if lines)

    def _listing(self) -> list[list[str]]:
        """Print a rule to a line, and then the sums that have names."""
        rules, names_sums = self.rules, self.wording.names_sums
        scores = named_scores(self.rule_list, self.inputs, SHARED) if names_sums else {}
        texts = [to_text(with_scores(r.condition, scores)) if scores else r.text for r in rules]
        if self.rule_list.formulas:
            texts = ["", *(f"IF {t} THEN {r.action}" for t, r in zip(texts, rules, strict=True))]
        else:
            texts = ["condition", *texts]
        # Conditions come last and unpadded, since one can be far longer than the rest.
        lines = [f"{a}  {b}".rstrip() for a, b in zip(self._figure_lines(), texts, strict=True)]
        return [lines, [f"{name} = {to_text(each)}" for each, name in scores.items()]]

    def _figure_lines(self) -> list[str]:
        rules, has_formulas = self.rules, bool(self.rule_list.formulas)
        columns: dict[str, list[Any]] = {"rule": list(range(1, len(rules) + 1))}
        if not has_formulas:
            columns[self.wording.answer] = [rule.action for rule in rules]
        columns["coverage"] = [rule.shares[0] for rule in rules]
        if self.wording.has_accuracy and not has_formulas:
            columns["accuracy"] = [rule.shares[1] for rule in rules]
        for heading in rules[0].extras if rules else ():
            columns[heading] = [rule.extras[heading] for rule in rules]
        return format_table(list(columns), zip(*columns.values(), strict=True)).split("\n")

    def _glance(self) -> Glance:
        table = self.table().assign(coverage=[rule.shares[0] for rule in self.rules])
        table[self._figure_key] = [rule.shares[1] for rule in self.rules]
        return Glance(self.remarks(), table)

    @property
    def _head_key(self) -> str:
        return "formula" if self.rule_list.formulas else "action"

    @property
    def _figure_key(self) -> str:
        return "accuracy" if self.mean_error is None else "mean_error"

    @property
    def _runnable(self) -> RuleList:
        rules = self.rule_list.first_match
        return held_within(rules, self.limits) if self.limits else rules

    def _answer(self, head: Head) -> Label:
        if isinstance(head, Controls):
            return controls_text(head.formulas, self.answers)
        return to_text(head) if isinstance(head, Expression) else self.answers[head]

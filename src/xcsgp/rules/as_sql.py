"""Rules as a SQL query. It never divides, since databases disagree on what `/` means."""

from fractions import Fraction
from typing import ClassVar

from xcsgp.errors import ConditionError
from xcsgp.language import syntax
from xcsgp.language.printer import number_text
from xcsgp.language.syntax import Arithmetic, Comparison, Minus, Node, Number, Power, walk
from xcsgp.rules.as_text import remarks, used_inputs
from xcsgp.rules.dialect import Dialect, Spelt
from xcsgp.rules.ruleset import Column, Label, RuleSet

MAX_LENGTH = 1_000_000


class Sql(Dialect):
    words: ClassVar = {"!=": "<>", "TRUE": "(1 = 1)", "FALSE": "(1 = 0)"}

    def __init__(self, columns: list[Column]) -> None:
        self.columns = {column.name: column for column in columns}
        self.calculating = False  # whether the comparison being written does arithmetic

    def name(self, name: str) -> str:
        _, kind, missing = self.columns[name]
        text = '"' + name.replace('"', '""') + '"'
        if kind not in ("integer", "decimal"):
            return f"COALESCE({text}, '')"
        # Arithmetic on a 32-bit column would overflow, so one that takes part is widened.
        wide = "CAST({} AS BIGINT)" if kind == "integer" and self.calculating else "{}"
        return wide.format(text) if missing is None else f"COALESCE({text}, {wide.format(missing)})"

    def category(self, text: str) -> str:
        return _literal(text)

    def number(self, value: int | Fraction) -> str:
        return number_text(value)

    def power(self, base: Node, exponent: int) -> Spelt:
        return " * ".join([self.text(base, syntax.SIGN)] * exponent or ["1"]), syntax.PRODUCT

    def binary(self, node: Arithmetic | Comparison) -> Spelt:
        if isinstance(node, Comparison):
            self.calculating = any(isinstance(part, Arithmetic | Power) for part in walk(node))
            if _has_fractions(node):
                (a, b), (c, d) = self.fraction(node.left), self.fraction(node.right)
                operator = self.words.get(node.operator, node.operator)
                return f"{_times(a, d)} {operator} {_times(c, b)}", syntax.COMPARISON
        return super().binary(node)

    def fraction(self, node: Node) -> tuple[str, str]:
        """Return an expression's numerator and positive denominator, each fit to be a factor."""
        if not _has_fractions(node):
            return self.text(node, syntax.SIGN), "1"
        match node:
            case Number(value):
                return self.text(Number(value.numerator), syntax.SIGN), str(value.denominator)
            case Minus(operand):
                return self.fraction(Arithmetic("-", Number(0), operand))
            case Power(base, exponent):
                a, b = self.fraction(base)
                return _times(*[a] * exponent), _times(*[b] * exponent)
        assert isinstance(node, Arithmetic)
        (a, b), (c, d) = self.fraction(node.left), self.fraction(node.right)
        if node.operator == "*":
            return _times(a, c), _times(b, d)
        if node.operator == "/":
            above = (
                f"CASE WHEN {c} = 0 THEN 1 WHEN {c} > 0 THEN {_times(a, d)} ELSE "
                f"-({_times(a, d)}) END"
            )
            return above, f"CASE WHEN {c} = 0 THEN 1 ELSE {_times(b, f'ABS({c})')} END"
        return f"({_times(a, d)} {node.operator} {_times(c, b)})", _times(b, d)


def write(rule_set: RuleSet) -> str:
    sql = Sql(rule_set.inputs)
    notes = remarks(rule_set)
    if any(column.kind == "decimal" for column in used_inputs(rule_set)):
        notes.append(
            "Store decimals as DECIMAL or NUMERIC: floating point can round across a bound."
        )
    cases = [
        f"    WHEN {sql.text(rule.condition)} THEN {_literal(rule.action)}"
        for rule in rule_set.before_otherwise
    ]
    otherwise = _literal(rule_set.otherwise)
    answer = (
        ["  CASE", *cases, f"    ELSE {otherwise}", "  END AS prediction"]
        if cases
        else [f"  {otherwise} AS prediction"]
    )
    return "\n".join([*(f"-- {note}" for note in notes), "SELECT *,", *answer, "FROM inputs;"])


def _has_fractions(node: Node) -> bool:
    return any(
        (isinstance(part, Arithmetic) and part.operator == "/")
        or (isinstance(part, Number) and "/" in number_text(part.value))
        for part in walk(node)
    )


def _times(*factors: str) -> str:
    if sum(map(len, factors)) > MAX_LENGTH:
        raise ConditionError(f"a rule's divisions take more than {MAX_LENGTH:,} characters of SQL")
    return " * ".join(factor for factor in factors if factor != "1") or "1"


def _literal(value: Label) -> str:
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(value).upper()

"""Rules as a Python function that needs only the standard library."""

import keyword
import re
import unicodedata
from fractions import Fraction
from typing import ClassVar

from xcsgp.language import syntax
from xcsgp.language.printer import number_text
from xcsgp.language.syntax import Arithmetic, Comparison, Node
from xcsgp.plain_text import one_line
from xcsgp.rules.as_text import divides, remarks, used_inputs
from xcsgp.rules.dialect import Dialect, Spelt
from xcsgp.rules.ruleset import RuleSet

_TAKEN = {"Fraction", "exact", "word", "divide", "str", "__debug__"}


class Python(Dialect):
    words: ClassVar = {
        "=": "==",
        "AND": "and",
        "OR": "or",
        "NOT": "not",
        "TRUE": "True",
        "FALSE": "False",
    }

    def __init__(self, names: list[str]) -> None:
        self.identifiers: dict[str, str] = {}
        for name in sorted(names, key=lambda name: not name.isidentifier()):
            word = "".join(
                c if f"_{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", name)
            )
            word = word if word.isidentifier() else f"_{word}"
            while keyword.iskeyword(word) or word in _TAKEN or word in self.identifiers.values():
                word += "_"
            self.identifiers[name] = word

    def name(self, name: str) -> str:
        return self.identifiers[name]

    def category(self, text: str) -> str:
        return repr(text)

    def number(self, value: int | Fraction) -> str:
        return str(value) if value.denominator == 1 else f"Fraction('{number_text(value)}')"

    def power(self, base: Node, exponent: int) -> Spelt:
        return f"{self.text(base, syntax.ATOM)} ** {exponent}", syntax.POWER

    def binary(self, node: Arithmetic | Comparison) -> Spelt:
        if node.operator == "/":
            return f"divide({self.text(node.left)}, {self.text(node.right)})", syntax.ATOM
        return super().binary(node)


def write(rule_set: RuleSet) -> str:
    python = Python([column.name for column in rule_set.inputs])
    lines = [f"# {line}" for line in remarks(rule_set)]
    lines += [
        f"# {word} is the input {one_line(name)}"
        for name, word in python.identifiers.items()
        if word != name
    ]
    parameters = ", ".join(python.name(column.name) for column in rule_set.inputs)
    body = []
    for name, kind, missing in used_inputs(rule_set):
        word = python.name(name)
        fallback = "" if missing is None else f", missing={missing!r}"
        body.append(
            f"{word} = {'exact' if kind in ('integer', 'decimal') else 'word'}({word}{fallback})"
        )
    for rule in rule_set.before_otherwise:
        body += [f"if {python.text(rule.condition)}:", f"    return {rule.action!r}"]
    body.append(f"return {rule_set.otherwise!r}")
    helpers = [_EXACT]
    helpers += [_WORD] * any(
        re.match("category|yes", column.kind) for column in used_inputs(rule_set)
    )
    helpers += [_DIVIDE] * divides(rule_set)
    lines += [
        "",
        "",
        f"def predict({parameters}):",
        "    from fractions import Fraction",
        *helpers,
        "",
    ]
    return "\n".join(lines + [f"    {line}" for line in body])


_EXACT = """
    def exact(value, missing=None):
        text = str(value).strip()
        absent = text.lower() in ("", "?", "na", "n/a", "nan", "none", "null", "<na>")
        return Fraction(missing if absent else text)"""
_WORD = """
    def word(value):
        absent = value is None or str(value) == "<NA>" or value != value
        return "" if absent else str(value).strip()"""
_DIVIDE = """
    def divide(a, b):
        return Fraction(a, b) if b else 1"""

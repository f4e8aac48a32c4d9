"""Rules as a Python function that needs only the standard library."""

import inspect
import keyword
import unicodedata
from datetime import datetime
from fractions import Fraction
from typing import ClassVar

from xcsgp.data import cells
from xcsgp.data.column import Column
from xcsgp.language import input_names, syntax
from xcsgp.language.printer import date_text, number_text
from xcsgp.language.syntax import Arithmetic, Comparison, Node, without_not
from xcsgp.plain_text import one_line
from xcsgp.rules.exports.as_text import divides, remarks, used_inputs
from xcsgp.rules.exports.dialect import Dialect, Spelt
from xcsgp.rules.listing import RuleListing

_TAKEN = {"Fraction", "exact", "divide", "read_cell", "read_date", "__debug__"}


class Python(Dialect):
    words: ClassVar = {
        "=": "==",
        "AND": "and",
        "OR": "or",
        "NOT": "not",
        "TRUE": "True",
        "FALSE": "False",
    }

    def __init__(self, columns: list[Column], from_a_table: bool) -> None:
        super().__init__(columns)
        self.from_a_table = from_a_table
        self.identifiers: dict[str, str] = {}
        for name in sorted(self.columns, key=lambda name: not name.isidentifier()):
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

    def missing(self, name: str, missing: bool) -> Spelt:
        return f"{self.name(name)} is {'' if missing else 'not '}None", syntax.COMPARISON

    def date_test(self, name: str, operator: str, moment: datetime) -> Spelt:
        sign = self.words.get(operator, operator)
        return self.if_there([name], f"{self.name(name)} {sign} read_date({date_text(moment)!r})")

    def level_test(self, name: str, operator: str, word: str) -> Spelt:
        return f"{self.name(name)} in {self.levels(name, operator, word)}", syntax.COMPARISON

    def if_there(self, names: list[str], test: str) -> Spelt:
        """Make a comparison fail where a cell is missing."""
        return " and ".join(
            [*(f"{self.name(name)} is not None" for name in names), test]
        ), syntax.AND

    def number(self, value: int | Fraction) -> str:
        return str(value) if value.denominator == 1 else f"Fraction('{number_text(value)}')"

    def power(self, base: Node, exponent: int) -> Spelt:
        return f"{self.text(base, syntax.ATOM)} ** {exponent}", syntax.POWER

    def binary(self, node: Arithmetic | Comparison) -> Spelt:
        if node.operator == "/":
            return f"divide({self.text(node.left)}, {self.text(node.right)})", syntax.ATOM
        spelt = super().binary(node)
        harmless = isinstance(node.right, syntax.Category) and node.operator == "="
        if isinstance(node, Comparison) and self.from_a_table and not harmless:
            return self.if_there(input_names(node), spelt[0])
        return spelt


def write(listing: RuleListing) -> str:
    python, used = Python(listing.inputs, listing.from_a_table), used_inputs(listing)
    lines = [f"# {line}" for line in remarks(listing)]
    lines += [
        f"# {word} is the input {one_line(name)}"
        for name, word in python.identifiers.items()
        if word != name
    ]
    lines += ["# Inputs that no rule uses may be left out."] * (len(used) < len(listing.inputs))
    reader = "read_cell({word}, {name!r})" if listing.from_a_table else "exact({word})"
    body = [
        f"{python.name(c.name)} = " + reader.format(word=python.name(c.name), name=c.name)
        for c in used
    ]
    for rule in listing.before_otherwise:
        body += [f"if {python.text(without_not(rule.condition))}:", f"    return {rule.action!r}"]
    body.append(f"return {listing.otherwise!r}")
    parameters = ", ".join(f"{python.name(column.name)}=..." for column in listing.inputs)
    lines += ["", "from fractions import Fraction", "", "", f"def predict({parameters}):"]
    lines += [f"    {line}" for line in body]

    helpers = [_EXACT] + [_DIVIDE] * divides(listing)
    if listing.from_a_table and used:
        helpers += [_READ_CELL, _records(used), _cells_source()]
    return "\n\n\n".join(["\n".join(lines), *helpers])


def _records(columns: list[Column]) -> str:
    kinds = ["number" if c.holds_numbers else "word" if c.holds_words else "date" for c in columns]
    rows = [
        f"    {c.name!r}: {(kind, c.reading)!a}," for c, kind in zip(columns, kinds, strict=True)
    ]
    return "\n".join(["COLUMNS = {", *rows, "}"])


def _cells_source() -> str:
    """Return the very code that `predict` reads cells with."""
    source = inspect.getsource(cells)
    return "# How xcsgp reads a cell.\n\n" + source[source.index("import ") :].rstrip()


_EXACT = """def exact(number):
    if number is ...:
        raise TypeError("an input that the rules use was not given")
    return None if number is None else Fraction(str(number).strip())"""
_DIVIDE = """def divide(a, b):
    return Fraction(a, b) if b else 1"""
_READ_CELL = """def read_cell(cell, name):
    if cell is ...:
        raise TypeError(f"the rules use {name}, which was not given")
    kind, record = COLUMNS[name]
    if kind == "number":
        return exact(read_number(cell, **record))
    return (read_word if kind == "word" else read_date)(cell, **record)"""

"""Rules as a Python function that needs only the standard library."""

import inspect
import keyword
import unicodedata
from collections.abc import Mapping
from copy import copy
from datetime import datetime
from fractions import Fraction
from typing import ClassVar

from xcsgp.data import cells
from xcsgp.data.column import Column
from xcsgp.data.table import Label
from xcsgp.language import syntax
from xcsgp.language.spelling import Spelt, date_text, function, number_text
from xcsgp.language.syntax import (
    Arithmetic,
    Call,
    Comparison,
    Expression,
    Indicator,
    Input,
    Node,
    Power,
    calculated_inputs,
    without_not,
)
from xcsgp.plain_text import one_line
from xcsgp.rules.exports.dialect import Dialect
from xcsgp.rules.exports.operators import EXPORTS, exports_in
from xcsgp.rules.formulas import LARGEST_POWER, requirements
from xcsgp.rules.rule_list import RuleList
from xcsgp.rules.scores import SHARED, named_scores, with_scores

_TAKEN = {"Fraction", "exact", "divide", "finite", "__debug__"}
_TAKEN |= {"read_cell", "read_date", "read_word", "or_usual"}


class Python(Dialect):
    words: ClassVar = {
        "=": "==",
        "IN": "in",
        "NOT IN": "not in",
        "AND": "and",
        "OR": "or",
        "NOT": "not",
        "TRUE": "True",
        "FALSE": "False",
    }

    def __init__(self, columns: list[Column]) -> None:
        super().__init__(columns)
        self.in_a_formula = False
        self.is_of_a_table = not all(column.is_plain for column in columns)
        self.identifiers: dict[str, str] = {}
        for name in sorted(self.columns, key=lambda name: not name.isidentifier()):
            word = "".join(
                c if f"_{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", name)
            )
            word = word if word.isidentifier() else f"_{word}"
            while keyword.iskeyword(word) or word in _TAKEN or word in self.identifiers.values():
                word += "_"
            self.identifiers[name] = word

    def spell(self, node: Node) -> Spelt:
        if isinstance(node, Input) and self.is_filled(node.name):
            return f"or_usual({self.name(node.name)}, {node.name!r})", syntax.ATOM
        if isinstance(node, Input) and self.in_floats:
            return f"{self.function_name('float')}({self.name(node.name)})", syntax.ATOM
        return super().spell(node)

    @property
    def in_floats(self) -> bool:
        """A table's formulas are worked out in floats, so they overflow where `predict` does."""
        return self.in_a_formula and self.is_of_a_table

    def is_filled(self, name: str) -> bool:
        return self.in_a_formula and self.columns[name].usual is not None

    def within(self, a_formula: bool) -> "Python":
        other = copy(self)
        other.in_a_formula = a_formula
        return other

    def name(self, name: str) -> str:
        return self.identifiers[name]

    def category(self, text: str) -> str:
        return repr(text)

    def missing(self, name: str, missing: bool) -> Spelt:
        return f"{self.name(name)} is {'' if missing else 'not '}None", syntax.COMPARISON

    def date_test(self, name: str, operator: str, moment: datetime) -> Spelt:
        sign = self.word(operator)
        return self.if_there([name], f"{self.name(name)} {sign} read_date({date_text(moment)!r})")

    def level_test(self, name: str, operator: str, word: str) -> Spelt:
        return f"{self.name(name)} in {self.levels(name, operator, word)}", syntax.COMPARISON

    def if_there(self, names: list[str], test: str) -> Spelt:
        """Make a comparison fail where a cell is missing."""
        return " and ".join(
            [*(f"{self.name(name)} is not None" for name in names), test]
        ), syntax.AND

    def magnitude(self, value: int | Fraction) -> str:
        if self.in_floats:
            return (text := number_text(value)) + ".0" * text.isdigit()
        return str(value) if value.denominator == 1 else f"Fraction('{number_text(value)}')"

    def power(self, node: Power) -> Spelt:
        if self.in_floats:
            name = self.function_name("power")
            return f"{name}({self.text(node.base)}, {node.exponent})", syntax.ATOM
        return f"{self.text(node.base, syntax.ATOM)} ** {node.exponent}", syntax.POWER

    def arithmetic(self, node: Arithmetic) -> Spelt:
        form = EXPORTS[node.operator].python
        if self.in_floats and node.operator in _IN_FLOATS:
            form = _IN_FLOATS[node.operator][0]
        if isinstance(form, str):
            form = function(self.function_name(form), len(node.operands))
        return form(*map(self.spell, node.operands))

    def indicator(self, node: Indicator) -> Spelt:
        test = self.within(a_formula=False).text(without_not(node.condition))
        return f"(1 if {test} else 0)", syntax.ATOM

    def call(self, node: Call) -> Spelt:
        return function(self.function_name(node.name), 1)(self.spell(node.operand))

    def function_name(self, name: str) -> str:
        """Give way to an input called `min`, say, so that callers can pass that by its name."""
        return self.function_name(name + "_") if name in self.identifiers.values() else name

    def comparison(self, node: Comparison) -> Spelt:
        spelt = super().comparison(node)
        if not (names := self.cells_in(node)):
            return spelt
        if syntax.is_threshold(node) or (syntax.words_of(node.right) and node.operator == "!="):
            return self.if_there(names, spelt[0])
        if syntax.cell_test(node):
            return spelt
        return f"{self.finite(names)} and {spelt[0]}", syntax.AND

    def label(self, label: Label) -> str:
        return repr(label)

    def formula(self, formula: Expression) -> str:
        value = self.within(a_formula=True).value(formula, otherwise='"nan"')
        return f"{self.function_name('float' if self.is_of_a_table else 'as_float')}({value})"

    def controls(self, formulas: list[str], names: list[Label]) -> str:
        return f"[{', '.join(formulas)}]" if len(formulas) > 1 else formulas[0]

    def value(self, node: Expression, otherwise: str) -> str:
        """Spell some arithmetic, and what stands for it where it has no value."""
        tests = [self.finite(names)] if (names := self.cells_in(node)) else []
        tests += (f"{self.text(a)} {sign} 0" for sign, a, _ in requirements(node, self.columns))
        return self.text(node) + f" if {' and '.join(tests)} else {otherwise}" * bool(tests)

    def finite(self, names: list[str]) -> str:
        return f"finite({', '.join(map(self.name, names))})"

    def cells_in(self, node: Node) -> list[str]:
        """List the inputs that are calculated with, and that may be missing."""
        names = (name for name in calculated_inputs(node) if not self.is_filled(name))
        return [name for name in names if not self.columns[name].is_plain]

    def reading(self, column: Column) -> str:
        """Spell the statement that reads an input. A task that has plain words defines its own."""
        word = self.name(column.name)
        if column.is_plain:
            return f"{word} = {'read_word' if column.holds_words else 'exact'}({word})"
        return f"{word} = read_cell({word}, {column.name!r})"


def write(
    rules: RuleList,
    answers: list[Label],
    inputs: list[Column],
    remarks: list[str],
    definitions: list[str],
) -> str:
    """`definitions` is any source that the task adds after `predict`."""
    used = rules.used(inputs)
    recorded = [column for column in used if not column.is_plain]
    scores = named_scores(rules, inputs, SHARED) if recorded else {}
    python = Python([*inputs, *(Column(name=name) for name in scores.values())])
    lines = [f"# {line}" for line in remarks]
    lines += [
        f"# {word} is the input {one_line(name)}"
        for name, word in python.identifiers.items()
        if word != name
    ]
    lines += ["# Inputs that no rule uses may be left out."] * (len(used) < len(inputs))
    body = list(map(python.reading, used))
    body += (f"{python.name(name)} = {python.value(s, 'None')}" for s, name in scores.items())
    for condition, head in rules[:-1]:
        body.append(f"if {python.text(without_not(with_scores(condition, scores)))}:")
        body.append(f"    return {python.head(head, answers)}")
    body.append(f"return {python.head(rules[-1].head, answers)}")
    parameters = ", ".join(f"{python.name(column.name)}=..." for column in inputs)
    lines += ["", "from fractions import Fraction", "", "", f"def predict({parameters}):"]
    lines += [f"    {line}" for line in body]

    helpers = [*definitions, _EXACT]
    for name, source in _functions(rules, python.is_of_a_table).items():
        alias = python.function_name(name)
        helpers += filter(None, [source, f"{alias} = {name}" * (alias != name)])
    if filled := [column for column in used if column.usual is not None and rules.formulas]:
        usual = {c.name: (c.usual, c.is_logged, c.sentinels) for c in filled}
        helpers += [_OR_USUAL, _dictionary("USUAL", usual)]
    if recorded:
        helpers += [_READ_CELL, _records(recorded), _cells_source()]
    return "\n\n\n".join(["\n".join(lines), *helpers])


def _functions(rules: RuleList, in_floats: bool) -> dict[str, str]:
    """Name the functions that the rules call, each with its source unless it is built in."""
    exports = exports_in(rules.trees)
    functions = {e.python: e.python_source for e in exports if isinstance(e.python, str)}
    for part in (part for each in rules.formulas for part in syntax.calculation(each)):
        if isinstance(part, Call):
            functions[part.name] = _INEXACT[part.name]
        elif in_floats and isinstance(part, Power):
            functions["power"] = _POWER
        elif in_floats and isinstance(part, Arithmetic) and part.operator in _IN_FLOATS:
            functions.update([_IN_FLOATS[part.operator]])
    if rules.formulas:
        functions |= {"float": ""} if in_floats else {"as_float": _AS_FLOAT}
    return functions


def _records(columns: list[Column]) -> str:
    kinds = ["number" if c.holds_numbers else "word" if c.holds_words else "date" for c in columns]
    records = {c.name: (kind, c.reading) for c, kind in zip(columns, kinds, strict=True)}
    return _dictionary("COLUMNS", records)


def _dictionary(name: str, items: Mapping[str, object]) -> str:
    return "\n".join([f"{name} = {{", *(f"    {k!r}: {v!a}," for k, v in items.items()), "}"])


def _cells_source() -> str:
    """Return the very code that `predict` reads cells with."""
    source = inspect.getsource(cells)
    return "# How xcsgp reads a cell.\n\n" + source[source.index("import ") :].rstrip()


_EXACT = """def exact(number):
    if number is ...:
        raise TypeError("an input that the rules use was not given")
    return None if number is None else Fraction(str(number).strip())"""
_WAVE = """def {0}(angle):
    import math

    return math.{0}(angle) if abs(angle) < math.inf else math.nan"""
_INEXACT = {name: f"from math import {name}" for name in syntax.INEXACT} | {
    "exp": f"""def exp(power):
    import math

    return math.exp(max(min(power, {LARGEST_POWER}), -{LARGEST_POWER}))""",
    **{name: _WAVE.format(name) for name in ("sin", "cos")},
}
_IN_FLOATS = {
    "/": ("quotient", "def quotient(a, b):\n    return a / b if b else 1.0"),
    "min": ("minimum", "def minimum(a, b):\n    return min(a, b) if b == b else b"),
    "max": ("maximum", "def maximum(a, b):\n    return max(a, b) if b == b else b"),
}
"""The operators whose usual functions would fail at infinity, or pass over a NaN."""
_POWER = """def power(base, exponent):
    import math

    return math.prod([base] * exponent)"""
_AS_FLOAT = """def as_float(number):
    try:
        return float(number)
    except OverflowError:
        return float("inf" if number > 0 else "-inf")"""
_OR_USUAL = """def or_usual(number, name):
    usual, is_logged, sentinels = USUAL[name]
    is_usable = isinstance(number, Fraction) and float(number) not in sentinels
    return float(number if is_usable and (number > 0 or not is_logged) else usual)"""
_READ_CELL = """def read_cell(cell, name):
    if cell is ...:
        raise TypeError(f"the rules use {name}, which was not given")
    kind, record = COLUMNS[name]
    if kind == "number":
        number = read_number(cell, **record)
        return number if number in (math.inf, -math.inf) else exact(number)
    return (read_word if kind == "word" else read_date)(cell, **record)


def finite(*numbers):
    return all(isinstance(number, Fraction | int) for number in numbers)"""

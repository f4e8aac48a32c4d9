"""Functions of the inputs, as floats. They may hold `[CONDITION]`, sin and the like."""

from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.columns import Columns
from xcsgp.language.evaluator import COMPARE, Matcher, approximate
from xcsgp.language.printer import to_text
from xcsgp.language.rough import rough
from xcsgp.language.syntax import (
    KEYWORDS,
    OPPOSITE,
    Call,
    Comparison,
    Condition,
    Expression,
    Indicator,
    Input,
    Junction,
    Node,
    Not,
    Truth,
    indicators_in,
    input_names,
    operators_in,
    walk,
    with_operands,
)
from xcsgp.language.tokens import tokenize

Floats = NDArray[np.float64]
_OF_CONDITIONS = {*OPPOSITE, *KEYWORDS, "IN", "IS"}
_NEVER = Indicator(Truth.FALSE)  # whose zeros give a constant a value in each row


def is_arithmetic(text: str) -> bool:
    """Tell whether a target is meant as a function, and not as a condition. It need not parse.

    >>> is_arithmetic("3*[a > 1] + b"), is_arithmetic("a + b > 1")
    (True, False)
    """
    depth = 0
    for kind, spelling in zip(*tokenize(text), strict=True):
        depth += (kind == "[") - (kind == "]")
        if depth <= 0 and _OF_CONDITIONS & {kind, spelling.upper()}:
            return False
    return bool(text.strip())


def is_exact(node: Node) -> bool:
    return not any(isinstance(part, Call) for part in walk(node))


class Reals:
    """Some columns as floats. Each, and each `[CONDITION]`, is worked out only once."""

    def __init__(self, columns: Columns, size: int) -> None:
        self.columns, self.size = columns, size
        self.holds = Matcher(columns, size)
        self._known: dict[Any, Floats] = {}
        self._rows: Any = slice(None)

    def values(self, function: Expression) -> Floats:
        """Evaluate a function. Where it has no value, as log(0) has none, that is not finite."""
        if is_exact(function):
            return approximate(function, self.columns, self.size, may_round=True)[self._rows]
        if not operators_in(function).isdisjoint("/%"):
            function = self._with_exact_parts(function)
        return self.roughly(function)

    def roughly(self, function: Expression) -> Floats:
        """Evaluate a function in floats throughout, as a computed prediction is."""
        keys = {key: key for key in [*input_names(function), *indicators_in(function)]}
        with np.errstate(all="ignore"):
            try:
                return np.asarray(rough(function, keys)(self) + self[_NEVER], np.float64)
            except OverflowError:  # of a constant
                return self[_NEVER] + np.inf

    def at(self, rows: Any) -> Self:
        """Return the same columns, cut down to some of their rows."""
        fewer = copy(self)
        fewer._rows = rows
        return fewer

    def __getitem__(self, key: Any) -> Floats:
        if key not in self._known:
            self._known[key] = self.at(slice(None))._column(key)
        return self._known[key][self._rows]

    def _with_exact_parts(self, node: Expression) -> Expression:
        """Put a column in place of each exact part, since `/` and `%` jump where floats blur."""
        if is_exact(node):
            self._known[name := f"\0{to_text(node)}"] = approximate(node, self.columns, self.size)
            return Input(name)
        return with_operands(node, self._with_exact_parts)

    def _column(self, key: Any) -> Floats:
        if isinstance(key, str):
            return self._input(key)
        return self._holds(key.condition).astype(np.float64)

    def _input(self, name: str) -> Floats:
        return approximate(Input(name), self.columns, self.size)

    def _holds(self, condition: Condition) -> NDArray[np.bool_]:
        match None if is_exact(condition) else condition:
            case Comparison(sign, left, right):
                return np.asarray(COMPARE[sign](self.values(left), self.values(right)))
            case Junction(operator, operands):
                join = np.logical_and if operator == "AND" else np.logical_or
                return np.asarray(join.reduce(list(map(self._holds, operands))))
            case Not(operand):
                return ~self._holds(operand)
        return self.holds(condition)

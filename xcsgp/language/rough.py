"""Expressions as functions of floats, for a search or an agent that cannot wait for fractions."""

from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import Any

import numpy as np

from xcsgp.language.evaluator import matches
from xcsgp.language.operators import OPERATORS
from xcsgp.language.syntax import (
    Arithmetic,
    Call,
    Expression,
    Indicator,
    Input,
    Minus,
    Number,
    Power,
    input_names,
)

Rough = Callable[[Any], Any]
"""Takes the inputs of one point, or a column of each, and gives a float or a column of them."""


def rough(expression: Expression, keys: Mapping[Any, Any]) -> Rough:
    """Turn an expression into a function. `keys` says where that finds each input.

    It may say so of a `[CONDITION]` too. Any other is decided exactly, on the inputs as they come.

    >>> from xcsgp.language import parse
    >>> rough(parse("-a^2 + 3*b > 0").left, {"a": 1, "b": 0})((4.0, 2.0))
    8.0
    """
    match expression:
        case Input(name):
            return itemgetter(keys[name])
        case Number(value):
            constant = float(value)
            return lambda _: constant
        case Minus(operand):
            inner = rough(operand, keys)
            return lambda inputs: -inner(inputs)
        case Power(base, exponent):
            inner = rough(base, keys)
            return lambda inputs: inner(inputs) ** exponent
        case Call(name, operand):
            function, inner = getattr(np, name), rough(operand, keys)
            return lambda inputs: function(inner(inputs))
        case Indicator() if expression in keys:
            return itemgetter(keys[expression])
        case Indicator(condition):
            places = {name: keys[name] for name in input_names(condition)}

            def holds(inputs: Any) -> Any:
                columns = {name: np.atleast_1d(inputs[place]) for name, place in places.items()}
                shape = np.broadcast_shapes(*(np.shape(inputs[key]) for key in places.values()))
                return matches(condition, columns).reshape(shape) * 1.0

            return holds
        case Arithmetic(operator, operands):
            apply, parts = OPERATORS[operator].rough, [rough(each, keys) for each in operands]
            if len(parts) == 2:  # an agent calls this at every step, and a list takes time
                left, right = parts
                return lambda inputs: apply(left(inputs), right(inputs))
            return lambda inputs: apply(*[part(inputs) for part in parts])
    raise TypeError(f"{expression} is no number")

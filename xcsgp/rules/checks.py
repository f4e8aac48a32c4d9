"""A check: a weighted sum of inputs set against a constant, as a policy of format 2 holds it."""

from fractions import Fraction
from typing import Literal, NamedTuple

from xcsgp.language.schema import Schema
from xcsgp.language.syntax import Comparison, Expression, Input, Number, number, operate

Terms = tuple[tuple[int, float], ...]
"""Each term's place in the schema, and its weight. The first weight is 1."""


class Check(NamedTuple):
    terms: Terms
    sign: Literal["<", "<=", ">", ">=", "=", "!="]
    value: float
    """A word counts as its place in the input's words."""

    def comparison(self, schema: Schema) -> Comparison:
        first = schema[self.terms[0][0]]
        if first.words:
            return first.is_(first.words[int(self.value)], self.sign)
        left: Expression = Input(first.name)
        for place, weight in self.terms[1:]:
            term: Expression = Input(schema[place].name)
            term = term if abs(weight) == 1 else operate("*", _number(abs(weight)), term)
            left = operate("+" if weight > 0 else "-", left, term)
        return Comparison(self.sign, left, _number(self.value))


def _number(value: float) -> Number:
    return number(Fraction(str(value)))

"""An ordered list of rules, in which the first that matches gives the answer."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from xcsgp.data.column import Column
from xcsgp.language import Condition, input_names, parse, parse_formula, to_text
from xcsgp.language.columns import Columns
from xcsgp.language.evaluator import Matcher
from xcsgp.language.functions import Floats, Reals
from xcsgp.language.syntax import Expression, Node, Not, Truth, all_of, any_of

_Printed = list[tuple[str, int | str | list[str]]]


@dataclass(frozen=True, slots=True)
class Controls:
    """What a rule ends in where actions are continuous: a formula for each action."""

    formulas: tuple[Expression, ...]


Head = int | Expression | Controls


class Rule(NamedTuple):
    condition: Condition
    head: Head
    """What the rule ends in: the number of a class or of an action, or else formulas."""

    @property
    def formulas(self) -> tuple[Expression, ...]:
        if isinstance(self.head, Controls):
            return self.head.formulas
        return (self.head,) if isinstance(self.head, Expression) else ()


class RuleList(tuple[Rule, ...]):
    """The last rule's condition is TRUE, so every row has an answer.

    Either all of its rules end in formulas, or none does.
    """

    @classmethod
    def closed(cls, rules: Iterable[Rule], otherwise: Head) -> Self:
        """Add a last rule for the rows that no other matches, unless it is there already."""
        rules, last = list(rules), Rule(Truth.TRUE, otherwise)
        return cls(rules if rules[-1:] == [last] else [*rules, last])

    @classmethod
    def numbered(cls, conditions: Iterable[Condition]) -> Self:
        """Make a list whose answers are not yet known. Each rule ends in its own place."""
        return cls(Rule(condition, place) for place, condition in enumerate(conditions))

    @classmethod
    def shortened(cls, rules: Iterable[Rule]) -> Self:
        """Leave out the rules just before the last that end as it does."""
        rules = list(rules)
        while len(rules) > 1 and rules[-2].head == rules[-1].head:
            del rules[-2]
        return cls(rules)

    @property
    def formulas(self) -> list[Expression]:
        return [formula for rule in self for formula in rule.formulas]

    @property
    def by_control(self) -> list["RuleList"]:
        """If the rules end in controls, a list of the same conditions for each action."""
        if not isinstance(self[-1].head, Controls):
            return []
        columns = zip(*(rule.formulas for rule in self), strict=True)
        return [RuleList(map(Rule, (rule.condition for rule in self), own)) for own in columns]

    @property
    def first_match(self) -> "RuleList":
        """The same answers, from rules whose conditions alone say which of them decides."""
        return self

    @property
    def texts(self) -> list[str]:
        """The conditions, as they are printed."""
        return [to_text(rule.condition) for rule in self]

    @property
    def trees(self) -> list[Node]:
        """Every condition and every formula."""
        return [*(rule.condition for rule in self), *self.formulas]

    @property
    def read(self) -> set[str]:
        """The names of the inputs that some condition or formula reads."""
        return {name for tree in self.trees for name in input_names(tree)}

    def used(self, inputs: Iterable[Column]) -> list[Column]:
        """Pick the inputs that some condition or formula reads."""
        names = self.read
        return [column for column in inputs if column.name in names]

    def deciding(self, columns: Columns, rows: int) -> NDArray[np.intp]:
        """Return the place of the first rule that matches each row."""
        return self.deciding_by(Matcher(columns, rows))

    def deciding_by(self, holds: Callable[[Condition], NDArray[np.bool_]]) -> NDArray[np.intp]:
        """Do as `deciding` does, for a caller that remembers which rows a condition matches."""
        places = np.full(len(holds(Truth.TRUE)), len(self) - 1, np.intp)
        for place in reversed(range(len(self) - 1)):
            places[holds(self[place].condition)] = place
        return places

    def predict(self, columns: Columns, rows: int) -> NDArray[Any]:
        """Return each row's head, or its formula's value: NaN if that reads a missing cell.

        Controls give a column for each action.
        """
        if lists := self.by_control:
            reals = Reals(columns, rows)
            return np.column_stack([each.values(reals) for each in lists])
        if self.formulas:
            return self.values(Reals(columns, rows))
        return self.heads_at(self.deciding(columns, rows))

    def values(self, reals: Reals) -> Floats:
        """Return the value of the formula of the first rule that matches each row."""
        places, values = self.deciding_by(reals.holds), np.empty(reals.size)
        for place, formula in enumerate(self.formulas):
            rows = places == place
            values[rows] = reals.at(rows).values(formula)
        return values

    def heads_at(self, places: NDArray[np.intp]) -> NDArray[np.int64]:
        """Return the class or the action of the rule at each of some places."""
        return np.array([rule.head for rule in self], np.int64)[places]

    def where(self, answer: int) -> Condition:
        """Return the condition under which the list gives an answer, if no cell is missing."""
        found: Condition = Truth(self[-1].head == answer)
        for is_it, stretch in groupby(reversed(self[:-1]), lambda rule: rule.head == answer):
            matching = any_of([rule.condition for rule in stretch][::-1])
            found = any_of([matching, found]) if is_it else all_of([Not(matching), found])
        return found

    @classmethod
    def __get_pydantic_core_schema__(cls, _: type, handler: GetCoreSchemaHandler) -> CoreSchema:
        """In a saved record a rule is a pair: its condition's text, and its printed head."""

        def printed(rules: RuleList) -> _Printed:
            return [(to_text(condition), _printed(head)) for condition, head in rules]

        def parsed(pairs: _Printed) -> RuleList:
            return cls(Rule(parse(condition), _parsed(head)) for condition, head in pairs)

        return core_schema.no_info_after_validator_function(
            parsed,
            handler(_Printed),
            serialization=core_schema.plain_serializer_function_ser_schema(printed),
        )


def _printed(head: Head) -> int | str | list[str]:
    if isinstance(head, Controls):
        return list(map(to_text, head.formulas))
    return head if not isinstance(head, Expression) else to_text(head)


def _parsed(head: int | str | list[str]) -> Head:
    if isinstance(head, list):
        return Controls(tuple(map(parse_formula, head)))
    return parse_formula(head) if isinstance(head, str) else head

"""A formula as a reader takes it: a sum of terms, perhaps inside `exp(...)` or a bound."""

from typing import NamedTuple, Self

from xcsgp.language import syntax, to_text
from xcsgp.language.printer import Printer
from xcsgp.language.sums import Addend, added, addends, size_of
from xcsgp.language.syntax import Arithmetic, Call, Expression, Number, operate

INDENT = " " * 4


class Terms(NamedTuple):
    addends: list[Addend]
    is_exponent: bool = False
    floor: Number | None = None
    ceiling: Number | None = None

    @classmethod
    def of(cls, formula: Expression) -> Self:
        match formula:
            case Call("exp", operand):
                return cls(addends(operand), is_exponent=True)
            case Arithmetic("min", (Call("exp", operand), Number() as ceiling)):
                return cls(addends(operand), is_exponent=True, ceiling=ceiling)
            case Arithmetic("max", (operand, Number() as floor)) if len(addends(operand)) > 1:
                return cls(addends(operand), floor=floor)
        return cls(addends(formula))

    def around(self, total: Expression) -> Expression:
        """Put another sum in the place of this one."""
        total = Call("exp", total) if self.is_exponent else total
        total = operate("max", total, self.floor) if self.floor else total
        return operate("min", total, self.ceiling) if self.ceiling else total

    @property
    def bound_text(self) -> str:
        if self.floor:
            return f", but no less than {to_text(self.floor)}"
        return f", but no more than {to_text(self.ceiling)}" if self.ceiling else ""

    @property
    def constant(self) -> float:
        return float(sum(coefficient for coefficient, factors in self.addends if not factors))

    @property
    def varying(self) -> dict[str, Expression]:
        """Each term but the constant, under the text of what its coefficient multiplies."""
        alike: dict[str, list[Addend]] = {}
        for term in (term for term in self.addends if term[1]):
            alike.setdefault(to_text(added([(1, term[1])])), []).append(term)
        return {text: added(terms) for text, terms in alike.items()}

    @property
    def size(self) -> int:
        factors = (factors for _, factors in self.addends)
        # Under a coefficient, no factor is taken for a function around a whole sum.
        return sum(size_of(term_of((2, each))) for each in factors) + bool(
            self.floor or self.ceiling
        )

    def lines(self) -> list[str]:
        """Print a term to a line. The first line goes after the `=`, and may be empty.

        >>> from xcsgp.language import parse_formula
        >>> Terms.of(parse_formula("max(3 - 2*a + [b > 1], 0)")).lines()
        ['max(', '    3', '    - 2*a', '    + [b > 1],', '    0)']
        """
        first, *others = self.addends
        texts = [_text(first)]
        texts += [f"{'-' if c < 0 else '+'} {_text((max(c, -c), f))}" for c, f in others]
        if self.floor is not None:
            start, texts = "max(", [*texts[:-1], f"{texts[-1]},", f"{to_text(self.floor)})"]
        elif self.ceiling is not None:
            start, texts = "min(exp(", [*texts, f"), {to_text(self.ceiling)})"]
        elif not others:
            return [f"exp({texts[0]})" if self.is_exponent else texts[0]]
        else:
            start, texts = ("exp(", [*texts, ")"]) if self.is_exponent else ("", texts)
        return [start, *(INDENT + text for text in texts)]


def term_of(addend: Addend) -> Expression:
    """Write one term. A coefficient of 0, which a person may have put there, stays in sight."""
    coefficient, factors = addend
    if coefficient or not factors:
        return added([addend])
    return operate("*", Number(0), added([(1, factors)]))


def _text(addend: Addend) -> str:
    return Printer().text(term_of(addend), syntax.SUM + 1)

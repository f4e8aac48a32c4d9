"""Programs as conditions and as sympy expressions."""

from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Any

from bbanalysis.programs.functions import FUNCTIONS, GUARD
from bbanalysis.programs.trees import Node, Reader
from xcsgp.errors import ConditionError
from xcsgp.language import syntax, to_text
from xcsgp.language.operators import OPERATORS
from xcsgp.language.parser import MAX_DEPTH, MAX_LENGTH
from xcsgp.language.polynomials import TooLarge
from xcsgp.language.syntax import OPPOSITE, Comparison, Condition, Not, all_of, any_of

LOGICAL = {*OPPOSITE, "AND", "OR", "NOT", "xor"}
CONDITION_HEADS = {*LOGICAL, *OPERATORS, "if", "^"}


class NoCondition(TooLarge):
    """A program holds what conditions do not have, such as a sine."""


def is_boolean(program: Node) -> bool | None:
    """Tell whether a program gives a truth or a number. A bare input may be either."""
    if program.head == "if" and program.operands:
        kinds = set(map(is_boolean, program.operands[1:]))
        return False if False in kinds else True if True in kinds else None
    if program.operands:
        return program.head in LOGICAL
    return None if isinstance(program.head, str) or program.head in (0, 1) else False


def truth_inputs(program: Node) -> set[str]:
    """Name the inputs that a Boolean program takes for truths."""
    if program.head in OPPOSITE or not program.operands:
        return set() if program.operands else program.inputs
    return set().union(*map(truth_inputs, program.operands))


def condition_text(program: Node) -> str:
    """Write a Boolean program as a condition. An input that stands for a truth is 1 if it holds.

    >>> condition_text(Reader().read("if_then_else(IN0, not_(IN1), gt(5, sub(1, X0)))"))
    'IN0 = 1 AND NOT(IN1 = 1) OR NOT(IN0 = 1) AND 5 > 1 - X0'
    """
    if _longest(program) > MAX_LENGTH or program.depth > MAX_DEPTH // 4:
        raise TooLarge("it is too large for a condition")
    return to_text(_condition(program))


def _longest(node: Node) -> int:
    """Bound the length of a program's condition, in which `if` and `xor` repeat operands."""
    if not node.operands:
        return len(node.text) + 4
    repeated = {"if": 1, "xor": 2}.get(node.head, 0)
    lengths = list(map(_longest, node.operands))
    return 10 + 10 * repeated + sum(lengths) + sum(lengths[:repeated])


def _condition(node: Node) -> Condition:
    if not node.operands:
        if isinstance(node.head, float):
            return syntax.Truth(bool(node.head))
        return Comparison("=", syntax.Input(node.head), syntax.Number(1))
    if node.head in OPPOSITE:
        return Comparison(node.head, *map(_arithmetic, node.operands))
    match node.head, *map(_condition, node.operands):
        case "NOT", a:
            return Not(a)
        case "AND" | "OR" as word, a, b:
            return syntax.Junction(word, (a, b))
        case "xor", a, b:
            return any_of([all_of([a, Not(b)]), all_of([Not(a), b])])
        case "if", a, b, c:
            return any_of([all_of([a, b]), all_of([Not(a), c])])
    raise NoCondition(f"a condition has no '{node.head}'")


def _arithmetic(node: Node) -> syntax.Expression:
    match node.head, *map(_arithmetic, node.operands):
        case (float(value),):
            return syntax.number(Fraction(repr(value)))
        case (_,):
            return syntax.Input(node.head)
        case "-", a:
            return syntax.Minus(a)
        case "^", a, syntax.Number(int(exponent)) if 0 <= exponent <= 9:
            return syntax.Power(a, exponent)
        case sign, *operands if sign in OPERATORS and len(operands) == OPERATORS[sign].arity:
            return syntax.operate(sign, *operands)
    raise NoCondition(f"a condition has no '{node.head}'")


def to_sympy(text: str) -> Any:
    """Turn a condition, a block, a ternary string or a program into a sympy object.

    >>> to_sympy("X0 != 3 AND 0.5*X1 > X0"), to_sympy("add(X0, mul(X1, X1))")
    (Ne(X0, 3) & (X1/2 > X0), X0 + X1**2)
    """
    from bbanalysis.canonical import symbolic

    try:
        return symbolic.to_sympy(text)
    except ConditionError:
        with suppress(ConditionError, TooLarge):
            if isinstance(text, str) and not is_boolean(Reader().read(text)):
                return program_to_sympy(text)
        raise


def program_to_sympy(text: str) -> Any:
    """Build a program node by node. `a/b` is sympy's own, which has no value where b is 0.

    >>> program_to_sympy("mul(X0, sin(0.5*X1))/mine(X2)")
    X0*sin(X1/2)/mine(X2)
    """
    import sympy

    def guarded(value: Any, operand: Any, otherwise: int) -> Any:
        return sympy.Piecewise(
            (value, abs(operand) > sympy.Rational(str(GUARD))), (otherwise, True)
        )

    def flag(holds: Any) -> Any:
        return sympy.Piecewise((1, holds), (0, True))

    def logical(join: Any) -> Any:
        return lambda *operands: flag(join(*[sympy.Ne(each, 0) for each in operands]))

    own = {
        **{s: lambda a, b, s=s: flag(sympy.Rel(a, b, "==" if s == "=" else s)) for s in OPPOSITE},
        **{word: logical(getattr(sympy, word.title())) for word in LOGICAL - {*OPPOSITE}},
        **{name: getattr(sympy, name.title()) for name in ("abs", "min", "max")},
        **{"+": sympy.Add, "*": sympy.Mul, "^": sympy.Pow, "%": sympy.Mod, "ceil": sympy.ceiling},
        "-": lambda a, b=None: -a if b is None else a - b,
        "/": lambda a, b: a / b,
        "log1p": lambda a: sympy.log(1 + a),
        "cbrt": lambda a: sympy.real_root(a, 3),
        "pdiv": lambda a, b: guarded(a / b, b, 1),
        "pinv": lambda a: guarded(1 / a, a, 0),
        "plog": lambda a: guarded(sympy.log(abs(a)), a, 0),
        "if": lambda a, b, c: sympy.Piecewise((b, sympy.Ne(a, 0)), (c, True)),
    }

    @cache
    def built(node: Node) -> Any:
        if isinstance(node.head, float):
            return sympy.Rational(*Fraction(repr(node.head)).as_integer_ratio())
        if not (operands := list(map(built, node.operands))):
            return sympy.Symbol(node.head)
        if (node.head, len(operands)) not in FUNCTIONS:
            return sympy.Function(node.head)(*operands)
        return (own.get(node.head) or getattr(sympy, node.head))(*operands)

    try:
        return built(Reader(rename=str).read(text))
    except TooLarge as limit:
        raise ConditionError(f"the program is too large: {limit}") from None

"""What a tool's own primitives mean, and programs in the names of DEAP's."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, reduce
from numbers import Real
from typing import Any

import numpy as np

from bbanalysis.programs.functions import FUNCTIONS, GPLEARN, USUAL
from bbanalysis.programs.translation import LOGICAL
from bbanalysis.programs.trees import OPERANDS, Node, Reader, input_name, values_of
from xcsgp.errors import InputError
from xcsgp.language.syntax import MIRRORED

# Protections differ at 0 and near it.
_TRIED = [-2.5, -0.75, -0.0005, 0.0, 0.0005, 0.002, 0.5, 1.0, 3.0]
_PROTECTED = "(b != 0)*(a/b)", "a/(b + (b = 0))", "log(abs(a) + (a = 0))"
_DIVISIONS = "a/b", "pdiv(a, b)", *_PROTECTED[:2]
_DEFAULT_NAMES = {"a + b": "add", "a - b": "sub", "a*b": "mul", "a/b": "protectedDiv", "-a": "neg"}
_DEFAULT_NAMES |= {"a AND b": "and_", "a OR b": "or_", "NOT(a)": "not_", "a^b": "pow"}
_DEFAULT_NAMES |= {"a > b": "gt", "a < b": "lt", "a >= b": "ge", "a <= b": "le", "a != b": "ne"}


def meanings_in(pset: Any) -> dict[str, str | None]:
    """Recognize each primitive by calling it on some numbers. None is one that we do not have."""
    primitives = [each for typed in pset.primitives.values() for each in typed]
    meanings = {p.name: meaning_of(pset.context.get(p.name), p.arity) for p in primitives}
    named = {name: value for name, value in pset.context.items() if isinstance(value, Real)}
    return meanings | {name: repr(float(value)) for name, value in named.items()}


def meaning_of(primitive: Callable[..., Any], arity: int) -> str | None:
    if not 0 < arity <= 3:
        return None
    for tried, is_logical in ((_TRIED, False), ([False, True], True)):
        grid = [each.ravel() for each in np.meshgrid(*[tried] * arity)]
        theirs = np.array([_called(primitive, row) for row in zip(*map(list, grid), strict=True)])
        columns = dict(zip(OPERANDS, np.array(grid, float), strict=False))
        known = np.isfinite(theirs)
        for meaning in _candidates(arity):
            if is_logical and meaning.head not in (*LOGICAL, "if"):
                continue
            with np.errstate(all="ignore"):
                ours = values_of(meaning, columns, {})
            if known.mean() > 0.2 and np.allclose(ours[known], theirs[known], 1e-9, 0):
                return meaning.text
    return None


def _called(primitive: Callable[..., Any], operands: tuple[Any, ...]) -> float:
    """Give NaN where a primitive has no value. It may be written for numbers, or for arrays."""
    for wrapped in ([x.item() for x in operands], [np.array([x]) for x in operands]):
        with suppress(Exception), np.errstate(all="ignore"):
            return float(np.asarray(primitive(*wrapped)).item())
    return np.nan


@cache
def _candidates(arity: int) -> list[Node]:
    """List the meanings. On truths alone `xor` is `!=`, so comparisons come last."""
    leaves = tuple(map(Node, OPERANDS[:arity]))
    own = [Node(name, leaves) for name, count in FUNCTIONS if count == arity]
    named = map(Reader().read, dict.fromkeys([*USUAL.values(), *GPLEARN.values(), *_PROTECTED]))
    found = own + [each for each in named if len(each.inputs) == arity]
    return sorted(found, key=lambda each: each.head in MIRRORED)


def to_deap(programs: Sequence[str], pset: Any = None) -> list[str]:
    """Write blocks or programs as `deap.gp.PrimitiveTree.from_string` reads them.

    Without a primitive set, the names are those of DEAP's examples.

    >>> to_deap(["X0^2*sin(X1)", "own_log(pdiv(1, X2))"])
    ['mul(mul(ARG0, ARG0), sin(ARG1))', 'log(protectedDiv(1, ARG2))']
    """
    names, inputs, reader = _DEFAULT_NAMES, {}, Reader()
    if pset is not None:
        names = {text: name for name, text in reversed(meanings_in(pset).items()) if text}
        inputs = {f"X{place}": name for place, name in enumerate(pset.arguments)}
        inputs |= {input_name(name): name for name in pset.arguments}

    def call(head: str, *operands: str) -> str:
        meaning = Node(head, tuple(map(Node, OPERANDS[: len(operands)]))).text
        # A block leaves out what a division does near 0, so any division will do.
        alike = _DIVISIONS * (meaning in _DIVISIONS)
        name = next((names[each] for each in [meaning, *alike] if each in names), None)
        head = head.removeprefix("own_")
        if name or (head.isidentifier() and (pset is None or head in pset.mapping)):
            return f"{name or head}({', '.join(operands)})"
        if meaning == "-a":
            return call("-", "0", *operands)
        if head in ("<", ">", "<=", ">=") and f"a {MIRRORED[head]} b" in names:
            return call(MIRRORED[head], *operands[::-1])
        raise InputError(f"the primitives have nothing for {meaning}, which a block needs")

    def written(node: Node) -> str:
        match node.head, *node.operands:
            case (float(),):
                return node.text
            case (_,):
                name = node.head
                numbered = f"ARG{name[1:]}" if name[0] == "X" and name[1:].isdigit() else name
                return str(inputs.get(name, numbered))
            case "^", base, Node(head=float(exponent)) if exponent in range(1, 101):
                return reduce(lambda a, b: call("*", a, b), [written(base)] * int(exponent))
            case "=", Node(operands=()) as truth, Node(head=0.0 | 1.0 as value) if (
                "a = b" not in names
            ):
                return written(truth) if value else call("NOT", written(truth))
            case "sqrt", Node(head="abs", operands=(operand,)) if "sqrt(abs(a))" in names:
                return f"{names['sqrt(abs(a))']}({written(operand)})"
        return call(node.head, *map(written, node.operands))

    # DEAP gives a lone number a type of its own, and then cannot mutate it.
    one = "1*1" if "a*b" in names else "1"
    return [written(reader.read(one if program == "1" else program)) for program in programs]

"""Read a program, in infix or in prefix text, and work out its values. No text is evaluated."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from bbanalysis.programs.functions import FUNCTIONS, USUAL, function_of
from xcsgp.errors import ConditionError
from xcsgp.language import syntax
from xcsgp.language.operators import BINDING, OPERATORS
from xcsgp.language.parser import MAX_DEPTH
from xcsgp.language.polynomials import TooLarge
from xcsgp.language.spelling import Form, Spelt, function, infix, name_text
from xcsgp.language.tokens import SIGNS

MAX_NODES = 5_000
_MEMO_NODES = 50_000
_LONG = 60  # characters, from which the text in a pair of brackets is remembered
OPERANDS = "a", "b", "c", "d", "e"
"""What the meaning of a primitive calls them."""

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NAME = r"[^\W\d][\w.]*|`(?:[^`]|``)+`"
# A negative number that is a whole operand is one node, as it is in the tools.
_TOKENS = re.compile(
    rf"[(),]|{_NAME}|{_NUMBER}|(?:(?<=[(,])|(?<=, ))-{_NUMBER}(?=[,)])|[<>=!]=|\*\*|&&|\|\||\S"
).findall
_IS_NUMBER, _IS_NAME = re.compile(f"-?{_NUMBER}").fullmatch, re.compile(_NAME).fullmatch
_NUMBERED = re.compile(r"(?:ARG|[xX]_?)([0-9]{1,9})").fullmatch
_CONSTANTS = {"pi": math.pi, "True": 1.0, "TRUE": 1.0, "False": 0.0, "FALSE": 0.0}
_CONSTANTS |= {"inf": math.inf, "nan": math.nan}
_PREFIXES = {"-": syntax.SIGN, "NOT": syntax.NOT}
_FORMS = {
    **{(sign, 2): infix(f" {sign} ", binding) for sign, binding in BINDING.items()},
    **{(sign, each.arity): each.form for sign, each in OPERATORS.items()},
    ("^", 2): Form("{0}^{1}", syntax.POWER, (syntax.ATOM, syntax.ATOM)),
    ("-", 1): Form("-{0}", syntax.SIGN, (syntax.POWER,)),
}
_BINARY = {"a + b", "a - b", "a*b", "a/b", "pdiv(a, b)"}  # which need no filling in


class Node:
    """A reader makes one for each different subtree, so they are compared by identity."""

    __slots__ = "depth", "head", "operands", "size", "spelt"

    def __init__(self, head: Any, operands: tuple["Node", ...] = ()) -> None:
        self.head, self.operands = head, operands
        """The head is a function's name or, without operands, an input's name or a float."""
        self.depth: int = 1 + max([each.depth for each in operands]) if operands else 0
        self.size: int = 1 + sum([each.size for each in operands])
        self.spelt: Spelt = spell(head, *[each.spelt for each in operands])

    @property
    def text(self) -> str:
        return self.spelt[0]

    def walk(self) -> Iterator["Node"]:
        """Yield each different subtree once."""
        pending, seen = [self], {self}
        for node in pending:  # which grows on the way
            yield node
            for each in node.operands:
                pending += [each] * (each not in seen)
                seen.add(each)

    @property
    def inputs(self) -> set[str]:
        return {n.head for n in self.walk() if not n.operands and isinstance(n.head, str)}


class Reader:
    """Reads programs, and notes the inputs and the primitives that it meets.

    `primitives` gives the meaning of some names, and None for one that must stay opaque.

    >>> Reader({"half": "a/2"}).read("gt(5, sub(half(ARG0), mul(-1.5, x1**2)))").text
    '5 > X0/2 - -1.5*X1^2'
    """

    def __init__(
        self, primitives: Mapping[str, str | None] = {}, rename: Callable[[str], str] | None = None
    ) -> None:
        self.primitives, self.rename = primitives, rename or input_name
        self.inputs: set[str] = set()
        self.met: dict[tuple[str, int], Node | None] = {}
        """The meaning of each function, by name and number of operands. None is opaque."""
        self._nodes: dict[Any, Node] = {}
        self._leaves: dict[str, Node] = {}
        """By token, and by the text of a long bracket or call."""

    def make_room(self) -> None:
        if len(self._nodes) > _MEMO_NODES:
            self._nodes, self._leaves = {}, {}

    def read(self, text: str) -> Node:
        """Raise TooLarge for a program that passes a limit, and ConditionError for a slip."""
        self.make_room()
        if len(text) > _LONG and (closing := _closing_brackets(text)):
            # The plain way names a fault, and measures a program that is near the limit.
            with suppress(ConditionError, TooLarge):
                tree = self._parsed(self._folded(text, 0, len(text), closing), text)
                if tree.size <= MAX_NODES // 2:
                    return tree
        check_size(_size(tokens := _TOKENS(text)))
        return self._parsed(tokens, text)

    def _folded(self, text: str, start: int, end: int, closing: dict[int, int]) -> list[str]:
        """Make one token of each long bracket, since offspring share most with their parents."""
        tokens, at = [], start
        while (first := text.find("(", at, end)) >= 0:
            if (at := closing[first] + 1) - first > _LONG:
                tokens += _TOKENS(text, start, first)
                is_call = tokens and _IS_NAME(tokens[-1]) and not _sign(tokens[-1])
                name = [tokens.pop()] if is_call else []
                if (whole := "".join([*name, text[first:at]])) not in self._leaves:
                    inner = self._folded(text, first + 1, at, closing)
                    self._leaves[whole] = self._parsed([*name, "(", *inner], text)
                tokens.append(whole)
                start = at
        return tokens + _TOKENS(text, start, end)

    def _parsed(self, tokens: list[str], text: str) -> Node:
        nodes: list[Node] = []
        pending: list[tuple[str, int, int]] = []  # head, binding and first operand; ( binds at 0
        wants_operand, called = True, ""

        known, leaves = self._nodes.get, self._leaves.get

        for token, after in pairwise([*tokens, "", ""]):
            if not wants_operand:
                sign, binding, closes = _infix(token)
                while pending and (bound := pending[-1][1]) >= closes:
                    head, _, first = pending.pop()
                    if head:
                        operands = tuple(nodes[first:])
                        nodes[first:] = [
                            known((head, operands, None)) or self.apply(head, *operands)
                        ]
                    if not bound:
                        break
                else:
                    bound = 1
                if not bound:  # a bracket has closed
                    continue
                if binding:
                    pending.append((sign, binding, len(nodes) - 1))
                elif not token and not pending:
                    return nodes[0]
                elif token != "," or not pending or not pending[-1][0]:
                    break
                wants_operand = True
            elif after != "(" and (leaf := leaves(token)):
                nodes.append(leaf)
                wants_operand = False
            elif token == "(" or token == "[":
                pending.append((called, 0, len(nodes)))
                called = ""
            elif after == "(" and _IS_NAME(token) and token != "NOT":
                called = token
            elif leaf := self._leaf(token):
                nodes.append(leaf)
                wants_operand = False
            elif (sign := _sign(token)) in _PREFIXES:
                pending.append((sign, _PREFIXES[sign], len(nodes)))
            else:
                break
        fault = f"{token!r} is out of place" if token else "it ends too soon"
        raise ConditionError(f"cannot read the program '{text:.80}': {fault}")

    def apply(self, name: str, *operands: Node) -> Node:
        """Apply a function, by the name that a tool has for it."""
        if node := self._nodes.get(key := (name, operands, None)):
            return node
        if (name, len(operands)) not in self.met:
            self.met[name, len(operands)] = self._meaning(name, len(operands))
        if (meaning := self.met[name, len(operands)]) and meaning.text in _BINARY:
            node = self._node(meaning.head, operands)
        elif meaning:
            node = self._filled(meaning, dict(zip(OPERANDS, operands, strict=False)))
        elif len(operands) > 2 and _loose(name) in ("add", "mul", "and", "or", "min", "max"):
            del self.met[name, len(operands)]
            node = reduce(lambda a, b: self.apply(name, a, b), operands)
        else:  # an opaque function must not pass for one of ours
            is_taken = _loose(name) in USUAL or (_loose(name), len(operands)) in FUNCTIONS
            plain = re.sub(r"\W", "_", name)
            node = self._node(
                "own_" * (is_taken or not _IS_NAME(plain) or bool(_sign(plain))) + plain, operands
            )
        self._nodes[key] = node
        return node

    def number(self, value: float) -> Node:
        if not math.isfinite(value):
            raise TooLarge(f"it holds the number {value}")
        return self._node(float(value) + 0.0)

    def input(self, name: str) -> Node:
        self.inputs.add(name := self.rename(name))
        return self._node(name)

    def _meaning(self, name: str, arity: int) -> Node | None:
        usual = None if (name, arity) in FUNCTIONS else USUAL.get(_loose(name))
        text = self.primitives.get(name, usual)
        if text is None and name not in self.primitives:
            own = next((each for each in (name, _loose(name)) if (each, arity) in FUNCTIONS), "")
            return Node(own, tuple(map(Node, OPERANDS[:arity]))) if own else None
        meaning = None if text is None else Reader().read(text)
        return meaning if meaning and meaning.inputs == set(OPERANDS[:arity]) else None

    def _filled(self, meaning: Node, operands: Mapping[str, Node]) -> Node:
        if not meaning.operands:
            return operands.get(meaning.head) or self.number(meaning.head)
        filled = tuple([self._filled(each, operands) for each in meaning.operands])
        if meaning.head == "-" and len(filled) == 1 and isinstance(filled[0].head, float):
            return self.number(-filled[0].head)
        return self._node(meaning.head, filled)

    def _node(self, head: Any, operands: tuple[Node, ...] = ()) -> Node:
        if not (node := self._nodes.get((head, operands))):
            node = Node(head, operands)
            check_size(node.size)  # a primitive's meaning may repeat an operand
            if node.depth > MAX_DEPTH:
                raise TooLarge(f"it is nested more than {MAX_DEPTH} deep")
            self._nodes[head, operands] = node
        return node

    def _leaf(self, token: str) -> Node | None:
        if _IS_NUMBER(token) or token in _CONSTANTS:
            leaf = self.number(_CONSTANTS[token] if token in _CONSTANTS else float(token))
        elif _IS_NUMBER(named := self.primitives.get(token) or ""):
            leaf = self.number(float(named))
        elif _IS_NAME(token) and _sign(token) not in (*BINDING, "NOT"):
            leaf = self.input(token[1:-1].replace("``", "`") if token[0] == "`" else token)
        else:
            return None
        return self._leaves.setdefault(token, leaf)


def input_name(name: str) -> str:
    """Give ARG0, x0 and X0 one name."""
    return f"X{int(found[1])}" if (found := _NUMBERED(name)) else name


def spell(head: str | float, *operands: Spelt) -> Spelt:
    if not isinstance(head, str):
        return repr(head).removesuffix(".0"), syntax.SIGN if head < 0 else syntax.ATOM
    if not operands:
        return f"`{head}`" if head in _CONSTANTS else name_text(head), syntax.ATOM
    return (_FORMS.get((head, len(operands))) or function(head, len(operands)))(*operands)


def inputs_in(text: str) -> set[str]:
    """Name a program's inputs, or none if it is too large to read."""
    with suppress(TooLarge):
        return Reader(rename=str).read(text).inputs
    return set()


def check_size(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise TooLarge(f"it has more than {MAX_NODES:,} nodes")


def size_of(text: str) -> int:
    """Count the inputs, numbers and functions of a program as it is written."""
    return _size(_TOKENS(text))


def values_of(node: Node, columns: Mapping[str, Any], memo: dict[Node, Any]) -> Any:
    """Work out a program in floats, on columns of inputs. Without an input it is one number."""
    if (values := memo.get(node)) is None:
        if node.operands:
            operands = [values_of(each, columns, memo) for each in node.operands]
            values = function_of(node.head, len(operands))(*operands)
        else:
            values = columns[node.head] if isinstance(node.head, str) else np.float64(node.head)
        memo[node] = values
    return values


def _closing_brackets(text: str) -> dict[int, int]:
    """Give the place of each `)` by that of its `(`, or nothing if the text is not that plain."""
    if not text.isascii() or "`" in text or "[" in text or "]" in text:
        return {}
    codes = np.frombuffer(text.encode(), np.uint8)
    places = np.flatnonzero((codes | 1) == ord(")"))
    closes = codes[places] & 1
    depths = np.cumsum(np.where(closes, -1, 1))
    if not len(places) or depths[-1] or depths.min() < 0 or depths.max() > MAX_DEPTH:
        return {}
    paired = places[np.argsort(depths + closes, kind="stable")].tolist()
    return dict(zip(paired[::2], paired[1::2], strict=True))


def _size(tokens: list[str]) -> int:
    return len(tokens) - sum(map(tokens.count, "(),[]"))


@lru_cache(maxsize=256)
def _sign(token: str) -> str:
    return SIGNS.get(token) or SIGNS.get(token.upper(), "")


@lru_cache(maxsize=256)
def _infix(token: str) -> tuple[str, int, int]:
    """Return the sign after an operand, its binding, and the weakest binding that it ends."""
    binding = BINDING.get(sign := _sign(token), 0)
    return sign, binding, 0 if token in (")", "]") else (binding or 1) + (sign == "^")


def _loose(name: str) -> str:
    return name.rpartition(".")[2].lower().replace("_", "")

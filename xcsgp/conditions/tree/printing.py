"""Print trees as `to_text` would, in compiled code. A run prints every tree that is born."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.genome import ROOT, Tree, end
from xcsgp.jit import entry_point, kernel
from xcsgp.language import syntax, to_text
from xcsgp.language.operators import BINDING, OPERATORS
from xcsgp.language.spelling import Form, function, infix, name_text
from xcsgp.language.vocabulary import Vocabulary
from xcsgp.rundir.lineage import END_OF_TEXT

SHORT = 8  # letters that are copied at once, however few of them a piece has
LONGEST_NUMBER = 42  # a sign, 19 digits, and the point and zeros of its places
OPENING, CLOSING, MINUS, POINT, ZERO = b"()-.0"
BEFORE, BETWEEN, AFTER = range(3)
FIRST_NAME = 3 * len(genome.SPELLINGS)

Bytes = NDArray[np.uint8]


class Spelling(NamedTuple):
    """The pieces of text: three around each symbol's operands; then each input, and its tests."""

    letters: Bytes
    starts: NDArray[np.int64]  # [piece]
    bindings: NDArray[np.int64]  # [symbol]: its own, and what its first and last operands need
    unfinished: NDArray[np.int64]  # [depth]: an operator, its operands to come, and its brackets
    longest: int  # that a node's text can be


def new_spelling(vocabulary: Vocabulary, max_nodes: int) -> Spelling:
    pieces, bindings = [], []
    for word in genome.SPELLINGS:
        form = _form(word or "NOT")  # a leaf's row is never read
        before, *between, after = re.split("{[01]}", form.template)
        pieces += [before, "".join(between), after]
        bindings.append([form.binding, form.needs[0], form.needs[-1]])
    for place, name in enumerate(vocabulary.names):
        pieces += [name_text(name), *(to_text(vocabulary.bit_test(place, bit)) for bit in (0, 1))]
    encoded = [piece.encode() for piece in pieces]
    return Spelling(
        np.frombuffer(b"".join(encoded) + bytes(SHORT), np.uint8).copy(),
        np.cumsum([0, *map(len, encoded)]),
        np.array(bindings),
        np.zeros((max_nodes, 3), np.int64),
        max(LONGEST_NUMBER, *map(len, encoded)) + len(" = 0"),
    )


def print_trees(spelling: Spelling, nodes: Tree, slots: NDArray[np.intp]) -> Bytes:
    """Print trees that are not a table's, each followed by END_OF_TEXT."""
    text = np.empty(spelling.longest * int(nodes["value"][slots, 0].sum()), np.uint8)
    return text[: _print_all(spelling, nodes, np.ascontiguousarray(slots), text)]


def _form(word: str) -> Form:
    if word in OPERATORS:
        return OPERATORS[word].form
    if word == "NOT":
        return function(word, 1)
    form = infix(f" {word} ", BINDING[word])
    is_junction = form.binding < syntax.COMPARISON
    return form._replace(needs=(form.binding + 1,) * 2) if is_junction else form


@entry_point
def _print_all(spelling: Spelling, nodes: Tree, slots: NDArray[np.intp], text: Bytes) -> int:
    at = 0
    for slot in slots:
        at = _put(text, _print_tree(spelling, nodes[slot], text, at), END_OF_TEXT)
    return at


@kernel
def _print_tree(spelling: Spelling, tree: Tree, text: Bytes, at: int) -> int:
    unfinished, depth, needed = spelling.unfinished, 0, syntax.OR
    for position in range(ROOT, end(tree)):
        node = tree[position]
        if genome.CONSTANT < node.symbol < genome.BIT:
            bracketed = spelling.bindings[node.symbol, 0] < needed
            if bracketed:
                at = _put(text, at, OPENING)
            at = _put_piece(spelling, 3 * node.symbol + BEFORE, text, at)
            unfinished[depth, 0], unfinished[depth, 1] = node.symbol, genome.arity(node.symbol)
            unfinished[depth, 2] = bracketed
            depth, needed = depth + 1, spelling.bindings[node.symbol, 1]
            continue
        if node.symbol == genome.INPUT:
            at = _put_piece(spelling, FIRST_NAME + 3 * node.value, text, at)
        elif node.symbol == genome.BIT:
            piece = FIRST_NAME + 3 * (node.value >> 1) + 1 + (node.value & 1)
            at = _put_piece(spelling, piece, text, at)
        else:
            at = _put_number(node.value, node.places, text, at)
        while depth:
            symbol = unfinished[depth - 1, 0]
            unfinished[depth - 1, 1] -= 1
            if unfinished[depth - 1, 1]:
                at = _put_piece(spelling, 3 * symbol + BETWEEN, text, at)
                needed = spelling.bindings[symbol, 2]
                break
            depth -= 1
            at = _put_piece(spelling, 3 * symbol + AFTER, text, at)
            if unfinished[depth, 2]:
                at = _put(text, at, CLOSING)
    return at


@kernel
def _put_number(count: int, places: int, text: Bytes, at: int) -> int:
    if places == 0 and 0 <= count <= 9:
        return _put(text, at, ZERO + count)
    if count < 0:
        at, count = _put(text, at, MINUS), -count
    while places > 0 and count % 10 == 0:
        count, places = count // 10, places - 1
    digits, rest = 1, count // 10
    while rest or digits <= places:
        digits, rest = digits + 1, rest // 10
    stop = at + digits + (places > 0)
    zeros = -places if count else 0
    for digit in range(digits):
        text[stop - 1 - digit - (0 < places <= digit)] = ZERO + count % 10
        count //= 10
    if places > 0:
        text[stop - 1 - places] = POINT
    for _ in range(zeros):
        stop = _put(text, stop, ZERO)
    return stop


@kernel
def _put_piece(spelling: Spelling, piece: int, text: Bytes, at: int) -> int:
    start, length = spelling.starts[piece], spelling.starts[piece + 1] - spelling.starts[piece]
    source, target = spelling.letters[start:], text[at:]
    for letter in range(SHORT):  # a loop of unknown length would be mispredicted
        target[letter] = source[letter]
    for letter in range(SHORT, length):
        target[letter] = source[letter]
    return at + length


@kernel
def _put(text: Bytes, at: int, letter: int) -> int:
    text[at] = letter
    return at + 1

"""Print trees as `to_text` would, in compiled code. A run prints every tree that is born."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.letters import Bytes, Pieces, new_pieces, put, put_number, put_piece
from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.genome import ROOT, Tree, end
from xcsgp.jit import entry_point, kernel
from xcsgp.language import syntax, to_text
from xcsgp.language.operators import BINDING, OPERATORS
from xcsgp.language.spelling import Form, function, infix, name_text
from xcsgp.language.vocabulary import Vocabulary
from xcsgp.rundir.lineage import END_OF_TEXT

OPENING, CLOSING = b"()"
BEFORE, BETWEEN, AFTER = range(3)
FIRST_NAME = 3 * len(genome.SPELLINGS)


class Spelling(NamedTuple):
    """The pieces of text: three around each symbol's operands; then each input, and its tests."""

    pieces: Pieces
    bindings: NDArray[np.int64]  # [symbol]: its own, and what its first and last operands need
    unfinished: NDArray[np.int64]  # [depth]: an operator, its operands to come, and its brackets


def new_spelling(vocabulary: Vocabulary, max_nodes: int) -> Spelling:
    pieces, bindings = [], []
    for word in genome.SPELLINGS:
        form = _form(word or "NOT")  # a leaf's row is never read
        before, *between, after = re.split("{[01]}", form.template)
        pieces += [before, "".join(between), after]
        bindings.append([form.binding, form.needs[0], form.needs[-1]])
    for place, name in enumerate(vocabulary.names):
        pieces += [name_text(name), *(to_text(vocabulary.bit_test(place, bit)) for bit in (0, 1))]
    return Spelling(new_pieces(pieces), np.array(bindings), np.zeros((max_nodes, 3), np.int64))


def print_trees(spelling: Spelling, nodes: Tree, slots: NDArray[np.intp]) -> Bytes:
    """Print trees that are not a table's, each followed by END_OF_TEXT."""
    text = np.empty(spelling.pieces.longest * int(nodes["value"][slots, 0].sum()), np.uint8)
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
        at = put(text, _print_tree(spelling, nodes[slot], text, at), END_OF_TEXT)
    return at


@kernel
def _print_tree(spelling: Spelling, tree: Tree, text: Bytes, at: int) -> int:
    unfinished, depth, needed = spelling.unfinished, 0, syntax.OR
    for position in range(ROOT, end(tree)):
        node = tree[position]
        if genome.CONSTANT < node.symbol < genome.BIT:
            bracketed = spelling.bindings[node.symbol, 0] < needed
            if bracketed:
                at = put(text, at, OPENING)
            at = put_piece(spelling.pieces, 3 * node.symbol + BEFORE, text, at)
            unfinished[depth, 0], unfinished[depth, 1] = node.symbol, genome.arity(node.symbol)
            unfinished[depth, 2] = bracketed
            depth, needed = depth + 1, spelling.bindings[node.symbol, 1]
            continue
        if node.symbol == genome.INPUT:
            at = put_piece(spelling.pieces, FIRST_NAME + 3 * node.value, text, at)
        elif node.symbol == genome.BIT:
            piece = FIRST_NAME + 3 * (node.value >> 1) + 1 + (node.value & 1)
            at = put_piece(spelling.pieces, piece, text, at)
        else:
            at = put_number(node.value, node.places, text, at)
        while depth:
            symbol = unfinished[depth - 1, 0]
            unfinished[depth - 1, 1] -= 1
            if unfinished[depth - 1, 1]:
                at = put_piece(spelling.pieces, 3 * symbol + BETWEEN, text, at)
                needed = spelling.bindings[symbol, 2]
                break
            depth -= 1
            at = put_piece(spelling.pieces, 3 * symbol + AFTER, text, at)
            if unfinished[depth, 2]:
                at = put(text, at, CLOSING)
    return at

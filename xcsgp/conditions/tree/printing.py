"""Print trees as `to_text` would, in compiled code. A run prints every tree that is born."""

import re
import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import ONE
from xcsgp.conditions.letters import Bytes, Pieces, new_pieces, put, put_many, put_number, put_piece
from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.genome import ROOT, Tree, end
from xcsgp.jit import entry_point, kernel
from xcsgp.jit.references import by_reference
from xcsgp.language import syntax, to_text
from xcsgp.language.operators import BINDING, OPERATORS
from xcsgp.language.schema import Schema
from xcsgp.language.spelling import Form, function, infix, name_text
from xcsgp.rundir.lineage import END_OF_TEXT

OPENING, CLOSING = b"()"
EMPTY = 0  # a piece
_FIELDS = "piece", "between", "closings", "binding", "first_needs", "last_needs", "arity"
SHAPE = np.dtype((np.record, [(name, np.int64) for name in _FIELDS]))


@by_reference
class TreeSpelling(NamedTuple):
    pieces: Pieces
    shapes: NDArray[np.void]  # [symbol]. A leaf has a piece for each value, from its `piece` on.
    # [depth]: an operand still to come: the binding that it needs, and the closing brackets and
    # the piece that follow it.
    pending: NDArray[np.int64]


def new_spelling(schema: Schema, max_nodes: int) -> TreeSpelling:
    names = schema.tree_inputs.names
    tests = (schema.bit_test(k, bit) for k in range(len(names)) for bit in (0, 1))
    leaves = {
        genome.INPUT: list(map(name_text, names)),
        genome.CONSTANT: list("0123456789"),
        genome.BIT: list(map(to_text, tests)),
    }
    pieces, shapes = [""], []
    for symbol, word in enumerate(genome.SPELLINGS):
        if not word:
            shapes.append((len(pieces), EMPTY, 0, sys.maxsize, 0, 0, 0))
            pieces += leaves.get(symbol, [])
            continue
        form = _form(word)
        before, *between, after = re.split("{[01]}", form.template)
        assert after in ("", ")")
        bindings = form.binding, form.needs[0], form.needs[-1]
        shapes.append((len(pieces), len(pieces) + 1, len(after), *bindings, len(between) + 1))
        pieces += [before, "".join(between)]
    pending = np.zeros((max_nodes + 1, 3), np.int64)
    return TreeSpelling(new_pieces(pieces), np.array(shapes, SHAPE), pending)


def print_trees(spelling: TreeSpelling, nodes: Tree, slots: NDArray[np.intp]) -> Bytes:
    """Print some slots' trees, each followed by END_OF_TEXT."""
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
def _print_all(spelling: TreeSpelling, nodes: Tree, slots: NDArray[np.intp], text: Bytes) -> int:
    at = 0
    for slot in slots:
        at = put(text, _print_tree(spelling, nodes[slot], text, at), END_OF_TEXT)
    return at


@kernel
def _print_tree(spelling: TreeSpelling, tree: Tree, text: Bytes, at: int) -> int:
    """Leaves and operators take the same steps, since a branch between them is mispredicted."""
    pending, depth = spelling.pending, 0
    pending[0, 0], pending[0, 1], pending[0, 2] = syntax.OR, 0, EMPTY
    for position in range(ROOT, end(tree)):
        node, top = tree[position], np.uint64(depth)
        shape, needed = spelling.shapes[np.uint32(node.symbol)], pending[top, 0]
        is_leaf, bracketed = int(shape.arity == 0), int(shape.binding < needed)
        at = put_many(OPENING, bracketed, text, at)
        if (node.symbol == genome.CONSTANT) & ((node.places != 0) | (node.value // 10 != 0)):
            at = put_number(node.value, node.places, text, at)
        else:
            at = put_piece(spelling.pieces, shape.piece + is_leaf * node.value, text, at)
        at = put_many(CLOSING, is_leaf * pending[top, 1], text, at)
        at = put_piece(spelling.pieces, is_leaf * pending[top, 2], text, at)
        pending[top, 0] = shape.last_needs
        pending[top, 1] += shape.closings + bracketed
        first = pending[top + ONE]
        first[0], first[1], first[2] = shape.first_needs, 0, shape.between
        depth += shape.arity - 1
    return at

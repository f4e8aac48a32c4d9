"""Cut the record of a table's columns down to what its rules need, so that it can be shared."""

from collections.abc import Iterable
from decimal import ROUND_UP, Context

from xcsgp.data.cells import folded, text_of
from xcsgp.data.column import Column
from xcsgp.language import input_names
from xcsgp.language.syntax import Comparison, Node, comparisons_in, words_of

_UPWARD = Context(prec=1, rounding=ROUND_UP)  # to one digit, so that an extreme is no cell's value


def used_by(trees: Iterable[Node], columns: list[Column]) -> list[Column]:
    names = {name for tree in trees for name in input_names(tree)}
    return [column for column in columns if column.name in names]


def with_named_values(columns: list[Column], trees: Iterable[Node]) -> list[Column]:
    """Return the columns without any value of a cell that no condition or formula names."""
    trees = set(trees)
    tests: dict[str, list[Comparison]] = {name: [] for each in trees for name in input_names(each)}
    for part in {part for tree in trees for part in comparisons_in(tree)}:
        for name in input_names(part):
            tests[name].append(part)
    return [
        _of_a_used_column(column, tests[column.name])
        if column.name in tests
        else Column(name=column.name, kind=column.kind)
        for column in columns
    ]


def _of_a_used_column(column: Column, tests: list[Comparison]) -> Column:
    # A test such as `size >= "medium"` means nothing without the scale that the user declared.
    if column.kind == "yes/no" or (column.ordered and {t.operator for t in tests} - {"=", "!="}):
        return column
    named = {word for test in tests for word in words_of(test.right)}
    # Format 1 could tell two spellings of a word apart, and so the other must stay another word.
    keys = {folded(text_of(word)) for word in named}
    largest = column.largest_percent and float(_UPWARD.create_decimal(repr(column.largest_percent)))
    kept = {
        "categories": [word for word in column.categories if word in named],
        "spellings": {k: w for k, w in column.spellings.items() if folded(text_of(w)) in keys},
        "ordered": False,
        "largest_percent": largest,
        "sentinels": () if column.usual is None else column.sentinels,
    }
    return column.model_copy(update=kept)

"""What a reader must know of a table's cells, to apply its rules by hand."""

from collections.abc import Sequence

from xcsgp.data.column import Column
from xcsgp.language import input_names, to_text
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import Category, Node, calculated_inputs, comparisons_in
from xcsgp.rules.named_values import used_by
from xcsgp.rules.printing import float_text

USUAL = "In a formula, a missing cell counts as: "
FILLED = "A missing number counts as: "


def notes_on_cells(
    tests: Sequence[Node], formulas: Sequence[Node], inputs: list[Column]
) -> list[str]:
    trees = [*tests, *formulas]
    columns, parts = used_by(trees, inputs), (p for tree in trees for p in comparisons_in(tree))
    compared = {name for part in parts for name in input_names(part)}
    calculated = {name for formula in formulas for name in calculated_inputs(formula)}
    filled = [
        f"{name_text(column.name)} = {float_text(column.missing)}"
        for column in columns
        if isinstance(column.missing, float)
    ]
    notes = [f"{FILLED}{', '.join(filled)}."] * bool(filled)
    notes += _on_formulas([c for c in columns if c.name in calculated and c.usual is not None])
    if any(column.missing is None and column.name in compared for column in columns):
        notes.append("A comparison with a missing cell does not hold, whichever way it points.")
    for column in columns:
        name = name_text(column.name)
        if column.missing and isinstance(column.missing, str):
            notes.append(f"A missing {name} counts as {to_text(Category(column.missing))}.")
        if column.missing_codes:
            notes.append(f"In {name}, {' or '.join(column.missing_codes)} is a missing cell.")
        if column.infinite:
            fate = "is missing to a formula" if formulas else "fails any calculation"
            notes.append(f"An infinite {name} is beyond every threshold, and {fate}.")
        if column.ordered:
            order = " < ".join(to_text(Category(word)) for word in column.categories)
            notes.append(f"The order of {name} is {order}.")
        if column.largest_percent is not None:
            notes.append(f"In {name}, 100% is {column.percent}.")
        if column.duration:
            notes.append(f"{name} is in seconds.")
        if column.zoned:
            notes.append(f"{name} is in UTC.")
    return notes


def _on_formulas(columns: list[Column]) -> list[str]:
    usual = [f"{name_text(c.name)} = {float_text(c.usual or 0)}" for c in columns]
    notes = [f"{USUAL}{', '.join(usual)}."] * bool(usual)
    if logged := [name_text(column.name) for column in columns if column.is_logged]:
        notes.append(f"So does 0 or less in {', '.join(logged)}, since it must be positive.")
    for column in columns:
        if codes := " or ".join(map(float_text, column.sentinels)):
            notes.append(f"So does {codes} in {name_text(column.name)}.")
    return notes

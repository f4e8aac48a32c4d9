"""What a reader must know of a table's cells, to apply its rules by hand."""

from xcsgp.data.column import Column
from xcsgp.language import input_names, to_text
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import Category, calculated_inputs, comparisons_in
from xcsgp.rules.printing import float_text
from xcsgp.rules.rule_list import RuleList

USUAL = "In a formula, a missing cell counts as: "


def notes_on_cells(rules: RuleList, inputs: list[Column]) -> list[str]:
    columns, parts = rules.used(inputs), (p for tree in rules.trees for p in comparisons_in(tree))
    compared = {name for part in parts for name in input_names(part)}
    calculated = {name for formula in rules.formulas for name in calculated_inputs(formula)}
    medians = [
        f"{name_text(column.name)} = {float_text(column.missing)}"
        for column in columns
        if isinstance(column.missing, float)
    ]
    notes = [f"A missing number counts as its column's median: {', '.join(medians)}."] * bool(
        medians
    )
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
            fate = "is missing to a formula" if rules.formulas else "fails any calculation"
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
        notes.append(f"So does 0 or less in {', '.join(logged)}, since it has no logarithm.")
    for column in columns:
        if codes := " or ".join(map(float_text, column.sentinels)):
            notes.append(f"So does {codes} in {name_text(column.name)}.")
    return notes

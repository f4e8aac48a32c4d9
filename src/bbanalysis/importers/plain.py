"""A plain CSV with `condition`, `action` and `numerosity`, and any other snapshot column."""

from collections import Counter
from typing import Any

from bbanalysis.importers.population import Attribute, Population, PopulationError
from bbanalysis.importers.sheets import Sheet
from xcsgp.errors import ConditionError
from xcsgp.language import input_names, is_ternary, parse, parse_ternary, to_text
from xcsgp.language.syntax import natural_order
from xcsgp.rundir import SNAPSHOT_COLUMNS


def read_plain(sheet: Sheet) -> Population:
    for key, times in Counter(sheet.keys).items():
        if times > 1 and key in SNAPSHOT_COLUMNS:
            raise PopulationError(f"{sheet.path} has {times} columns called '{key}'")
    texts = sheet.texts(sheet.place("condition"))
    columns: dict[str, list[Any]] = {"action": sheet.texts(sheet.place("action")), "condition": []}
    for name, kind in SNAPSHOT_COLUMNS.items():
        if (
            name not in columns
            and name in sheet.keys
            and any(row[sheet.place(name)] for row in sheet.rows)
        ):
            columns[name] = sheet.numbers(name, whole=kind is int)
    columns["numerosity"] = sheet.numbers("numerosity", whole=True)

    length = max((len(text) for text in texts if is_ternary(text)), default=0)
    all_ternary = all(map(is_ternary, texts))
    attributes = {f"X{position}": Attribute([0, 1]) for position in range(length)}
    for row, text in enumerate(texts):
        if is_ternary(text) and len(text) < length:
            hint = "; a spreadsheet may have dropped its leading zeros" * text.isdigit()
            raise sheet.error(row, f"'{text}' is shorter than the other strings, of {length}{hint}")
        if not all_ternary:
            try:
                condition = parse_ternary(text) if is_ternary(text) else parse(text)
            except ConditionError as error:
                raise sheet.error(row, error) from None
            for name in input_names(condition):
                attributes.setdefault(name, Attribute())
            text = to_text(condition)
        columns["condition"].append(text)
    ordered = {name: attributes[name] for name in sorted(attributes, key=natural_order)}
    return Population("a CSV file", columns, ordered)

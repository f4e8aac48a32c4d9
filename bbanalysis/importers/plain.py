"""A plain CSV with `condition`, `action` and `numerosity`, and any other snapshot column."""

from collections import Counter
from typing import Any

from bbanalysis.importers.population_file import Attribute, PopulationError, PopulationFile
from bbanalysis.importers.rule_table import ANCHOR, RuleTable
from xcsgp.errors import ConditionError
from xcsgp.language import input_names, is_ternary, parse, parse_ternary, to_text
from xcsgp.language.syntax import cell_test, natural_order, walk
from xcsgp.rundir import SNAPSHOT_COLUMNS


def read_plain(table: RuleTable) -> PopulationFile:
    for key, times in Counter(table.keys).items():
        if times > 1 and key in SNAPSHOT_COLUMNS:
            raise PopulationError(f"{table.path} has {times} columns called '{key}'")
    texts = table.texts(table.place("condition"))
    columns: dict[str, list[Any]] = {"action": table.texts(table.place("action")), "condition": []}
    given = [name for name in table.keys if name in SNAPSHOT_COLUMNS and name not in columns]
    columns |= table.numbers(n for n in given if n == ANCHOR or any(table.cells(table.place(n))))

    length = max((len(text) for text in texts if is_ternary(text)), default=0)
    all_ternary = all(map(is_ternary, texts))
    attributes = {f"X{position}": Attribute([0, 1]) for position in range(length)}
    for row, text in enumerate(texts):
        if is_ternary(text) and len(text) < length:
            hint = "; a spreadsheet may have dropped its leading zeros" * text.isdigit()
            raise table.error(row, f"'{text}' is shorter than the other strings, of {length}{hint}")
        if not all_ternary:
            try:
                condition = parse_ternary(text) if is_ternary(text) else parse(text)
            except ConditionError as error:
                cut = text.count("(") > text.count(")")
                hint = "\nA condition with a comma, as in min(a, b), must be in quotes." * cut
                raise table.error(row, f"{error}{hint}") from None
            if test := next(filter(cell_test, walk(condition)), None):
                raise table.error(
                    row, f"imported inputs are numbers, so {to_text(test)} is no test"
                )
            for name in input_names(condition):
                attributes.setdefault(name, Attribute())
            text = to_text(condition)
        columns["condition"].append(text)
    ordered = {name: attributes[name] for name in sorted(attributes, key=natural_order)}
    return PopulationFile("a CSV file", columns, ordered)

"""A plain CSV with `condition`, `action` and `numerosity`, and any other snapshot column."""

import re
from collections import Counter
from typing import Any

from bbanalysis.importers.inputs import lone_bounds
from bbanalysis.importers.placing import RUN_WORDS, STEP_WORDS
from bbanalysis.importers.population_file import (
    MAX_COUNT,
    PLAIN,
    PopulationError,
    PopulationFile,
    SeenInput,
)
from bbanalysis.importers.rule_table import ANCHOR, RuleTable
from xcsgp.errors import ConditionError
from xcsgp.language import input_names, is_ternary, parse_any, to_text
from xcsgp.language.syntax import cell_test, natural_order, walk
from xcsgp.rundir import SNAPSHOT_COLUMNS

_NUMBER_OF = r"(s|_?(id|no\.?|nr\.?|number|#))?"  # as in run_id


def read_plain(table: RuleTable) -> PopulationFile:
    for key, times in Counter(table.keys).items():
        if times > 1 and key in (*SNAPSHOT_COLUMNS, *RUN_WORDS, *STEP_WORDS):
            raise PopulationError(f"{table.path} has {times} columns called '{key}'")
    texts = table.texts(table.place("condition"))
    columns: dict[str, list[Any]] = {"action": table.texts(table.place("action")), "condition": []}
    given = [name for name in table.keys if name in SNAPSHOT_COLUMNS and name not in columns]
    columns |= table.numbers(n for n in given if n == ANCHOR or any(table.cells(table.place(n))))

    length = max((len(text) for text in texts if is_ternary(text)), default=0)
    all_ternary = all(map(is_ternary, texts))
    attributes = {f"X{position}": SeenInput([0, 1]) for position in range(length)}
    printed: dict[str, str] = {}  # a long file repeats its conditions
    for row, text in enumerate(texts):
        if is_ternary(text) and len(text) < length:
            hint = "; a spreadsheet may have dropped its leading zeros" * text.isdigit()
            raise table.error(row, f"'{text}' is shorter than the other strings, of {length}{hint}")
        if not all_ternary and text not in printed:
            try:
                condition = parse_any(text)
            except ConditionError as error:
                cut = text.count("(") > text.count(")")
                hint = "\nA condition with a comma, as in min(a, b), must be in quotes." * cut
                raise table.error(row, f"{error}{hint}") from None
            if test := next(filter(cell_test, walk(condition)), None):
                raise table.error(
                    row, f"imported inputs are numbers, so {to_text(test)} is no test"
                )
            for name in input_names(condition):
                attributes.setdefault(name, SeenInput())
            for name, bound in lone_bounds(condition):
                attributes[name].bounds.add(bound)
            printed[text] = to_text(condition)
        columns["condition"].append(printed.get(text, text))
    ordered = {name: attributes[name] for name in sorted(attributes, key=natural_order)}
    step_key = named_column(table, STEP_WORDS)
    run_key = named_column(table, (*RUN_WORDS, *["trial"] * bool(step_key)))
    runs = table.texts(table.place(run_key)) if run_key else []
    population = PopulationFile(
        PLAIN, columns, ordered, steps=read_steps(table, step_key), runs=runs
    )
    population.ignored = _ignored(table, {*SNAPSHOT_COLUMNS, step_key, run_key}, population)
    return population


def _ignored(table: RuleTable, used: set[str | None], population: PopulationFile) -> list[str]:
    """Name the other columns, but refuse one that seems to tell populations apart."""
    places = [place for place, key in enumerate(table.keys) if key not in used]
    columns = (
        population.columns["condition"],
        population.columns["action"],
        population.steps,
        population.runs,
    )
    rules = list(zip(*filter(None, columns), strict=True))
    for place in places:
        cells = table.cells(place)
        repeats = 1 < len(set(cells)) < len(cells) and len(set(rules)) <= 0.8 * len(rules)
        if repeats and len(set(zip(rules, cells, strict=True))) == len(rules):
            raise PopulationError(
                f"{table.path}: rules come again for each value of '{table.grid.names[place]}'; "
                "rename that column 'run' or 'step', or remove it"
            )
    return [table.grid.names[place] for place in places]


def named_column(table: RuleTable, words: tuple[str, ...]) -> str | None:
    """Find a column by any of its names, of which the first is the proper one."""
    found = [key for word in words for key in table.keys if re.fullmatch(word + _NUMBER_OF, key)]
    if len(found) > 1 and words[0] not in found:
        raise PopulationError(
            f"{table.path}: '{found[0]}' or '{found[1]}' could be the {words[0]}; "
            f"rename one '{words[0]}'"
        )
    return min(found, key=words[0].__ne__, default=None)


def read_steps(table: RuleTable, key: str | None) -> list[int]:
    steps = table.numbers([key], whole=True)[key] if key else []
    for row, step in enumerate(steps):
        if step % 1 or not 0 <= step <= MAX_COUNT:
            raise table.error(row, f"the step must be a whole number from 0 to 10^12, not {step:g}")
    return list(map(int, steps))

"""Rules as a SQL query on a table called `inputs`.

The rules come first. Below them, each column is read as the model records, whether the database
holds it as text, numbers, truth values or dates. So it works on what `DataFrame.to_sql` and a CSV
import make, if the columns have the names that `fit` printed. A word where a number or a date is
due gives an error, or a `prediction` of NULL.

The query cannot undo an importer's wrong guess. DuckDB may take `01/11/20` for the year 2001, and
DuckDB and pandas both take `20.500` for 20.5. Import such a file as text, with `all_varchar = true`
or `dtype=str`.

One query suits SQLite, DuckDB and PostgreSQL. `--dialect sqlite`, `duckdb` or `postgres` makes it
shorter, and is needed in two cases: dates with time zones, and in PostgreSQL, numbers like
`1.234,5`.

- arithmetic in floating point: two sides are equal if they differ by less than 1e-14 of their
  terms' size, so `a + b <= 0.3` holds for 0.1 and 0.2. No training row is that close without being
  a true tie. If a column has values like 0.30000000000000004, `fit` also keeps its constants off
  the round values. A new row could still be that close, and then counts as a tie.
- arithmetic with `--dialect postgres`: it is exact, in `NUMERIC`
- a run's integer inputs: they are `BIGINT`, and a comparison that reads no real input is exact
- division: it is multiplied out, with `x/0 = 1`
- `%`: it is corrected to the divisor's sign, with `x % 0 = x`. In floating point it uses `FLOOR`,
  which SQLite has from 3.35, and is right for whole numbers of up to 15 digits, and for others
  while the quotient is below 1e13.
- `min`, `max`, `[CONDITION]`: they become `CASE`
- `log`, `exp`, `sqrt`: they become `LN`, `EXP` and `SQRT`, which SQLite has from 3.35
- dates: the session's time zone makes no difference. A `TIMESTAMPTZ` is read in UTC, and so is text
  without a zone where the training column had zones. Without `--dialect`, text that is spelt just
  as the session prints a `TIMESTAMPTZ`, such as `2021-01-13 09:00:00-05`, is taken for one.
- whole numbers past 2^63: SQLite rounds them
- durations: the export is refused, since databases store them in various units; fit on seconds
"""

from collections import defaultdict
from collections.abc import Iterable

from xcsgp.data.column import Column
from xcsgp.data.table import Label
from xcsgp.language.syntax import (
    Arithmetic,
    Call,
    Expression,
    cell_test,
    count_nodes,
    walk,
    without_not,
    words_of,
)
from xcsgp.rules.exports.databases import database
from xcsgp.rules.exports.sql_cells import STAGES, CellReader, cell_reader, quoted
from xcsgp.rules.exports.sql_conditions import Sql
from xcsgp.rules.rule_list import RuleList
from xcsgp.rules.scores import LONG, SHARED, named_scores

Lines = list[str]  # one may hold line breaks of a user's word, which must not be indented


def write(
    rules: RuleList,
    answers: list[Label],
    inputs: list[Column],
    remarks: list[str],
    dialect: str | None,
) -> str:
    """The answer is the column `prediction`. Several continuous actions each add a name."""
    lists, notes, columns = rules.by_control or [rules], list(remarks), list[str]()
    names = [quoted(f"prediction_{name}") for name in answers] if lists[1:] else ["prediction"]
    for each, name in zip(lists, names, strict=True):
        answer, own = _answer(each, answers, inputs, dialect)
        columns += [*answer[:-1], f"{answer[-1]} AS {name}" + "," * (name != names[-1])]
        notes += own
    return "\n".join(
        [*(f"-- {note}" for note in notes), "SELECT *,", *_indented(columns), "FROM inputs;"]
    )


def _answer(
    rules: RuleList, answers: list[Label], inputs: list[Column], dialect: str | None
) -> tuple[Lines, list[str]]:
    """Return the expression that gives a row's answer, and any notes on it."""
    target, used, notes = database(dialect), rules.used(inputs), []
    sql, named = Sql(inputs, target.number_type), _named_words(rules)
    readers = [
        cell_reader(column, number, named[column.name], target)
        for number, column in enumerate(used, 1)
    ]
    values = [f"{r.value} AS {quoted(c.name)}" for r, c in zip(readers, used, strict=True)]
    sums = _sums(sql, rules, used)
    cases = [
        f"WHEN {sql.text(without_not(condition))} THEN {sql.head(head, answers)}"
        for condition, head in rules[:-1]
    ]
    if checks := [reader.unreadable for reader in readers if reader.unreadable]:
        flag = _unused("unreadable", used)
        values.append(f"({' OR '.join(checks)}) AS {flag}")
        cases.insert(0, f"WHEN {flag} THEN NULL")
        notes.append("A cell that is no number or date, where one is due, gives an error or NULL.")

    otherwise = sql.head(rules[-1].head, answers)
    answer = ["CASE", *_indented([*cases, f"ELSE {otherwise}"]), "END"] if cases else [otherwise]
    if used:
        cells = _select(values, _stages(readers))
        cells = _select(["*", *sums], _from(cells, "given")) if sums else cells
        answer = ["(", *_indented(["SELECT", *_indented(answer), *_from(cells, "cells")]), ")"]
    return answer, notes


def _sums(sql: Sql, rules: RuleList, used: list[Column]) -> list[str]:
    """Work out once each long sum that the rules of a table would otherwise spell many times."""
    if all(column.is_plain for column in used):
        return []
    scores = named_scores(rules, used, SHARED)
    parts = [part for each, name in scores.items() for part in sql.selected(each, name, False)]
    word = _unused("sum", used)
    for number, each in enumerate(dict.fromkeys(map(_enclosed, rules.formulas)), 1):
        if each not in rules.formulas and count_nodes(each) > LONG:
            parts += sql.selected(each, f"{word}{number}", True)
    return parts


def _enclosed(formula: Expression) -> Expression:
    match formula:
        case Call(_, operand) | Arithmetic("min" | "max", (operand, _)):
            return _enclosed(operand)
    return formula


def _unused(word: str, columns: list[Column]) -> str:
    return word + "_" * max(len(c.name) * c.name.lower().startswith(word) for c in columns)


def _named_words(rules: RuleList) -> dict[str, set[str]]:
    named = defaultdict[str, set[str]](set)
    for name, cell in filter(None, (cell_test(n) for tree in rules.trees for n in walk(tree))):
        named[name].update(words_of(cell))
    return named


def _stages(readers: list[CellReader]) -> Lines:
    """Nest the queries that lead from cells to their text. Return the outermost FROM."""
    source: Lines = []
    for stage in range(STAGES):
        if parts := [part for reader in readers for part in reader.stages[stage]]:
            source = _from(_select(["*"] * bool(source) + parts, source), f"step{stage + 1}")
    return source


def _select(parts: list[str], source: Lines) -> Lines:
    return ["SELECT", *_indented([*(f"{part}," for part in parts[:-1]), parts[-1]]), *source]


def _from(query: Lines, name: str) -> Lines:
    return ["FROM (", *_indented(query), f") AS {name}"]


def _indented(lines: Iterable[str]) -> Lines:
    return [f"  {line}" for line in lines]

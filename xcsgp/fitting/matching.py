"""Read a table for some written rules, and find their columns, categories and classes in it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from xcsgp.data.cells import folded, read_word
from xcsgp.data.column import Column
from xcsgp.data.grid import read_grid
from xcsgp.data.marks import is_number
from xcsgp.data.reader import Reading, read_table
from xcsgp.data.records import loose
from xcsgp.data.table import Label, Table, missing_in
from xcsgp.errors import TableError, did_you_mean
from xcsgp.language import Condition, input_names, matches, to_text
from xcsgp.language.syntax import (
    Categories,
    Category,
    Comparison,
    Input,
    Node,
    Number,
    calculated_inputs,
    cell_test,
    comparisons_in,
    rewritten,
    walk,
    words_of,
)
from xcsgp.plain_text import one_line
from xcsgp.rules import Rule, RuleList
from xcsgp.rules.odds import Odds
from xcsgp.rules.statements import Statement
from xcsgp.rules.written import Written, total

DOUBLING = 10  # points, for a scorecard that is to be refitted and does not say


class Matched(NamedTuple):
    rules: RuleList
    odds: Odds | None
    reading: Reading


def matched(written: Written, file: Path, options: dict[str, Any]) -> Matched:
    """`options` are those of `read_table`. They count for more than what the rules say."""
    reading = _read(written, file, options)
    written.is_of_numbers = not reading.table.classes
    finder = _Finder(written, reading.table, reading.notes)
    for at, tree in written.trees:
        finder.check(at, tree)
    rules, odds = finder.card() if written.scores else (finder.rule_list(), None)
    return Matched(rules, odds, replace(reading, table=finder.table))


def _read(written: Written, file: Path, given: dict[str, Any]) -> Reading:
    trees = [(at, written.spelt_out(tree)) for at, tree in written.trees]
    names = {name: at for at, tree in reversed(trees) for name in input_names(tree)}
    tests = filter(None, (cell_test(part) for _, tree in trees for part in comparisons_in(tree)))
    read = {loose(name) for name in [*names, given.get("label") or written.label or ""]}
    records = {name: record for name, record in written.records.items() if loose(name) in read}
    codes = [f"{name}={code}" for name in records for code in records[name].get("codes", ())]
    options: dict[str, Any] = given | {
        "label": given.get("label") or written.label,
        "regress": given.get("regress") or written.is_of_numbers,
        "keep": list(names),
        "category": [*given.get("category", ()), *(name for name, c in tests if words_of(c))],
        "order": {n: r["order"] for n, r in records.items() if "order" in r}
        | given.get("order", {}),
        "missing": [*given.get("missing", ()), *codes],
    }
    try:
        return read_table(file, **options)
    except TableError:
        grid = read_grid(file, given.get("header"), given.get("sheet"))
        if written.label is not None and not given.get("label"):
            names = {written.label: (written.scores or written.rules)[0].at} | names
        for name, at in names.items():
            with at.blamed(name):
                grid.place(name)
        raise


class _Finder:
    def __init__(self, written: Written, table: Table, notes: list[str]) -> None:
        self.written, self.table, self.notes = written, table, notes
        self._names = {loose(column.name): column.name for column in table.columns}
        self._names |= {one_line(column.name): column.name for column in table.columns}
        for name, (at, _) in written.sums.items():
            if name in table.source.names:
                raise at.error(f"{name} is a column of the table, so a sum needs another name")
        for name, record in written.records.items():
            if found := self._names.get(name) or self._names.get(loose(name)):
                self._follow(self._column(found), record)
            elif loose(name) not in map(loose, table.source.names):
                hint = did_you_mean(name, table.cells)
                self._note(record["at"], f"the table has no column '{name}'.{hint}", name)

    def check(self, at: Statement, tree: Node) -> None:
        """Refuse a tree that reads a column as what it is not."""
        tree = self.found(at, tree)
        if any(type(part) is Number and not -1e300 <= part.value <= 1e300 for part in walk(tree)):
            raise at.error("a number is beyond the limit of 1e300")
        sums = (Comparison("=", Input(name), Input(name)) for name in calculated_inputs(tree))
        none = self.table.take(np.arange(0)).exact
        for part in [*comparisons_in(tree), *(() if isinstance(tree, Condition) else sums)]:
            with at.blamed(next(iter(input_names(part)), "")):
                matches(part, none, 0)

    def found(self, at: Statement, tree: Node) -> Any:
        """Spell a tree's names and categories as the table does."""
        return rewritten(self.written.spelt_out(tree), partial(self._respelt, at))

    def rule_list(self) -> RuleList:
        rules = []
        for at, condition, answer, formula in self.written.rules:
            if self.table.classes:
                head = self._class(at, answer)
            elif formula is None:
                raise at.error(f"{self.table.label_name} is a number, and '{answer}' is a class")
            else:
                head = self.found(at, formula)
            rules.append(Rule(self.found(at, condition), head))
        return RuleList(rules)

    def card(self) -> tuple[RuleList, Odds]:
        written, scores = self.written, {}
        if not self.table.classes:
            raise written.scores[0].at.error(
                f"points tell classes apart, and {self.table.label_name} is a number"
            )
        for score in written.scores:
            if (place := self._class(score.at, score.answer)) in scores:
                raise score.at.error(f"the class '{score.answer}' comes twice")
            scores[place] = to_text(self.found(score.at, total(score)))
        first = self.rule_list()
        shifts = {self._class(at, answer): shift for at, answer, shift in written.shifts}
        for place, name in enumerate(self.table.classes):
            if place not in scores:
                raise written.scores[0].at.error(f"the scorecard leaves out the class '{name}'")
        odds = Odds(
            scores=[scores[place] for place in sorted(scores)],
            shifts=[shifts.get(place, 0) for place in sorted(scores)],
            doubling=written.doubling or DOUBLING,
            first_wins=written.first_wins,
        )
        return odds.rule_list(scores, first), odds

    def _respelt(self, at: Statement, node: Node) -> Node:
        if isinstance(node, Input):
            return Input(self._name(at, node.name))
        if (test := cell_test(node)) and (words := words_of(test[1])):
            assert isinstance(node, Comparison)
            texts = tuple(dict.fromkeys(self._word(at, test[0], word) for word in words))
            return node._replace(right=Categories(texts) if texts[1:] else Category(texts[0]))
        return node

    def _name(self, at: Statement, name: str) -> str:
        if found := self._names.get(name) or self._names.get(loose(name)):
            return found
        table = self.table
        reasons = {table.label_name: "it is the label"} | table.left_out
        why = next((why for other, why in reasons.items() if loose(other) == loose(name)), None)
        cause = f"the table has no column '{name}'.{did_you_mean(name, table.cells)}"
        raise at.error(f"no rule can read '{name}': {why}" if why else cause, at.line_of(name))

    def _word(self, at: Statement, name: str, word: str) -> str:
        column = self._column(name)
        known = {one_line(each): each for each in column.categories}
        found = known.get(word) or read_word(word, column.spellings)
        if found is None:
            raise at.error(f"for a blank cell, write {name} IS MISSING")
        if found in column.categories or column.ordered:
            return found
        if not (self.table.cells[name] == found).any():
            self._note(at, f"no row has the {name} '{word}'.{did_you_mean(word, known)}", word)
        spellings = column.spellings | {folded(found): found}
        self._change(column, categories=[*column.categories, found], spellings=spellings)
        return found

    def _class(self, at: Statement, answer: str) -> int:
        classes = self.table.classes
        names = [one_line(each) for each in classes]
        for key in (str, _key):
            if key(answer) in (keys := list(map(key, names))):
                return keys.index(key(answer))
        are_words = isinstance(classes[0], str)
        hint = did_you_mean(answer, names) or f" It has {', '.join(names[:10])}."
        cause = f"{self.table.label_name} has no class '{answer}'.{hint}"
        answers = (each.answer for each in self.written.scores or self.written.rules)
        is_whole = type(classes[0]) is int and answer.removeprefix("-").isdecimal()
        if not (are_words or is_whole) or not set(map(_key, answers)) & set(map(_key, names)):
            raise at.error(
                cause + " If the rules predict a number, give --regress." * is_number(answer)
            )
        # A small table may lack a rare class.
        self._note(at, cause, answer)
        new: Label = answer if are_words else int(answer)
        self.table = replace(self.table, classes=[*classes, new])
        return len(classes)

    def _follow(self, column: Column, record: dict[str, Any]) -> None:
        """Read a column as the sentences under the rules say."""
        percent = record.get("percent", column.percent)
        if column.largest_percent is not None and percent != column.percent:
            raise TableError(
                f"in {column.name} the rules count 100% as {percent}, "
                f"but this table counts it as {column.percent}"
            )
        keys = ["usual", "is_logged", "sentinels"] * column.holds_numbers
        fields = {key: record[key] for key in keys if key in record}
        stand_in, cells = record.get("missing"), self.table.cells[column.name]
        if isinstance(stand_in, float if column.holds_numbers else str) and column.kind != "date":
            fields["missing"], cells = stand_in, np.where(missing_in(cells), stand_in, cells)
        self.table = replace(self.table, cells=self.table.cells | {column.name: cells})
        self._change(column, **fields)

    def _column(self, name: str) -> Column:
        return next(column for column in self.table.columns if column.name == name)

    def _change(self, column: Column, **fields: Any) -> None:
        changed = column.model_copy(update=fields)
        self.table = self.table.with_inputs(
            [changed if c is column else c for c in self.table.columns]
        )

    def _note(self, at: Statement, text: str, word: str) -> None:
        self.notes.append(str(at.error(text, at.line_of(word))))


def _key(answer: str) -> str:
    """Letter case makes no other class, and nor does the .0 of a number."""
    return folded(answer.removesuffix(".0") if is_number(answer) else answer)

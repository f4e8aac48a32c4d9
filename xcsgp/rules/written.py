"""Read rules as they are printed, and as a person may have changed them.

Conditions and arithmetic are in the usual language. Indentation, blank lines and the case of
keywords count for nothing, and `#` starts a comment. A line goes on in the next if that starts with
an operator, `AND`, `OR` or `THEN`, or if it ends in one. Printed tables of figures are skipped, and
so are sentences, which end in a full stop. Any other line that is not understood is an error, which
names the line and the cause. A file has at most 1,000,000 characters.

A column or a category may be in any letter case. A category or a class that no row has gets a note,
since it may be a slip.

The first rule that matches gives the answer, and the last answers every other row.

    IF score > 30 AND smoker = "yes" THEN risk = "high"
    IF age > 70 THEN risk = "high"
    ELSE risk = "low"

    score = 0.5*age + bmi

A sum may have a name, as `score` has here. You can also edit the table that `rules` prints. Under
its heading a row needs only a number, an answer and a condition, with two spaces between them. The
rows count in the order of the lines.

One formula is `LABEL = ...`. With several, each starts with `IF ... THEN`, `ELSE IF ... THEN` or
`ELSE`.

    IF smoker = "yes" THEN charges = exp(8 + 0.6*log(bmi))
    ELSE charges = max(250*age - 2000, 0)

A formula must have a value on each of its rows, so write `log(max(x, 1))` where `x` may be 0. If
every answer is a plain number and the label has few values, the answers are classes, unless you
give `--regress`.

    POINTS FOR risk = "high"
         +3  if smoker = "yes"
       +0.1  times age
         -2  always
    IF POINTS > 4 THEN risk = "high"
    ELSE risk = "low"
    ODDS DOUBLE EVERY 2 POINTS

Rules on the columns may come before `IF POINTS`, as `IF age IS MISSING THEN risk = "high"` does.
They change the answer, but not the chances. With more classes each has its `POINTS FOR`, and `MOST
POINTS WIN, THE LAST ON A TIE` or `THE FIRST` takes the place of the two rules. The odds are even at
the threshold. To move the threshold and keep the chances, add the difference with `CHANCES LEAVE
OUT 1 POINTS OF risk = "high"`: that is for a threshold that has come down by 1.

These printed sentences are part of the model. Keep them, or the table decides. A column that the
table lacks gets a note.

- `In a formula, a missing cell counts as: age = 40, bmi = 27.`: the numbers that fill gaps
- `So does 0 or less in bmi, since it must be positive.` `So does -999 in age.`: which other cells
  are gaps to a formula
- `A missing number counts as: age = 40.`: the same for a scorecard, and for every comparison
- `In age, -1 or 999 is a missing cell.`: as `--missing` does, for the label too
- `The order of size is "small" < "large".`: as `--order` does
- `A missing region counts as "NA".`: the category of a blank cell
- `In rate, 100% is 1.`: a table that counts percentages otherwise is refused
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from xcsgp.errors import ConditionError
from xcsgp.language import Condition, input_names, parse, parse_formula
from xcsgp.language.sums import Addend, added, addends
from xcsgp.language.syntax import (
    MIRRORED,
    Arithmetic,
    Comparison,
    Expression,
    Indicator,
    Input,
    Node,
    Number,
    Truth,
    operands_of,
    operate,
    rewritten,
)
from xcsgp.language.tokens import NUMBER_FORM, WORD_FORM
from xcsgp.rules.notes import FILLED, USUAL
from xcsgp.rules.statements import CODE, NAME, Statement, statements_in
from xcsgp.rules.terms import term_of

_NUMBER = rf"(?:[-+\N{{MINUS SIGN}}]\s*)?{NUMBER_FORM}"
_HEAD = rf"(?:(?P<label>{NAME})\s*=)?(?P<head>.*)"
_FIGURE = r"(?:~?[<>]?[0-9.,]+%|[0-9]+/[0-9]+|-)"
_RULES = (
    rf"(?:ELSE\s+)?IF\b(?P<condition>{CODE}+?)\bTHEN\b(?=\s*{NAME}\s*=)\s*{_HEAD}",
    rf"(?:ELSE\s+)?IF\b(?P<condition>{CODE}+?)\bTHEN\b\s*{_HEAD}",
    rf"ELSE\b(?!\s*=)\s*{_HEAD}",
)
_EARNED = r"always|if\b(?P<condition>.*)|times\b(?P<factor>.*)"
_POINTS = rf"(?P<points>{_NUMBER})\s*(?:points?\s+)?(?:{_EARNED})"


class WrittenRule(NamedTuple):
    at: Statement
    condition: Condition
    answer: str
    """As a class would be called."""
    formula: Expression | None = None
    """None if the answer can only be a class."""


class Score(NamedTuple):
    """The points of one class of a scorecard."""

    at: Statement
    answer: str
    terms: list[tuple[Statement, Addend]]


@dataclass
class Written:
    """What a file says. Its names and classes are still only text."""

    file: str
    label: str | None = None
    rules: list[WrittenRule] = field(default_factory=list)
    """Of a scorecard, only those that come before its points decide."""
    sums: dict[str, tuple[Statement, Expression]] = field(default_factory=dict)
    """The sums that the rules call by name."""
    scores: list[Score] = field(default_factory=list)
    first_wins: bool = False
    doubling: float | None = None
    shifts: list[tuple[Statement, str, float]] = field(default_factory=list)
    is_of_numbers: bool = False
    records: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By column, the fields of its record that the sentences give, and the first one as `at`."""

    @property
    def trees(self) -> Iterator[tuple[Statement, Node]]:
        """Every tree that reads the table, with its place in the file."""
        for score in self.scores:
            yield from ((at, term_of(term)) for at, term in score.terms)
        yield from self.sums.values()
        for rule in self.rules:
            yield rule.at, rule.condition
            if self.is_of_numbers and rule.formula is not None:
                yield rule.at, rule.formula

    def spelt_out(self, tree: Node) -> Any:
        """Put each named sum in the place of its name."""
        sums = {Input(name): each for name, (_, each) in self.sums.items()}
        return rewritten(tree, lambda node: sums.get(node, node) if type(node) is Input else node)

    def name_label(self, at: Statement, text: str | None) -> None:
        if text is not None and self.label not in (None, _unquoted(text)):
            raise at.error(f"this predicts {text}, but an earlier line predicts {self.label}")
        self.label = self.label if text is None else _unquoted(text)


def read_rules(text: str, file: str) -> Written:
    """Read a list of classes or of formulas, or a scorecard.

    >>> from xcsgp.language import to_text
    >>> rules = read_rules('IF age > 50 THEN risk = "high"\\nELSE risk = "low"', "rules.txt")
    >>> rules.label, [(to_text(rule.condition), rule.answer) for rule in rules.rules]
    ('risk', [('age > 50', 'high'), ('TRUE', 'low')])
    """
    written, (statements, sentences) = Written(file), statements_in(text, file)
    bare: list[tuple[Statement, re.Match[str]]] = []
    for at in statements:
        if at.heading:
            written.rules.append(_row(at))
        elif found := at.match(rf"(?P<label>{NAME})\s*=(?P<head>.*)"):
            bare.append((at, found))
        elif found := next(filter(None, map(at.match, _RULES)), None):
            written.rules.append(_rule(at, found, written))
        else:
            _read_of_a_card(at, written)
    if bare and not written.rules and not written.scores:
        written.rules.append(_rule(*bare.pop(), written))
        written.is_of_numbers = written.rules[0].formula is not None
    _read_sums(bare, written)
    for sentence in sentences:
        _read_sentence(sentence, written)
    if written.scores:
        _check_card(written)
    else:
        _check_list(written)
    return written


def total(score: Score) -> Expression:
    """Add up a class's points. Those of 0 stay, since they may be there to be refitted."""
    return added((term for _, term in score.terms), with_zeros=True)


def _rule(at: Statement, found: re.Match[str], written: Written) -> WrittenRule:
    written.name_label(at, found["label"])
    condition = at.read(parse, found, "condition") if "condition" in found.groupdict() else None
    condition, head = condition or Truth.TRUE, found["head"].strip()
    if re.fullmatch(rf"{WORD_FORM}|True|False", head, re.IGNORECASE):
        return WrittenRule(at, condition, _unquoted(head))
    return WrittenRule(at, condition, head, at.read(_formula, found, "head"))


def _formula(text: str) -> Expression:
    """A sum starts with + if a person has taken its first term away."""
    match formula := parse_formula(re.sub(r"^(\s*(?:\w+\(\s*)*)\+", r"\1 ", text)):
        case Arithmetic("max" | "min" as name, (Number() as bound, inner)):
            return operate(name, inner, bound)  # as printed, so that a refit sees the terms
    return formula


def _row(at: Statement) -> WrittenRule:
    """Read a row of a list of classes. Its figures may be stale, or gone."""
    for gap in (r"(?:\s{2,}|\t)", r"\s+"):
        row = rf"[0-9]+\s+(?P<answer>\S.*?){gap}(?:{_FIGURE}{gap})*+(?P<condition>\S.*)"
        if found := at.match(row):
            return WrittenRule(at, at.read(_uncommented, found, "condition"), found["answer"])
    raise at.error("a row has a number, an answer and a condition, with two spaces between them")


def _uncommented(text: str) -> Condition:
    return parse(re.sub(rf"^({CODE}*?)#.*", r"\1", text))


def _read_of_a_card(at: Statement, written: Written) -> None:
    if found := at.match(rf"POINTS\s+FOR\s+{_HEAD}"):
        written.name_label(at, found["label"])
        written.scores.append(Score(at, _unquoted(found["head"].strip()), []))
    elif written.scores and (found := at.match(_POINTS)):
        written.scores[-1].terms.append((at, _points(at, found)))
    elif found := at.match(r"MOST\s+POINTS\s+WIN(,?\s+THE\s+(FIRST|LAST)\s+ON\s+A\s+TIE)?"):
        written.first_wins = (found[2] or "").upper() == "FIRST"
    elif found := at.match(rf"ODDS\s+DOUBLE\s+EVERY\s+(?P<points>{_NUMBER})\s+POINTS?"):
        written.doubling = _float(at, found, "points")
        if written.doubling <= 0:
            raise at.error("the points that double the odds must be above 0")
    elif found := at.match(rf"CHANCES\s+LEAVE\s+OUT\s+(?P<n>{_NUMBER})\s+POINTS?\s+OF\s+{_HEAD}"):
        written.shifts.append((at, _unquoted(found["head"].strip()), _float(at, found, "n")))
    else:
        form = _FORMS.get(at.text.split()[0].upper(), _FORMS["+"])
        unclosed = ", with every quote closed" * (not at.match(f"{CODE}*"))
        raise at.error(f"expected a line like {form}{unclosed}")


def _points(at: Statement, found: re.Match[str]) -> Addend:
    points = _number(at, found, "points")
    if found["condition"] is not None:
        tests = operands_of(at.read(parse, found, "condition"), "AND")
        return points, tuple(map(Indicator, tests))
    if found["factor"] is None:
        return points, ()
    at.read(lambda text: parse(f"{text} = 0"), found, "factor")  # which refuses log and the like
    return addends(operate("*", Number(points), at.read(parse_formula, found, "factor")))[0]


def _number(at: Statement, found: re.Match[str], group: str) -> int | Fraction:
    number = at.read(_formula, found, group)
    assert isinstance(number, Number)
    return number.value


def _float(at: Statement, found: re.Match[str], group: str) -> float:
    if not -1e300 <= (number := _number(at, found, group)) <= 1e300:
        raise at.error("a number is beyond the limit of 1e300")
    return float(number)


def _read_sums(bare: list[tuple[Statement, re.Match[str]]], written: Written) -> None:
    for at, found in bare:
        name = _unquoted(found["label"])
        if name == written.label:
            raise at.error(f"there are several rules for {name}, so each starts with IF or ELSE")
        if name in written.sums:
            raise at.error(f"{name} is given twice, first on line {written.sums[name][0].line}")
        at.read(lambda text: parse(f"{text.replace('+', '-')} = 0"), found, "head")
        written.sums[name] = at, at.read(_formula, found, "head")
    trees = [tree for rule in written.rules for tree in rule[1::2] if tree is not None]
    used = {name for tree in trees for name in input_names(tree)}
    for name, (at, _) in written.sums.items():
        if name not in used or written.scores:
            raise at.error(f"no rule reads the sum {name}; use it in one, or take the line away")


def _read_sentence(at: Statement, written: Written) -> None:
    """Note what a sentence says of a column's cells. Most say nothing that is not worked out."""

    def record(name: str) -> dict[str, Any]:
        return written.records.setdefault(_unquoted(name), {"at": at})

    for start, key in ((USUAL, "usual"), (FILLED, "missing")):
        pair, start = rf"({NAME})\s*=\s*(?P<number>{_NUMBER})", _loosely(start)
        if at.match(rf"{start}\s*(?:{NAME}\s*=\s*{_NUMBER}(?:,\s*|\.))+"):
            for each in re.finditer(pair, at.text):
                record(each[1])[key] = _float(at, each, "number")
                record(each[1]).setdefault("sentinels", ())
        elif at.match(f"{start}.*"):
            raise at.error("expected a number for each column, as in age = 40, dose = 2.5.")
    if found := at.match(r"So does 0 or less in (.+), since it must be positive\."):
        for name in re.findall(NAME, found[1]):
            record(name)["is_logged"] = True
    elif found := at.match(rf"So does ({_NUMBER}(?: or {_NUMBER})*) in ({NAME})\."):
        numbers = re.finditer(f"(?P<number>{_NUMBER})", found[1])
        record(found[2])["sentinels"] = tuple(_float(at, each, "number") for each in numbers)
    elif found := at.match(rf"A missing ({NAME}) counts as ({WORD_FORM})\."):
        record(found[1])["missing"] = _unquoted(found[2])
    elif found := at.match(rf"In ({NAME}), (.+) is a missing cell\."):
        record(found[1])["codes"] = found[2].split(" or ")
    elif found := at.match(rf"In ({NAME}), 100% is (1|100)\."):
        record(found[1])["percent"] = int(found[2])
    elif found := at.match(rf"The order of ({NAME}) is (.+)\."):
        record(found[1])["order"] = list(map(_unquoted, re.findall(WORD_FORM, found[2])))
    elif at.match(r"rule\s+coverage\b.*"):
        written.is_of_numbers = True


def _loosely(start: str) -> str:
    """Match the words that open a sentence, whatever has become of their commas and spaces."""
    return "".join(rf"{word}[,:]?\s*" for word in re.findall(r"[\w']+", start))


def _check_list(written: Written) -> None:
    if not (rules := written.rules):
        raise ConditionError(f"{written.file} holds no rule")
    for rule, after in pairwise(rules):
        if rule.condition is Truth.TRUE:
            raise after.at.error(f"no row gets here, since line {rule.at.line} answers them all")
    if rules[-1].condition is not Truth.TRUE:
        raise rules[-1].at.error("the last rule must answer every other row, with ELSE or TRUE")
    formulas = [rule.formula for rule in rules if rule.formula is not None]
    is_a_word = all(isinstance(each, Input | Number) for each in formulas)
    written.is_of_numbers |= not is_a_word


def _check_card(written: Written) -> None:
    """Of two classes, give the one without points its threshold for a score."""
    for score in written.scores:
        if not score.terms:
            raise score.at.error("no points follow; a class that gets none has the line 0 always")
    (first, *others), rules = written.scores, written.rules
    if others:
        for rule in rules:
            raise rule.at.error(
                "with points for several classes the most win, so no rule is needed"
            )
        return
    form = "one set of points is followed by IF POINTS > 4 THEN its class, and ELSE the other"
    if len(rules) < 2 or rules[-1].condition is not Truth.TRUE:
        raise (rules[-1].at if rules else first.at).error(form)
    written.rules, rules = rules[:-2], rules[-2:]
    for rule in written.rules:
        if "POINTS" in input_names(rule.condition):
            raise rule.at.error("only the last IF reads the POINTS, and earlier ones read columns")
    match rules[0].condition:
        case Comparison(sign, Input(name), Number() as bound):
            pass
        case Comparison(sign, Number() as bound, Input(name)):
            sign = MIRRORED[sign]
        case _:
            raise rules[0].at.error(form)
    own = int(sign[0] == "<")
    if name.upper() != "POINTS" or sign[0] not in "<>" or rules[own].answer != first.answer:
        raise rules[0].at.error(form)
    threshold = Score(rules[1 - own].at, rules[1 - own].answer, [(rules[0].at, (bound.value, ()))])
    written.scores.insert(1 - own, threshold)
    written.first_wins = "=" in sign


def _unquoted(text: str) -> str:
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in '"`'
    return text[1:-1].replace(text[0] * 2, text[0]) if is_quoted else text


_FORMS = {
    "IF": 'IF age > 50 THEN risk = "high"',
    "POINTS": 'POINTS FOR risk = "high"',
    "MOST": "MOST POINTS WIN, THE LAST ON A TIE",
    "ODDS": "ODDS DOUBLE EVERY 2 POINTS",
    "CHANCES": 'CHANCES LEAVE OUT 3 POINTS OF risk = "high"',
    "+": "+3 if age > 50, -0.5 times age, or +2 always",
}

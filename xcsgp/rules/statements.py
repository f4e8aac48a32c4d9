"""Cut a file of rules into its statements, and leave out the figures and sentences between them."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from xcsgp.errors import ConditionError, InputError
from xcsgp.language.tokens import NAME_FORM, WORD_FORM, ParseError, pointing
from xcsgp.plain_text import one_line

MAX_LENGTH = 1_000_000

NAME = f"(?:{NAME_FORM})"
CODE = r"""(?:`[^`]*`|"[^"]*"|[^`"])"""  # a character, or a whole name or word in its quotes

_ASSIGNMENT = re.compile(rf"{NAME}\s*=").match
_KEYWORDS = r"IF\b|ELSE\b|POINTS\s+FOR\b|MOST\s+POINTS\b|ODDS\s+DOUBLE\b|CHANCES\s+LEAVE\b"
_STARTS = re.compile(_KEYWORDS, re.IGNORECASE).match
_HAS_THEN = re.compile(rf"{CODE}*?(?<!, )\bTHEN\b", re.IGNORECASE).match
_COMMENT = re.compile(rf"^((?:`[^`]*`|{WORD_FORM}|[^#`\"])*+)#.*")
_HEADING = re.compile(r"rule\s+(answer|coverage)\b|points(\s+behind\b|\s+[-0-9])").match
_NO_STATEMENT = re.compile(r"Seed [0-9]+|#.*").fullmatch
_IS_OPEN = re.compile(r"([-+*/%^=<>(,\[]|\b(AND|OR|NOT|THEN|ELSE))$", re.IGNORECASE).search
_GOES_ON = re.compile(r"[-+\N{MINUS SIGN}*/),\]]|(AND|OR|THEN)\b", re.IGNORECASE).match
_POINTS = re.compile(r"[-+\N{MINUS SIGN}]?\s*[0-9.]").match
_NOT_READ = "A comment starts with #, and a sentence ends in a full stop."

T = TypeVar("T")


@dataclass
class Statement:
    """Some lines of a file, as they stand there."""

    file: str
    line: int
    text: str
    heading: str = ""
    """Of the table that it is a row of."""

    def match(self, pattern: str) -> re.Match[str] | None:
        return re.fullmatch(rf"\s*(?:{pattern})\s*", self.text, re.IGNORECASE | re.DOTALL)

    def read(self, parse: Callable[[str], T], found: re.Match[str], group: str) -> T:
        """Parse a part of the statement. An error points into the line that has the fault."""
        try:
            return parse(found[group])
        except ParseError as error:
            place = found.start(group) + error.place
            below, start = self.text.count("\n", 0, place), self.text.rfind("\n", 0, place) + 1
            shown = pointing(self.text.split("\n")[below], place - start, error.cause)
            raise self.error(shown, self.line + below) from None
        except ConditionError as error:
            raise self.error(str(error)) from None

    def line_of(self, word: str) -> int:
        """Return the first line that shows a name or a category."""
        found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", self.text)
        return self.line + self.text.count("\n", 0, found.start() if found else 0)

    def error(self, cause: str, line: int | None = None) -> ConditionError:
        return ConditionError(f"{self.file}, line {line or self.line}: {cause}")

    @contextmanager
    def blamed(self, word: str = "") -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.error(str(error), self.line_of(word)) from None


def statements_in(text: str, file: str) -> tuple[list[Statement], list[Statement]]:
    """Return the statements and the sentences. Indentation counts for nothing."""
    if len(text) > MAX_LENGTH:
        raise ConditionError(f"{file} has more than the limit of {MAX_LENGTH:,} characters")
    statements: list[Statement] = []
    sentences: list[Statement] = []
    heading, is_in_card = "", False
    last: Statement | None = None  # if it may go on
    lines = re.split("\r\n?|\n", text.replace("\N{NO-BREAK SPACE}", " "))  # as a page has them
    for number, whole in enumerate(lines, 1):
        is_a_row = heading.endswith("condition") and re.match(r"\s*[0-9]", whole)
        line = whole if is_a_row else _COMMENT.sub(r"\1", whole)  # a class may be called #1
        here, bare = Statement(file, number, line), line.strip()
        if not bare or _NO_STATEMENT(bare):
            heading *= heading.endswith("condition") or bool(whole.strip())
        elif _HEADING(bare):
            sentences.append(here)
            heading, last, is_in_card = bare, None, False
        elif is_a_row:
            statements.append(last := Statement(file, number, line, heading))
        elif is_in_card and _POINTS(bare):
            statements.append(last := here)
        elif last and (_GOES_ON(bare) or _IS_OPEN(last.text.rstrip())) and not _is_a_rule(bare):
            last.text += "\n" * (number - last.line - last.text.count("\n")) + line
        elif " " in bare and _is_a_sentence(whole.strip()):
            sentences.append(Statement(file, number, whole))
            last, is_in_card = None, False
        elif _STARTS(bare) or _ASSIGNMENT(bare):
            statements.append(last := here)
            is_in_card = bool(here.match(r"POINTS\s+FOR\b.*"))
        elif not heading or heading.endswith("condition"):
            hint = "; a further term starts with + or -" * bool(last and not is_in_card)
            hint += "; a line of points is like +3 if age > 50" * is_in_card
            raise here.error(f"'{one_line(bare):.60}' is no rule{hint}. {_NOT_READ}")
    return statements, sentences


def _is_a_rule(line: str) -> bool:
    return bool(re.match(r"(IF|ELSE)\s+[^-+*/=<>\s]", line, re.IGNORECASE))


def _is_a_sentence(line: str) -> bool:
    """A rule with a stray full stop must not pass for one."""
    is_marked = _ASSIGNMENT(line) or re.match(_KEYWORDS, line) or line[:4].lower() == "else"
    is_a_rule = is_marked or (_STARTS(line) and _HAS_THEN(line))
    return bool(re.fullmatch(rf"({NAME}[,:]?|[0-9,]+ of) .*\.", line)) and not is_a_rule

"""Split condition text into tokens, and point at a place in it."""

import re

from xcsgp.errors import ConditionError
from xcsgp.language.operators import BINDING
from xcsgp.language.syntax import KEYWORDS, PLAIN_WORD

NUMBER, NAME, WORD, END, STRAY = "number", "name", "word", "end", "stray"

NUMBER_FORM = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
NAME_FORM = rf"{PLAIN_WORD}|`(?:[^`]|``)+`"
WORD_FORM = '"(?:[^"]|"")*"'
_TOKEN = re.compile(rf"{NUMBER_FORM}|{NAME_FORM}|{WORD_FORM}|[<>=!]=|<>|\*\*|&&|\|\||\S")
_IS_NUMBER = re.compile(NUMBER_FORM).fullmatch
_IS_NAME = re.compile(NAME_FORM).fullmatch

SIGNS = {
    **{spelling: spelling for spelling in [*BINDING, *KEYWORDS, "(", ")", "[", "]", ","]},
    **{"==": "=", "<>": "!=", "**": "^", "&": "AND", "&&": "AND", "|": "OR", "||": "OR"},
    **{"~": "NOT", "≤": "<=", "≥": ">=", "≠": "!="},
    **{"\N{MINUS SIGN}": "-", "\N{MULTIPLICATION SIGN}": "*"},
}


def tokenize(text: str) -> tuple[list[str], list[str]]:
    """Return each token's kind and its spelling. An operator's kind is its printed form."""
    spellings = _TOKEN.findall(text)
    kinds = [SIGNS.get(spelling) or _kind(spelling) for spelling in spellings]
    return [*kinds, END], [*spellings, ""]


def _kind(spelling: str) -> str:
    if _IS_NUMBER(spelling):
        return NUMBER
    if spelling[0] == '"' and len(spelling) > 1:
        return WORD
    if spelling.upper() in KEYWORDS:
        return spelling.upper()
    return NAME if _IS_NAME(spelling) else STRAY


class ParseError(ConditionError):
    cause: str
    place: int  # in the text, in characters


def error_at(text: str, token: int, cause: str) -> ParseError:
    """Build an error that shows the text with a caret under one token."""
    starts = [found.start() for found in _TOKEN.finditer(text)] + [len(text.rstrip())]
    error = ParseError(pointing(text, starts[token], cause))
    error.cause, error.place = cause, starts[token]
    return error


def pointing(text: str, column: int, cause: str) -> str:
    first = max(0, column - 60)
    excerpt = "".join(c if c.isprintable() else " " for c in text[first : column + 30])
    return f"{cause} at column {column + 1}\n  {excerpt}\n  {' ' * (column - first)}^"

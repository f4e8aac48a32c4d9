"""The record of how a table was read. New rows and the exports follow it, and guess nothing."""

from collections.abc import Iterable
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from xcsgp.data.cells import ISO_DATE, digits_of, text_of
from xcsgp.language.schema import Attribute

Mark = Literal[".", ","]
Kind = Literal["integer", "decimal", "yes/no", "category", "date"]

MISSING_MARKS = (
    *("", "?", "-", ".", "na", "n/a", "#n/a", "nan", "null", "none"),
    *("<na>", "nat", "n.a.", "--", "\N{EN DASH}", "\N{EM DASH}"),
    *("#div/0!", "#value!", "#num!", "#ref!", "#name?"),
)
YES, NO = ("yes", "y", "true", "t", "1", "1.0"), ("no", "n", "false", "f", "0", "0.0")


def are_yes_no(words: Iterable[str]) -> bool:
    """Tell whether words are all yes and no, or all true and false, in full or by first letters."""
    lowered = set(map(str.lower, words))
    pairs = {"yes", "no", "y", "n"}, {"true", "false", "t", "f"}
    return bool(lowered) and any(lowered <= pair for pair in pairs)


def numbers_of_codes(codes: tuple[str, ...]) -> tuple[float, ...]:
    spelt = (digits_of(code, ".", False) or digits_of(code, ",", False) for code in codes)
    return tuple(float(digits) for digits in spelt if digits and "inf" not in digits)


def spellings_of_codes(codes: tuple[str, ...]) -> tuple[str, ...]:
    """List codes in lower case, also as they print once a program has made numbers or dates."""
    numbers = [spell(number) for number in numbers_of_codes(codes) for spell in (text_of, repr)]
    midnights = [f"{code} 00:00:00" for code in codes if ISO_DATE.fullmatch(code)]
    return tuple(dict.fromkeys([*map(str.lower, codes), *numbers, *midnights]))


class Column(BaseModel):
    """An input: its type, and what its cells mean. `xcsgp.rules.models` explains each field."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    name: str
    kind: Kind = "integer"
    missing_marks: tuple[str, ...] = MISSING_MARKS
    missing: float | str | None = None
    """What a missing cell counts as, unless it stays missing."""
    missing_codes: tuple[str, ...] = ()
    """What the user has declared to mean a missing cell, beside the usual marks."""

    # Yes/no and categories
    categories: list[str] = []
    ordered: bool = False
    spellings: dict[str, str] = {}
    """The category of each spelling, as `cells.folded` gives it."""

    # Numbers
    decimal: Mark = "."
    symbols: str = ""
    """What stood beside the digits: thousands marks, and signs of currency and percent."""
    percent: Literal[0, 1, 100] | None = 100
    """What 100% counts as, or 0 if that is not known. None is format 1's: 1 in a workbook alone."""
    largest_percent: float | None = None
    long: bool = False
    """Whether whole numbers have more digits than a float keeps."""
    single: bool = False
    """Whether they were 32-bit floats, which other programs may widen to 3.2000000477."""
    duration: bool = False
    infinite: bool = False
    """Whether some training cell was infinite."""
    sentinels: tuple[float, ...] = ()
    """Repeated values far outside the column's range, which no rule calculates with."""
    usual: float | None = None
    """The round number that a formula reads in place of a cell that it cannot calculate with."""
    is_logged: bool = False
    """Whether a formula takes the logarithm, and so cannot calculate with 0 or less."""
    span: tuple[float, float] | None = None
    """Round bounds on the training cells, if a formula reads them."""

    # Dates
    date_format: str | None = None
    zoned: bool = False

    @classmethod
    def plain(cls, name: str, kind: Kind = "integer") -> Self:
        """Describe an input that is no cell of a table: it comes as it is, and is never missing."""
        return cls(name=name, kind=kind, missing_marks=())

    @classmethod
    def of(cls, attribute: Attribute) -> Self:
        number: Kind = "decimal" if attribute.is_real else "integer"
        return cls.plain(attribute.name, "category" if attribute.words else number)

    @property
    def is_plain(self) -> bool:
        return not self.missing_marks

    @property
    def holds_numbers(self) -> bool:
        return self.kind in ("integer", "decimal")

    @property
    def holds_words(self) -> bool:
        return self.kind in ("yes/no", "category")

    @property
    def marks(self) -> tuple[str, ...]:
        """Every text, in lower case, that means a missing cell."""
        return self.missing_marks + spellings_of_codes(self.missing_codes)

    @property
    def reading(self) -> dict[str, Any]:
        """The arguments of the function in `cells` that reads this column."""
        marks = {"missing_marks": self.marks}
        if self.kind == "date":
            return self.model_dump(include={"date_format", "zoned"}) | marks
        if self.holds_words:
            return self.model_dump(include={"spellings", "missing"}) | marks
        return self.model_dump(include={"decimal", "percent", "long", "missing", "duration"}) | {
            "thousands": ".,".replace(self.decimal, "") in self.symbols,
            "missing_numbers": numbers_of_codes(self.missing_codes),
            **marks,
        }


class Source(BaseModel):
    """How the training table was laid out."""

    model_config = ConfigDict(frozen=True)

    names: list[str] = []
    """The names of all the table's columns, in order."""
    has_header: bool = True
    separator: str | None = None
    parameters: dict[str, Any] = {}
    """The estimator's parameters, if an estimator made the model."""

"""The record of how a table was read. New rows and the exports follow it, and guess nothing."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Mark = Literal[".", ","]

MISSING_MARKS = (
    *("", "?", "-", ".", "na", "n/a", "#n/a", "nan", "null", "none"),
    *("<na>", "nat", "n.a.", "--", "\N{EN DASH}", "\N{EM DASH}"),
)
YES, NO = ("yes", "y", "true", "t", "1", "1.0"), ("no", "n", "false", "f", "0", "0.0")


class Column(BaseModel):
    """An input: its type, and what its cells mean. docs/formats.md explains each field."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    name: str
    kind: Literal["integer", "decimal", "yes/no", "category", "date"] = "integer"
    missing_marks: tuple[str, ...] = MISSING_MARKS
    missing: float | str | None = None
    """What a missing cell counts as, unless it stays missing."""

    # Yes/no and categories
    categories: list[str] = []
    ordered: bool = False
    spellings: dict[str, str] = {}
    """The category of each spelling, as `cells.folded` gives it."""

    # Numbers
    decimal: Mark = "."
    symbols: str = ""
    """What stood beside the digits: thousands marks, and signs of currency and percent."""
    percent: Literal[1, 100] | None = 100
    """What 100% counts as. With None it is 100 in text and 1 in a workbook, as in format 1."""
    largest_percent: float | None = None
    long: bool = False
    """Whether whole numbers have more digits than a float keeps."""
    single: bool = False
    """Whether they were 32-bit floats, which other programs may widen to 3.2000000477."""
    duration: bool = False

    # Dates
    date_format: str | None = None
    zoned: bool = False

    @property
    def holds_numbers(self) -> bool:
        return self.kind in ("integer", "decimal")

    @property
    def holds_words(self) -> bool:
        return self.kind in ("yes/no", "category")

    @property
    def reading(self) -> dict[str, Any]:
        """The arguments of the function in `cells` that reads this column."""
        if self.kind == "date":
            return self.model_dump(include={"date_format", "zoned", "missing_marks"})
        if self.holds_words:
            return self.model_dump(include={"spellings", "missing_marks", "missing"})
        fields = {"decimal", "percent", "long", "missing_marks", "missing"}
        thousands = ".,".replace(self.decimal, "") in self.symbols
        return self.model_dump(include=fields) | {"thousands": thousands}


class Source(BaseModel):
    """How the training table was laid out."""

    model_config = ConfigDict(frozen=True)

    names: list[str] = []
    """Of all its columns, in order."""
    has_header: bool = True
    separator: str | None = None
    parameters: dict[str, Any] = {}
    """Of the estimator, if one made the model."""

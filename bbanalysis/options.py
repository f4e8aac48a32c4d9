"""The choices that an analysis offers."""

from dataclasses import dataclass
from typing import Literal, get_args

from xcsgp.errors import SettingsError, did_you_mean

Identity = Literal["meaning", "form"]
Grouping = Literal["payoff", "action"]
Format = Literal["svg", "png", "pdf"]


@dataclass(frozen=True)
class Options:
    identity: Identity = "meaning"
    """Two blocks are one if they match the same points, or, as in the paper, print the same."""
    group_by: Grouping = "payoff"
    """Count by action and predicted payoff, or, as in the paper, by action alone."""
    formats: tuple[Format, ...] = ("svg", "png")

    def __post_init__(self) -> None:
        checks = [("identity", self.identity, Identity), ("group_by", self.group_by, Grouping)]
        for name, value, kind in checks + [("a format", each, Format) for each in self.formats]:
            if value not in (choices := get_args(kind)):
                raise SettingsError(
                    f"{name} must be one of {', '.join(choices)}, not '{value}'."
                    + did_you_mean(str(value), choices)
                )

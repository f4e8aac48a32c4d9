"""stop.json: the mark of a run that ended before its last problem."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, PositiveInt

from xcsgp.rundir.atomic import write_atomically
from xcsgp.rundir.reader import read_versioned
from xcsgp.rundir.schema import FORMAT_VERSION, STOP_FILE


class Stop(BaseModel):
    model_config = ConfigDict(frozen=True)

    format_version: int = FORMAT_VERSION
    step: PositiveInt
    cause: Literal["solved", "time", "steps"]
    max_seconds: float = 0
    """The time that ran out."""
    total_steps: int = 0
    """The steps in an environment that ran out."""

    @classmethod
    def find(cls, folder: Path) -> Self | None:
        return read_versioned(folder / STOP_FILE, cls) if (folder / STOP_FILE).exists() else None

    def stands_with(self, patience: int, max_seconds: float, total_steps: int) -> bool:
        """Tell whether the run stays ended, now that it has these settings."""
        if self.cause == "solved":
            return patience > 0
        is_time = self.cause == "time"
        return max_seconds == self.max_seconds if is_time else total_steps == self.total_steps

    def save(self, folder: Path) -> None:
        write_atomically(folder / STOP_FILE, self.model_dump_json(indent=2) + "\n")

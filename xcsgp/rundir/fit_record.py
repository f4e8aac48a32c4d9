"""What a fit's folder keeps for its reports, beside the model."""

from pathlib import Path

from pydantic import BaseModel

from xcsgp.rundir.atomic import write_atomically
from xcsgp.rundir.reader import read_versioned
from xcsgp.rundir.schema import FIT_FILE, FORMAT_VERSION


class FitRecord(BaseModel):
    format_version: int = FORMAT_VERSION
    file: str | None
    """The name of the table's file."""
    problems: int
    """The length of the run that the held-out figure is for."""
    test_accuracy: float | None = None
    tested_on: str | None = None

    def save(self, folder: Path) -> None:
        write_atomically(folder / FIT_FILE, self.model_dump_json(indent=2) + "\n")

    @classmethod
    def find(cls, folder: Path) -> "FitRecord | None":
        return read_versioned(folder / FIT_FILE, cls) if (folder / FIT_FILE).exists() else None

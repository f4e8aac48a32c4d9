"""What a saved analysis is of. Asking that needs none of the code that opens one."""

import zlib
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel

from bbanalysis.counting.of_a_folder import problem_checksum
from bbanalysis.options import Options
from xcsgp.rundir import FORMAT_VERSION, Output, Run
from xcsgp.rundir.schema import seed_folder_name

FOLDER, CONTENTS = "saved", "analysis.json"


class Contents(BaseModel):
    format_version: int = FORMAT_VERSION
    options: Options
    folder: str
    """The runs' folder, from the analysis's."""
    runs: dict[int, str]
    """Each seed's folder, from the runs'."""
    checksums: dict[int, int] = {}
    """Of each seed's description, and of the snapshots that were counted."""


def births_path(out: Path, run: Run) -> Path:
    return out / FOLDER / f"{seed_folder_name(run.seed)}-births.npz"


def comparisons_path(out: Path, run: Run) -> Path:
    return out / FOLDER / f"{seed_folder_name(run.seed)}-comparisons.npz"


def is_current(out: Path, runs: list[Run], names: list[str]) -> bool:
    """Tell whether an analysis, with the usual options, is of these very snapshots.

    The files of those names must also be as it wrote them.
    """
    try:
        contents = Contents.model_validate_json((out / FOLDER / CONTENTS).read_bytes())
        return (
            (contents.options.identity, contents.options.group_by) == ("meaning", "payoff")
            and list(contents.checksums) == [run.seed for run in runs]
            and all(contents.checksums[run.seed] == checksum_of(run, run.steps()) for run in runs)
            and Output(out, "analysis").holds([*names, f"{FOLDER}/{CONTENTS}"])
        )
    except (OSError, ValueError):
        return False


def checksum_of(run: Run, steps: Iterable[int]) -> int:
    checksum = problem_checksum(run)
    for step in steps:
        checksum = zlib.crc32(b"%d" % step + run.snapshot_path(step).read_bytes(), checksum)
    return checksum

"""Run folders: what they hold, and how they are written and read. See docs/formats.md."""

from xcsgp.rundir.atomic import write_atomically
from xcsgp.rundir.outputs import Output
from xcsgp.rundir.reader import Run, find_runs
from xcsgp.rundir.schema import FORMAT_VERSION, METRIC_COLUMNS, SNAPSHOT_COLUMNS, RunInfo
from xcsgp.rundir.writer import RunWriter, claim_folder, output_folder

__all__ = [
    "FORMAT_VERSION",
    "METRIC_COLUMNS",
    "SNAPSHOT_COLUMNS",
    "Output",
    "Run",
    "RunInfo",
    "RunWriter",
    "claim_folder",
    "find_runs",
    "output_folder",
    "write_atomically",
]

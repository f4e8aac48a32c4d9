"""Find where a chosen block or part arose in each run of a folder."""

from pathlib import Path

from bbanalysis.choosing.jobs import workers_of
from bbanalysis.counting.of_a_folder import drop_splitter, runs_with_snapshots
from bbanalysis.following.ancestry import trace, traced_before
from bbanalysis.following.frequencies import wanted_in
from bbanalysis.output.chosen import Lineage
from bbanalysis.output.contents import births_path
from xcsgp.errors import InputError, RunFolderError
from xcsgp.interrupts import interruptible
from xcsgp.rundir import Run
from xcsgp.rundir.schema import LINEAGE_FILE


@interruptible()
def lineage(
    folder: Path | str,
    block: str | None = None,
    *,
    part: str | None = None,
    seed: int | None = None,
    generations: int = 3,
    out: Path | str | None = None,
    jobs: int | None = None,
) -> Lineage:
    """Find when a block, or a part, first arose in each run, by which operator, and from what."""
    blocks, parts = ([] if text is None else [text] for text in (block, part))
    if len(named := blocks + parts) != 1:
        raise InputError("name one block or one part, with --block or --part")
    if generations < 1:
        raise InputError(f"generations must be at least 1, not {generations}")
    runs = [run for run in runs_with_snapshots(folder) if seed in (None, run.seed)]
    if not runs:
        raise InputError(f"{folder} has no run with seed {seed}")
    recorded = [run for run in runs if (run.path / LINEAGE_FILE).exists()]
    if not recorded:
        raise RunFolderError(f"{folder} has no record of births: {_why_none(runs[0])}")
    workers, analysis = workers_of(jobs), Path(folder) / "analysis"
    if parts or not analysis.exists():
        workers.prepare(len(recorded), trace.__module__)
    several = list(wanted_in(recorded[0], blocks, parts)[0].several)
    known = [
        None
        if block is None
        else traced_before(births_path(analysis, run), run, block, generations)
        for run in recorded
    ]
    others = [run for run, each in zip(recorded, known, strict=True) if each is None]
    found = workers.map(trace, [(run, blocks, parts, generations) for run in others])
    traced = [each or next(found) for each in known]
    drop_splitter()
    result = Lineage(named[0], traced, generations, several, recorded[0].info, is_part=bool(parts))
    if out is not None and result.shown:
        result.save(out)
    return result


def _why_none(run: Run) -> str:
    if run.info.population == "programs":
        return "its programs came without their parents"
    if run.info.origin:
        return f"it was imported from {run.info.origin}"
    if "lineage" not in run.info.settings:
        return "the release that made it kept none"
    return (
        f"it has no {LINEAGE_FILE}"
        if run.info.settings["lineage"]
        else "its setting lineage is off"
    )

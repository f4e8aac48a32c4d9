"""A plan: every run that a command is to make. It is saved first, for `resume`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, field_validator

from xcsgp.errors import RunFolderError, SettingsError
from xcsgp.experiments.workers.pool import Workers
from xcsgp.problems.environments.registry import module_of
from xcsgp.rundir import FORMAT_VERSION, Run, claim_folder, find_runs, write_atomically
from xcsgp.rundir.archives import load_arrays
from xcsgp.rundir.locks import locked
from xcsgp.rundir.reader import read_versioned
from xcsgp.rundir.schema import CHECKPOINT_FILE, PLAN_FILE
from xcsgp.rundir.writer import saved_steps
from xcsgp.settings import Settings
from xcsgp.settings.model import refuse_unread

HERE = "."


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True)

    format_version: int = FORMAT_VERSION
    batches: dict[str, Settings]
    """The settings of each batch, by its subfolder; a lone batch is in the folder itself."""
    varied: list[str] = []
    """The settings that a sweep varies."""
    figures: list[int] = []
    """The figures that a reproduction draws."""
    baselines: list[str] = []
    """The targets on which the baselines are compared."""
    sequels: dict[str, dict[str, Any]] = {}
    """What follows the runs, with its options: a study has an `analysis`."""
    fit: dict[str, Any] = {}
    """The options of a fit."""

    @property
    def to_name_again(self) -> list[str]:
        """The problems and components that name a Python module, which `resume` must be given."""
        problems = (str(settings.problem) for settings in self.batches.values())
        own = [each.name for s in self.batches.values() for each in s.components.values()]
        return list(dict.fromkeys([*filter(module_of, problems), *own]))

    def save(self, folder: Path) -> None:
        write_atomically(folder / PLAN_FILE, self.model_dump_json(indent=1) + "\n")

    @classmethod
    def find(cls, folder: Path) -> Self:
        if (folder / PLAN_FILE).exists():
            return read_versioned(folder / PLAN_FILE, cls)
        for above in folder.resolve().parents[:2]:
            if (above / PLAN_FILE).exists() and folder.exists():
                raise RunFolderError(f"{folder} is a part of {above}; resume that")
        origin = find_runs(folder)[0].info.origin
        cause = f"it was imported from {origin}" if origin else f"it has no {PLAN_FILE}"
        raise RunFolderError(f"{folder} cannot be resumed: {cause}")

    def follow(self, folder: Path, workers: Workers) -> Path | None:
        """Do what follows the runs, and return its report."""
        report = None
        for sequel in entry_points(group="xcsgp.sequels"):
            if (options := self.sequels.get(sequel.name)) is not None:
                report = sequel.load()(folder, workers, **options)
        return report

    def extended(
        self, folder: Path, problems: int | None, max_seconds: float | None, total_steps: int | None
    ) -> Self:
        """Return the plan with new totals for its runs. One that is None stays as it is."""
        totals = {"problems": problems, "max_seconds": max_seconds, "total_steps": total_steps}
        changes = {name: total for name, total in totals.items() if total is not None}
        if not changes:
            return self
        if self.figures or set(changes) & set(self.varied):
            raise SettingsError(
                "these runs' lengths are part of the experiment, so they cannot be extended"
            )
        changed = {}
        refuse_unread(changes, list(self.batches.values()))
        for batch, each in self.batches.items():
            if problems is not None and problems < each.problems:
                _check_none_is_past(problems, folder / batch)
            if max_seconds and not each.max_seconds:
                raise SettingsError("these runs have no time limit, so none can be raised")
            if max_seconds and max_seconds < each.max_seconds:
                raise SettingsError(
                    "--max-seconds is the new total, "
                    f"and cannot be below the planned {each.max_seconds:g} seconds"
                )
            if total_steps and not 0 < each.total_steps <= total_steps:
                raise SettingsError(
                    "--total-steps is the new total, "
                    f"and cannot be below the planned {each.total_steps:,}"
                    if each.total_steps
                    else "these runs have no limit on their steps, so none can be raised"
                )
            # An environment's run that is asked for so many episodes must not end before them.
            lifted = {"total_steps": 0, "patience": 0} if problems and each.total_steps else {}
            changed[batch] = Settings.of(each.model_dump() | lifted | changes)
        return self.model_copy(update={"batches": changed})

    @field_validator("batches", mode="before")
    @classmethod
    def _name_a_table(cls, batches: Any) -> Any:
        """Before format 3, a fit's settings named no problem, and began an XCS's population."""
        match batches:
            case {".": {"target": None, "problem": None} as settings}:
                return {HERE: settings | {"problem": "table", "initial_population": "empty"}}
        return batches

    @field_validator("batches")
    @classmethod
    def _stay_inside(cls, batches: dict[str, Any]) -> dict[str, Any]:
        if any(name != HERE and (Path(name).name != name or name == "..") for name in batches):
            raise ValueError("each batch must name a subfolder")
        return batches


def _check_none_is_past(problems: int, batch: Path) -> None:
    """Refuse a total that would throw away some of what a batch's runs have recorded."""
    for path in sorted(batch.glob("seed-*")):
        steps = saved_steps(path)
        with suppress(RunFolderError):  # what is missing or damaged is made again
            steps += Run.open(path).metrics()["step"].tolist()
        with suppress(RunFolderError):
            steps.append(int(load_arrays(path / CHECKPOINT_FILE).get("problems", 0)))
        if problems < (reached := max(steps, default=0)):
            raise SettingsError(
                f"--problems is the new total, and cannot be below the {reached:,} "
                f"that {path} has reached"
            )


@contextmanager
def new_folder(out: Path | str | None, name: str) -> Iterator[Path]:
    """Claim a folder for a new plan, and hold it."""
    folder = claim_folder(out, name)
    with locked(folder):
        yield claim_folder(folder, name)  # again, now that no other command can be halfway in

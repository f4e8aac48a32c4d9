"""Keep an analysis beside its report, and open it again without computing anything."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from bbanalysis.explaining.coverage import CoverageMap
from bbanalysis.explaining.diagnosis import Diagnosis
from bbanalysis.output.analysis import Analysis, RunAnalysis
from bbanalysis.output.contents import CONTENTS, FOLDER, Contents, checksum_of
from xcsgp.errors import RunFolderError
from xcsgp.rules import RuleSet
from xcsgp.rules.saved_policy import PolicyFile, SavedPolicy
from xcsgp.rundir import Run, RunInfo
from xcsgp.rundir.reader import read_versioned
from xcsgp.rundir.schema import seed_folder_name
from xcsgp.rundir.score import Score
from xcsgp.rundir.writer import saved_steps
from xcsgp.tasks import few_rules_of

_FRAMES = "metrics", "blocks", "inclusions", "displacements", "coverage", "kept_whole", "lineage"
_PLAIN = "int64", "float64", "bool", "object"
_RULES: TypeAdapter[RuleSet | None] = TypeAdapter(RuleSet | None)


def save_contents(analysis: Analysis, drafts: Path) -> None:
    folder = analysis.folder.resolve()
    contents = Contents(
        options=analysis.options,
        folder=_relative(folder, analysis.out.resolve()),
        runs={run.seed: _relative(run.run.path, folder) for run in analysis.runs},
        checksums={run.seed: checksum_of(run.run, run.curves.index) for run in analysis.runs},
    )
    (drafts / FOLDER / CONTENTS).write_bytes(contents.model_dump_json(indent=1).encode())


def save_run(run: RunAnalysis, drafts: Path) -> None:
    rules, diagnosis, grid = run.rules, run.diagnosis, run.coverage_map
    saved = {name: _listed(getattr(run, name)) for name in _FRAMES} | {
        "info": run.run.info,
        "exhaustive": run.exhaustive,
        "score": run.score,
        "policy": run.policy and run.policy.file,
        "steps": run.curves.index.tolist(),
        "population": run.population.tolist(),
        "leaders": run.curves.columns.tolist(),
        "curves": run.curves.to_numpy().tolist(),
        "diagnosis": diagnosis and [*diagnosis[:2], _listed(diagnosis.mistakes)],
        "map": grid and [None if a is None else a.tolist() for a in (*grid.values, *grid[1:])],
        "rule_set": _RULES.dump_python(rules, mode="json"),
    }
    (drafts / FOLDER / f"{run.name}.json").write_bytes(to_json(saved))


def load(folder: Path | str) -> Analysis:
    """Open the analysis of a folder of runs, or the folder that `analyze` was given as `out`."""
    folder = Path(folder)
    out = next(
        (p for p in (folder, folder / "analysis") if (p / FOLDER / CONTENTS).is_file()), None
    )
    if out is None:
        raise RunFolderError(
            f"{folder} holds no saved analysis that can be opened; `bbanalysis analyze` makes one"
        )
    contents = read_versioned(out / FOLDER / CONTENTS, Contents)
    folder = Path(os.path.normpath(out.resolve() / contents.folder)) if out == folder else folder
    runs = []
    for seed, place in contents.runs.items():
        path = out / FOLDER / f"{seed_folder_name(seed)}.json"
        try:
            runs.append(_run(from_json(path.read_bytes()), (folder / place).resolve()))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise RunFolderError(f"damaged {path}: {error}; analyze the runs again") from None
    if any(max(saved_steps(run.run.path), default=0) > run.curves.index[-1] for run in runs):
        warnings.warn(f"the runs in {folder} have gone on since this analysis", stacklevel=2)
    return Analysis(folder, out, contents.options, runs)


def _run(saved: dict[str, Any], path: Path) -> RunAnalysis:
    info, steps = RunInfo.model_validate(saved["info"]), pd.Index(saved["steps"], name="step")
    run, diagnosis, grid = Run(path, info), saved["diagnosis"], saved["map"]
    if grid:
        across, up, since = (np.array(each, float) for each in grid[:3])
        grid = CoverageMap((across, up), since, grid[3] and np.array(grid[3]))
    return RunAnalysis(
        run=run,
        exhaustive=saved["exhaustive"],
        score=saved["score"] and Score(**saved["score"]),
        policy=saved.get("policy") and SavedPolicy.of(PolicyFile(**saved["policy"]), run),
        population=pd.Series(saved["population"], steps),
        curves=pd.DataFrame(np.array(saved["curves"], int), steps, pd.Index(saved["leaders"], int)),
        diagnosis=diagnosis and Diagnosis(diagnosis[0], diagnosis[1], _frame(diagnosis[2])),
        coverage_map=grid,
        rules=_rules(saved, run),
        **{name: _frame(saved[name]) for name in _FRAMES},
    )


def _rules(saved: dict[str, Any], run: Run) -> RuleSet | None:
    """Format 2 kept too little of the rules to print them, so those are found again."""
    if "rule_set" in saved:
        return _RULES.validate_python(saved["rule_set"])
    return few_rules_of(run) if saved["rules"] else None


def _listed(frame: pd.DataFrame | None) -> dict[str, Any] | None:
    if frame is None:
        return None
    columns = {
        name: [str(cells.dtype), cells.to_numpy(object, na_value=None).tolist()]
        for name, cells in frame.items()
    }
    return {"index": frame.index.tolist(), "columns": columns}


def _frame(listed: dict[str, Any] | None) -> Any:
    if listed is None:
        return None
    columns = {
        name: np.array(cells, kind) if kind in _PLAIN else pd.array(cells, kind)
        for name, (kind, cells) in listed["columns"].items()
    }
    return pd.DataFrame(columns, pd.Index(listed["index"], int), copy=False)


def _relative(path: Path, start: Path) -> str:
    same_drive = path.anchor == start.anchor
    return Path(os.path.relpath(path, start) if same_drive else path).as_posix()

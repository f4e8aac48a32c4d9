"""From a run folder to its analysis: count, agree on spellings, explain, draw and report."""

import gc
import hashlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import networkx as nx

from bbanalysis.counting.blocks import Splitter, brevity
from bbanalysis.counting.census import Census, take_census
from bbanalysis.explaining.explain import explain
from bbanalysis.options import Format, Grouping, Identity, Options
from bbanalysis.output.analysis import Analysis, RunAnalysis
from bbanalysis.output.drawings import Drawings, save_overview, save_run_figures
from bbanalysis.output.report import render_report
from bbanalysis.output.tables import join_parts, write_frequencies
from bbanalysis.spaces.of_a_run import space_of
from xcsgp.data.csv_writer import frame_text
from xcsgp.experiments.workers.pool import Workers
from xcsgp.interrupts import interruptible
from xcsgp.rundir import Output, Run, find_runs
from xcsgp.rundir.schema import ANSWERS_FILE, METRICS_FILE, PLAN_FILE, SNAPSHOT_FOLDER

_TABLES = ("recurrence", "displacements", "coverage", "mistakes", "kept_whole")
_SIGNATURE = b"(GECCO 2007). Made by xcsgp 0.1."
_FIXED_FILES = ("report.html", *(f"{name}.csv" for name in ("frequencies", "blocks", *_TABLES)))
_RUNS_FILES = (
    "containment/seed-*.graphml",
    "figures/seed-*-action-*",
    "figures/seed-*-containment.*",
)

_last_splitter: dict[str, Splitter] = {}


@interruptible()
def analyze(
    folder: Path | str,
    *,
    out: Path | str | None = None,
    identity: Identity = "meaning",
    group_by: Grouping = "payoff",
    formats: Sequence[Format] = ("svg", "png"),
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Analysis:
    """Analyze a folder's runs, and write tables, figures and a report to `out`.

    `out` defaults to the folder's `analysis`. `identity="form"` and `group_by="action"` are the
    paper's choices. With `formats=()` nothing is drawn, and the report has no pictures.
    """
    options = Options(identity, group_by, tuple(formats))
    runs, workers = _runs_with_snapshots(folder), Workers(jobs, scheduler)
    workers.prepare(len(runs), __name__)
    out = Path(folder) / "analysis" if out is None else Path(out)
    done = 0

    def each_run(function: Callable[..., Any], *columns: Sequence[Any]) -> list[Any]:
        nonlocal done
        arguments = [(options, scratch, *row) for row in zip(runs, *columns, strict=True)]
        results = []
        for result in workers.map(function, arguments):
            results.append(result)
            done += 1
            progress(done / (2 * len(runs) + 1))
        return results

    output = _output(out)
    output.check_free(_FIXED_FILES)
    with output.drafting() as drafts:
        workers.check_folder(out)
        scratch = drafts / "parts"
        scratch.mkdir()
        (drafts / "containment").mkdir()
        censuses = each_run(_count)
        _share_spellings(runs, censuses)
        explained = each_run(_explain, censuses, [drafts] * len(runs))
        for name in ("frequencies", "blocks"):
            join_parts([scratch / f"{run.seed}.{name}" for run in runs], drafts / f"{name}.csv")
        shutil.rmtree(scratch)

        analysis = Analysis(Path(folder), out, options, [result for result, _ in explained])
        for name in _TABLES:
            (drafts / f"{name}.csv").write_bytes(frame_text(getattr(analysis, name)).encode())
        drawings = save_overview(analysis, drafts / "figures", workers)
        for _, more in explained:
            drawings |= more
        (drafts / analysis.report.name).write_bytes(render_report(analysis, drawings).encode())
    progress(1)
    return analysis


def study(
    source: str = "lanzi2007",
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Analysis:
    """Run an experiment as `xcsgp.run` does, and analyze it."""
    from xcsgp.experiments.batch import run_batch

    workers, out = Workers(jobs, scheduler), settings.pop("out", None)
    batch = run_batch(
        source, settings, out, workers, settings.pop("progress", False), {"analysis": {}}
    )
    return analyze(batch.out, jobs=jobs, scheduler=scheduler)


def finish_study(folder: Path, workers: Workers, **options: Any) -> Path:
    """Write the report of a study whose runs `xcsgp resume` has finished."""
    return analyze(folder, **workers._asdict(), **vars(Options(**options))).report


def _output(out: Path) -> Output:
    """Find an earlier analysis's files. Those of release 0.1 are known by its report."""
    output, report = Output(out, "analysis"), out / "report.html"
    if not output.list_file.exists() and report.is_file() and _SIGNATURE in report.read_bytes():
        patterns = *_FIXED_FILES, *_RUNS_FILES, "figures/learning.*", "figures/coverage-map.*"
        output.adopt(path for pattern in patterns for path in out.glob(pattern))
        for leftover in out.glob(".parts-*"):
            shutil.rmtree(leftover)
    return output


def _runs_with_snapshots(folder: Path | str) -> list[Run]:
    """Open a folder's runs. While its plan is being carried out, some may have no snapshot yet."""
    runs = find_runs(folder)
    if (Path(folder) / PLAN_FILE).exists():
        runs = [run for run in runs if not _is_just_starting(run)] or runs
    for run in runs:
        run.steps()
    return [Run(run.path.resolve(), run.info) for run in runs]


def _is_just_starting(run: Run) -> bool:
    if any(run.path.glob(f"{SNAPSHOT_FOLDER}/[0-9]*")):
        return False
    first = run.info.settings["snapshot_every"] or run.info.settings["problems"]
    return not (run.path / METRICS_FILE).exists() or bool(run.metrics()["step"].max() <= first)


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Put off the collector until a job ends: rescanning the memos took a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_cycle_collection()
def _count(options: Options, scratch: Path, run: Run) -> Census:
    with (scratch / f"{run.seed}.holders").open("w") as holders:
        census = take_census(run, _splitter(run, options), options.group_by, holders)
    if not gc.get_freeze_count():
        # This moves the memos to the oldest generation, without the two scans on the way there.
        gc.freeze()
        gc.unfreeze()
    return census


def _share_spellings(runs: list[Run], censuses: list[Census]) -> None:
    """Give a block the shortest spelling that any run on the same domain found for it."""
    shortest: dict[Any, dict[str, str]] = {run.info.inputs: {} for run in runs}
    for run, census in zip(runs, censuses, strict=True):
        known = shortest[run.info.inputs]
        for key, text in census.spellings.items():
            known[key] = min(known.get(key, text), text, key=brevity)
    for run, census in zip(runs, censuses, strict=True):
        if census.spellings:
            known = shortest[run.info.inputs]
            census.series["block"] = [known[key] for key in census.series["key"].tolist()]


@_without_cycle_collection()
def _explain(
    options: Options, scratch: Path, run: Run, census: Census, out: Path
) -> tuple[RunAnalysis, Drawings]:
    _drop_splitter()
    result = RunAnalysis(**vars(explain(run, census, space_of(run))))
    with (
        (scratch / f"{run.seed}.holders").open() as holders,
        (scratch / f"{run.seed}.frequencies").open("w", encoding="utf-8", newline="") as file,
    ):
        write_frequencies(run.seed, census, holders, file)
    blocks = result.blocks.assign(seed=run.seed)[["seed", *result.blocks.columns]]
    (scratch / f"{run.seed}.blocks").write_bytes(frame_text(blocks).encode())
    nx.write_graphml_xml(result.containment, out / "containment" / f"{result.name}.graphml")
    return result, save_run_figures(result, out / "figures", options.formats)


def _drop_splitter() -> None:
    while _last_splitter:
        _last_splitter.popitem()[1].forget()


def _splitter(run: Run, options: Options) -> Splitter:
    """Keep one splitter in each process: the runs of a study share most of their atoms."""
    info = run.info
    problem = info.model_copy(update={"seed": 0, "settings": info.settings | {"seed": 0}})
    key = options.identity + str(run.path.parent) + problem.model_dump_json()
    if (answers := run.path / ANSWERS_FILE).exists():  # run.json does not tell two functions apart
        key += hashlib.sha256(answers.read_bytes()).hexdigest()
    if key not in _last_splitter:
        _drop_splitter()
        _last_splitter[key] = Splitter(space_of(run), options.identity)
    return _last_splitter[key]

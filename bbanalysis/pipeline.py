"""From a run folder to its analysis: count, agree on spellings, explain, draw and report."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import or_
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from bbanalysis.counting.of_a_folder import drop_splitter, runs_with_snapshots, splitter_of
from bbanalysis.counting.sharing import share_spellings
from bbanalysis.explaining.explain import Survey, compared, explain, survey
from bbanalysis.options import Format, Grouping, Identity, Options
from bbanalysis.output import saved
from bbanalysis.output.analysis import Analysis, RunAnalysis
from bbanalysis.output.contents import FOLDER, births_path, comparisons_path
from bbanalysis.output.drawings import Drawings, draw_run, drawn
from bbanalysis.output.figures.maps import draw_maps
from bbanalysis.output.figures.overview import draw_learning
from bbanalysis.output.figures.recurring import (
    SERIES,
    draw_recurring,
    mean_curves,
    recurring_blocks,
)
from bbanalysis.output.report import render_report
from bbanalysis.output.report.catalogue import catalogue
from bbanalysis.output.tables import join_parts, write_frequencies, write_graphml, write_table
from xcsgp.experiments.progress import progress_bar
from xcsgp.experiments.workers.collector import without_cycle_collection
from xcsgp.experiments.workers.pool import Workers
from xcsgp.interrupts import interruptible
from xcsgp.rundir import Output, Run

T = TypeVar("T")

_TABLES = ("recurrence", "displacements", "coverage", "mistakes", "kept_whole")
_FIXED_FILES = ("report.html", *(f"{name}.csv" for name in ("frequencies", "blocks", *_TABLES)))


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
    progress: bool = False,
) -> Analysis:
    """Analyze a folder's runs, and write tables, figures and a report to `out`.

    `out` defaults to the folder's `analysis`. `identity="form"` and `group_by="action"` are the
    paper's choices. With `formats=()` nothing is drawn, and the report has no pictures.
    """
    options = Options(identity, group_by, tuple(formats))
    runs, workers = runs_with_snapshots(folder), Workers(jobs, scheduler)
    workers.prepare(len(runs), __name__)
    out = Path(folder) / "analysis" if out is None else Path(out)

    def each_run(stage: int, function: Callable[..., T], *columns: Sequence[object]) -> list[T]:
        arguments = [(options, scratch, *row) for row in zip(runs, *columns, strict=True)]
        results = []
        for result, counter in zip(workers.map(function, arguments), counters, strict=True):
            results.append(result)
            counter(stage)
        return results

    output = Output(out, "analysis")
    output.check_free(_FIXED_FILES)
    with output.drafting() as drafts, progress_bar([2] * len(runs), progress) as counters:
        workers.check_folder(out)
        scratch = drafts / "parts"
        for each in (scratch, drafts / "containment", drafts / "rules", drafts / FOLDER):
            each.mkdir()
        surveys = each_run(1, partial(_survey, drafts))
        share_spellings(runs, [each.census for each in surveys])
        explained = each_run(2, partial(_explain, drafts, len(runs)), compared(surveys))
        results, drawings, catalogues = zip(*explained, strict=True)
        analysis = Analysis(Path(folder), out, options, list(results))
        if options.formats:
            drawings += _draw_overview(analysis, surveys, drafts / "figures", workers)

        for name in ("frequencies", "blocks"):
            join_parts([scratch / f"{run.seed}.{name}" for run in runs], drafts / f"{name}.csv")
        shutil.rmtree(scratch)
        for name in (*_TABLES, "parts", "lineage"):
            write_table(getattr(analysis, name), drafts / f"{name}.csv")
        if analysis.runs[0].task.holds_programs:
            write_table(analysis.generations, drafts / "generations.csv")
        saved.save_contents(analysis, drafts)
        page = render_report(analysis, reduce(or_, drawings), catalogues)
        (drafts / analysis.report.name).write_bytes(page.encode())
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

    out, progress = settings.pop("out", None), settings.pop("progress", False)
    batch = run_batch(source, settings, out, Workers(jobs, scheduler), progress, {"analysis": {}})
    return analyze(batch.out, jobs=jobs, scheduler=scheduler, progress=progress)


def finish_study(folder: Path, workers: Workers, /, **options: Any) -> Path:
    """Write the report of a study whose runs `xcsgp resume` has finished."""
    return analyze(folder, **workers._asdict(), **vars(Options.of_plan(options))).report


def _draw_overview(
    analysis: Analysis, surveys: list[Survey], folder: Path, workers: Workers
) -> tuple[Drawings, ...]:
    """Draw the figures of all the runs, in the workers, which have matplotlib loaded by now."""
    runs, recurring, counts = analysis.runs, recurring_blocks(analysis.recurrence), []
    for run, (census, *_) in zip(runs, surveys, strict=True):
        series = census.series.loc[census.series["block"].isin(recurring["block"]), SERIES]
        rows = census.counts.join(series, on="series", how="inner")
        counts.append(rows.assign(seed=run.seed, step=census.steps[rows["snapshot"]]))
    light = [replace(run, blocks=run.blocks[:0]) for run in runs]
    means = mean_curves(runs, recurring, pd.concat(counts))
    figures = {  # the slowest to draw comes first
        "coverage-map": partial(draw_maps, light),
        "learning": partial(draw_learning, light),
        "recurring": partial(draw_recurring, light, recurring, means),
    }
    tasks = [(draw, folder / name, analysis.options.formats) for name, draw in figures.items()]
    return tuple(workers._replace(jobs=workers.count(len(runs))).map(drawn, tasks))


@without_cycle_collection()
def _survey(out: Path, options: Options, scratch: Path, run: Run) -> Survey:
    with (scratch / f"{run.seed}.holders").open("w") as holders:
        splitter = splitter_of(run, options.identity)
        paths = births_path(out, run), comparisons_path(out, run)
        return survey(run, splitter, options.group_by, holders, *paths)


@without_cycle_collection()
def _explain(
    out: Path, runs: int, options: Options, scratch: Path, run: Run, surveyed: Survey
) -> tuple[RunAnalysis, Drawings, str]:
    drop_splitter()
    result = RunAnalysis(**vars(explain(run, surveyed)))
    with (
        (scratch / f"{run.seed}.holders").open() as holders,
        (scratch / f"{run.seed}.frequencies").open("w", encoding="utf-8", newline="") as file,
    ):
        write_frequencies(run.seed, surveyed.census, holders, file)
    blocks = result.blocks.assign(seed=run.seed)[["seed", *result.blocks.columns]]
    write_table(blocks, scratch / f"{run.seed}.blocks")
    write_graphml(result, out / "containment" / f"{result.name}.graphml")
    if result.rules:
        write_table(result.rules.table(), out / "rules" / f"{result.name}.csv")
    saved.save_run(result, out)
    _ = result.held_parts  # found here, so that the main process need not load sympy
    drawings = draw_run(result, out / "figures", options.formats) if options.formats else {}
    return result, drawings, catalogue(result, surveyed.census, runs)

"""The commands that follow a block of the user's choice."""

from pathlib import Path
from typing import Annotated

import typer

from xcsgp.cli import common
from xcsgp.errors import InputError
from xcsgp.experiments.workers.collector import without_cycle_collection

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder of runs.")]
FigureOption = Annotated[
    Path | None,
    typer.Option("--out", metavar="FILE", help="An .svg, .png or .pdf; by default in DIR/plots."),
]


@without_cycle_collection()
def plot(
    folder: Folder,
    more: Annotated[
        list[str] | None, typer.Argument(metavar="[CONDITION]...", help="More blocks.")
    ] = None,
    blocks: Annotated[
        list[str] | None,
        typer.Option("--block", metavar="CONDITION", help="A block, however it is spelt."),
    ] = None,
    parts: Annotated[
        list[str] | None,
        typer.Option(
            "--part", metavar="EXPRESSION", help="A comparison, or some arithmetic; _ is anything."
        ),
    ] = None,
    action: Annotated[str | None, typer.Option(metavar="A", help="Only this action.")] = None,
    each: Annotated[
        bool, typer.Option("--each", help="Draw each run, and not their mean.")
    ] = False,
    out: FigureOption = None,
    jobs: common.JobsOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Draw the frequency of some blocks, or of parts of blocks, over time."""
    from bbanalysis.choosing import plotting
    from bbanalysis.output.chosen import default_path, format_of
    from bbanalysis.output.plot_summary import plot_json, print_plot

    if unknown := [word for word in more or () if word.startswith("--")]:
        raise InputError(f"unknown option {unknown[0]}; see --help")
    if more and parts and not blocks:
        raise InputError(f"give --block or --part before '{more[0]}'")
    blocks, parts = [*(blocks or []), *(more or [])], parts or []
    out = out or default_path(folder, "plot", [*blocks, *parts], (len(blocks), action, each))
    format_of(out)
    result = plotting.plot(
        folder, blocks, parts=parts, action=action, each=each, out=out, jobs=jobs
    )
    if as_json:
        common.print_json(plot_json(result, out))
    else:
        print_plot(result, out)


@without_cycle_collection()
def lineage(
    folder: Folder,
    block: Annotated[
        str | None, typer.Option(metavar="CONDITION", help="A block, however it is spelt.")
    ] = None,
    part: Annotated[
        str | None,
        typer.Option(metavar="EXPRESSION", help="A comparison, or some arithmetic; _ is anything."),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="S", help="Only this run.")] = None,
    generations: Annotated[int, typer.Option(metavar="G", help="Of ancestors to show.")] = 3,
    out: FigureOption = None,
    jobs: common.JobsOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Show when a block or a part first arose, by which operator, and from which blocks."""
    from bbanalysis.choosing import tracing
    from bbanalysis.output.chosen import default_path, format_of
    from bbanalysis.output.lineage_summary import lineage_json, print_lineage

    out = out or default_path(folder, "lineage", [block or f"part {part}"], (seed, generations))
    format_of(out)
    result = tracing.lineage(
        folder, block, part=part, seed=seed, generations=generations, out=out, jobs=jobs
    )
    figure = out if result.shown else None
    if as_json:
        common.print_json(lineage_json(result, figure))
    else:
        print_lineage(result, figure)

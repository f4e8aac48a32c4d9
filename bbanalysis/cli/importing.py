"""The command that imports other tools' populations."""

from pathlib import Path
from typing import Annotated, Any, cast

import typer

from xcsgp.cli import common
from xcsgp.errors import InputError


def import_(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Snapshots, or a table of many.")
    ],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The new run folder.")],
    domain: common.DomainOption = None,
    steps: Annotated[
        str | None,
        typer.Option("--steps", metavar="S1,S2,...", help="By default read from the file names."),
    ] = None,
    runs: Annotated[
        str | None,
        typer.Option(
            "--runs", metavar="R1,R2,...", help="Each file's run; by default by its name."
        ),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(
            "--target",
            metavar="TEXT",
            help="Where action 1 is right; or a maze; or the formula that programs were to find.",
        ),
    ] = None,
    payoffs: Annotated[
        str | None,
        typer.Option("--payoffs", metavar="LOW,HIGH", help="By default 0 and the top prediction."),
    ] = None,
    gamma: Annotated[
        float | None, typer.Option(metavar="G", help="The discount in a maze; by default 0.7.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The rows that programs were evolved on.")
    ] = None,
    label: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The data's label; by default its last.")
    ] = None,
    primitives: Annotated[
        list[str] | None,
        typer.Option("--primitive", metavar="NAME=MEANING", help="In a, b and c: half=a/2."),
    ] = None,
    best: Annotated[
        str | None,
        typer.Option(metavar="lowest|highest", help="Which fitness; by default by its trend."),
    ] = None,
    decimal: common.DecimalOption = None,
    sheet: common.SheetOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Turn rules from xcsf, xcslib or the scikit tools, or GP programs, into a run folder."""
    from bbanalysis.importers.importing import import_populations

    result = import_populations(
        files,
        out,
        domain=domain or (),
        steps=_numbers(steps, int, "--steps"),
        runs=_numbers(runs, int, "--runs"),
        target=target,
        payoffs=_numbers(payoffs, float, "--payoffs"),
        decimal=cast(Any, decimal),
        sheet=sheet,
        gamma=gamma,
        data=data,
        label=label,
        primitives=dict(map(_meaning, primitives or ())),
        best=best,
    )
    if as_json:
        common.print_json(result._asdict())
    else:
        print(*result.notes, f"Saved in {out}. Next: bbanalysis analyze {out}", sep="\n")


def _meaning(text: str) -> tuple[str, str | None]:
    name, sign, meaning = text.partition("=")
    if not sign:
        raise InputError(f"--primitive takes NAME=MEANING, as in half=a/2, not '{text}'")
    return name.strip(), meaning.strip() or None


def _numbers(text: str | None, kind: type, option: str) -> list[Any] | None:
    try:
        return None if text is None else [kind(part) for part in text.split(",")]
    except ValueError:
        wanted = "whole numbers" if kind is int else "numbers"
        raise InputError(f"{option} takes {wanted} between commas, not '{text}'") from None

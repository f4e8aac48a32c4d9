"""The commands that give rules: from runs, and from tables."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from xcsgp.cli import common
from xcsgp.errors import InputError
from xcsgp.plain_text import one_line

Folder = Annotated[Path, typer.Argument(metavar="DIR")]
File = Annotated[
    Path, typer.Argument(metavar="FILE", help="Delimited text, xlsx, parquet or ARFF.")
]
Header = Annotated[
    bool | None,
    typer.Option("--header/--no-header", help="Needed only if the first row could be either."),
]
Dates = Annotated[
    str | None,
    typer.Option(metavar="day-first|month-first", help="Needed only if all are like 01/02/2024."),
]


def _columns(meaning: str) -> Any:
    return typer.Option(metavar="COLUMN", help=meaning)


def rules(
    folder: Folder,
    form: Annotated[str, typer.Option("--format", metavar="text|python|latex|sql")] = "text",
    seed: Annotated[
        int | None,
        typer.Option(metavar="S", help="One run; code is for the first unless this is given."),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="K", help="The most rules to give; by default 1,024, or all of a fit's."
        ),
    ] = None,
    dialect: Annotated[
        str | None,
        typer.Option(
            metavar="sqlite|duckdb|postgres", help="By default, SQL that suits all three."
        ),
    ] = None,
    as_json: common.JsonOption = False,
) -> None:
    """Print a small rule set that gives each run's answers."""
    from xcsgp.rules import rules_of
    from xcsgp.rundir import find_runs

    runs = [run for run in find_runs(folder) if seed in (None, run.seed)]
    if not runs:
        raise InputError(f"{folder} has no run with seed {seed}")
    if as_json:
        common.print_json({"runs": [rules_of(run, limit).as_json() for run in runs]})
    elif form.lower() == "text" and dialect is None:
        for number, run in enumerate(runs):
            print(f"{chr(10) * (number > 0)}Seed {run.seed}\n\n{rules_of(run, limit)}")
    else:
        common.print_utf8(rules_of(runs[0], limit).export(form, dialect) + "\n")
        if len(runs) > 1:
            print(
                f"These are the rules of seed {runs[0].seed}; --seed picks another.",
                file=sys.stderr,
            )


def fit(
    file: File,
    label: Annotated[
        str | None, _columns("A name, or a position from 1; by default the last.")
    ] = None,
    ignore: Annotated[list[str] | None, _columns("Leave a column out.")] = None,
    keep: Annotated[
        list[str] | None, _columns("Use a column although it looks like an id.")
    ] = None,
    category: Annotated[list[str] | None, _columns("Take a column's numbers as codes.")] = None,
    header: Header = None,
    decimal: common.DecimalOption = None,
    dates: Dates = None,
    sheet: common.SheetOption = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rows to measure accuracy on.")
    ] = None,
    folds: Annotated[
        int | None, typer.Option(metavar="K", help="Measure accuracy by cross-validation.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S")] = 0,
    assignments: common.SetOption = None,
    jobs: common.JobsOption = None,
    out: common.OutOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Learn exact, readable rules from a table."""
    from xcsgp.cli.fit_summaries import describe_fit, describe_reading
    from xcsgp.data.new_rows import read_test_table
    from xcsgp.data.reader import read_table
    from xcsgp.experiments.workers.pool import Workers
    from xcsgp.settings import parse_assignments

    options: Any = {"decimal": decimal, "dates": dates}
    reading = read_table(
        file,
        label=label,
        ignore=ignore or (),
        keep=keep or (),
        category=category or (),
        header=header,
        sheet=sheet,
        **options,
    )
    held_out = read_test_table(test, reading.table, reading.notes, **options) if test else None
    print(
        describe_reading(reading),
        end="\n\n",
        file=sys.stderr if as_json else sys.stdout,
        flush=True,
    )

    from xcsgp.fitting.fit import fit_table

    changes = {"seed": seed} | parse_assignments(assignments or [])
    result = fit_table(
        reading.table, changes, held_out, folds, out, file.name, Workers(jobs), progress=True
    )
    if as_json:
        columns = [column.model_dump() for column in result.model.columns]
        understood = {
            "rows": len(reading.table),
            "label": result.model.label,
            "columns": columns,
            "left_out": reading.left_out,
        }
        common.print_json(result.as_json() | understood)
    else:
        print(describe_fit(result, test))


def predict(
    folder: Folder,
    file: File,
    header: Header = None,
    decimal: common.DecimalOption = None,
    dates: Dates = None,
    sheet: common.SheetOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Print a table as CSV, with a fit's prediction for each row."""
    from xcsgp.data.csv_writer import frame_text
    from xcsgp.fitting import prediction

    options: Any = {"decimal": decimal, "dates": dates}
    frame = prediction.predict(folder, file, header=header, sheet=sheet, **options)
    for note in frame.attrs["notes"]:
        print(f"note: {one_line(note)}", file=sys.stderr)
    if as_json:
        common.print_json(
            {"predictions": frame["prediction"].tolist(), "rules": frame["rule"].tolist()}
        )
    else:
        common.print_utf8(frame_text(frame))

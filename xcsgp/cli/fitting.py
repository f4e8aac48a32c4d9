"""The command that fits rules to a table."""

from __future__ import annotations

import csv
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from xcsgp.cli import common
from xcsgp.errors import InputError

File = Annotated[
    Path, typer.Argument(metavar="FILE", help="Delimited text, xlsx, parquet, ARFF, Stata or SPSS.")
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


def levels_of(text: str) -> tuple[str, list[str]]:
    """Read `size=small,large`. A level with a comma in it goes in double quotes."""
    name, sign, levels = text.partition("=")
    if not sign:
        raise InputError(f"--order is like size=small,medium,large, and not '{text}'")
    return name, next(csv.reader([levels], skipinitialspace=True), [])


def fit(
    file: File,
    label: Annotated[
        str | None, _columns("A name, or a position from 1; by default the last.")
    ] = None,
    regress: Annotated[
        bool, typer.Option("--regress", help="Predict a number, even if it has few values.")
    ] = False,
    ignore: Annotated[list[str] | None, _columns("Leave a column out.")] = None,
    keep: Annotated[
        list[str] | None, _columns("Use a column although it looks like an id.")
    ] = None,
    category: Annotated[list[str] | None, _columns("Take a column's numbers as codes.")] = None,
    number: Annotated[
        list[str] | None, _columns("Take every cell for a quantity, even 007 or -999.")
    ] = None,
    order: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=a,b,c", help="A column's categories, from lowest to highest."),
    ] = None,
    missing: Annotated[
        list[str] | None,
        typer.Option(metavar="[COLUMN=]CODE", help="What stands for a missing cell, as -999 may."),
    ] = None,
    group: Annotated[
        str | None, _columns("The subject of each row. The folds test on new subjects.")
    ] = None,
    time: Annotated[
        str | None, _columns("When each row was taken. They test on later rows.")
    ] = None,
    shuffle: Annotated[
        bool, typer.Option("--shuffle", help="Random folds, whatever the table looks like.")
    ] = False,
    weight: Annotated[str | None, _columns("How much each row matters.")] = None,
    counts: Annotated[str | None, _columns("How many observations each row stands for.")] = None,
    class_weight: Annotated[
        list[str] | None,
        typer.Option(metavar="balanced|LABEL=W", help="What it costs to miss a row of a class."),
    ] = None,
    rising: Annotated[
        list[str] | None,
        _columns("As it rises, the number or the chance of the later class never falls."),
    ] = None,
    falling: Annotated[list[str] | None, _columns("As it rises, they never rise.")] = None,
    max_rules: Annotated[
        int | None, typer.Option(metavar="K", help="The most rules, with the final TRUE.")
    ] = None,
    arithmetic: Annotated[bool, typer.Option(help="Let a comparison read several columns.")] = True,
    header: Header = None,
    decimal: common.DecimalOption = None,
    dates: Dates = None,
    sheet: common.SheetOption = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rows to test the model on.")
    ] = None,
    folds: Annotated[
        int | None, typer.Option(metavar="K", help="For cross-validation; by default 5.")
    ] = None,
    report: Annotated[bool, typer.Option(help="Write the report, and the analysis.")] = True,
    seed: Annotated[int, typer.Option(metavar="S")] = 0,
    assignments: common.SetOption = None,
    jobs: common.JobsOption = None,
    out: common.OutOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Learn readable rules, points or formulas from a table."""
    from xcsgp.cli.fit_summaries import describe_fit, describe_reading
    from xcsgp.data.new_rows import read_test_table
    from xcsgp.data.reader import read_table
    from xcsgp.experiments.workers.pool import Workers
    from xcsgp.fitting.directions import directions_of
    from xcsgp.learners.tables.options import FitOptions, parse_class_weights
    from xcsgp.settings import parse_assignments

    weights, names = (
        parse_class_weights(class_weight or []),
        (file.name, test.name if test else None),
    )
    asked = FitOptions(max_rules, arithmetic, weights, folds, report, *names)
    options: Any = {"decimal": decimal, "dates": dates}
    reading = read_table(
        file,
        label=label,
        regress=regress,
        ignore=ignore or (),
        keep=keep or (),
        category=category or (),
        number=number or (),
        order=dict(map(levels_of, order or ())),
        missing=missing or (),
        weight=weight,
        counts=counts,
        group=group,
        time=time,
        shuffle=shuffle,
        header=header,
        sheet=sheet,
        **options,
    )
    asked = replace(asked, directions=directions_of(reading.table, rising or (), falling or ()))
    held_out = read_test_table(test, reading.table, reading.notes, **options) if test else None
    changes = {"seed": seed} | parse_assignments(assignments or [])
    print(
        describe_reading(reading, "learner" not in changes),
        end="\n\n",
        file=sys.stderr if as_json else sys.stdout,
        flush=True,
    )

    from xcsgp.fitting.fit import fit_table

    result = fit_table(reading.table, held_out, changes, asked, out, Workers(jobs), progress=True)
    if as_json:
        columns = [column.model_dump() for column in reading.table.columns]
        understood = {
            "rows": len(reading.table),
            "label": result.model.label,
            "columns": columns,
            "left_out": reading.left_out,
        }
        common.print_json(result.as_json() | understood)
    else:
        print(describe_fit(result))

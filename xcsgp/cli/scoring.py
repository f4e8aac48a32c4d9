"""The command that tries a person's rules on a table."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from xcsgp.cli import common
from xcsgp.cli.fitting import Dates, File, Header, levels_of
from xcsgp.errors import InputError
from xcsgp.plain_text import one_line, quoted_argument

_AS_FOR_FIT = "As for fit."
Name = Annotated[str | None, typer.Option(metavar="COLUMN", help=_AS_FOR_FIT)]
Names = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help=_AS_FOR_FIT)]


def _several(form: str) -> Any:
    return typer.Option(metavar=form, help=_AS_FOR_FIT)


def score(
    rules: Annotated[
        Path, typer.Argument(metavar="RULES", help="Rules, formulas or points, as printed.")
    ],
    file: File,
    refit: Annotated[
        bool, typer.Option("--refit", help="Keep their form, and fit their numbers.")
    ] = False,
    label: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="By default the one that the rules name, or the last."),
    ] = None,
    regress: Annotated[
        bool, typer.Option("--regress", help="Take answers such as 3 for numbers, not classes.")
    ] = False,
    ignore: Names = None,
    category: Names = None,
    number: Names = None,
    order: Annotated[list[str] | None, _several("COLUMN=a,b,c")] = None,
    missing: Annotated[list[str] | None, _several("[COLUMN=]CODE")] = None,
    group: Name = None,
    time: Name = None,
    shuffle: Annotated[bool, typer.Option("--shuffle", help=_AS_FOR_FIT)] = False,
    weight: Name = None,
    counts: Name = None,
    class_weight: Annotated[list[str] | None, _several("balanced|LABEL=W")] = None,
    header: Header = None,
    decimal: common.DecimalOption = None,
    dates: Dates = None,
    sheet: common.SheetOption = None,
    folds: Annotated[
        int | None, typer.Option(metavar="K", help="To cross-validate --refit; by default 5.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="Of the folds.")] = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the model, for predict and rules.")
    ] = None,
    report: Annotated[bool, typer.Option(help="With --out, write the report.")] = True,
    as_json: common.JsonOption = False,
) -> None:
    """Give the figures of rules that you have written or edited."""
    from xcsgp.fitting import scoring
    from xcsgp.learners.tables.options import FitOptions, parse_class_weights
    from xcsgp.rundir.schema import REPORT_FILE

    if folds is not None and not refit:
        raise InputError("without --refit nothing is fitted, so there is no use for --folds")
    reading = {
        **{"label": label, "regress": regress, "order": dict(map(levels_of, order or ()))},
        **{"ignore": ignore or (), "category": category or (), "number": number or ()},
        **{"missing": missing or (), "weight": weight, "counts": counts},
        **{"group": group, "time": time, "shuffle": shuffle},
        **{"header": header, "decimal": decimal, "dates": dates, "sheet": sheet},
    }
    options = FitOptions(class_weight=parse_class_weights(class_weight or []), folds=folds)
    result = scoring.score(rules, file, reading, options, refit, seed)
    for note in result.notes:
        print(f"note: {one_line(note)}", file=sys.stderr)
    if out is not None:
        result.save(out, report)
    page = out / REPORT_FILE if out and report else None
    if as_json:
        common.print_json(result.as_json() | {"out": out, "report": page})
        return
    print(*map(one_line, result.lines), "", result.model.rule_set(), sep="\n")
    if out is not None:
        print(f"\nUse it with: xcsgp predict {quoted_argument(out)} FILE", file=sys.stderr)
    if page is not None:
        print(f"Report: {page}", file=sys.stderr)

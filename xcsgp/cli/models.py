"""The commands that use what a run or a fit has learned."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic_core import to_jsonable_python

from xcsgp.cli import common
from xcsgp.cli.fitting import Dates, File, Header
from xcsgp.errors import InputError
from xcsgp.plain_text import one_line

if TYPE_CHECKING:
    from xcsgp.rules import RuleSet
    from xcsgp.rules.models import Model

Folder = Annotated[Path, typer.Argument(metavar="DIR")]
Choice = Annotated[
    int | None, typer.Option("--model", metavar="N", help="Another of the models that fit listed.")
]

_PLURALS = {
    "prediction": "predictions",
    "rule": "rules",
    "note": "notes",
    "probability": "probabilities",
    "explanation": "explanations",
}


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
    choice: Choice = None,
    as_json: common.JsonOption = False,
) -> None:
    """Print a small rule set that gives each run's answers."""
    found = _rules_by_seed(folder, limit, choice)
    if not (runs := {own: each for own, each in found.items() if seed in (None, own)}):
        raise InputError(f"{folder} has no run with seed {seed}")
    if as_json:
        common.print_json({"runs": [rule_set().as_json() for rule_set in runs.values()]})
    elif form.lower() == "text" and dialect is None:
        for number, (own, rule_set) in enumerate(runs.items()):
            print(f"{chr(10) * (number > 0)}Seed {own}\n\n{rule_set()}")
    else:
        first = next(iter(runs))
        common.print_utf8(runs[first]().export(form, dialect) + "\n")
        if len(runs) > 1:
            print(
                f"These are the rules of seed {first}; --seed picks another.",
                file=sys.stderr,
            )


def _rules_by_seed(
    folder: Path, limit: int | None, choice: int | None
) -> dict[int, Callable[[], RuleSet]]:
    """Rules are drawn from a population only when they are asked for, since that takes time."""
    from xcsgp.rundir import find_runs
    from xcsgp.rundir.schema import MODEL_FILE, RUN_FILE
    from xcsgp.tasks import rules_of

    if (folder / MODEL_FILE).is_file() and not (folder / RUN_FILE).exists():  # as `score` leaves it
        model = _model(folder, choice)
        return {model.seed: partial(model.rule_set, limit)}
    return {run.seed: partial(rules_of, run, limit, choice) for run in find_runs(folder)}


def _model(folder: Path, choice: int | None) -> Model:
    from xcsgp.rules.models import Model

    return Model.load(folder) if choice is None else Model.load(folder).choose(choice)


def predict(
    folder: Folder,
    file: File,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the deciding rule, or each term's share.")
    ] = False,
    choice: Choice = None,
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
    model = _model(folder, choice)
    frame = prediction.predict(model, file, explain=explain, header=header, sheet=sheet, **options)
    for note in frame.attrs["notes"]:
        print(f"note: {one_line(note)}", file=sys.stderr)
    if as_json:
        added = {
            _PLURALS.get(name, name): frame[name].tolist() for name in frame.loc[:, "prediction":]
        }
        common.print_json(to_jsonable_python(added, inf_nan_mode="null"))
    else:
        for name in frame.select_dtypes(float):  # the last digits are only those of rounding
            frame[name] = [float(f"{each:.14g}") for each in frame[name].tolist()]
        # The explanation spells the shares out. A column of the file comes before `prediction`.
        has_shares = "shares" in frame.loc[:, "prediction":]
        common.print_utf8(frame_text(frame.drop(columns=["shares"] * has_shares)))

"""What the commands of both packages share: options, error handling and output."""

import functools
import io
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, ParamSpec

import typer

from xcsgp import __version__
from xcsgp.errors import OUT_OF_MEMORY, InputError, RunsFailedError, WorkerDiedError
from xcsgp.interrupts import interruptible

P = ParamSpec("P")

Source = Annotated[
    str,
    typer.Argument(
        metavar="[PRESET | FILE | TARGET | gym:NAME]",
        help='A preset, a .toml or .maze file, a target such as "X0 * X1 > 20", or an environment.',
    ),
]
DomainOption = Annotated[
    list[str] | None,
    typer.Option(
        "--domain",
        metavar="[NAME=]LO..HI",
        help="The range of every input, or of one: 0..9 for integers, 0.0..1.0 for reals.",
    ),
]
RunsOption = Annotated[int | None, typer.Option("--runs", metavar="K", help="Number of runs.")]
ProblemsOption = Annotated[
    int | None,
    typer.Option("--problems", metavar="T", help="Learning problems, or episodes, in each run."),
]
SeedOption = Annotated[
    int | None, typer.Option("--seed", metavar="S", help="Run k has seed S + k.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a setting; `xcsgp settings` lists them."
    ),
]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", metavar="J", help="Processes to use; by default one per core."),
]
OutOption = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="By default a new folder under runs/.")
]
SchedulerOption = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Work on a Dask cluster.")
]
BlocksOption = Annotated[
    Path | None,
    typer.Option(
        "--blocks",
        metavar="FILE",
        help="Start from an analysis's blocks.csv, or a condition per line.",
    ),
]
DecimalOption = Annotated[
    str | None,
    typer.Option("--decimal", metavar=".|,", help="Needed only for numbers such as 1,234."),
]
SheetOption = Annotated[
    str | None,
    typer.Option("--sheet", metavar="NAME", help="A workbook's sheet; by default the first table."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def make_app(name: str, summary: str) -> typer.Typer:
    app = typer.Typer(
        name=name,
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )

    def show_version(wanted: bool) -> None:
        if wanted:
            print(name, __version__)
            raise typer.Exit

    option = typer.Option(
        "--version", callback=show_version, is_eager=True, help="Show the version."
    )

    @app.callback()
    def main(version: Annotated[bool, option] = False) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal lacks is no error
            sys.stdout.reconfigure(errors="backslashreplace")

    return app


# A condition may start with a minus sign, which would otherwise be taken for an option.
TAKES_A_CONDITION = {"ignore_unknown_options": True}


def reports_errors(command: Callable[P, None]) -> Callable[P, None]:
    """Turn bad input, or a file that cannot be used, into one message and an exit status."""

    @functools.wraps(command)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            with interruptible():
                command(*args, **kwargs)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            typer.echo(f"error: {error}", err=True)
            raise typer.Exit(2) from None
        except (RunsFailedError, WorkerDiedError) as error:
            typer.echo(f"error: {error}", err=True)
            raise typer.Exit(1) from None
        except MemoryError:
            typer.echo(f"error: {OUT_OF_MEMORY}", err=True)
            raise typer.Exit(1) from None
        except KeyboardInterrupt as interruption:
            typer.echo(str(interruption) or "Interrupted.", err=True)
            raise typer.Exit(130) from None

    return guarded


def print_utf8(text: str) -> None:
    """Print what a program will read, whatever the terminal's encoding."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())


def print_json(result: Any) -> None:
    print(json.dumps(result, default=str, allow_nan=False))

"""The commands that come from the 2004 paper."""

import math
from dataclasses import asdict
from typing import Annotated

import typer

from xcsgp.cli import common
from xcsgp.cli.summaries import print_result
from xcsgp.plain_text import print_table


def advise(
    length: Annotated[int, typer.Option(metavar="L", help="Bits in an input.")],
    order: Annotated[int, typer.Option(metavar="O", help="Bits that an accurate rule specifies.")],
    population: Annotated[
        int | None,
        typer.Option(metavar="N", help="By default the least that meets both challenges at 90%."),
    ] = None,
    actions: Annotated[int, typer.Option(metavar="A", help="Number of actions.")] = 2,
    probability: Annotated[
        float, typer.Option(metavar="P", help="What counts as meeting a challenge.")
    ] = 0.25,
    out: common.OutOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Find the P# and N that meet the covering and schema challenges."""
    from xcsgp import theory

    advice = theory.advise(length, order, population, actions, probability)

    from xcsgp.figures import save_figure
    from xcsgp.rundir import Output, output_folder
    from xcsgp.theory.plots import plot_challenges

    folder = output_folder(out, "advice")
    with Output(folder, "challenges").drafting() as drafts:
        saved = save_figure(plot_challenges(advice), drafts / "challenges")
    plots = [folder / path.name for path in saved]
    if as_json:
        common.print_json(asdict(advice) | {"plots": plots})
        return
    both = f"P(cover) and P(representative) of at least {probability:g}"
    print(f"L = {length}, o = {order}, N = {advice.population_size:,}\n")
    if advice.p_hash_range:
        low, high = advice.p_hash_range
        places = max(2, math.ceil(-math.log10(max(high - low, 1e-6))))
        print(f"P# from {low:.{places}f} to {high:.{places}f} gives {both}.")
    else:
        print(f"No P# gives {both}; that takes N = {advice.smallest_population[probability]:,}.")
    print(
        f"The best P# is {advice.best_p_hash:.2f}, "
        f"where both are at least {advice.best_probability:.2g}.\n"
    )
    print_table(
        ["both at least", "least N"],
        ([f"{level:g}", f"{size:,}"] for level, size in advice.smallest_population.items()),
    )
    print("\nThese bounds concern the first population. N must also hold the solution, and a")
    print(f"problem that guides fitness may be solved outside them.\nPlot: {plots[0]}")


def reproduce(
    figures: Annotated[
        list[str], typer.Argument(metavar="FIGURE|all", help="1, 2, 4 to 21, or all.")
    ],
    runs: Annotated[
        int | None, typer.Option(metavar="K", help="By default the paper's number.")
    ] = None,
    seed: common.SeedOption = None,
    jobs: common.JobsOption = None,
    scheduler: common.SchedulerOption = None,
    out: common.OutOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Reproduce figures of the 2004 paper, and check its claims."""
    from xcsgp import reproduction

    result = reproduction.reproduce(
        *figures, runs=runs, seed=seed, out=out, jobs=jobs, scheduler=scheduler, progress=True
    )
    print_result(result, as_json)

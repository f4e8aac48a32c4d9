"""Run and analyze the examples that some figures need, draw them, and check their claims."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bbanalysis.drawing.saving import figure_of
from bbanalysis.explaining.findings import Findings
from bbanalysis.pipeline import analyze
from bbanalysis.reproduction import claims
from bbanalysis.reproduction.drawing import draw
from bbanalysis.reproduction.examples import failed_example, solved_example
from xcsgp.experiments.compiling import compile_engine
from xcsgp.experiments.execution import execute
from xcsgp.experiments.plan import Plan, new_folder
from xcsgp.experiments.workers.pool import Workers
from xcsgp.interrupts import interruptible
from xcsgp.reproduction.recipe import Claim
from xcsgp.reproduction.results import Reproduction, figure_numbers
from xcsgp.settings import load_settings

SOLVED, FAILED = "solved", "failed"


class PaperFigure(NamedTuple):
    example: str
    action: int
    is_regression: bool
    claims: Callable[[Findings], list[Claim]]


RECIPES = {
    1: PaperFigure(
        SOLVED,
        0,
        True,
        lambda run: [
            claims.rising_are_correct(run, 0, "6 of 6"),
            claims.rising_cover(run, 0, "14 of 15"),
        ],
    ),
    2: PaperFigure(
        SOLVED,
        1,
        True,
        lambda run: [
            claims.rising_are_correct(run, 1, "3 of 3"),
            claims.rising_cover(run, 1, "85 of 85", 1),
        ],
    ),
    3: PaperFigure(FAILED, 0, True, lambda run: []),
    4: PaperFigure(
        SOLVED, 0, False, lambda run: [claims.is_solved(run), claims.wrong_fall(run, 0, "1 of 1")]
    ),
    5: PaperFigure(
        FAILED,
        1,
        True,
        lambda run: [
            claims.rising_are_correct(run, 1, "4 of 4"),
            claims.rising_cover(run, 1, "84 of 85"),
            claims.wrong_fall(run, 1, "1 of 1"),
        ],
    ),
}


@interruptible()
def reproduce(
    *figures: int | str,
    seed: int | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    progress: bool = False,
) -> Reproduction:
    """Reproduce figures 1 to 5 of the 2007 paper by number, or all of them."""
    numbers, workers = figure_numbers(figures, RECIPES, "1 to 5"), Workers(jobs)
    paper = load_settings("lanzi2007", seed=seed)
    workers.count(1)  # a bad number of jobs leaves no folder behind
    with new_folder(out, "lanzi2007-figures") as folder:
        compile_engine(paper, announce=progress, jobs=jobs)
        examples, needed = {}, {RECIPES[number].example for number in numbers}
        if SOLVED in needed:
            examples[SOLVED] = solved_example(paper)
        if FAILED in needed:
            if progress:
                print("Looking for a run that fails.", file=sys.stderr)
            examples[FAILED] = failed_example(paper, workers)
        plan = Plan(batches={name: example.settings for name, example in examples.items()})
        execute(plan, folder, workers, progress)
        runs = {
            name: analyze(
                folder / name, identity="form", group_by="action", formats=(), jobs=jobs
            ).runs[0]
            for name in examples
        }
        drawn, found = {}, {}
        for number in numbers:
            name, action, is_regression, claims_of = RECIPES[number]
            drawn[number] = figure_of(partial(draw, runs[name], action, is_regression))
            found[number] = claims_of(runs[name])
        if FAILED in runs:
            first = min(number for number in numbers if RECIPES[number].example == FAILED)
            found[first].insert(
                0, claims.can_fail(runs[FAILED], examples[FAILED].how, paper.population_size)
            )
        return Reproduction.saved(folder, drawn, found, dict.fromkeys(numbers, 1))

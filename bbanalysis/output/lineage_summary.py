"""The result of `lineage`, for the terminal and as JSON."""

from pathlib import Path
from typing import Any

from bbanalysis.following.ancestry import Ancestor, Ancestry
from bbanalysis.following.frequencies import nearest_of
from bbanalysis.output.chosen import Lineage
from bbanalysis.output.chosen_summary import print_nearest, print_several
from bbanalysis.output.plurals import count
from bbanalysis.tasks.programs import ANCESTORS_ONLY
from xcsgp.plain_text import one_line, print_table


def print_lineage(lineage: Lineage, figure: Path | None) -> None:
    shown, complete = lineage.shown, all(run.complete for run in lineage.runs)
    print_several(lineage.block, lineage.several)
    if shown is None or shown.first is None:
        birth = "birth" if complete else "recorded birth"
        print(one_line(f"{lineage.block} is absent: no {birth} has it."))
        print_nearest(nearest_of([run.nearest for run in lineage.runs]), lineage.info)
    else:
        print(one_line(lineage.block), end="\n\n")
        when = "in generation" if lineage.info.population == "programs" else "arose at"
        print_table(["seed", when, "by", "found independently"], map(_row, lineage.runs))
        print(f"\nIts ancestors in seed {shown.seed}, each with its blocks:\n")
        _print_tree(shown, shown.first, lineage.generations)
        if older := sum(each.generation > lineage.generations for each in shown.ancestors):
            print(f"\n--generations shows more of the {count(older, 'older ancestor')}.")
        print(f"\nFigure: {figure}")
    if lineage.info.settings.get("ancestors_only"):
        print(ANCESTORS_ONLY)
    if not complete:
        print("The record of births is not whole: it may have arisen earlier, and more often.")


def lineage_json(lineage: Lineage, figure: Path | None) -> dict[str, Any]:
    runs = [
        {
            "seed": run.seed,
            **{
                name: run.first and getattr(run.first, name)
                for name in ("born_at", "made_by", "condition", "parents")
            },
            "ancestors": [each._asdict() for each in run.ancestors],
            "found": run.found,
            "complete": run.complete,
            "nearest": [each._asdict() for each in run.nearest],
        }
        for run in lineage.runs
    ]
    return {
        "block": lineage.block,
        "figure": figure and str(figure),
        "several": lineage.several,
        "runs": runs,
    }


def _row(run: Ancestry) -> list[object]:
    if run.first is None:
        return [run.seed, "never" if run.complete else "no record", "-", "-"]
    makers = ", ".join(f"{maker} {number:,}" for maker, number in run.found.items())
    return [run.seed, f"{run.first.born_at:,}", run.first.made_by, makers]


def _print_tree(run: Ancestry, first: Ancestor, generations: int) -> None:
    known, printed = {each.id: each for each in run.ancestors}, set()
    pending = [(first, 0)]
    while pending:
        each, depth = pending.pop()
        again = " (as above)" * (each.id in printed)
        how = "crossover, then " * (each.made_by == "mutation" and len(each.parents) > 1)
        start = f"{'  ' * depth}{'from ' * bool(depth)}{how}{each.made_by} at {each.born_at:,}: "
        print(start + one_line(run.blocks_text(each)) + again)
        if not again and each.generation < generations:
            pending += [(known[parent], depth + 1) for parent in reversed(each.parents)]
        printed.add(each.id)

"""What a reader must know of the runs, to make sense of their report."""

from bbanalysis.explaining.population import population_of
from bbanalysis.output.analysis import Analysis
from bbanalysis.output.plurals import count
from bbanalysis.spaces.space import PROVED


def facts(analysis: Analysis) -> dict[str, str]:
    runs, first = analysis.runs, analysis.runs[0]
    info, unit = first.run.info, first.task.unit
    population = population_of(info, analysis.has_sums)
    ends = sorted({int(run.curves.index[-1]) for run in runs})
    length = " to ".join(f"{end:,}" for end in dict.fromkeys([ends[0], ends[-1]]))
    snapshots = count(max(len(run.curves) for run in runs), "snapshot")
    found = {"Runs": f"{len(runs):,}, of {length} {unit}, with {snapshots} of {population.name}"}
    if info.origin:
        found["Runs"] = f"{len(runs):,}, with {snapshots}, the last at {first.task.step} {length}"
        files = dict.fromkeys(
            name for run in runs for name in run.run.info.settings.get("files", ())
        )
        found["Imported from"] = info.origin + f": {', '.join(files)}" * bool(files)
    found |= population.facts(first.task) | first.task.facts()
    by_form = "if their canonical forms are the same"
    by_meaning = by_form
    if not first.task.keeps_lists:
        by_meaning += ", or z3 proves that they match the same points"
    if first.task.space.certainty == PROVED:
        by_meaning = "if they match the same points"
    if analysis.has_sums:
        by_meaning += (
            f", or they are terms whose values on the {first.task.points} are in proportion"
        )
    if first.task.has_terms:
        by_meaning = "if their values on some sample points are in proportion"
    found["Two blocks are one"] = by_meaning if analysis.options.identity == "meaning" else by_form
    return found

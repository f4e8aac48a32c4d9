"""Take up a fit again from its folder."""

from pathlib import Path

from xcsgp.experiments.plan import HERE, Plan
from xcsgp.experiments.releases import cannot_continue, is_finished, run_of_another_release
from xcsgp.fitting.problem import TableProblem
from xcsgp.rundir.rows import load_table
from xcsgp.rundir.schema import ROWS_FILE, seed_folder_name


def saved_problem(plan: Plan, folder: Path) -> TableProblem:
    settings = plan.batches[HERE]
    run = run_of_another_release(folder / seed_folder_name(settings.seed))
    if plan.format_version == 1 and not (run and is_finished(run, settings)):
        raise cannot_continue(folder, "0.1.0")  # its learner saw rounded numbers, and medians
    columns = run.info.table.columns if run and run.info.table else None
    return TableProblem(load_table(folder / ROWS_FILE, columns), settings.seed)

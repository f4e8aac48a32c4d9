"""Take up a fit again from its folder."""

from functools import partial
from pathlib import Path

from xcsgp.experiments.execution import resumable
from xcsgp.experiments.plan import HERE, Plan
from xcsgp.experiments.releases import cannot_continue, is_finished, run_of_another_release
from xcsgp.experiments.workers.pool import Workers
from xcsgp.fitting.fit import concluded
from xcsgp.fitting.learning import save_model
from xcsgp.fitting.options import FitOptions
from xcsgp.fitting.problem import TableProblem
from xcsgp.rundir.rows import load_table
from xcsgp.rundir.schema import ROWS_FILE, TEST_ROWS_FILE, seed_folder_name


class SavedFit:
    def __init__(self, plan: Plan, folder: Path) -> None:
        self.plan, self.folder, settings = plan, folder, plan.batches[HERE]
        run = run_of_another_release(folder / seed_folder_name(settings.seed))
        self.is_left_alone = bool(run and is_finished(run, settings))
        if plan.format_version == 1 and not self.is_left_alone:
            raise cannot_continue(folder, "0.1.0")  # its learner saw rounded numbers, and medians
        columns = run.info.table.columns if run and run.info.table else None
        self.problem = TableProblem(load_table(folder / ROWS_FILE, columns), settings.seed)
        self.save_model = partial(save_model, FitOptions(**plan.fit))

    def finish(self, workers: Workers) -> None:
        """Test the model that the run has saved anew, and write its report."""
        if not self.is_left_alone:
            test = load_table(path) if (path := self.folder / TEST_ROWS_FILE).exists() else None
            with resumable(self.folder, workers):
                concluded(self.folder, self.plan, self.problem.whole_table, test, workers)

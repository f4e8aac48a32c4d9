"""Choose the space that a run is judged on."""

from bbanalysis.spaces.observation_space import ObservationSpace
from bbanalysis.spaces.saved_space import SavedSpace
from bbanalysis.spaces.space import ProblemSpace
from bbanalysis.spaces.table_space import TableSpace
from xcsgp.rundir import Run
from xcsgp.rundir.rows import load_table
from xcsgp.rundir.schema import ROWS_FILE


def space_of(run: Run) -> ProblemSpace:
    info = run.info
    if info.table is not None:
        return TableSpace(load_table(run.path.resolve().parent / ROWS_FILE, info.table.columns))
    if info.environment is not None:
        return ObservationSpace(info, run.observed())
    if (answers := run.saved_answers()) is not None:
        return SavedSpace(info.domain, answers, info.payoffs)
    return ProblemSpace.of(info)

"""The workers of a question that a saved analysis may answer without them."""

from xcsgp.experiments.workers.pool import Workers


def workers_of(jobs: int | None) -> Workers:
    """Refuse a bad number of jobs, whether or not any is started."""
    if jobs is not None:
        Workers(jobs).count(1)
    return Workers(jobs)

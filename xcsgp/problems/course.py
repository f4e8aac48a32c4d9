"""The course of a run: which problem holds at each step, and what the learner is shown of it.

A new target is a condition, or the name of a problem with the same inputs. It pays 1000 for the
right action and 0 for the wrong one, so the first problem must have those two actions and rewards.
A typed first target also gets the inputs that only later ones name.

After a change at step 5,000:

- the learner: is not told. Plain XCS keeps its population. The default learner notices, and
  `changes_found` has the steps.
- the curve: is of the old target up to step 5,000, and then of the new one; figures mark the step
  with a dashed line
- `solved_at`: is the first step at 100% after the last change, counted from the start of the run;
  `changed_at` is 5000
- the final check, the rules and the analyzer: judge by the target that holds where the run ends, in
  earlier snapshots too
- the closing snapshots, which decide a block's status: are the last fifth of what follows the last
  change
- `patience`: ends no run while a change is still to come

A run that ends before a change warns of it, and `xcsgp resume --problems` can take it there.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import InputError, SettingsError
from xcsgp.language import Domain, to_text
from xcsgp.problems.base import Points, Problem
from xcsgp.problems.catalogue import later_problem
from xcsgp.problems.imbalance import Imbalanced
from xcsgp.problems.noise import Noisy
from xcsgp.rundir.schema import Stage
from xcsgp.settings import Settings
from xcsgp.settings.changes import parse_changes

MOST_RECORDED = 1000  # changes, in run.json


class Course:
    """A stage is known by the step after which it begins. The first begins after step 0."""

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        build: Callable[[str, Domain], Problem] = later_problem,
    ) -> None:
        """`build` makes what a change names."""
        self.first, self.settings = problem, settings
        self.changes = _checked_steps(problem.change_steps)
        self._after: Callable[[int], Problem] = problem.after
        if settings.changes:
            if self.changes:
                raise SettingsError("this Problem has its own change_steps, so it takes no changes")
            if settings.reward != "plain":
                raise SettingsError(f"changes need plain reward, not {settings.reward}")
            later = {}
            for step, text in parse_changes(settings.changes).items():
                with _in_stage(step):
                    later[step] = build(text, problem.domain)
            self.changes, self._after = list(later), later.__getitem__
        is_pointless = settings.reward in ("constant", "random") or problem.actions < 2
        if settings.noise_swap and is_pointless:
            raise SettingsError("no action is better than another here, so noise_swap does nothing")
        self.problem = lru_cache(4)(self._problem)
        """Gives a stage's true problem, by which the learner is judged."""
        self.shown = lru_cache(4)(self._shown)
        """Gives the same with its noise and imbalance, from which the learner is taught."""

    def stage_at(self, step: int) -> int:
        earlier = bisect_left(self.changes, step)
        return self.changes[earlier - 1] if earlier else 0

    def next_change(self, step: int) -> int | None:
        """Return the first change that has not come into force by a step."""
        earlier = bisect_left(self.changes, step)
        return self.changes[earlier] if earlier < len(self.changes) else None

    def check(self) -> None:
        """Raise any error that a stage would."""
        for stage in (0, *self.changes[:MOST_RECORDED]):
            if self.settings.changes or stage < self.settings.problems:
                self.shown(stage)

    def draw(
        self, start: int, count: int, rng: np.random.Generator
    ) -> tuple[Points, NDArray[np.int64], NDArray[np.float64]]:
        """Return a table, the row that each of the steps after `start` meets, and its payoffs."""
        within = slice(*(bisect_left(self.changes, s) for s in (start + 1, start + count)))
        parts = []
        for begin, end in pairwise([start, *self.changes[within], start + count]):
            shown = self.shown(self.stage_at(end))
            table, rows = shown.draw_for(np.arange(begin + 1, end + 1), rng)
            parts.append((table, rows, shown.payoffs_of_rows(table, rows, rng)))
        if len(parts) == 1:
            return parts[0]
        tables, row_lists, payoffs = zip(*parts, strict=True)
        if self.first.all_points is None:
            return np.concatenate(tables), np.arange(count), np.concatenate(payoffs)
        return self.first.all_points, np.concatenate(row_lists), np.concatenate(payoffs)

    def stages(self, end: int) -> tuple[Stage, ...]:
        """Describe the stages of a run that ends at a step, or none if it has only one."""
        changes = self.changes[: bisect_left(self.changes, end)]
        if not changes:
            return ()
        stages = [Stage(after=s, target=self.target(s)) for s in (0, *changes[-MOST_RECORDED:])]
        if len(changes) > MOST_RECORDED:  # one with no target stands for all that are left out
            stages.insert(1, Stage(after=changes[0], target=None))
        return tuple(stages)

    def target(self, stage: int) -> str | None:
        target = self.problem(stage).target
        return None if target is None else to_text(target)

    def _problem(self, stage: int) -> Problem:
        if not stage:
            return self.first
        problem = self._after(stage)
        with _in_stage(stage):
            if not isinstance(problem, Problem):
                raise SettingsError(f"`after` must return a Problem, not {problem!r:.80}")
            for name, ours, theirs in (
                ("inputs", self.first.domain, problem.domain),
                ("number of actions", self.first.actions, problem.actions),
                ("rewards", *(sorted(set(p.payoff_levels)) for p in (self.first, problem))),
            ):
                if ours != theirs:
                    raise SettingsError(
                        f"a run cannot change its {name}, from {ours!s:.200} to {theirs!s:.200}"
                    )
        return problem

    def _shown(self, stage: int) -> Problem:
        problem, settings = self.problem(stage), self.settings
        if settings.imbalance:
            with _in_stage(stage):
                problem = Imbalanced(problem, settings.imbalance)
        if settings.noise_swap or settings.noise_sigma:
            problem = Noisy(problem, settings.noise_swap, settings.noise_sigma)
        return problem


@contextmanager
def _in_stage(stage: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not stage:
            raise
        raise SettingsError(f"in the change after step {stage:,}: {error}") from None


def _checked_steps(given: Sequence[int]) -> Sequence[int]:
    """A range stays one, since it may be endless. Step 0 is no change."""
    if isinstance(given, range) and given.start >= 0 and given.step > 0:
        return given[given.start == 0 :]
    steps = list(given) if isinstance(given, list | tuple | np.ndarray) else [None]
    if not all(isinstance(step, Integral) and int(step) >= 0 for step in steps):
        raise SettingsError(
            f"change_steps must be a list or a rising range of whole steps, not {given!r:.80}"
        )
    return sorted({int(step) for step in steps if step})

"""Multi-step problems: mazes, and Gymnasium's environments.

- An episode is cut off at the environment's `TimeLimit`, or after 1,000 steps if it has none.
  `max_steps` changes that, but cannot lift the limit of an object that you made.
- Unless `problems` is given, a run has as many episodes as fit in about 500,000 steps, but from
  1,000 to 100,000. Where actions are continuous, or inputs are real and seldom recur, the default
  learner has `total_steps` instead: those of 10,000 of the longest episodes, but from 500,000 to 3
  million. It then also ends once it is solved. `xcsgp resume --total-steps` gives it more, and
  `--problems` lifts both ends.
- A run begins with a *probe* of 256 random steps, which shows the scale of each input. Its `steps`
  count the probe and all else that could inform learning. Tests are not counted, since they change
  nothing.
- Each episode is reset with a seed that comes from the run's. If an environment does not repeat
  itself from a seed, the run warns.
- The *return* is the plain sum of an episode's rewards. Learners discount them by `gamma`, by
  default 0.99, so raise that if a reward may be worth waiting 100 steps for. The last test plays
  new episodes: at least 100, and then until the 95% margin is within 0.5% of the returns' range, or
  150,000 steps are taken. `test_episodes` fixes their number. The learning curve has brief tests of
  about 1,000 steps, so it is noisy.
- Drawing every step is slow, so learn without `render_mode="human"`, and watch the exported agent
  instead.

An input may be in any unit. The default learner reads it as it is. Plain XCS sees it rounded, to
about a ten-thousandth of the spread in the probe and at most 18 decimal places, over the whole
range of its space. That range can be about a billion times the spread, and the run warns of a value
beyond it.

If the environment raises an exception, or returns what its spaces and Gymnasium's interface do not
allow, one error names your file and line. A value outside `observation_space` is an error in the
probe. Later, it is a warning, and plain XCS sees the nearest value inside. Of an installed
environment, only plain XCS warns.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from xcsgp.data.maze_file import read_maze
from xcsgp.errors import SettingsError
from xcsgp.own_code.places import failure
from xcsgp.problems.environments import registry
from xcsgp.problems.environments.base import Environment
from xcsgp.problems.environments.gym import Gym
from xcsgp.problems.environments.maze import Maze
from xcsgp.rundir import RunInfo
from xcsgp.settings import Settings
from xcsgp.settings.defaults import OWN_ENVIRONMENT

__all__ = [
    "Environment",
    "Gym",
    "Maze",
    "Origin",
    "build_maze",
    "is_environment",
    "open_environment",
    "origin_of",
]


class Origin(NamedTuple):
    """What any process needs, beside the settings, to make a run's environment."""

    saved: RunInfo | None = None
    """An earlier run with these settings, whose names are kept."""
    own: Any = None
    """The user's environment object."""
    owner: int = 0
    """The process in which that is the user's to close. Any other has a copy."""
    spec: Any = None
    """What the calling program has registered under the problem's name."""
    folder: Path | None = None
    """Where else to look for the problem's module, which the calling program has imported."""


def is_environment(source: object) -> bool:
    gymnasium = sys.modules.get("gymnasium")
    if gymnasium is None:
        return False
    is_a_class = isinstance(source, type) and issubclass(source, gymnasium.Env)
    if is_a_class or isinstance(source, gymnasium.vector.VectorEnv):
        raise SettingsError("give one environment object, as gymnasium.make returns")
    return isinstance(source, gymnasium.Env)


def origin_of(settings: Settings, own: Any = None, saved: RunInfo | None = None) -> Origin:
    """Gather what this program knows of the settings' problem. No module of theirs is imported."""
    name = str(settings.problem)
    if name == OWN_ENVIRONMENT:
        if own is None:
            raise registry.UnavailableError(
                "these runs need your own environment, which is code and is never saved; "
                "give it from Python, as in xcsgp.resume(folder, environment)"
            )
        return Origin(saved, own, os.getpid())
    spec = registry.spec_of(name)
    if registry.module_of(name) in ("", "__main__"):
        return Origin(saved, spec=spec)
    # A spec could not reach a worker before the module that holds its class does.
    return Origin(saved, folder=Path.cwd() if str(Path.cwd()) in sys.path else None)


@contextmanager
def open_environment(settings: Settings, origin: Origin) -> Iterator[Gym]:
    """Make an environment, and in the end close it, unless it is the user's object."""
    name = str(settings.problem)
    env, spec = origin.own, origin.spec
    if env is None and spec is None:
        registry.import_named(name, origin.folder)
        spec = registry.spec_of(name)
    if env is None:
        env = registry.make(name, spec, settings.max_steps)
    try:
        yield Gym(env, settings, origin.saved)
    finally:
        if origin.owner != os.getpid():
            _close(env)


def _close(env: Any) -> None:
    try:
        env.close()
    except Exception as error:
        raise failure("the environment's close", error) from error


def build_maze(settings: Settings, saved: RunInfo | None = None) -> Maze:
    """A saved run keeps its own map, whatever has become of the built-in one of that name."""
    name, kept = str(settings.problem), saved and saved.environment and saved.environment.maze
    return Maze(name, settings.maze or kept or _built_in(name), settings.max_steps, settings.slip)


def _built_in(name: str) -> tuple[str, ...]:
    with resources.as_file(resources.files(__name__) / "mazes" / f"{name}.maze") as path:
        return read_maze(path)

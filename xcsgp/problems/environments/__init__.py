"""Multi-step problems: mazes, and Gymnasium's environments. See docs/multi-step.md."""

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

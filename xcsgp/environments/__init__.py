"""Multi-step problems: mazes, and Gymnasium's environments. See docs/multi-step.md."""

from importlib import resources
from typing import Any

from xcsgp.data.maze_file import read_maze
from xcsgp.environments.base import Environment
from xcsgp.environments.gym import Gym, make_gym
from xcsgp.environments.maze import Maze
from xcsgp.errors import SettingsError
from xcsgp.settings import Settings
from xcsgp.settings.defaults import MAZE, OWN_ENVIRONMENT

__all__ = ["Environment", "Gym", "Maze", "build_environment"]


def build_environment(settings: Settings, own: Any = None) -> Environment:
    """Make the maze or environment that the settings name, or wrap the user's own."""
    name = str(settings.problem)
    if settings.sort == MAZE:
        return Maze(name, settings.maze or _built_in(name), settings.max_steps)
    if name != OWN_ENVIRONMENT:
        return Gym(name, make_gym(name, settings.max_steps), settings)
    if own is None:
        raise SettingsError(
            "these runs need your own environment, which is code and is never saved; "
            "give it from Python, as in xcsgp.resume(folder, environment)"
        )
    return Gym(name, own, settings)


def _built_in(name: str) -> tuple[str, ...]:
    with resources.as_file(resources.files(__name__) / "mazes" / f"{name}.maze") as path:
        return read_maze(path)

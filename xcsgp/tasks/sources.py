"""Turn what the user gave as the source of runs into settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from xcsgp.errors import SettingsError
from xcsgp.problems import Problem
from xcsgp.problems.base import REPEATED
from xcsgp.problems.environments import is_environment
from xcsgp.problems.environments.registry import import_named
from xcsgp.problems.function import CUSTOM, PythonFunction
from xcsgp.settings import Settings, source_name
from xcsgp.settings.components import with_code
from xcsgp.settings.defaults import OWN_ENVIRONMENT, OWN_FUNCTION
from xcsgp.settings.sources import gather_settings
from xcsgp.settings.values import GYM, problem_name
from xcsgp.tasks import TASKS


def own_code(source: object) -> object | None:
    """Return the source if it is the user's function, Problem or environment, and not a name."""
    return None if isinstance(source, str | Path) else source


def folder_name(source: object) -> str:
    if isinstance(source, str | Path):
        return source_name(source)
    return OWN_ENVIRONMENT if is_environment(source) else CUSTOM


def _gives_values(source: object, given: Mapping[str, Any]) -> bool:
    if not callable(source) or isinstance(source, type) or is_environment(source):
        return False
    inputs = Settings.of({key: given[key] for key in given.keys() & {"inputs", "domain"}})
    return PythonFunction(source, inputs).gives_values()


def _needs_formulas(source: object, settings: Settings) -> bool:
    """Tell whether the default learner is to meet rewards that do not come in levels."""
    if not (isinstance(source, Problem) and settings.kind == "semantic" and settings.search_effort):
        return False
    from xcsgp.learners.functions.choice import needs_formulas

    points = source.domain.sample(REPEATED, rng := np.random.default_rng(0))
    rewards = source.typical_payoffs(points, rng)
    again = rewards if source.is_deterministic else source.typical_payoffs(points, rng)
    return needs_formulas(source.domain, points, rewards, again)


def settings_for(source: object, changes: Mapping[str, Any]) -> Settings:
    given = {key: value for key, value in changes.items() if value is not None}
    if isinstance(source, str | Path):
        settings = gather_settings(source, given)
    elif "target" in given or given.get("problem", OWN_FUNCTION) != OWN_FUNCTION:
        raise SettingsError("give an environment, a function, a problem or a target, but only one")
    else:
        problem = OWN_FUNCTION if _gives_values(source, given) else folder_name(source)
        settings = Settings.of(values := {"problem": problem} | with_code(given))
        if "prediction" not in given and _needs_formulas(source, settings):
            settings = Settings.of(values | {"prediction": "formula"})
    name = str(settings.problem)
    if name.startswith(GYM) and name in map(problem_name, (source, given.get("problem"))):
        import_named(name, Path.cwd())  # the user named it, and not a file
    return TASKS[settings.task].completed(settings, own_code(source))

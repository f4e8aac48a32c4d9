"""Which runs read each group of settings."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from pydantic import Field

from xcsgp.settings.components import is_own


class Choices(Protocol):
    """The part of a run's Settings that decides which of the others it reads."""

    @property
    def task(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def keeps_lists(self) -> bool: ...
    @property
    def learner(self) -> str | None: ...
    @property
    def representation(self) -> str: ...
    @property
    def exploration(self) -> str: ...
    @property
    def selection(self) -> str: ...
    @property
    def deletion(self) -> str: ...
    @property
    def fitness(self) -> str: ...
    @property
    def prediction(self) -> str: ...


class Readers(NamedTuple):
    """The runs that read one group of settings."""

    name: str
    reads: Callable[[Choices], bool]

    def setting(self, default: object, description: str, **limits: Any) -> Any:
        field = Field(default, description=description, **limits)
        field.metadata.append(self)
        return field


def _is_xcs(settings: Choices) -> bool:
    return not settings.keeps_lists


def _is_rewarded(settings: Choices) -> bool:
    return _is_xcs(settings) and settings.learner != "ucs"


def _has(settings: Choices, *kinds: str) -> bool:
    """Any setting of conditions may be read by a representation of the user's own."""
    return settings.kind in (*kinds, "own")


def _chose(settings: Choices, value: str, name: str) -> bool:
    """The user's own component may read the settings of the built-in one."""
    return _is_xcs(settings) and (value == name or is_own(value))


def _is_multi_step(settings: Choices) -> bool:
    return settings.task in ("maze", "environment")


EVERY_RUN = Readers("every run", lambda s: True)
NOT_A_FIT = Readers("`run` and `sweep`, and not `fit`", lambda s: s.task != "table")
NOT_A_LIST_FIT = Readers(
    "`run` and `sweep`, and `fit` with a learner", lambda s: s.task != "table" or _is_xcs(s)
)
LEARNER = Readers(
    "every run but the default learner's in a maze or an environment",
    lambda s: _is_xcs(s) or not _is_multi_step(s),
)
REWARDS = Readers(
    "a single-step problem, and not UCS", lambda s: s.task == "single-step" and s.learner != "ucs"
)
SINGLE_STEP = Readers("a single-step problem with actions", lambda s: s.task == "single-step")
ON_A_DOMAIN = Readers(
    "a single-step problem or a function", lambda s: s.task in ("single-step", "function")
)
NAMED_INPUTS = Readers(
    "a single-step problem, a function or an environment",
    lambda s: ON_A_DOMAIN.reads(s) or s.task == "environment",
)
SOLVABLE = Readers(
    "a single-step problem, a maze, or the default learner in an environment",
    lambda s: s.task in ("single-step", "maze") or (s.task == "environment" and s.keeps_lists),
)
MULTI_STEP = Readers("a maze or an environment", _is_multi_step)
MAZE = Readers("a maze", lambda s: s.task == "maze")
ENVIRONMENT = Readers("an environment", lambda s: s.task == "environment")

TREES_OR_LISTS = Readers("trees or lists of rules", lambda s: _has(s, "classic", "semantic"))
MODE = Readers(
    "trees (representation=tree)", lambda s: s.representation == "tree" and NOT_A_LIST_FIT.reads(s)
)
SEARCH = Readers(
    "the default learner (representation=tree, mode=semantic)", lambda s: s.kind == "semantic"
)

XCS = Readers("XCS", _is_xcs)
XCS_OR_FUNCTION = Readers(
    "runs with prediction=formula, and by XCS", lambda s: _is_xcs(s) or s.prediction == "formula"
)
NOT_UCS = Readers("XCS, and not UCS", _is_rewarded)
TREES = Readers("XCS with trees", lambda s: _is_xcs(s) and TREES_OR_LISTS.reads(s))
TERNARY = Readers("ternary conditions (representation=ternary)", lambda s: _has(s, "ternary"))
INTERVALS = Readers("intervals (representation=interval)", lambda s: _has(s, "interval"))
SUBSUMING = Readers(
    "XCS, unless its trees are classic", lambda s: _is_xcs(s) and s.kind != "classic"
)
PLAIN_MULTI_STEP = Readers(
    "plain XCS in a maze or an environment, with prediction=constant",
    lambda s: _is_xcs(s) and _is_multi_step(s) and s.prediction == "constant",
)
TOURNAMENT = Readers(
    "XCS with selection=tournament", lambda s: _chose(s, s.selection, "tournament")
)
VOTE = Readers("XCS with deletion=vote", lambda s: _chose(s, s.deletion, "vote"))
ACCURACY = Readers("XCS with fitness=accuracy", lambda s: _chose(s, s.fitness, "accuracy"))
EPSILON = Readers(
    "XCS with exploration=epsilon",
    lambda s: _is_rewarded(s) and _chose(s, s.exploration, "epsilon"),
)
EXPLORING = Readers(
    "XCS with actions to choose from, and not UCS",
    lambda s: _is_rewarded(s) and s.task != "function",
)
PREDICTING = Readers(
    "XCS in `run` and `sweep`, and not UCS",
    lambda s: (_is_rewarded(s) and s.task != "table") or s.prediction == "formula",
)
NLMS = Readers("XCSF with prediction=nlms", lambda s: _chose(s, s.prediction, "nlms"))
RLS = Readers("XCSF with prediction=rls", lambda s: _chose(s, s.prediction, "rls"))

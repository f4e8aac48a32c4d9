"""The defaults that depend on the kind of learner, and on the kind of problem."""

from collections.abc import Mapping
from typing import Any

from xcsgp.language.functions import is_arithmetic
from xcsgp.settings.components import is_own, kind_of
from xcsgp.settings.values import GYM, lower_case

SMALL_TREE, LARGEST_TREE = 31, 199  # in nodes

MAZES: tuple[str, ...] = "woods1", "woods2", "maze4", "maze5", "maze6", "woods14"
MAZES += "woods101", "woods102", "maze7", "maze10"  # where some cells look alike
OWN_MAZE, OWN_ENVIRONMENT = "maze", "environment"  # as values of `problem`
OWN_FUNCTION = "function"
NAMED_FUNCTIONS = {  # of inputs from 0 to 1
    "sine": "sin(2*pi*X0)",
    "oblique-sine": "sin(2*pi*(X0 + X1))",
    "crossed-ridge": "max(max(exp(-10*(2*X0 - 1)^2), exp(-50*(2*X1 - 1)^2)), "
    "1.25*exp(-5*((2*X0 - 1)^2 + (2*X1 - 1)^2)))",
}

# Those on the fields of the settings are classic XCSGP's, on a single-step problem.
DEFAULTS_BY_KIND: dict[str, dict[str, Any]] = {
    "classic": {},
    "semantic": {
        "estimates": "lifetime",
        "epsilon_0": 0.01,
        "theta_ga": 100,
        "search_effort": 1,
        "guidance": True,
        "max_nodes": LARGEST_TREE,
    },
    # As in the programs of Butz and of Lanzi, though the 2004 paper prints the other order.
    "ternary": {
        "update_order": "error_first",
        "offspring_error": 0.25,
        "ga_subsumption": True,
        "action_set_subsumption": True,
    },
    "interval": {"update_order": "error_first", "offspring_error": 1, "ga_subsumption": True},
}
_EPISODIC = {"population_size": 3000, "update_order": "error_first", "estimates": "recent"}
_EPISODIC |= {"action_set_subsumption": False, "mutation_rate": 0.01, "p_hash": 0.3}
_EPISODIC |= {"rls_lambda": 0.95}  # since payoffs drift while later steps are learned
_XCSF = {"prediction": "rls", "initial_prediction": 0, "update_order": "error_first"}
_XCSF |= {"alpha": 1, "beta": 0.1, "theta_ga": 50, "theta_sub": 100, "selection": "tournament"}
_XCSF |= {"offspring_error": 1, "action_set_subsumption": False}
DEFAULTS_BY_TASK: dict[str, dict[str, Any]] = {
    "single-step": {},
    "function": _XCSF | {"snapshot_every": 5000},
    # A step of a fit is a hundredth of its search.
    "table": {"problems": 100, "snapshot_every": 5, "measure_every": 5, "early_snapshots": False}
    | {"learner": None},
    "maze": _EPISODIC
    | {"problems": 1000, "snapshot_every": 100, "measure_every": 10, "max_steps": 50}
    | {"cover_spread": 0.5},
    "environment": _EPISODIC | {"gamma": 0.99, "epsilon_0": 0.01, "initial_prediction": 0},
}
# These come before all of the above.
UCS_DEFAULTS = {"mode": "classic", "estimates": "lifetime", "epsilon_0": 1, "nu": 10}
UCS_DEFAULTS |= {"offspring_experience": 0, "action_set_subsumption": False}
POPULATION_ON_A_TABLE = {"representation": "interval", "mode": "classic", "population_size": 2000}
POPULATION_ON_A_TABLE |= {"problems": 50_000, "snapshot_every": 5000, "measure_every": 2500}
BITS_OF_A_TABLE = {"p_hash": 0.95, "mutation_rate": 0.01, "action_set_subsumption": False}


def task_of(problem: Any, target: Any = None) -> str:
    name = lower_case(problem)
    if name in tuple(NAMED_FUNCTIONS) or (isinstance(target, str) and is_arithmetic(target)):
        return "function"
    if name in tuple(DEFAULTS_BY_TASK):
        return str(name)
    return (
        "maze" if name in MAZES else "environment" if str(name).startswith(GYM) else "single-step"
    )


def with_defaults(values: Mapping[str, Any]) -> dict[str, Any]:
    if (learner := lower_case(values.get("learner"))) == "ucs":
        values = {**UCS_DEFAULTS, **values}
    if learner and task_of(values.get("problem")) == "table":
        has_bits = lower_case(values.get("representation")) == "ternary"
        values = {**POPULATION_ON_A_TABLE, **(BITS_OF_A_TABLE if has_bits else {}), **values}
    representation = str(lower_case(values.get("representation", "tree")))
    is_tree, task = representation == "tree", task_of(values.get("problem"), values.get("target"))
    is_searched = str(values.get("search_effort")).strip() not in ("0", "0.0")
    usual = "formula" if task == "function" and is_searched else "constant"
    prediction = lower_case(values.get("prediction", usual))
    if prediction != "formula" and (task == "function" or prediction != "constant"):
        values = {"mode": "classic", **values}
    kind = str(lower_case(values.get("mode", "semantic"))) if is_tree else representation
    if is_own(values.get("representation")):
        kind, values = kind_of(values["representation"]), {**values, "mode": "classic"}
    early = kind == "semantic" and "snapshot_every" not in values
    by_task = DEFAULTS_BY_TASK[task]
    if kind == "semantic" and "formula" in (prediction, usual):
        # This is no XCS, and its epsilon_0 depends on the problem.
        searching = {"search_effort": 1, "max_nodes": LARGEST_TREE, "early_snapshots": early}
        return {**searching, "prediction": "formula", **values}
    if str(values.get("memory") or 0).strip() != "0" and (kind != "semantic" or not is_searched):
        # A register needs writes that are not random.
        by_task = by_task | {"exploration": "epsilon"}
    if "update_order" in by_task and is_tree and not is_searched:
        kind = "classic"  # its payoffs drift, as plain XCS's do
    return {**DEFAULTS_BY_KIND.get(kind, {}), "early_snapshots": early, **by_task, **values}

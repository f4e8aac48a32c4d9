"""The parts of the manual that are made from the code. To write them: python -m tests.pages"""

import dataclasses
import inspect
import json
import re
from functools import cached_property
from importlib import import_module
from pathlib import Path

import bbanalysis
import xcsgp
from bbanalysis.output.chosen import Lineage, Plot
from xcsgp.experiments.comparison import Comparison
from xcsgp.experiments.results import Sweep
from xcsgp.language import resolve_domain
from xcsgp.reproduction import Reproduction
from xcsgp.reproduction.baselines import Baselines
from xcsgp.rundir import Run
from xcsgp.settings import Settings
from xcsgp.settings.components import REPLACEABLE
from xcsgp.settings.defaults import DEFAULTS_BY_KIND, DEFAULTS_BY_TASK, UCS_DEFAULTS
from xcsgp.settings.model import choices_of, readers_of
from xcsgp.tasks.results import EnvironmentResult, FunctionResult, MazeResult, RunResult

DOCS = Path(__file__).parents[1] / "docs"
RETURNED = {
    xcsgp: [
        RunResult,
        FunctionResult,
        MazeResult,
        EnvironmentResult,
        Sweep,
        Comparison,
        Baselines,
        Reproduction,
        Run,
    ],
    bbanalysis: [Plot, Lineage],
}
REFERENCE = {  # the modules whose docstrings say what a user needs to look up
    "Files": "xcsgp.rundir.schema xcsgp.rundir.score xcsgp.rundir.findings xcsgp.rundir.lineage "
    "xcsgp.rules.saved_policy xcsgp.rundir.fit_record xcsgp.rules.models bbanalysis.output.tables",
    "Tables and exports": "xcsgp.data.reader xcsgp.data.new_rows xcsgp.rules.written "
    "xcsgp.rules.exports xcsgp.rules.exports.as_sql",
    "Your own code": "xcsgp.problems.base xcsgp.problems.environments xcsgp.engine.components",
    "The analyzer": "bbanalysis.judging.status bbanalysis.canonical.symbolic "
    "bbanalysis.importers.importing bbanalysis.importers.program_table",
}
MEMBERS = {  # that are public, beside the fields
    "Batch": "table metrics",
    "Sweep": "table",
    "Comparison": "figure save",
    "Baselines": "summary",
    "Run": "open steps snapshot metrics",
    "RuleSet": "table export to_sympy",
    "Model": "load save choose rule_set",
    "Problem": "classify payoffs payoff_levels draw_points after",
    "XCSGPClassifier": "fit predict predict_proba explain choose to_text to_sympy save load",
    "XCSGPRegressor": "fit predict predict_interval",
    "Analysis": "report blocks building_blocks frequencies recurrence parts lineage displacements "
    "coverage mistakes kept_whole recurring_figure learning_figure map_figure "
    "generations to_sympy to_deap",
    "Recorder": "record fit compile notes",
    "RunAnalysis": "containment input_frequencies inputs missed trends_figure inputs_figure "
    "containment_figure policy_figure cells_figure fit_figure bloat_figure",
    "Plot": "means trends figure save",
    "Lineage": "table figure save",
}
API_START = """# The Python API

Each command is also a function. This page is made from the docstrings, and
[the glossary](glossary.md) explains their words. A function that starts runs takes
[settings](settings.md) as further keywords. `out` is its folder, `jobs` its number of processes,
and `scheduler` [a cluster](running.md#on-a-cluster). Bad input raises `xcsgp.InputError`.
Figures are matplotlib's, and tables are pandas data frames.
"""


def settings_table():
    rows = ["| setting | default | meaning | read by |", "|---|---|---|---|"]
    for name, field in Settings.model_fields.items():
        values = {"": field.default} | {
            f"{kind}: ": each[name]
            for kind, each in (DEFAULTS_BY_KIND | DEFAULTS_BY_TASK | {"ucs": UCS_DEFAULTS}).items()
            if name in each
        }
        default = "; ".join(
            f"{kind}`{json.dumps(value)}`"
            for kind, value in values.items()
            if value not in (None, ())
        )
        choices = [f"`{choice}`" for choice in choices_of(name)]
        choices += ["or [your own](extending.md#components)"] * (name in REPLACEABLE)
        listed = f" One of {', '.join(choices)}." if choices else ""
        readers = readers_of(name).name
        rows.append(f"| `{name}` | {default} | {field.description}{listed} | {readers} |")
    return "\n".join(rows)


def call(name, function):
    signature = inspect.signature(function)
    parameters = [
        p.replace(annotation=p.empty, default=... if inspect.isroutine(p.default) else p.default)
        for p in signature.parameters.values()
        if p.name not in ("self", "cls")
    ]
    return f"{name}{inspect.Signature(parameters)}".replace("Ellipsis", "...")


def prose(thing):
    """Return a docstring without its examples."""
    assert thing.__doc__ and not re.match(r"\w+\(", thing.__doc__), f"{thing} has no docstring"
    text = inspect.cleandoc(thing.__doc__).partition("\n\n>>>")[0]
    return re.sub(r"(?m)^(\w+) : ", r"- `\1`: ", text.replace("Parameters\n----------\n", ""))


def member(kind, name):
    found = inspect.getattr_static(kind, name)
    if not isinstance(found, property | cached_property):
        name = call(name, found := getattr(found, "__func__", found))
    return f"- `{name}`: {' '.join(prose(found).split())}\n"


def entry(name, thing):
    parts = [f"### {name}\n"]
    if inspect.isfunction(thing) or thing in (
        xcsgp.XCSGPClassifier,
        xcsgp.XCSGPRegressor,
        xcsgp.Problem,
        bbanalysis.Recorder,
    ):
        parts.append(f"    {call(name, thing)}\n")
    parts.append(f"{prose(thing)}\n")
    if dataclasses.is_dataclass(thing) and thing is not xcsgp.RuleSet:
        shared = dataclasses.fields(RunResult) if RunResult in thing.__mro__[1:] else ()
        own = [f"`{field.name}`" for field in dataclasses.fields(thing) if field not in shared]
        parts.append(f"Fields: {', '.join(own)}.\n")
    parts.append("".join(member(thing, each) for each in MEMBERS.get(thing.__name__, "").split()))
    return "\n".join(filter(None, parts))


def api_page():
    parts = [API_START]
    for package, returned in RETURNED.items():
        public = {name: getattr(package, name) for name in package.__all__}
        names = sorted(public, key=lambda name: (inspect.isclass(public[name]), name))
        parts.append(f"## {package.__name__}\n")
        parts += [entry(f"{package.__name__}.{name}", public[name]) for name in names]
        parts.append(f"## What {package.__name__} also returns\n")
        parts += [entry(kind.__name__, kind) for kind in returned]
    parts.append(f"## Domains\n\n{entry('xcsgp.language.resolve_domain', resolve_domain)}")
    for title, modules in REFERENCE.items():
        parts.append(f"## {title}\n")
        parts += [f"### {name}\n\n{prose(import_module(name))}\n" for name in modules.split()]
    return "\n".join(parts)


if __name__ == "__main__":
    (DOCS / "api.md").write_text(api_page(), "utf-8")
    old = (DOCS / "settings.md").read_text("utf-8")
    new = re.sub(r"\| setting \| default.*", lambda _: settings_table() + "\n", old, flags=re.S)
    (DOCS / "settings.md").write_text(new, "utf-8")

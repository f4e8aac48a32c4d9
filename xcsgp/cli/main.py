"""The `xcsgp` command and its subcommands."""

from collections.abc import Callable

from xcsgp.cli import comparing, fitting, models, reference, running, scoring, theory
from xcsgp.cli.common import TAKES_A_CONDITION, make_app, reports_errors

app = make_app("xcsgp", "XCS with symbolic and ternary conditions.")

_TAKING_A_TARGET: list[Callable[..., None]] = [running.run, running.sweep]
_OTHERS: list[Callable[..., None]] = [
    running.resume,
    models.rules,
    fitting.fit,
    models.predict,
    scoring.score,
    comparing.compare,
    comparing.baselines,
    theory.advise,
    theory.reproduce,
    reference.settings,
]

for command in _TAKING_A_TARGET:
    app.command(context_settings=TAKES_A_CONDITION)(reports_errors(command))
for command in _OTHERS:
    app.command()(reports_errors(command))

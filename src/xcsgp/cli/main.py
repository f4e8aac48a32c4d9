"""The `xcsgp` command and its subcommands."""

from xcsgp.cli import reference, running
from xcsgp.cli.common import TAKES_A_CONDITION, make_app, reports_errors

app = make_app("xcsgp", "XCS with symbolic and ternary conditions.")

for command in (running.run,):
    app.command(context_settings=TAKES_A_CONDITION)(reports_errors(command))
app.command()(reports_errors(reference.settings))

"""The docs' commands and examples run, their links work, and the settings page is current.

To print the table of settings: python -m tests.test_docs
"""

import json
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import bbanalysis.cli
import xcsgp.cli.main
from xcsgp.settings import Settings
from xcsgp.settings.defaults import DEFAULTS_BY_KIND, DEFAULTS_BY_SORT

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
APPS = {"xcsgp": xcsgp.cli.main.app, "bbanalysis": bbanalysis.cli.app}
# Commands that take long at their defaults are tried in a shorter form.
SHORTER = {"study": ["--runs", "2", "--problems", "3000"], "reproduce": ["--runs", "1"]}
# The first compiles engines of its own, and the others run studies.
MARKS = dict.fromkeys(
    ["extending.md", "analysis.md", "following.md", "lineage.md", "multi-step.md"], pytest.mark.slow
)


def blocks(page):
    return re.findall(r"^```(sh|python|csv \S+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, marks=MARKS.get(page.name, ())) for page in PAGES if blocks(page)],
    ids=lambda page: page.name,
)
def test_commands_and_examples_run(page, workdir):
    namespace = {"__name__": "example"}
    for kind, code in blocks(page):
        if kind == "python":
            exec(code, namespace)
        elif kind == "sh":
            for line in re.findall(r"^uv run ((?:xcsgp|bbanalysis) .*)", code, re.M):
                program, *arguments = shlex.split(line, comments=True)
                result = CliRunner().invoke(
                    APPS[program], arguments + SHORTER.get(arguments[0], [])
                )
                assert result.exit_code == 0, f"{line}\n{result.output}"
        else:
            (workdir / kind.split()[1]).write_text(code, "utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]


def settings_table():
    rows = ["| setting | default | meaning |", "|---|---|---|"]
    for name, field in Settings.model_fields.items():
        values = {"": field.default} | {
            f"{kind}: ": each[name]
            for kind, each in (DEFAULTS_BY_KIND | DEFAULTS_BY_SORT).items()
            if name in each
        }
        default = "; ".join(
            f"{kind}`{json.dumps(value)}`"
            for kind, value in values.items()
            if value not in (None, ())
        )
        choices = [
            f"`{choice}`"
            for choice in getattr(field.annotation, "__args__", ())
            if isinstance(choice, str)
        ]
        listed = f" One of {', '.join(choices)}." if choices else ""
        rows.append(f"| `{name}` | {default} | {field.description}{listed} |")
    return "\n".join(rows)


def test_the_settings_page_is_current():
    assert settings_table() in (ROOT / "docs/settings.md").read_text("utf-8")


if __name__ == "__main__":
    print(settings_table())

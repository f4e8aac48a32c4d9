"""The docs' commands and examples run, their links work, and what is made from the code is current.

To bring that up to date: python -m tests.pages
"""

import re
import shlex
from importlib.util import find_spec
from pathlib import Path

import pytest
from typer.testing import CliRunner

import bbanalysis.cli
import xcsgp.cli.main
from tests.pages import api_page, settings_table

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
APPS = {"xcsgp": xcsgp.cli.main.app, "bbanalysis": bbanalysis.cli.app}
# Commands that take long at their defaults are tried in a shorter form.
SHORTER = {
    ("bbanalysis", "study"): ["--runs", "2", "--problems", "3000"],
    ("xcsgp", "reproduce"): ["--runs", "1"],
}
# These compile engines of their own, or run studies.
MARKS = dict.fromkeys(
    ["extending.md", "analysis.md", "multi-step.md", "tutorial.md", "functions.md"],
    pytest.mark.slow,
)
MARKS["importing.md"] = pytest.mark.skipif(not find_spec("gplearn"), reason="needs the group gp")
MOST_PAGES, MOST_WORDS = 20, 20_000


def blocks(page):
    return re.findall(
        r"^```(sh|python|csv \S+|python \S+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S
    )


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
                    APPS[program], arguments + SHORTER.get((program, arguments[0]), [])
                )
                assert result.exit_code == 0, f"{line}\n{result.output}"
        else:
            (workdir / kind.split()[1]).write_text(code, "utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(ROOT.glob("docs/examples/*.py")), ids=lambda p: p.name)
def test_an_example_runs_and_the_manual_names_it(path, workdir):
    exec(path.read_text("utf-8"), {"__name__": "example"})
    assert any(f"(examples/{path.name})" in page.read_text("utf-8") for page in PAGES)


def test_the_manual_is_short():
    written = [page for page in PAGES[2:] if page.name not in ("api.md", "settings.md")]
    assert len(written) <= MOST_PAGES
    assert sum(len(page.read_text("utf-8").split()) for page in written) <= MOST_WORDS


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


def test_the_settings_page_is_current():
    assert settings_table() in (ROOT / "docs/settings.md").read_text("utf-8")


def test_the_api_page_is_current():
    assert api_page() == (ROOT / "docs/api.md").read_text("utf-8")

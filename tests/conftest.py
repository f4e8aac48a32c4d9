import json
import shutil
import signal
import subprocess
import sys
from contextlib import nullcontext
from hashlib import sha256
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# A shell starts a background job with Ctrl-C ignored, and the tests that press it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

EXACT = {"float_precision": "round_trip"} if pd.__version__.startswith("2.") else {}
XCSGP = [sys.executable, "-m", "xcsgp"]


@pytest.fixture
def workdir(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def xcsgp_cli(workdir):
    """Run the command in this process, and check its exit status."""
    from xcsgp.cli.main import app

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        if status:
            return result.stderr
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    return invoke


@pytest.fixture
def data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def postgres():
    """A connection to a real server, or None if PostgreSQL is not installed."""
    from tests.databases import postgres_programs, postgres_server

    with postgres_server() if postgres_programs() else nullcontext() as engine:
        yield engine


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if path is None:
        pytest.skip("no browser on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield (browser := playwright.chromium.launch(executable_path=path))
        browser.close()


@pytest.fixture
def visit(browser):
    """Open a report. The test fails if the page logs an error, or asks for any other file."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 720}), []
    page.set_default_timeout(10_000)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on(
        "request", lambda r: "report.html" in r.url or r.url[:5] == "data:" or faults.append(r.url)
    )
    yield lambda report, anchor="": (page.goto(report.as_uri() + anchor), page)[1]
    page.close()
    assert faults == []


def run_command(*arguments, **options):
    """Run the command in a process of its own."""
    command = [*XCSGP, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def results(folder):
    """Return a digest of every snapshot and metrics file under a folder."""
    paths = [*Path(folder).rglob("snapshots/[0-9]*"), *Path(folder).rglob("metrics.csv")]
    return {str(path.relative_to(folder)): sha256(path.read_bytes()).hexdigest() for path in paths}

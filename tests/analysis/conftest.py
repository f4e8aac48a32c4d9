"""Synthetic run folders, whose every count is known."""

import pytest
from typer.testing import CliRunner

import bbanalysis
from bbanalysis.cli import app
from xcsgp.language import parse_ranges, resolve_domain
from xcsgp.rundir import SNAPSHOT_COLUMNS, RunInfo, RunWriter

ACCURATE = {"action": 1, "prediction": 1000.0, "error": 0.0, "fitness": 1.0, "experience": 100}
ACCURATE |= {"action_set_size": 500.0, "time_stamp": 0}


def write_run(folder, snapshots, *, seed=0, ranges=(), names=("X0", "X1"), accuracy=1.0, **changes):
    """Write snapshots 1,000 steps apart. A rule is (condition, numerosity, {other columns})."""
    fields = {"representation": "tree", "target": "X0 + X1 > 4", "actions": 2, "payoffs": (0, 1000)}
    inputs = resolve_domain(names, parse_ranges(ranges)).inputs
    info = RunInfo(seed=seed, inputs=inputs, settings={}, versions={}, **fields | changes)
    folder.mkdir(exist_ok=True)
    writer = RunWriter(folder, info)
    for index, rules in enumerate(snapshots, 1):
        rows = [
            ACCURATE | {"condition": condition, "numerosity": copies} | dict(*more)
            for condition, copies, *more in rules
            if copies
        ]
        writer.write_snapshot(1000 * index, {c: [row[c] for row in rows] for c in SNAPSHOT_COLUMNS})
    writer.write_metrics([(1000 * k, accuracy, 0.0, 1, 0.5) for k in range(1, len(snapshots) + 1)])
    return folder


@pytest.fixture(scope="session", name="write_run")
def write_run_fixture():
    return write_run


@pytest.fixture
def analyzed(tmp_path):
    """Write one synthetic run, and analyze it without figures."""

    def analyze(snapshots, *, identity="meaning", group_by="payoff", **changes):
        folder = write_run(tmp_path / f"run{len(list(tmp_path.iterdir()))}", snapshots, **changes)
        return bbanalysis.analyze(folder, identity=identity, group_by=group_by, formats=(), jobs=1)

    return analyze


@pytest.fixture
def cli():
    return lambda *words, input=None: CliRunner().invoke(app, list(map(str, words)), input=input)

"""Ctrl-C, power cuts, damaged caches, and the user's own files."""

import json
import os
import random
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

import bbanalysis
import xcsgp
from tests.conftest import XCSGP, results
from xcsgp.errors import RunFolderError
from xcsgp.experiments.experiment import Experiment

posix = pytest.mark.skipif(os.name != "posix", reason="these use POSIX signals")
INTERRUPTS = int(os.environ.get("XCSGP_INTERRUPTS", 2))
ESTIMATOR = """
import sys, pandas, xcsgp
table = pandas.read_csv("noise.csv")
for _ in sys.stdin:
    try:
        print("fitting", flush=True)
        xcsgp.XCSGPClassifier(search_effort=100).fit(table.iloc[:, :-1], table.iloc[:, -1])
    except KeyboardInterrupt:
        print("interrupted", flush=True)
"""


@pytest.fixture
def noise(workdir):
    Experiment.warm_up(xcsgp.load_settings("X0 > 1"))
    cells = np.random.default_rng(0).integers(0, 10, (600, 9))
    pd.DataFrame(cells, columns=list("abcdefghy")).to_csv("noise.csv", index=False)


@posix
@pytest.mark.parametrize(
    "arguments",
    [
        ["fit", "noise.csv", "--set=search_effort=100", "--jobs=1"],
        ["run", "X0*X1 > X2*X3 + X4*X5", "--problems=100000000", "--runs=2"],
    ],
    ids=["fit", "run"],
)
@pytest.mark.slow
def test_ctrl_c_at_random_moments_of_a_command(arguments, noise):
    rng = random.Random(0)
    for _ in range(INTERRUPTS):
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([*XCSGP, *arguments], start_new_session=True, **pipes) as process:
            time.sleep(rng.uniform(0.3, 4))  # before that, Python itself may still be starting
            os.killpg(process.pid, signal.SIGINT)
            errors = process.communicate(timeout=120)[1]
        assert process.returncode == 130 and "Interrupted" in errors, errors


@posix
@pytest.mark.slow
def test_ctrl_c_at_random_moments_of_the_estimator(noise):
    rng = random.Random(0)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", ESTIMATOR], **pipes) as process:
        for _ in range(2 * INTERRUPTS):
            print(file=process.stdin, flush=True)
            assert process.stdout.readline() == "fitting\n"
            time.sleep(rng.uniform(0, 1.5))
            process.send_signal(signal.SIGINT)
            assert process.stdout.readline() == "interrupted\n"


def test_an_interrupt_that_is_dropped_or_disguised_still_counts():
    from xcsgp.interrupts import interruptible

    for disguise in (None, ImportError()):
        with pytest.raises(KeyboardInterrupt), interruptible():
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                if disguise:
                    raise disguise from None
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_an_import_is_never_left_half_done(tmp_path, monkeypatch):
    from xcsgp.interrupts import interruptible

    (tmp_path / "slow.py").write_text("import signal\nsignal.raise_signal(2)\nwhole = True")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(KeyboardInterrupt), interruptible():
        __import__("slow")
        while True:
            time.sleep(0.01)
    assert sys.modules.pop("slow").whole


def test_numba_is_never_left_with_half_of_a_registry():
    from numba.core.typing.context import BaseContext
    from numba.core.typing.templates import Registry

    from xcsgp.interrupts import interruptible

    loaded, registry = [], Registry()
    registry.functions += [lambda _: None]

    class Context(BaseContext):
        def insert_function(self, template):
            signal.raise_signal(signal.SIGINT)
            loaded.append(template)

    registry.functions[0].metadata = {}
    with pytest.raises(KeyboardInterrupt), interruptible():
        Context().install_registry(registry)
        while True:
            time.sleep(0.01)
    assert loaded


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("rows.npz", ["fit", "t.csv"]),
        ("seed-000/metrics.csv", ["run", "mux6"]),
        ("challenges.svg", ["advise", "--length=20", "--order=5"]),
        ("claims.csv", ["reproduce", "1"]),
        ("accuracy-summary.csv", ["compare", "runs/mux6"]),
    ],
)
def test_a_users_file_is_never_overwritten(name, command, xcsgp_cli, workdir):
    xcsgp.run("mux6", problems=300, runs=1)
    (workdir / "t.csv").write_text("x,y\n1,a\n2,b\n")
    mine = workdir / "out" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    assert "never overwritten" in xcsgp_cli(*command, "--out=out", status=2)
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("name", ["report.html", "blocks.csv", "containment/seed-000.graphml"])
def test_an_analysis_replaces_only_what_it_wrote(name, workdir):
    runs, mine = xcsgp.run("mux6", problems=300, runs=1).out, workdir / "out" / name
    mine.parent.mkdir(parents=True)
    for _ in ("the user's own", "and one that the user has edited"):
        mine.write_text("mine")
        with pytest.raises(RunFolderError, match="never overwritten"):
            bbanalysis.analyze(runs, out="out", formats=())
        assert mine.read_text() == "mine"
        mine.unlink()
        bbanalysis.analyze(runs, out="out", formats=())


def test_analyzing_again_leaves_only_current_files(workdir):
    runs = xcsgp.run("mux6", problems=300, runs=2, jobs=1).out
    out = bbanalysis.analyze(runs, formats=["pdf"], jobs=1).out
    (out / ".analysis.partial").mkdir()
    (out / "figures/mine.pdf").write_text("mine")
    (runs / "seed-001").rename("elsewhere")
    bbanalysis.analyze(runs, formats=(), jobs=1)
    inner = {path.name for path in out.glob("*/*")} | {p.name for p in out.glob(".*part*")}
    assert inner == {
        "mine.pdf",
        "analysis.json",
        "seed-000.graphml",
        "seed-000.json",
        "seed-000.csv",
    }


def test_resuming_a_study_gives_its_report(xcsgp_cli, workdir, monkeypatch):
    from typer.testing import CliRunner

    from bbanalysis import cli

    with monkeypatch.context() as killed:
        killed.setattr("bbanalysis.cli.analyzing._analyze", lambda *_: sys.exit(137))
        arguments = ["study", "mux6", "--runs=1", "--problems=300", "--group-by=action", "--out=s"]
        assert CliRunner().invoke(cli.app, arguments).exit_code == 137
    assert (workdir / xcsgp_cli("resume", "s", "--json")["report"]).exists()
    assert set(pd.read_csv("s/analysis/blocks.csv")["payoff"]) == {"all"}


@posix
def test_every_finished_file_was_on_disk_before_it_had_its_name(workdir, monkeypatch):
    synced, fsync = {}, os.fsync

    def recording(descriptor):
        status = os.fstat(descriptor)
        named = {path.stat().st_ino for path in workdir.rglob("*") if ".partial" not in str(path)}
        synced.setdefault(status.st_ino, []).append(status.st_ino in named)
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", recording)
    out = xcsgp.run("mux6", problems=2000, runs=1).out
    bbanalysis.analyze(out, formats=())
    for path in out.rglob("[!.]*"):
        assert path.is_dir() or False in synced[path.stat().st_ino], path
        assert path.parent.stat().st_ino in synced


def test_an_empty_run_file_is_written_again(workdir):
    out = xcsgp.run("mux6", problems=2000, runs=1).out
    before = results(out), (out / "seed-000/run.json").read_text()
    (out / "seed-000/run.json").write_text("")
    xcsgp.resume(out)
    assert (results(out), (out / "seed-000/run.json").read_text()) == before


def test_another_releases_run_goes_on_or_is_left_alone(xcsgp_cli, workdir):
    def by_another_release(out, **changes):
        xcsgp.run("mux6", problems=2000, runs=1, out=out, **changes)
        path = workdir / out / "seed-000/run.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"versions": {"xcsgp": "0.0.9"}}))
        return lambda: {p: p.read_bytes() for p in (workdir / out).rglob("*") if p.is_file()}

    by_another_release("same")
    assert xcsgp.resume("same", problems=3000).runs[0].warning is None
    assert results("same") == results(xcsgp.run("mux6", problems=3000, runs=1).out)

    files = by_another_release("other", beta=0.3)  # an engine that learns something else
    (workdir / "other/plan.json").write_text(
        (workdir / "same/plan.json").read_text().replace("3000", "2000")
    )
    before = files()
    assert xcsgp_cli("resume", "other", "--json")["runs"][0]["problems"] == 2000
    message = xcsgp_cli("resume", "other", "--problems", 3000, status=2)
    assert "another release, xcsgp 0.0.9" in message and "damaged" not in message
    assert files() == before


def test_a_damaged_compile_cache_heals(tmp_path, monkeypatch):
    import numba

    from xcsgp.conditions.bits import words_for
    from xcsgp.jit import cache as compile_cache

    def compiles():
        function = compile_cache.CachedFunction(words_for, (xcsgp.Settings,), {})
        assert function(65) == 2
        return bool(function.dispatcher.stats.cache_misses)

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert [compiles(), compiles()] == [True, False]
    for pattern, kept in (("*.nbi", 0), ("*.nbc", 0), ("*.nbc", 900)):
        (path,) = tmp_path.rglob(pattern)
        path.write_bytes(path.read_bytes()[:kept].ljust(kept and path.stat().st_size, b"\0"))
        assert [compiles(), compiles()] == [True, False]

    digest = compile_cache._digest(())
    monkeypatch.setattr(numba.config, "CPU_NAME", "another")
    assert compile_cache._digest.__wrapped__(()) != digest


def test_what_another_process_is_compiling_is_left_to_it(tmp_path, monkeypatch):
    import numba
    from filelock import FileLock

    from xcsgp import jit
    from xcsgp.conditions.bits import words_for

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    entry, rows, compiled = jit.entry_point(words_for), np.int64(65), []
    twin = jit.CachedFunction(words_for, (np.int64,), {})
    with jit.on_compile(lambda: compiled.append(1)), jit.sharing_the_compiling() as skipped:
        with FileLock(twin.folder / f"lock.{twin.name}"):
            assert entry(rows) == 2 and skipped == {twin.name} and not compiled
        assert entry(rows) == 2 and compiled


BUILDS = [
    ("X0 > 1", {}),
    ("X0 > 1", {"mode": "classic"}),
    ("X0 > 1", {"mode": "classic", "initial_population": "filled"}),
    ("X0 > 1", {"representation": "interval"}),
    ("X0 > 1", {"learner": "ucs"}),
    ("X0 * X1", {}),
    ("X0 * X1", {"prediction": "rls", "mode": "classic"}),
    ("X0 * X1", {"prediction": "rls", "representation": "interval"}),
    ("mux6", {}),
    ("mux6", {"learner": "ucs"}),
    ("maze4", {}),
    ("maze4", {"representation": "tree", "mode": "semantic"}),
    ("maze4", {"representation": "tree", "mode": "classic"}),
    (None, {}),
    (None, {"learner": "xcs"}),
    (None, {"learner": "ucs"}),
]


@pytest.mark.parametrize(("source", "changes"), BUILDS, ids=str)
def test_a_warm_up_runs_as_python_while_another_process_compiles(source, changes, monkeypatch):
    from xcsgp import jit
    from xcsgp.tasks import TASKS

    of_a_table = {"problem": "table", **changes}
    settings = xcsgp.load_settings(source, **changes) if source else xcsgp.Settings.of(of_a_table)
    monkeypatch.setattr(jit.CachedFunction, "load", lambda *_, waits: False)
    with jit.sharing_the_compiling() as skipped:
        TASKS[settings.task].warm_up(settings)
    assert skipped


def test_running_out_of_memory_names_the_settings(xcsgp_cli, monkeypatch):
    def too_much(*_):
        raise MemoryError

    Experiment.warm_up(xcsgp.load_settings("mux6"))
    monkeypatch.setattr("xcsgp.engine.learner.new_population", too_much)
    message = xcsgp_cli("run", "mux6", "--jobs=1", status=1)
    assert "population_size" in message and "MemoryError" not in message

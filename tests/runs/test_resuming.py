"""Nothing is lost: real processes, killed, starved and racing."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
import zipfile

import psutil
import pytest

import xcsgp
from tests.conftest import XCSGP, results, run_command
from xcsgp.errors import RunFolderError
from xcsgp.experiments.compiling import compile_engine

posix = pytest.mark.skipif(os.name != "posix", reason="these use POSIX signals and limits")
KINDS = {
    "classic": ("lanzi2007", {}),
    "classic, sampled": ("lanzi2007", {"domain": "-500..500", "test_size": 50}),
    "ternary": ("mux11", {"initial_population": "filled"}),
    "semantic": ("(X0 - 4)^2 + X1*X2 < 19", {"guidance": True, "search_effort": 0.05}),
    "semantic, sampled": (
        "X0 * X1 > 9000",
        {"domain": "-500..500", "test_size": 50, "search_effort": 0.2},
    ),
    "semantic, bits": (
        "mux20",
        {
            "representation": "tree",
            "mode": "semantic",
            "search_effort": 0.1,
            "snapshot_every": 1000,
        },
    ),
}
LONG = [
    "mux11",
    "--runs",
    "4",
    "--problems",
    "100000",
    "--set",
    "snapshot_every=2000",
    "--jobs",
    "2",
]


def small(kind, out, problems):
    source, changes = KINDS[kind]
    return xcsgp.run(source, out=out, problems=problems, runs=1, population_size=150, **changes).out


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    out = tmp_path_factory.mktemp("whole")
    xcsgp.run("mux11", runs=4, problems=100_000, snapshot_every=2000, jobs=1, out=out)
    return results(out)


def start(*arguments):
    return subprocess.Popen(
        [*XCSGP, *map(str, arguments)],
        stderr=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    )


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def snapshots(folder):
    return len(list(folder.glob("*/snapshots/[0-9]*")))


def all_ended(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))


@pytest.mark.parametrize("kind", KINDS)
def test_an_extended_run_equals_one_that_never_stopped(kind, tmp_path):
    parts = small(kind, tmp_path / "parts", 1234)
    for problems in (4096, 6000, 9000, 9000):
        assert xcsgp.resume(parts, problems=problems).runs[0].warning is None
    assert results(parts) == results(small(kind, tmp_path / "whole", 9000))
    assert sorted(path.name[:9] for path in parts.glob("*/earlier-ends/*")) == [
        "000001234",
        "000004096",
    ]
    assert xcsgp.find_runs(parts)[0].info.settings["problems"] == 9000


def test_a_checkpoint_spares_the_replay(tmp_path, monkeypatch):
    from xcsgp.engine.learner import Learner

    out, steps, learn = small("classic", tmp_path, 5000), [], Learner.learn
    monkeypatch.setattr(
        Learner,
        "learn",
        lambda self, rows, payoffs: (steps.append(len(rows)), learn(self, rows, payoffs)),
    )
    xcsgp.resume(out, problems=6000)
    assert sum(steps) == 1000


@pytest.mark.parametrize(
    "damage", ["cut checkpoint", "flipped byte", "other seed's", "no checkpoint", "cut snapshot"]
)
def test_damage_is_repaired_by_replay(damage, tmp_path):
    out, whole = small("classic", tmp_path / "a", 3000), small("classic", tmp_path / "b", 4000)
    path = (
        out
        / "seed-000"
        / ("snapshots/000002000.csv.gz" if "snapshot" in damage else "checkpoint.npz")
    )
    content = bytearray(path.read_bytes())
    if damage == "flipped byte":  # of the data, since some bytes of a header mean nothing
        with zipfile.ZipFile(path) as archive:
            member = max(archive.infolist(), key=lambda each: each.compress_size)
        content[member.header_offset + member.compress_size // 2] ^= 255
    path.write_bytes(content[: len(content) // 3] if "cut" in damage else content)
    if damage == "no checkpoint":
        path.unlink()
    if damage == "other seed's":
        other = xcsgp.run(
            out=tmp_path / "c", problems=3000, runs=1, population_size=150, seed=1
        ).out
        shutil.copy(other / "seed-001/checkpoint.npz", path)
    warning = xcsgp.resume(out, problems=4000).runs[0].warning
    assert results(out) == results(whole)
    assert (warning is None) == (damage == "no checkpoint")


def test_a_snapshot_that_differs_is_never_overwritten(xcsgp_cli, tmp_path):
    out = small("classic", tmp_path / "a", 3000)
    shutil.copy(
        out / "seed-000/snapshots/000001000.csv.gz", out / "seed-000/snapshots/000002000.csv.gz"
    )
    (out / "seed-000/checkpoint.npz").unlink()
    before = results(out)
    assert "left as it is" in xcsgp_cli("resume", out, status=1)
    assert results(out) == before


def test_a_sweep_resumes_and_one_failed_run_stops_no_other(xcsgp_cli, workdir):
    arguments = ["sweep", "mux6", "--vary", "p_hash=0.3,0.6", "--runs", 2, "--jobs", 1]
    xcsgp_cli(*arguments, "--problems", 1000, "--out", "parts")
    xcsgp_cli(*arguments, "--problems", 2000, "--out", "whole")
    blocker = workdir / "parts/p_hash=0.3/seed-000/snapshots/000002000.csv.gz"
    blocker.mkdir()
    message = xcsgp_cli("resume", "parts", "--problems", 2000, "--jobs", 1, status=1)
    assert "1 of 4 runs failed" in message and "xcsgp resume parts" in message
    assert (
        len([path for path in workdir.glob("parts/*/*/snapshots/000002000*") if path.is_file()])
        == 3
    )
    blocker.rmdir()
    assert len(xcsgp_cli("resume", "parts", "--jobs", 1, "--json")["runs"]) == 4
    assert results("parts") == results("whole")
    assert "resume that" in xcsgp_cli("resume", "parts/p_hash=0.3", status=2)
    assert "cannot be below" in xcsgp_cli("resume", "parts", "--problems", 10, status=2)


# One process that forks a child per kill, which spares 50 starts. Checkpoints come at every pause.
VICTIMS = """
import os, sys, xcsgp
from xcsgp.experiments import experiment, recording
recording.CHECKPOINT_SECONDS = recording.SPACING = 0
experiment.Experiment.warm_up(xcsgp.load_settings("mux11"))
for _ in sys.stdin:
    if not (child := os.fork()):
        if os.path.exists("out/plan.json"):
            xcsgp.resume("out", jobs=1)
        else:
            xcsgp.run("mux11", runs=4, problems=100_000, snapshot_every=2000, jobs=1, out="out")
        os._exit(0)
    print(child, flush=True)
    print(os.waitpid(child, 0)[1], flush=True)
"""


@posix
@pytest.mark.slow
def test_fifty_kills_at_random_moments(workdir, uninterrupted):
    rng, out, kept = random.Random(0), workdir / "out", {}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", VICTIMS], **pipes) as parent:
        for _ in range(50):
            print(file=parent.stdin, flush=True)
            child = int(parent.stdout.readline())
            if rng.random() < 0.7:  # otherwise the kill comes while it is finding its place
                wait_until(lambda kept=kept: snapshots(out) > len(kept))
            time.sleep(rng.uniform(0, 0.02))
            os.kill(child, signal.SIGKILL)
            assert int(parent.stdout.readline()) == signal.SIGKILL
            now = {name: content for name, content in results(out).items() if "snapshots" in name}
            assert kept.items() <= now.items() <= uninterrupted.items()
            kept = now
    xcsgp.resume(out, jobs=1)
    assert results(out) == uninterrupted
    assert not list(out.rglob("*.partial"))


@posix
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
@pytest.mark.slow
def test_a_stopped_command_leaves_no_workers(how, workdir, uninterrupted):
    process = start("run", *LONG, "--out", "my runs")
    wait_until(lambda: snapshots(workdir / "my runs") > 5)
    os.killpg(process.pid, signal.SIGSTOP)  # or it might finish while it is being examined
    children = psutil.Process(process.pid).children(recursive=True)
    assert len(children) >= 2
    assert not any(
        each.net_connections("inet") for each in [psutil.Process(process.pid), *children]
    )
    with pytest.raises(RunFolderError, match="in use by another command"):
        xcsgp.resume("my runs")
    os.killpg(process.pid, signal.SIGCONT)
    os.killpg(process.pid, signal.SIGINT) if how == "ctrl-c" else process.kill()
    errors = process.communicate(timeout=60)[1]
    wait_until(lambda: all_ended(children))
    if how == "ctrl-c":
        assert process.returncode == 130
        assert "xcsgp resume 'my runs'" in errors and "Traceback" not in errors
    xcsgp.resume("my runs", jobs=1)
    assert results("my runs") == uninterrupted


@posix
@pytest.mark.slow
def test_a_worker_that_dies_is_replaced(workdir, uninterrupted):
    process = start("run", *LONG, "--out", "out")
    wait_until(lambda: snapshots(workdir / "out") > 5)
    max(psutil.Process(process.pid).children(), key=lambda child: child.memory_info().rss).kill()
    process.communicate(timeout=120)
    assert process.returncode == 0
    assert results("out") == uninterrupted


def test_a_task_that_always_kills_its_worker_fails_alone():
    from xcsgp.experiments.workers.pool import Workers

    outcomes = sorted(Workers(2).attempt(lambda x: x or os._exit(1), [(1,), (0,), (2,)]))
    assert [outcome.result for outcome in outcomes] == [1, None, 2]
    assert "died 3 times" in str(outcomes[1].error)


@pytest.mark.slow
def test_a_worker_that_grows_is_not_restarted():
    from xcsgp.experiments.workers.pool import Workers

    def grow(megabytes):
        os.ballast = b"x" * megabytes * 10**6
        time.sleep(1.1)  # loky looks at memory once a second
        return os.getpid()

    assert len(set(Workers(2).map(grow, [(0,), (0,), (400,), (400,), (0,), (0,)]))) == 2


def test_of_two_commands_on_one_folder_one_is_refused(workdir, uninterrupted):
    processes = [start("run", *LONG[:-1], "1", "--out", "out") for _ in range(2)]
    for process in processes:
        process.communicate(timeout=120)
    assert sorted(process.returncode for process in processes) == [0, 2]
    assert results("out") == uninterrupted


@posix
def test_a_write_that_fails_as_on_a_full_disk(workdir, uninterrupted):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    compile_engine(xcsgp.load_settings("mux11"), announce=False)
    failed = run_command("run", *LONG[:-1], "1", "--out", "out", preexec_fn=limit)
    assert failed.returncode == 1
    assert (
        "File too large" in failed.stderr
        and "xcsgp resume out" in failed.stderr
        and "Traceback" not in failed.stderr
    )
    assert {
        name: data for name, data in results("out").items() if "snapshots" in name
    }.items() <= uninterrupted.items()
    xcsgp.resume("out", jobs=1)
    assert results("out") == uninterrupted


@posix
def test_a_read_only_folder(workdir):
    out = small("classic", workdir / "out", 2000)
    before = results(out)
    for path in [out, *out.rglob("*")]:
        path.chmod(0o555)
    # Root ignores permissions unless it gives up the capability to.
    as_anyone = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if as_anyone and not shutil.which("setpriv"):
        pytest.skip("root cannot be kept from writing here")
    for arguments in (
        ["resume", "out", "--problems", "3000"],
        ["run", "mux6", "--out", "out/more"],
    ):
        failed = subprocess.run([*as_anyone, *XCSGP, *arguments], capture_output=True, text=True)
        assert failed.returncode == 2
        assert "Permission denied" in failed.stderr and "Traceback" not in failed.stderr
    assert results(out) == before


def test_what_cannot_be_resumed(workdir):
    with pytest.raises(RunFolderError, match="does not exist"):
        xcsgp.resume("nowhere")
    with pytest.raises(RunFolderError, match="holds no runs"):
        xcsgp.resume(workdir)
    assert not list(workdir.iterdir())

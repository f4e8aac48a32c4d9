"""A real Dask scheduler and two worker processes, all on loopback."""

import subprocess
import sys
import threading

import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv

import bbanalysis
import xcsgp
from tests.conftest import results
from tests.runs.test_resuming import wait_until
from xcsgp.errors import ClusterError
from xcsgp.experiments.compiling import compile_engine

distributed = pytest.importorskip("distributed")

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SWEEP = {"vary": {"p_hash": [0.3, 0.6]}, "runs": 3, "problems": 60_000, "snapshot_every": 3000}


@pytest.fixture
def cluster(tmp_path):
    compile_engine(xcsgp.load_settings("mux11"), announce=False)
    (tmp_path / "elsewhere").mkdir()
    file = tmp_path / "scheduler.json"

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOCAL, "--scheduler-file", file]
        return subprocess.Popen(command, cwd=tmp_path / "elsewhere", stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", "0")]
    processes += [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
    try:
        with distributed.Client(scheduler_file=file, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_cluster_gives_local_results_though_a_worker_is_killed(cluster, workdir):
    client, workers = cluster
    address = client.scheduler.address

    def kill_one_midway():
        wait_until(lambda: len(list(workdir.glob("remote/*/*/snapshots/0*"))) > 25)
        workers[0].kill()

    killer = threading.Thread(target=kill_one_midway)
    killer.start()
    remote = xcsgp.sweep("mux11", out="remote", scheduler=address, **SWEEP)
    assert workers[0].poll() is not None
    killer.join()
    local = xcsgp.sweep("mux11", out="local", jobs=1, **SWEEP)
    assert results("remote") == results("local")

    for out, where in (("far", {"scheduler": address}), ("near", {"jobs": 1})):
        xcsgp.run(FrozenLakeEnv(), out=out, runs=2, problems=200, representation="ternary", **where)
    assert results("far") == results("near") != {}

    (workdir / "unseen.py").write_text(
        "def vote(p, classifier, mean):\n    return classifier.error"
    )
    for out, where in (("sent", {"scheduler": address}), ("kept", {"jobs": 1})):
        xcsgp.run("mux6", out=out, problems=100, deletion="unseen:vote", debug=True, **where)
    assert results("sent") == results("kept") != {}

    there = bbanalysis.analyze(remote.batches[0].out, scheduler=address, formats=())
    here = bbanalysis.analyze(local.batches[0].out, jobs=1, formats=())
    for name in ("blocks.csv", "frequencies.csv"):
        assert (there.out / name).read_bytes() == (here.out / name).read_bytes()

    client.run(exec, "import pathlib; pathlib.Path.exists = lambda self: False")
    with pytest.raises(ClusterError, match="does not see"):
        xcsgp.run("mux6", out="unseen", scheduler=address)
    assert not (workdir / "unseen/plan.json").exists()
    client.run(exec, "import xcsgp; xcsgp.__version__ = '0.0.0'")
    with pytest.raises(ClusterError, match=r"has xcsgp 0\.0\.0"):
        xcsgp.run("mux6", out="outdated", scheduler=address)
    assert not (workdir / "outdated").exists()


def test_a_command_waits_for_its_first_worker(capsys):
    from xcsgp.experiments.workers.cluster import check_version

    options = {
        "n_workers": 0,
        "processes": False,
        "dashboard_address": None,
        "protocol": "inproc://",
    }
    with distributed.LocalCluster(**options) as queued:
        threading.Timer(1, queued.scale, [1]).start()
        check_version(queued.scheduler_address)
    assert "Waiting for a worker" in capsys.readouterr().err


def test_an_empty_address_starts_no_cluster(xcsgp_cli):
    assert "address is empty" in xcsgp_cli("run", "mux6", "--scheduler", "", status=2)

"""Past each stated limit comes a quick, clear refusal, under a cap on memory and CPU time."""

import gzip
import json
import os
import subprocess
import sys

import pytest

import xcsgp

# One capped process tries every case, through the real commands.
CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from typer.testing import CliRunner
import bbanalysis.cli, xcsgp.cli.main
for command, *arguments in json.load(sys.stdin):
    app = xcsgp.cli.main.app if command == "xcsgp" else bbanalysis.cli.app
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    print(json.dumps([result.exit_code, result.stderr]))
"""
EXPLODING = " AND ".join(f"(a{i} > 0 OR b{i} > 0)" for i in range(40))
CASES = [
    (["xcsgp", "run", "X0 > 1" + " OR X0 > 1" * 20_000], 2, "limit is 100,000"),
    (["xcsgp", "run", "(" * 5000 + "X0 > 1" + ")" * 5000], 2, "200 levels"),
    (["xcsgp", "run", "X0" + "+1" * 5000 + " > 1"], 2, "200 levels"),
    (["xcsgp", "run", "NOT " * 5000 + "X0 > 1"], 2, "200 levels"),
    (["xcsgp", "run", "X0^999999999 > 1"], 2, "limit of 100"),
    (["xcsgp", "run", "((X0^50)^50)^50 > 1"], 2, "limit of 100"),
    (["xcsgp", "run", "X0 > 1e999999999"], 2, "400 digits"),
    (
        ["xcsgp", "run", "*".join(["X0^100"] * 150) + " > 1", "--domain", f"0..{10**18}"],
        2,
        "16,384 bits",
    ),
    (["xcsgp", "run", " OR ".join(f"X{i} > 1" for i in range(5000))], 2, "limit is 1,100"),
    (["xcsgp", "run", "--domain", f"0..{10**30}"], 2, "limit"),
    (["xcsgp", "run", "--set", "population_size=1e9"], 2, "1000000"),
    (["xcsgp", "run", "--set", "population_size=1e6", "--set", "test_size=1e5"], 2, "limit"),
    (["xcsgp", "run", "mux6", "--set", "problem=bits99999999"], 2, "limit is 1,100"),
    (
        [
            "xcsgp",
            "sweep",
            *(
                f"--vary={key}=" + ",".join(map(str, range(1, 99)))
                for key in ("nu", "theta_ga", "theta_del")
            ),
        ],
        2,
        "limit is 10,000",
    ),
    (["xcsgp", "fit", "wide.csv"], 2, "limit is 100,000"),
    (["xcsgp", "rules", "bomb"], 2, "unpacks to more than"),
    (["bbanalysis", "analyze", "bomb"], 2, "unpacks to more than"),
    (["bbanalysis", "canon", EXPLODING], 0, "limit of 256 terms"),
    (["bbanalysis", "canon", "(a + b + c + d + e + f + g + h)^100 > 0"], 0, "kept whole"),
]


@pytest.mark.skipif(os.name != "posix", reason="the caps are POSIX resource limits")
@pytest.mark.slow
def test_refusals(workdir):
    snapshot = (
        xcsgp.run("mux6", problems=10, out="bomb").runs[0].path / "snapshots/000000010.csv.gz"
    )
    snapshot.write_bytes(gzip.compress(bytes(10**7)) * 200)
    (workdir / "wide.csv").write_text("a," * 100_000 + "b\n" + "1," * 100_000 + "2\n")
    commands = json.dumps([command for command, _, _ in CASES])
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-c", CAPPED],
        input=commands,
        capture_output=True,
        text=True,
        env=environment,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    for (_, status, cause), line in zip(CASES, done.stdout.splitlines(), strict=True):
        found, message = json.loads(line)
        assert (found, cause in message, len(message) < 500) == (status, True, True), message[:500]

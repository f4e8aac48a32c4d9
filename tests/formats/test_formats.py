"""Folders that a release wrote must open, whole, in every later one. Never regenerate them."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import bbanalysis
import xcsgp
from tests.conftest import results

HERE = Path(__file__).parent
KINDS = ["v1/tree", "v1/ternary", "v1/table"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_released_folder_opens(kind, tmp_path):
    folder = shutil.copytree(HERE / kind, tmp_path / "run")
    (run,) = xcsgp.find_runs(folder)
    assert run.steps() == [500, 1000]
    for step in run.steps():
        assert run.snapshot(step).to_dict("list") == pd.read_csv(
            run.snapshot_path(step), dtype={"condition": str}
        ).to_dict("list")
    assert run.metrics()["macroclassifiers"].iloc[-1] == len(run.snapshot())
    assert len(bbanalysis.analyze(folder, formats=()).blocks) > 3
    assert xcsgp.extract_rules(folder)[0].rules

    before = {name: content for name, content in results(folder).items() if "snapshots" in name}
    assert xcsgp.resume(folder, problems=1500).runs[0].warning is None
    assert before.items() < results(folder).items()


def test_a_released_model_predicts(tmp_path):
    (tmp_path / "new.csv").write_text("colour,size\nred,2.5\nred,0.5\nblue,2.5\n")
    assert xcsgp.predict(HERE / "v1/table", tmp_path / "new.csv")["prediction"].tolist() == [
        "yes",
        "no",
        "no",
    ]


@pytest.mark.parametrize("file", ["plan.json", "seed-000/run.json"])
def test_a_newer_version_is_refused_by_name(file, tmp_path):
    path = shutil.copytree(HERE / "v1/tree", tmp_path / "run") / file
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    before = path.read_text()
    with pytest.raises(xcsgp.InputError, match=f"{path.name} has format version 99"):
        xcsgp.resume(tmp_path / "run", problems=2000)
    assert path.read_text() == before

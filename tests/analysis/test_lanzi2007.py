"""Every subexpression of the paper's section 4."""

import json
from pathlib import Path

import pytest

from bbanalysis import inspect_blocks

CASES = json.loads((Path(__file__).parent / "cases/lanzi2007.json").read_text())


@pytest.mark.parametrize("union", CASES["unions"], ids=lambda union: union["group"])
def test_the_papers_blocks(union):
    cases = [case for case in CASES["blocks"] if case["group"] == union["group"]]
    found = inspect_blocks([case["block"] for case in cases], union["target"])
    keys = ["block", "matches", "correct", "inside"]
    assert found.blocks[keys].to_dict("records") == [{k: case[k] for k in keys} for case in cases]
    assert found.size == union["size"]

    rising = [case["block"] for case in cases if case["listed_as_rising"]]
    assert (
        inspect_blocks(rising, union["target"]).missed.values.tolist() == union["missed_by_rising"]
    )

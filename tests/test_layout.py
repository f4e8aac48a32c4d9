"""What the import contracts cannot say: no module is in a cycle, and the picture is current."""

import re
import tomllib
from pathlib import Path

import grimp
import networkx as nx

ROOT = Path(__file__).parents[1]


def test_no_module_imports_itself_by_any_path():
    found = grimp.build_graph("xcsgp", "bbanalysis", cache_dir=None)
    graph = nx.DiGraph(
        {name: found.find_modules_directly_imported_by(name) for name in found.modules}
    )
    assert len(graph) > 200
    assert [part for part in nx.strongly_connected_components(graph) if len(part) > 1] == []


def test_the_picture_shows_the_layers_in_their_order():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"][
        "contracts"
    ]
    layers = [layer for each in contracts if "containers" in each for layer in each["layers"]]
    picture = (ROOT / "docs/figures/architecture.svg").read_text("utf-8")
    drawn = re.findall(r'class="name"[^>]*>([^<]+)<', picture)
    assert [re.sub(r"/|\.py", "", name) for name in drawn] == [
        name for layer in layers for name in layer.split(" | ") if name != "__main__"
    ]

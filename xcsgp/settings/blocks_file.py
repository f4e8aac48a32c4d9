"""Read the blocks that a run starts from."""

from pathlib import Path

from xcsgp.data.grid import read_grid
from xcsgp.data.records import Expected
from xcsgp.data.text import file_type, read_text
from xcsgp.errors import SettingsError


def read_blocks(path: Path | str) -> list[str]:
    """Read the building blocks of a blocks.csv or its folder, or else a condition per line."""
    path = Path(path)
    if path.is_dir():
        path = (
            path / "blocks.csv"
            if (path / "blocks.csv").exists()
            else path / "analysis" / "blocks.csv"
        )
    if file_type(path) in (".csv", ".tsv", ".xlsx"):
        grid = read_grid(path, header=True, expected=Expected(required=["block"]))
        blocks, flags = grid.columns[grid.place("block")].shown(), grid.find("building_block")
        if flags is not None:
            pairs = zip(blocks, grid.columns[flags].shown(), strict=True)
            blocks = [block for block, flag in pairs if flag.lower() == "true"]
    else:
        blocks = [line.strip() for line in read_text(path).splitlines()]
    if not any(blocks):
        raise SettingsError(f"{path} holds no building blocks")
    return list(dict.fromkeys(filter(None, blocks)))

"""Read the blocks that a run starts from."""

from pathlib import Path

from xcsgp.errors import SettingsError, TableError
from xcsgp.tables.grid import read_grid


def read_blocks(path: Path | str) -> list[str]:
    """Read the building blocks of a blocks.csv or its folder, or else a condition per line."""
    path = Path(path)
    if path.is_dir():
        path = (
            path / "blocks.csv"
            if (path / "blocks.csv").exists()
            else path / "analysis" / "blocks.csv"
        )
    try:
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
            grid = read_grid(path, header=True)
            blocks, flags = list(grid.columns[grid.place("block")]), grid.find("building_block")
            if flags is not None:
                blocks = [
                    b
                    for b, flag in zip(blocks, grid.columns[flags], strict=True)
                    if flag.lower() == "true"
                ]
        else:
            blocks = [line.strip() for line in path.read_text("utf-8-sig").splitlines()]
    except UnicodeDecodeError:
        raise TableError(f"{path} is not UTF-8 text") from None
    if not any(blocks):
        raise SettingsError(f"{path} holds no building blocks")
    return list(dict.fromkeys(filter(None, blocks)))

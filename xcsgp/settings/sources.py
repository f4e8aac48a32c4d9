"""Gather settings from a preset, a TOML file or a target, and then from options."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from xcsgp.data.maze_file import is_maze_file, read_maze
from xcsgp.data.text import read_text
from xcsgp.errors import SettingsError, TableError, did_you_mean
from xcsgp.settings.components import with_code
from xcsgp.settings.defaults import OWN_MAZE
from xcsgp.settings.model import Settings, refuse_unread
from xcsgp.settings.values import GYM

DEFAULT_PRESET = "lanzi2007"
MAX_FILE_BYTES = 1_000_000

# A problem without a preset of its own takes the settings of its family's.
_FAMILIES = {
    r"real-mux\d+": "real-mux11",
    r"checkerboard[\d-]*": "checkerboard4",
    r"hidden-parity[\d-]*": "hidden-parity-5-20",
    r"(mux|biased-mux|hierarchical-mux|parity|majority|count-ones|carry)[\d-]*": "mux20",
}
_PRESETS = resources.files("xcsgp") / "presets"


def preset_names() -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in _PRESETS.iterdir())


def load_settings(source: str | Path = DEFAULT_PRESET, /, **changes: Any) -> Settings:
    """Read a preset, a file, a target or gym:NAME, and apply the changes that are not None.

    `blocks` is a list of conditions, or the Path of a file that holds some.

    >>> load_settings("X0 * X1 > 20", population_size=500).population_size
    500
    """
    settings = gather_settings(source, changes)
    refuse_unread(changes, [settings])
    return settings


def gather_settings(source: str | Path, changes: Mapping[str, Any]) -> Settings:
    """Do as `load_settings` does, but allow changes that the run will not read."""
    source, changes = str(source), dict(changes)
    if isinstance(changes.get("blocks"), Path):
        from xcsgp.settings.blocks_file import read_blocks

        changes["blocks"] = read_blocks(changes["blocks"])
    if _is_file(source):
        values = _read_file(Path(source))
        Settings.of(values, f"{source}: ")
    elif is_maze_file(source) or _is_gym(source):
        values = _with_maze({"problem": source})
    elif _is_target(source):
        values = {"target": source}
    else:
        values = _read_preset(source)
    given = {key: value for key, value in changes.items() if value is not None}
    return Settings.of(_merged(values, _with_maze(with_code(given))))


def source_name(source: str | Path) -> str:
    """Return a name for the folder of a source's runs."""
    if _is_file(str(source)) or is_maze_file(str(source)):
        return Path(source).stem
    if _is_gym(str(source)):
        return re.sub(r"[^\w.-]+", "-", str(source)[len(GYM) :]).strip(".-") or "gym"
    return "target" if _is_target(str(source)) else str(source).lower()


def parse_assignments(assignments: Iterable[str]) -> dict[str, str]:
    """Read the KEY=VALUE pairs of `--set`."""
    values: dict[str, str] = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise SettingsError(f"expected KEY=VALUE but found '{assignment}'")
        key, value = _key(key), re.sub(r"""^(["'])(.*)\1$""", r"\2", value.strip())
        adds = key == "changes" and values.get(key) and value  # each may have a --set of its own
        values[key] = f"{values[key]},{value}" if adds else value
    return values


def _is_file(source: str) -> bool:
    return source.lower().endswith(".toml")


def _is_gym(source: str) -> bool:
    return source.lower().startswith(GYM)


def _with_maze(values: dict[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """Put a maze file's rows in the settings, so that its runs never need the file again."""
    if not is_maze_file(problem := str(values.get("problem"))):
        return values
    return values | {"problem": OWN_MAZE, "maze": read_maze(folder / problem)}


def _is_target(source: str) -> bool:
    return not re.fullmatch(r"[\w.-]+", source)


def _key(spelling: str) -> str:
    """A component's parameter keeps its letter case, as any Python name does."""
    setting, dot, parameter = spelling.strip().replace("-", "_").partition(".")
    return setting.lower() + dot + parameter


def _merged(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Apply changes. A new target or problem replaces the old one of either sort."""
    merged = dict(values)
    if "target" in changes or "problem" in changes:
        for name in ("target", "problem", "maze"):
            merged.pop(name, None)
    merged.update(changes)
    if "domain" in values and "domain" in changes:
        # A range for one input leaves the others' as they were; a range for all starts afresh.
        old, new = (Settings.of({"domain": each["domain"]}).domain for each in (values, changes))
        merged["domain"] = old + new if all("=" in spec for spec in new) else new
    return merged


def _read_preset(name: str, place: str = "") -> dict[str, Any]:
    if name.lower() not in preset_names():
        for family, preset in _FAMILIES.items():
            if re.fullmatch(family, name.lower()):
                return _read_preset(preset) | {"problem": name}
        raise SettingsError(
            f"{place}unknown preset '{name}'.{did_you_mean(name, preset_names())} "
            f"The presets are {', '.join(preset_names())}; a file ends in .toml or .maze, "
            "an environment starts with gym:, "
            "and a target has a comparison or spaced arithmetic. "
            "Boolean problems are named like mux135 and carry12."
        )
    return _with_base(tomllib.loads((_PRESETS / f"{name.lower()}.toml").read_text("utf-8")))


def _read_file(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SettingsError(f"it is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        written = tomllib.loads(read_text(path))
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}") from None
    except TableError as error:
        raise SettingsError(str(error)) from None
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path}: {error}") from None
    values = {_key(key): value for key, value in written.items()}
    if len(values) < len(written):
        raise SettingsError(f"{path}: a setting is given twice, in different spellings")
    return _with_base(_with_maze(values, path.parent), f"{path}: ")


def _with_base(values: dict[str, Any], place: str = "") -> dict[str, Any]:
    if "preset" not in values:
        return values
    return _merged(_read_preset(str(values.pop("preset")), place), values)

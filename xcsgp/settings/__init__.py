"""Settings: what they are, and how presets, files and options combine into them."""

from xcsgp.settings.model import Settings
from xcsgp.settings.sources import (
    DEFAULT_PRESET,
    load_settings,
    parse_assignments,
    preset_names,
    source_name,
)

__all__ = [
    "DEFAULT_PRESET",
    "Settings",
    "load_settings",
    "parse_assignments",
    "preset_names",
    "source_name",
]

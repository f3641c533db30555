"""Single names and values, checked on their own."""

from __future__ import annotations

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from tmpi_control.errors import InputError, nearest_name
from tmpi_control.settings.table import SETTINGS

_MISSPELT = 0.87


def looks_like_setting(parameter: str) -> bool:
    """Tell whether a ROS parameter is one of our settings, or a misspelling of one."""
    alike = [name for name in SETTINGS if abs(len(name) - len(parameter)) <= 1]
    return bool(get_close_matches(parameter, alike, cutoff=_MISSPELT))


def parse_values(values: Mapping[str, object]) -> dict[str, Any]:
    """Check each name and value on its own."""
    for name in values:
        if name not in SETTINGS:
            meant = nearest_name(name, SETTINGS)
            raise InputError(f"unknown setting '{name}'; did you mean '{meant}'?")
    return {name: SETTINGS[name].parse(value) for name, value in values.items()}

"""A table's column of speed limits: whether it plainly is one, and its unit."""

from __future__ import annotations

import re

import numpy as np

from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats
from tmpi_control.paths.reading.layout import Layout

_FASTEST = 100.0
"""In m/s. More is a slip, or another unit."""
_KMH, _MPH = 1 / 3.6, 0.44704
_UNITS = {
    **dict.fromkeys(("mps", "ms", "m_s", "m_sec", "m_per_s", "m_s_1", "ms_1"), 1.0),
    **dict.fromkeys(("kmh", "kph", "kmph", "km_h", "km_hr", "km_per_h"), _KMH),
    **dict.fromkeys(("mph", "mi_h"), _MPH),
}
_KNOWN_UNIT = re.compile(rf"(?:^|_)({'|'.join(_UNITS)})$")
_OTHER_UNIT = re.compile(
    r"(?:^|_)(?:(?:[cdkm]m|ft|in|rad|deg)_?(?:p|per_)?(?:s|sec)|\w+_(?:h|min)|fps|rpm|knots?|kts?"
    r"|kn|percent|pct)$"
)
_BRACKETED = re.compile(r"[(\[].*[)\]]$")
_LIMITS = ("speed_limit", "max_speed")
_SPEEDS = ("speed", "v", "vx", "v_x", "velocity", *_LIMITS)
_OF_A_LOG = re.compile(
    r"(vy|v_y|u|w|wz|omega|(yaw|turn)_rate|angular_velocity|t|time|timestamp|stamp)"
    r"(_(s|sec|ms|ns|radps|rad_s))?"
)
"""Beside these, a speed may be a measurement, one component, or no speed at all."""


def with_speed(layout: Layout, *, is_chosen: bool) -> tuple[Layout, list[str]]:
    """Add the column that the header plainly names, or else warn of one that is left out."""
    columns, names = layout.columns, [_quantity(cell) for cell in layout.header]
    found = [i for i, name in enumerate(names) if name in _SPEEDS]
    if is_chosen and columns.get("yaw") in found:
        raise InputError(
            f"'{layout.name_of(columns['yaw']):.60}' is no yaw: in 'path_columns' the speed comes "
            "fourth, as in 1,2,,3"
        )
    found = [i for i in found if i not in columns.values()]
    if "speed" in columns or layout.has_gaps or not found:
        return layout, []
    limits = [i for i in found if names[i] in _LIMITS]
    column, *rivals = limits or found
    if not limits:
        rivals += [i for i, name in enumerate(names) if _OF_A_LOG.fullmatch(name)]
    if is_chosen:
        doubt = "'path_columns' leaves it out"
    elif rivals:
        doubt = f"it is beside '{layout.name_of(rivals[0]):.60}'; 'path_columns' can choose it"
    elif _unit_of(layout, column) is None:
        doubt = "its unit is not m/s, km/h or mph"
    else:
        return layout._replace(columns=columns | {"speed": column}), []
    return layout, [f"'{layout.name_of(column):.60}' is not taken as a speed limit, as {doubt}"]


def speeds_in_si(values: Floats, lines: list[int], layout: Layout) -> Floats:
    """Return the column's values in m/s and without their signs, or raise InputError."""
    column = layout.columns["speed"]
    if (unit := _unit_of(layout, column)) is None:
        raise InputError(f"the speeds of '{layout.name_of(column):.60}' are not m/s, km/h or mph")
    speeds: Floats = unit * np.abs(values)
    if len(wrong := np.flatnonzero(speeds > _FASTEST)):
        raise InputError(
            f"line {lines[wrong[0]]}: a speed of {speeds[wrong[0]]:g} m/s is over the limit of "
            f"{_FASTEST:g} m/s"
        )
    return speeds


def _words(cell: str) -> str:
    return "_".join(re.findall(r"[a-z0-9]+", cell.lower()))


def _quantity(cell: str) -> str:
    """Return a column's name without its unit."""
    words = _words(_BRACKETED.sub("", cell))
    return _OTHER_UNIT.sub("", _KNOWN_UNIT.sub("", words))


def _unit_of(layout: Layout, column: int) -> float | None:
    """Return a column's unit in m/s, or None if it names one that is unknown."""
    name = layout.name_of(column)
    following = "".join(layout.header[column + 1 : column + 2])
    if layout.separator == " " and following and not _quantity(following):  # As in: v (km/h)
        name += f" {following}"
    if known := _KNOWN_UNIT.search(_words(name)):
        return _UNITS[known[1]]
    if _BRACKETED.search(name) or _OTHER_UNIT.search(_words(name)):
        return None
    # Autoware's waypoint files, known by this column, have km/h and do not say so.
    return _KMH if name == "velocity" and "change_flag" in layout.header else 1.0

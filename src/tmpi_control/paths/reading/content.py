"""What a reader finds in a path file, whatever its form."""

from __future__ import annotations

from dataclasses import dataclass, field

from tmpi_control.geometry import Floats


@dataclass
class Content:
    """Values by their role: x, y, and those of the optional ones that the file has."""

    values: dict[str, Floats]
    columns: dict[str, str]
    """For each role, what the file calls its column."""
    frames: set[str]
    last_line: int
    """The number of the last waypoint's line."""
    warnings: list[str] = field(default_factory=list)

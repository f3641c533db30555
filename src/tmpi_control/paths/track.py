"""From where a robot drove to the waypoints of a route."""

from __future__ import annotations

from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats
from tmpi_control.paths.files import Waypoints
from tmpi_control.paths.path import spaced_out

TRACK_SPACING = 0.02


def waypoints_along(poses: Floats, frame: str) -> Waypoints:
    """Return some of a drive's rows of x, y and yaw: none for its pauses, and its very last."""
    kept = spaced_out(poses[:, :2], TRACK_SPACING)
    if len(kept) < 2:
        raise InputError("the robot did not drive, so there is no route")
    return Waypoints(poses[[*kept[: max(len(kept) - 1, 1)], -1]], frame)

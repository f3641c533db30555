"""Telling the headings in a ROS message from the identity orientations that stand for none."""

from __future__ import annotations

import numpy as np

from tmpi_control.geometry import Floats, Mask
from tmpi_control.paths.path import SAME_POINT

_MOST_SIDEWAYS = 0.05
"""Metres along y for each metre between poses that truly face along x."""


def without_unset_headings(poses: Floats, *, identity_heading: bool) -> Floats:
    """Return rows of x, y and yaw, with NaN for each yaw that the planner left unset.

    A message cannot leave an orientation out, so grid planners such as NavFn give the identity
    everywhere but at the goal, and at each waypoint of a path through several. A planner that
    gives headings has the identity only where the robot faces along x. With `identity_heading`,
    the last pose keeps its heading in either case.
    """
    is_identity = np.nan_to_num(poses[:, 2]) == 0
    steps = np.diff(poses[:, :2], axis=0)
    if _has_headings(steps, is_identity) and not _moves_sideways(steps, is_identity):
        return poses
    is_identity[-1:] &= not identity_heading
    return np.column_stack([poses[:, :2], np.where(is_identity, np.nan, poses[:, 2])])


def _has_headings(steps: Floats, is_identity: Mask) -> bool:
    """Tell whether the path begins with a heading, or has one at both ends of some step.

    Otherwise its headings stand alone, as those of waypoints do.
    """
    is_headed = ~is_identity[:-1] & ~is_identity[1:] & (np.hypot(*steps.T) > SAME_POINT)
    return bool(len(steps) and (not is_identity[0] or is_headed.any()))


def _moves_sideways(steps: Floats, is_identity: Mask) -> bool:
    """Tell whether a robot that faced along x at each identity would have to slide."""
    along_x, along_y = steps[is_identity[:-1] & is_identity[1:]].T
    return bool(np.abs(along_y).sum() > _MOST_SIDEWAYS * np.hypot(along_x, along_y).sum())

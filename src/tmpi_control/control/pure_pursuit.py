"""Pure pursuit (Coulter, 1992), the classical controller to compare with."""

from __future__ import annotations

from tmpi_control.geometry import Pose, relative_to
from tmpi_control.paths.path import Stretch


def pursuit_curvature(pose: Pose, stretch: Stretch, lookahead: float) -> float:
    """Return the curvature of the arc that meets the path one lookahead away."""
    x, y = stretch.point_at_range(pose, lookahead).tolist()
    ahead, left, _ = relative_to(pose, Pose(x, y, 0.0))
    return 2 * left / max(ahead**2 + left**2, 1e-6)

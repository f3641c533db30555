"""The frame of the path that is being followed, as TF places it."""

from __future__ import annotations

from math import inf

from nav_msgs.msg import Odometry

from tmpi_control.geometry import Pose, placed_in
from tmpi_control.nodes import messages
from tmpi_control.nodes.bases.node import TmpiNode, steady_now
from tmpi_control.nodes.parts.transform_listener import TransformListener
from tmpi_control.paths.path import Path
from tmpi_control.transforms import TransformError

_LEVEL = 0.9


class PathFrame:
    """Finds the odometry's origin in a path's frame, and notices when that is out of date."""

    def __init__(self, node: TmpiNode) -> None:
        self._timeout = node.settings.transform_timeout
        self._transforms = TransformListener(node)
        self._stamp, self._renewed_at = -inf, -inf

    def fixed(self, path: Path, odometry: Odometry) -> Path:
        """Return the path in a frame that does not ride on the robot, or raise TransformError."""
        if self._is_odometrys(path.frame, odometry):
            return path
        if self._transforms.rides_on(path.frame, odometry.child_frame_id):
            on_robot = self._lookup(odometry.child_frame_id, path.frame)[0]
            return path.placed_in(placed_in(messages.odometry_to_pose(odometry), on_robot))
        self.origin_in(path.frame, odometry)
        return path

    def origin_in(self, frame: str, odometry: Odometry) -> Pose | None:
        """Return the odometry's origin, None in its own frame, or raise TransformError."""
        if self._is_odometrys(frame, odometry):
            return None
        origin, stamp = self._lookup(frame, odometry.header.frame_id)
        if stamp != self._stamp or stamp == inf:
            self._stamp, self._renewed_at = stamp, steady_now()
        age = max(
            steady_now() - self._renewed_at,
            messages.stamp_to_ns(odometry.header.stamp) / 1e9 - stamp,
        )
        if age > self._timeout:
            raise TransformError(
                f"TF's transform from '{odometry.header.frame_id}' to '{frame}' is stale"
            )
        return origin

    def _lookup(self, target: str, source: str) -> tuple[Pose, float]:
        transform = self._transforms.lookup(target, source)
        if transform.matrix[2, 2] < _LEVEL:
            raise TransformError(f"TF has '{source}' tilted or upside down in '{target}'")
        return transform.pose, transform.stamp

    @staticmethod
    def _is_odometrys(frame: str, odometry: Odometry) -> bool:
        return frame in ("", odometry.header.frame_id.lstrip("/"))

"""The scene for RViz and Foxglove: the line or path, the goal band, the arena and the trail."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from math import cos, sin, tau

from geometry_msgs.msg import Point
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from tmpi_control.geometry import Line, Pose, distance_between
from tmpi_control.paths.path import Path

_MOST_POINTS = 400
_TRAIL_SPACING = 0.02
_HALF_LINE = 2.0
_BLUE, _GREEN, _GREY = (0.16, 0.42, 0.75, 1.0), (0.1, 0.6, 0.4, 0.3), (0.5, 0.5, 0.5, 1.0)
_ORANGE = (0.9, 0.45, 0.1, 1.0)


class Scene:
    """Keeps the markers up to date, and publishes them only while somebody looks."""

    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(MarkerArray, "markers", 1)
        self._markers: dict[str, Marker] = {}
        self._trail: deque[Point] = deque(maxlen=_MOST_POINTS)
        self._last_pose: Pose | None = None
        self.frame = "odom"
        self.is_watched = False

    def add_to_trail(self, pose: Pose) -> None:
        """Extend the robot's trail."""
        if self.is_watched and (
            not self._last_pose or distance_between(self._last_pose, pose) > _TRAIL_SPACING
        ):
            self._last_pose = pose
            self._trail.append(Point(x=pose.x, y=pose.y))

    def show_line(self, line: Line | None, goal_offset: float) -> None:
        """Show an episode's line and its goal band, or remove them."""
        ends = [line.at(-_HALF_LINE), line.at(_HALF_LINE)] if line else []
        self._draw("line", _points(ends), 0.01, _BLUE)
        self._draw("goal_band", _points(ends), 2 * goal_offset, _GREEN)

    def show_path(self, path: Path | None) -> None:
        """Show a path, thinned if it is long, or remove it."""
        every = len(path.points) // _MOST_POINTS + 1 if path else 1
        points = [*path.points[:-1:every].tolist(), path.points[-1].tolist()] if path else []
        self._draw("path", _points(points), 0.01, _BLUE)
        self._markers["path"].header.frame_id = path.frame if path else ""

    def show_arena(self, centre: Pose, radius: float) -> None:
        """Show the arena's edge."""
        angles = [tau * k / 48 for k in range(49)]
        edge = [(centre.x + radius * cos(a), centre.y + radius * sin(a)) for a in angles]
        self._draw("arena", _points(edge), 0.02, _GREY)

    def publish(self) -> None:
        """Publish the scene, if it has a viewer."""
        self.is_watched = self._publisher.get_subscription_count() > 0
        if self.is_watched:
            self._draw("trail", list(self._trail), 0.015, _ORANGE)
            for marker in self._markers.values():
                marker.header.frame_id = marker.header.frame_id or self.frame
            self._publisher.publish(MarkerArray(markers=list(self._markers.values())))

    def _draw(self, name: str, points: list[Point], width: float, colour: Sequence[float]) -> None:
        marker = Marker(ns=name, type=Marker.LINE_STRIP, points=points)
        marker.action = Marker.ADD if len(points) > 1 else Marker.DELETE
        marker.scale.x = width
        marker.color = ColorRGBA(**dict(zip("rgba", colour, strict=True)))
        self._markers[name] = marker


def _points(coordinates: Iterable[Sequence[float]]) -> list[Point]:
    return [Point(x=x, y=y) for x, y in coordinates]

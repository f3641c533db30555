"""The guard's ear for laser scans."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import LaserScan

from tmpi_control.geometry import quaternion_of
from tmpi_control.nodes import messages
from tmpi_control.nodes.bases.node import TmpiNode, steady_now
from tmpi_control.nodes.parts.transform_listener import TransformListener
from tmpi_control.safety.guard import Guard
from tmpi_control.safety.lasers import Origin
from tmpi_control.safety.scan import Scan, view_of
from tmpi_control.settings.declaration import split_names
from tmpi_control.transforms import Transform, TransformError, in_or_above

_OF_EACH_LASER = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
_TELLS_SEQUENCE = hasattr(Subscription, "CallbackType")  # Humble's rclpy does not.
_TF_PATIENCE_S = 3.0


class ScanListener:
    """Places each scan on the robot, and hands it to the guard."""

    def __init__(self, node: TmpiNode, guard: Guard, on_scan: Callable[[], None]) -> None:
        self._node, self._guard, self._on_scan = node, guard, on_scan
        self._topics = node.distinct(self._likely_topics())
        self._transforms = TransformListener(node) if self._topics else None
        self._needs_moving_tf: dict[str, bool] = {}
        self._warn_at: dict[str, float] = {}
        self.base_frame: str | None = None
        """That of the odometry's pose. Until it is known, scans are of no use."""
        for topic in self._topics:
            name = node.resolve_topic_name(topic)
            take = (
                partial(self._take, name) if _TELLS_SEQUENCE else partial(self._take, name, info={})
            )
            node.create_subscription(LaserScan, topic, take, _OF_EACH_LASER)
            guard.lasers.expect(name, int(bool(node.settings.scan_topic)))

    def _likely_topics(self) -> list[str]:
        node, named = self._node, self._node.settings.scan_topic
        if named:
            return [] if named.lower() == "none" else [*map(node.robot_topic, split_names(named))]
        odometry = node.resolve_topic_name(node.robot_topic(node.settings.odom_topic))
        return (
            [] if node.settings.sim else [*in_or_above(odometry, "scan"), node.robot_topic("scan")]
        )

    def survey(self) -> None:
        """Tell the guard how many lasers there are."""
        for topic in map(self._node.resolve_topic_name, self._topics):
            self._guard.lasers.expect(topic, self._node.count_publishers(topic))
        if self._transforms and not any(self._needs_moving_tf.values()):
            self._transforms.do_with_static()

    def _take(self, topic: str, message: LaserScan, info: dict[str, Any]) -> None:
        if self.base_frame is None:
            return
        frame, stamp = message.header.frame_id, messages.stamp_to_ns(message.header.stamp)
        ranges = np.array(message.ranges, dtype=float)
        view = view_of(
            Scan(
                ranges,
                message.angle_min,
                message.angle_increment,
                message.range_min,
                message.range_max,
            ),
            self._mounting(frame),
            self._guard.footprint,
            self._node.settings.stop_distance,
        )
        origin = Origin(topic, frame, stamp, info.get("publication_sequence_number"))
        self._warn_of_a_round_car()
        self._guard.saw_scan(steady_now(), origin, view)
        self._on_scan()

    def _warn_of_a_round_car(self) -> None:
        settings = self._node.settings
        if settings.vehicle == "car" and settings.robot_front is None:
            self._node.get_logger().warning(
                "the guard takes the car's front to be robot_radius ahead of the odometry's point, "
                "which is usually the rear axle: set robot_front and robot_rear",
                once=True,
            )

    def _mounting(self, frame: str) -> Transform | None:
        self._needs_moving_tf[frame], cause = True, "a frame has no name"
        if frame and self.base_frame and self._transforms:
            try:
                mounting = self._transforms.lookup(self.base_frame, frame)
            except TransformError as error:
                cause = str(error)
            else:
                self._needs_moving_tf[frame] = mounting.stamp < inf
                return mounting
        if (yaw := self._node.settings.scan_yaw) is not None:
            return Transform.of(np.array([0, 0, 0, 0, 0, *quaternion_of(yaw)]))
        if steady_now() > self._warn_at.setdefault(frame, steady_now() + _TF_PATIENCE_S):
            self._warn_at[frame] = inf
            self._node.get_logger().warning(
                f"{cause}, so the guard stops for anything near, on any side: or else set scan_yaw"
            )
        return None

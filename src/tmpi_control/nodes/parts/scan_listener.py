"""Listening to laser scans."""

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
from tmpi_control.obstacles.lasers import Origin
from tmpi_control.obstacles.scan import Scan
from tmpi_control.settings.declaration import split_names
from tmpi_control.transforms import Transform, TransformError, in_or_above

_OF_EACH_LASER = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
_TELLS_SEQUENCE = hasattr(Subscription, "CallbackType")  # Humble's rclpy does not.
_TF_PATIENCE_S = 3.0


class ScanListener:
    """Hands on each scan, with the time of its arrival and with its laser's mounting."""

    def __init__(
        self,
        node: TmpiNode,
        on_scan: Callable[[float, Origin, Scan, Transform | None], None],
        warn: Callable[[str], object] = lambda _: None,
    ) -> None:
        self._node, self._on_scan, self._warn = node, on_scan, warn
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

    def _likely_topics(self) -> list[str]:
        node, named = self._node, self._node.settings.scan_topic
        if named:
            return [] if named.lower() == "none" else [*map(node.robot_topic, split_names(named))]
        odometry = node.resolve_topic_name(node.robot_topic(node.settings.odom_topic))
        return (
            [] if node.settings.sim else [*in_or_above(odometry, "scan"), node.robot_topic("scan")]
        )

    def lasers(self) -> dict[str, int]:
        """Return how many are to be expected on each topic. One that the user named has some."""
        node, least = self._node, int(bool(self._node.settings.scan_topic))
        names = map(node.resolve_topic_name, self._topics)
        return {name: max(node.count_publishers(name), least) for name in names}

    def _take(self, topic: str, message: LaserScan, info: dict[str, Any]) -> None:
        if self.base_frame is None:
            return
        frame, stamp = message.header.frame_id, messages.stamp_to_ns(message.header.stamp)
        scan = Scan(
            np.array(message.ranges, dtype=float),
            *(getattr(message, name) for name in Scan._fields[1:]),
        )
        origin = Origin(topic, frame, stamp, info.get("publication_sequence_number"))
        self._on_scan(steady_now(), origin, scan, self._mounting(frame))

    def _mounting(self, frame: str) -> Transform | None:
        self._needs_moving_tf[frame], cause = True, "a frame has no name"
        if frame and self.base_frame and self._transforms:
            try:
                mounting = self._transforms.lookup(self.base_frame, frame)
            except TransformError as error:
                cause = str(error)
            else:
                self._needs_moving_tf[frame] = mounting.stamp < inf
                if not any(self._needs_moving_tf.values()):
                    self._transforms.do_with_static()
                return mounting
        if (yaw := self._node.settings.scan_yaw) is not None:
            return Transform.of(np.array([0, 0, 0, 0, 0, *quaternion_of(yaw)]))
        if steady_now() > self._warn_at.setdefault(frame, steady_now() + _TF_PATIENCE_S):
            self._warn_at[frame] = inf
            self._warn(
                f"{cause}, so the guard stops for anything near, on any side: or else set scan_yaw"
            )
        return None

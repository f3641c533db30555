"""Listening to TF."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from math import inf
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile

from tmpi_control.nodes import messages
from tmpi_control.nodes.bases.node import EVERY_RECENT, TmpiNode
from tmpi_control.transforms import Transform, TransformError, TransformTree, in_or_above, values_of

TFMessage = messages.optional_type("tf2_msgs.msg:TFMessage")
_EVERY_STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def transform_topics(node: TmpiNode, name: str) -> list[str]:
    """Return where `tf` or `tf_static` may be, the nearest to the robot first."""
    odometry = node.resolve_topic_name(node.robot_topic(node.settings.odom_topic))
    likely = [node.robot_topic(name)] if node.settings.sim else in_or_above(odometry, name)
    return node.distinct([*likely[:-1], node.robot_topic(name), likely[-1]])


class TransformListener:
    """Keeps the latest transforms. The busy `tf` topic is read only while a lookup needs it."""

    def __init__(self, node: TmpiNode) -> None:
        self._node = node
        self._tree = TransformTree()
        self._nearest = {"tf": inf, "tf_static": inf}
        self._moving: list[Any] = []
        self._subscribe("tf_static", _EVERY_STATIC)

    def _subscribe(self, name: str, qos: QoSProfile) -> list[Any]:
        return [
            self._node.create_subscription(TFMessage, topic, partial(self._take, name, rank), qos)
            for rank, topic in enumerate(transform_topics(self._node, name) if TFMessage else ())
        ]

    def _take(self, name: str, rank: int, message: Any) -> None:
        # A namespaced robot has a tree of its own. The one above it may be another robot's.
        static = name == "tf_static"
        if rank < self._nearest[name]:
            self._nearest[name] = rank
            self._tree.forget(static=static)
        if rank == self._nearest[name]:
            for link in message.transforms:
                stamp = inf if static else messages.stamp_to_ns(link.header.stamp) / 1e9
                values = values_of(link.transform)
                self._tree.add(link.header.frame_id, link.child_frame_id, values, stamp)

    def lookup(self, target: str, source: str) -> Transform:
        """Return the latest transform from `source` into `target`, or raise TransformError."""
        try:
            return self._tree.lookup(target, source)
        except TransformError as error:
            if not TFMessage:
                raise TransformError(f"{error}: the package tf2_msgs is not installed") from None
            self._moving = self._moving or self._subscribe("tf", EVERY_RECENT)
            raise

    def rides_on(self, frame: str, base: str) -> bool:
        """Tell whether a frame is `base`, or mounted on it, or else fixed to it."""
        with suppress(TransformError):
            return (
                base.lstrip("/") in self._tree.ancestry(frame)
                or self._tree.lookup(base, frame).stamp == inf
            )
        return False

    def do_with_static(self) -> None:
        """Stop reading `tf`, until a lookup fails."""
        while self._moving:
            self._node.destroy_subscription(self._moving.pop())
            self._tree.forget(static=False)

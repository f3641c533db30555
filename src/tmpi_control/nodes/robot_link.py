"""Sending commands to a robot in the type that it wants, stamped by its own clock."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.duration import Duration

from tmpi_control.geometry import STOP, Command
from tmpi_control.nodes import messages
from tmpi_control.nodes.base import TmpiNode, steady_now

_OWN_NODES = ("guard", "recorder")
_TOOLS = ("_ros2cli", "rosbag2_recorder", "rviz", "rqt", "foxglove", "plotjuggler")
_LAST_STOPS = 15
_LONGEST_WAIT_S = 2
_STOP_PERIOD_S = 0.02


class RobotLink:
    """The robot's command topic. It has no publisher until `connect` finds a listener."""

    def __init__(self, node: TmpiNode, on_connect: Callable[[type], object] | None = None) -> None:
        self._node = node
        self._on_connect = on_connect
        self.topic = node.robot_topic(node.settings.cmd_topic)
        self._publisher: Any = None
        self._robot_time: tuple[int, float] | None = None
        self._frame = ""

    def set_clock(self, odometry: Odometry) -> None:
        """Learn the robot's time. It drops commands that are old by its own clock."""
        stamp_ns = messages.stamp_to_ns(odometry.header.stamp)
        self._robot_time = (stamp_ns, steady_now()) if stamp_ns else None
        self._frame = odometry.child_frame_id

    def connect(self) -> str:
        """Start publishing in the type that the robot subscribes to; return any problem."""
        heard = self._types_listened_to()
        if not heard:
            return f"nobody listening on {self.topic}"
        if self._publisher is None:
            usable = [
                message_type
                for name, message_type in messages.COMMAND_TYPES.items()
                if self._node.settings.cmd_type in (name, "auto")
                and messages.type_name(message_type) in heard
            ]
            if len(usable) > 1:
                return f"both Twist and TwistStamped are listened to on {self.topic}: set cmd_type"
            if usable:
                self._publisher = self._node.create_publisher(usable[0], self.topic, 1)
                if self._on_connect:
                    self._on_connect(usable[0])
        if self._publisher is None or messages.type_name(self._publisher.msg_type) not in heard:
            return f"the wrong command type: {self.topic} takes {', '.join(sorted(heard))}"
        return ""

    def _types_listened_to(self) -> set[str]:
        ours = self._node.get_namespace()
        return {
            listener.topic_type
            for listener in self._node.get_subscriptions_info_by_topic(self.topic)
            if not listener.node_name.startswith(_TOOLS)
            and not (listener.node_name in _OWN_NODES and listener.node_namespace == ours)
        }

    def send(self, command: Command) -> None:
        """Publish a command, if connected."""
        if self._publisher is None:
            return
        message = twist = Twist()
        messages.set_twist(twist, command)
        if self._publisher.msg_type is TwistStamped:
            message = TwistStamped(twist=twist)
            message.header.frame_id = self._frame
            messages.set_stamp(message.header.stamp, self._now_ns())
        self._publisher.publish(message)

    def _now_ns(self) -> int:
        if self._robot_time is None:
            return int(self._node.get_clock().now().nanoseconds)
        stamp_ns, heard_at = self._robot_time
        return stamp_ns + round((steady_now() - heard_at) * 1e9)

    def stop_for_good(self) -> None:
        """Send zero several times: one may be lost, and some robots never stop unasked."""
        for _ in range(_LAST_STOPS):
            if self._publisher is None:
                self.connect()
            self.send(STOP)
            time.sleep(_STOP_PERIOD_S)
        if self._publisher is not None:
            # Over a slow network, the robot may not even have discovered a new publisher yet.
            self._publisher.wait_for_all_acked(Duration(seconds=_LONGEST_WAIT_S))

"""Sending commands to a robot in the type that it wants, stamped by its own clock."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from geometry_msgs.msg import Twist
from rclpy.duration import Duration

from tmpi_control.geometry import STOP, Command
from tmpi_control.nodes import messages
from tmpi_control.nodes.bases.node import TmpiNode, steady_now

_OWN_NODES = ("guard", "recorder")
_TOOLS = ("_ros2cli", "rosbag2_recorder", "rviz", "rqt", "foxglove", "plotjuggler")
_ACKERMANN = "ackermann_msgs/msg/AckermannDriveStamped"
_LAST_STOPS = 15
_LONGEST_WAIT_S = 2
_STOP_PERIOD_S = 0.02


class RobotClock(NamedTuple):
    """What the robot's odometry would say now, for the header of a command."""

    stamp_ns: int = 0
    frame: str = ""


class CommandPublisher:
    """The robot's command topic. It has no publisher until `connect` finds a listener."""

    def __init__(self, node: TmpiNode, on_connect: Callable[[type], object] | None = None) -> None:
        self._node = node
        self._on_connect = on_connect
        self.topic = node.robot_topic(node.settings.cmd_topic)
        self.name = node.resolve_topic_name(self.topic)
        """The topic once it is remapped."""
        self._publisher: Any = None
        self._clock, self._clock_set_at = RobotClock(), 0.0

    @property
    def clock(self) -> RobotClock:
        """The robot's time, or zero if it stamps nothing."""
        stamp_ns, frame = self._clock
        elapsed_ns = round((steady_now() - self._clock_set_at) * 1e9)
        return RobotClock(stamp_ns and stamp_ns + elapsed_ns, frame)

    def set_clock(self, clock: RobotClock) -> None:
        """Learn the robot's time. It drops commands that are old by its own clock."""
        self._clock, self._clock_set_at = clock, steady_now()

    def connect(self) -> str:
        """Start publishing in the type that the robot subscribes to; return any problem."""
        heard = self._types_listened_to()
        if not heard:
            return f"nobody listening on {self.name}"
        if self._publisher is None:
            usable = [kind for kind in self._allowed_types() if messages.type_name(kind) in heard]
            if len(usable) > 1:
                both = " and ".join(kind.__name__ for kind in usable)
                return f"both {both} are listened to on {self.name}: set cmd_type"
            if usable:
                self._publisher = self._node.create_publisher(usable[0], self.topic, 1)
                if self._on_connect:
                    self._on_connect(usable[0])
        if self._publisher is None or messages.type_name(self._publisher.msg_type) not in heard:
            takes = ", ".join(sorted(heard))
            return f"the wrong command type: {self.name} takes {takes}{self._advice(heard)}"
        return ""

    def _allowed_types(self) -> list[type]:
        settings = self._node.settings
        return [
            kind
            for name, kind in messages.COMMAND_TYPES.items()
            if settings.cmd_type in (name, "auto")
            and (name != "ackermann" or settings.vehicle == "car")
        ]

    def _advice(self, heard: set[str]) -> str:
        if _ACKERMANN not in heard:
            return ""
        if self._node.settings.vehicle != "car":
            return ", as a car does: set vehicle:=car"
        return "" if messages.AckermannDriveStamped else f", but {messages.NO_ACKERMANN}"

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
        message = messages.command_to_message(command, self._publisher.msg_type)
        if not isinstance(message, Twist):
            stamp_ns, message.header.frame_id = self.clock
            messages.set_stamp(
                message.header.stamp, stamp_ns or self._node.get_clock().now().nanoseconds
            )
        self._publisher.publish(message)

    def stop_for_good(self) -> None:
        """Send zero several times: one may be lost, and some robots never stop unasked."""
        for _ in range(_LAST_STOPS):
            if self._publisher is None:
                self.connect()
            self.send(STOP)
            time.sleep(_STOP_PERIOD_S)
        if self._publisher is not None and not self._node.settings.sim:
            # Over a slow network, the robot may not even have discovered a new publisher yet.
            self._publisher.wait_for_all_acked(Duration(seconds=_LONGEST_WAIT_S))

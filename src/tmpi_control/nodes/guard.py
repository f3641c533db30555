"""The guard node: the one publisher on the robot's command topic, in a small process of its own."""

from __future__ import annotations

import os
import select
import sys
from dataclasses import replace
from typing import Any

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool, String

from tmpi_control.launching.environment import HAS_KEYS, START_KEY
from tmpi_control.nodes import messages
from tmpi_control.nodes.bases.node import EVERY_RECENT, LATCHED, LATEST, TmpiNode, steady_now
from tmpi_control.nodes.parts.command_publisher import CommandPublisher, RobotClock
from tmpi_control.nodes.parts.scan_listener import ScanListener
from tmpi_control.nodes.parts.speed_services import serve_followers_speed
from tmpi_control.obstacles.lasers import Origin
from tmpi_control.obstacles.scan import Scan
from tmpi_control.safety.guard import Guard, GuardState
from tmpi_control.settings import Job
from tmpi_control.transforms import Transform

_TICKS_PER_HEARTBEAT = 2
_TICKS_PER_SURVEY = 5


class GuardNode(TmpiNode):
    """Feeds `Guard` with all that happens, and sends what it allows."""

    def __init__(self, name: str, job: Job) -> None:
        self.adjustable = ("speed",) if job == "follow" else ()
        super().__init__(name, job)
        odom_topic = self.robot_topic(self.settings.odom_topic)
        self._commands = CommandPublisher(self, self._watch_for_others)
        named = {
            "odom_topic": self.resolve_topic_name(odom_topic),
            "cmd_topic": self._commands.name,
        }
        self._guard = Guard(replace(self.settings, **named), may_slow=job == "follow")
        self._guard.is_idle = job == "follow" and not self.settings.path
        self._state = GuardState()
        self._state_out = self.create_publisher(String, "guard", LATCHED)
        self._our_topics = [self.resolve_topic_name(name) for name in ("cmd_request", "guard")]
        self._ticks = 0
        self._has_keys = bool(os.environ.get(HAS_KEYS))
        self._scans = ScanListener(self, self._on_scan, self.get_logger().warning)
        self.create_subscription(Odometry, odom_topic, self._on_odometry, LATEST)
        self.create_subscription(Twist, "cmd_request", self._on_request, LATEST)
        self.create_subscription(String, "halt", lambda m: self._guard.stop(m.data), 1)
        self.create_subscription(Bool, "idle", self._on_idle, LATCHED)
        if self.adjustable:
            serve_followers_speed(self)
        self.offer("start", self._start)
        self.offer("stop", self._stop)
        self.offer("clear_obstacles", self._clear_obstacles)
        self._survey()

    def _survey(self) -> None:
        self._guard.link_problem = self._commands.connect()
        for topic, publishers in self._scans.lasers().items():
            self._guard.monitor.lasers.expect(topic, publishers)

    def adjust(self, name: str, value: float) -> None:
        """Take the user's new ceiling on the speed, which the follower then hears from us."""
        self._guard.set_speed(value)

    def _watch_for_others(self, command_type: type) -> None:
        def on_command(message: Any) -> None:
            self._guard.saw_on_command_topic(steady_now(), messages.message_to_command(message))

        self._guard.echo_of = lambda command: messages.message_to_command(
            messages.command_to_message(command, command_type)
        )
        self.create_subscription(command_type, self._commands.topic, on_command, EVERY_RECENT)

    def _on_odometry(self, message: Odometry) -> None:
        stamp = messages.stamp_to_ns(message.header.stamp)
        if self._guard.saw_odometry(steady_now(), stamp / 1e9, messages.odometry_to_pose(message)):
            self._scans.base_frame = message.child_frame_id
            self._commands.set_clock(RobotClock(stamp, message.child_frame_id))

    def _on_request(self, message: Twist) -> None:
        if max(map(self.count_publishers, self._our_topics)) > 1:
            # Its commands, and its user's start, would reach this robot too.
            self._guard.stop(f"another run uses the namespace {self.get_namespace()}")
        self._guard.request(steady_now(), messages.message_to_command(message))
        self._send()

    def _on_idle(self, message: Bool) -> None:
        self._guard.is_idle = message.data

    def _on_scan(self, now: float, origin: Origin, scan: Scan, mounting: Transform | None) -> None:
        self._guard.saw_scan(now, origin, scan, mounting)
        if self._guard.must_yield:
            self._send()
        if self.settings.vehicle == "car" and self.settings.robot_front is None:
            self.get_logger().warning(
                "the guard takes the car's front to be robot_radius ahead of the odometry's point, "
                "which is usually the rear axle: set robot_front and robot_rear",
                once=True,
            )

    def _start(self) -> str:
        self._guard.start(steady_now())
        stop_reason = self._guard.stop_reason(steady_now())
        return f"started, but waiting: {stop_reason}" if stop_reason else "started"

    def _stop(self) -> str:
        self._guard.stop("by the user")
        self._send()
        return "stopped until the next start"

    def _clear_obstacles(self) -> str:
        self._guard.clear_obstacles()
        return "forgot all obstacles that the lasers do not see"

    def _send(self) -> None:
        if (command := self._guard.output(steady_now())) is not None:
            # Whoever must stand in for us has to know before the robot moves.
            if self._guard.is_driving and not self._state.is_driving:
                self._tell()
            self._commands.send(command)

    def _tell(self) -> None:
        self._state = self._guard.state(steady_now())
        self._guard.has_slowed = False
        self._state_out.publish(messages.pack(self._state, self._commands.clock))

    def _read_keys(self) -> None:
        if self._has_keys and select.select([sys.stdin], [], [], 0)[0]:
            keys = os.read(sys.stdin.fileno(), 64)
            self._has_keys = bool(keys)
            if keys == START_KEY.encode():
                self._start()
            else:
                self._stop()

    def tick(self) -> None:
        """Brake if anything is wrong, and tell the controller how things stand."""
        self._read_keys()
        if self._guard.stop_reason(steady_now()):
            self._send()
        self._ticks += 1
        is_due = self._ticks % _TICKS_PER_HEARTBEAT == 0
        if is_due or self._guard.state(steady_now()) != self._state:
            self._tell()
        if self._ticks % _TICKS_PER_SURVEY == 0:
            self._survey()

    def close(self) -> None:
        """Leave the robot standing."""
        if self._guard.is_driving:
            self._commands.stop_for_good()
        self._guard.stop("the run has ended")
        self._guard.is_driving = False
        self._tell()

"""The guard node: the one publisher on the robot's command topic, in a small process of its own."""

from __future__ import annotations

import os
import select
import sys
from contextlib import suppress
from dataclasses import replace
from math import isfinite

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Float64, String

from tmpi_control.errors import InputError
from tmpi_control.launching.environment import HAS_KEYS, START_KEY
from tmpi_control.nodes import messages
from tmpi_control.nodes.base import EVERY_RECENT, LATCHED, LATEST, TmpiNode, steady_now
from tmpi_control.nodes.robot_link import RobotLink
from tmpi_control.safety.guard import Guard
from tmpi_control.safety.obstacles import sees_obstacle
from tmpi_control.settings import SETTINGS, Job

_TICKS_PER_HEARTBEAT = 2
_TICKS_PER_SURVEY = 5


class GuardNode(TmpiNode):
    """Feeds `Guard` with all that happens, and sends what it allows."""

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(name, job)
        odom_topic = self.robot_topic(self.settings.odom_topic)
        self._link = RobotLink(self, self._watch_for_others)
        self._guard = Guard(
            replace(self.settings, odom_topic=odom_topic, cmd_topic=self._link.topic)
        )
        self._state = DiagnosticStatus(name="tmpi_control: guard")
        self._state_out = self.create_publisher(DiagnosticStatus, "guard", LATCHED)
        self._ticks = 0
        self._last_stamp = 0
        self._has_keys = bool(os.environ.get(HAS_KEYS))
        self._scan_topics = self._likely_scan_topics(odom_topic)
        self._guard.expects_scan = bool(self.settings.scan_topic and self._scan_topics)
        self.create_subscription(Odometry, odom_topic, self._on_odometry, LATEST)
        self.create_subscription(Twist, "cmd_request", self._on_request, LATEST)
        self.create_subscription(String, "halt", lambda m: self._guard.stop(m.data), 1)
        if job == "follow":
            self.create_subscription(Float64, "ceiling", self._on_ceiling, LATCHED)
        for topic in self._scan_topics:
            self.create_subscription(LaserScan, topic, self._on_scan, LATEST)
        self.offer("start", self._start)
        self.offer("stop", self._stop)
        self._survey()

    def _likely_scan_topics(self, odom_topic: str) -> list[str]:
        named = self.settings.scan_topic
        if named:
            return [] if named.lower() == "none" else [self.robot_topic(named)]
        if self.settings.sim:
            return []
        parts = odom_topic.split("/")
        return ["/".join([*parts[:end], "scan"]) for end in range(1, len(parts))]

    def _survey(self) -> None:
        self._guard.link_problem = self._link.connect()
        self._guard.expects_scan |= any(map(self.count_publishers, self._scan_topics))

    def _watch_for_others(self, command_type: type) -> None:
        def on_command(message: Twist | TwistStamped) -> None:
            self._guard.saw_on_command_topic(steady_now(), messages.twist_to_command(message))

        self.create_subscription(command_type, self._link.topic, on_command, EVERY_RECENT)

    def _on_odometry(self, message: Odometry) -> None:
        stamp = messages.stamp_to_ns(message.header.stamp)
        is_new = stamp != self._last_stamp or not stamp
        if is_new and isfinite(sum(messages.odometry_to_pose(message))):
            self._last_stamp = stamp
            self._link.set_clock(message)
            self._guard.saw_odometry(steady_now())

    def _on_request(self, message: Twist) -> None:
        if max(map(self.count_publishers, ("cmd_request", "guard"))) > 1:
            # Its commands, and its user's start, would reach this robot too.
            self._guard.stop(f"another run uses the namespace {self.get_namespace()}")
        self._guard.request(steady_now(), messages.twist_to_command(message))
        self._send()

    def _on_ceiling(self, message: Float64) -> None:
        with suppress(InputError):
            self._guard.speed = SETTINGS["speed"].parse(message.data)
            self.settings = replace(self.settings, speed=self._guard.speed)

    def _on_scan(self, scan: LaserScan) -> None:
        obstacle = sees_obstacle(
            self.settings,
            scan.ranges,
            angle_min=scan.angle_min,
            angle_increment=scan.angle_increment,
            range_min=scan.range_min,
            frame=scan.header.frame_id,
        )
        self._guard.saw_scan(steady_now(), obstacle=obstacle)
        if obstacle:
            self._send()

    def _start(self) -> str:
        self._guard.start(steady_now())
        hindrance = self._guard.hindrance(steady_now())
        return f"started, but waiting: {hindrance}" if hindrance else "started"

    def _stop(self) -> str:
        self._guard.stop("by the user")
        self._send()
        return "stopped until the next start"

    def _send(self) -> None:
        if (command := self._guard.output(steady_now())) is not None:
            self._link.send(command)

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
        if hindrance := self._guard.hindrance(steady_now()):
            self._send()
        self._ticks += 1
        if hindrance != self._state.message or self._ticks % _TICKS_PER_HEARTBEAT == 0:
            self._state.message = hindrance
            self._state.level = DiagnosticStatus.WARN if hindrance else DiagnosticStatus.OK
            self._state_out.publish(self._state)
        if self._ticks % _TICKS_PER_SURVEY == 0:
            self._survey()

    def close(self) -> None:
        """Leave the robot standing."""
        self._link.stop_for_good()

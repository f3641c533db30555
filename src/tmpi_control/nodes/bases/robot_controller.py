"""A node that steers a real robot: through the guard, and past it only to stop."""

from __future__ import annotations

import gc
import os
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from math import isfinite

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from std_msgs.msg import String

from tmpi_control.control.driver import THREAD_SWITCH_S, Driver, Loop
from tmpi_control.errors import RunError
from tmpi_control.launching.environment import HAS_KEYS, START_KEY
from tmpi_control.nodes import messages
from tmpi_control.nodes.bases.controller import ControllerNode
from tmpi_control.nodes.bases.node import LATEST, steady_now
from tmpi_control.nodes.parts.guard_watchdog import GuardWatchdog
from tmpi_control.safety.arena import Arena
from tmpi_control.safety.collision_monitor import CollisionMonitor
from tmpi_control.settings import Job

_GUARD_SILENT_S, _GUARD_DEAD_S = 0.35, 3.0


class RobotControllerNode(ControllerNode):
    """Wires a loop to odometry and to the guard. Slow work goes to one thread, by `defer`."""

    tick_period = 0.1

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(name, job)
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._work: deque[Future[None]] = deque()
        self._request = Twist()
        self._requests = self.create_publisher(Twist, "cmd_request", 1)
        self._halts = self.create_publisher(String, "halt", 1)

    def drive(
        self,
        loop: Loop,
        arena: Arena | None = None,
        on_stuck: Callable[[], None] | None = None,
        monitor: CollisionMonitor | None = None,
    ) -> None:
        """Begin to feed the loop."""
        self.driver = Driver(self.settings, loop, self._halt, arena, on_stuck, monitor)
        self.guard = GuardWatchdog(self, _GUARD_SILENT_S, self.on_guard)
        self.create_subscription(
            Odometry, self.robot_topic(self.settings.odom_topic), self._on_odometry, LATEST
        )
        # Neither the worker nor a collection of all that was imported may hold up a command.
        sys.setswitchinterval(THREAD_SWITCH_S)
        gc.freeze()

    def defer(self, work: Callable[[], None]) -> None:
        """Do work in the thread, in order. A failure there ends the node."""
        self._work.append(self._worker.submit(work))

    def _halt(self, reason: str) -> None:
        self._halts.publish(String(data=reason))

    def before_step(self, odometry: Odometry) -> None:
        """Get ready for a step on this odometry."""

    def own_stop_reason(self) -> str:
        """Return the subclass's own reason to stand still, if any."""
        return ""

    def report(self, stop_reason: str) -> None:
        """Report the status, given why the robot stands, if it does."""

    def on_guard(self) -> None:
        """Act on the guard's new state."""
        self.driver.hold(self._reason_to_stand())

    def _reason_to_stand(self) -> str:
        waiting = "waiting for the recorder" if self.awaits_recorder() else ""
        return self.guard.state.stop_reason or self.own_stop_reason() or waiting

    def _on_odometry(self, message: Odometry) -> None:
        pose = messages.odometry_to_pose(message)
        if not isfinite(sum(pose)):
            return
        self.before_step(message)
        self.driver.hold(self._reason_to_stand())
        command = self.driver.on_odometry(
            messages.stamp_to_ns(message.header.stamp) / 1e9, steady_now(), pose
        )
        if command is not None:
            messages.set_twist(self._request, command)
            self._requests.publish(self._request)
            self.scene.frame = message.header.frame_id
            self.scene.add_to_trail(pose)

    def tick(self) -> None:
        """Watch the guard and the worker, and report the status."""
        super().tick()
        self._collect_work()
        if self.guard.tick():
            self.on_guard()
            self._requests.publish(Twist())
        if self.guard.silence > _GUARD_DEAD_S:
            raise RunError("the guard does not answer")
        reason = self._reason_to_stand() or self.driver.trouble
        if self.guard.state.awaits_start:
            reason += f". To start: {self._how_to_start()}"
        self.report(reason)

    def _how_to_start(self) -> str:
        if os.environ.get(HAS_KEYS):
            return f"press {START_KEY}"
        service = f"{self.get_namespace().rstrip('/')}/start"
        return f"ros2 service call {service} std_srvs/srv/Trigger, or run with autostart"

    def _collect_work(self) -> None:
        while self._work and self._work[0].done():
            self._work.popleft().result()

    def close(self) -> None:
        """Stop the robot, also if the guard is gone, and then let the worker finish."""
        self._requests.publish(Twist())
        self.guard.close()
        self._worker.shutdown()
        self._collect_work()

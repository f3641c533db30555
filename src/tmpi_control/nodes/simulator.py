"""The simulator node: velocity commands in, odometry out."""

from __future__ import annotations

from typing import Any

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock

from tmpi_control.errors import InputError
from tmpi_control.geometry import STOP, Command
from tmpi_control.nodes import messages
from tmpi_control.nodes.bases.node import TmpiNode
from tmpi_control.settings import Job
from tmpi_control.sim.robot import SimulatedRobot

_FREE_PERIOD_S = 0.05
_COMMAND_LIFE_S = 0.5
_QUEUE = 100


class Simulator(TmpiNode):
    """Publishes the simulated robot's odometry, and its clock if wanted."""

    def __init__(self, name: str, job: Job, period: float = 0) -> None:
        super().__init__(name, job)
        settings = self.settings
        self.robot = SimulatedRobot(settings, period=period)
        self._message = Odometry(child_frame_id="base_link")
        self._message.header.frame_id = "odom"
        self._odometry = self.create_publisher(
            Odometry, self.robot_topic(settings.odom_topic), _QUEUE
        )
        self._clock_out = (
            self.create_publisher(Clock, "/clock", 1) if settings.publish_clock else None
        )

    def publish(self) -> None:
        """Publish the present state."""
        messages.set_stamp(self._message.header.stamp, self.robot.stamp_ns)
        messages.set_odometry(self._message, self.robot.pose, self.robot.velocity)
        if self._clock_out:
            self._clock_out.publish(Clock(clock=self._message.header.stamp))
        self._odometry.publish(self._message)


class LockstepSimulator(Simulator):
    """Repeats its odometry until a command answers that stamp, and only then takes a step.

    So a slow start or a lost message delays the run but does not change it.
    """

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(name, job)
        settings = self.settings
        self._answer: Command | None = None
        self._stamp_at_tick = self.robot.stamp_ns
        self.create_subscription(
            TwistStamped, self.robot_topic(settings.cmd_topic), self._on_command, 10
        )
        if settings.real_time_factor:
            self.every(settings.step / settings.real_time_factor, self._step)

    def _on_command(self, message: TwistStamped) -> None:
        if messages.stamp_to_ns(message.header.stamp) in (self.robot.stamp_ns, 0):
            self._answer = messages.message_to_command(message)
            if not self.settings.real_time_factor:
                self._step()

    def _step(self) -> None:
        if self._answer:
            self.robot.step(self._answer)
            self._answer = None
            self.publish()

    def tick(self) -> None:
        """Ask again if there has been no answer."""
        if self._stamp_at_tick == self.robot.stamp_ns and not self._answer:
            self.publish()
        self._stamp_at_tick = self.robot.stamp_ns


class FreeSimulator(Simulator):
    """Runs on like a real robot, whether commands come or not."""

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(name, job, _FREE_PERIOD_S)
        settings = self.settings
        self._command, self._commanded_at = STOP, 0.0
        if settings.cmd_type == "ackermann" and not messages.AckermannDriveStamped:
            raise InputError(f"cmd_type is ackermann, but {messages.NO_ACKERMANN}")
        command_type = messages.COMMAND_TYPES.get(settings.cmd_type, TwistStamped)
        self.create_subscription(
            command_type, self.robot_topic(settings.cmd_topic), self._on_command, 1
        )
        self.every(_FREE_PERIOD_S / settings.real_time_factor, self._step)

    def _on_command(self, message: Any) -> None:
        self._command, self._commanded_at = messages.message_to_command(message), self.robot.time

    def _step(self) -> None:
        fresh = self.robot.time - self._commanded_at < _COMMAND_LIFE_S
        self.robot.step(self._command if fresh else STOP)
        self.publish()

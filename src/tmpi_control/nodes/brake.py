"""The brake node: started after a run whose guard died, in case all other nodes did too."""

from __future__ import annotations

from nav_msgs.msg import Odometry

from tmpi_control.errors import RunError
from tmpi_control.geometry import STOP
from tmpi_control.nodes import messages
from tmpi_control.nodes.bases.node import LATEST, TmpiNode, steady_now
from tmpi_control.nodes.parts.command_publisher import CommandPublisher, RobotClock
from tmpi_control.settings import Job

_PATIENCE_S = 3.0


class BrakeNode(TmpiNode):
    """Sends zero as soon as it has found the robot."""

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(name, job)
        self._commands = CommandPublisher(self)
        self._deadline = steady_now() + _PATIENCE_S
        self._knows_the_time = False
        self.create_subscription(
            Odometry, self.robot_topic(self.settings.odom_topic), self._on_odometry, LATEST
        )

    def _on_odometry(self, message: Odometry) -> None:
        stamp_ns = messages.stamp_to_ns(message.header.stamp)
        self._commands.set_clock(RobotClock(stamp_ns, message.child_frame_id))
        self._knows_the_time = True

    def tick(self) -> None:
        """Send zero, and end once that must have arrived."""
        problem, is_late = self._commands.connect(), steady_now() > self._deadline
        if problem and is_late:
            raise RunError(f"the robot could not be told to stop, and may drive on: {problem}")
        self._commands.send(STOP)
        self.finished = not problem and (self._knows_the_time or is_late)

    def close(self) -> None:
        """Leave the robot standing."""
        self._commands.stop_for_good()

"""The learner node of a simulation: it answers each odometry message with one command."""

from __future__ import annotations

from math import isfinite

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry

from tmpi_control.nodes import messages
from tmpi_control.nodes.bases.controller import ControllerNode
from tmpi_control.nodes.bases.node import steady_now
from tmpi_control.nodes.parts.episodes import Episodes
from tmpi_control.runs.prepare import start_learner
from tmpi_control.settings import Job

_PATIENCE_S = 3.0


class SimulationLearnerNode(ControllerNode):
    """Steps the loop once for each new stamp, and repeats its answer to a repeated one."""

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(name, job)
        self._episodes = Episodes(self, *start_learner(self.settings))
        self._answer = TwistStamped()
        self._answer.header.frame_id = "base_link"
        self._answered_ns = -1
        self._heard_at = steady_now()
        self._commands = self.create_publisher(
            TwistStamped, self.robot_topic(self.settings.cmd_topic), 100
        )
        self._odom_topic = self.robot_topic(self.settings.odom_topic)
        self.create_subscription(Odometry, self._odom_topic, self._on_odometry, 10)

    def _on_odometry(self, message: Odometry) -> None:
        self._heard_at = steady_now()
        if self._episodes.paused or self.awaits_recorder():
            return
        loop, stamp_ns = self._episodes.loop, messages.stamp_to_ns(message.header.stamp)
        pose = messages.odometry_to_pose(message)
        if not isfinite(sum(pose)):
            return
        if stamp_ns != self._answered_ns:
            if stamp_ns < self._answered_ns:
                loop.interrupt("the odometry's time jumped back")
                loop.commands.clear()
            messages.set_twist(self._answer.twist, loop.step(stamp_ns / 1e9, pose))
            self._answer.header.stamp, self._answered_ns = message.header.stamp, stamp_ns
            self.scene.add_to_trail(pose)
            self.finished = loop.done
        self._commands.publish(self._answer)

    def tick(self) -> None:
        """Report the status."""
        super().tick()
        silent = steady_now() - self._heard_at > _PATIENCE_S + self.settings.step / (
            self.settings.real_time_factor or 1
        )
        problem = (
            f"no odometry on {self._odom_topic}" if silent else self._episodes.loop.learner.trouble
        )
        self.status.report("paused" if self._episodes.paused else "learning", problem)

    def draw(self) -> None:
        """Show the episode's line."""
        self.scene.show_line(self._episodes.loop.line, self.settings.goal_offset)

    def close(self) -> None:
        """Save what has been learned."""
        self._episodes.close()

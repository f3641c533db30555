"""The follower node's side of learning: of the robot in a thread, and of each route."""

from __future__ import annotations

from threading import Semaphore

from tmpi_control.analysis.figures import describe_response, response_figures
from tmpi_control.control.follower import Follower
from tmpi_control.learning.planned_policy import PlannedPolicy
from tmpi_control.nodes.bases.robot_controller import RobotControllerNode
from tmpi_control.paths.lesson import Lesson, lesson_for
from tmpi_control.paths.route import Route
from tmpi_control.runs.following import GrowingPolicy, policy_to_follow
from tmpi_control.runs.tracking_log import TrackingLog
from tmpi_control.vehicle.drives import Drive

_MOST_WAITING_DRIVES = 3


class OnlineLearning:
    """Has the policy to follow with. If that has a model, it grows in the run folder."""

    def __init__(self, node: RobotControllerNode, log: TrackingLog) -> None:
        self._node, self._log = node, log
        self._room_to_learn = Semaphore(_MOST_WAITING_DRIVES)
        stored = policy_to_follow(node.settings)
        self.policy = stored.policy if stored else None
        self._growing = None
        self._is_closing = False
        if stored and isinstance(self.policy, PlannedPolicy):
            self._growing = GrowingPolicy(stored, node.settings, node.folder)
            self.policy = self._growing.policy

    def lesson_for(self, route: Route, speed: float) -> Lesson | None:
        """Return what is known of a route, if the controller can use that."""
        if self._growing and self._node.settings.controller == "policy":
            return lesson_for(route, speed, self._growing.lessons)
        return None

    def save(self) -> None:
        """Write the policy."""
        if self._growing:
            self._growing.save()

    def close(self) -> None:
        """Drop the drives that still wait, lest a slow computer be killed before it has saved."""
        self._is_closing = True
        self._node.defer(self.save)

    def learn(self, drive: Drive, follower: Follower) -> None:
        """Have a drive learned from. On a computer too slow to keep up, some go unlearned."""
        if (growing := self._growing) and self._room_to_learn.acquire(blocking=False):
            self._node.defer(lambda: self._learn(growing, drive, follower))

    def _learn(self, growing: GrowingPolicy, drive: Drive, follower: Follower) -> None:
        if self._is_closing:
            return
        changes, estimate = growing.changes, growing.learn(drive)
        self._room_to_learn.release()
        if estimate:
            follower.estimate = estimate
        if estimate and growing.changes > changes:
            self._log.add_change(drive.poses[-1, 0])
            self._node.status.announce(
                "The robot has changed, and was learned anew. "
                + describe_response(response_figures(estimate, follower.speed))
            )

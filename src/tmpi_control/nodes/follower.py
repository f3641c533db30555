"""The follower node: drives along a path from a file or a topic, and learns on the way."""

from __future__ import annotations

import pathlib
from math import ceil
from threading import Semaphore

import numpy as np
from nav_msgs.msg import Path as PathMessage
from rclpy.serialization import deserialize_message
from std_msgs.msg import Float64, String

from tmpi_control.analysis.figures import describe_response, response_figures
from tmpi_control.control.follower import Follower
from tmpi_control.control.outcome import Outcome, TrackingSample
from tmpi_control.control.steering import steering_for
from tmpi_control.errors import InputError, RunError
from tmpi_control.learning.planned_policy import PlannedPolicy
from tmpi_control.nodes import messages
from tmpi_control.nodes.base import LATCHED
from tmpi_control.nodes.guarded import GuardedController
from tmpi_control.nodes.latched import MatchingSubscription
from tmpi_control.paths.files import read_path
from tmpi_control.paths.path import Path
from tmpi_control.runs.following import GrowingPolicy, policy_to_follow
from tmpi_control.runs.tracking_log import TrackingLog
from tmpi_control.safety.guard import Needs
from tmpi_control.settings import Job
from tmpi_control.vehicle.drives import Drive

_MOST_WAITING_DRIVES = 3


class FollowerNode(GuardedController):
    """Follows the latest path, and publishes and logs the error."""

    adjustable = ("speed",)

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(name, job)
        settings = self.settings
        self._log = TrackingLog(self.folder)
        stored = policy_to_follow(settings)
        policy = stored.policy if stored else None
        self._growing = None
        if stored and isinstance(policy, PlannedPolicy):
            self._growing = GrowingPolicy(stored, settings, self.folder)
            policy = self._growing.policy
        self._room_to_learn = Semaphore(_MOST_WAITING_DRIVES)
        self._follower = Follower(
            settings, *steering_for(settings, policy), self._on_step, self._on_drive
        )
        self._errors = self.create_publisher(Float64, "cross_track_error", 10)
        self._needs = Needs(settings.speed)
        self._needs_out = self.create_publisher(String, "needs", LATCHED)
        self._topic = self.robot_topic(settings.path_topic)
        self._unread: PathMessage | None = None
        self._refusal = ""
        # A path that was latched before we came is older than a file that was named just now.
        self._paths = MatchingSubscription(
            self, PathMessage, self._topic, self._on_path, wants_old=not settings.path
        )
        if settings.path:
            self._follow(read_path(pathlib.Path(settings.path)))
        self.drive(self._follower)

    def adjust(self, name: str, value: float) -> None:
        """Take a new ceiling on the speed."""
        self._follower.speed = value
        self._share_needs()

    def _share_needs(self) -> None:
        """Tell the guard. A lowered ceiling holds for it only once the robot has braked to it."""
        speed, commands = self._follower.speed, self._follower.commands
        since = commands[-1][0] - self.settings.max_delay if commands else 0.0
        if speed < self._needs.speed and any(abs(v) > speed for at, v, _ in commands if at > since):
            speed = self._needs.speed
        needs = Needs(speed, self._follower.estimate.model.time_to_obey(speed))
        if needs != self._needs:
            self._needs = needs
            self._needs_out.publish(messages.pack(needs))
            self.driver.allow_speed(speed)

    def on_guard(self) -> None:
        """Slow down as advised. Before an obstacle keep trying, since another move may be free."""
        super().on_guard()
        state = self.guard.state
        self._follower.advised_speed = state.advised_speed
        if state.has_slowed:
            self._follower.was_overridden()
        if state.obstacle:
            self.driver.try_again(state.obstacle)

    def _on_path(self, data: bytes) -> None:
        self._unread = deserialize_message(data, PathMessage)
        self._read_path()

    def _read_path(self) -> None:
        if self._unread is None or self.odometry_frame is None:
            return
        message, self._unread, self._refusal = self._unread, None, ""
        try:
            path = messages.message_to_path(message, self.odometry_frame)
        except InputError as error:
            path, self._refusal = None, str(error)
        current = None if self._failure else self._follower.goal
        # Planners repeat their path; that must not send the robot round a loop again.
        if not (path and current and np.array_equal(path.points, current.path.points)):
            self._follow(path)

    def _follow(self, path: Path | None) -> None:
        self._follower.follow(path)
        self.scene.show_path(path)
        if path:
            self.defer(lambda: self._log.set_path(path))

    def _on_step(self, sample: TrackingSample) -> None:
        self._errors.publish(Float64(data=sample.cross_track))
        result = self._follower.result
        self.defer(lambda: self._log.add(sample, result))

    def _on_drive(self, drive: Drive) -> None:
        # On a computer too slow to keep up, some driving goes unlearned.
        if (growing := self._growing) and self._room_to_learn.acquire(blocking=False):
            self.defer(lambda: self._learn(growing, drive))

    def _learn(self, growing: GrowingPolicy, drive: Drive) -> None:
        changes, estimate = growing.changes, growing.learn(drive)
        self._room_to_learn.release()
        if estimate:
            self._follower.estimate = estimate
        if estimate and growing.changes > changes:
            self._log.add_change(drive.poses[-1, 0])
            self.status.announce(
                "The robot has changed, and was learned anew. "
                + describe_response(response_figures(estimate, self._follower.speed))
            )

    @property
    def _failure(self) -> str:
        result = self._follower.result
        return str(result) if result and result.outcome is not Outcome.ARRIVED else ""

    def report(self, hindrance: str) -> None:
        """Report why the robot stands, and end with the path unless told to keep running."""
        self._paths.match()
        self._read_path()
        self._share_needs()
        goal, keep_running = self._follower.goal, self.settings.keep_running
        if self._failure and not keep_running:
            raise RunError(self._failure)
        activity = "at the end of the path"
        if goal and not goal.result:
            activity = f"following, {ceil(max(goal.remaining, 0.01))} m to go"
            hindrance = hindrance or self.guard.state.obstacle
        missing = "" if goal else f"no path on {self.resolve_topic_name(self._topic)}"
        self.status.report(activity, self._refusal or hindrance or self._failure or missing)
        self.finished = self._follower.done and not keep_running

"""The follower node: drives along a path from a file or a topic."""

from __future__ import annotations

import pathlib
from math import ceil

import numpy as np
from nav_msgs.msg import Path as PathMessage
from std_msgs.msg import Float64

from tmpi_control.control.following import FollowingLoop, TrackingSample
from tmpi_control.errors import InputError, RunError
from tmpi_control.nodes import messages
from tmpi_control.nodes.base import LATCHED
from tmpi_control.nodes.guarded import GuardedController
from tmpi_control.paths.files import read_path
from tmpi_control.paths.path import Path
from tmpi_control.runs.prepare import policy_to_follow
from tmpi_control.runs.tracking_log import TrackingLog
from tmpi_control.settings import Job


class Follower(GuardedController):
    """Follows the latest path, and publishes and logs the error."""

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(name, job)
        settings = self.settings
        self._log = TrackingLog(self.folder)
        self._loop = FollowingLoop(settings, policy_to_follow(settings), self._on_step)
        self._errors = self.create_publisher(Float64, "cross_track_error", 10)
        self._topic = self.robot_topic(settings.path_topic)
        self._unread: PathMessage | None = None
        self._refusal = ""
        self._metres_to_go = 0
        # Only a latched subscription gets a path sent before we came, and it hears no other kind.
        # Such a path is older than a file that was named just now.
        for qos in (1,) if settings.path else (LATCHED, 1):
            self.create_subscription(PathMessage, self._topic, self._on_path, qos)
        if settings.path:
            self._follow(read_path(pathlib.Path(settings.path)))
        self.drive(self._loop)

    def _on_path(self, message: PathMessage) -> None:
        self._unread = message
        self._read_path()

    def _read_path(self) -> None:
        if self._unread is None or self.odometry_frame is None:
            return
        message, self._unread, self._refusal = self._unread, None, ""
        try:
            path = messages.message_to_path(message, self.odometry_frame)
        except InputError as error:
            path, self._refusal = None, str(error)
        current = None if self._loop.problem else self._loop.path
        # Planners repeat their path; that must not send the robot round a loop again.
        if not (path and current and np.array_equal(path.points, current.points)):
            self._follow(path)

    def _follow(self, path: Path | None) -> None:
        self._loop.follow(path)
        self.scene.show_path(path)
        if path:
            self._metres_to_go = ceil(path.length)
            self.defer(lambda: self._log.set_path(path))

    def _on_step(self, sample: TrackingSample) -> None:
        self._metres_to_go = ceil(max(sample.remaining, 0.01))
        self._errors.publish(Float64(data=sample.cross_track))
        self.defer(lambda: self._log.add(sample))

    def report(self, hindrance: str) -> None:
        """Report why the robot stands, and end with the path unless told to keep running."""
        self._read_path()
        loop, keep_running = self._loop, self.settings.keep_running
        if loop.problem and not keep_running:
            raise RunError(loop.problem)
        missing = "" if loop.path else f"no path on {self._topic}"
        activity = (
            "at the end of the path" if loop.done else f"following, {self._metres_to_go} m to go"
        )
        self.status.report(activity, self._refusal or hindrance or loop.problem or missing)
        self.finished = loop.done and not keep_running

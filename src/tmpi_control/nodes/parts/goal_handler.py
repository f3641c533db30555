"""Where the follower's goals come from: a file, the path topic, or Nav2's action."""

from __future__ import annotations

from collections.abc import Callable
from math import dist
from typing import NamedTuple

from nav_msgs.msg import Odometry
from nav_msgs.msg import Path as PathMessage
from rclpy.serialization import deserialize_message

from tmpi_control.control.follower import Follower
from tmpi_control.control.hold_up import HoldUp
from tmpi_control.control.outcome import Outcome
from tmpi_control.errors import InputError
from tmpi_control.geometry import Pose, placed_in
from tmpi_control.nodes import messages
from tmpi_control.nodes.bases.controller import ControllerNode
from tmpi_control.nodes.bases.node import steady_now
from tmpi_control.nodes.parts.follow_path import Code, FollowPathServer
from tmpi_control.nodes.parts.matching_subscription import MatchingSubscription
from tmpi_control.nodes.parts.path_frame import PathFrame
from tmpi_control.paths.path import Path
from tmpi_control.paths.route import Route
from tmpi_control.runs.given_path import path_to_drive
from tmpi_control.transforms import TransformError

_CLEARLY = 0.35
"""More than the gap that a closed path may have."""


class Obstruction(NamedTuple):
    """What stands in the way of a goal of Nav2's."""

    code: Code
    reason: str
    patience: float = 2.0
    """For how many seconds it may."""


class GoalHandler:
    """Hands the latest path to the follower once it can be placed, and keeps it placed."""

    def __init__(
        self, node: ControllerNode, follower: Follower, follow: Callable[[Route | None], None]
    ) -> None:
        self._settings, self._follower, self._follow = node.settings, follower, follow
        self._frame = PathFrame(node)
        self._odometry: Odometry | None = None
        self._waiting: Path | None = None
        self._hold_up = HoldUp()
        self.action = FollowPathServer(node, self._on_goal, lambda: self._take(None))
        self.is_for_action = False
        """Whether the latest path came as a goal of the action."""
        self.refusal = self.frame_problem = ""
        topic = node.robot_topic(self._settings.path_topic)
        self.topic = node.resolve_topic_name(topic)
        # A path that was latched before we came is older than a file that was named just now.
        self.paths = MatchingSubscription(
            node, PathMessage, topic, self._on_path, wants_old=not self._settings.path
        )
        if self._settings.path:
            self._take(path_to_drive(node.folder, self._settings))

    @property
    def has_work(self) -> bool:
        """Whether there is a path to follow, now or once it is placed."""
        return self._waiting is not None or self._follower.is_under_way

    def _on_path(self, data: bytes) -> None:
        self.action.end(Code.UNKNOWN, f"replaced by a path on {self.topic}")
        self.is_for_action = False
        self._read(deserialize_message(data, PathMessage), self._settings.identity_heading)

    def _on_goal(self, message: PathMessage) -> None:
        self.is_for_action = True
        # To Nav2, one pose means: turn to this heading.
        self._read(message, self._settings.identity_heading or len(message.poses) == 1)
        if not message.poses:
            self.action.end(Code.INVALID_PATH, "the path has no poses")

    def _read(self, message: PathMessage, identity_heading: bool) -> None:
        try:
            self._take(messages.message_to_path(message, identity_heading=identity_heading))
        except InputError as error:
            self._refuse(error)

    def _refuse(self, error: InputError) -> None:
        self._take(None)
        self.refusal = str(error)
        self.action.end(Code.INVALID_PATH, self.refusal)

    def _take(self, path: Path | None) -> None:
        self._waiting, self.refusal, self.frame_problem = path, "", ""
        if path is None:
            self._follow(None)
        elif self._odometry:
            self.on_odometry(self._odometry)

    def on_odometry(self, odometry: Odometry) -> None:
        """Place the path anew, before the follower's next step."""
        self._odometry, self.frame_problem = odometry, ""
        try:
            if self._waiting:
                self._start(self._frame.fixed(self._waiting, odometry), odometry)
            if (goal := self._follower.goal) and not goal.result:
                origin = self._frame.origin_in(goal.route.lap.frame, odometry)
                self._follower.placement.origin = origin
        except TransformError as error:
            self.frame_problem = str(error)
        except InputError as error:
            self._refuse(error)

    def _start(self, path: Path, odometry: Odometry) -> None:
        self._waiting = None
        route = Route(
            path, self._settings.path_tolerance, 1 if self.is_for_action else self._settings.laps
        )
        if self.is_for_action or not self._has_just_driven(route, odometry):
            self._follow(route)

    def _has_just_driven(self, route: Route, odometry: Odometry) -> bool:
        """Planners repeat their path; that must not send the robot round a loop again."""
        goal, result = self._follower.goal, self._follower.result
        if not (goal and result and result.outcome is Outcome.ARRIVED):
            return False
        origin = self._frame.origin_in(route.lap.frame, odometry) or Pose(0.0, 0.0, 0.0)
        place = placed_in(origin, messages.odometry_to_pose(odometry))[:2]
        is_back_at_its_start = dist(place, route.lap.points[0]) < dist(place, route.end) - _CLEARLY
        return (
            route.resembles(goal.route) and route.ends_as(goal.route) and not is_back_at_its_start
        )

    def settle_action(self, obstruction: Obstruction | None) -> None:
        """End the action's goal with the follower's, or once an obstruction lasts too long."""
        if (result := self._follower.result) and self._waiting is None:
            self.action.finish(result)
        if not self.action.is_active:
            self._hold_up.end()
            return
        odometry = self._odometry or Odometry()
        pose, is_held = messages.odometry_to_pose(odometry), obstruction is not None
        seconds = self._hold_up.seconds(steady_now(), pose, is_held=is_held)
        if obstruction and seconds >= obstruction.patience:
            self._take(None)
            self.refusal = obstruction.reason
            self.action.end(obstruction.code, obstruction.reason)
            self._hold_up.end()

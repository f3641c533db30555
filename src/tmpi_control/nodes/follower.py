"""The follower node: drives goal after goal, and learns on the way."""

from __future__ import annotations

from math import ceil

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.parameter import Parameter
from std_msgs.msg import Bool, Float64

from tmpi_control.control.follower import Follower
from tmpi_control.control.outcome import Outcome, TrackingSample
from tmpi_control.control.steering import steering_for
from tmpi_control.errors import RunError
from tmpi_control.nodes.bases.node import LATCHED, steady_now
from tmpi_control.nodes.bases.robot_controller import RobotControllerNode
from tmpi_control.nodes.parts.follow_path import Code, FollowPath
from tmpi_control.nodes.parts.goal_handler import GoalHandler, Obstruction
from tmpi_control.nodes.parts.nav2_limits import Nav2Limits
from tmpi_control.nodes.parts.online_learning import OnlineLearning
from tmpi_control.nodes.parts.scan_listener import ScanListener
from tmpi_control.nodes.parts.speed_services import leave_speed_to_guard
from tmpi_control.paths.route import Route
from tmpi_control.runs.tracking_log import TrackingLog
from tmpi_control.settings import Job

_ANSWERING_S = 0.2
_HELD_BACK, _HELD_STILL = 0.9, 0.05


class FollowerNode(RobotControllerNode):
    """Follows the latest path, and publishes and logs the error."""

    adjustable = ("speed",)

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(name, job)
        self._log = TrackingLog(self.folder)
        self._online_learning = OnlineLearning(self, self._log)
        self._follower = Follower(
            self.settings,
            *steering_for(self.settings, self._online_learning.policy),
            self._on_step,
            lambda drive: self._online_learning.learn(drive, self._follower),
        )
        self._errors = self.create_publisher(Float64, "cross_track_error", 10)
        self._sample: TrackingSample | None = None
        self._laps_done, self._answered_at = 0, 0.0
        self._limits = Nav2Limits(self)
        self._idleness = self.create_publisher(Bool, "idle", LATCHED)
        self._told_idle: bool | None = None
        self._clearings = 0
        self._scans = ScanListener(self, self._follower.monitor.add_scan)
        leave_speed_to_guard(self)
        self.drive(
            self._follower,
            on_stuck=lambda: self._follower.give_up(Outcome.NO_PROGRESS),
            monitor=self._follower.monitor,
        )
        self._goals = GoalHandler(self, self._follower, self._follow)
        if not (FollowPath or self.settings.path):
            self.get_logger().info("nav2_msgs is not installed, so there is no follow_path action")

    def adjust(self, name: str, value: float) -> None:
        """Take a new ceiling on the speed."""
        self._follower.speed = value
        self.driver.allow_speed(value)

    def _share_idleness(self) -> None:
        """Tell the driver and the guard whether others may drive."""
        self.driver.is_idle = not self._follower.is_under_way
        if self.driver.is_idle != self._told_idle:
            self._told_idle = self.driver.is_idle
            self._idleness.publish(Bool(data=self._told_idle))

    def on_guard(self) -> None:
        """Learn nothing while slowed. Before an obstacle keep trying: another move may be free."""
        super().on_guard()
        if self.guard.state.speed not in (None, self._follower.speed):
            self.set_parameters([Parameter("speed", value=self.guard.state.speed)])
        if self.guard.state.clearings != self._clearings:
            self._clearings = self.guard.state.clearings
            self._follower.monitor.clear()
        if self.guard.state.has_slowed:
            self._follower.was_overridden()
        if self.guard.state.obstacle:
            self.driver.try_again(self.guard.state.obstacle)

    def before_step(self, odometry: Odometry) -> None:
        """Place the path, and take in what holds the robot back."""
        follower = self._follower
        self._scans.base_frame = odometry.child_frame_id
        self._goals.on_odometry(odometry)
        self._share_idleness()
        follower.speed_limit = self._limits.speed(follower.speed)
        share = self._limits.share_passed(follower.commands, self.driver.time)
        self.driver.share_passed = share if share < _HELD_BACK else 1.0
        if share < _HELD_BACK:
            follower.was_overridden()

    def own_stop_reason(self) -> str:
        """Stand while the path cannot be placed."""
        return self._goals.frame_problem

    def _follow(self, route: Route | None) -> None:
        lesson = None
        if route and not self._goals.is_for_action:
            lesson = self._online_learning.lesson_for(route, self._follower.speed)
        former = self._follower.goal
        self._follower.follow(route, lesson)
        if route and self._follower.goal is former:
            return  # The route under way serves as well.
        self._sample = None
        self._share_idleness()
        self.scene.show_path(route.lap if route else None)
        if route:
            self.defer(lambda: self._log.set_path(route.lap))

    def _on_step(self, sample: TrackingSample) -> None:
        self._sample, goal = sample, self._follower.goal
        self._errors.publish(Float64(data=sample.cross_track))
        assert goal
        result, laps_done = goal.result, goal.laps_done
        self.defer(lambda: self._log.add(sample, result))
        if laps_done > self._laps_done and goal.route.laps > 1:
            self.defer(lambda: self._log.add_lap(sample.time))
        if goal.lesson and (result or laps_done > self._laps_done):
            self.defer(self._online_learning.save)
        self._laps_done = laps_done
        if result:
            self._share_idleness()
            self._goals.settle_action(None)

    @property
    def _obstacle(self) -> str:
        """What keeps the robot from a move that it may otherwise make."""
        is_held_still = self.driver.share_passed < _HELD_STILL
        return (
            self.guard.state.obstacle
            or self._follower.obstacle
            or "Nav2's collision monitor holds the robot still" * is_held_still
        )

    def _obstruction(self) -> Obstruction | None:
        state = self.guard.state
        if state.awaits_start:
            patience = 0.0 if state.was_stopped else self.settings.restart_timeout
            return Obstruction(Code.CONTROLLER_TIMED_OUT, state.stop_reason, patience)
        causes = (
            Obstruction(Code.TF_ERROR, self._goals.frame_problem),
            Obstruction(Code.PATIENCE_EXCEEDED, state.stop_reason),
            Obstruction(Code.NO_VALID_CONTROL, self._obstacle),
        )
        return next((cause for cause in causes if cause.reason), None)

    def report(self, stop_reason: str) -> None:
        """Report why the robot stands, and end with the path unless told to keep running."""
        goals, goal, result = self._goals, self._follower.goal, self._follower.result
        goals.paths.match()
        self._limits.survey()
        goals.settle_action(self._obstruction())
        self._send_feedback()
        ends = not (self.settings.keep_running or goals.is_for_action or goals.has_work)
        failure = str(result) if result and result.outcome is not Outcome.ARRIVED else ""
        if failure and ends:
            raise RunError(failure)
        activity, missing = "at the end of the path", f"no path on {goals.topic}"
        if goal and not result:
            lap = f"lap {goal.laps_done + 1} of {goal.route.laps}, " * (goal.route.laps > 1)
            activity = f"following, {lap}{ceil(max(goal.remaining, 0.01))} m to go"
            stop_reason = stop_reason or self._obstacle
        self.status.report(
            activity, goals.refusal or stop_reason or failure or missing * (not goal)
        )
        self.finished = ends and result is not None

    def _send_feedback(self) -> None:
        if (goal := self._follower.goal) and self._goals.action.is_active:
            given = goal.route.given
            reached = np.searchsorted(
                given.along, given.length * goal.along / max(goal.route.length, 1e-9)
            )
            index = min(int(reached), len(given.points) - 1)
            self._goals.action.tick(self._sample, self._follower.placement.pose, given.frame, index)
        else:
            self._goals.action.tick(None, self._follower.placement.pose, "", 0)

    def must_linger(self) -> bool:
        """Tell a client of the action that its goal is over."""
        if self._goals.action.is_active:
            self._follow(None)
            self._goals.action.end(Code.CONTROLLER_TIMED_OUT, "the follower was ended")
            self._answered_at = steady_now() + _ANSWERING_S
        return steady_now() < self._answered_at

    def close(self) -> None:
        """Stop the robot, and keep what was learned of the route."""
        self._online_learning.close()
        super().close()

"""The server of Nav2's FollowPath action, in Humble's, Jazzy's and Lyrical's version."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import Any

from nav_msgs.msg import Path as PathMessage
from rclpy.action import ActionServer, CancelResponse
from rclpy.task import Future

from tmpi_control.control.outcome import Outcome, Result, TrackingSample
from tmpi_control.geometry import Pose
from tmpi_control.nodes import messages
from tmpi_control.nodes.bases.node import TmpiNode

FollowPath = messages.optional_type("nav2_msgs.action:FollowPath")
_RESULT_KEPT_S = 20
_REPLANNED = "replaced by a new goal"


class Code(IntEnum):
    """The action's error codes. The default tree tries its recoveries after 100 and 104 to 106."""

    NONE = 0
    UNKNOWN = 100
    TF_ERROR = 102
    INVALID_PATH = 103
    PATIENCE_EXCEEDED = 104
    FAILED_TO_MAKE_PROGRESS = 105
    NO_VALID_CONTROL = 106
    CONTROLLER_TIMED_OUT = 107


_CODES = {
    Outcome.ARRIVED: Code.NONE,
    Outcome.TOO_FAR: Code.INVALID_PATH,
    Outcome.WRONG_END: Code.INVALID_PATH,
    Outcome.TOO_TIGHT: Code.INVALID_PATH,
    Outcome.FACING_AWAY: Code.INVALID_PATH,
    Outcome.OFF_PATH: Code.NO_VALID_CONTROL,
    Outcome.RELOCALISED: Code.NO_VALID_CONTROL,
}


class FollowPathServer:
    """Has one goal at a time. A new one aborts the old, without a stop."""

    def __init__(
        self, node: TmpiNode, on_goal: Callable[[PathMessage], None], on_cancel: Callable[[], None]
    ) -> None:
        self._node, self._on_goal, self._on_cancel = node, on_goal, on_cancel
        self._handle: Any = None
        self._ending = Future()
        if FollowPath:
            self._server = ActionServer(
                node,
                FollowPath,
                "follow_path",
                lambda _: None,
                handle_accepted_callback=self._take,
                cancel_callback=self._cancel,
                result_timeout=_RESULT_KEPT_S,
            )

    @property
    def is_active(self) -> bool:
        """Whether a goal is under way."""
        return self._handle is not None

    def _take(self, handle: Any) -> None:
        self.end(Code.UNKNOWN, _REPLANNED)
        self._handle, self._ending = handle, (ending := Future())

        async def await_end(_: Any) -> Any:
            return await ending

        handle.execute(await_end)
        # rclpy keeps the request long after the goal.
        path, handle.request.path = handle.request.path, PathMessage()
        self._on_goal(path)

    def _cancel(self, handle: Any) -> CancelResponse:
        if handle is self._handle:
            self._on_cancel()
        return CancelResponse.ACCEPT

    def finish(self, result: Result) -> None:
        """End the goal as the follower did."""
        self.end(_CODES.get(result.outcome, Code.FAILED_TO_MAKE_PROGRESS), str(result))

    def end(self, code: Code, message: str) -> None:
        """End the goal, if any. Nav2 takes a cancelled one for a success, so ours abort."""
        if not (handle := self._handle):
            return
        self._handle, result = None, FollowPath.Result()
        if handle.is_cancel_requested:
            handle.canceled()
        elif code is Code.NONE:
            handle.succeed()
        else:
            handle.abort()
            self._log_abort(code, message)
            if hasattr(result, "error_code"):
                result.error_code, result.error_msg = int(code), message
        self._ending.set_result(result)
        self._node.executor.wake()

    def _log_abort(self, code: Code, message: str) -> None:
        line = f"goal aborted with {code.value} {code.name}: {message}"
        if message == _REPLANNED:  # Nav2 does that once a second.
            self._node.get_logger().debug(line)
        else:
            self._node.get_logger().warning(line)

    def tick(self, sample: TrackingSample | None, pose: Pose, frame: str, index: int) -> None:
        """Confirm a cancel, or else send feedback. `index` is that of the pose reached."""
        if self._handle and self._handle.is_cancel_requested:
            self.end(Code.NONE, "")
        if not (self._handle and sample):
            return
        feedback = figures = FollowPath.Feedback()
        remaining = max(sample.remaining, 0.0)
        if hasattr(feedback, "tracking_feedback"):
            figures = feedback.tracking_feedback
            figures.header.frame_id, figures.header.stamp = (
                frame,
                self._node.get_clock().now().to_msg(),
            )
            figures.robot_pose.header = figures.header
            messages.set_pose(figures.robot_pose.pose, pose)
            figures.position_tracking_error = sample.cross_track
            figures.heading_tracking_error = -sample.heading_error  # Nav2's is to the right.
            figures.current_path_index, figures.remaining_path_length = index, remaining
        figures.distance_to_goal, figures.speed = remaining, abs(sample.speed)
        self._handle.publish_feedback(feedback)

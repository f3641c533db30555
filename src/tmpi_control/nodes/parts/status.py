"""Saying what a node is doing or waiting for: on `status`, on /diagnostics, and in the log."""

from __future__ import annotations

from math import inf

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from tmpi_control.nodes.bases.node import LATCHED, TmpiNode, steady_now

_REPEAT_S = 1.0
_LOG_AFTER_S, _LOG_PROGRESS_S = 0.4, 2.0
_NEWS_S = 5.0


class StatusReporter:
    """Publishes a status when it changes and once a second, and logs those that last."""

    def __init__(self, node: TmpiNode) -> None:
        self._node = node
        self._status = DiagnosticStatus(
            name=f"tmpi_control: {node.get_name()}", hardware_id=node.get_namespace()
        )
        self._own_topic = node.create_publisher(DiagnosticStatus, "status", LATCHED)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._changed_at = self._published_at = -inf
        self._logged, self._logged_at = "", steady_now()
        self._news = "", -inf

    def announce(self, news: str) -> None:
        """Report news for a while, as a warning, in place of the activity. Any thread may call."""
        self._news = news, steady_now()

    def report(self, activity: str, problem: str = "") -> None:
        """Report the problem if there is one, and otherwise the activity."""
        status, now, (news, announced_at) = self._status, steady_now(), self._news
        problem = problem or (news if now - announced_at < _NEWS_S else "")
        message = problem or activity
        if message != status.message:
            status.message = message
            status.level = DiagnosticStatus.WARN if problem else DiagnosticStatus.OK
            self._changed_at, self._published_at = now, -inf
        if now - self._published_at >= _REPEAT_S:
            self._published_at = now
            array = DiagnosticArray(status=[status])
            array.header.stamp = self._node.get_clock().now().to_msg()
            self._own_topic.publish(status)
            self._diagnostics.publish(array)
        # A fast robot's progress never stands for long.
        is_overdue = not problem and now - self._logged_at >= _LOG_PROGRESS_S
        if message != self._logged and (is_overdue or now - self._changed_at >= _LOG_AFTER_S):
            self._logged, self._logged_at = message, now
            # Two calls, because rclpy ties a severity to each line of source.
            if problem:
                self._node.get_logger().warning(message)
            else:
                self._node.get_logger().info(message)

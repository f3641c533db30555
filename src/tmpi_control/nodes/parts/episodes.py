"""The learning loop's side of a learner node: saving, announcing episodes, and services."""

from __future__ import annotations

from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.duration import Duration

from tmpi_control.learning.learner import Learner
from tmpi_control.learning.loop import Course, LearningLoop, Progress, run_now
from tmpi_control.nodes.bases.controller import ControllerNode
from tmpi_control.nodes.bases.node import EVERY_EPISODE
from tmpi_control.nodes.messages import record_to_status
from tmpi_control.runs.checkpoints import Checkpoints
from tmpi_control.runs.records import EpisodeRecord

_LAST_EPISODES_S = 0.25
"""Ample to deliver them. An acknowledgement may be seconds away, and the journal has them all."""


class Episodes:
    """A learning loop wired to a node."""

    def __init__(
        self,
        node: ControllerNode,
        learner: Learner,
        progress: Progress,
        course: Course | None = None,
        defer: Callable[[Callable[[], None]], object] = run_now,
    ) -> None:
        self._folder = node.folder
        self._defer = defer
        self._episodes = node.create_publisher(DiagnosticStatus, "episodes", EVERY_EPISODE)
        self.checkpoints = Checkpoints(node.folder, learner, progress, self._announce)
        self.loop = LearningLoop(
            learner, self.checkpoints.on_episode, progress=progress, course=course, defer=defer
        )
        self.paused = False
        node.offer("pause", self._pause)
        node.offer("continue", self._continue)
        node.offer("save", self._save)

    def _announce(self, records: list[EpisodeRecord]) -> None:
        for record in records:
            self._episodes.publish(record_to_status(record))

    def _pause(self) -> str:
        self.paused = True
        self._defer(self.checkpoints.save)
        return "paused"

    def _continue(self) -> str:
        self.paused = False
        return "learning"

    def _save(self) -> str:
        self._defer(self.checkpoints.save)
        return str(self._folder.policy)

    def close(self) -> None:
        """Save, and give listeners a moment to get the last episodes."""
        self.checkpoints.save()
        self._episodes.wait_for_all_acked(Duration(seconds=_LAST_EPISODES_S))

"""The metrics node: writes episodes.csv, shows progress, and closes the run."""

from __future__ import annotations

from diagnostic_msgs.msg import DiagnosticStatus

from tmpi_control.analysis.progress import ProgressLines
from tmpi_control.nodes.bases.node import EVERY_EPISODE
from tmpi_control.nodes.bases.observer import ObserverNode
from tmpi_control.nodes.messages import status_to_record
from tmpi_control.nodes.parts.guard_watchdog import GuardWatchdog
from tmpi_control.report.closing import close_run
from tmpi_control.runs.episodes_csv import EpisodesCsv
from tmpi_control.settings import Job

_GUARD_SILENT_S = 0.7
"""Longer than the controller waits, for which the guard has an ear."""


class MetricsNode(ObserverNode):
    """Logs each announced episode, and takes any that it missed from the learner's journal."""

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(name, job)
        self._csv = None if job == "follow" else EpisodesCsv(self.folder)
        self._progress = ProgressLines(self.settings.episodes)
        self.create_subscription(DiagnosticStatus, "episodes", self._on_episode, EVERY_EPISODE)
        self._guard = None if job == "learn" else GuardWatchdog(self, _GUARD_SILENT_S)

    def tick(self) -> None:
        """Stop the robot if the guard and the controller both fail to."""
        if self._guard:
            self._guard.tick()

    def _on_episode(self, message: DiagnosticStatus) -> None:
        if self._csv:
            self._progress.add(self._csv.add([status_to_record(message)]))

    def close(self) -> None:
        """Complete the files, and sum the run up."""
        if self._guard:
            self._guard.close()
        if self._csv:
            self._progress.add(self._csv.catch_up())
        close_run(self.folder)

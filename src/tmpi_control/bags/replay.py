"""Feeding recorded odometry through the control loop, and comparing the commands."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from tmpi_control.bags.recording import Recording
from tmpi_control.control.driver import Driver, Loop
from tmpi_control.control.follower import Follower
from tmpi_control.control.outcome import Outcome
from tmpi_control.control.steering import steering_for
from tmpi_control.errors import RunError
from tmpi_control.geometry import Floats, Line, Pose
from tmpi_control.learning.learner import Greedy
from tmpi_control.learning.loop import FixedCourse, LearningLoop
from tmpi_control.learning.policy import Policy
from tmpi_control.paths.path import Path, spaced_out
from tmpi_control.paths.route import Route
from tmpi_control.paths.track import TRACK_SPACING
from tmpi_control.settings import Settings, resolve

COLUMNS = ("time", "speed", "turn_rate", "recorded_speed", "recorded_turn_rate")
_Row = tuple[float, float, float, float, float]
_NEW_TRACK_EVERY_S = 3.0
_TRACK_AHEAD_S = 10.0
_AGREEMENT = 0.1
"""Turn rates agree within this share of the largest one."""


class Replay:
    """What a policy would have commanded at each step of a recording."""

    def __init__(self, recording: Recording, policy: Policy, reference: Line | Path | None) -> None:
        self.recording = recording
        self._policy = policy
        times = recording.poses[:, 0]
        if isinstance(reference, Line):
            self.reference, rows = "the given line", self._on_line(reference, times[0], times[-1])
        elif reference is None and recording.episodes:
            self.reference = "each episode's line"
            rows = (
                row
                for e in recording.episodes
                for row in self._on_line(e.line, e.start_time, e.end_time - recording.period / 2)
            )
        else:
            self.reference = "the given path" if reference else "the robot's own track"
            rows = self._on_path(reference)
        self.rows: Floats = np.array(list(rows)).reshape(-1, len(COLUMNS))
        self.figures = self._figures()

    def _on_line(self, line: Line, start: float, end: float) -> Iterator[_Row]:
        settings = self._policy.settings
        learner, course = Greedy(settings, self._policy), FixedCourse(line)
        loop = LearningLoop(
            learner, lambda _: None, episodes=len(self.recording.poses), course=course
        )
        return self._feed(loop, settings, start, end, lambda _: None)

    def _on_path(self, path: Path | None) -> Iterator[_Row]:
        settings, poses = self._following_settings(), self.recording.poses
        loop = Follower(settings, *steering_for(settings, self._policy))
        renewed_at = -np.inf

        def keep_on_path(time: float) -> None:
            nonlocal renewed_at
            failed = loop.result and loop.result.outcome is not Outcome.ARRIVED
            if time - renewed_at > _NEW_TRACK_EVERY_S and (path is None or failed or not loop.goal):
                renewed_at = time
                ahead = path or _track(self.recording.poses_between(time, time + _TRACK_AHEAD_S))
                loop.follow(Route(ahead) if ahead else None)

        return self._feed(loop, settings, poses[0, 0], poses[-1, 0], keep_on_path)

    def _following_settings(self) -> Settings:
        """Return limits like those that the recorded driver kept to."""
        settings, (_, speeds, turn_rates) = (
            resolve("follow", vehicle=self._policy.settings.vehicle),
            self.recording.commands.T,
        )
        if not (speeds > 0).any():
            return settings
        return replace(
            settings,
            speed=max(float(np.quantile(speeds[speeds > 0], 0.9)), 0.01),
            max_turn_rate=max(float(np.abs(turn_rates).max()), settings.max_turn_rate),
        )

    def _feed(
        self,
        loop: Loop,
        settings: Settings,
        start: float,
        end: float,
        before_step: Callable[[float], None],
    ) -> Iterator[_Row]:
        recording = self.recording
        answer_time = min(recording.period, settings.step) / 2
        driver = Driver(settings, loop, halt=lambda _: None)
        lead_in = recording.commands_between(start - 2 * settings.max_delay, start - answer_time)
        loop.commands.extend(map(tuple, lead_in.tolist()))
        for time, *pose in recording.poses_between(start - answer_time, end).tolist():
            before_step(time)
            driver.hold("")  # There is no user to start it again.
            with suppress(RunError):  # Nor is there a robot that could get lost.
                driver.on_odometry(time, time, Pose(*pose))
            if loop.commands and abs(loop.commands[-1][0] - time) < 1e-7:
                sent, *ours = loop.commands[-1]
                recorded = recording.commands_between(time + answer_time, time + answer_time)
                theirs = recorded[-1, 1:].tolist() if len(recorded) else [np.nan, np.nan]
                if len(recorded):
                    # The robot answered the recorded command, so that is what we must predict with.
                    loop.commands[-1] = (sent, theirs[0], theirs[1])
                yield time, ours[0], ours[1], theirs[0], theirs[1]

    def _figures(self) -> dict[str, Any]:
        _, speed, turn_rate, recorded_speed, recorded = self.rows.T
        both_drive = (speed > 0) & (recorded_speed > 0)
        ours, theirs = turn_rate[both_drive], recorded[both_drive]
        figures = {
            **self.recording.provenance(),
            "reference": self.reference,
            "steps": len(self.rows),
            "compared": len(ours),
            "agreement": None,
            "rms_difference_rad_s": None,
        }
        if len(ours):
            tolerance = _AGREEMENT * max(np.abs(ours).max(), np.abs(theirs).max())
            figures["agreement"] = round(float(np.mean(np.abs(ours - theirs) <= tolerance)), 4)
            figures["rms_difference_rad_s"] = round(
                float(np.sqrt(np.mean((ours - theirs) ** 2))), 4
            )
        return figures

    def summary(self) -> list[str]:
        """Return the figures as sentences."""
        f = self.figures
        return [
            f"The policy's turn rate agrees with the recorded one on {f['agreement']:.1%} of "
            f"{f['compared']:,} steps, and differs by {f['rms_difference_rad_s']:.3f} rad/s RMS."
            if f["compared"]
            else "There is no step at which both the policy and the recording drive forward.",
            *(f"Warning: {warning}." for warning in f["warnings"]),
            f"It steered for {f['reference']} over {f['steps']:,} steps; only those on which both "
            "drive forward are compared.",
            f"Odometry: {f['odom_topic']}. Commands: {f['cmd_topic'] or 'none found'}.",
        ]


def _track(poses: Floats) -> Path | None:
    """Return the path that these poses took, without the jitter of standing still."""
    kept = poses[spaced_out(poses[:, 1:3], TRACK_SPACING), 1:3]
    return Path.through(kept) if len(kept) > 1 else None

"""A run folder read back, with the figures and the sentence that sum it up."""

from __future__ import annotations

from collections import Counter, deque
from dataclasses import asdict
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from tmpi_control.analysis.distance import driven
from tmpi_control.analysis.evaluation import Evaluation, describe_evaluation, evaluate
from tmpi_control.analysis.figures import describe_response, error_figures, response_figures
from tmpi_control.control.outcome import Result
from tmpi_control.learning.planned_policy import PlannedPolicy
from tmpi_control.learning.policy import Policy
from tmpi_control.runs.checkpoints import TRACKS_KEPT
from tmpi_control.runs.folder import RunFolder
from tmpi_control.runs.policy_file import load_policy
from tmpi_control.runs.records import EpisodeRecord, Track
from tmpi_control.runs.tracking_log import read_events, read_tracking
from tmpi_control.task.episode import ABORTED, OUT_OF_BOUNDS, OUTCOMES, SUCCESS

_RECENT = 25
_LAPS_LISTED = 8


class RunData:
    """What a run left behind, whether it finished or not."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        self.job = folder.job()
        self.settings = folder.settings()
        self.episodes: list[EpisodeRecord] = []
        self.early_tracks: list[Track] = []
        self.late_tracks: deque[Track] = deque(maxlen=TRACKS_KEPT)
        for record, track in folder.read_journal():
            self.episodes.append(record)
            if track:
                self.late_tracks.append(track)
                if len(self.early_tracks) < TRACKS_KEPT:
                    self.early_tracks.append(track)
        self.tracking = read_tracking(folder.tracking)
        self.results, self.changes, self.lap_ends = read_events(folder.events)
        self.policy: Policy | None = load_policy(folder.policy) if folder.policy.exists() else None

    @cached_property
    def figures(self) -> dict[str, Any]:
        """The run in numbers."""
        details = self._following() if self.job == "follow" else self._learning()
        return {"job": self.job, "out": str(self.folder.path), **details}

    @cached_property
    def laps(self) -> list[slice]:
        """The steps of each lap that was finished, if there were several."""
        ends = np.searchsorted(self.tracking["time"], self.lap_ends, side="right").tolist()
        return [slice(first, end) for first, end in pairwise([0, *ends]) if first < end]

    def _following(self) -> dict[str, Any]:
        time, errors = self.tracking["time"], self.tracking["cross_track"]
        figures: dict[str, Any] = {"controller": self.settings.controller, "steps": len(time)}
        if len(time):
            ways = driven(np.column_stack([self.tracking["x"], self.tracking["y"]]))
            figures |= {
                "distance_m": round(float(ways.sum()), 3),
                "duration_s": round(np.ptp(time), 2),
            }
            figures["remaining_m"] = round(max(float(self.tracking["remaining"][-1]), 0.0), 3)
            # Weighed by distance, so that neither standing nor creeping flatters the error.
            weights = np.convolve(np.append(ways, 0.0), (0.5, 0.5))[:-1] + 1e-12
            figures |= error_figures(errors, "cross_track", "m", weights)
            figures["laps"] = [
                {
                    "duration_s": round(float(np.ptp(time[lap])), 2),
                    **error_figures(errors[lap], "cross_track", "m", weights[lap]),
                }
                for lap in self.laps
            ]
        result = self.last_result
        figures |= {
            "outcome": result and result.outcome.value,
            "final_error_m": round(result.distance, 5) if result else None,
            "final_heading_error_rad": result
            and result.heading_error
            and round(result.heading_error, 5),
            "robot_changes": len(self.changes),
            "response": self._response(),
        }
        return figures

    def _learning(self) -> dict[str, Any]:
        episodes, settings, policy = self.episodes, self.settings, self.policy
        counts = Counter(record.outcome for record in episodes)
        recent = [record for record in episodes if record.outcome != ABORTED][-_RECENT:]
        departures = [record.episode for record in episodes if record.outcome == OUT_OF_BOUNDS]
        simulated = self.job == "learn" and episodes
        return {
            "algorithm": settings.algorithm,
            "task": settings.task,
            "episodes": len(episodes),
            "steps": sum(record.steps for record in episodes),
            "outcomes": {outcome: counts[outcome] for outcome in OUTCOMES},
            "last_departure": departures[-1] if departures else None,
            "recent_episodes": len(recent),
            "recent_successes": sum(record.outcome == SUCCESS for record in recent),
            "greedy": asdict(evaluate(policy)) if policy and simulated else None,
            "response": self._response(),
        }

    def _response(self) -> dict[str, Any] | None:
        if not isinstance(self.policy, PlannedPolicy):
            return None
        return response_figures(self.policy.estimate, self.settings.speed)

    @property
    def last_result(self) -> Result | None:
        """How the last goal ended, unless the run did before it."""
        ended = self.results and self.results[-1][0] >= self.tracking["time"].max(initial=0)
        return self.results[-1][1] if ended else None

    @property
    def verdict(self) -> str:
        """The run in one sentence."""
        figures = self.figures
        if self.job == "follow":
            if not figures["steps"]:
                return "The robot followed nothing."
            return (
                f"The robot drove {figures['distance_m']:.2f} m in {figures['duration_s']:.0f} s, "
                f"with a cross-track error of {figures['rms_cross_track_m'] * 1000:.1f} mm RMS and "
                f"{figures['max_cross_track_m'] * 1000:.1f} mm at most, by its own pose."
            )
        if not self.episodes:
            return "No episode was finished."
        more = " more" * (self.episodes[0].episode > 1)
        opening = (
            f"After {figures['episodes']:,}{more} episode{'s' * (len(self.episodes) > 1)} of "
            f"{figures['algorithm']} ({figures['steps']:,} steps, "
            f"{figures['steps'] * self.settings.step / 60:.1f} min), "
        )
        if greedy := figures["greedy"]:
            return opening + f"the greedy policy {describe_evaluation(Evaluation(**greedy))}."
        successes, recent = figures["recent_successes"], figures["recent_episodes"]
        if not recent:
            return opening + "none had run to its end."
        return opening + f"{successes} of the last {recent} that ran to their end succeeded."

    def summary(self) -> list[str]:
        """Return the verdict and the few facts behind it, a sentence each."""
        figures, lines = self.figures, [self.verdict]
        if result := self.last_result:
            lines.append(f"T{str(result)[1:]}.")
        elif "remaining_m" in figures:
            lines.append(f"The log ends {figures['remaining_m']:.2f} m before the end of the path.")
        if laps := [f"{1000 * lap['rms_cross_track_m']:.2f}" for lap in figures.get("laps", ())]:
            shown = (
                laps if len(laps) <= _LAPS_LISTED else [*laps[: _LAPS_LISTED - 1], "…", laps[-1]]
            )
            lines.append(f"RMS error of each of the {len(laps):,} laps: {', '.join(shown)} mm.")
        if self.changes:
            times = ", ".join(f"{time - self.tracking['time'][0]:.0f} s" for time in self.changes)
            lines.append(f"The robot had changed, and was learned anew, after {times}.")
        if self.episodes:
            counts = ", ".join(f"{n:,} {name}" for name, n in figures["outcomes"].items() if n)
            last = figures["last_departure"]
            lines.append(
                f"Outcomes: {counts}"
                + (f"; last out of bounds in episode {last}." if last else ".")
            )
        if figures["response"] and (self.job != "follow" or self.changes):
            lines.append(describe_response(figures["response"]))
        elif self.episodes and self.settings.algorithm == "tmpi_pooled":
            lines.append("The driving did not show how the robot answers its commands.")
        return lines

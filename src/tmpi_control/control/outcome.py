"""What following leaves behind: a sample of each step, and how the goal ended."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple


class TrackingSample(NamedTuple):
    """One step of following. `cross_track` is the offset to the left of the path."""

    time: float
    x: float
    y: float
    remaining: float
    cross_track: float
    heading_error: float
    speed: float
    turn_rate: float


class Outcome(Enum):
    """Why the follower is done with a path."""

    ARRIVED = "arrived"
    TOO_FAR = "too_far"
    OFF_PATH = "off_path"
    NO_PROGRESS = "no_progress"
    CANNOT_TURN = "cannot_turn"
    MISSED = "missed"
    RESTLESS = "restless"


_SENTENCES = {
    Outcome.ARRIVED: "the robot reached the end of the path, and stands {mm:.0f} mm from it",
    Outcome.TOO_FAR: "the robot, at x {x:.2f} y {y:.2f} in the odometry frame, is {m:.2f} m from "
    "the path, which is more than max_offset",
    Outcome.OFF_PATH: "the robot is {m:.2f} m off the path, past max_offset",
    Outcome.NO_PROGRESS: "the robot makes no progress, {m:.2f} m from the end of the path",
    Outcome.CANNOT_TURN: "the robot does not come to face the path, as if it turned the wrong way",
    Outcome.RESTLESS: "the robot does not come to rest, {m:.2f} m from the end of the path",
    Outcome.MISSED: "the robot missed the end of the path by {m:.2f} m",
}


class Result(NamedTuple):
    """The end of a goal, with where the robot stood."""

    outcome: Outcome
    x: float
    y: float
    distance: float
    """From the path if the robot was too far or off it, and otherwise from the path's end."""

    def __str__(self) -> str:
        """Return the result for people."""
        return _SENTENCES[self.outcome].format(
            x=self.x, y=self.y, m=self.distance, mm=1000 * self.distance
        )

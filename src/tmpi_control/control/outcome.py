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
    WRONG_END = "wrong_end"
    RELOCALISED = "relocalised"
    TOO_TIGHT = "too_tight"
    FACING_AWAY = "facing_away"


class GoalFailedError(Exception):
    """Ends a goal from within any of its parts."""

    def __init__(self, outcome: Outcome, distance: float | None = None) -> None:
        super().__init__(outcome)
        self.outcome, self.distance = outcome, distance


_SENTENCES = {
    Outcome.ARRIVED: "the robot reached the end of the path, and stands {mm:.0f} mm "
    "from it{turned}",
    Outcome.TOO_FAR: "the robot, at x {x:.2f} y {y:.2f}, is {m:.2f} m from the path, which is "
    "more than max_offset",
    Outcome.OFF_PATH: "the robot is {m:.2f} m off the path, past max_offset",
    Outcome.NO_PROGRESS: "the robot makes no progress, {m:.2f} m from the end of the path",
    Outcome.CANNOT_TURN: "the robot does not come to face the path, as if it turned the wrong way",
    Outcome.RESTLESS: "the robot does not come to rest, {m:.2f} m from the end of the path",
    Outcome.MISSED: "the robot missed the end of the path by {m:.3f} m{turned}",
    Outcome.WRONG_END: "the robot stands at the end of the path, {m:.2f} m from its start",
    Outcome.RELOCALISED: "the localiser moved the robot by {m:.2f} m, or turned it far",
    Outcome.TOO_TIGHT: "at x {x:.2f} y {y:.2f} the path has a radius of {m:.2f} m, which is "
    "tighter than the car can turn",
    Outcome.FACING_AWAY: "the car faces away from the path, and cannot turn on the spot",
}


class Result(NamedTuple):
    """The end of a goal, with where the robot stood, or else where the path is too tight."""

    outcome: Outcome
    x: float
    y: float
    distance: float
    """What the outcome's sentence says; mostly that from the path's end."""
    heading_error: float | None = None
    """From the final heading, if the path has one."""

    def __str__(self) -> str:
        """Return the result for people."""
        error = self.heading_error
        turned = "" if error is None else f", {abs(error):.3f} rad off its heading"
        return _SENTENCES[self.outcome].format(
            x=self.x, y=self.y, m=self.distance, mm=1000 * self.distance, turned=turned
        )

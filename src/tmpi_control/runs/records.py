"""What is kept of an episode: in episodes.csv, in the journal, and on the episodes topic."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, get_type_hints

from tmpi_control.geometry import Line
from tmpi_control.learning.loop import EpisodeResult

EPISODE_STATUS_NAME = "tmpi_control: episode"


class EpisodeRecord(NamedTuple):
    """One episode. The fields up to `reason` are the columns of episodes.csv."""

    episode: int
    outcome: str
    steps: int
    total_steps: int
    cost: float
    start_delta: float
    start_alpha: float
    reason: str
    start_time: float
    end_time: float
    line_x: float
    line_y: float
    line_heading: float

    @classmethod
    def of(cls, result: EpisodeResult) -> EpisodeRecord:
        """Return the record of a result."""
        states, line = result.trajectory.observations, result.line
        return cls(
            result.progress.episodes,
            result.outcome,
            result.steps,
            result.progress.total_steps,
            round(result.cost, 6),
            round(states[0].delta, 6),
            round(states[0].alpha, 6),
            result.reason,
            states[0].time,
            states[-1].time,
            line.x,
            line.y,
            line.heading,
        )

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> EpisodeRecord:
        """Return the record with these values, which may be text."""
        return cls(*(kind(values[name]) for name, kind in _FIELD_TYPES))

    @property
    def line(self) -> Line:
        """The episode's line, in the odometry frame."""
        return Line(self.line_x, self.line_y, self.line_heading)


_FIELD_TYPES = list(get_type_hints(EpisodeRecord).items())
CSV_COLUMNS = EpisodeRecord._fields[: EpisodeRecord._fields.index("reason") + 1]
Track = list[tuple[float, float]]


def track_of(result: EpisodeResult) -> Track:
    """Return the distance along the line, and the offset from it, at each step."""
    states = result.trajectory.observations
    return [(round(result.line.along(state.pose), 3), round(state.delta, 3)) for state in states]

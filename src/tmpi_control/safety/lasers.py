"""All of a robot's lasers, each with its own latest view and its own sign of life."""

from __future__ import annotations

from cmath import rect
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tmpi_control.geometry import Points, Pose, points_placed_in
from tmpi_control.safety.scan import View

_SILENCE_S = 1.0
_MOST_MISSED = 100
_WITHOUT = "(scan_topic none drives without)"


class Origin(NamedTuple):
    """What tells one laser's scan from another's, and from its own last."""

    topic: str
    frame: str
    stamp: int = 0
    sequence: int | None = None
    """The publisher's count of its messages, where the middleware tells it."""


@dataclass
class _Laser:
    origin: Origin
    first_heard: float
    last_heard: float
    view: View | None = None
    """In the odometry frame."""


class Lasers:
    """Keeps what each laser last saw. Times are steady seconds."""

    def __init__(self) -> None:
        self._lasers: list[_Laser] = []
        self._most_heard: defaultdict[str, int] = defaultdict(int)
        self._publishers: dict[str, int] = {}

    def expect(self, topic: str, publishers: int) -> None:
        """Await scans from each of a topic's publishers, and from now on from at least one."""
        if publishers or topic in self._publishers:
            self._publishers[topic] = max(publishers, 1)

    def see(self, now: float, origin: Origin, view: View | None, pose: Pose) -> None:
        """Take a scan, and the robot's pose at that time."""
        self._lasers = self._alive(now)
        if not (laser := self._sender(origin)):
            self._lasers.append(laser := _Laser(origin, now, now))
        elif origin.stamp and origin.stamp == laser.origin.stamp:
            view, now = None, laser.last_heard
        laser.origin, laser.last_heard = origin, now
        laser.view = view and view._replace(points=points_placed_in(pose, view.points))
        # A driver that was restarted is not heard alongside its former self.
        together = sum(
            other.origin.topic == origin.topic and other.last_heard >= laser.first_heard
            for other in self._lasers
        )
        self._most_heard[origin.topic] = max(self._most_heard[origin.topic], together)
        self._publishers.setdefault(origin.topic, 1)

    def _sender(self, origin: Origin) -> _Laser | None:
        """Return the laser whose count this scan carries on. rclpy does not name the publisher."""
        alike = [laser for laser in self._lasers if laser.origin[:2] == origin[:2]]
        if (count := origin.sequence) is not None:
            alike = [one for one in alike if 0 < count - (one.origin.sequence or 0) <= _MOST_MISSED]
        return max(alike, key=lambda laser: laser.origin.sequence or 0, default=None)

    def _alive(self, now: float) -> list[_Laser]:
        return [laser for laser in self._lasers if now - laser.last_heard <= _SILENCE_S]

    def outage(self, now: float) -> str:
        """Return what keeps any laser from telling, or nothing."""
        for topic, publishers in self._publishers.items():
            views = [laser.view for laser in self._alive(now) if laser.origin.topic == topic]
            if not views:
                return f"no laser scan on {topic} {_WITHOUT}"
            if len(views) < (expected := max(publishers, self._most_heard[topic])):
                return f"no laser scan from {expected - len(views)} of the {expected} on {topic}"
            if None in views:
                return f"no laser scan on {topic} with a valid range and a new stamp {_WITHOUT}"
        return ""

    def blind_side(self, speed: float) -> str:
        """Return a complaint if there are lasers, but none looks the way that the robot goes."""
        views = [laser.view for laser in self._lasers if laser.view]
        if not (speed and views) or any(
            view.looks_ahead if speed > 0 else view.looks_behind for view in views
        ):
            return ""
        return f"no laser looks {'ahead' if speed > 0 else 'behind'} {_WITHOUT}"

    def points(self, pose: Pose) -> Points:
        """Return all obstacles, as the robot sees them from this pose."""
        seen = [laser.view.points for laser in self._lasers if laser.view]
        places = np.concatenate([np.empty(0, complex), *seen])
        points: Points = (places - complex(pose.x, pose.y)) * rect(1, -pose.yaw)
        return points

"""All of a robot's lasers: whether each is alive, where it looks, and what they have seen."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tmpi_control.geometry import Floats, Points, Pose, points_seen_from
from tmpi_control.obstacles.memory import ObstacleMemory
from tmpi_control.obstacles.rays import Rays
from tmpi_control.obstacles.scan import View

_SILENCE_S = 1.0
_MOST_MISSED = 100
_LONGEST_PERIOD_S = 0.2
"""However late a scan comes, it says no more than one of a laser at 5 Hz."""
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
    presumed: Points = field(default_factory=lambda: np.empty(0, complex))
    """Where its latest scan may hide obstacles, in the odometry frame."""
    last_returns: Points | None = None

    def is_covered(self, rays: Rays) -> bool:
        """Tell a cover from open space, whose scans are alike, by how the returns ended."""
        if rays.view.has_return:
            self.last_returns = rays.returns[rays.view.hits]
            return False
        return self.last_returns is None or rays.pass_through(self.last_returns)


class Lasers:
    """Tells the lasers apart, and keeps their returns in one memory. Times are steady seconds."""

    def __init__(self) -> None:
        self.memory = ObstacleMemory()
        self._lasers: list[_Laser] = []
        self._most_heard: defaultdict[str, int] = defaultdict(int)
        self._publishers: dict[str, int] = {}

    def expect(self, topic: str, publishers: int) -> None:
        """Await scans from each of a topic's publishers, and from now on from at least one."""
        if publishers or topic in self._publishers:
            self._publishers[topic] = max(publishers, 1)

    @property
    def exist(self) -> bool:
        """Whether any laser has been heard."""
        return bool(self._lasers)

    def see(self, now: float, origin: Origin, rays: Rays | None) -> None:
        """Take a scan, or None for one that is of no use."""
        self._lasers = self._alive(now)
        if not (laser := self._sender(origin)):
            self._lasers.append(laser := _Laser(origin, now, now))
        elif origin.stamp and origin.stamp == laser.origin.stamp:
            rays, now = None, laser.last_heard
        laser.view = None
        if rays and not laser.is_covered(rays):
            period = abs(origin.stamp - laser.origin.stamp) / 1e9 or now - laser.last_heard
            self.memory.add(rays, min(period, _LONGEST_PERIOD_S))
            laser.view, laser.presumed = rays.view, rays.presumed
        laser.origin, laser.last_heard = origin, now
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
                return (
                    f"no laser scan on {topic} with a return and a new stamp: "
                    f"is the laser covered? {_WITHOUT}"
                )
        return ""

    def blind_side(self, speed: float) -> str:
        """Return a complaint if there are lasers, but none looks the way that the robot goes."""
        views = [laser.view for laser in self._lasers if laser.view]
        if not (speed and views) or any(
            view.looks_ahead if speed > 0 else view.looks_behind for view in views
        ):
            return ""
        return f"no laser looks {'ahead' if speed > 0 else 'behind'} {_WITHOUT}"

    def obstacles(self, pose: Pose) -> tuple[Points, Floats]:
        """Return all that is seen or presumed, as `ObstacleMemory.seen_from` does."""
        seen, drift = self.memory.seen_from(pose)
        presumed = [points_seen_from(pose, laser.presumed) for laser in self._lasers]
        points = np.concatenate([seen, *presumed])
        return points, np.concatenate([drift, np.zeros(len(points) - len(seen))])

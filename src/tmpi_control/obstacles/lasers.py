"""All of a robot's lasers: whether each is alive, where it looks, and what they have seen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tmpi_control.geometry import Floats, Points, Pose, points_seen_from
from tmpi_control.obstacles.cover import CoverDetector
from tmpi_control.obstacles.memory import ObstacleMemory, Obstacles
from tmpi_control.obstacles.own_body import OwnBody
from tmpi_control.obstacles.rays import Rays, Timing
from tmpi_control.obstacles.scan import UNPLACED, View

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
    has_returned: bool = False
    is_placed: bool = False
    body: OwnBody = field(default_factory=OwnBody)
    cover: CoverDetector = field(default_factory=CoverDetector)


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

    def see(
        self, now: float, origin: Origin, view: View | None, poses: Mapping[Timing, Floats]
    ) -> None:
        """Take a scan, or None for one that is of no use, and the robot's pose at each ray."""
        self._lasers = self._alive(now)
        if not (laser := self._sender(origin)):
            self._lasers.append(laser := _Laser(origin, now, now))
        elif origin.stamp and origin.stamp == laser.origin.stamp:
            view, now = None, laser.last_heard
        period = abs(origin.stamp - laser.origin.stamp) / 1e9 or now - laser.last_heard
        laser.origin, laser.last_heard = origin, now
        laser.view = view = view and laser.body.taken_out_of(view)
        if view:
            placed = [Rays(view, each, timing) for timing, each in poses.items()]
            self._remember(laser, placed, min(period, _LONGEST_PERIOD_S))
        # A driver that was restarted is not heard alongside its former self.
        together = sum(
            other.origin.topic == origin.topic and other.last_heard >= laser.first_heard
            for other in self._lasers
        )
        self._most_heard[origin.topic] = max(self._most_heard[origin.topic], together)
        self._publishers.setdefault(origin.topic, 1)

    def _remember(self, laser: _Laser, placed: list[Rays], period: float) -> None:
        has_return = placed[0].view.has_return
        if placed[0].view.height != UNPLACED and not laser.is_placed:
            # Its first scans may have come before its transform.
            self.memory.forget(UNPLACED)
            laser.is_placed, laser.cover = True, CoverDetector()
        laser.has_returned |= has_return
        laser.presumed = np.concatenate([rays.presumed for rays in placed])
        # A laser that may be covered still shows obstacles, but none is forgotten on its word.
        is_trusted = laser.cover.trusts(placed[0], period) and has_return
        for rays in placed:
            self.memory.add(rays, period * is_trusted)

    def clear(self) -> None:
        """Take the user's word that all which the lasers no longer see is gone."""
        self.memory = ObstacleMemory()
        for laser in self._lasers:
            laser.view, laser.cover = None, CoverDetector()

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
        alive = self._alive(now)
        none_sees = not any(laser.has_returned for laser in alive)
        for topic, publishers in self._publishers.items():
            lasers = [laser for laser in alive if laser.origin.topic == topic]
            if not lasers:
                return f"no laser scan on {topic} {_WITHOUT}"
            if len(lasers) < (expected := max(publishers, self._most_heard[topic])):
                return f"no laser scan from {expected - len(lasers)} of the {expected} on {topic}"
            if not all(laser.view for laser in lasers):
                return f"no laser scan on {topic} that is valid and has a new stamp {_WITHOUT}"
            if none_sees or any(laser.cover.is_covered for laser in lasers):
                return f"no laser scan on {topic} with a valid range: is it covered? {_WITHOUT}"
        return ""

    def blind_side(self, speed: float) -> str:
        """Return a complaint if there are lasers, but none looks the way that the robot goes."""
        views = [laser.view for laser in self._lasers if laser.view and laser.has_returned]
        if not (speed and views) or any(
            view.looks_ahead if speed > 0 else view.looks_behind for view in views
        ):
            return ""
        return f"no laser looks {'ahead' if speed > 0 else 'behind'} {_WITHOUT}"

    def obstacles(self, pose: Pose) -> Obstacles:
        """Return all that is remembered or presumed, as the robot sees it from this pose."""
        places = np.concatenate([np.empty(0, complex), *(one.presumed for one in self._lasers)])
        points, drift, is_hidden = self.memory.seen_from(pose)
        return Obstacles(
            np.append(points, points_seen_from(pose, places)),
            np.pad(drift, (0, len(places))),
            np.pad(is_hidden, (0, len(places))),
        )

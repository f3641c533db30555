"""The transform tree of a robot or of a bag: tf2_ros cannot be installed where bags are read."""

from __future__ import annotations

from bisect import bisect_left
from math import atan2, hypot, inf, isfinite
from typing import Any, NamedTuple

import numpy as np

from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats, Pose


class TransformError(InputError):
    """Two frames are not connected."""


class Transform(NamedTuple):
    """From one frame into another, in space."""

    matrix: Floats
    stamp: float = inf
    """That of the oldest part which moves."""

    @classmethod
    def of(cls, values: Floats, stamp: float = inf) -> Transform:
        """Return the transform with a translation x, y, z and then a quaternion x, y, z, w."""
        x, y, z, w = values[3:].tolist()
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        matrix = np.eye(4)
        matrix[:3, :3] += 2 * (w * cross + cross @ cross) / (x * x + y * y + z * z + w * w)
        matrix[:3, 3] = values[:3]
        return cls(matrix, stamp)

    @property
    def pose(self) -> Pose:
        """The one frame as the other sees it from above."""
        (xx, _, _, x), (yx, _, _, y) = self.matrix[:2].tolist()
        return Pose(x, y, atan2(yx, xx))


class _Link:
    """A frame's place in its parent, over time."""

    def __init__(self, parent: str) -> None:
        self.parent = parent
        self.stamps: list[float] = []
        self.values: list[tuple[float, ...]] = []

    def at(self, time: float) -> Transform:
        after = min(bisect_left(self.stamps, time), len(self.stamps) - 1)
        values, stamp = np.array(self.values[after]), self.stamps[after]
        if after and time < stamp:
            before = np.array(self.values[after - 1])
            before[3:] *= 1 if before[3:] @ values[3:] > 0 else -1  # The same rotation.
            values += (before - values) * (stamp - time) / (stamp - self.stamps[after - 1])
        return Transform.of(values, stamp)


class TransformTree:
    """Frames by name, each linked to one parent."""

    def __init__(self, *, keeps_history: bool = False) -> None:
        """Without history, it knows only the latest of each link."""
        self._keeps_history = keeps_history
        self._links: dict[str, _Link] = {}

    def add(self, parent: str, child: str, values: tuple[float, ...], stamp: float = inf) -> None:
        """Take a link as in `Transform.of`, a static one without a stamp. Nonsense is ignored."""
        parent, child = parent.lstrip("/"), child.lstrip("/")
        if parent == child or not (isfinite(sum(values)) and hypot(*values[3:]) > 0.5):
            return
        link = self._links.get(child)
        is_fixed = link is not None and inf in (stamp, link.stamps[-1])
        if not (link and self._keeps_history and link.parent == parent) or is_fixed:
            link = self._links[child] = _Link(parent)
        place = bisect_left(link.stamps, stamp)
        link.stamps.insert(place, stamp)
        link.values.insert(place, values)

    def forget(self, *, static: bool) -> None:
        """Drop the static links, or else those that move."""
        self._links = {n: k for n, k in self._links.items() if (k.stamps[-1] == inf) != static}

    def lookup(self, target: str, source: str, time: float = inf) -> Transform:
        """Return the transform from `source` into `target`: the latest, or that at a time."""
        up, down = (self._chain(frames, time) for frames in self._ways_up(target, source))
        return Transform(np.linalg.inv(down.matrix) @ up.matrix, min(up.stamp, down.stamp))

    def changes(self, target: str, source: str) -> list[float]:
        """Return the times at which a moving link between two frames began, or took a new value."""
        links = [self._links[frame] for frames in self._ways_up(target, source) for frame in frames]
        return [
            stamp
            for link in links
            for stamp, before, now in zip(
                link.stamps, [None, *link.values], link.values, strict=False
            )
            if now != before and stamp < inf
        ]

    def _ways_up(self, target: str, source: str) -> tuple[list[str], list[str]]:
        """Return the frames from the source, and from the target, up to where they meet."""
        ups, downs = self.ancestry(source), self.ancestry(target)
        shared = next((frame for frame in ups if frame in downs), None)
        if shared is None:
            raise TransformError(f"TF has no transform from '{source}' to '{target}'")
        return ups[: ups.index(shared)], downs[: downs.index(shared)]

    def ancestry(self, frame: str) -> list[str]:
        """Return the frame, its parent, and so on."""
        frames = [frame.lstrip("/")]
        while (link := self._links.get(frames[-1])) and link.parent not in frames:
            frames.append(link.parent)
        return frames

    def _chain(self, frames: list[str], time: float) -> Transform:
        matrix, stamp = np.eye(4), inf
        for frame in frames:
            link = self._links[frame].at(time)
            matrix, stamp = link.matrix @ matrix, min(stamp, link.stamp)
        return Transform(matrix, stamp)


def values_of(message: Any) -> tuple[float, ...]:
    """Return the translation and the quaternion of a geometry_msgs/Transform."""
    place, q = message.translation, message.rotation
    return place.x, place.y, place.z, q.x, q.y, q.z, q.w


def in_or_above(topic: str, name: str) -> list[str]:
    """Return `name` in a topic's namespace and in each one above it, the nearest first."""
    parts = f"/{topic.lstrip('/')}".split("/")
    return ["/".join([*parts[:end], name]) for end in range(len(parts) - 1, 0, -1)]

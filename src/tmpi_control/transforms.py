"""The transform tree of a robot or of a bag: tf2_ros cannot be installed where bags are read."""

from __future__ import annotations

from math import atan2, hypot, inf, isfinite
from typing import Any, NamedTuple

import numpy as np

from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats, Pose

_SHORTEST_QUATERNION = 0.5
_TIMES_AT_ONCE = 8192
"""Bounds the memory that the matrices of a long history take."""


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
        return cls(_matrices(values), stamp)

    @property
    def pose(self) -> Pose:
        """The one frame as the other sees it from above."""
        (xx, _, _, x), (yx, _, _, y) = self.matrix[:2].tolist()
        return Pose(x, y, atan2(yx, xx))


def _matrices(values: Floats) -> Floats:
    """Return the matrix of a translation and a quaternion, or one for each row of them."""
    tx, ty, tz, x, y, z, w = values.T
    s, zero = 2 / (x * x + y * y + z * z + w * w), 0 * w
    columns = [
        [1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w), zero],
        [s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w), zero],
        [s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y), zero],
        [tx, ty, tz, zero + 1],
    ]
    return np.array(columns).T


class _Link(NamedTuple):
    """A frame's place in its parent, over time."""

    parent: str
    values: Floats
    stamps: Floats

    def at(self, times: Floats | None) -> Floats:
        """Return the latest matrix, or that in force at each time; before the first, the first."""
        if times is None or len(self.stamps) == 1:
            return _matrices(self.values[-1])
        numbers = np.searchsorted(self.stamps, times, side="right") - 1
        return _matrices(self.values[np.maximum(numbers, 0)])

    def changes(self) -> Floats:
        is_new = np.append(True, (self.values[1:] != self.values[:-1]).any(axis=1))
        changes: Floats = self.stamps[is_new & (self.stamps < inf)]
        return changes


class TransformTree:
    """Frames by name, each linked to one parent."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(self, parent: str, child: str, values: tuple[float, ...], stamp: float = inf) -> None:
        """Take a link as in `Transform.of`, a static one without a stamp. Nonsense is ignored."""
        if isfinite(sum(values)) and hypot(*values[3:]) > _SHORTEST_QUATERNION:
            self._set(parent, child, np.array([values], dtype=float), np.array([stamp]))

    def add_history(self, parent: str, child: str, values: Floats, stamps: Floats) -> None:
        """Take all of a moving link likewise: a row of values for each stamp, in their order."""
        sound = np.isfinite(values).all(axis=1)
        sound &= np.hypot.reduce(values[:, 3:], axis=1) > _SHORTEST_QUATERNION
        if not sound.all():
            values, stamps = values[sound], stamps[sound]
        if len(stamps):
            self._set(parent, child, values, np.ascontiguousarray(stamps))

    def _set(self, parent: str, child: str, values: Floats, stamps: Floats) -> None:
        parent, child = parent.lstrip("/"), child.lstrip("/")
        if parent != child:
            self._links[child] = _Link(parent, values, stamps)

    def forget(self, *, static: bool) -> None:
        """Drop the static links, or else those that move."""
        self._links = {n: k for n, k in self._links.items() if (k.stamps[-1] == inf) != static}

    def lookup(self, target: str, source: str) -> Transform:
        """Return the latest transform from `source` into `target`."""
        ups, downs = self._ways_up(target, source)
        stamp = min((float(link.stamps[-1]) for link in ups + downs), default=inf)
        return Transform(_across(ups, downs, None), stamp)

    def poses_at(self, target: str, source: str, times: Floats) -> Floats:
        """Return rows of x, y and yaw: `source` as `target` saw it from above at each time."""
        ups, downs = self._ways_up(target, source)
        poses = np.empty((len(times), 3))
        for start in range(0, len(times), _TIMES_AT_ONCE):
            block = slice(start, start + _TIMES_AT_ONCE)
            matrices = _across(ups, downs, times[block])
            poses[block, :2] = matrices[..., :2, 3]
            poses[block, 2] = np.arctan2(matrices[..., 1, 0], matrices[..., 0, 0])
        return poses

    def changes(self, target: str, source: str) -> Floats:
        """Return the times at which a moving link between two frames began, or took a new value."""
        ups, downs = self._ways_up(target, source)
        return np.concatenate([np.empty(0), *(link.changes() for link in ups + downs)])

    def _ways_up(self, target: str, source: str) -> tuple[list[_Link], list[_Link]]:
        """Return the links from the source, and from the target, up to where they meet."""
        ups, downs = self.ancestry(source), self.ancestry(target)
        shared = next((frame for frame in ups if frame in downs), None)
        if shared is None:
            raise TransformError(f"TF has no transform from '{source}' to '{target}'")
        up, down = ([self._links[f] for f in way[: way.index(shared)]] for way in (ups, downs))
        return up, down

    def ancestry(self, frame: str) -> list[str]:
        """Return the frame, its parent, and so on."""
        frames = [frame.lstrip("/")]
        while (link := self._links.get(frames[-1])) and link.parent not in frames:
            frames.append(link.parent)
        return frames


def _across(ups: list[_Link], downs: list[_Link], times: Floats | None) -> Floats:
    """Return the matrices that lead up some links and then down others."""
    matrices = np.eye(4)
    for link in ups:
        matrices = link.at(times) @ matrices
    for link in reversed(downs):
        matrices = np.linalg.inv(link.at(times)) @ matrices
    return matrices


def values_of(message: Any) -> tuple[float, ...]:
    """Return the translation and the quaternion of a geometry_msgs/Transform."""
    place, q = message.translation, message.rotation
    return place.x, place.y, place.z, q.x, q.y, q.z, q.w


def in_or_above(topic: str, name: str) -> list[str]:
    """Return `name` in a topic's namespace and in each one above it, the nearest first."""
    parts = f"/{topic.lstrip('/')}".split("/")
    return ["/".join([*parts[:end], name]) for end in range(len(parts) - 1, 0, -1)]

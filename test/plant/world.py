"""Posts and walls on a floor, and a robot's body among them. Points are x + iy."""

import math
from typing import NamedTuple

import numpy as np

SURFACE_SPACING = 0.004


class Body(NamedTuple):
    """A rectangle about the reported point, or a disc if it has no front."""

    half_width: float
    front: float | None = None
    rear: float | None = None

    @property
    def radius(self):
        return math.hypot(self.half_width, max(self.front or 0, self.rear or 0))

    def distance_to(self, points):
        """Return how far points in its own frame are outside it."""
        if self.front is None:
            return np.maximum(abs(points) - self.half_width, 0)
        nearest = np.clip(points.real, -self.rear, self.front)
        return abs(points - nearest - 1j * np.clip(points.imag, -self.half_width, self.half_width))


def box(centre, length, width, yaw=0.0):
    """Return its four walls."""
    corners = centre + np.exp(1j * yaw) * (
        length * np.array([1, 1, -1, -1]) / 2 + 1j * width * np.array([1, -1, -1, 1]) / 2
    )
    return list(zip(corners, np.roll(corners, 1), strict=True))


class World:
    """Posts are pairs of a centre and a radius, and walls pairs of ends."""

    def __init__(self, posts=(), walls=()):
        self.posts, self.walls = list(posts), list(walls)

    def surface(self):
        """Return points all along the obstacles."""
        parts = [np.empty(0, complex)]
        for centre, radius in self.posts:
            angles = np.arange(0, math.tau, SURFACE_SPACING / radius)
            parts.append(centre + radius * np.exp(1j * angles))
        for start, end in self.walls:
            parts.append(np.linspace(start, end, math.ceil(abs(end - start) / SURFACE_SPACING) + 1))
        return np.concatenate(parts)

    def ranges(self, origins, directions):
        """Return a row for each ray, with its range to each post and then to each wall."""
        origins, back = np.reshape(origins, (-1, 1)), np.conj(directions)[:, None]
        centres, radii = np.reshape(self.posts, (-1, 2)).T
        starts, ends = ((side - origins) * back for side in np.reshape(self.walls, (-1, 2)).T)
        seen = (centres - origins) * back
        with np.errstate(all="ignore"):
            to_posts = seen.real - np.sqrt(radii.real**2 - seen.imag**2)
            share = starts.imag / (starts.imag - ends.imag)
            to_walls = np.where(
                abs(share - 0.5) <= 0.5, (starts + share * (ends - starts)).real, -1
            )
        ranges = np.hstack([to_posts, to_walls])
        return np.where(ranges > 0, ranges, np.inf)

    def nearest(self, body, track):
        """Return the clearance at each pose of a track, up to 1 m, and the nearest point."""
        surface, found = self.surface(), []
        for part in np.array_split(np.asarray(track, float), math.ceil(len(track) / 20)):
            places = (part[:, 0] + 1j * part[:, 1])[:, None]
            reach = body.radius + abs(places - places[0]).max() + 1
            near = np.append(surface[abs(surface - places[0]) < reach], places[0] + 1e3)
            distances = body.distance_to((near - places) * np.exp(-1j * part[:, 2:]))
            found.append((distances.min(axis=1).clip(0, 1), near[distances.argmin(axis=1)]))
        return tuple(map(np.concatenate, zip(*found, strict=True)))

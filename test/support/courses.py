"""Paths to compare controllers on, and the error of a track against one."""

import numpy as np
from scipy.spatial import cKDTree

from tmpi_control.paths.path import Path

SPACING = 0.01


def with_curvatures(curvatures):
    turns = curvatures * SPACING
    steps = SPACING * np.exp(1j * (np.cumsum(turns) - turns / 2))
    points = np.r_[0, np.cumsum(steps)]
    return np.c_[points.real, points.imag]


def arcs(seed, size=1.0, length=None):
    """Return 6 m of arcs of 0.4 to 0.8 m radius, and straights, all `size` times as large."""
    count = round((length or 6 * size) / SPACING)
    random, curvatures = np.random.default_rng(seed), [0.0] * round(30 * size)
    side = random.choice([-1, 1])
    while len(curvatures) < count:
        radius = size * random.uniform(0.4, 0.8)
        curvatures += [side / radius] * round(radius * random.uniform(0.8, 2.2) / SPACING)
        curvatures += [0.0] * round(size * random.choice([0, 0, 40]))
        side *= random.choice([-1, -1, -1, 1])
    return with_curvatures(np.array(curvatures[:count]))


def waves(seed, size=1.0):
    """Return 6 m whose curvature changes smoothly, down to a radius of 0.4 m."""
    random, along = np.random.default_rng(seed), np.arange(0, 6, SPACING / size)
    shape = sum(
        random.uniform(0.4, 1) * np.sin(along * 2 * np.pi / random.uniform(1.3, 4) + phase)
        for phase in random.uniform(0, 2 * np.pi, 3)
    ) * np.minimum(along / 0.6, 1)
    return with_curvatures(shape / np.abs(shape).max() / (0.4 * size))


def circuit(seed, size=1.0):
    """Return a closed loop of about 8 m, of arcs to both sides and straights, twice the same."""
    random = np.random.default_rng(seed)
    dent, radii = random.uniform(0.7, 1.2), size * random.uniform(0.4, 0.7, 3)
    half = [0.0] * round(40 * size)
    for turn, radius in zip(((np.pi + dent) / 2, -dent, (np.pi + dent) / 2), radii, strict=True):
        count = round(abs(turn) * radius / SPACING)
        half += [turn / (count * SPACING)] * count
    return with_curvatures(np.array(half * 2))


def three_point_turn(radius):
    """Return poses: ahead and to the left, back and to the right, and on in reverse."""
    turn, run = np.linspace(0, np.pi / 2, 100), np.linspace(0, radius, 20)
    out = radius * (1 + np.sin(turn) + 1j * (1 - np.cos(turn)))
    back = out[-1] + radius * (1 - np.cos(turn) - 1j * np.sin(turn))
    points = np.r_[run[:-1], out, back[1:], back[-1] + run[1:]]
    yaws = np.r_[np.zeros(19), turn, np.pi / 2 + turn[1:], np.full(19, np.pi)]
    return np.c_[points.real, points.imag, yaws]


def track_error(track, points):
    """Return the RMS distance of a track from a path, weighed by the distance driven."""
    path, places = Path.through(points), np.array(track)[:, :2]
    samples = path.at(np.linspace(0, path.length, round(path.length / 2e-5)))
    errors = cKDTree(samples, compact_nodes=False, balanced_tree=False).query(places)[0]
    driven = np.hypot(*np.diff(places, axis=0).T)
    return float(np.sqrt(np.average((errors[1:] ** 2 + errors[:-1] ** 2) / 2, weights=driven)))

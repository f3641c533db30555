"""A square room with pillars. Points are x + iy."""

import numpy as np

HALF_WIDTH, PILLAR_RADIUS, CELL = 3.2, 0.15, 0.05
PILLARS = np.array([complex(x, y) for x in (-1.6, 0, 1.6) for y in (-0.8, 0.8)])


def clearance(points):
    """Return how far points are from the nearest wall or pillar."""
    points = np.asarray(points)
    to_pillars = np.abs(points[..., None] - PILLARS).min(axis=-1) - PILLAR_RADIUS
    return np.minimum(to_pillars, HALF_WIDTH - np.maximum(abs(points.real), abs(points.imag)))


def ranges_from(x, y, yaw):
    """Return the ranges of 360 rays."""
    rays = np.exp(1j * (yaw + np.radians(np.arange(360)) + 1e-9))
    to_walls = np.minimum(
        *((np.sign(part) * HALF_WIDTH - at) / part for at, part in ((x, rays.real), (y, rays.imag)))
    )
    seen = (PILLARS - complex(x, y)) / rays[:, None]
    hits = (seen.real > 0) & (abs(seen.imag) < PILLAR_RADIUS)
    to_pillars = seen.real - np.sqrt(np.maximum(PILLAR_RADIUS**2 - seen.imag**2, 0))
    return np.minimum(to_walls, np.where(hits, to_pillars, np.inf).min(axis=1))


def goals(count, seed):
    """Return poses in the clear, each over 2 m from the last. Some face exactly along x."""
    random, found = np.random.default_rng(seed), [(0j, 0.0)]
    while len(found) <= count:
        place = complex(*random.uniform(-HALF_WIDTH, HALF_WIDTH, 2))
        if clearance(place) > 0.4 and 2 < abs(place - found[-1][0]) < 4.5:
            found.append((place, random.uniform(-np.pi, np.pi) * (len(found) % 4 > 0)))
    return [(place.real, place.imag, yaw) for place, yaw in found[1:]]

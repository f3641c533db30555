"""The floors that the Nav2 benchmarks drive on. Points are x + iy."""

import numpy as np

from plant.world import Body, World, box

HALF_WIDTH, CELL, BOX = 3.2, 0.05, 0.3
WALLS = box(0, 2 * HALF_WIDTH, 2 * HALF_WIDTH)
PILLARS = World([(complex(x, y), 0.15) for x in (-1.6, 0, 1.6) for y in (-0.8, 0.8)], WALLS)
DOOR_X, DOOR_WIDTH = 1.2, 0.7
_LEAF = HALF_WIDTH - DOOR_WIDTH / 2
DOOR = World(
    [(-2 + 2j, 0.15), (2.4 - 2.4j, 0.15)],  # So that the localiser can tell the corners apart.
    WALLS + [w for s in (1j, -1j) for w in box(DOOR_X + s * (HALF_WIDTH - _LEAF / 2), 0.1, _LEAF)],
)
MAPS = {"hall": World(walls=box(0, 20, 20)), "pillars": PILLARS, "door": DOOR}


def with_boxes(world, centres):
    """Return a floor with boxes of 0.3 m at these x and y."""
    boxes = [wall for centre in centres for wall in box(complex(*centre), BOX, BOX)]
    return World(world.posts, world.walls + boxes)


def clearance(world, points):
    """Return how far points are from the nearest wall or pillar, up to 1 m."""
    points = np.ravel(points)
    return world.nearest(Body(0), np.c_[points.real, points.imag, 0 * points.real])[0]


def occupancy(world):
    """Return whether each cell has a surface, on a square about the origin, in rows of one y."""
    surface = world.surface()
    edge = CELL * (round(abs(surface.real).max() / CELL) + 4.5)
    borders = np.arange(-edge, edge + CELL / 2, CELL)
    return np.histogram2d(surface.imag, surface.real, (borders, borders))[0] > 0


def goals(count, seed):
    """Return poses among the pillars, each over 2 m from the last. Some face exactly along x."""
    random, found = np.random.default_rng(seed), [(0j, 0.0)]
    while len(found) <= count:
        place = complex(*random.uniform(-HALF_WIDTH, HALF_WIDTH, 2))
        if clearance(PILLARS, place) > 0.4 and 2 < abs(place - found[-1][0]) < 4.5:
            found.append((place, random.uniform(-np.pi, np.pi) * (len(found) % 4 > 0)))
    return [(place.real, place.imag, yaw) for place, yaw in found[1:]]

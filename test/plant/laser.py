"""Lasers: an exact one before a wall, and one with faults in any world."""

import math
from dataclasses import dataclass

import numpy as np

from plant.world import World


def ranges_to_wall(wall_x, pose, mounting):
    """Take the mounting as x, y, roll and yaw on the robot, with a roll of 0 or pi."""
    (x, _, yaw), (ahead, left, roll, turned) = pose, mounting
    gap = wall_x - (x + ahead * np.cos(yaw) - left * np.sin(yaw))
    ranges = gap / (np.cos(yaw + turned + np.cos(roll) * np.radians(np.arange(360))) + 1e-12)
    return np.where((ranges > 0) & (ranges < 12), ranges, np.inf)


@dataclass
class Laser:
    """A spinning laser with the habits of real ones. Its stamp is that of its first ray."""

    mounting: tuple = (0.0, 0.0, 0.0)
    rays: int = 360
    field: float = math.tau
    rate: float = 10.0
    sweep_time: float = 0.0
    latency: float = 0.0
    noise: float = 0.0
    range_min: float = 0.05
    """What the driver says."""
    blind: float = 0.05
    """And the truth."""
    range_max: float = 12.0
    no_return: float = math.inf
    ray_dropouts: float = 0.0
    post_dropouts: float = 0.0
    """The share of scans in which a post is missing."""
    sees_past_dropouts: bool = False
    towers: tuple = ()
    """Posts on the robot itself."""

    @property
    def bearings(self):
        return self.field * (np.arange(self.rays) / self.rays - 0.5)

    def scan(self, world, poses, random):
        """Return the ranges from the robot's pose at each ray, and the points that returned."""
        x, y, yaw = self.mounting
        place, own = complex(x, y), np.exp(1j * (yaw + self.bearings))
        facing = np.exp(1j * poses[:, 2])
        origins, directions = poses[:, 0] + 1j * poses[:, 1] + place * facing, own * facing
        to_each = world.ranges(origins, directions)
        is_missing = np.zeros(to_each.shape[1], bool)
        is_missing[: len(world.posts)] = random.random(len(world.posts)) < self.post_dropouts
        true = to_each[:, ~is_missing].min(axis=1, initial=np.inf)
        fails = random.random(self.rays) < self.ray_dropouts
        if not self.sees_past_dropouts:
            fails |= to_each[:, is_missing].min(axis=1, initial=np.inf) < true
        to_towers = World(self.towers).ranges(place, own).min(axis=1, initial=np.inf)
        true = np.minimum(true, to_towers)
        fails |= (true < self.blind) | (true > self.range_max)
        ranges = np.where(fails, self.no_return, true + random.normal(0, self.noise, self.rays))
        returned = ~fails & (true < to_towers)
        return ranges, origins[returned] + true[returned] * directions[returned]

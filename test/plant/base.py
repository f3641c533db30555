"""What the robots share: commands that arrive late, and noise on the reported pose."""

import math
import random
from collections import deque


def yaw_of(w, i, j, k):
    return math.atan2(2 * (w * k + i * j), 1 - 2 * (j * j + k * k))


class Robot:
    """A subclass has `tick`, `advance(ticks, command)`, `true_pose` and `is_moving`."""

    def __init__(self, delay, noise, seed):
        self.delay, self.noise = delay, noise
        self.random = random.Random(seed)
        self.ticks = 0
        self.in_transit = deque()
        self.in_force = (0.0, 0.0)

    @property
    def time(self):
        return self.ticks * self.tick

    def command(self, speed, turn_rate):
        self.in_transit.append((self.ticks + round(self.delay / self.tick), (speed, turn_rate)))

    def run(self, seconds):
        end = self.ticks + round(seconds / self.tick)
        while self.ticks < end:
            while self.in_transit and self.in_transit[0][0] <= self.ticks:
                self.in_force = self.in_transit.popleft()[1]
            until = min(end, self.in_transit[0][0]) if self.in_transit else end
            self.advance(until - self.ticks, self.in_force)
            self.ticks = until

    def sensed_pose(self):
        """Return what the odometry reports, before noise."""
        return self.true_pose()

    def odometry(self):
        position, yaw = self.noise
        return tuple(map(self.random.gauss, self.sensed_pose(), (position, position, yaw)))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

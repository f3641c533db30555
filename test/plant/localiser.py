"""Corrections that are paced like AMCL's."""

import cmath
import math
import random


class Localiser:
    """Gives the odometry's origin in the map anew after each 0.25 m or 0.2 rad."""

    def __init__(self, noise=(0.0, 0.0), seed=0):
        self.noise, self.random = noise, random.Random(seed)
        self.origin = self.corrected_at = None

    def update(self, odometry, truth):
        last = self.corrected_at
        if (
            not last
            or math.dist(last[:2], odometry[:2]) > 0.25
            or abs(math.remainder(last[2] - odometry[2], math.tau)) > 0.2
        ):
            position, yaw = self.noise
            x, y, heading = map(self.random.gauss, truth, (position, position, yaw))
            turn = math.remainder(heading - odometry[2], math.tau)
            place = complex(x, y) - complex(*odometry[:2]) * cmath.rect(1, turn)
            self.origin, self.corrected_at = (place.real, place.imag, turn), odometry
        return self.origin

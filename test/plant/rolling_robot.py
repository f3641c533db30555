"""A quick robot with weak brakes on demand, for scenes by the thousand. It has no tyres."""

import cmath
import math
from dataclasses import dataclass

from plant.base import Robot


@dataclass
class Traits:
    delay: float = 0.1
    lag: float = 0.05
    acceleration: float = 1.0
    braking: float = 2.5
    turn_ramp: float = 4.0
    """In rad/s², or for a car in curvature each second."""
    half_track: float = 0.0
    """If given, the ramps are those of each wheel, and `turn_ramp` does not apply."""
    speed_gain: float = 1.0
    turn_gain: float = 1.0
    bias: float = 0.0
    overhang: float = 0.0
    turning_radius: float = 0.0
    """If given, it is a car."""
    odometry_scales: tuple = (1.0, 1.0)
    noise: tuple = (0.0, 0.0)


def ramped(rate, target, up, down):
    most = down if rate * (target - rate) < 0 else up
    return rate + max(min(target - rate, most), -most)


class RollingRobot(Robot):
    tick = 0.01

    def __init__(self, traits, start=(0.0, 0.0, 0.0), seed=0):
        super().__init__(traits.delay, traits.noise, seed)
        self.traits = traits
        self.ramps, self.rates = (0.0, 0.0), (0.0, 0.0)
        self.poses = [(complex(*start[:2]), start[2])] * 2

    def advance(self, ticks, command):
        traits = self.traits
        settled = 1 - math.exp(-self.tick / traits.lag) if traits.lag else 1.0
        for _ in range(ticks):
            self.ramps = self.next_ramps(*command)
            self.rates = [
                rate + settled * (ramp - rate)
                for rate, ramp in zip(self.rates, self.ramps, strict=True)
            ]
            way = traits.speed_gain * self.rates[0] * self.tick
            turning = traits.turn_gain * self.rates[1]
            turn = turning * (way if traits.turning_radius else self.tick) + traits.bias * way
            self.poses = [
                self.moved(*pose, way * scales[0], turn * scales[1])
                for pose, scales in zip(self.poses, ((1, 1), traits.odometry_scales), strict=True)
            ]

    def moved(self, place, yaw, way, turn):
        step = complex(way, self.traits.overhang * turn)
        return place + step * cmath.rect(1, yaw + turn / 2), yaw + turn

    def next_ramps(self, speed, turn_rate):
        traits, (driving, turning) = self.traits, self.ramps
        up, down, turn = (
            self.tick * ramp for ramp in (traits.acceleration, traits.braking, traits.turn_ramp)
        )
        if traits.turning_radius:
            lock = 1 / traits.turning_radius / abs(traits.turn_gain)
            turn_rate = max(min(turn_rate / speed, lock), -lock) if speed else 0.0
        elif half := traits.half_track:
            left, right = (
                ramped(driving + side * turning, speed + side * turn_rate, up, down)
                for side in (-half, half)
            )
            return (left + right) / 2, (right - left) / (2 * half)
        return ramped(driving, speed, up, down), ramped(turning, turn_rate, turn, turn)

    def true_pose(self):
        place, yaw = self.poses[0]
        return place.real, place.imag, math.remainder(yaw, math.tau)

    def sensed_pose(self):
        place, yaw = self.poses[1]
        return place.real, place.imag, math.remainder(yaw, math.tau)

    def is_moving(self):
        return abs(self.rates[0]) > 1e-3 or (
            abs(self.rates[1]) > 1e-3 and not self.traits.turning_radius
        )

"""Somebody else's controller on a robot, and the bag that they would record of it."""

import cmath
import math

import numpy as np

from support import bags
from support.courses import track_error
from support.rigs import from_here

PERIOD = 0.05


class Recorded:
    """Drives a robot, and keeps what it reported, where it really was, and what it was told."""

    def __init__(self, robot):
        self.robot, self.start = robot, robot.time
        self.times, self.odometry, self.truth, self.sensed, self.commands = [], [], [], [], []
        self.plans = {}

    def step(self, controller, obeys=lambda time, command: command):
        time, pose = self.robot.time - self.start, self.robot.odometry()
        command = controller(pose)
        self.times.append(time)
        self.odometry.append(tuple(pose))
        self.truth.append(tuple(self.robot.true_pose()))
        self.sensed.append(tuple(self.robot.sensed_pose()))
        self.commands.append(command)
        self.robot.command(*obeys(time, command))
        self.robot.run(PERIOD)

    def hold(self, speed, turn_rate, seconds, **how):
        for _ in range(round(seconds / PERIOD)):
            self.step(lambda _: (speed, turn_rate), **how)
        return self

    def pursue(self, course, speed, max_turn_rate, lookahead, **how):
        """Drive a course by textbook pure pursuit at one speed, stop, and return the RMS error."""
        points, first = np.array(from_here(self.robot, course)), len(self.times)
        self.plans[first] = points
        places, nearest = points @ (1, 1j), 0

        def pure_pursuit(pose):
            nonlocal nearest
            seen = (places[nearest:] - complex(*pose[:2])) * cmath.rect(1, -pose[2])
            passed = np.abs(seen[:50]).argmin()
            nearest, seen = nearest + passed, seen[passed:]
            beyond = np.flatnonzero(np.abs(seen) >= lookahead)
            aim = seen[beyond[0] if len(beyond) else -1]
            turn_rate = speed * 2 * aim.imag / max(abs(aim), lookahead) ** 2
            return speed, float(np.clip(turn_rate, -max_turn_rate, max_turn_rate))

        deadline = self.robot.time + 2 * np.abs(np.diff(places)).sum() / speed
        while nearest < len(places) - 15 and self.robot.time < deadline:
            self.step(pure_pursuit, **how)
        error = track_error(self.sensed[first:], points) if self.robot.time < deadline else math.inf
        self.hold(0, 0, 3)
        return error

    def messages(self, gyro=False, localiser=None, plan=True):
        """Yield topic, time and message. A gyro has noise and a bias, as real ones do."""
        rates = np.gradient(np.unwrap(np.array(self.truth)[:, 2]), self.times)
        rates += np.random.default_rng(0).normal(0.004, 0.01, len(rates))
        for k, time in enumerate(self.times):
            stamp = bags.EPOCH + time
            yield "/odom", time, bags.odometry(stamp, *self.odometry[k])
            yield "/cmd_vel", time, bags.twist(*self.commands[k])
            if gyro:
                yield "/imu", time, bags.imu(stamp, rates[k])
            if localiser:
                origin = localiser.update(self.odometry[k], self.truth[k])
                yield "/tf", time, bags.transform(stamp + 1, "map", "odom", *origin)
            if plan and k in self.plans:
                steps = np.gradient(self.plans[k], axis=0)
                poses = np.c_[self.plans[k], np.arctan2(steps[:, 1], steps[:, 0])]
                yield "/plan", time, bags.plan(stamp, "odom", poses.tolist())

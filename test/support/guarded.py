"""A robot with a laser among obstacles, behind the guard, in this process."""

import math
from collections import deque

import numpy as np

from tmpi_control.control.driver import Driver
from tmpi_control.control.follower import Follower
from tmpi_control.control.outcome import Outcome
from tmpi_control.control.predictive import PredictiveController
from tmpi_control.control.steering import steering_for
from tmpi_control.geometry import STOP, Command, Pose, quaternion_of
from tmpi_control.obstacles.lasers import Origin
from tmpi_control.obstacles.scan import Scan
from tmpi_control.paths.path import Path
from tmpi_control.paths.route import Route
from tmpi_control.safety.guard import Guard
from tmpi_control.settings import resolve
from tmpi_control.transforms import Transform
from tmpi_control.vehicle.car import VEHICLES
from tmpi_control.vehicle.estimate import MISFITS, Estimate

PERIOD = 0.05
CLOCK = 1000.0
WAIT_S = 0.6
"""Each node runs for this long before the start."""


def learned_before_a_load(traits, speed):
    """Return the estimate of a `RollingRobot` that braked at 2.5 m/s² when it was learned."""
    parameters = {
        **dict.fromkeys(("drive.dead_time", "turn.dead_time"), traits.delay),
        **dict.fromkeys(("drive.lag", "turn.lag"), traits.lag),
        "drive.acceleration": traits.acceleration,
        "drive.braking": 2.5,
        "drive.gain": traits.speed_gain,
        "turn.gain": traits.turn_gain,
        "turn.bias": traits.bias * traits.speed_gain ** (not traits.turning_radius),
        "overhang": traits.overhang,
        "noise.position": traits.noise[0],
        "noise.yaw": traits.noise[1],
    }
    wheels = traits.half_track and min(traits.acceleration, traits.braking) / traits.half_track
    turn_ramps = dict.fromkeys(("turn.acceleration", "turn.braking"), wheels or traits.turn_ramp)
    seen = {"speed": speed, "turn_rate": 1.0, "lateral_acceleration": speed}
    if traits.turning_radius:
        seen["steering"] = parameters["turn.top"] = 1 / abs(
            traits.turning_radius * traits.turn_gain
        )
    model = VEHICLES["car" if traits.turning_radius else "differential"].of(parameters | turn_ramps)
    assured = {name: min(ramp, 6.0) for name, ramp in turn_ramps.items()}
    assured |= {"drive.braking": 1.5, "drive.acceleration": min(traits.acceleration, 1.5)}
    return Estimate(model, {}, assured, seen, dict.fromkeys(MISFITS, 0.02), 1.0, 1000)


class Guarded:
    """Joins the guard and perhaps a follower as their nodes do, and notes what happens."""

    def __init__(self, robot, body, laser, world, seed=0, **settings):
        outline = {"robot_radius": body[0], "robot_front": body.front, "robot_rear": body.rear}
        given = {"controller": "pure_pursuit", "autostart": True, **outline, **settings}
        self.settings = resolve("follow", **{k: v for k, v in given.items() if v is not None})
        self.robot, self.body, self.laser, self.world = robot, body, laser, world
        self.guard = Guard(self.settings, may_slow=True)
        self.follower = None
        self.times, self.track, self.commands, self.reasons, self.returns = [], [], [], [], []
        self.interventions = 0
        self._random, self._scans, self._next_scan = np.random.default_rng(seed), deque(), 0.0
        self.drive(STOP, WAIT_S)

    def follow(self, points, estimate=None, seconds=60, until=None):
        """Drive a path until the goal ends, or by default until the robot is held for 3 s."""
        if not self.follower:
            controller, unknown = steering_for(self.settings, None)
            steering = (PredictiveController(), estimate) if estimate else (controller, unknown)
            follower = self.follower = Follower(self.settings, *steering)
            self.driver = Driver(
                self.settings,
                follower,
                self.guard.stop,
                on_stuck=lambda: follower.give_up(Outcome.NO_PROGRESS),
                monitor=follower.monitor,
            )
            self.drive(self.follower_step, WAIT_S)
        self.follower.follow(Route(Path.through(points), self.settings.path_tolerance))
        start, until = len(self.track), until or (lambda: self.is_held(3, since=start))
        return self.drive(self.follower_step, seconds, lambda: self.follower.done or until())

    def follower_step(self, time, pose):
        state, self.guard.has_slowed = self.guard.state(time), False
        self.driver.hold(state.stop_reason)
        if state.has_slowed:
            self.follower.was_overridden()
        if state.obstacle:
            self.driver.try_again(state.obstacle)
        return self.driver.on_odometry(CLOCK + time, time, pose)

    def drive(self, controller, seconds, until=lambda: False):
        """Send the guard a command, or what a function of the time and the pose returns."""
        end = self.robot.time + seconds - 1e-6
        while self.robot.time < end and not until():
            self._step(controller if callable(controller) else lambda *_: controller)
        return self

    def _step(self, controller):
        robot, guard = self.robot, self.guard
        time, pose, (x, y, yaw) = robot.time, Pose(*robot.odometry()), robot.true_pose()
        last_yaw = self.track[-1][2] if self.track else yaw
        self.times.append(time)
        self.track.append((x, y, last_yaw + math.remainder(yaw - last_yaw, math.tau)))
        guard.saw_odometry(time, CLOCK + time, pose)
        self._scan(time)
        wanted = Command(*controller(time, pose))
        guard.request(time, wanted)
        self.interventions += guard.must_yield
        self.commands.append(guard.output(time) or STOP)
        state, follower = guard.state(time), self.follower
        own = follower and (follower.obstacle or self.driver.trouble)
        self.reasons.append(state.stop_reason or state.obstacle or own or "")
        robot.command(*self.commands[-1])
        robot.run(PERIOD)

    def _scan(self, time):
        laser = self.laser
        self._next_scan = max(self._next_scan, self.times[0])
        while self._next_scan + laser.sweep_time <= time + 1e-9:
            stamp, step = self._next_scan, laser.sweep_time / laser.rays
            poses = self._poses_at(stamp + step * np.arange(laser.rays), -20)
            ranges, points = laser.scan(self.world, poses, self._random)
            angles = laser.bearings[0], laser.field / laser.rays
            scan = Scan(ranges, *angles, laser.range_min, laser.range_max, step)
            self._scans.append((stamp + laser.sweep_time + laser.latency, stamp, scan, points))
            self._next_scan += 1 / laser.rate
        x, y, yaw = laser.mounting
        while self._scans and self._scans[0][0] <= time + 1e-9:
            _, stamp, scan, points = self._scans.popleft()
            mounting = Transform.of(np.array([x, y, 0.2, 0, 0, *quaternion_of(yaw)]))
            arguments = time, Origin("scan", "laser", round((CLOCK + stamp) * 1e9)), scan, mounting
            self.guard.saw_scan(*arguments)
            if self.follower:
                self.follower.monitor.add_scan(*arguments)
            self.returns.append((time, points))

    def _poses_at(self, times, first=0):
        columns = np.transpose(self.track[first:])
        return np.column_stack([np.interp(times, self.times[first:], each) for each in columns])

    def is_held(self, seconds, since=0):
        """Tell whether the robot has all but stood for this long."""
        steps = round(seconds / PERIOD)
        return len(self.track) > since + steps and np.ptp(self.track[-steps:], axis=0).max() < 2e-3

    @property
    def arrived(self):
        return self.follower.done and self.follower.result.outcome is Outcome.ARRIVED

    @property
    def seconds(self):
        return len(self.track) * PERIOD

    def closest(self):
        """Return the least clearance so far, and when and to which point that first was."""
        times = np.linspace(self.times[0], self.times[-1], 4 * len(self.times))
        clearances, points = self.world.nearest(self.body, self._poses_at(times))
        first = clearances.argmin()
        return clearances[first], times[first], points[first]

    @property
    def clearance(self):
        return self.closest()[0]

    def first_seen(self, point, within):
        """Return when a scan first came with a return this near to a point."""
        seen = (time for time, points in self.returns if (abs(points - point) < within).any())
        return next(seen, math.inf)

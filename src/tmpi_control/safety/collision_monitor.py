"""How much of a command the lasers allow. The guard has one, and the follower another."""

from __future__ import annotations

from math import copysign, inf, isnan, nan
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from tmpi_control.geometry import STOP, Command, Floats, Indices, Mask, Points, Pose, as_rows
from tmpi_control.obstacles.lasers import Lasers, Origin
from tmpi_control.obstacles.memory import MOST_DRIFT
from tmpi_control.obstacles.rays import Timing
from tmpi_control.obstacles.scan import Scan, View, view_of
from tmpi_control.safety.history import CommandHistory, PoseHistory
from tmpi_control.safety.kinematics import Envelope, kinematics_of
from tmpi_control.safety.odometry import Odometry
from tmpi_control.safety.response import WEAKEST_BRAKING, ObservedResponse
from tmpi_control.safety.sweep import Sweep, sweep_of
from tmpi_control.settings import Settings
from tmpi_control.transforms import Transform
from tmpi_control.vehicle.footprint import Footprint

IN_THE_WAY = "an obstacle is in the way"
_WAS_IN_THE_WAY = f"{IN_THE_WAY}, out of the lasers' sight: if it is gone, call clear_obstacles"
_LEAST_MARGIN, _MARGIN_S, _CREEP = 0.015, 0.1, 0.1
"""All round, the robot keeps this many metres, and what it gains on a creep in these seconds."""
_MARGIN_SIGMAS = 2.0
"""And so many standard deviations of the pose's noise."""
_LEAST_HOLD_S = 0.3
"""A command is held until the next, or for `timeout`. This much also covers a motor's lag."""
_SLOWEST, _SLOWEST_SWING = 0.02, 0.005
"""In m/s, of driving and of a turn on the spot. Where only less is safe, the way is blocked."""
_HALVINGS = 5
_GRAZING = 1e-5
_MOST_AHEAD_S, _USUAL_LATENCY_S, _LONGEST_LATENCY_S = 0.1, 0.35, 2.0
"""A scan that is later than usual may be stamped by another clock, and one still later is."""
_REMEMBERED_BEYOND = 2.0
"""In metres beyond the longest stop, obstacles are kept."""


class Verdict(NamedTuple):
    """What may be done of a command."""

    share: float = 1.0
    """At this share of it, the robot can stop short of all that has been seen."""
    obstacle: str = ""
    """Why none of it may be done."""


class _Obstacles(NamedTuple):
    """In the robot's present frame."""

    points: Points
    drift: Floats
    is_hidden: Mask
    clearances: Floats
    """As they are now."""

    def only(self, wanted: Indices) -> _Obstacles:
        points, drift, is_hidden, clearances = self
        return _Obstacles(points[wanted], drift[wanted], is_hidden[wanted], clearances[wanted])


class CollisionMonitor:
    """Lays all that the robot may sweep until it stands over all that the lasers have seen.

    It goes by the settings, the poses, the scans and the commands that were sent, and by no model.
    """

    def __init__(
        self, settings: Settings, spare_time: float = 0.0, spare_room: float = 0.0
    ) -> None:
        """With seconds and metres to spare, it allows only what a monitor without will pass."""
        self.footprint, self.kinematics = Footprint(settings), kinematics_of(settings)
        self.lasers = Lasers()
        self._odometry = Odometry(settings)
        self._poses, self._commands = PoseHistory(), CommandHistory()
        self.response = ObservedResponse(
            settings, self._poses, self._commands, self.kinematics.largest_turn_gain
        )
        self._hold = max(settings.timeout, _LEAST_HOLD_S) + spare_time
        self._stop_distance, self._spare_room = settings.stop_distance, spare_room
        self._max_delay = settings.max_delay + spare_time
        self._stamp = nan
        self._obstacles: _Obstacles | None = None

    def clear(self) -> None:
        """Forget all obstacles. The robot stands until the next scan."""
        self.lasers.clear()
        self._obstacles = None

    def allow_speed(self, speed: float) -> None:
        """Expect the robot to go this fast."""
        self._odometry.top_speed = max(self._odometry.top_speed, speed)

    def add_pose(self, stamp: float, arrival: float, pose: Pose) -> bool:
        """Take odometry, and tell whether it was sound and new."""
        if not (reading := self._odometry.read(stamp, arrival, pose)):
            return False
        self._stamp, self._obstacles = stamp, None
        self._poses.add(reading)
        self._commands.advance(reading.time)
        self.response.update(self._odometry.noise)
        return True

    def add_command(self, command: Command) -> None:
        """Take a command that is being sent to the robot."""
        self._commands.add(command)

    def add_scan(self, now: float, origin: Origin, scan: Scan, mounting: Transform | None) -> None:
        """Take a scan that arrives `now`, and place each ray by the pose at its own time."""
        if isnan(self._stamp):
            return
        view = view_of(scan, mounting, self.footprint, self._stop_distance)
        self.lasers.see(now, origin, view, self._poses_during(view, origin.stamp) if view else {})
        speed = self.response.speed_gain * self._odometry.top_speed
        reach = self._stopping_distance(speed, WEAKEST_BRAKING) + _REMEMBERED_BEYOND
        self.lasers.memory.prune(self._poses.pose, self.footprint, reach)
        self._obstacles = None

    def _poses_during(self, view: View, stamp_ns: int) -> dict[Timing, Floats]:
        """Return the robot's pose at the time of each ray."""
        duration = view.delays.max()
        latency = float(self._stamp - stamp_ns / 1e9 - duration)
        if not abs(latency) < _LONGEST_LATENCY_S:
            latencies = {Timing.SURE: 0.0}
        elif latency > _USUAL_LATENCY_S:
            latencies = {Timing.STAMP: latency, Timing.ARRIVAL: 0.0}
        else:
            latencies = {Timing.SURE: max(latency, -min(self._odometry.period, _MOST_AHEAD_S))}
        times = self._poses.time - duration + view.delays
        return {timing: self._poses.poses_at(times - late) for timing, late in latencies.items()}

    @property
    def _near(self) -> _Obstacles:
        if self._obstacles is None:
            seen = self.lasers.obstacles(self._poses.pose)
            self._obstacles = _Obstacles(*seen, self.footprint.clearance(seen.points))
        return self._obstacles

    @property
    def _reaction_time(self) -> float:
        return self.response.delay + self._hold

    def _stopping_distance(self, speed: float, braking: float) -> float:
        seconds = max(self._reaction_time + speed / (2 * braking), self._max_delay)
        return speed * seconds + self._stop_distance

    def _margin(self, pace: Floats | float) -> Floats:
        for_pace = _MARGIN_S * np.maximum(pace - _CREEP, 0)
        margin: Floats = np.minimum(_LEAST_MARGIN + for_pace, self._stop_distance)
        return margin + self._spare_room + _MARGIN_SIGMAS * self._odometry.noise.position

    def check(self, command: Command, *, may_slow: bool = True) -> Verdict:
        """Return how much of a command may be sent now. Unless it may slow, that is all or none."""
        if command == STOP or not self.lasers.exist:
            return Verdict()
        if blind_side := self.lasers.blind_side(command.speed):
            return Verdict(0.0, blind_side)
        # A share of the command sweeps a part of what all of it does.
        in_the_way = self._met(self._near, command)
        if not len(in_the_way.points):
            return Verdict()
        slowest = _SLOWEST if command.speed else _SLOWEST_SWING
        pace = abs(command.speed) + abs(command.turn_rate) * self.footprint.radius
        safe, unsafe = slowest / max(pace, slowest), 1.0
        met = self._met(in_the_way, command.scaled(safe)) if may_slow else in_the_way
        if len(met.points):
            return Verdict(0.0, _WAS_IN_THE_WAY if met.is_hidden.all() else IN_THE_WAY)
        for _ in range(_HALVINGS):
            between = (safe + unsafe) / 2
            if len((met := self._met(in_the_way, command.scaled(between))).points):
                unsafe, in_the_way = between, met
            else:
                safe = between
        return Verdict(safe)

    def _pace(self, command: Command) -> float:
        return abs(command.speed) + abs(command.turn_rate) * self.footprint.swing

    def _sweep(self, command: Command) -> Sweep:
        """Return what the present motion, the commands in flight, this one and a stop may sweep."""
        response, now, kinematics = self.response, self._poses.time, self.kinematics

        def in_flight(lag: float) -> tuple[Floats, Floats]:
            sent = self._commands.since(now - response.delay - lag)
            commands = np.vstack([sent, (*command, now + self._hold)])
            return commands, np.maximum(commands[:, 2] - now + response.delay, 0)

        braking, turn_braking = response.braking.tolist()
        commands, until = in_flight(0.0)
        speeds = np.append(response.speed_gain * commands[:, 0], response.rates.speed)
        drive = Envelope(speeds, np.append(until, response.delay), braking)
        # Whatever the robot has shown, it may take `max_delay` to obey: a link can become slow.
        unused = self._max_delay - self._reaction_time - drive.braking_time / 2
        drive = drive._replace(until=drive.until + max(unused, 0.0))
        shown_turn = copysign(1, max(response.turn_gains)) * response.rates.turn_rate
        wheels = kinematics.wheels(drive, np.append(commands[:, 1], shown_turn))

        commands, until = in_flight(kinematics.steering_lag)
        gains, shown = response.turn_gains, kinematics.steering(np.array([response.rates]))
        turning = np.append(np.outer(gains, kinematics.steering(commands)), shown)
        turning += np.sign(turning) * kinematics.turn_surge(wheels)
        turn = Envelope(turning, np.append([until] * len(gains), response.delay), turn_braking)

        room = max(self._stop_distance - _LEAST_MARGIN, 0.0) * float(np.sign(command.speed))
        return sweep_of(drive, wheels, turn, kinematics, self.footprint, response.overhang, room)

    def _met(self, obstacles: _Obstacles, command: Command) -> _Obstacles:
        """Return the obstacles that a command may bring into the margin, or further into it."""
        places, facings, ways, paces, errors = self._sweep(command)
        # Going too fast for a gap is a reason to slow down, and none to stop.
        margins = np.maximum(self._margin(np.minimum(paces, self._pace(command))), errors)
        reach = self.footprint.radius + margins + np.abs(ways) / 2 + MOST_DRIFT
        steps, near = _pairs_within(places + ways * facings / 2, obstacles.points, reach)
        seen = (obstacles.points[near] - places[steps]) * facings[steps].conj()
        needed = np.minimum(margins[steps] + obstacles.drift[near], obstacles.clearances[near])
        is_met = self.footprint.clearance(seen, ways[steps]) < needed - _GRAZING
        return obstacles.only(np.unique(near[is_met]))

    @property
    def free_turn(self) -> float:
        """The angle by which the robot may veer from its heading, for what is nearest to it."""
        room = self._near.clearances.min(initial=inf) - float(self._margin(0.0))
        return float(room) / (self.footprint.swing + max(self._stop_distance, _LEAST_MARGIN))

    def sight_needed(self, speed: float) -> float:
        """Return how far along a path obstacles can matter to a robot at this speed."""
        return self._stopping_distance(speed, self.response.braking[0]) + speed * self._hold

    def speed_limits(self, places: Points, yaws: Floats, direction: float) -> Floats:
        """Return the speed at which `check` lets the robot drive straight on from each pose.

        The poses are in the robot's present frame. `direction` is 1 forwards, and -1 in reverse.
        """
        response, footprint = self.response, self.footprint
        braking, top = float(response.braking[0]), response.speed_gain * self._odometry.top_speed
        reach = footprint.radius + self._stopping_distance(top, braking)
        poses, near = _pairs_within(places, self._near.points, np.full(len(places), reach))
        seen = (self._near.points[near] - places[poses]) * np.exp(-1j * yaws)[poses]
        widest = footprint.half_width + self._margin(top) + MOST_DRIFT
        is_ahead = (direction * seen.real > 0) & (np.abs(seen.imag) < widest)
        distances, clearances = footprint.closest_approach(seen[is_ahead], direction)
        clearances -= self._near.drift[near[is_ahead]]
        spare = clearances - self._margin(0.0)
        passing = response.speed_gain * (spare > 0) * (_CREEP + spare / _MARGIN_S)
        ways, lost = np.maximum(distances - self._stop_distance, 0), braking * self._reaction_time
        in_time = np.sqrt(lost**2 + passing**2 + 2 * braking * ways) - lost
        speeds = np.maximum(np.minimum(in_time, passing + ways / self._max_delay), passing)
        binds, limits = clearances < self._margin(top), np.full(len(places), inf)
        np.minimum.at(limits, poses[is_ahead][binds], speeds[binds] / response.speed_gain)
        return limits


def _pairs_within(places: Points, points: Points, reach: Floats) -> tuple[Indices, Indices]:
    """Return the numbers of each place and each point that is within the place's reach."""
    [candidates] = np.nonzero(np.abs(points) < (np.abs(places) + reach).max())
    squares = cdist(as_rows(places), as_rows(points[candidates]), "sqeuclidean")
    of_places, of_candidates = np.nonzero(squares < reach[:, None] ** 2)
    return of_places, candidates[of_candidates]

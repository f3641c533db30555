"""What we need of a bag, as arrays on one clock."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tmpi_control.bags import wire
from tmpi_control.bags.bag import open_bag
from tmpi_control.bags.reading import RobotTopics
from tmpi_control.bags.timeline import arrived_late, by_receipt, command_times, pose_times
from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats, as_points, running_total, wrap
from tmpi_control.runs.records import EpisodeRecord
from tmpi_control.safety.odometry import is_jump

_GAP_PERIODS = 3.5
_SHORTEST_GAP_S = 0.25


@dataclass(frozen=True)
class Recording:
    """One robot's poses and commands."""

    path: Path
    odom_topic: str
    cmd_topic: str | None
    messages: int
    poses: Floats
    """Rows of time, x, y and yaw."""
    received: Floats
    """When the recorder got each pose."""
    frame: str
    commands: Floats
    """Rows of time, speed and turn rate."""
    episodes: list[EpisodeRecord]
    clock: dict[str, Any]
    """Figures on the clocks, as `tmpi bag analyze` prints them."""
    missing: list[str]
    steers_by_angle: bool = False
    """Whether the commands were steering angles. Their turn rates are then for a 1 m wheelbase."""
    is_holonomic: bool = False
    """Whether any command was to move sideways, as a mecanum base can."""

    @cached_property
    def spans(self) -> Floats:
        """The time from each pose to the next."""
        return np.diff(self.poses[:, 0])

    @cached_property
    def distances(self) -> Floats:
        """The distance from each pose to the next."""
        distances: Floats = np.hypot(np.diff(self.poses[:, 1]), np.diff(self.poses[:, 2]))
        return distances

    @cached_property
    def period(self) -> float:
        """The usual time between poses."""
        return float(np.median(self.spans))

    @cached_property
    def gaps(self) -> NDArray[np.bool_]:
        """Whether each interval is much longer than usual."""
        return self.spans > max(_GAP_PERIODS * self.period, _SHORTEST_GAP_S)

    @cached_property
    def jumps(self) -> NDArray[np.bool_]:
        """Whether the pose changed in each interval by more than this robot can drive."""
        spans, turns = (
            np.maximum(self.spans, max(self.period, 1e-3)),
            wrap(np.diff(self.poses[:, 3])),
        )
        speed, turn_rate = _usual(self.distances / spans), _usual(np.abs(turns) / spans)
        jumps: NDArray[np.bool_] = is_jump(self.distances, turns, spans, speed, turn_rate)
        return jumps

    @cached_property
    def travel(self) -> Floats:
        """A row of the way forward up to each pose, and one of the turn, without jumps."""
        turns = wrap(np.diff(self.poses[:, 3]))
        facing = np.exp(-1j * (self.poses[:-1, 3] + turns / 2))
        ahead = (np.diff(as_points(self.poses[:, 1:3])) * facing).real
        return running_total(np.array([ahead, turns]) * ~self.jumps)

    def provenance(self) -> dict[str, Any]:
        """Return which bag and topics this is, and whether it is all there."""
        return {
            "bag": str(self.path),
            "complete": not self.missing,
            "warnings": self.missing,
            "odom_topic": self.odom_topic,
            "cmd_topic": self.cmd_topic,
        }

    def poses_per(self, seconds: float) -> int:
        """Return how many poses usually come in this time, and at least one."""
        return max(round(seconds / max(self.period, 1e-4)), 1)

    def times_of(self, received: Floats) -> Floats:
        """Return times of receipt on the clock of the poses."""
        return np.maximum.accumulate(by_receipt(received, self.received, self.poses[:, 0]))

    def commands_between(self, start: float, end: float) -> Floats:
        """Return the commands sent in this time, after the one that was in force at its start."""
        first, last = np.searchsorted(self.commands[:, 0], (start, end), side="right")
        return self.commands[max(first - 1, 0) : last]

    def poses_between(self, start: float, end: float) -> Floats:
        """Return the poses from `start` to `end`."""
        times = self.poses[:, 0]
        return self.poses[np.searchsorted(times, start) : np.searchsorted(times, end, side="right")]


def _usual(rates: Floats) -> float:
    """Return the highest rate held for three intervals; a jump, or a spike, is over sooner."""
    padded = np.pad(rates, 1)
    return float(np.minimum.reduce([padded[:-2], rates, padded[2:]]).max())


def read_recording(path: Path, odom_topic: str = "", cmd_topic: str = "") -> Recording:
    """Read a bag's odometry, commands and episodes, and nothing else."""
    with open_bag(path) as bag:
        robot = RobotTopics(bag, odom_topic, cmd_topic)
        robot.read()
    return recording_of(robot)


def recording_of(robot: RobotTopics) -> Recording:
    """Return what was read of a robot, cleaned and on one clock."""
    bag, odometry = robot.bag, robot.odometry.topic
    path, commanding = bag.path, robot.commands.topic if robot.commands else None
    poses, commands = robot.poses(), robot.commands.rows() if robot.commands else np.empty((0, 4))
    episodes = robot.episodes.records if robot.episodes else {}
    count = len(poses)
    usable = np.asarray(np.isfinite(poses).all(axis=1))
    unusable = int((~usable).sum())
    # A message that the robot sent twice is one pose.
    usable[1:] &= (poses[1:, 1:] != poses[:-1, 1:]).any(axis=1) | (poses[1:, 1] == 0)
    usable &= ~arrived_late(poses[:, 1])
    poses, commands = poses[usable], commands[np.isfinite(commands).all(axis=1)]
    if len(poses) < 2:
        raise InputError(
            f"{path} has fewer than two usable poses on {odometry.name}. {' '.join(bag.missing)}"
        )
    received, stamps = poses[:, 0], poses[:, 1]
    times, source, clock_jumps = pose_times(stamps, received)
    clock = {
        "time_from": source,
        "time_jumps": clock_jumps,
        "unusable_poses": unusable,
        "real_time_factor": round(float(np.ptp(times) / np.ptp(received)), 3)
        if np.ptp(received)
        else None,
        "clock_skew_s": _skew(poses, commands),
    }
    if len(commands):
        commands[:, 1] = command_times(commands[:, 1], commands[:, 0], stamps, received, times)
    poses[:, 1] = times
    return Recording(
        path=path,
        odom_topic=odometry.name,
        cmd_topic=commanding.name if commanding else None,
        messages=count,
        # By columns, so that searching the times does not copy them.
        poses=np.asfortranarray(poses[:, 1:]),
        received=np.maximum.accumulate(received),
        frame=robot.odometry.frame,
        commands=np.asfortranarray(commands[:, 1:]),
        episodes=[episodes[number] for number in sorted(episodes)],
        clock=clock,
        missing=bag.missing,
        steers_by_angle=commanding is not None and commanding.type in wire.ACKERMANN_LAYOUTS,
        is_holonomic=bool(robot.commands and robot.commands.has_sideways_speed),
    )


def _skew(poses: Floats, commands: Floats) -> float | None:
    """Return how far the odometry's stamps run ahead of the commands', or else of the recorder."""
    leads = [
        float(np.median(rows[:, 1] - rows[:, 0])) if len(rows) and np.median(rows[:, 1]) else None
        for rows in (poses, commands)
    ]
    return None if leads[0] is None else round(leads[0] - (leads[1] or 0.0), 3)

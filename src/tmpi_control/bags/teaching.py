"""From a recorded drive to a route."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from tmpi_control.bags.bag import open_bag
from tmpi_control.bags.reading import RobotTopics
from tmpi_control.bags.recording import Recording, recording_of
from tmpi_control.bags.transforms import is_map, map_above, tree_of
from tmpi_control.errors import InputError
from tmpi_control.geometry import Floats, Points, as_points, as_rows, running_total, wrap
from tmpi_control.paths.files import Waypoints, checked_frame
from tmpi_control.paths.path import spaced_out
from tmpi_control.paths.track import TRACK_SPACING, waypoints_along
from tmpi_control.transforms import TransformTree

_RELOCALISED = 0.3
_BETWEEN_CORRECTIONS = 0.05


def route_in_bag(path: Path, odom_topic: str = "", frame: str = "") -> tuple[Waypoints, list[str]]:
    """Return the drive in `frame`, or else in the map if there is one; and what the bag lacks."""
    with open_bag(path) as bag:
        robot = RobotTopics(bag, odom_topic, None)
        robot.read(robot.tf)
    recording, tree = recording_of(robot), tree_of(robot.tf)
    warnings = recording.missing + [sentence for links in robot.tf for sentence in links.damage()]
    own_frame = recording.frame.lstrip("/")
    frame = frame.lstrip("/") or map_above(tree, own_frame)
    poses = recording.poses[:, 1:]
    if frame != own_frame:
        poses = _in_frame(recording, tree, frame)
    elif recording.jumps.any():
        raise InputError(_broken(recording, int(recording.jumps.argmax()), "odometry jumps"))
    # A pose topic of a localiser is in the map already.
    is_odometrys = frame == own_frame and not is_map(frame)
    return waypoints_along(poses, "" if is_odometrys else checked_frame(frame)), warnings


def _in_frame(recording: Recording, tree: TransformTree, frame: str) -> Floats:
    """Return the poses with each correction spread over the way on which the drift grew."""
    places, yaws = as_points(recording.poses[:, 1:3]), recording.poses[:, 3]
    kept = np.array(spaced_out(recording.poses[:, 1:3], TRACK_SPACING))
    way = np.interp(np.arange(len(places)), kept, running_total(np.abs(np.diff(places[kept]))))
    changes = np.append(recording.received[0], tree.changes(frame, recording.frame))
    times = np.unique(np.clip(changes, recording.received[0], None))
    numbers = np.minimum(np.searchsorted(recording.received, times), len(places) - 1)
    # Of the corrections in one place the last counts, such as the first pose that a user set.
    is_last = np.diff(way[numbers] // _BETWEEN_CORRECTIONS, append=np.inf) > 0
    numbers = numbers[is_last]
    origins = tree.poses_at(frame, recording.frame, times[is_last])
    shifts, turns = as_points(origins[:, :2]), np.unwrap(origins[:, 2])

    def placed(correction: Any, pose: Any) -> Points:
        points: Points = shifts[correction] + places[pose] * np.exp(1j * turns[correction])
        return points

    steps = np.abs(placed(slice(1, None), numbers[1:]) - placed(slice(-1), numbers[1:]))
    if (steps > _RELOCALISED).any():
        moment = int(numbers[1:][steps.argmax()])
        raise InputError(_broken(recording, moment, "localiser moves the robot"))
    between = np.interp(way, way[numbers], np.arange(len(numbers)))
    before, share = between.astype(int), between % 1
    after, every = np.minimum(before + 1, len(numbers) - 1), slice(None)
    points = (1 - share) * placed(before, every) + share * placed(after, every)
    return np.column_stack([as_rows(points), wrap(yaws + np.interp(way, way[numbers], turns))])


def _broken(recording: Recording, number: int, what: str) -> str:
    seconds = recording.poses[number, 0] - recording.poses[0, 0]
    return f"{recording.path} is no single route: after {seconds:.1f} s its {what} far"

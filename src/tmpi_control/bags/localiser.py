"""Where a localiser put a robot in its map."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tmpi_control.bags import wire
from tmpi_control.bags.collectors import Poses
from tmpi_control.bags.frames import RobotFrames
from tmpi_control.bags.namespaces import levels_above, of_robot
from tmpi_control.bags.reading import RobotTopics
from tmpi_control.bags.recording import Recording
from tmpi_control.bags.topics import pose_topics
from tmpi_control.bags.transforms import is_base, is_map, map_above
from tmpi_control.geometry import Floats

# A bare PoseStamped may as well be a carrot or a dock, so its name must say that it is the robot.
_NAMES_THE_ROBOT = re.compile(
    r"amcl|locali[sz]|slam|ndt|mocap|truth|(robot_|current_|tracked_|/)pose$"
)


class Localiser(NamedTuple):
    """A localiser's poses."""

    source: str
    poses: Floats
    """Rows of time, x, y and yaw."""


def localiser_in_tf(frames: RobotFrames) -> Localiser | None:
    """Return the odometry as corrected in TF, or None if no correction ever changes."""
    tree, corrected = frames.tree, frames.odometry
    above = tree.ancestry(frames.base)
    if frames.has_other_odometry and corrected not in above:
        corrected = next((below for below, frame in pairwise(above) if is_map(frame)), corrected)
    frame = map_above(tree, corrected)
    origins = tree.poses_at(frame, corrected, tree.changes(frame, corrected))
    if not (origins[1:] != origins[:1]).any():
        return None
    return Localiser(f"TF from {frame} to {corrected}", frames.robot_in(frame))


def localiser_candidates(robot: RobotTopics) -> list[Poses]:
    """Return the robot's other pose topics, the likeliest to be a localiser's first."""
    bag, with_covariance = robot.bag, (wire.ODOMETRY, wire.POSE_WITH_COVARIANCE)
    topics = [
        topic
        for topic in of_robot(bag.topics, robot.home, wire.POSE_LAYOUTS)
        if topic != robot.odometry.topic and topic in pose_topics(bag)
        if topic.type in with_covariance or _NAMES_THE_ROBOT.search(topic.name)
    ]
    topics.sort(key=lambda t: (levels_above(t, robot.home), not _NAMES_THE_ROBOT.search(t.name), t))
    return [Poses(topic) for topic in topics]


def localiser_on(topic: Poses, recording: Recording) -> Localiser | None:
    """Return a topic's poses, or None unless they are in another frame that can be a map."""
    frame, rows = topic.frame.lstrip("/"), topic.rows()
    rows = rows[np.isfinite(rows).all(axis=1)]
    if frame in ("", recording.frame.lstrip("/")) or "odom" in frame or is_base(frame):
        return None
    poses = np.column_stack([recording.times_of(rows[:, 0]), rows[:, 2:]])
    return Localiser(topic.topic.name, poses) if len(poses) > 1 else None

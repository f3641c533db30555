"""The plans that a robot was given."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tmpi_control.bags import wire
from tmpi_control.bags.batches import Batch, Topic
from tmpi_control.bags.collectors import Collector, seen_from_above
from tmpi_control.bags.decoding import UndecodableError, decode_path
from tmpi_control.bags.frames import RobotFrames
from tmpi_control.bags.namespaces import leaf, levels_above, of_robot, robot_namespace
from tmpi_control.bags.reading import RobotTopics
from tmpi_control.bags.topics import named_topic
from tmpi_control.bags.transforms import is_base
from tmpi_control.geometry import Floats, as_points, poses_placed_in
from tmpi_control.paths.headings import without_unset_headings

_NO_GLOBAL_PLAN = re.compile(
    r"local|traj|odom|trail|history|travel|driven|actual|truth|slam|optimal|predict|lookahead"
)
_COPY = re.compile(r"transformed|pruned|received|smoothed")
_USUAL_NAMES = ("plan", "global_plan", "path")
_GROWTHS_OF_A_TRAIL = 30
_NEAR_M = 0.3


class Plan(NamedTuple):
    """One nav_msgs/Path."""

    time: float
    poses: Floats
    """Rows of x, y and yaw, which is NaN where the planner left it unset."""


class Plans(NamedTuple):
    """A topic's plans, in one frame."""

    topic: str
    frame: str
    plans: list[Plan]
    robot: Floats
    """Rows of time, x, y and yaw: each of the recording's poses in that frame."""


class Paths(Collector):
    """A topic's paths without repeats, each with its frame and at its time of receipt."""

    def __init__(self, topic: Topic, *, may_be_trail: bool) -> None:
        super().__init__(topic)
        self.paths: list[tuple[str, Plan]] = []
        self.may_be_trail = may_be_trail
        self._growths = 0

    @property
    def keeps_growing(self) -> bool:
        """Whether it was given up as a trail, whose size is the square of its duration."""
        return self.may_be_trail and self._growths >= _GROWTHS_OF_A_TRAIL

    def take(self, batch: Batch) -> int:
        """Add the paths that are new."""
        decoded = 0
        for received, data in zip(batch.received.tolist(), batch.messages(), strict=True):
            with suppress(UndecodableError):
                if not self.keeps_growing:
                    frame, poses = decode_path(data, ros1=self.topic.ros1)
                    poses = without_unset_headings(seen_from_above(poses), identity_heading=True)
                    self._add(frame.lstrip("/"), Plan(received, poses))
                decoded += 1
        return decoded

    def _add(self, frame: str, plan: Plan) -> None:
        if not np.isfinite(plan.poses[:, :2]).all():
            raise UndecodableError
        if self.paths:
            last_frame, (_, last) = self.paths[-1]
            # In the robot's own frame, the same numbers are another plan.
            if (
                frame == last_frame
                and not is_base(frame)
                and last.tobytes() == plan.poses.tobytes()
            ):
                return
            grows = 0 < len(last) < len(plan.poses)
            grows = grows and np.hypot(*(plan.poses[0, :2] - last[0, :2])) < _NEAR_M
            self._growths = self._growths + 1 if grows else 0
        self.paths.append((frame, plan))


def plan_candidates(robot: RobotTopics, named: str) -> list[list[Paths]]:
    """Return the named topic, or else groups of equally likely ones, the likeliest first."""
    if named:
        return [[Paths(named_topic(robot.bag, named, [wire.PATH], "paths"), may_be_trail=False)]]

    def rank(topic: Topic) -> tuple[bool, int, int]:
        name = leaf(topic)
        usual = _USUAL_NAMES.index(name) if name in _USUAL_NAMES else len(_USUAL_NAMES)
        return bool(_COPY.search(name)), levels_above(topic, robot.home), usual

    topics = [
        topic
        for topic in of_robot(robot.bag.topics, robot.home, [wire.PATH])
        # move_base's local planners, whatever they are called, repeat the plan as global_plan.
        if leaf(topic) in _USUAL_NAMES[:2]
        or not _NO_GLOBAL_PLAN.search(topic.name.removeprefix(robot_namespace(robot.home)).lower())
    ]
    return [
        [Paths(topic, may_be_trail=True) for topic in group]
        for _, group in groupby(sorted(sorted(topics), key=rank), key=rank)
    ]


def plans_of(topic: Paths, frames: RobotFrames) -> Plans:
    """Return the plans in the frame that most of them have, or raise TransformError.

    One in another frame, or in a frame that rides on the robot, is placed as it was on arrival.
    """
    tree, paths = frames.tree, sorted(topic.paths, key=lambda path: path[1].time)
    counts = Counter(frame or frames.odometry for frame, plan in paths if len(plan.poses))
    fixed = (name for name, _ in counts.most_common() if not any(map(is_base, tree.ancestry(name))))
    target = next(fixed, frames.odometry)
    robot = frames.robot_in(target)
    times = frames.recording.times_of(np.array([plan.time for _, plan in paths])).tolist()
    plans = []
    for time, (frame, (received, poses)) in zip(times, paths, strict=True):
        source = frame or frames.odometry or target
        if source == target or not len(poses):
            plans.append(Plan(time, poses))
        else:
            origin = tree.poses_at(target, source, np.array([received]))
            plans.append(Plan(time, poses_placed_in(origin, poses)))
    return Plans(topic.topic.name, target, plans, robot)


def is_trail(plans: Plans) -> bool:
    """Tell whether the paths keep ending where the robot is, wherever it goes."""
    paths = [plan for plan in plans.plans if len(plan.poses)]
    if len(paths) < 3:
        return False
    starts, ends = (as_points(np.array([path.poses[k] for path in paths])) for k in (0, -1))
    numbers = np.searchsorted(plans.robot[:, 0], [path.time for path in paths])
    robot = as_points(plans.robot[np.minimum(numbers, len(plans.robot) - 1), 1:])
    at_end = np.abs(robot - ends) <= np.minimum(np.abs(robot - starts), _NEAR_M)
    # A plan to a goal ends at the robot only on arrival, and its end stays put.
    return bool(at_end.mean() > 0.8 and (np.diff(ends) != 0).mean() > 0.2)

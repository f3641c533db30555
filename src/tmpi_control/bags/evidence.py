"""All that a bag holds on how a robot drove: its recording, gyro, localiser and plans."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tmpi_control.bags.bag import open_bag
from tmpi_control.bags.collectors import Collector
from tmpi_control.bags.gyro import Gyro, gyro_of, imu_candidates
from tmpi_control.bags.localiser import (
    Localiser,
    localiser_candidates,
    localiser_in_tf,
    localiser_on,
)
from tmpi_control.bags.plans import Plan, Plans, is_trail, plan_candidates, plans_of
from tmpi_control.bags.reading import RobotTopics
from tmpi_control.bags.recording import Recording, recording_of
from tmpi_control.bags.transforms import is_map, tree_of
from tmpi_control.transforms import TransformError, TransformTree

__all__ = ["Evidence", "Gyro", "Localiser", "Plan", "Plans", "read_evidence"]


@dataclass(frozen=True)
class Evidence:
    """All its times are on the clock of the recording's poses."""

    recording: Recording
    gyro: Gyro | None
    localiser: Localiser | None
    plans: Plans | None
    unused: list[str]
    """Sentences without a final stop, on what is there but could not be used."""


def read_evidence(
    path: Path, odom_topic: str = "", cmd_topic: str = "", plan_topic: str = ""
) -> Evidence:
    """Read a bag. Doubt about the gyro, the localiser or the plans does not refuse it."""
    with open_bag(path) as bag, np.errstate(all="ignore"):  # Damaged numbers can be anything.
        search = _Search(RobotTopics(bag, odom_topic, cmd_topic), plan_topic)
        found = search.gyro(), search.localiser(), search.plans()
        return Evidence(search.recording, *found, search.unused)


class _Search:
    """The likeliest sources are read with the odometry, and the next only if those fail."""

    def __init__(self, robot: RobotTopics, plan_topic: str) -> None:
        self._bag, self._is_plan_named = robot.bag, bool(plan_topic)
        self._imus, self._pose_topics = imu_candidates(robot), localiser_candidates(robot)
        self._path_groups = plan_candidates(robot, plan_topic)
        paths = self._path_groups[0] if self._path_groups else []
        robot.read([*robot.tf, *self._imus[:1], *self._pose_topics, *paths])
        self.recording = recording_of(robot)
        self.unused = [sentence for links in robot.tf for sentence in links.damage()]
        self._base = robot.odometry.child_frame
        self._tree = tree_of(robot.tf)
        _attach_base(self._tree, self._base, self.recording)

    def _read(self, collector: Collector) -> None:
        self._bag.read([collector])
        self.unused += collector.damage()

    def gyro(self) -> Gyro | None:
        while self._imus:
            self._read(imu := self._imus.pop(0))
            if gyro := gyro_of(imu, self.recording, self._tree, self._base):
                return gyro
            self.unused.append(f"The IMU on {imu.topic.name} reports no angular velocity")
        return None

    def localiser(self) -> Localiser | None:
        if is_map(self.recording.frame):
            return None
        if localiser := localiser_in_tf(self.recording, self._tree):
            return localiser
        for topic in self._pose_topics:
            if localiser := localiser_on(topic, self.recording):
                self.unused += topic.damage()
                return localiser
        return None

    def plans(self) -> Plans | None:
        for group in self._path_groups:
            found = []
            for paths in group:
                self._read(paths)
                name = paths.topic.name
                try:
                    plans = (
                        None if paths.keeps_growing else plans_of(paths, self.recording, self._tree)
                    )
                except TransformError as error:
                    self.unused.append(f"The plans on {name} cannot be placed: {error}")
                    continue
                if not plans or (is_trail(plans) and not self._is_plan_named):
                    self.unused.append(f"The path on {name} is the robot's own trail, not a plan")
                elif any(len(plan.poses) for plan in plans.plans):
                    found.append(plans)
                else:
                    self.unused.append(f"The plans on {name} are all empty")
            if len(found) > 1:
                names = ", ".join(plans.topic for plans in found)
                self.unused.append(
                    f"Several topics may be the plan: choose --plan-topic among {names}"
                )
                return None
            if found:
                return found[0]
        return None


def _attach_base(tree: TransformTree, base: str, recording: Recording) -> None:
    """Give the tree the odometry's own link, if TF was recorded without it."""
    if base and recording.frame and len(tree.ancestry(base)) == 1:
        _, x, y, yaw = recording.poses.T
        values = np.zeros((len(x), 7))
        values[:, 0], values[:, 1], values[:, 5], values[:, 6] = (
            x,
            y,
            np.sin(yaw / 2),
            np.cos(yaw / 2),
        )
        tree.add_history(recording.frame, base, values, recording.received)

"""All that a bag holds on how a robot drove: its recording, gyro, localiser and plans."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tmpi_control.bags.bag import open_bag
from tmpi_control.bags.collectors import Collector
from tmpi_control.bags.frames import RobotFrames
from tmpi_control.bags.gyro import Gyro, gyro_of, imu_candidates
from tmpi_control.bags.localiser import (
    Localiser,
    localiser_candidates,
    localiser_in_tf,
    localiser_on,
)
from tmpi_control.bags.plans import Paths, Plan, Plans, is_trail, plan_candidates, plans_of
from tmpi_control.bags.reading import RobotTopics
from tmpi_control.bags.recording import Recording, recording_of
from tmpi_control.bags.transforms import is_map, tree_of
from tmpi_control.transforms import TransformError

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
        self._bag = robot.bag
        self._imus, self._pose_topics = imu_candidates(robot), localiser_candidates(robot)
        self._path_groups = plan_candidates(robot, plan_topic)
        paths = self._path_groups[0] if self._path_groups else []
        robot.read([*robot.tf, *self._imus[:1], *self._pose_topics, *paths])
        self.recording = recording_of(robot)
        self.unused = [sentence for links in robot.tf for sentence in links.damage()]
        self._frames = RobotFrames(self.recording, tree_of(robot.tf), robot.odometry.child_frame)

    def _read(self, collector: Collector) -> None:
        self._bag.read([collector])
        self.unused += collector.damage()

    def gyro(self) -> Gyro | None:
        while self._imus:
            self._read(imu := self._imus.pop(0))
            if gyro := gyro_of(imu, self._frames):
                return gyro
            self.unused.append(f"The IMU on {imu.topic.name} reports no angular velocity")
        return None

    def localiser(self) -> Localiser | None:
        if is_map(self.recording.frame):
            return None
        if localiser := localiser_in_tf(self._frames):
            return localiser
        for topic in self._pose_topics:
            if localiser := localiser_on(topic, self.recording):
                self.unused += topic.damage()
                return localiser
        return None

    def plans(self) -> Plans | None:
        for group in self._path_groups:
            found = [plans for paths in group if (plans := self._plans_on(paths))]
            if len(found) > 1:
                names = ", ".join(plans.topic for plans in found)
                self.unused.append(f"The plan is in doubt: choose --plan-topic among {names}")
                return None
            if found:
                return found[0]
        return None

    def _plans_on(self, paths: Paths) -> Plans | None:
        self._read(paths)
        try:
            plans = plans_of(paths, self._frames)
        except TransformError as error:
            fault = f"cannot be placed: {error}"
        else:
            if paths.keeps_growing or (paths.may_be_trail and is_trail(plans)):
                fault = "are the robot's own trail, not plans"
            elif any(len(plan.poses) for plan in plans.plans):
                return plans
            else:
                fault = "are all empty"
        self.unused.append(f"The paths on {paths.topic.name} {fault}")
        return None

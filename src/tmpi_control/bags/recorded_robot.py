"""A simulated robot that writes the bag which the recorder node would have written."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from tmpi_control.bags import wire
from tmpi_control.bags.writer import BagWriter
from tmpi_control.geometry import Command, quaternion_of
from tmpi_control.runs.records import EPISODE_STATUS_NAME, EpisodeRecord
from tmpi_control.settings import Settings
from tmpi_control.sim.robot import SimulatedRobot


class RecordedRobot(SimulatedRobot):
    """Records its odometry and commands, with simulated time as the time of receipt."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        super().__init__(settings)
        self._writer = BagWriter(folder)
        self._odom_topic = "/" + settings.odom_topic.lstrip("/")
        self._cmd_topic = "/" + settings.cmd_topic.lstrip("/")

    def step(self, command: Command) -> None:
        """Record the pose and the command that answers it, and then drive."""
        stamp, (x, y, yaw) = divmod(self.stamp_ns, 10**9), self.pose
        rest = np.zeros(78)
        rest[list(wire.TWIST_IN_ODOMETRY)] = self.velocity
        pose = (x, y, 0.0, 0.0, 0.0, *quaternion_of(yaw))
        twist = (command.speed, 0.0, 0.0, 0.0, 0.0, command.turn_rate)
        self._record(self._odom_topic, wire.ODOMETRY, *stamp, "odom", "base_link", *pose, rest)
        self._record(self._cmd_topic, wire.TWIST_STAMPED, *stamp, "base_link", *twist)
        self._writer.flush_if_due()
        super().step(command)

    def add_episodes(self, records: Iterable[EpisodeRecord]) -> None:
        """Record announced episodes."""
        key_value = wire.standard_types().types["diagnostic_msgs/msg/KeyValue"]
        for record in records:
            values = [key_value(key, str(value)) for key, value in record._asdict().items()]
            self._record(
                "/episodes", wire.STATUS, 0, EPISODE_STATUS_NAME, record.outcome, "", values
            )

    def _record(self, topic: str, message_type: str, *fields: object) -> None:
        self._writer.write(topic, message_type, self.stamp_ns, wire.encode(message_type, *fields))

    def close(self) -> None:
        """Finish the bag."""
        self._writer.close()

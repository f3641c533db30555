"""What is kept of a topic's messages as a bag is read."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from contextlib import suppress

import numpy as np
from rosbags.serde import SerdeError

from tmpi_control.bags import wire
from tmpi_control.bags.batches import Batch, Topic
from tmpi_control.bags.decoding import Alike, Fields, sort_out
from tmpi_control.geometry import Floats, turn_rate_of, yaws_of
from tmpi_control.runs.records import EPISODE_STATUS_NAME, EpisodeRecord


class Collector(ABC):
    """Takes the messages of one topic."""

    def __init__(self, topic: Topic) -> None:
        self.topic = topic
        self.is_read = False
        self.undecodable = 0

    @abstractmethod
    def take(self, batch: Batch) -> int:
        """Keep what is needed of these messages, and return how many could be decoded."""

    def damage(self) -> list[str]:
        """Return a sentence on the messages that could not be decoded, if there were any."""
        sentence = f"{self.undecodable:,} messages on {self.topic.name} could not be decoded"
        return [sentence] if self.undecodable else []


class Rows:
    """Rows of time of receipt, stamp and `width` values, in one buffer that grows in place."""

    def __init__(self, width: int) -> None:
        self._width, self._numbers = 2 + width, array("d")

    def add(self, received: Floats, stamps: Floats, values: Floats) -> None:
        """Append a row for each message."""
        self._numbers.frombytes(np.column_stack([received, stamps, values]).tobytes())

    def in_order(self) -> Floats:
        """Return all rows in the order of receipt."""
        rows = np.frombuffer(self._numbers).reshape(-1, self._width)
        if (np.diff(rows[:, 0]) < 0).any():
            rows[:] = rows[np.argsort(rows[:, 0], kind="stable")]
        return rows


class Table(Collector):
    """A row for each message: its time of receipt, its stamp, and `width` values."""

    width: int

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        self._rows = Rows(self.width)
        self.frame = self.child_frame = ""
        """Those of the first message that names them."""

    def take(self, batch: Batch) -> int:
        """Add the rows of these messages."""
        layout, decoded = wire.LAYOUTS[self.topic.type], 0
        for fields, alike in sort_out(batch, lambda cursor: cursor.fields(layout)):
            self.frame = self.frame or fields.texts.get("frame", "")
            self.child_frame = self.child_frame or fields.texts.get("child_frame", "")
            values = self._values(fields, alike)
            self._rows.add(alike.received, alike.stamps(fields), values)
            decoded += len(values)
        return decoded

    @abstractmethod
    def _values(self, fields: Fields, alike: Alike) -> Floats: ...

    def rows(self) -> Floats:
        """Return the rows in the order of receipt."""
        return self._rows.in_order()


def seen_from_above(poses: Floats) -> Floats:
    """Return x, y and yaw for rows of a position and a quaternion."""
    return np.column_stack([poses[:, :2], yaws_of(poses[:, 3:])])


class Poses(Table):
    """The values are x, y and yaw."""

    width = 3

    def _values(self, fields: Fields, alike: Alike) -> Floats:
        if "yaw" in fields.places:
            return alike.numbers(fields, "x y yaw")
        return seen_from_above(alike.numbers(fields, wire.POSE_FIELDS))


class Commands(Table):
    """The values are the speed and the turn rate, which for a car is that at a wheelbase of 1 m."""

    width = 2
    has_sideways_speed = False

    def _values(self, fields: Fields, alike: Alike) -> Floats:
        if "turn_rate" in fields.places:
            self.has_sideways_speed |= bool((np.abs(alike.numbers(fields, "vy")) > 0).any())
            return alike.numbers(fields, "speed turn_rate")
        speeds, angles = alike.numbers(fields, "speed steering_angle").T
        return np.column_stack([speeds, turn_rate_of(speeds, angles)])


class ImuReadings(Table):
    """The values are the angular velocity, NaN if marked as unknown, and the acceleration."""

    width = 6

    def _values(self, fields: Fields, alike: Alike) -> Floats:
        values = alike.numbers(fields, "wx wy wz ax ay az")
        values[alike.numbers(fields, "rate_covariance")[:, 0] == -1, :3] = np.nan
        return values


class Episodes(Collector):
    """The episodes that our own controller announced, by number."""

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        self.records: dict[int, EpisodeRecord] = {}

    def take(self, batch: Batch) -> int:
        """Add the episodes among these statuses."""
        decoded = 0
        for data in batch.messages():
            with suppress(SerdeError, LookupError, ValueError):
                status = wire.decode_status(data, ros1=self.topic.ros1)
                if status.name == EPISODE_STATUS_NAME:
                    record = EpisodeRecord.parse({pair.key: pair.value for pair in status.values})
                    self.records[record.episode] = record
                decoded += 1
        return decoded

"""Writing a rosbag2 folder in MCAP that is a whole, valid bag at every moment."""

from __future__ import annotations

import copy
import time
from collections import Counter
from math import inf
from pathlib import Path
from typing import IO, NamedTuple, cast

import yaml
from mcap.data_stream import RecordBuilder
from mcap.records import DataEnd, Footer
from mcap.writer import MCAP0_MAGIC, Writer

from tmpi_control.bags.wire import standard_types
from tmpi_control.runs.files import replace_file, writing

_FLUSH_EVERY_S = 0.25
_DEPTH = 10


class Offer(NamedTuple):
    """What a publisher's QoS promises. A player offers the same."""

    reliable: bool
    latched: bool


def _qos_text(offers: list[Offer]) -> str:
    """Return the profiles with the numbers of rmw's enums, as in version 5 of metadata.yaml."""
    profiles = [
        {
            "history": 1,
            "depth": _DEPTH,
            "reliability": 1 if reliable else 2,
            "durability": 1 if latched else 2,
            "deadline": {"sec": 0, "nsec": 0},
            "lifespan": {"sec": 0, "nsec": 0},
            "liveliness": 1,
            "liveliness_lease_duration": {"sec": 0, "nsec": 0},
            "avoid_ros_namespace_conventions": False,
        }
        for reliable, latched in offers
    ]
    return yaml.safe_dump(profiles, sort_keys=False) if profiles else ""


def _ending_without_index() -> bytes:
    builder = RecordBuilder()
    DataEnd(data_section_crc=0).write(builder)
    Footer(summary_start=0, summary_offset_start=0, summary_crc=0).write(builder)
    return bytes(builder.end() + MCAP0_MAGIC)


class _Spool:
    """Holds what the MCAP writer emits, so that it reaches the file in one write."""

    def __init__(self) -> None:
        self.held = bytearray()
        self.released = 0

    def flush(self) -> None:
        """Do nothing: `BagWriter` takes what is held."""

    def write(self, data: bytes) -> int:
        self.held += data
        return len(data)

    def tell(self) -> int:
        return self.released + len(self.held)


class BagWriter:
    """After each flush the file gets a provisional ending, which the next flush writes over."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / f"{folder.name}_0.mcap"
        with writing(self._file):
            folder.mkdir()
            self._file.touch()
        self._spool = _Spool()
        self._writer = Writer(cast("IO[bytes]", self._spool))
        self._writer.start(profile="ros2")
        self.offers: dict[tuple[str, str], list[Offer]] = {}
        """By topic and type; to be set before the first message."""
        self._qos: dict[tuple[str, str], str] = {}
        self._channels: dict[tuple[str, str], int] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        self._first_ns = self._last_ns = 0
        self._flushed_at = -inf
        self.flush_if_due()

    def write(self, topic: str, message_type: str, received_ns: int, data: bytes) -> None:
        """Add a serialised message."""
        key = (topic, message_type)
        if key not in self._channels:
            definition = standard_types().generate_msgdef(message_type, ros_version=2)[0]
            schema = self._writer.register_schema(message_type, "ros2msg", definition.encode())
            self._qos[key] = _qos_text(self.offers.get(key, []))
            self._channels[key] = self._writer.register_channel(
                topic, "cdr", schema, {"offered_qos_profiles": self._qos[key]}
            )
        self._last_ns = max(received_ns, self._last_ns)  # Without an index, readers need order.
        self._first_ns = self._first_ns or self._last_ns
        self._counts[key] += 1
        self._writer.add_message(self._channels[key], self._last_ns, data, self._last_ns)

    def flush_if_due(self) -> None:
        """Put the latest messages on disk, a few times a second."""
        if time.monotonic() - self._flushed_at >= _FLUSH_EVERY_S:
            self._writer.flush()
            self._release(_ending_without_index())

    def close(self) -> None:
        """Write the index."""
        self._writer.finish()
        self._release(b"")

    def _release(self, ending: bytes) -> None:
        spool = self._spool
        with writing(self._file), self._file.open("r+b") as file:
            file.seek(spool.released)
            file.write(spool.held + ending)
            file.truncate()
        spool.released, spool.held = spool.tell(), bytearray()
        replace_file(self._file.with_name("metadata.yaml"), self._metadata().encode())
        self._flushed_at = time.monotonic()

    def _metadata(self) -> str:
        """Return version 5 of metadata.yaml, which Humble and all later distributions read."""
        extent = {
            "starting_time": {"nanoseconds_since_epoch": self._first_ns},
            "duration": {"nanoseconds": self._last_ns - self._first_ns},
            "message_count": self._counts.total(),
        }
        topics = [
            {
                "topic_metadata": {
                    "name": topic,
                    "type": message_type,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": self._qos[topic, message_type],
                },
                "message_count": count,
            }
            for (topic, message_type), count in self._counts.items()
        ]
        information = {
            "version": 5,
            "storage_identifier": "mcap",
            **extent,
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._file.name],
            "files": [{"path": self._file.name, **copy.deepcopy(extent)}],
        }
        return yaml.safe_dump({"rosbag2_bagfile_information": information}, sort_keys=False)

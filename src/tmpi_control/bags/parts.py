"""The single files of a bag: whole ones, and what is left of cut-off ones."""

from __future__ import annotations

import shutil
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Protocol

from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader

from tmpi_control.bags.batches import Batch, RawMessages, Topic, batched
from tmpi_control.bags.indexed_mcap import IndexedMcap, topic_of
from tmpi_control.errors import InputError

_ALL_MESSAGES = "SELECT topic_id, timestamp, data FROM messages"


class Part(Protocol):
    """One storage file."""

    counts: Counter[Topic]

    def batches(self, topics: Collection[Topic]) -> Iterator[Batch]:
        """Yield the messages of these topics."""


class WholeDatabase:
    """An undamaged sqlite3 file."""

    def __init__(self, file: Path, stack: ExitStack) -> None:
        address = f"{file.absolute().as_uri()}?immutable=1"
        self._database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
        self._topics = _topics_in(self._database)
        counts = dict(self._database.execute("SELECT topic_id, count(*) FROM messages GROUP BY 1"))
        self.counts: Counter[Topic] = Counter()
        for key, topic in self._topics.items():
            self.counts[topic] += counts.get(key, 0)

    def batches(self, topics: Collection[Topic]) -> Iterator[Batch]:
        """Yield the messages of these topics."""
        keys = [key for key, topic in self._topics.items() if topic in topics]
        query = f"{_ALL_MESSAGES} WHERE topic_id IN ({','.join('?' * len(keys))})"
        rows = self._database.execute(query, keys)
        yield from batched((self._topics[key], received, data) for key, received, data in rows)


class RosbagsPart:
    """A whole ROS 1 bag, or a whole MCAP file without an index."""

    def __init__(self, file: Path, stack: ExitStack) -> None:
        from rosbags import rosbag1, rosbag2  # Slow to import, and most bags do without.

        ros1 = file.suffix == ".bag"
        self._reader = rosbag1.Reader(file) if ros1 else rosbag2.Reader(file)
        self._reader.open()
        stack.callback(self._reader.close)
        self._topics = {c.id: Topic(c.topic, c.msgtype, ros1) for c in self._reader.connections}
        self.counts: Counter[Topic] = Counter()
        for connection in self._reader.connections:
            self.counts[self._topics[connection.id]] += connection.msgcount

    def batches(self, topics: Collection[Topic]) -> Iterator[Batch]:
        """Yield the messages of these topics."""
        if connections := [c for c in self._reader.connections if self._topics[c.id] in topics]:
            messages = self._reader.messages(connections)
            yield from batched(
                (self._topics[c.id], received, data) for c, received, data in messages
            )


class ScannedPart:
    """A file read from its start, as far as it goes."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self.counts: Counter[Topic] = Counter()
        self.is_cut_off = True
        for topic, _, _ in self._readable_messages():
            self.counts[topic] += 1

    def batches(self, topics: Collection[Topic]) -> Iterator[Batch]:
        """Yield the messages of these topics."""
        return batched(message for message in self._readable_messages() if message[0] in topics)

    def _readable_messages(self) -> RawMessages:
        with suppress(Exception):  # What a reader raises at the break depends on where it falls.
            yield from (_scan_mcap if self._file.suffix == ".mcap" else _scan_sqlite)(self._file)
            self.is_cut_off = False


def _scan_mcap(file: Path) -> RawMessages:
    schemas: dict[int, Schema] = {}
    topics: dict[int, Topic] = {}
    with file.open("rb") as stream:
        for record in StreamReader(stream, validate_crcs=True).records:
            if isinstance(record, Message):
                yield topics[record.channel_id], record.log_time, record.data
            elif isinstance(record, Schema):
                schemas[record.id] = record
            elif isinstance(record, Channel):
                topics[record.id] = topic_of(record, schemas)


def _topics_in(database: sqlite3.Connection) -> dict[int, Topic]:
    rows = database.execute("SELECT id, name, type FROM topics")
    return {key: Topic(str(name), str(message_type)) for key, name, message_type in rows}


def _scan_sqlite(file: Path) -> RawMessages:
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA writable_schema = ON")  # Lets a short file be opened at all.
        topics = _topics_in(database)
        for key, received, data in database.execute(_ALL_MESSAGES):
            yield topics[key], received, data


def _open_whole(file: Path, stack: ExitStack) -> Part:
    if file.suffix == ".db3":
        return WholeDatabase(file, stack)
    if file.suffix == ".mcap":
        with suppress(Exception):
            return IndexedMcap(file, stack)
    return RosbagsPart(file, stack)


def open_part(file: Path, scratch: Path, stack: ExitStack) -> tuple[Part, bool]:
    """Return a storage file opened, and whether it is cut off. The file is never changed."""
    log = file.with_name(f"{file.name}-wal")
    cause = "its recorder was killed"
    if not log.exists():  # Opened as immutable, a database does not show its write-ahead log.
        try:
            return _open_whole(file, stack), False
        except Exception as error:
            cause = str(error)
    if file.suffix == ".bag":
        raise InputError(
            f"cannot read {file}: {cause} If it was cut off, run rosbag reindex on it."
        )
    source = file
    if file.suffix == ".db3" and file.parent != scratch:
        source = Path(shutil.copyfile(file, scratch / file.name))
        if log.exists():
            shutil.copyfile(log, scratch / log.name)
    part = ScannedPart(source)
    return part, part.is_cut_off

"""An MCAP file with an index, read a few chunks at a time and not message by message."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from struct import Struct

import numpy as np
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, ChunkIndex, Schema
from mcap.stream_reader import get_chunk_data_stream

from tmpi_control.bags.batches import BATCH_BYTES, Batch, Topic, rows_at

_RECORD_HEAD = Struct("<BQ")
_MESSAGE_HEAD = np.dtype(
    [
        ("opcode", "u1"),
        ("length", "<i8"),
        ("channel", "<u2"),
        ("sequence", "<u4"),
        ("log_time", "<u8"),
        ("publish_time", "<u8"),
    ]
)


def topic_of(channel: Channel, schemas: Mapping[int, Schema]) -> Topic:
    """Return the topic of an MCAP channel."""
    name = schemas[channel.schema_id].name if channel.schema_id in schemas else ""
    message_type = name if "/msg/" in name else name.replace("/", "/msg/")
    return Topic(channel.topic, message_type, channel.message_encoding == "ros1")


class IndexedMcap:
    """Raises an error if the file's summary does not list its channels and chunks."""

    def __init__(self, file: Path, stack: ExitStack) -> None:
        self._stream = stack.enter_context(file.open("rb"))
        size = file.stat().st_size
        summary = SeekingReader(self._stream, record_size_limit=size).get_summary()
        if not (summary and summary.statistics and summary.schemas and summary.chunk_indexes):
            raise ValueError("it has no index")
        self._chunks = sorted(summary.chunk_indexes, key=lambda chunk: chunk.message_start_time)
        self._topics = {key: topic_of(c, summary.schemas) for key, c in summary.channels.items()}
        self.counts: Counter[Topic] = Counter()
        for key, topic in self._topics.items():
            self.counts[topic] += summary.statistics.channel_message_counts.get(key, 0)
        if not self.counts.total():
            raise ValueError("its index counts no messages")

    def batches(self, topics: Collection[Topic]) -> Iterator[Batch]:
        """Yield the messages of these topics, skipping the chunks that have none."""
        channels = {key for key, topic in self._topics.items() if topic in topics}
        held: list[bytes] = []
        starts: list[int] = []
        size = 0
        for chunk in self._chunks:
            if chunk.message_index_offsets and channels.isdisjoint(chunk.message_index_offsets):
                continue
            try:
                records = self._records(chunk)
                starts += _message_starts(records, size)
            except Exception:
                yield from self._split(b"".join(held), starts, topics)
                raise
            held.append(records)
            size += len(records)
            if size > BATCH_BYTES:
                yield from self._split(b"".join(held), starts, topics)
                held, starts, size = [], [], 0
        yield from self._split(b"".join(held), starts, topics)

    def _records(self, index: ChunkIndex) -> bytes:
        self._stream.seek(index.chunk_start_offset + _RECORD_HEAD.size)
        chunk = Chunk.read(ReadDataStream(BytesIO(self._stream.read(index.chunk_length))))
        stream, size = get_chunk_data_stream(chunk, validate_crc=True)
        return stream.read(size)

    def _split(self, data: bytes, starts: list[int], topics: Collection[Topic]) -> Iterator[Batch]:
        if not starts:
            return
        places, head_size = np.array(starts), _MESSAGE_HEAD.itemsize
        heads = rows_at(data, places, head_size).view(_MESSAGE_HEAD)[:, 0]
        sizes = heads["length"] + _RECORD_HEAD.size - head_size
        for topic in topics:
            ours = np.isin(heads["channel"], [k for k, t in self._topics.items() if t == topic])
            if ours.any():
                received = heads["log_time"][ours] / 1e9
                yield Batch(topic, received, data, places[ours] + head_size, sizes[ours])


def _message_starts(records: bytes, offset: int) -> list[int]:
    """Return where each message of a chunk begins, if the chunk begins at `offset`."""
    starts, at, end = [], 0, len(records)
    read_head, head_size, message = _RECORD_HEAD.unpack_from, _RECORD_HEAD.size, int(Opcode.MESSAGE)
    shortest = _MESSAGE_HEAD.itemsize - head_size
    while at < end:
        opcode, length = read_head(records, at)
        if opcode == message:
            if length < shortest:
                break
            starts.append(offset + at)
        at += head_size + length
    if at != end:
        raise ValueError("a record does not fit its chunk")
    return starts

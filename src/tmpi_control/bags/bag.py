"""A bag as a whole: finding its files, and knowing when some are missing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import yaml
import zstandard

from tmpi_control.bags.batches import Batch, Topic
from tmpi_control.bags.collectors import Collector
from tmpi_control.bags.parts import Part, open_part
from tmpi_control.errors import InputError
from tmpi_control.textfile import read_text

_STORAGE = re.compile(r"(?P<stem>.*?)(?:_(?P<number>0|[1-9]\d{0,2}))?\.(?:mcap|db3|bag)(?:\.zstd)?")
_MOST_METADATA_BYTES = 20_000_000


class Bag:
    """The topics and messages of all a bag's files. `missing` says what it is known to lack."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.path = path
        self.missing: list[str] = []
        if (path / "bag").is_dir() or path.name == "metadata.yaml":
            path = path / "bag" if path.is_dir() else path.parent
        metadata = _read_metadata((path if path.is_dir() else path.parent) / "metadata.yaml")
        files = (
            self._files_of_folder(path, metadata)
            if path.is_dir()
            else self._lone_file(path, metadata)
        )
        self._each_compressed = str(metadata.get("compression_mode")).lower() == "message"
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        self._parts: list[Part] = []
        self.counts: Counter[Topic] = Counter()
        for file in files:
            part, is_cut_off = open_part(_unpacked(file, scratch), scratch, stack)
            self._parts.append(part)
            self.counts.update(part.counts)
            if is_cut_off:
                self.missing.append(f"{file.name} is cut off or damaged; only its start was read")
        if self.missing and not self.counts:
            raise InputError(f"cannot read {path}: it is damaged, or is not a bag")
        promised = metadata.get("message_count") if path.is_dir() else None
        if isinstance(promised, int) and self.counts.total() < promised:
            self.missing.append(
                f"metadata.yaml counts {promised:,} messages, but {self.counts.total():,} are there"
            )

    def _files_of_folder(self, folder: Path, metadata: dict[str, Any]) -> list[Path]:
        if listed := _listed_files(metadata):
            files = [folder / name for name in listed]
            if absent := [file.name for file in files if not file.exists()]:
                raise InputError(f"{folder} lacks {', '.join(absent)}, named in its metadata.yaml")
            return files
        found = _storage_files(folder)
        if not found and (folder / "config.yaml").exists():
            raise InputError(f"the run in {folder} has no bag: it was made without 'record'")
        if len(found) != 1:
            cause = (
                f"holds several bags: {', '.join(found)}"
                if found
                else "holds no .mcap, .db3 or .bag file"
            )
            raise InputError(f"{folder} has no usable metadata.yaml, and {cause}")
        [numbered] = found.values()
        if gaps := sorted(set(range(max(numbered))) - set(numbered)):
            self.missing.append(
                f"parts {', '.join(map(str, gaps[:10]))} of this split bag are not there"
            )
        return [numbered[number] for number in sorted(numbered)]

    def _lone_file(self, file: Path, metadata: dict[str, Any]) -> list[Path]:
        if not file.exists():
            raise InputError(f"there is no bag at {file}")
        if not (name := _STORAGE.fullmatch(file.name)):
            raise InputError(
                f"{file} is not a bag: expected a folder, or a .mcap, .db3 or .bag file"
            )
        listed = _listed_files(metadata)
        parts = len(listed) if file.name in listed else 0
        if name["number"] and not parts:
            parts = max(len(_storage_files(file.parent)[name["stem"]]), int(name["number"]) + 1)
        if parts > 1:
            self.missing.append(
                f"{file.name} seems to be only one part of a split bag; give the folder for all"
            )
        return [file]

    @property
    def topics(self) -> list[Topic]:
        """The topics that have messages."""
        return [topic for topic, count in self.counts.items() if count]

    def read(self, collectors: Iterable[Collector]) -> None:
        """Give each collector the messages of its topic, in one pass, unless it has had them."""
        unread = {collector.topic: collector for collector in collectors if not collector.is_read}
        with np.errstate(all="ignore"):  # Damaged numbers can be anything.
            for batch in self._batches(list(unread)) if unread else ():
                collector = unread[batch.topic]
                collector.undecodable += len(batch.sizes) - collector.take(batch)
        for collector in unread.values():
            collector.is_read = True

    def _batches(self, topics: list[Topic]) -> Iterator[Batch]:
        for part in self._parts:
            try:
                batches = part.batches(topics)
                yield from map(_each_unpacked, batches) if self._each_compressed else batches
            except Exception as error:  # Each storage and compression library has its own.
                warning = f"reading stopped early at a damaged place ({error})"
                if warning not in self.missing:
                    self.missing.append(warning)

    def listing(self) -> str:
        """Return a line for each topic."""
        lines = [f"\n  {t.name}  {t.type}  {n:,} messages" for t, n in sorted(self.counts.items())]
        return "".join(lines) or "\n  no topics"


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    """Open a rosbag2 folder, a run folder, or a bare .mcap, .db3 or ROS 1 .bag file."""
    with ExitStack() as stack:
        yield Bag(path, stack)


def _read_metadata(file: Path) -> dict[str, Any]:
    """Return what a metadata.yaml says; without one, the files speak for themselves."""
    try:
        return dict(
            yaml.safe_load(read_text(file, "metadata", _MOST_METADATA_BYTES))[
                "rosbag2_bagfile_information"
            ]
        )
    except (InputError, yaml.YAMLError, LookupError, TypeError, ValueError):
        return {}


def _listed_files(metadata: dict[str, Any]) -> list[str]:
    listed = metadata.get("relative_file_paths")
    return [Path(str(name)).name for name in listed] if isinstance(listed, list) else []


def _storage_files(folder: Path) -> dict[str, dict[int, Path]]:
    """Return the storage files by the name of their bag and their number in it."""
    bags: dict[str, dict[int, Path]] = {}
    for file in sorted(folder.iterdir()):
        if name := _STORAGE.fullmatch(file.name):
            bags.setdefault(name["stem"], {}).setdefault(int(name["number"] or 0), file)
    return bags


def _each_unpacked(batch: Batch) -> Batch:
    """Return the messages decompressed. One that is damaged is left empty, to count as such."""
    decompressor = zstandard.ZstdDecompressor()

    def unpacked(data: bytes) -> bytes:
        try:
            return decompressor.decompressobj().decompress(data)
        except zstandard.ZstdError:
            return b""

    return Batch.of(batch.topic, batch.received, list(map(unpacked, batch.messages())))


def _unpacked(file: Path, scratch: Path) -> Path:
    if file.suffix != ".zstd":
        return file
    target = scratch / file.stem
    with file.open("rb") as source, target.open("wb") as sink:
        try:
            zstandard.ZstdDecompressor().copy_stream(source, sink)
        except zstandard.ZstdError as error:
            raise InputError(f"cannot unpack {file}: {error}") from error
    return target

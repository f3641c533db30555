"""The run folder: which files it has, and who may write them. See docs/formats.md."""

from __future__ import annotations

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import cast

from tmpi_control.errors import InputError
from tmpi_control.runs.files import replace_file, whole_lines, writing
from tmpi_control.runs.policy_file import POLICY_FILE
from tmpi_control.runs.records import EpisodeRecord, Track
from tmpi_control.settings import Job, Settings, resolve
from tmpi_control.settings.config_file import RUN_CONFIG_HEADER, format_config
from tmpi_control.settings.resolve import values_of


def new_folder(out: str, kind: str) -> Path:
    """Create `out`, which must not hold anything yet, or else a new folder under runs/."""
    try:
        if out:
            Path(out).mkdir(parents=True, exist_ok=True)
            if any(Path(out).iterdir()):
                raise InputError(
                    f"{out} is not empty, and a run is never overwritten: choose another 'out'"
                )
            return Path(out).absolute()
        name = f"{kind}-{datetime.now():%Y%m%d-%H%M%S}"
        for number in count(1):
            folder = Path("runs", name if number == 1 else f"{name}-{number}").absolute()
            folder.parent.mkdir(exist_ok=True)
            with suppress(FileExistsError):
                folder.mkdir()
                break
    except OSError as error:
        raise InputError(f"cannot create the folder {out or 'runs'}: {error.strerror}") from error
    return folder


class RunFolder:
    """The files of one run."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.config = self.path / "config.yaml"
        self.policy = self.path / POLICY_FILE
        self.episodes = self.path / "episodes.csv"
        self.journal = self.path / "journal.jsonl"
        self.tracking = self.path / "tracking.csv"
        self.given_path = self.path / "given_path.npz"
        self.followed_path = self.path / "path.csv"
        self.events = self.path / "events.jsonl"
        self.report = self.path / "report.html"
        self.bag = self.path / "bag"

    @classmethod
    def create(cls, job: Job, settings: Settings) -> RunFolder:
        """Make a new run's folder, with its settings in it."""
        folder = cls(new_folder(settings.out, job))
        with writing(folder.config):
            folder.config.touch(exist_ok=False)  # Of two runs that race for a folder, one fails.
        values = {**values_of(job, settings), "out": str(folder.path)}
        replace_file(folder.config, format_config(job, values).encode())
        return folder

    def job(self) -> Job:
        """Return what kind of run this is."""
        job = next(whole_lines(self.config), "").removeprefix(RUN_CONFIG_HEADER).strip()
        if job not in ("learn", "robot", "follow"):
            raise InputError(f"{self.path} is not a run folder: it has no config.yaml of a run")
        return cast("Job", job)

    def settings(self) -> Settings:
        """Return the settings that the run had."""
        return resolve(self.job(), config=self.config, out=self.path)

    def claim(self) -> None:
        """Become, until this process ends, the one and only driver of the run."""
        with writing(self.journal):
            try:
                lock = os.open(self.journal, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
            except FileExistsError:
                raise InputError(f"{self.path} already holds a run: choose another 'out'") from None
            fcntl.flock(lock, fcntl.LOCK_EX)

    def is_being_driven(self) -> bool:
        """Tell whether the process that claimed the run is still alive."""
        try:
            with self.journal.open() as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def read_journal(self) -> Iterator[tuple[EpisodeRecord, Track | None]]:
        """Yield each finished episode, with its track where that was kept."""
        for number, line in enumerate(whole_lines(self.journal), 1):
            try:
                entry = json.loads(line)
                yield EpisodeRecord.parse(entry), entry.get("track")
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(f"{self.journal}, line {number}, is damaged: {error}") from error

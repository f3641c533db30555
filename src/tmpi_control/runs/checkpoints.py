"""Saving a learning run as it goes."""

from __future__ import annotations

import json
import time
from collections import deque
from collections.abc import Callable

from tmpi_control.learning.learner import Learner
from tmpi_control.learning.loop import EpisodeResult, Progress
from tmpi_control.runs.files import append_lines
from tmpi_control.runs.folder import RunFolder
from tmpi_control.runs.policy_file import save_policy
from tmpi_control.runs.records import EpisodeRecord, Track, track_of

TRACKS_KEPT = 8
_SAVE_EVERY_S = 0.25


class Checkpoints:
    """Announces an episode only once it, and the policy that learned from it, are on disk."""

    def __init__(
        self,
        folder: RunFolder,
        learner: Learner,
        progress: Progress,
        announce: Callable[[list[EpisodeRecord]], None],
    ) -> None:
        self._folder = folder
        self._job = folder.job()
        self._learner = learner
        self._progress = progress
        self._announce = announce
        self._early_until = progress.episodes + TRACKS_KEPT
        self._unsaved: list[EpisodeRecord] = []
        self._tracks: dict[int, Track] = {}
        self._latest: deque[EpisodeResult] = deque(maxlen=TRACKS_KEPT)
        folder.claim()
        self.save()

    def on_episode(self, result: EpisodeResult) -> None:
        """Take a finished episode. A simulation's come too fast to save each one alone."""
        self._progress = result.progress
        self._unsaved.append(EpisodeRecord.of(result))
        self._latest.append(result)
        if result.progress.episodes <= self._early_until:
            self._tracks[result.progress.episodes] = track_of(result)
        if self._job == "robot" or time.monotonic() - self._saved_at >= _SAVE_EVERY_S:
            self.save()

    def save(self) -> None:
        """Write the policy and the journal, then announce the new episodes."""
        save_policy(self._folder.policy, self._learner, self._progress, self._job)
        records = self._unsaved
        tracks = self._tracks | {r.progress.episodes: track_of(r) for r in self._latest}
        entries = [record._asdict() for record in records]
        for entry in entries:
            if entry["episode"] in tracks:
                entry["track"] = tracks[entry["episode"]]
        append_lines(self._folder.journal, "".join(json.dumps(entry) + "\n" for entry in entries))
        self._unsaved, self._tracks = [], {}
        self._latest.clear()
        self._saved_at = time.monotonic()
        self._announce(records)

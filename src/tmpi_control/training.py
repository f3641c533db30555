"""Training from Python, in memory."""

from __future__ import annotations

import os
from dataclasses import dataclass

from tmpi_control.learning.learner import Learner
from tmpi_control.learning.loop import LearningLoop, Progress
from tmpi_control.learning.own_setting import parse_for
from tmpi_control.learning.policy import Policy
from tmpi_control.learning.registry import learner_class, make_learner, register
from tmpi_control.runs.policy_file import read_policy, save_policy
from tmpi_control.runs.prepare import prepare, start_learner
from tmpi_control.runs.records import EpisodeRecord
from tmpi_control.settings import SETTINGS
from tmpi_control.sim.drive import drive
from tmpi_control.sim.robot import SimulatedRobot


@dataclass(frozen=True)
class Training:
    """A learner after its episodes."""

    learner: Learner
    episodes: list[EpisodeRecord]
    progress: Progress

    @property
    def policy(self) -> Policy:
        """The greedy policy."""
        return self.learner.policy()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a policy file."""
        save_policy(path, self.learner, self.progress)


def train(algorithm: str | type[Learner] | None = None, **settings: object) -> Training:
    """Learn in memory, with any settings of `tmpi learn` and of the learner's own."""
    if algorithm:
        settings["algorithm"] = algorithm if isinstance(algorithm, str) else register(algorithm)
    resolved = prepare("learn", {name: v for name, v in settings.items() if name in SETTINGS})
    others = {name: value for name, value in settings.items() if name not in SETTINGS}
    own = parse_for(learner_class(resolved.algorithm), others)
    learner, progress = start_learner(resolved)
    if own:
        learner = make_learner(resolved, **own)
        if start := resolved.resume or resolved.policy:
            read_policy(start).teach(learner)
    episodes: list[EpisodeRecord] = []
    loop = LearningLoop(
        learner, lambda result: episodes.append(EpisodeRecord.of(result)), progress=progress
    )
    drive(loop, SimulatedRobot(resolved))
    return Training(learner, episodes, loop.progress)

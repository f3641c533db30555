"""policy.npz: a policy, and all that is needed to go on learning. See docs/formats.md."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tmpi_control.errors import InputError
from tmpi_control.learning.learner import Arrays, Learner
from tmpi_control.learning.loop import Progress
from tmpi_control.learning.planned_policy import PlannedPolicy
from tmpi_control.learning.policy import Policy, TablePolicy
from tmpi_control.paths.lesson import Lesson
from tmpi_control.runs import format1
from tmpi_control.runs.npz import read_npz, write_npz
from tmpi_control.settings import SETTINGS, Job, Settings
from tmpi_control.settings.earlier import with_earlier_values
from tmpi_control.settings.resolve import check_task
from tmpi_control.settings.values import parse_values
from tmpi_control.vehicle.estimate import Estimate

POLICY_FILE = "policy.npz"
FORMAT_VERSION = 2
_CONTENT_ERRORS = (AttributeError, LookupError, MemoryError, RecursionError, TypeError, ValueError)
_KINDS: dict[str, type[Policy]] = {"table": TablePolicy, "planned": PlannedPolicy}


@dataclass(frozen=True)
class StoredPolicy:
    """The content of a policy file."""

    path: Path
    job: Job
    policy: Policy
    progress: Progress
    knowledge: Arrays
    lessons: list[Lesson]

    def is_of(self, *, sim: bool, job: Job | None = None) -> bool:
        """Tell whether it was learned on the same side of simulation and reality, and in a job."""
        return self.policy.settings.sim == sim and job in (None, self.job)

    def teach(self, learner: Learner) -> None:
        """Give a new learner this knowledge, if it was gained under settings that match."""
        differences = [
            f"{name} {getattr(self.policy.settings, name)}, not {getattr(learner.settings, name)}"
            for name in ("algorithm", *learner.fixed_settings)
            if getattr(self.policy.settings, name) != getattr(learner.settings, name)
        ]
        if differences:
            raise InputError(
                f"policy {self.path} was learned with {'; '.join(differences)}. "
                "Give the values that it was learned with, or learn afresh"
            )
        self.hand_to(learner)

    def hand_to(self, learner: Learner) -> None:
        """Give a learner this policy and knowledge."""
        with _reading(self.path):
            learner.take_over(self.policy, self.knowledge)


def save_policy(
    path: str | os.PathLike[str],
    learner: Learner,
    progress: Progress = Progress(),  # noqa: B008
    job: Job = "learn",
    lessons: Sequence[Lesson] = (),
) -> None:
    """Write a learner's policy and knowledge, atomically."""
    policy = learner.policy()
    kind = next((name for name, cls in _KINDS.items() if isinstance(policy, cls)), None)
    if kind is None:
        raise InputError(f"a {type(policy).__name__} cannot be saved: return a TablePolicy")
    about = {
        "version": FORMAT_VERSION,
        "kind": kind,
        "job": job,
        "progress": progress._asdict(),
        "settings": {n: v for n, v in vars(policy.settings).items() if SETTINGS[n].form != "path"},
    }
    if isinstance(policy, PlannedPolicy):
        about["estimate"] = policy.estimate.as_json()
    arrays = {
        "about": np.array(json.dumps(about)),
        **{f"policy.{name}": table for name, table in policy.tables().items()},
        **{f"learner.{name}": table for name, table in learner.knowledge().items()},
    }
    for number, lesson in enumerate(lessons):
        arrays |= {f"route.{number}.{name}": part for name, part in lesson.as_arrays().items()}
    write_npz(Path(path), arrays)


def read_policy(path: str | os.PathLike[str]) -> StoredPolicy:
    """Read a policy file, or the one in a run folder; raise InputError with the cause."""
    file = Path(path, POLICY_FILE) if Path(path).is_dir() else Path(path)
    content = read_npz(file, "policy")
    with _reading(file):
        about = json.loads(str(content["about"]))
        if about["version"] not in range(1, FORMAT_VERSION + 1):
            raise ValueError(
                f"it has format version {about['version']}, and this release reads up to "
                f"{FORMAT_VERSION}; upgrade tmpi_control"
            )
        tables, knowledge = (_arrays(content, prefix) for prefix in ("policy.", "learner."))
        count = sum(name.startswith("route.") and name.endswith(".facts") for name in content)
        lessons = [Lesson.from_arrays(_arrays(content, f"route.{n}.")) for n in range(count)]
        settings = Settings(**with_earlier_values(parse_values(about["settings"])))
        check_task(settings)
        parts: dict[str, Any] = dict(tables)
        if "response" in parts:
            parts["estimate"] = format1.estimate_of(parts.pop("response"))
        elif "estimate" in about:
            parts["estimate"] = Estimate.from_json(about["estimate"])
        policy = _KINDS[about["kind"]](settings, **parts)
        progress = Progress(**{name: int(count) for name, count in about["progress"].items()})
        return StoredPolicy(file, about["job"], policy, progress, knowledge, lessons)


def load_policy(path: str | os.PathLike[str]) -> Policy:
    """Return the greedy policy in a policy file or a run folder."""
    return read_policy(path).policy


def _arrays(content: Arrays, prefix: str) -> Arrays:
    arrays = {
        name.removeprefix(prefix): content[name] for name in content if name.startswith(prefix)
    }
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise ValueError(f"'{name}' has numbers that are not finite")
    return arrays


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, *_CONTENT_ERRORS) as error:
        raise InputError(f"policy {file} cannot be used: {error}") from error

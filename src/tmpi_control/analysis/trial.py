"""One trial of the study: one learner, from no knowledge, on one task and seed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tmpi_control.analysis.evaluation import Evaluation, evaluate, is_reliable
from tmpi_control.learning.loop import EpisodeResult
from tmpi_control.learning.registry import make_learner
from tmpi_control.settings import Settings
from tmpi_control.sim.drive import learn_in_simulation
from tmpi_control.task.episode import OUT_OF_BOUNDS, SUCCESS

_CHECK_EACH_UNTIL = 10
_THEN_CHECK_EVERY = 5


@dataclass(frozen=True)
class Trial:
    """Each episode's steps and end, and how the greedy policy did."""

    steps: NDArray[np.int64]
    succeeded: NDArray[np.bool_]
    departed: NDArray[np.bool_]
    reliable_after: int | None
    """Episodes until the greedy policy first succeeded 99% of the time, if it ever did."""
    final: Evaluation


def run_trial(settings: Settings, own: Mapping[str, object] | None = None) -> Trial:
    """Learn for `settings.episodes`, checking the greedy policy on the way."""
    learner = make_learner(settings, **own or {})
    ends: list[tuple[int, bool, bool]] = []
    reliable_after = None

    def on_episode(result: EpisodeResult) -> None:
        nonlocal reliable_after
        ends.append((result.steps, result.outcome == SUCCESS, result.outcome == OUT_OF_BOUNDS))
        is_due = len(ends) <= _CHECK_EACH_UNTIL or len(ends) % _THEN_CHECK_EVERY == 0
        if reliable_after is None and is_due and is_reliable(learner.policy()):
            reliable_after = len(ends)

    learn_in_simulation(learner, on_episode)
    steps, succeeded, departed = map(np.array, zip(*ends, strict=True))
    final = evaluate(learner.policy(), seed=settings.seed + 1)
    return Trial(steps, succeeded, departed, reliable_after, final)

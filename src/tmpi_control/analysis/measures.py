"""The study's measures over a set of trials. docs/study.md defines each one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from tmpi_control.analysis.trial import Trial
from tmpi_control.geometry import Floats

WINDOW = 25
NEAR_BEST = 1.05
_STILL_DEPARTING_SHARE = 0.1
_LEAST_SUCCESS_SHARE = 0.5
_RESAMPLES = 400


class Estimate(NamedTuple):
    """A mean over trials, and the half width of its 95% confidence interval."""

    mean: float | None
    ci95: float | None

    @classmethod
    def of(cls, values: Iterable[float | None]) -> Estimate:
        """Return the estimate from the values that are not None."""
        known = np.array([value for value in values if value is not None], dtype=float)
        if len(known) < 2:
            return cls(round(float(known[0]), 4) if len(known) else None, None)
        half_width = stdtrit(len(known) - 1, 0.975) * known.std(ddof=1) / sqrt(len(known))
        return cls(round(float(known.mean()), 4), round(float(half_width), 4))

    @property
    def bounds(self) -> tuple[float, float]:
        """The ends of the interval; without one, it has none."""
        if self.mean is None or self.ci95 is None:
            return -inf, inf
        return self.mean - self.ci95, self.mean + self.ci95


class Window(NamedTuple):
    """One point of the learning curves."""

    transitions: Estimate
    steps_to_goal: Estimate
    departures: Estimate


@dataclass(frozen=True)
class Measures:
    """One row of the study's tables, with its curves."""

    best_steps: Estimate
    transitions_to_best: Estimate
    transitions_to_last_departure: Estimate
    trials_still_departing: int
    trials_reliable: int
    transitions_to_reliable: Estimate
    departures_to_reliable: Estimate
    final_success_rate: Estimate
    final_steps: Estimate
    curve: list[Window]


def measure(trials: Sequence[Trial]) -> Measures:
    """Return the measures of trials that differ only in their seed."""
    episodes = len(trials[0].steps)
    curve = [_window(trials, slice(first, first + WINDOW)) for first in range(0, episodes, WINDOW)]
    best_steps, transitions_to_best = _best(trials, curve)
    last_departures = [int(np.flatnonzero(t.departed).max(initial=-1)) + 1 for t in trials]
    reliable = [trial for trial in trials if trial.reliable_after]
    return Measures(
        best_steps=best_steps,
        transitions_to_best=transitions_to_best,
        transitions_to_last_departure=Estimate.of(
            trial.steps[:last].sum() for trial, last in zip(trials, last_departures, strict=True)
        ),
        trials_still_departing=sum(
            last > episodes * (1 - _STILL_DEPARTING_SHARE) for last in last_departures
        ),
        trials_reliable=len(reliable),
        transitions_to_reliable=Estimate.of(t.steps[: t.reliable_after].sum() for t in reliable),
        departures_to_reliable=Estimate.of(t.departed[: t.reliable_after].sum() for t in reliable),
        final_success_rate=Estimate.of(trial.final.success_rate for trial in trials),
        final_steps=Estimate.of(trial.final.mean_steps for trial in trials),
        curve=curve,
    )


def is_surely_sooner(first: Measures, rival: Measures, trials: int) -> bool:
    """Tell whether one's interval of transitions to a reliable policy lies below the other's."""
    lowest = []
    if rival.trials_reliable == 1 < trials:
        lowest.append(rival.transitions_to_reliable.mean or 0.0)
    elif rival.trials_reliable:
        lowest.append(rival.transitions_to_reliable.bounds[0])
    if rival.trials_reliable < trials:  # Those that never got there need more than they drove.
        lowest.append(rival.curve[-1].transitions.bounds[0])
    return first.trials_reliable == trials and first.transitions_to_reliable.bounds[1] < min(lowest)


def _best(trials: Sequence[Trial], curve: Sequence[Window]) -> tuple[Estimate, Estimate]:
    """Return the curve's lowest point, and the transitions until it first comes near that."""
    size = min(WINDOW, len(trials[0].steps))
    whole = len(trials[0].steps) // size * size  # A short last window is too noisy to count.
    steps = np.array([trial.steps[:whole].reshape(-1, size) for trial in trials])
    succeeded = np.array([trial.succeeded[:whole].reshape(-1, size) for trial in trials])
    successes = succeeded.sum(axis=2)
    means = (steps * succeeded).sum(axis=2) / np.maximum(successes, 1)
    transitions = steps.sum(axis=2).cumsum(axis=1)

    def curve_of(chosen: Any) -> Floats:
        # A few lucky starts must not pass for a good policy.
        counts = successes[chosen].mean(axis=0) >= _LEAST_SUCCESS_SHARE * size
        mean = means[chosen].sum(axis=0) / np.maximum((successes[chosen] > 0).sum(axis=0), 1)
        return np.where(counts, mean, inf)

    def to_near_best(chosen: Any) -> float:
        points = curve_of(chosen)
        first = np.argmax(points <= NEAR_BEST * points.min()) if points.min() < inf else -1
        return float(transitions[chosen, first].mean())

    count = len(trials)
    everyone = np.arange(count)
    if curve_of(everyone).min() == inf:
        return Estimate(None, None), Estimate(None, None)
    ci95 = None
    if count > 1:  # Which window is the first varies with the trials, so resample those.
        resamples = np.random.default_rng(0).integers(count, size=(_RESAMPLES, count))
        error = np.std([to_near_best(chosen) for chosen in resamples]) * sqrt(count / (count - 1))
        ci95 = round(float(stdtrit(count - 1, 0.975) * error), 4)
    best = curve[int(curve_of(everyone).argmin())]
    return best.steps_to_goal, Estimate(round(to_near_best(everyone), 4), ci95)


def _window(trials: Sequence[Trial], episodes: slice) -> Window:
    successes = [trial.steps[episodes][trial.succeeded[episodes]] for trial in trials]
    return Window(
        transitions=Estimate.of(trial.steps[: episodes.stop].sum() for trial in trials),
        steps_to_goal=Estimate.of(steps.mean() if len(steps) else None for steps in successes),
        departures=Estimate.of(trial.departed[episodes].sum() for trial in trials),
    )

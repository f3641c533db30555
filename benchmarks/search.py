"""The search for values that the paper leaves out, on seeds that no reported figure uses."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from benchmarks.common import FRESH_SEED
from tmpi_control import evaluate, train
from tmpi_control.analysis.measures import Measures, measure
from tmpi_control.analysis.study_paper import PAPER
from tmpi_control.analysis.trial import Trial
from tmpi_control.task.episode import OUT_OF_BOUNDS, SUCCESS

TASKS = ("distance", "tracking")
LADDERS = {
    "epsilon": (0, 0.02, 0.1, 0.3, 0.5, 1),
    "epsilon_hold": (0, 30, 60, 80, 110, 150),
    "epsilon_decay": (0.6, 0.8, 0.88, 0.92, 0.95, 0.97, 0.99),
    "step_size": (0.1, 0.3, 0.5, 0.7, 0.85, 1),
    "speed": (0.36, 0.4, 0.44, 0.48, 0.52),
    "max_turn_rate": (4.5, 5.236, 5.6, 6, 6.5, 7),
    "offset_exponent": (0.5, 1, 1.5, 2),
    "heading_cost": (0.001, 0.003, 0.005, 0.008, 0.015),
    "departure_cost": (10, 20, 40, 100),
}
Values = dict[str, float]


class Excess(NamedTuple):
    """How far a learner is above the paper's TMPI on a task. Each target's margin counts 1."""

    steps: float
    last_departure: float
    failures: float

    @classmethod
    def of(cls, measures: Measures, task: str) -> "Excess":
        """Return the excess in units of 10% of the steps, 25% of the transitions, and 1%."""
        paper = PAPER["tmpi", task]
        last_departure = measures.transitions_to_last_departure.mean
        return cls(
            ((measures.best_steps.mean or np.inf) / paper.best_steps - 1) / 0.1,
            (last_departure / paper.transitions_to_last_departure - 1) / 0.25,
            (1 - measures.final_success_rate.mean) / 0.01,
        )


def options(description: str, trials: int) -> ArgumentParser:
    """Return a parser of the options that both searches take."""
    parser = ArgumentParser(description=description)
    parser.add_argument("--trials", type=int, default=trials, help="seeds for each candidate")
    parser.add_argument("--workers", type=int, default=-1)
    return parser


def _trial(**settings: object) -> Trial:
    """Run the study's trial without its checks on the way, which take most of its time."""
    training = train(**settings)
    steps = np.array([episode.steps for episode in training.episodes])
    outcomes = np.array([episode.outcome for episode in training.episodes])
    final = evaluate(training.policy, seed=settings["seed"] + 1)
    return Trial(steps, outcomes == SUCCESS, outcomes == OUT_OF_BOUNDS, None, final)


def measured(seeds: range, workers: int, **settings: object) -> dict[str, Measures]:
    """Return the study's measures on each task."""
    return {
        task: measure(
            Parallel(workers)(delayed(_trial)(task=task, seed=s, **settings) for s in seeds)
        )
        for task in TASKS
    }


def summary(measures: Measures) -> str:
    """Return the three figures that have a target."""
    steps, last = measures.best_steps, measures.transitions_to_last_departure
    return (
        f"{steps.mean or np.inf:.1f} ± {steps.ci95 or 0:.1f} steps, "
        f"last departure {last.mean:,.0f} ± {last.ci95 or 0:,.0f}, "
        f"{measures.final_success_rate.mean:.2%}"
    )


def mean_excess(excesses: list[Excess]) -> float:
    """Score a learner that is to do as well as it can."""
    return fmean(map(sum, excesses))


def _neighbours(values: Values) -> Iterator[Values]:
    for name, value in values.items():
        lower = [rung for rung in LADDERS[name] if rung < value]
        higher = [rung for rung in LADDERS[name] if rung > value]
        yield from (values | {name: rung} for rung in (*lower[-1:], *higher[:1]))


def descend(
    start: Values,
    score_of: Callable[[list[Excess]], float],
    given: Namespace,
    good_enough: float = -np.inf,
    least_gain: float = 0,
    **fixed: object,
) -> Values:
    """Move one value at a time to the best neighbouring rung, printing all that is tried."""
    seeds = range(min(given.trials, FRESH_SEED))

    @cache
    def score(**values: float) -> float:
        by_task = measured(seeds, given.workers, **fixed, **values)
        result = score_of([Excess.of(measures, task) for task, measures in by_task.items()])
        print(f"{result:6.2f}", values, *map(summary, by_task.values()), sep=" | ", flush=True)
        return result

    best = start
    while score(**best) > good_enough:
        rival = min(_neighbours(best), key=lambda values: score(**values))
        if score(**rival) >= score(**best) - least_gain:
            break
        best = rival
    return best

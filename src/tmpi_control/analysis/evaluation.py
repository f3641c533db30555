"""Judging a greedy policy in the simulator, on fixed starts."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from math import pi, tau
from statistics import fmean
from typing import Any

from tmpi_control.geometry import Line
from tmpi_control.learning.learner import Greedy
from tmpi_control.learning.loop import EpisodeResult, FixedCourse, LearningLoop
from tmpi_control.learning.planned_policy import PlannedPolicy
from tmpi_control.learning.policy import Policy
from tmpi_control.settings import Settings
from tmpi_control.settings.resolve import check_task
from tmpi_control.settings.values import parse_values
from tmpi_control.sim.drive import drive
from tmpi_control.sim.robot import SimulatedRobot
from tmpi_control.sim.traits import simulated_model, with_traits
from tmpi_control.task.episode import OUT_OF_BOUNDS, SUCCESS, TIMEOUT, random_stream
from tmpi_control.vehicle.model import VehicleModel

STARTS = 200
RELIABLE = 0.99


@dataclass(frozen=True)
class Evaluation:
    """How a policy did; `mean_steps` is over the successes, and None without any."""

    episodes: int
    success_rate: float
    mean_steps: float | None
    out_of_bounds: int
    timeouts: int


def evaluation_starts(settings: Settings, count: int) -> list[tuple[float, float]]:
    """Return starts on alternating sides of the line, with headings spread evenly."""
    return [
        ((-1) ** k * settings.start_offset, -pi + tau * (k + 0.5) / count) for k in range(count)
    ]


def robot_for(policy: Policy, settings: Settings, changed: Collection[str] = ()) -> VehicleModel:
    """Return the model learned of a real robot, with the `changed` settings; or the simulator's."""
    if policy.settings.sim or not isinstance(policy, PlannedPolicy):
        return simulated_model(settings)
    return with_traits(policy.model, settings, changed)


def _episodes(
    policy: Policy, changes: Mapping[str, Any], count: int, seed: int
) -> Iterator[EpisodeResult]:
    settings = replace(policy.settings, **changes)
    check_task(settings)
    model = robot_for(policy, settings, changes)
    noise = random_stream(seed, "evaluation")
    for start in evaluation_starts(settings, count):
        robot = SimulatedRobot(settings, noise, model=model)
        results: list[EpisodeResult] = []
        course = FixedCourse(Line.seen_from(robot.pose, *start))
        drive(
            LearningLoop(Greedy(settings, policy), results.append, episodes=1, course=course), robot
        )
        yield results[0]


def evaluate(
    policy: Policy, *, episodes: int = STARTS, seed: int = 0, **changes: object
) -> Evaluation:
    """Drive a policy from rest at each start, on its own task and robot but for `changes`."""
    ends = [(r.outcome, r.steps) for r in _episodes(policy, parse_values(changes), episodes, seed)]
    outcomes = [outcome for outcome, _ in ends]
    steps = [steps for outcome, steps in ends if outcome == SUCCESS]
    return Evaluation(
        episodes=episodes,
        success_rate=len(steps) / episodes,
        mean_steps=fmean(steps) if steps else None,
        out_of_bounds=outcomes.count(OUT_OF_BOUNDS),
        timeouts=outcomes.count(TIMEOUT),
    )


def is_reliable(policy: Policy) -> bool:
    """Tell whether `evaluate` would find 99% success, and stop as soon as it cannot."""
    failures = 0
    for result in _episodes(policy, {}, STARTS, seed=0):
        failures += result.outcome != SUCCESS
        if (STARTS - failures) / STARTS < RELIABLE:
            return False
    return True


def describe_evaluation(evaluation: Evaluation) -> str:
    """Return an evaluation as the end of a sentence about the policy."""
    steps = f", in {evaluation.mean_steps:.1f} steps on average" if evaluation.mean_steps else ""
    return f"succeeds from {evaluation.success_rate:.1%} of {evaluation.episodes:,} starts{steps}"

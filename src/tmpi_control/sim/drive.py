"""Driving the simulated robot with a loop, in one process."""

from __future__ import annotations

from collections.abc import Callable

from tmpi_control.learning.learner import Learner
from tmpi_control.learning.loop import EpisodeResult, LearningLoop
from tmpi_control.sim.robot import SimulatedRobot


def drive(loop: LearningLoop, robot: SimulatedRobot) -> None:
    """Run the loop to its end, in lockstep with the robot."""
    while not loop.done:
        robot.step(loop.step(robot.time, robot.pose))


def learn_in_simulation(learner: Learner, on_episode: Callable[[EpisodeResult], None]) -> None:
    """Let a learner drive as many episodes as its settings say."""
    drive(LearningLoop(learner, on_episode), SimulatedRobot(learner.settings))

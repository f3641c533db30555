"""Steps a second of SARSA(lambda) on one core, beside MushroomRL's where that is installed."""

import json
import os
import sys
import time
from importlib.util import find_spec

import numpy as np

from benchmarks.common import measure, print_table, scratch_folder
from support.processes import TMPI
from tmpi_control import train
from tmpi_control.geometry import Command, Line
from tmpi_control.settings import resolve
from tmpi_control.sim.robot import SimulatedRobot
from tmpi_control.task.episode import Episode, Task, random_stream
from tmpi_control.task.grid import Grid, turn_rates


def mushroom(episodes: int) -> float:
    """Return MushroomRL's steps a second on our task code, not counting its import."""
    from mushroom_rl.algorithms.value import SARSALambda
    from mushroom_rl.core import Core, Environment, MDPInfo
    from mushroom_rl.policy import EpsGreedy
    from mushroom_rl.utils.parameters import Parameter
    from mushroom_rl.utils.spaces import Discrete

    settings = resolve()
    task, grid, robot = Task(settings), Grid(settings), SimulatedRobot(settings)
    starts, commands = random_stream(0), [Command(settings.speed, u) for u in turn_rates(settings)]

    class Steering(Environment):
        steps = 0

        def reset(self, state: object = None) -> np.ndarray:
            start = task.draw_start(starts)
            self.line, self.episode = Line.seen_from(robot.pose, *start), Episode(task)
            return np.array([grid.cell(*start)])

        def step(self, action: np.ndarray) -> tuple:
            self.steps += 1
            robot.step(commands[action[0]])
            errors = self.line.errors(robot.pose)
            cost = self.episode.advance(*errors)
            return np.array([grid.cell(*errors)]), -cost, self.episode.outcome is not None, {}

    environment = Steering(MDPInfo(Discrete(grid.size), Discrete(3), 0.9, settings.max_steps))
    agent = SARSALambda(environment.info, EpsGreedy(Parameter(0.05)), Parameter(0.8), 0.6)
    started = time.perf_counter()
    Core(agent, environment).learn(n_episodes=episodes, n_steps_per_fit=1, quiet=True)
    return environment.steps / (time.perf_counter() - started)


def row(episodes: int) -> list[str]:
    """Return the rates for a run of this length."""
    started = time.perf_counter()
    ours = train("sarsa_lambda", episodes=episodes).progress.total_steps / (
        time.perf_counter() - started
    )
    with scratch_folder():
        cost = measure(
            *TMPI,
            "learn",
            "--no-ros",
            "--algorithm=sarsa_lambda",
            f"--episodes={episodes}",
            "--out=run",
        )
        with open("run/journal.jsonl") as journal:
            command = sum(json.loads(line)["steps"] for line in journal) / cost.seconds
    peer = mushroom(episodes) if find_spec("mushroom_rl") else None
    rates = (
        f"{rate:,.0f}" + (f" ({rate / peer:.1f}x)" if peer else "") for rate in (ours, command)
    )
    return [f"{episodes:,}", f"{peer:,.0f}" if peer else "not installed", *rates]


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    train("sarsa_lambda", episodes=1)
    if find_spec("mushroom_rl"):
        seconds = measure(sys.executable, "-c", "import mushroom_rl.algorithms.value").seconds
        print(f"MushroomRL's start-up, which its rate leaves out: {seconds:.1f} s\n")
    print_table(
        ["episodes", "MushroomRL", "`train`", "whole `tmpi learn --no-ros`"],
        map(row, (500, 5000, 50_000)),
    )

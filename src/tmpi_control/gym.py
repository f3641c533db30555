"""The task as a Gymnasium environment. Importing this module registers it."""

from __future__ import annotations

from math import pi
from random import Random
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from tmpi_control.geometry import Command, Line
from tmpi_control.settings import resolve
from tmpi_control.sim.robot import SimulatedRobot
from tmpi_control.task.episode import OUT_OF_BOUNDS, Episode, Task
from tmpi_control.task.grid import ACTIONS, Grid, turn_rates

State = NDArray[np.float32]


class SteeringEnv(gymnasium.Env[State, np.int64]):
    """Observes (delta, alpha), turns right, straight or left, and is rewarded minus the cost."""

    def __init__(self, render_mode: None = None, **settings: object) -> None:
        """Take any of the task and simulator settings of `tmpi learn`."""
        self._settings = resolve("learn", **settings)
        self._task, self._grid = Task(self._settings), Grid(self._settings)
        self._limits = np.array([2 * self._settings.max_offset, pi], dtype=np.float32)
        self.observation_space = gymnasium.spaces.Box(-self._limits, self._limits)
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[State, dict[str, Any]]:
        """Start an episode from rest."""
        super().reset(seed=seed)
        random = Random(int(self.np_random.integers(2**63)))
        self._robot = SimulatedRobot(self._settings, random)
        self._line = Line.seen_from(self._robot.pose, *self._task.draw_start(random))
        self._episode = Episode(self._task)
        return self._observe(*self._line.errors(self._robot.pose))

    def step(self, action: np.int64) -> tuple[State, float, bool, bool, dict[str, Any]]:
        """Drive one step. Only a departure terminates; success and timeout truncate."""
        self._robot.step(Command(self._settings.speed, turn_rates(self._settings)[action]))
        delta, alpha = self._line.errors(self._robot.pose)
        cost = self._episode.advance(delta, alpha)
        state, info = self._observe(delta, alpha)
        departed = self._episode.outcome == OUT_OF_BOUNDS
        return state, -cost, departed, self._episode.outcome is not None and not departed, info

    def _observe(self, delta: float, alpha: float) -> tuple[State, dict[str, Any]]:
        state = np.clip(np.array([delta, alpha], dtype=np.float32), -self._limits, self._limits)
        return state, {"cell": self._grid.cell(delta, alpha), "outcome": self._episode.outcome}


gymnasium.register("TmpiSteering-v0", entry_point="tmpi_control.gym:SteeringEnv")

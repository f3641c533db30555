"""A planner on a fitted model of the robot. Of the paper's TMPI it keeps only the outer loop.

It is given the unicycle's kinematics, and with three actions it minimises the steps to the goal,
which is what a study reports. The tabular learners have neither advantage.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from tmpi_control.learning.experience import Observation, Trajectory
from tmpi_control.learning.learner import Arrays, Learner
from tmpi_control.learning.planned_policy import PlannedPolicy
from tmpi_control.learning.planner import plan
from tmpi_control.learning.policy import Pilot, Policy, TablePolicy
from tmpi_control.settings import Settings
from tmpi_control.task.episode import random_stream
from tmpi_control.task.grid import Grid
from tmpi_control.vehicle.car import VEHICLES
from tmpi_control.vehicle.drives import Drive, arrays_to_drives, drives_to_arrays
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.estimator import Estimator

_WITNESSED_BY_EPISODES = 2
"""One odd episode was overridden. Two that agree with each other mean a changed robot."""
_WITNESSED_BY_PIECES = 5
"""On a path a change must last for 10 s, which is longer than a push or a stall."""
_FIRST_TURN_S = 0.9
_PROBE_HOLD_S = (0.2, 0.7)


class TmpiPooled(Learner):
    """Probes until it has a model of the robot, and from then on steers by a plan on that model."""

    def __init__(self, settings: Settings, *, while_following: bool = False) -> None:
        super().__init__(settings)
        self.estimator = Estimator(
            _WITNESSED_BY_PIECES if while_following else _WITNESSED_BY_EPISODES,
            VEHICLES[settings.vehicle],
            retunes=while_following,
        )
        self._random = random_stream(settings.seed, "probe")
        self._probe = self._probing_turns()
        # Straight ahead, for want of knowledge.
        self._policy: Policy = TablePolicy(settings, *np.zeros((2, Grid(settings).size)))
        self._pilot: Pilot = lambda _: next(self._probe)

    def _probing_turns(self) -> Iterator[float]:
        """Yield turns to either side. The first is long and hard, to stay in bounds a while."""
        settings, random = self.settings, self._random
        levels = (1.0, 1.0, 0.5, 0.0) if settings.steering == "continuous" else (1.0, 1.0, 0.0)
        turn, hold = settings.max_turn_rate * random.choice((-1, 1)), _FIRST_TURN_S
        level = 1.0
        while True:
            yield from repeat(turn * level, max(1, round(hold / settings.step)))
            turn, level, hold = -turn, random.choice(levels), random.uniform(*_PROBE_HOLD_S)

    def act(self, observation: Observation) -> float:
        """Return the plan's turn rate, or a probing one while there is no plan."""
        return self._pilot(observation)

    def learn(self, trajectory: Trajectory) -> None:
        """Add the episode to the pool, and plan again if that gave a new model."""
        states, speed = trajectory.observations, self.settings.speed
        sent = [
            (s.time, speed, u) for s, u in zip(states[:-1], trajectory.turn_rates, strict=False)
        ]
        poses = np.array([(state.time, *state.pose) for state in states])
        self.learn_also(Drive(poses, np.array([*trajectory.lead_in, *sent])))

    def learn_also(self, drive: Drive) -> None:
        """Add driving to the pool."""
        self.estimator.add(drive)
        self._improve()

    def learn_afresh(self, drives: Sequence[Drive], estimate: Estimate | None = None) -> None:
        """Replace the pool by driving that was no episode, with its estimate if that is known."""
        self.estimator.start_from(drives, estimate)
        self._improve()

    def _improve(self) -> None:
        estimate, policy = self.estimator.estimate, self._policy
        self.trouble = self.estimator.trouble
        if estimate is None:
            return
        if not (isinstance(policy, PlannedPolicy) and policy.estimate is estimate):
            policy = plan(estimate, self.settings)
            self._policy, self._pilot = policy, policy.pilot()
        if estimate.model.turn.gain < 0 and not self.trouble:
            self.trouble = "the robot turns the wrong way; steering allows for it"

    def policy(self) -> Policy:
        """Return the latest plan."""
        return self._policy

    def knowledge(self) -> Arrays:
        """Return the pooled driving."""
        return drives_to_arrays(self.estimator.drives)

    def take_over(self, policy: Policy, knowledge: Arrays) -> None:
        """Take up stored driving with its model, and plan for the present settings."""
        estimate = policy.estimate if isinstance(policy, PlannedPolicy) else None
        # A model that was stored without its evidence is fitted again.
        self.learn_afresh(
            arrays_to_drives(knowledge), estimate if estimate and estimate.steps else None
        )
        if estimate and not self.estimator.estimate:
            self.learn_afresh(self.estimator.drives, estimate)

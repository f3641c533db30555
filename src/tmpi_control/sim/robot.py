"""A simulated robot: commands in, odometry out. It knows nothing of lines or episodes."""

from __future__ import annotations

from math import sqrt
from random import Random

from tmpi_control.geometry import Command, Pose, along_arc, wrap
from tmpi_control.settings import Settings
from tmpi_control.sim.traits import simulated_model
from tmpi_control.task.episode import random_stream
from tmpi_control.vehicle.drivetrain import Drivetrain
from tmpi_control.vehicle.model import VehicleModel

_FIRST_STAMP_NS = 10**9  # In ROS a stamp of zero means that there is none.


class SimulatedRobot:
    """A unicycle whose distance and turn in each step are scaled by independent noise."""

    def __init__(
        self,
        settings: Settings,
        random: Random | None = None,
        period: float = 0,
        model: VehicleModel | None = None,
    ) -> None:
        """Start at rest. By default the settings give a step's `period`, and the `model`."""
        model = model or simulated_model(settings)
        self._noise = noise = model.noise
        # The half widths of uniform noise with these standard deviations.
        self._speed_noise = sqrt(3) * noise.speed_spread
        self._turn_noise = sqrt(3) * noise.turn_spread
        self._random = random or random_stream(settings.seed, "robot")
        self._period_ns = round((period or settings.step) * 1e9)
        self._has_pose_noise = bool(noise.position or noise.yaw)
        self.stamp_ns = _FIRST_STAMP_NS
        self.time = self.stamp_ns / 1e9
        self._drivetrain = Drivetrain(model, self.time)
        self._obeys_at_once = model.obeys_at_once
        self.true_pose = self.pose = Pose(settings.sim_x, settings.sim_y, settings.sim_yaw)
        self._distance = self._turn = 0.0

    @property
    def velocity(self) -> Command:
        """The mean speed and turn rate of the last step."""
        period = self._period_ns / 1e9
        return Command(self._distance / period, self._turn / period)

    def step(self, command: Command) -> None:
        """Drive for one step, and update `time` and the reported `pose`."""
        before = self.time
        self.stamp_ns += self._period_ns
        self.time = self.stamp_ns / 1e9
        if self._obeys_at_once:  # The paper's robot takes millions of steps.
            speed, turn_rate = self._drivetrain.model.settled(*command)
            span = self.time - before
            distance, turn, sideways = speed * span, turn_rate * span, 0.0
        else:
            self._drivetrain.command(before, *command)
            distance, turn, sideways = self._drivetrain.advance(self.time)
        uniform = self._random.random
        self._distance = distance * (1 + self._speed_noise * (2 * uniform() - 1))
        self._turn = turn * (1 + self._turn_noise * (2 * uniform() - 1))
        self.true_pose = pose = along_arc(self.true_pose, self._distance, self._turn, sideways)
        self.pose = self._blurred(pose) if self._has_pose_noise else pose

    def _blurred(self, pose: Pose) -> Pose:
        gauss, position_noise = self._random.gauss, self._noise.position
        return Pose(
            gauss(pose.x, position_noise),
            gauss(pose.y, position_noise),
            wrap(gauss(pose.yaw, self._noise.yaw)),
        )

"""What to make of a robot that does not obey: a rest, or a stop until the user has looked."""

from __future__ import annotations

from collections.abc import Reversible
from math import inf
from typing import NamedTuple

from tmpi_control.geometry import Command, Pose
from tmpi_control.safety.obedience import DOES_NOT_TURN, Obedience
from tmpi_control.safety.spot_turns import SpotTurns
from tmpi_control.settings import Settings
from tmpi_control.vehicle.drives import SentCommand
from tmpi_control.vehicle.parts import Noise

_MOST_REFUSALS = 5
_FORGIVEN_AFTER_S = 10.0
_MAY_BE_A_CAR = "if it is a car, set vehicle:=car"


class Refusal(NamedTuple):
    """Why the robot must rest, and whether until it is started again."""

    reason: str
    is_final: bool


class Refusals:
    """Counts how often in a row a robot has not obeyed."""

    def __init__(self, settings: Settings) -> None:
        self._obedience = Obedience(settings.max_delay, is_car=settings.vehicle == "car")
        self._spot_turns = SpotTurns(settings.max_delay, settings.max_turn_rate)
        self._count, self._last = 0, -inf
        self.forget_motion = self._obedience.forget

    def of_a_step(
        self, time: float, pose: Pose, commands: Reversible[SentCommand], noise: Noise
    ) -> Refusal | None:
        """Take the pose at a step, and the commands that led to it."""
        if not (how := self._obedience.check(time, pose, commands, noise)):
            return None
        is_recent = time - self._last < _FORGIVEN_AFTER_S
        self._count, self._last = (self._count * is_recent + 1) % _MOST_REFUSALS, time
        may_be_a_car = how == DOES_NOT_TURN and not self._spot_turns.has_turned
        hint = f" Or, {_MAY_BE_A_CAR}" * may_be_a_car
        return Refusal(f"{how}: is it stuck, switched off, or overridden?{hint}", not self._count)

    def of_a_spot_turn(
        self, time: float, pose: Pose, held: Command, noise: Noise
    ) -> Refusal | None:
        """Take any pose, and the command in force. This is for a robot that is known to drive."""
        if self._spot_turns.fails(time, pose, held, noise):
            return Refusal(
                f"the robot drives, but does not turn on the spot; {_MAY_BE_A_CAR}", True
            )
        return None

"""The half minute of starts, stops and turns with which a robot shows its traits."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from tmpi_control.geometry import STOP, Command, Pose
from tmpi_control.learning.loop import LearningLoop
from tmpi_control.safety.arena import Arena
from tmpi_control.settings import Settings
from tmpi_control.vehicle.drives import Drive, DriveCutter


class Move(NamedTuple):
    """A command, in shares of the ceilings, and how long it is held."""

    seconds: float
    speed: float = 0.0
    turn: float = 0.0


def _sweep(seconds: float, speed: float, turn: float, *, driving: float = 0.0) -> list[Move]:
    """Return a rise from zero that is slowest at first, where a deadband would end."""
    count = round(seconds / 0.2)
    shares = [(number / count) ** 1.5 for number in range(1, count + 1)]
    return [Move(0.2, driving + speed * share, turn * share) for share in shares]


# Only steps of mixed size tell a ramp from a lag. Straights are short, and turns lie between them.
MOVES = (
    *(Move(1.0, 0.5), Move(0.8), Move(1.2, 1.0), Move(1.2)),
    *(Move(1.6, turn=1.0), Move(0.8, turn=0.3), Move(0.8, turn=0.7), Move(0.8)),
    *_sweep(3.0, 1.0, 0.0),
    *(Move(2.2, 1.0, 1.0), Move(1.8, 1.0, -1.0), Move(0.8, 1.0, 0.5), Move(1.4, 1.0, 1.0)),
    Move(1.2),
    *_sweep(2.6, 0.0, -1.0),
    *(Move(0.6, turn=-1.0), Move(1.0), Move(0.6, turn=0.4), Move(0.6)),
    *_sweep(2.0, 0.0, -0.8, driving=0.8),
    *(Move(1.4, 0.4, -1.0), Move(0.8, 0.4, 0.5), Move(0.6, 0.7, -0.25), Move(1.6, 1.0, -0.7)),
    *(Move(0.8, 0.3, -0.7), Move(1.2, 1.0, -1.0), Move(0.8, 1.0), Move(1.6)),
)


def _steer(seconds: float, speed: float, steering: float) -> Move:
    """Return a car's move, given its curvature as a share of that at full speed and turn rate."""
    return Move(seconds, speed, speed * steering)


# Nobody knows where a car's steering ends, so its levels halve. Slow moves ask for the most.
CAR_MOVES = (
    *(_steer(1.6, 1.0, 0.0), Move(1.4), _steer(1.4, 0.5, 0.12), _steer(1.6, 1.0, -0.12)),
    *(_steer(1.8, 1.0, 0.25), _steer(2.0, 0.5, -0.5), _steer(2.4, 0.5, -2.0), Move(1.4)),
    *_sweep(2.4, 1.0, 0.0),
    *(_steer(1.4, 1.0, 0.5), _steer(1.6, 1.0, -0.25), _steer(1.0, 1.0, 0.06), Move(1.2)),
    *(_steer(2.4, 0.5, 2.0), _steer(1.2, 0.7, -1.0), _steer(1.2, 1.0, -0.06), Move(1.6)),
)
_LONGEST_S = {"differential": 60.0, "car": 75.0}


class ExerciseFirst:
    """Drives the moves inside the arena, and then, once they are learned from, the episodes."""

    def __init__(
        self,
        settings: Settings,
        episodes: LearningLoop,
        arena: Arena,
        learn: Callable[[list[Drive]], None],
        defer: Callable[[Callable[[], None]], object],
    ) -> None:
        """`defer` runs `learn`, which may take seconds."""
        self.commands = episodes.commands
        self.is_exercising = True
        self._ceiling = Command(settings.speed, settings.max_turn_rate)
        self._episodes, self._arena, self._learn, self._defer = episodes, arena, learn, defer
        self._drives: list[Drive] = []
        self._cutter = DriveCutter(self.commands, self._drives.append)
        self._moves = [*reversed(CAR_MOVES if settings.vehicle == "car" else MOVES)]
        self._longest = _LONGEST_S[settings.vehicle]
        self._held = self._driven = 0.0
        self._resumes_moves = settings.vehicle == "car"  # It may never have room for a whole one.
        self._time = inf

    @property
    def done(self) -> bool:
        """Whether the last episode is over."""
        return self._episodes.done

    def interrupt(self, reason: str) -> None:
        """Drop the driving that was broken off, with its move: that may lie in a deadband."""
        if self._held and len(self._moves) > 1:
            self._moves.pop()
        self._cutter.discard()
        self._held, self._time = 0.0, inf
        self._episodes.interrupt(reason)

    def step(self, time: float, pose: Pose) -> Command:
        """Take the pose at the next step, and return the command."""
        if not self.is_exercising:
            return self._episodes.step(time, pose)
        command = self._exercise(time, pose) if self._moves else STOP
        self.commands.append((time, *command))
        return command

    def _exercise(self, time: float, pose: Pose) -> Command:
        span, self._time = max(time - self._time, 0.0), time
        self._cutter.add(time, pose)
        self._driven += span
        homewards = self._arena.homewards_from_the_fence(time, pose)
        self._held = self._held * self._resumes_moves if homewards else self._held + span
        if self._held >= self._moves[-1].seconds - 1e-3:
            self._moves.pop()
            self._held = 0.0
        if not self._moves or self._driven > self._longest:
            self._moves.clear()
            self._defer(self._finish)
            return STOP
        _, speed, turn = self._moves[-1]
        return homewards or Command(speed * self._ceiling.speed, turn * self._ceiling.turn_rate)

    def _finish(self) -> None:
        self._learn(self._drives)
        self.is_exercising = False

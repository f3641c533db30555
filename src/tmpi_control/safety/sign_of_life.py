"""After a robot seemed stuck, finding out without driving whether its odometry is alive."""

from __future__ import annotations

from math import inf

from tmpi_control.geometry import Command

_TURN_RATE = 0.4
_SPARE_S = 0.5
_TRIES_PER_GOAL, _MOST_TRIES = 4, 8


class SignOfLife:
    """Turns on the spot a little, now one way and now the other, until the pose shows it."""

    def __init__(self, max_delay: float, max_turn_rate: float) -> None:
        self._patience, self._turn_rate = max_delay + _SPARE_S, min(_TURN_RATE, max_turn_rate)
        self._since, self._tries = inf, 0

    @property
    def ends_the_goal(self) -> bool:
        """Whether the try that has just failed was the last for this goal."""
        return self._tries > 0 and self._tries % _TRIES_PER_GOAL == 0

    @property
    def is_hopeless(self) -> bool:
        """Whether it has been tried often enough for any goal."""
        return self._tries >= _MOST_TRIES

    def command(self, time: float) -> Command | None:
        """Return the turn, or None when this try has failed."""
        self._since = min(self._since, time)
        if time - self._since < self._patience:
            return Command(0.0, self._turn_rate * (-1) ** self._tries)
        self._since, self._tries = inf, self._tries + 1
        return None

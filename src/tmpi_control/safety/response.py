"""Bounds on how a robot answers commands, from nothing but what it has shown in this run."""

from __future__ import annotations

from math import inf, sqrt

import numpy as np

from tmpi_control.geometry import STOP, Command, Floats
from tmpi_control.safety.history import CommandHistory, PoseHistory
from tmpi_control.settings import Settings
from tmpi_control.vehicle.parts import Noise

WEAKEST_BRAKING = 0.25
"""In m/s². Any robot is taken to brake at least this hard."""
_WEAKEST_TURN_BRAKING = 1.0
"""In rad/s², for a robot so narrow that its wheels' braking would give more."""
_SIGMAS = 4.0
"""Noise is taken never to exceed this many standard deviations."""

# Pairs are for driving, in metres, and for turning, in radians.
_STILL = np.array([0.0005, 0.001])
_RATE_WINDOWS_S = np.array([0.1, 0.2, 0.4, 0.8])
"""A rate is measured over the shortest of these in which the motion stands out of the noise."""

_ONSET = np.array([0.01, 0.05])
"""From rest, a robot has answered once it has moved this far."""
_ONSET_GAINS = np.array([[1.5], [0.5]])
"""Between these gains, a start bounds the delay from above and from below."""
_LEAST_DELAY_S = 0.1

_BRAKING_WINDOWS_S = np.array([[0.2], [0.4], [0.8]])
_BRAKING_SHARE = 0.8
"""Of the braking that was seen, this much is relied on."""
_LAG_S = 0.3
"""A robot that is further behind its commands than it can brake in this time is braking fully."""
_MAY_BE_LOADED_AFTER_S = 0.5

_FIT_WINDOW_S = 0.5
_FIT_ERROR, _FIT_ERROR_SHARE = 0.002, 0.3
"""What a linear fit does not explain of a window: in metres or radians, and as a share."""
_PLAUSIBLE_SIGMAS, _LEAST_DOUBT = 3.0, 0.1
"""However long the fit, a gain may be this much off: a lag biases it."""


class _LinearFit:
    """Bayesian regression of a travel on its cause and on one nuisance, whose prior mean is 0."""

    def __init__(self, prior: float, spread: float, nuisance_spread: float) -> None:
        self._information = np.diag([spread**-2, nuisance_spread**-2])
        self._weighted = np.array([prior * spread**-2, 0.0])
        self.gain, self._spread = prior, spread

    def add(self, cause: float, nuisance: float, effect: float, noise: float, share: float) -> None:
        """Take a window, of which `share` is new."""
        error = _FIT_ERROR + noise + _FIT_ERROR_SHARE * max(abs(cause), abs(effect))
        inputs = np.array([cause, nuisance])
        self._information += inputs * inputs[:, None] * (share / error**2)
        self._weighted += inputs * (effect * share / error**2)
        (own, shared), (_, other) = self._information.tolist()
        variance = 1 / (own - shared**2 / other)
        self.gain = variance * float(self._weighted[0] - self._weighted[1] * shared / other)
        self._spread = sqrt(variance)

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest plausible gain."""
        doubt = max(_PLAUSIBLE_SIGMAS * self._spread, _LEAST_DOUBT)
        return self.gain - doubt, self.gain + doubt


class ObservedResponse:
    """Begins with the worst that the settings allow, and narrows that as the robot moves.

    It reads no policy: a load, or another robot, may have come since that was learned.
    """

    def __init__(
        self, settings: Settings, poses: PoseHistory, commands: CommandHistory, turn_gain: float
    ) -> None:
        """`turn_gain` is the largest that such a vehicle may have, of either sign."""
        self._poses, self._commands = poses, commands
        self.delay = settings.max_delay
        """From a command until the robot answers, within the bounds of its latest start."""
        self._longest_delay = 2 * settings.max_delay
        turning = min(WEAKEST_BRAKING / settings.robot_radius, _WEAKEST_TURN_BRAKING)
        self.braking = self._weakest = np.array([WEAKEST_BRAKING, turning])
        """That of driving and of turning, as assured since the robot last stood or reversed."""
        self.rates = STOP
        """The speed and the turn rate that stand out of the pose's noise."""
        self._speed_fit = _LinearFit(1.0, 0.1, 0.05)
        self._turn_fit = _LinearFit(0.0, turn_gain / _PLAUSIBLE_SIGMAS, 0.3)
        self._overhang_fit = _LinearFit(0.0, 0.3, 0.05)
        self._last_speed = 0.0
        self._rest: tuple[Floats, Floats] | None = None
        self._time, self._active_at, self._asked_at = -inf, -inf, np.full((2, 2), inf)

    @property
    def speed_gain(self) -> float:
        """The most speed for each unit that is commanded."""
        return max(self._speed_fit.bounds[1], 1.0)

    @property
    def turn_gains(self) -> list[float]:
        """The greatest gain in each direction that the robot may turn for a command to the left.

        None is under 1, since whatever holds the commands back may cease to.
        """
        least, greatest = self._turn_fit.bounds
        return [min(least, -1.0)] * (least < 0) + [max(greatest, 1.0)] * (greatest > 0)

    @property
    def overhang(self) -> float:
        """How far the reported point is ahead of that which the robot turns about."""
        return round(self._overhang_fit.gain, 2)  # So that a disc's turn mostly takes no room.

    def update(self, noise: Noise) -> None:
        """Take in the latest pose."""
        now, before = self._poses.time, self._time
        self._time, doubts = now, _SIGMAS * np.array([noise.position, noise.yaw])
        is_moving = self._measure_rates(doubts)
        if is_moving or self._commands.latest != STOP:
            self._active_at = now
        has_reversed = self.rates.speed * self._last_speed < 0
        self._last_speed = self.rates.speed or self._last_speed
        if has_reversed or now - self._active_at > _MAY_BE_LOADED_AFTER_S:
            self.braking = self._weakest
        self._measure_delay(doubts)
        if self.rates != STOP:
            self._measure_braking(doubts)
        self._fit_gains(doubts, min((now - before) / _FIT_WINDOW_S, 1.0))

    def _measure_rates(self, doubts: Floats) -> bool:
        """Tell whether even the shortest window shows motion."""
        travels = self._poses.travels_at(self._time - np.append(0.0, _RATE_WINDOWS_S))[:, :2]
        moved = travels[0] - travels[1:]
        rates, least = moved / _RATE_WINDOWS_S[:, None], sqrt(2) * doubts + _STILL
        is_clear = np.abs(moved) > least
        # What the shortest window would have shown, and does not, is over.
        is_clear[1:] &= np.abs(rates[1:]) * _RATE_WINDOWS_S[0] < 2 * least
        self.rates = Command(*(rates * is_clear)[is_clear.argmax(axis=0), [0, 1]].tolist())
        return bool(is_clear[0].any())

    def _measure_delay(self, doubts: Floats) -> None:
        """Time a start from rest, when no earlier command can be the cause of a motion."""
        now = np.array(self._time)
        moved, asked = self._poses.travels_at(now)[:2], self._commands.travels_at(now)
        if self._time - self._active_at >= self.delay:
            self._rest, self._asked_at = (moved, asked), np.full((2, 2), inf)
        if not self._rest:
            return
        onset = _ONSET + sqrt(2) * doubts
        is_asked = np.abs(asked - self._rest[1]) * _ONSET_GAINS > onset
        self._asked_at = np.where(is_asked, np.minimum(self._asked_at, now), self._asked_at)
        axis = self._asked_at[0].argmin()
        at_most, at_least = (now - self._asked_at[:, axis]).tolist()
        self.delay = max(self.delay, min(at_least, self._longest_delay))
        if abs(moved[axis] - self._rest[0][axis]) > onset[axis] and at_most >= 0:
            self.delay, self._rest = max(min(self.delay, at_most), _LEAST_DELAY_S), None

    def _measure_braking(self, doubts: Floats) -> None:
        """Rely on braking that was both asked for and seen, until less is seen where it is due."""
        windows = _BRAKING_WINDOWS_S
        times = self._time - windows * np.arange(3)
        rates, seen = _slowing(self._poses.travels_at(times)[..., :2])
        noise = sqrt(6) * doubts / windows**2
        is_same_way = np.sign(rates) * np.sign(self.rates) >= 0
        shown = _BRAKING_SHARE * (seen - noise) * is_same_way
        if (shown > self.braking).any():  # A bump, or a pose that freezes, is no braking.
            earlier = times - np.linspace(0, self.delay, 8)[:, None, None]
            asked = _slowing(self._commands.travels_at(earlier))[1].max(axis=0)
            self.braking = np.maximum(self.braking, np.minimum(shown, asked).max(axis=0))
        commanded = np.abs(self._commands.since(times[0, -1] - self.delay)[:, :2]).max(axis=0)
        gains = self.speed_gain, max(map(abs, self.turn_gains))
        is_due = np.abs(self.rates) - commanded * gains > self.braking * _LAG_S
        at_most = np.maximum(_BRAKING_SHARE * (seen[0] + noise[0]), self._weakest)
        self.braking = np.where(is_due, np.minimum(self.braking, at_most), self.braking)

    def _fit_gains(self, doubts: Floats, share: float) -> None:
        times = self._time - np.array([_FIT_WINDOW_S, 0.0])
        [[way, turn, sideways]] = np.diff(self._poses.travels_at(times), axis=0).tolist()
        has_moved = np.abs([way, turn]) > doubts + _STILL
        if not has_moved.any():  # It may be switched off, which says nothing of its gains.
            return
        [asked] = np.diff(self._commands.travels_at(times - self.delay), axis=0).tolist()
        position_noise, yaw_noise = (doubts / 2).tolist()
        if any(asked):  # Otherwise somebody else drives.
            self._speed_fit.add(asked[0], turn, way, position_noise, share)
            self._turn_fit.add(asked[1], way, turn, yaw_noise, share)
        if has_moved[1]:
            self._overhang_fit.add(turn, way, sideways, position_noise, share)


def _slowing(travels: Floats) -> tuple[Floats, Floats]:
    """Return the rate in the window before each latest one, and the braking since.

    The last axes are the windows, the three times from the latest back, and the robot's axes.
    """
    now, between, first = np.moveaxis(travels, -2, 0)
    before, after = (between - first) / _BRAKING_WINDOWS_S, (now - between) / _BRAKING_WINDOWS_S
    return before, (np.abs(before) - np.maximum(after * np.sign(before), 0)) / _BRAKING_WINDOWS_S

"""How noisy a pose is, known before there is any model of the robot."""

from __future__ import annotations

from collections import deque
from math import hypot, sqrt

from tmpi_control.geometry import Pose, wrap
from tmpi_control.vehicle.parts import Noise

NOISE_SIGMAS = 7.0
"""Two noisy poses are never this far apart by chance."""
_SAMPLES, _ENOUGH = 40, 8
_QUANTILE = 0.8
"""High, so that a rise shows soon, and yet above the few samples that a jump makes."""
_SIGMAS_IN_THE_PLANE, _SIGMAS_ON_A_LINE = 1.79, 1.28
"""Where a Gaussian's size has that quantile."""
_UNTIL_KNOWN = Noise(position=0.025)


class NoiseGauge:
    """Measures how far each pose lies from the line between its neighbours."""

    def __init__(self) -> None:
        self.noise = _UNTIL_KNOWN
        self._poses: deque[tuple[float, Pose]] = deque(maxlen=3)
        self._distances: deque[float] = deque(maxlen=_SAMPLES)
        self._turns: deque[float] = deque(maxlen=_SAMPLES)

    def see(self, time: float, pose: Pose) -> None:
        """Take the next pose. One that only repeats a noisy one tells nothing."""
        if self._poses and pose == self._poses[-1][1] and len(self._turns) >= _ENOUGH:
            return
        self._poses.append((time, pose))
        if len(self._poses) < 3:
            return
        (start, first), (middle, between), _ = self._poses
        share = (middle - start) / (time - start)
        spread = sqrt(1 + share**2 + (1 - share) ** 2)
        x, y = (between[k] - first[k] - share * (pose[k] - first[k]) for k in (0, 1))
        turn = wrap(between.yaw - first.yaw) - share * wrap(pose.yaw - first.yaw)
        self._distances.append(hypot(x, y) / spread / _SIGMAS_IN_THE_PLANE)
        self._turns.append(abs(turn) / spread / _SIGMAS_ON_A_LINE)
        if len(self._turns) >= _ENOUGH:
            rank = int(_QUANTILE * len(self._turns))
            self.noise = Noise(
                position=sorted(self._distances)[rank], yaw=sorted(self._turns)[rank]
            )

"""How odometry drifts from the floor, as a localiser's corrections show it."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from math import cos, hypot, sin
from typing import NamedTuple

import numpy as np

from tmpi_control.geometry import Floats, Pose, along_arc, wrap
from tmpi_control.vehicle.model import VehicleModel

# The localiser's noise is unknown, so there is a filter for each guess at it.
_NOISES = np.array(
    [(m, m, rad) for m, rad in product((0.0005, 0.005, 0.02, 0.05), (0.001, 0.008, 0.03))]
)
_TERM_SPREADS = np.array([0.015, 0.005, 0.08, 0.04, 0.002])
_LARGEST_TERMS = np.array([0.5, 0.1, 0.4, 0.6, 0.1])
_TERMS_LAST_M = 50.0
# What no term explains, as variances for each metre and each radian.
_PLACE_WALK = 0.002**2, 0.003**2
_YAW_WALK = 0.003**2, 0.012**2
_RARE = 4
_MEMORY = 0.95
_OUTLIER = 20.0
"""A squared surprise above this is a step of the map, and tells nothing of the terms."""


class Drift(NamedTuple):
    """The systematic errors of odometry."""

    turn: float = 0.0
    """True turns are larger by this share."""
    distance: float = 0.0
    slip: float = 0.0
    overhang: float = 0.0
    veer: float = 0.0
    """Radians for each metre."""

    def applied_to(self, model: VehicleModel) -> VehicleModel:
        """Return how a robot moves on the floor, given how it does by its odometry."""
        if not any(self):
            return model
        return replace(
            model.calibrated(1 + self.distance, 1 + self.turn, self.veer),
            slip=max(model.slip + self.slip, 0.0),
            overhang=model.overhang + self.overhang,
        )


class DriftFilter:
    """A bank of extended Kalman filters on the pose in the map, and on the terms of `Drift`."""

    def __init__(self) -> None:
        self._states = np.zeros((len(_NOISES), 8))
        self._covariances = np.tile(np.diag([0, 0, 0, *_TERM_SPREADS**2]), (len(_NOISES), 1, 1))
        self._merits = -np.log(_NOISES.prod(axis=1) / _NOISES[0].prod())
        self._weights = np.exp(self._merits) / np.exp(self._merits).sum()
        self._since_outlier = _RARE
        self._slide = 0.0
        self.drift = Drift()

    @property
    def pose(self) -> Pose:
        """The best estimate."""
        x, y, yaw = (self._weights @ self._states[:, :3]).tolist()
        return Pose(x, y, wrap(yaw))

    def place(self, pose: Pose) -> None:
        """Forget where the robot was, but not how it drifts."""
        self._states[:, :3], self._slide = pose, 0.0
        self._covariances[:, :3] = self._covariances[:, :, :3] = 0.0
        self._covariances[:, range(3), range(3)] = _NOISES**2

    def advance(self, step: Pose, seconds: float) -> Pose:
        """Take a step of the odometry, as the pose before saw it. Return it as on the floor."""
        half = step.yaw / 2
        ahead, left = (
            cos(half) * step.x + sin(half) * step.y,
            cos(half) * step.y - sin(half) * step.x,
        )
        # A slide builds up over the slip's own time.
        self._slide += (
            (-ahead * step.yaw / seconds**2 - self._slide)
            * seconds
            / (seconds + max(self.drift.slip, 0.0))
        )
        slopes = np.array(
            [
                (0, ahead, 0, 0, 0),
                (0, 0, self._slide * seconds, step.yaw, 0),
                (step.yaw, 0, 0, 0, ahead),
            ]
        )
        moves = (ahead, left, step.yaw) + self._states[:, 3:] @ slopes.T
        facing = np.exp(1j * (self._states[:, 2] + moves[:, 2] / 2))
        ways = (moves[:, 0] + 1j * moves[:, 1]) * facing
        self._states[:, :3] += np.column_stack([ways.real, ways.imag, moves[:, 2]])
        self._spread(
            self._weights @ ways, self._weights @ facing, slopes, hypot(ahead, left), abs(step.yaw)
        )
        ahead, left, turn = (self._weights @ moves).tolist()
        return along_arc(Pose(0.0, 0.0, 0.0), ahead, turn, left)

    def _spread(
        self, way: complex, facing: complex, slopes: Floats, distance: float, turn: float
    ) -> None:
        jacobian, by_term = np.eye(8), (slopes[0] + 1j * slopes[1]) * facing
        jacobian[:2, 2] = -way.imag, way.real
        jacobian[:3, 3:] = by_term.real, by_term.imag, slopes[2]
        place, yaw = (
            metre * distance + radian * turn for metre, radian in (_PLACE_WALK, _YAW_WALK)
        )
        walk = np.diag([place, place, yaw, *_TERM_SPREADS**2 * distance / _TERMS_LAST_M])
        self._covariances = jacobian @ self._covariances @ jacobian.T + walk

    def correct(self, pose: Pose) -> None:
        """Take the localiser's pose."""
        surprises = pose - self._states[:, :3]
        surprises[:, 2] = wrap(surprises[:, 2])
        covariances, noises = self._covariances, _NOISES[:, None, :] ** 2 * np.eye(3)
        spreads = covariances[:, :3, :3] + noises
        squares = np.einsum("fi,fij,fj->f", surprises, np.linalg.inv(spreads), surprises)
        self._weigh(squares, spreads)
        steps = surprises * (squares > _OUTLIER)[:, None]
        covariances[:, :3, :3] += steps[:, :, None] * steps[:, None, :]
        gains = covariances[:, :, :3] @ np.linalg.inv(covariances[:, :3, :3] + noises)
        self._states += (gains @ surprises[:, :, None])[:, :, 0]
        covariances -= gains @ covariances[:, :3]
        self._covariances = (covariances + covariances.transpose(0, 2, 1)) / 2
        self._states[:, 3:] = np.clip(self._states[:, 3:], -_LARGEST_TERMS, _LARGEST_TERMS)
        self.drift = Drift(*(self._weights @ self._states[:, 3:]).tolist())

    def _weigh(self, squares: Floats, spreads: Floats) -> None:
        """Weigh the filters by how well they foresaw a correction. One step alone is no noise."""
        is_outlier = squares[self._weights.argmax()] > _OUTLIER
        is_step = is_outlier and self._since_outlier >= _RARE
        self._since_outlier = 0 if is_outlier else self._since_outlier + 1
        if is_step:
            return
        misfits = np.minimum(squares, _OUTLIER * (1 + np.log(np.maximum(squares / _OUTLIER, 1))))
        self._merits = _MEMORY * self._merits - (misfits + np.linalg.slogdet(spreads)[1]) / 2
        weights = np.exp(self._merits - self._merits.max())
        self._weights = weights / weights.sum()

"""The area that a robot may sweep until it stands, in its own present frame."""

from __future__ import annotations

from itertools import product
from math import ceil
from typing import NamedTuple

import numpy as np

from tmpi_control.geometry import Floats, Points
from tmpi_control.safety.kinematics import Envelope, Kinematics
from tmpi_control.vehicle.footprint import Footprint

_SWING_STEP, _STEP_RANGE = 0.04, (6, 24)
"""How many metres a turn may swing the outline in a step; and the least and the most steps."""
_MOST_ARCS = 5
"""To each side. They are laid about half a width apart."""


class Sweep(NamedTuple):
    """The straight steps that make up every motion of a fan."""

    places: Points
    facings: Points
    """Unit vectors."""
    ways: Floats
    paces: Floats
    """How fast the fastest part of the outline moves into new room."""
    errors: Floats
    """How far the true, turning outline may be outside that of the step."""


def sweep_of(
    drive: Envelope,
    wheels: list[Envelope],
    turn: Envelope,
    kinematics: Kinematics,
    footprint: Footprint,
    overhang: float,
    run_on: float,
) -> Sweep:
    """Return a fan of motions, from the most that each axis may do to none of it.

    Each ends with `run_on` metres straight ahead.
    """
    rolling = float(drive.until.max()) + max(wheel.braking_time for wheel in wheels)
    seconds = rolling + kinematics.spinning_time(turn)
    swing = footprint.swing + abs(overhang)
    swung = seconds * float(np.abs(turn.rates).max()) * max(swing, footprint.half_width)
    steps = min(max(ceil(swung / _SWING_STEP), _STEP_RANGE[0]), _STEP_RANGE[1])
    times, span = np.linspace(0, seconds, steps + 1, retstep=True)

    fastest = [
        np.mean([wheel.at(times, sign) for wheel in wheels], axis=0)
        for sign in (1, -1)
        if drive.top(sign)
    ]
    # An envelope bends at few places, so the mean of a step's ends is near its own mean.
    motions = _motions(fastest, turn, kinematics, times, footprint.half_width)
    means = (
        np.concatenate([motions[..., :-1] + motions[..., 1:], 0 * motions[..., :1]], axis=-1) / 2
    )
    speeds, turn_rates = means.swapaxes(0, 1)
    ways, turns = speeds * span, turn_rates * span
    ways[:, -1] = run_on
    facings = np.exp(1j * (np.cumsum(turns, axis=1) - turns / 2))
    moves = ways * facings
    places = np.cumsum(moves, axis=1) - moves + overhang * (facings - 1)
    paces = np.abs(speeds) + np.abs(turn_rates) * swing
    errors = np.abs(turns) * (swing / 2 + np.abs(ways) / 8)
    return Sweep(*(part.ravel() for part in (places, facings, ways, paces, errors)))


def _motions(
    fastest: list[Floats], turn: Envelope, kinematics: Kinematics, times: Floats, spacing: float
) -> Floats:
    """Return the speed and the turn rate of each motion, at each time."""
    still = 0 * times
    drives = [share * most for most in fastest for share in kinematics.speed_shares if share]
    if not (drives and all(kinematics.speed_shares)):
        drives.append(still)
    motions = [(speeds, still) for speeds in drives]
    for speeds, sign in product(drives, [sign for sign in (1, -1) if turn.top(sign)]):
        turn_rates = kinematics.turn_rates(turn, sign, times, speeds)
        spread = abs(speeds.sum() * turn_rates.sum()) * times[1] ** 2 / 2
        arcs = min(int(spread / spacing) + 1, _MOST_ARCS)
        motions += [(speeds, turn_rates * (arc / arcs)) for arc in range(1, arcs + 1)]
    return np.array(motions)

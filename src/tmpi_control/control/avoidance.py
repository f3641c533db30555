"""Asking only for what the guard will pass: slowing for obstacles, and stopping short of them."""

from __future__ import annotations

from math import ceil

import numpy as np

from tmpi_control.control.controller import Situation
from tmpi_control.geometry import STOP, Command, points_seen_from
from tmpi_control.paths.speed_plan import SpeedPlan
from tmpi_control.safety.collision_monitor import IN_THE_WAY, CollisionMonitor
from tmpi_control.settings import Settings
from tmpi_control.vehicle.limits import DEADBAND_MARGIN

_SPARE_S, _SPARE_ROOM = 0.1, 0.003
"""In seconds and metres: the guard hears the same scans and poses at slightly other moments."""
_SPACING, _MOST_POSES = 0.05, 40
"""Of the poses along the path at which the footprint is checked."""
_STEERING_SHARES = 0.0, 0.125, 0.25, 0.5
_ALIGNED = 0.005
"""In radians. A blocked robot turns on the spot until it is this near to the path's heading."""
_NEXT_BIT = 0.1
"""In metres: the way over which a heading error is taken to grow into an offset."""


def followers_monitor(settings: Settings) -> CollisionMonitor:
    """Return a collision monitor that is a little more careful than the guard's."""
    return CollisionMonitor(settings, _SPARE_S, _SPARE_ROOM)


def slowed_for_obstacles(
    plan: SpeedPlan, situation: Situation, start: float, *, backwards: bool
) -> SpeedPlan:
    """Return the plan, within the speeds that obstacles along the path allow from `start` on."""
    if not (monitor := situation.monitor):
        return plan
    stretch, pose, direction = plan.stretch, situation.pose, -1.0 if backwards else 1.0
    way = max(min(monitor.sight_needed(plan.limits.drive.top), stretch.end - start), _SPACING)
    along = start + np.linspace(0, way, min(ceil(way / _SPACING) + 1, _MOST_POSES))
    # In reverse, the situation and the stretch are those of the robot's mirror image.
    places = direction * points_seen_from(pose, stretch.place(along))
    yaws = stretch.yaw(along, situation.model.overhang) - pose.yaw
    speeds = monitor.speed_limits(places, yaws, direction)
    return plan.capped(along, speeds, float(monitor.response.braking[0]))


def permitted(
    wanted: Command, situation: Situation, errors: tuple[float, float], tolerance: float
) -> tuple[Command, str]:
    """Return the rates nearest to those wanted that are safe, and why if the robot cannot drive.

    `errors` are the offset and the heading error. To get past, it strays by `tolerance` at most.
    """
    monitor, model, limits = situation.monitor, situation.model, situation.limits
    if not monitor:
        return wanted, ""

    def slowed(rates: Command) -> tuple[Command, str]:
        share, obstacle = monitor.check(model.command_for(*rates, DEADBAND_MARGIN))
        if share == 1:
            return rates, ""
        scaled = rates.scaled(share)
        if obstacle or 0 < abs(scaled.speed) < limits.drive.creep:
            return STOP, obstacle or IN_THE_WAY
        return (scaled._replace(turn_rate=rates.turn_rate) if model.is_car else scaled), ""

    rates, obstacle = slowed(wanted)
    if not (obstacle and wanted.speed and wanted.turn_rate):
        return rates, obstacle
    # In a tight spot, one part of a move can make room for the other.
    offset, heading_error = errors
    if abs(offset + _NEXT_BIT * heading_error) <= max(abs(offset), tolerance):
        for share in _STEERING_SHARES:
            straighter, is_refused = slowed(wanted._replace(turn_rate=share * wanted.turn_rate))
            if is_refused:
                break
            rates, obstacle = straighter, ""
    straightens = model.turn.gain * wanted.turn_rate * heading_error < 0
    if obstacle and not model.is_car and straightens and abs(heading_error) > _ALIGNED:
        rates = slowed(wanted._replace(speed=0.0))[0]
    return rates, obstacle

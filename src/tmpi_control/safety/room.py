"""Scaling the task to the room that a real robot has."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace
from math import ceil, floor, hypot, sqrt, tau
from typing import Any

from tmpi_control.errors import InputError
from tmpi_control.settings import Settings

_ASSUMED_TURN_GAIN = 0.8
_USABLE = 0.9
"""Episodes must fit in this share of the fence, so the robot need not return to the very centre."""
_SLOWEST_SPEED = 0.05
_WIDEST_CAR_OFFSET = 3.0


class Room:
    """The distances that an episode needs, and those that the arena offers."""

    def __init__(self, settings: Settings) -> None:
        speed = settings.speed
        turning_circle = 2 * speed / (_ASSUMED_TURN_GAIN * settings.max_turn_rate)
        self.settling_time = (
            settings.max_delay / 2
            + 3 * settings.correction_time
            + settings.hold_steps * settings.step
        )
        self.fence = settings.arena_radius - speed * (
            settings.max_delay + settings.timeout + settings.step
        )
        """From here the robot stops inside the arena, even if odometry fails at that moment."""
        self.turning = turning_circle + speed * settings.max_delay / 2
        self.run = turning_circle + speed * self.settling_time
        """How far an episode goes along its line."""
        self.widest_start = sqrt(max(max(_USABLE * self.fence, 0) ** 2 - self.run**2, 0))


def fit_to_arena(settings: Settings, chosen: Container[str]) -> Settings:
    """Scale the task to the arena. A speed that the user chose is kept, or refused."""
    if settings.vehicle == "car":
        return _fit_to_a_car(settings, chosen)
    narrowest = min(2 * settings.goal_offset, settings.start_offset)
    slower = (replace(settings, speed=cm / 100) for cm in range(floor(settings.speed * 100), 0, -1))
    fitting = next((s for s in (settings, *slower) if Room(s).widest_start >= narrowest), None)
    if fitting is None or (
        fitting is not settings and ("speed" in chosen or fitting.speed < _SLOWEST_SPEED)
    ):
        room = Room(settings)
        needed = hypot(room.run, narrowest) / _USABLE + settings.arena_radius - room.fence
        raise InputError(
            f"at speed {settings.speed:g} m/s and max_turn_rate {settings.max_turn_rate:g} rad/s "
            f"an episode does not fit in arena_radius {settings.arena_radius:g} m: it needs "
            f"{ceil(needed * 100) / 100:g} m"
            + (f", or a speed of {fitting.speed:g} m/s" if fitting else "")
        )
    room = Room(fitting)
    start = min(settings.start_offset, max(floor(room.widest_start * 100) / 100, narrowest))
    longest = start / fitting.speed + tau / (_ASSUMED_TURN_GAIN * settings.max_turn_rate)
    at_least: dict[str, Any] = {
        "max_offset": round(start + room.turning, 2),
        "max_steps": ceil((longest + room.settling_time) / settings.step),
    }
    raised = {n: max(v, getattr(settings, n)) for n, v in at_least.items() if n not in chosen}
    return replace(fitting, start_offset=start, **raised)


def _fit_to_a_car(settings: Settings, chosen: Container[str]) -> Settings:
    """Let the arena alone bound an episode: only the driving will show the turning circle."""
    margin = settings.arena_radius - Room(settings).fence
    if 2 * margin > settings.arena_radius:
        raise InputError(
            f"at speed {settings.speed:g} m/s, max_delay and timeout let a car go {margin:.2f} m "
            f"before it stops, so arena_radius {settings.arena_radius:g} m is too small: it needs "
            f"{ceil(200 * margin) / 100:g} m at the very least"
        )
    widest = max(settings.max_offset, min(settings.arena_radius, _WIDEST_CAR_OFFSET))
    scaled: dict[str, Any] = {
        "max_offset": widest,
        "start_offset": max(settings.start_offset / 2, 2 * settings.goal_offset),
    }
    return replace(
        settings, **{name: value for name, value in scaled.items() if name not in chosen}
    )

"""The terms that a fit may take into the model, and the values at which it first tries them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from math import inf
from operator import attrgetter

import numpy as np

from tmpi_control.geometry import Floats
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.model import VehicleModel, with_ties
from tmpi_control.vehicle.motion import PooledMotion
from tmpi_control.vehicle.parts import Wheels

Values = dict[str, float]
"""The terms that are taken, by the names of the model's parameters."""

Trials = Callable[[Floats, float | None], list[float]]
"""From the sizes of the commands that a term acts on, and its value so far, to values to try."""

LONGEST_S = 1.2
HALF_TRACK = "wheels.half_track"
_SLIDES = {"slip", "crab"}
_TAILS = (-1.0, -0.3, 0.3, 1.0)
_HALF_TRACKS = np.geomspace(0.05, 0.7, 7).tolist()
_RAMPS = np.geomspace(0.4, 12, 8)
_DEADBAND_SHARES = np.linspace(0.15, 0.95, 12) ** 2


@dataclass(frozen=True)
class Term:
    """How one parameter is fitted."""

    bounds: tuple[float, float]
    scale: float
    """How much the value may plausibly differ from a former one."""
    trials: Trials = lambda *_: []
    is_limit: bool = False
    """Whether the term is absent at infinity. Such a term is fitted by its reciprocal."""
    is_stepwise: bool = False
    """Whether the misfit changes in steps, so that only trying values can find the best."""
    is_linear: bool = False

    def encoded(self, value: float) -> float:
        """Return the number that the optimiser works with; twice gives the value again."""
        return (1 / value if value else inf) if self.is_limit else value


def _fixed(*values: float) -> Trials:
    return lambda *_: list(values)


def _shares(*shares: float) -> Trials:
    return lambda sizes, _: [share * float(sizes.max()) for share in shares]


def _losses(sizes: Floats, _: float | None) -> list[float]:
    """Return frictions to try, if there are small commands with which to tell them from a gain."""
    small = (sizes > 0) & (sizes < 0.4 * sizes.max())
    return [0.05 * sizes.max(), 0.2 * sizes.max()] if small.mean() > 0.05 else []


def _levels(sizes: Floats, near: float | None) -> list[float]:
    """Return commands that were sent: a deadband is put at the least that was seen to work."""
    levels = np.unique(sizes[sizes > 0])
    wanted = near * np.linspace(0.6, 1.4, 17) if near else sizes.max() * _DEADBAND_SHARES
    found = np.minimum(np.searchsorted(levels, wanted), len(levels) - 1)
    return list(np.unique(levels[found]))


def _motor(part: str, unit: float) -> dict[str, Term]:
    return {
        f"{part}.top": Term(
            (0.01, inf), 1 / unit, _shares(0.12, 0.25, 0.4, 0.6, 0.75, 0.9), is_limit=True
        ),
        f"{part}.friction": Term((0, inf), 0.2 * unit, _losses),
        f"{part}.deadband": Term((0, inf), 0.2 * unit, _levels, is_stepwise=True),
    }


def _axis(part: str, unit: float) -> dict[str, Term]:
    ramp = Term((0.02, inf), 0.5 / unit, _fixed(*(unit * _RAMPS)), is_limit=True)
    return {
        f"{part}.gain": Term((-inf, inf), 0.5, is_linear=True),
        f"{part}.dead_time": Term((0, LONGEST_S), 0.05, _fixed(0, 0.1, 0.2, 0.4), is_linear=True),
        f"{part}.lag": Term((0, LONGEST_S), 0.1, _fixed(0.03, 0.1, 0.3), is_linear=True),
        f"{part}.acceleration": ramp,
        f"{part}.braking": Term(
            ramp.bounds, ramp.scale, lambda *given: [*ramp.trials(*given), inf], is_limit=True
        ),
        **_motor(part, unit),
    }


TERMS = {
    **_axis("turn", unit=1.0),
    **_axis("drive", unit=0.25),
    "turn.bias": Term((-inf, inf), 1.0, _fixed(0.0), is_linear=True),
    "drive.bias": Term((-inf, inf), 0.05, _fixed(0.0), is_linear=True),
    "overhang": Term((-inf, inf), 0.1, _fixed(0.0), is_linear=True),
    "slip": Term((0, 1), 0.1, _fixed(0.02, 0.1, 0.25)),
    "tail": Term((-inf, inf), 0.1, _fixed(0.0)),
    "crab": Term((0, 2), 0.2, _fixed(0.3, 1.0)),
    **_motor("wheels", unit=0.25),
    HALF_TRACK: Term((0.02, 2), 0.1),
}
NOT_OF = {
    "differential": ("crab",),
    "car": ("wheels.", "turn.friction", "turn.deadband", "turn.braking", "drive.bias"),
}
ALWAYS_TAKEN = ("turn.gain", "drive.gain", "turn.dead_time")


def model_of(
    values: Mapping[str, float], vehicle: type[VehicleModel] = VehicleModel
) -> VehicleModel:
    """Return the model that has these terms."""
    return vehicle.of(with_ties(values))


def terms_of(estimate: Estimate) -> Values:
    """Return the terms that an estimate has taken."""
    return {name: attrgetter(name)(estimate.model) for name in estimate.uncertainty}


def without(values: Values, name: str) -> Values:
    """Return the values less one term, and less those that mean nothing without it."""
    rest = {other: value for other, value in values.items() if other != name}
    if not _SLIDES & rest.keys():
        rest.pop("tail", None)
    if model_of(rest).wheels.is_ideal:
        rest.pop(HALF_TRACK, None)
    return rest


def trials_of(name: str, values: Values, motion: PooledMotion) -> Iterator[Values]:
    """Yield the values with this term added, or changed, in each way worth trying."""
    if name.startswith("wheels"):
        known = values.get(HALF_TRACK)
        for half_track in [known * 0.85, known, known * 1.15] if known else _HALF_TRACKS:
            sides = Wheels(half_track=half_track).split(motion.speeds, motion.turn_rates)
            yield from _tried(name, values | {HALF_TRACK: half_track}, np.concatenate(sides))
            # Driven at its very top speed, a robot turns by one wheel: just as at half the gain.
            if name == "wheels.top" and (fastest := float(np.abs(motion.speeds).max())):
                yield values | {HALF_TRACK: half_track, name: fastest}
    else:
        commands = motion.speeds if name.startswith("drive") else motion.steering
        for company in _companies(name, values):
            yield from _tried(name, company, commands)


def _tried(name: str, values: Values, commands: Floats) -> Iterator[Values]:
    if not commands.any():
        return
    part, _, entry = name.partition(".")
    dead_time = f"{part}.dead_time"
    for value in TERMS[name].trials(np.abs(commands), values.get(name)):
        yield values | {name: value}
        # A dead time may have stood in for a lag or a ramp, by more than its slope can undo.
        if entry in ("lag", "acceleration") and dead_time in values and name not in values:
            delay = value if entry == "lag" else float(np.abs(commands).max()) / (2 * value)
            yield values | {name: value, dead_time: max(values[dead_time] - delay, 0.0)}


def _companies(name: str, values: Values) -> Iterator[Values]:
    """Yield the other terms beside which to try one: some pay only in pairs, or in a swap."""
    part, _, entry = name.partition(".")
    if name != "tail" or _SLIDES & values.keys():
        yield values
    if name == "slip" and "overhang" in values:
        yield {"tail": -values["overhang"]} | values
    if name == "crab":
        yield from (values | {"tail": tail} for tail in _TAILS)
    if entry == "acceleration":
        yield {f"{part}.braking": inf} | values
        stand_ins = {f"{part}.lag", "drive.dead_time"} & values.keys()
        if stand_ins:
            yield {other: value for other, value in values.items() if other not in stand_ins}

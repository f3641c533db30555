"""Settings that a learner declares for itself."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from inspect import getmembers
from typing import Any

from tmpi_control.errors import InputError, nearest_name
from tmpi_control.settings import SETTINGS, Setting


@dataclass(frozen=True)
class OwnSetting:
    """A class attribute that a learner reads as the value given for it, or else as its default."""

    default: bool | int | float | str
    description: str = ""
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()

    def __get__(self, learner: object, owner: type | None = None) -> Any:
        """Return the default. A given value is an attribute of the learner, and hides this."""
        return self if learner is None else self.default


def own_settings(learner: type) -> dict[str, Setting]:
    """Return what a learner's class declares, by name."""
    declared = {}
    for name, own in getmembers(learner, lambda member: isinstance(member, OwnSetting)):
        if name in SETTINGS:
            raise InputError(
                f"{learner.__name__} declares '{name}', which is a built-in setting: "
                f"read settings.{name}, or choose another name"
            )
        if not isinstance(own.default, (int, float, str)):
            raise InputError(
                f"{learner.__name__}.{name} needs a number, a text, True or False as its default"
            )
        declared[name] = Setting(name, type(own.default), group="", jobs=(), **vars(own))
    return declared


def parse_for(learner: type, given: Mapping[str, object]) -> dict[str, Any]:
    """Check values of built-in settings and of the learner's own."""
    own = own_settings(learner)
    known = SETTINGS | own
    for name in given:
        if name not in known:
            listed = f" {learner.__name__}'s own are: {', '.join(own)}." if own else ""
            raise InputError(
                f"unknown setting '{name}'; did you mean '{nearest_name(name, known)}'?{listed}"
            )
    return {name: known[name].parse(value) for name, value in given.items()}

"""What is known about one setting, and how a value for it is checked."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, Literal

from tmpi_control.errors import InputError, nearest_name
from tmpi_control.numbers import parse_number

Job = Literal["learn", "robot", "follow"]
AUTO = "auto"

_TRUTH = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
_ROS_NAME = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)
_CLASS_PATH = re.compile(r"[\w.]+:\w+")


@dataclass(frozen=True)
class Setting:
    """The declaration from which options, launch arguments, parameters and docs derive."""

    name: str
    kind: type
    default: Any
    description: str
    group: str
    jobs: tuple[Job, ...]
    unit: str = ""
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    form: Literal["", "path", "ros_name", "ros_names", "choice_or_class"] = ""
    robot_default: Any = None
    follow_default: Any = None

    def default_for(self, job: Job) -> Any:
        """Return the default: the paper's in `learn`, a gentler one where a robot may be real."""
        if job == "follow" and self.follow_default is not None:
            return self.follow_default
        return self.default if job == "learn" or self.robot_default is None else self.robot_default

    @property
    def allowed(self) -> str:
        """The valid values, in words."""
        if self.limits:
            return f"{self.limits[0]:.10g} to {self.limits[1]:.10g} {self.unit}".strip()
        return ", ".join(self.choices)

    @property
    def help(self) -> str:
        """The description with the valid values."""
        return f"{self.description} ({self.allowed})" if self.allowed else self.description

    def parse(self, value: object) -> Any:
        """Return `value`, typed or as text, as this setting's type, or raise InputError."""
        try:
            if not isinstance(value, (str, int, float)) and not hasattr(value, "__fspath__"):
                if value is None and self.default is None:
                    return None
                raise ValueError(f"expected a single value, not {value!r:.60}")
            text = str(value).strip()
            if self.default is None and text.lower() == AUTO:
                return None
            if self.kind is bool:
                return _parse_truth(text)
            return self._parse_text(text) if self.kind is str else self._parse_number(text)
        except ValueError as error:
            raise InputError(f"setting '{self.name}': {error}") from None

    def _parse_number(self, text: str) -> float:
        number = parse_number(text)
        if self.kind is int and not number.is_integer():
            raise ValueError(f"'{text}' is not a whole number")
        if self.limits and not self.limits[0] <= number <= self.limits[1]:
            raise ValueError(f"{text} is outside the range {self.allowed}")
        return int(number) if self.kind is int else number

    def _parse_text(self, text: str) -> str:
        if self.form == "choice_or_class" and _CLASS_PATH.fullmatch(text):
            return text
        if self.choices:
            choice = text.lower().replace("-", "_")
            if choice not in self.choices:
                meant = nearest_name(choice, self.choices)
                raise ValueError(f"'{text}' is not one of {self.allowed}; did you mean '{meant}'?")
            return choice
        names = split_names(text) if self.form == "ros_names" else [text]
        if (
            self.form.startswith("ros_name")
            and (text or self.default)
            and not all(map(_ROS_NAME.fullmatch, names))
        ):
            raise ValueError(
                f"'{text}' is not a ROS name: use letters, digits and _, with / between parts, "
                "and start no part with a digit"
            )
        return text


def split_names(text: str) -> list[str]:
    """Return the names in a list with commas between them."""
    return [name.strip() for name in text.split(",")]


def _parse_truth(text: str) -> bool:
    if text.lower() not in _TRUTH:
        raise ValueError(f"'{text}' is not true or false")
    return _TRUTH[text.lower()]


def as_plain(value: Any) -> Any:
    """Return a setting's value as YAML and ROS parameters hold it."""
    return AUTO if value is None else value


def as_text(value: Any) -> str:
    """Return a setting's value as a user would type it."""
    return str(value).lower() if isinstance(value, bool) else str(as_plain(value))

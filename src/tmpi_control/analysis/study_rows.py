"""What a study compares: learners with some settings changed, and how users write them."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import starmap
from typing import Any, NamedTuple

from tmpi_control.errors import InputError
from tmpi_control.learning.own_setting import own_settings, parse_for
from tmpi_control.learning.registry import learner_class
from tmpi_control.settings import SETTINGS, Setting, Settings
from tmpi_control.settings.declaration import as_text, split_names

_LONGEST_LABEL = 100
_VARIANTS = {
    "successor": {"same_action": "eq. 15 as printed", "policy": "eq. 15 with the policy's action"},
    "exploration": {"paper": "keeps exploring", "tuned": "tuned"},
}
_VARIED = {
    "tmpi": "successor",
    **dict.fromkeys(("q_learning", "watkins_q_lambda", "sarsa_lambda"), "exploration"),
}


@dataclass(frozen=True)
class Row:
    """A learner, and the settings in which it differs from the study's."""

    label: str
    algorithm: str
    changes: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> Row:
        """Read the like of `q_learning epsilon=0.2 label="Q, constant"`."""
        try:
            name, *words = shlex.split(text) or [""]
            algorithm = SETTINGS["algorithm"].parse(name)
            given = assignments(words)
            label = given.pop("label", None)
            changes = parse_for(learner_class(algorithm), given)
            if label is None:
                label = " ".join([algorithm, *starmap(assignment_text, changes.items())])
            elif not (label.strip() and label.isprintable() and len(label) <= _LONGEST_LABEL):
                raise InputError(f"a label is one line of 1 to {_LONGEST_LABEL} characters")
        except (InputError, ValueError) as error:
            raise InputError(f"row '{text}': {error}") from None
        return cls(label, algorithm, changes)

    def __str__(self) -> str:
        """Return the text that `parse` reads."""
        values = {**self.changes, "label": self.label}
        words = [f"{name}={shlex.quote(as_text(value))}" for name, value in values.items()]
        return " ".join([self.algorithm, *(words[:-1] if self.label == self.algorithm else words)])

    @property
    def own_settings(self) -> dict[str, Setting]:
        """The settings that the learner declares."""
        return own_settings(learner_class(self.algorithm))

    def has(self, name: str) -> bool:
        """Tell whether a setting is built in, or the learner's own."""
        return name in SETTINGS or name in self.own_settings

    def given(self, values: Mapping[str, object]) -> Row:
        """Return the row with those of the values that it has and does not set itself."""
        taken = {name: value for name, value in values.items() if self.has(name)}
        parsed = parse_for(learner_class(self.algorithm), taken)
        return Row(self.label, self.algorithm, {**parsed, **self.changes})


class Sweep(NamedTuple):
    """A setting, and the values to try, as text."""

    name: str
    values: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Sweep:
        """Read the like of `epsilon=0.1,0.3,0.5`."""
        ((name, listed),) = assignments([text]).items()
        values = tuple(split_names(listed))
        if len(values) < 2 or not all(values):
            raise InputError(f"sweep '{text}' needs two or more values, with commas between")
        return cls(name, values)

    def __str__(self) -> str:
        """Return the text that `parse` reads."""
        return f"{self.name}={','.join(self.values)}"


def rows_of(algorithms: Iterable[str], settings: Settings, *, variants: bool = True) -> list[Row]:
    """Return a row for each learner, and one for its other equation 15 or exploration."""
    sets_exploration = (settings.epsilon, settings.epsilon_hold, settings.epsilon_decay) != (
        None,
    ) * 3
    rows = []
    for algorithm in algorithms:
        rows.append(Row(algorithm, algorithm))
        name = _VARIED.get(algorithm)
        if variants and name and not (name == "exploration" and sets_exploration):
            rows += [
                Row(f"{algorithm} ({words})", algorithm, {name: value})
                for value, words in _VARIANTS[name].items()
                if value != getattr(settings, name)
            ]
    return rows


def assignments(words: Iterable[str]) -> dict[str, str]:
    """Return the values in words of the form name=value."""
    values: dict[str, str] = {}
    for word in words:
        name, equals, value = word.partition("=")
        name = name.strip().replace("-", "_")
        if not (name and equals):
            raise InputError(f"'{word}' is not of the form name=value")
        if values.setdefault(name, value) != value:
            raise InputError(f"setting '{name}' is given twice, with different values")
    return values


def assignment_text(name: str, value: Any) -> str:
    """Return a setting with its value, as a user would type them."""
    return f"{name}={value:.10g}" if isinstance(value, float) else f"{name}={as_text(value)}"

"""What a study is to run: rows x swept values x tasks x trials."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from tmpi_control.analysis.study_rows import Row, Sweep, assignment_text
from tmpi_control.analysis.study_settings import PAPER_TRIALS, STUDIED
from tmpi_control.errors import InputError, nearest_name
from tmpi_control.settings import SETTINGS, Settings
from tmpi_control.settings.declaration import as_plain
from tmpi_control.settings.resolve import check_task


class Cell(NamedTuple):
    """One row on one task, at one value of any sweep."""

    label: str
    row: str
    swept: Any
    settings: Settings
    own: Mapping[str, Any]


@dataclass(frozen=True)
class StudyPlan:
    """All that decides a study's results. Making one checks it."""

    settings: Settings
    rows: Sequence[Row]
    tasks: Sequence[str]
    trials: int = PAPER_TRIALS
    sweep: Sweep | None = None
    own: Mapping[str, object] = field(default_factory=dict)
    """Values for the rows whose learners declare these settings."""

    def __post_init__(self) -> None:
        """Refuse what could not be run, or told apart."""
        if not (self.rows and self.tasks):
            raise InputError("a study needs at least one row and one task")
        for name in self.own:
            if name in SETTINGS:
                raise InputError(f"'{name}' is a built-in setting: give --{name.replace('_', '-')}")
            _check_known(name, self.rows)
        if self.sweep:
            _check_known(self.sweep.name, self.rows)
            if not any(map(self._is_swept, self.rows)):
                raise InputError(f"nothing to sweep: each row sets its own '{self.sweep.name}'")
        (label, _), count = Counter((c.label, c.settings.task) for c in self.cells).most_common()[0]
        if count > 1:
            raise InputError(f"'{label}' is in the study twice: drop one, or give it a label")

    @cached_property
    def cells(self) -> list[Cell]:
        """Each line of the tables, task by task."""
        return [cell for task in self.tasks for row in self.rows for cell in self._cells(row, task)]

    def _is_swept(self, row: Row) -> bool:
        return bool(self.sweep and row.has(self.sweep.name) and self.sweep.name not in row.changes)

    def _cells(self, row: Row, task: str) -> Iterator[Cell]:
        if not (self.sweep and self._is_swept(row)):
            yield Cell(row.label, row.label, None, *self._settings_of(row, task))
            return
        name = self.sweep.name
        for value in self.sweep.values:
            changed = row.given({name: value})
            swept = changed.changes[name]
            label = f"{row.label} {assignment_text(name, swept)}"
            yield Cell(label, row.label, as_plain(swept), *self._settings_of(changed, task))

    def _settings_of(self, row: Row, task: str) -> tuple[Settings, dict[str, Any]]:
        row = row.given(self.own)
        built_in = {name: value for name, value in row.changes.items() if name in SETTINGS}
        own = {name: s.default for name, s in row.own_settings.items()}
        try:
            for name in built_in.keys() - STUDIED.keys():
                raise InputError(f"a row or a sweep cannot change '{name}'")
            settings = replace(self.settings, algorithm=row.algorithm, task=task, **built_in)
            check_task(settings)
        except InputError as error:
            raise InputError(f"row '{row.label}': {error}") from None
        return settings, {name: row.changes.get(name, default) for name, default in own.items()}


def _check_known(name: str, rows: Sequence[Row]) -> None:
    """Refuse a setting that none of the rows has."""
    if not any(row.has(name) for row in rows):
        own = sorted({name for row in rows for name in row.own_settings})
        raise InputError(
            f"unknown setting '{name}'; did you mean '{nearest_name(name, [*own, *STUDIED])}'?"
            + (f" The learners' own are: {', '.join(own)}." if own else "")
        )

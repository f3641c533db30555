"""From values given in any way to checked settings."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from tmpi_control.errors import InputError
from tmpi_control.settings.declaration import Job
from tmpi_control.settings.table import SETTINGS, Settings, settings_of
from tmpi_control.settings.values import parse_values

_MOST_CELLS = 100_000


def read_given(job: Job, given: Mapping[str, object]) -> dict[str, Any]:
    """Return what the user chose for a job: the `config` file's values, then those in `given`."""
    chosen = parse_values(given)
    if config := chosen.pop("config", ""):
        # Imported here so that --help does not wait for YAML.
        from tmpi_control.settings.config_file import find_config, read_config

        chosen = {**read_config(find_config(config)), **chosen}
    # One file may serve several jobs, so another job's settings are no error.
    return {
        name: os.path.abspath(os.path.expanduser(value))
        if SETTINGS[name].form == "path" and value
        else value
        for name, value in chosen.items()
        if job in SETTINGS[name].jobs
    }


def resolve(job: Job = "learn", /, **given: object) -> Settings:
    """Return a job's settings: its defaults, overridden by `config`, then by `given`."""
    defaults = {name: setting.default_for(job) for name, setting in SETTINGS.items()}
    settings = Settings(**{**defaults, "sim": job == "learn", **read_given(job, given)})
    if job != "learn" and settings.real_time_factor == 0:
        raise InputError(f"setting 'real_time_factor' must be above 0 for {job}")
    if job != "follow":
        check_task(settings)
    return settings


def check_task(settings: Settings) -> None:
    """Refuse values that are valid alone but not together."""
    for smaller, larger in (("goal_offset", "start_offset"), ("start_offset", "max_offset")):
        if getattr(settings, smaller) >= getattr(settings, larger):
            raise InputError(
                f"setting '{smaller}' ({getattr(settings, smaller):g}) must be less than "
                f"'{larger}' ({getattr(settings, larger):g})"
            )
    if settings.hold_steps > settings.max_steps:
        raise InputError("setting 'hold_steps' must not exceed 'max_steps'")
    cells = (2 * round(settings.max_offset / settings.offset_cell) + 1) * settings.heading_cells
    if cells > _MOST_CELLS:
        raise InputError(
            f"the grid would have {cells:,} cells, and the limit is {_MOST_CELLS:,}: "
            "raise 'offset_cell' or lower 'heading_cells'"
        )
    if settings.resume and settings.policy:
        raise InputError("give 'resume' or 'policy', not both")


def values_of(job: Job, settings: Settings) -> dict[str, Any]:
    """Return the values that, given to `resolve`, make these settings again."""
    return {
        setting.name: getattr(settings, setting.name)
        for setting in settings_of(job)
        if setting.name != "config"
    }

"""Command-line options made from the settings, and printing for people or for programs."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import click

from tmpi_control.settings import SETTINGS, Job, Setting
from tmpi_control.settings.declaration import as_text

Function = TypeVar("Function", bound=Callable[..., Any])
json_option = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
path_columns_option = click.option(
    "--path-columns", default="", metavar="X,Y[,YAW[,SPEED]]", help=SETTINGS["path_columns"].help
)
_METAVARS = {bool: "[true|false]", int: "N", float: "X", str: "NAME"}


class SettingOption(click.Option):
    """An option whose text the setting itself will parse."""

    def __init__(self, setting: Setting, default: str) -> None:
        optional_value: dict[str, Any] = (
            {"is_flag": False, "flag_value": "true"} if setting.kind is bool else {}
        )
        super().__init__(
            [f"--{setting.name.replace('_', '-')}"],
            type=str,
            metavar="PATH" if setting.form == "path" else _METAVARS[setting.kind],
            help=setting.help + (f" [default: {default}]" if default else ""),
            **optional_value,
        )
        self.group = setting.group


class SettingsCommand(click.Command):
    """A command with an option for each of some settings, listed under the settings' groups."""

    def __init__(
        self, *args: Any, settings: Iterable[Setting], job: Job | None, **kwargs: Any
    ) -> None:
        """Show the defaults of `job`, or none."""
        super().__init__(*args, **kwargs)
        self.params += [
            SettingOption(s, as_text(s.default_for(job)) if job else "") for s in settings
        ]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the options group by group."""
        groups: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if record := isinstance(parameter, click.Option) and parameter.get_help_record(ctx):
                groups.setdefault(getattr(parameter, "group", "Options"), []).append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that the user gave."""
    return {name: value for name, value in options.items() if value is not None}


def show(figures: object, lines: Iterable[str], *, as_json: bool) -> None:
    """Print either the figures or the sentences."""
    click.echo(json.dumps(figures, indent=2) if as_json else "\n".join(lines))

"""What the bag commands share: their options, and reading."""

from __future__ import annotations

from importlib import import_module
from math import isfinite
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

from tmpi_control.cli.options import Function, json_option
from tmpi_control.errors import InputError, needs_extra

FILE = click.Path(path_type=Path)


def bag_options(function: Function) -> Function:
    """Add the options that every bag command has."""
    options = [
        click.option(
            "--odom-topic", default="", help="Topic of the poses. [default: the likeliest]"
        ),
        click.option(
            "--cmd-topic", default="", help="Topic of the commands. [default: the likeliest]"
        ),
        click.option(
            "--out", default="", help="Folder to create. [default: a new one under runs/]"
        ),
        json_option,
    ]
    for option in reversed(options):
        function = option(function)
    return function


line_option = click.option(
    "--line", nargs=3, type=float, metavar="X Y HEADING", help="Reference line, in m and rad."
)
path_option = click.option("--path", type=FILE, help="Reference path: a CSV file of x and y.")


def read_aside(reader: str, user: str, bag: Path, **topics: str) -> Any:
    """Call a reader in another process, while this one loads the module that will use it."""
    from concurrent.futures import ProcessPoolExecutor

    with needs_extra("bags"):
        read = resolve_name(f"tmpi_control.bags.{reader}")
    with ProcessPoolExecutor(max_workers=1) as pool:
        content = pool.submit(read, bag, **topics)
        import_module(f"tmpi_control.{user}")
        return content.result()


def reference_of(line: tuple[float, float, float] | None, path: Path | None, columns: str) -> Any:
    """Return the line or the path that the options give, if any."""
    from tmpi_control.geometry import Line
    from tmpi_control.paths.files import read_path

    if line and (path or not isfinite(sum(line))):
        raise InputError("give --line as three finite numbers, or --path, but not both")
    return Line(*line) if line else read_path(path, columns=columns) if path else None

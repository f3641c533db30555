"""Prints docs/settings.md, the reference page of the settings."""

from __future__ import annotations

from itertools import groupby

from tmpi_control.settings.declaration import Setting, as_text
from tmpi_control.settings.table import SETTINGS

_INTRODUCTION = """\
# Settings

<!-- Generated from src/tmpi_control/settings/table.py by `make docs`. -->

A setting has one name: `odom_topic` in YAML, `odom_topic:=` for a launch file and `--odom-topic` on
the command line. A value given directly wins over the `config` file, which wins over a resumed
run's settings, which win over the defaults. A job ignores settings that belong to other jobs, so
one file can serve all three. [File formats](formats.md#config-files) describes the file.

Where two defaults are shown, the second is for `robot` and `follow`.
That of `step` is for `follow` alone.
"""


def _row(setting: Setting) -> str:
    defaults = dict.fromkeys(as_text(setting.default_for(job)) for job in setting.jobs)
    shown = " / ".join(f"`{default}`" for default in defaults if default)
    cells = (
        f"`{setting.name}`",
        shown,
        setting.allowed,
        ", ".join(setting.jobs),
        setting.description,
    )
    return f"| {' | '.join(cells)} |"


def reference_page() -> str:
    """Return the page."""
    lines = [_INTRODUCTION]
    for group, settings in groupby(SETTINGS.values(), key=lambda setting: setting.group):
        lines += [f"## {group}\n", "| Name | Default | Values | Jobs | Meaning |", "|---" * 5 + "|"]
        lines += [*map(_row, settings), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference_page(), end="")

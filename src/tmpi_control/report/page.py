"""A self-contained HTML page: a verdict, then sections of tables and charts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment

from tmpi_control.report.chart import Chart
from tmpi_control.runs.files import replace_file

Table = Sequence[Sequence[object]]


class Section(NamedTuple):
    """A heading with its content. A table's first row is its header."""

    title: str
    charts: Sequence[Chart] = ()
    table: Table = ()
    note: str = ""
    folded: bool = False
    lines: Sequence[str] = ()
    paragraphs: Mapping[str, str] | None = None
    """Text under labels, beside the charts."""


def write_page(file: Path, title: str, summary: Sequence[str], sections: Sequence[Section]) -> None:
    """Write the page. The first line of the summary is the verdict."""
    source = files("tmpi_control.report").joinpath("page.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, trim_blocks=True).from_string(source)
    page = template.render(title=title, summary=summary, sections=sections)
    replace_file(file, page.encode(errors="replace"))

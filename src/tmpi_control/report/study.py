"""A study for readers: its page, its figures and tables for a paper, and its text."""

from __future__ import annotations

from itertools import starmap
from pathlib import Path

from rich.console import Console
from rich.table import Table

from tmpi_control.analysis.study import Study
from tmpi_control.analysis.study_rows import assignment_text
from tmpi_control.analysis.study_tables import study_tables
from tmpi_control.analysis.study_verdict import describe_method, verdicts
from tmpi_control.report.latex import latex_table
from tmpi_control.report.page import Section, write_page
from tmpi_control.report.study_charts import study_charts
from tmpi_control.runs.files import replace_file, writing

_WIDER_THAN_ANY_TABLE = 1000


def write_study_report(study: Study, file: Path) -> None:
    """Write the page."""
    sections = []
    for task in study.tasks:
        sections += [Section(title, table=t) for title, t in study_tables(study, task).values()]
        sections.append(Section(f"Task {task}: charts", list(study_charts(study, task).values())))
    if study.settings:
        rows = {
            r.learner: " ".join(starmap(assignment_text, r.settings.items())) for r in study.results
        }
        shared = [("setting", "value"), *study.settings.items()]
        sections += [
            Section("Rows", table=[("learner", "settings of its own"), *rows.items()]),
            Section("Settings", table=shared, folded=True),
        ]
    write_page(file, "tmpi_control study", [*verdicts(study), *describe_method(study)], sections)


def write_figures_and_tables(study: Study, folder: Path) -> None:
    """Write each chart to figures/ as PDF and PNG, and each table to tables/ as LaTeX."""
    figures, tables = folder / "figures", folder / "tables"
    for subfolder in (figures, tables):
        with writing(subfolder):
            subfolder.mkdir(exist_ok=True)
    for task in study.tasks:
        for name, chart in study_charts(study, task).items():
            for kind in ("pdf", "png"):
                replace_file(figures / f"{task}_{name}.{kind}", chart.render(kind, dpi=300))
        for name, table in study_tables(study, task).items():
            replace_file(
                tables / f"{task}_{name}.tex", latex_table(*table).encode(errors="replace")
            )


def study_text(study: Study) -> list[str]:
    """Return the tables and the verdicts, for a terminal."""
    console = Console(markup=False, emoji=False, highlight=False, width=_WIDER_THAN_ANY_TABLE)
    with console.capture() as tables:
        for task in study.tasks:
            for title, (header, *body) in study_tables(study, task).values():
                table = Table(*header, title=title, title_justify="left", box=None)
                for row in body:
                    table.add_row(*row)
                console.print(table, "")
    return [tables.get(), *verdicts(study), *describe_method(study)]

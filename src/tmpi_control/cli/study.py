"""tmpi study."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tmpi_control.analysis.study_settings import MOST_TRIALS, PAPER_TRIALS, STUDIED
from tmpi_control.cli.options import SettingsCommand, given, json_option, show
from tmpi_control.errors import InputError
from tmpi_control.settings import ALGORITHMS, SETTINGS, read_given, resolve

if TYPE_CHECKING:
    from tmpi_control.analysis.study import Study
    from tmpi_control.analysis.study_plan import StudyPlan


@click.command(
    cls=SettingsCommand,
    settings=[SETTINGS["config"], SETTINGS["out"], *STUDIED.values()],
    job="learn",
)
@click.option(
    "--algorithm", multiple=True, help="Learners, repeated or with commas. [default: all]"
)
@click.option(
    "--row",
    multiple=True,
    metavar="'LEARNER NAME=VALUE...'",
    help="A learner with some settings changed, and perhaps a label=TEXT. May be repeated.",
)
@click.option(
    "--set",
    "own",
    multiple=True,
    metavar="NAME=VALUE",
    help="A setting that a learner of your own declares. May be repeated.",
)
@click.option(
    "--sweep", multiple=True, metavar="NAME=A,B,...", help="Run each row with each of these values."
)
@click.option("--task", multiple=True, help="Tasks, repeated or with commas. [default: both]")
@click.option(
    "--trials",
    type=click.IntRange(1, MOST_TRIALS),
    help=f"Seeds for each. [default: {PAPER_TRIALS}]",
)
@click.option(
    "--plan",
    type=click.Path(path_type=Path),
    help="A study.yaml, or a study's folder, to run again. Other options change it.",
)
@click.option(
    "--workers", type=click.IntRange(1, 512), help="Processes. [default: one for each core]"
)
@json_option
def study(workers: int | None, as_json: bool, **options: Any) -> None:
    """Compare learners, by default on the paper's tasks; write tables, figures and a report."""
    from rich.console import Console
    from rich.progress import Progress

    from tmpi_control.analysis.study import run_study
    from tmpi_control.analysis.study_plan_file import write_plan
    from tmpi_control.analysis.study_results_file import write_results
    from tmpi_control.runs.folder import new_folder

    plan = _plan(**options)
    folder = new_folder(plan.settings.out, "study")
    write_plan(plan, folder)
    with Progress(console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("Trials")
        result = run_study(
            plan,
            workers or -1,
            lambda done, total: progress.update(bar, completed=done, total=total),
        )
    write_results(result, folder)
    report_study(result, folder, None, as_json=as_json)


def report_study(result: Study, folder: Path, page: Path | None, *, as_json: bool) -> None:
    """Write the folder's page, figures and tables, or only a `page` elsewhere; print the tables."""
    from tmpi_control.analysis.study_results_file import study_figures
    from tmpi_control.report.study import study_text, write_figures_and_tables, write_study_report

    if not page:
        write_figures_and_tables(result, folder)
        page = folder / "report.html"
    write_study_report(result, page)
    show(study_figures(result), [*study_text(result), f"Report: {page}"], as_json=as_json)


def _plan(
    *,
    plan: Path | None,
    algorithm: tuple[str, ...],
    row: tuple[str, ...],
    own: tuple[str, ...],
    sweep: tuple[str, ...],
    task: tuple[str, ...],
    trials: int | None,
    **options: Any,
) -> StudyPlan:
    """Return the stored plan, or the default one, as the options change it."""
    from tmpi_control.analysis.study_plan import StudyPlan
    from tmpi_control.analysis.study_plan_file import StoredPlan, read_plan
    from tmpi_control.analysis.study_rows import Row, Sweep, assignments, rows_of

    if len(sweep) > 1:
        raise InputError("a study sweeps one setting: for a second, give a --row for each value")
    stored = read_plan(plan) if plan else StoredPlan()
    chosen = read_given("learn", given(options))
    settings = resolve("learn", **stored.settings | chosen)
    swept = Sweep.parse(sweep[0]) if sweep else stored.sweep
    own_values = assignments(own)
    if swept and swept.name in given(options) | own_values:
        raise InputError(f"setting '{swept.name}' is both given and swept")
    algorithms = _names("algorithm", algorithm) or ([] if row or stored.rows else ALGORITHMS)
    # Rows of one's own, or a sweep, say exactly what is to be compared.
    rows = [*rows_of(algorithms, settings, variants=not (row or swept)), *map(Row.parse, row)]
    rows = rows or stored.rows
    kept = {name: value for name, value in stored.own.items() if any(r.has(name) for r in rows)}
    return StudyPlan(
        settings,
        rows,
        _names("task", task) or stored.tasks or SETTINGS["task"].choices,
        trials or stored.trials,
        swept,
        kept | own_values,
    )


def _names(setting: str, values: tuple[str, ...]) -> list[str]:
    return list(
        dict.fromkeys(SETTINGS[setting].parse(n) for value in values for n in value.split(","))
    )

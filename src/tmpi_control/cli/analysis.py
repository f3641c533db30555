"""tmpi evaluate and tmpi report."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from tmpi_control.analysis.study_folder import is_study
from tmpi_control.analysis.study_settings import OF_THE_ROBOT
from tmpi_control.cli.options import SettingsCommand, given, json_option, show
from tmpi_control.cli.study import report_study
from tmpi_control.errors import InputError
from tmpi_control.settings import SETTINGS
from tmpi_control.settings.values import parse_values

_RULES = [
    SETTINGS[name]
    for name in ("task", "start_offset", "goal_offset", "goal_heading", "hold_steps", "max_steps")
]


@click.command(cls=SettingsCommand, settings=[*_RULES, *OF_THE_ROBOT.values()], job=None)
@click.argument("policy", type=click.Path(path_type=Path))
@click.option(
    "--episodes",
    type=click.IntRange(1, 10**6),
    default=1000,
    show_default=True,
    help="Starts to try.",
)
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Seed of the noise."
)
@json_option
def evaluate(policy: Path, episodes: int, seed: int, as_json: bool, **options: Any) -> None:
    """Judge a policy file, or a run folder's, in the simulator.

    The task and the robot are those that it was learned with, unless changed here. For a policy
    from a real robot or a bag, the robot is the whole model that was learned, and each
    simulator option changes just its own term.
    """
    from tmpi_control.analysis import evaluation
    from tmpi_control.runs.policy_file import load_policy

    learned, changes = load_policy(policy), parse_values(given(options))
    result = evaluation.evaluate(learned, episodes=episodes, seed=seed, **changes)
    settings = replace(learned.settings, **changes)
    lines = [
        f"On task {settings.task}, the policy {evaluation.describe_evaluation(result)}.",
        f"Out of bounds: {result.out_of_bounds}. Timeouts: {result.timeouts}.",
    ]
    show(
        {"algorithm": settings.algorithm, "task": settings.task, **asdict(result)},
        lines,
        as_json=as_json,
    )


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Page to write. [default: the run's report.html, or comparison.html for several]",
)
@json_option
def report(runs: tuple[Path, ...], out: Path | None, as_json: bool) -> None:
    """Rebuild the report of a study or a run, also of an interrupted run, or compare runs."""
    from tmpi_control.analysis.run_data import RunData
    from tmpi_control.report.closing import complete_episodes
    from tmpi_control.report.runs import write_run_report
    from tmpi_control.runs.folder import RunFolder

    if out and out.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"{out} should end in .html", param_hint="--out")
    if studies := [run for run in runs if is_study(run)]:
        if len(runs) > 1:
            raise InputError(f"{studies[0]} is a study, which is reported alone")
        from tmpi_control.analysis.study_results_file import read_results

        report_study(read_results(runs[0]), runs[0], out, as_json=as_json)
        return
    data = [RunData(RunFolder(run)) for run in runs]
    for run in data:
        if not run.folder.is_being_driven():
            complete_episodes(run.folder)
    page = out or (data[0].folder.report if len(data) == 1 else Path("comparison.html"))
    write_run_report(data, page)
    lines = (
        data[0].summary()
        if len(data) == 1
        else [f"{run.folder.path}: {run.verdict}" for run in data]
    )
    show(
        {"report": str(page), "runs": [run.figures for run in data]},
        [*lines, f"Report: {page}"],
        as_json=as_json,
    )

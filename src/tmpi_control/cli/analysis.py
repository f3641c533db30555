"""tmpi evaluate, tmpi study and tmpi report."""

from __future__ import annotations

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from tmpi_control.cli.options import SettingsCommand, given, json_option, show
from tmpi_control.settings import ALGORITHMS, SETTINGS, resolve, settings_of
from tmpi_control.settings.resolve import check_task
from tmpi_control.settings.values import parse_values

_NOT_PHYSICS = ("real_time_factor", "publish_clock", "sim_x", "sim_y")
_ROBOT = [s for s in settings_of("learn") if s.group == "Simulator" and s.name not in _NOT_PHYSICS]
_RULES = [
    SETTINGS[name]
    for name in ("task", "start_offset", "goal_offset", "goal_heading", "hold_steps", "max_steps")
]
_STUDIED = [
    *(SETTINGS[name] for name in ("config", "out", "seed")),
    *(
        s
        for s in settings_of("learn")
        if s.group in ("Learning", "Motion", "Task")
        and s.name not in ("algorithm", "task", "resume")
    ),
    *_ROBOT,
]


@click.command(cls=SettingsCommand, settings=[*_RULES, *_ROBOT], job=None)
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
    from a real robot or a bag, the robot is the model that was learned.
    """
    from tmpi_control.analysis import evaluation
    from tmpi_control.runs.policy_file import read_policy

    stored = read_policy(policy)
    settings = stored.policy.settings
    if not settings.sim:
        settings = evaluation.simulating_its_model(stored.policy)
    settings = replace(settings, **parse_values(given(options)))
    check_task(settings)
    result = evaluation.evaluate(stored.policy, settings, episodes=episodes, seed=seed)
    lines = [
        f"On task {settings.task}, the policy {evaluation.describe_evaluation(result)}.",
        f"Out of bounds: {result.out_of_bounds}. Timeouts: {result.timeouts}.",
    ]
    show(
        {"algorithm": settings.algorithm, "task": settings.task, **asdict(result)},
        lines,
        as_json=as_json,
    )


def _names(setting: str, values: tuple[str, ...]) -> list[str]:
    return list(
        dict.fromkeys(SETTINGS[setting].parse(n) for value in values for n in value.split(","))
    )


@click.command(cls=SettingsCommand, settings=_STUDIED, job="learn")
@click.option(
    "--algorithm",
    multiple=True,
    default=ALGORITHMS,
    help="Learners, repeated or with commas. [default: all]",
)
@click.option(
    "--task",
    multiple=True,
    default=SETTINGS["task"].choices,
    help="Tasks, likewise. [default: both]",
)
@click.option(
    "--trials",
    type=click.IntRange(1, 10_000),
    default=10,
    show_default=True,
    help="Seeds for each.",
)
@click.option(
    "--workers", type=click.IntRange(1, 512), help="Processes. [default: one for each core]"
)
@json_option
def study(
    algorithm: tuple[str, ...],
    task: tuple[str, ...],
    trials: int,
    workers: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Compare the learners as the paper does; write study.csv, study.json and report.html."""
    from rich.console import Console
    from rich.progress import Progress
    from rich.table import Table

    from tmpi_control.analysis.study import run_study
    from tmpi_control.analysis.study_tables import study_tables
    from tmpi_control.learning.registry import learner_class
    from tmpi_control.report.study import write_study_report
    from tmpi_control.runs.files import csv_text, replace_file
    from tmpi_control.runs.folder import new_folder

    settings = resolve("learn", **given(options))
    algorithms, tasks = _names("algorithm", algorithm), _names("task", task)
    for name in algorithms:
        learner_class(name)
    folder = new_folder(settings.out, "study")
    with Progress(console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("Trials")
        result = run_study(
            settings,
            algorithms,
            tasks,
            trials,
            workers or -1,
            lambda done, total: progress.update(bar, completed=done, total=total),
        )
    rows = result.rows()
    replace_file(
        folder / "study.csv", csv_text([rows[0], *(row.values() for row in rows)]).encode()
    )
    replace_file(folder / "study.json", json.dumps(result.figures(), indent=2).encode())
    write_study_report(result, folder / "report.html")
    console = Console(markup=False, highlight=False, width=150)
    with console.capture() as tables:
        for name in tasks:
            for title, (header, *body) in study_tables(result, name).items():
                table = Table(*header, title=title, title_justify="left", box=None)
                for row in body:
                    table.add_row(*row)
                console.print(table, "")
    show(result.figures(), [tables.get(), f"Report: {folder / 'report.html'}"], as_json=as_json)


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Page to write. [default: the run's report.html, or comparison.html for several]",
)
@json_option
def report(runs: tuple[Path, ...], out: Path | None, as_json: bool) -> None:
    """Rebuild a run's report, also of an interrupted one, or compare several runs."""
    from tmpi_control.analysis.run_data import RunData
    from tmpi_control.report.closing import complete_episodes
    from tmpi_control.report.runs import write_run_report
    from tmpi_control.runs.folder import RunFolder

    if out and out.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"{out} should end in .html", param_hint="--out")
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

"""tmpi bag analyze, learn and replay."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from tmpi_control.cli.bag_input import (
    FILE,
    bag_options,
    line_option,
    path_option,
    read_aside,
    reference_of,
)
from tmpi_control.cli.options import (
    SettingsCommand,
    given,
    path_columns_option,
    show,
)
from tmpi_control.settings import SETTINGS, read_given, resolve

_RECORDING = "recording:read_recording"
_PLANNED_FOR = [
    SETTINGS[name] for name in ("config", "vehicle", "speed", "max_turn_rate", "correction_time")
]


@click.group()
def bag() -> None:
    """Work with recordings: rosbag2 folders, .mcap, .db3 and ROS 1 .bag files."""


@bag.command()
@click.argument("bag", type=FILE)
@line_option
@path_option
@path_columns_option
@click.option("--plan-topic", default="", help="Topic of the plan. [default: the likeliest]")
@click.option(
    "--vehicle",
    type=click.Choice(SETTINGS["vehicle"].choices),
    help="[default: a run's own, or a car if its commands are Ackermann's]",
)
@bag_options
def analyze(
    bag: Path,
    line: Any,
    path: Path | None,
    path_columns: str,
    vehicle: str | None,
    out: str,
    as_json: bool,
    **topics: str,
) -> None:
    """Say what is wrong with a recorded robot, and what to set.

    With --json, the report is made only if --out is given.
    """
    reference, reports = reference_of(line, path, path_columns), bool(out or not as_json)
    user = "report.diagnosis" if reports else "diagnosis.figures"
    evidence = read_aside("evidence:read_evidence", user, bag, **topics)
    from tmpi_control.diagnosis.describe import describe_config, describe_facts, describe_findings
    from tmpi_control.diagnosis.diagnosis import diagnose
    from tmpi_control.diagnosis.figures import figures_of
    from tmpi_control.diagnosis.findings.ranking import findings_of

    diagnosis = diagnose(evidence, reference, vehicle)
    findings = findings_of(diagnosis)
    figures = figures_of(diagnosis, findings)
    lines = [*describe_findings(figures), *describe_config(figures), "", *describe_facts(figures)]
    if reports:
        from tmpi_control.report.diagnosis import write_diagnosis
        from tmpi_control.runs.folder import new_folder

        page = new_folder(out, "bag") / "report.html"
        write_diagnosis(diagnosis, findings, figures, page)
        lines.append(f"Report: {page}")
    show(figures, lines, as_json=as_json)


@bag.command(cls=SettingsCommand, settings=_PLANNED_FOR, job="robot")
@click.argument("bags", metavar="BAG...", nargs=-1, required=True, type=FILE)
@bag_options
def learn(
    bags: tuple[Path, ...], odom_topic: str, cmd_topic: str, out: str, as_json: bool, **options: Any
) -> None:
    """Make a policy from recorded driving, with no robot."""
    settings = resolve("robot", **given(options), algorithm="tmpi_pooled")
    recordings = [
        read_aside(_RECORDING, "bags.learn", path, odom_topic=odom_topic, cmd_topic=cmd_topic)
        for path in bags
    ]
    from tmpi_control.analysis.figures import describe_response, fit_figures
    from tmpi_control.bags.driving import vehicle_of
    from tmpi_control.bags.learn import learn_from_recordings
    from tmpi_control.runs.folder import new_folder
    from tmpi_control.runs.policy_file import POLICY_FILE, save_policy

    named = read_given("robot", given(options)).get("vehicle")
    settings = replace(settings, vehicle=vehicle_of(recordings, named))
    learner, estimate = learn_from_recordings(recordings, settings)
    file = new_folder(out, "bag-learn") / POLICY_FILE
    save_policy(file, learner, job="robot")
    response = fit_figures(estimate, settings.speed)
    figures = {
        "policy": str(file),
        "bags": [
            {
                "bag": str(r.path),
                "odom_topic": r.odom_topic,
                "cmd_topic": r.cmd_topic,
                "warnings": r.missing,
            }
            for r in recordings
        ],
        "steps": estimate.steps,
        "response": response,
    }
    lines = [
        *(f"{r.path}: odometry {r.odom_topic}, commands {r.cmd_topic}." for r in recordings),
        *(f"Warning: {warning}." for r in recordings for warning in r.missing),
        describe_response(response),
        f"Policy: {file}",
    ]
    show(figures, lines, as_json=as_json)


@bag.command()
@click.argument("bag", type=FILE)
@click.option("--policy", required=True, type=FILE, help="Policy file or run folder.")
@line_option
@path_option
@path_columns_option
@bag_options
def replay(
    bag: Path,
    policy: Path,
    line: Any,
    path: Path | None,
    path_columns: str,
    out: str,
    as_json: bool,
    **topics: str,
) -> None:
    """Feed a bag's odometry through the control loop, and compare the commands.

    The policy steers for the given line or path; otherwise for the lines of our own recorded
    episodes, or else along the robot's own track.

    With --json, files are written only if --out is given.
    """
    from tmpi_control.runs.policy_file import load_policy

    loaded, reference = load_policy(policy), reference_of(line, path, path_columns)
    recording = read_aside(
        _RECORDING, "report.replay" if out or not as_json else "bags.replay", bag, **topics
    )
    from tmpi_control.bags.replay import COLUMNS, Replay

    result = Replay(recording, loaded, reference)
    lines = result.summary()
    if out or not as_json:
        from tmpi_control.report.replay import write_replay_report
        from tmpi_control.runs.files import csv_text, replace_file
        from tmpi_control.runs.folder import new_folder

        folder = new_folder(out, "replay")
        replace_file(folder / "commands.csv", csv_text([COLUMNS, *result.rows.tolist()]).encode())
        write_replay_report(result, folder / "report.html")
        lines.append(f"Report: {folder / 'report.html'}")
    show(result.figures, lines, as_json=as_json)

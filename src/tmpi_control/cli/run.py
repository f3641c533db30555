"""tmpi learn, tmpi robot and tmpi follow."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from importlib.util import find_spec
from typing import Any

import click

from tmpi_control.cli.options import SettingsCommand, given, json_option, show
from tmpi_control.errors import InputError
from tmpi_control.launching.ros_arguments import FLAG, RosArguments, split_off
from tmpi_control.settings import Job, settings_of
from tmpi_control.settings.values import looks_like_setting
from tmpi_control.signals import EndRequest


class RunCommand(SettingsCommand):
    """A command that also takes --ros-args, as a node does."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Keep what is for ROS in the context."""
        own, for_ros = split_off(args)
        ctx.obj = RosArguments.parse(for_ros)
        return super().parse_args(ctx, own)


def _settings_among(ros: RosArguments, options: dict[str, Any]) -> dict[str, Any]:
    """Return the options, over the parameters that are meant as settings."""
    if ros.renames:
        raise InputError(f"{FLAG}: a run has several nodes, which cannot be given one name")
    configs = [*ros.parameter_files, *filter(None, [options.get("config")])]
    if len(configs) > 1:
        raise InputError("give one --config or --params-file, not several")
    parameters = {name: value for name, value in ros.parameters.items() if looks_like_setting(name)}
    return parameters | ({"config": configs[0]} if configs else {}) | options


def _run(job: Job, options: dict[str, Any], *, as_json: bool, with_ros: bool = True) -> None:
    end_requested = EndRequest()
    from tmpi_control.analysis.run_data import RunData
    from tmpi_control.launching.in_process import learn_in_process
    from tmpi_control.launching.plan import RunPlan
    from tmpi_control.launching.supervisor import supervise

    if with_ros and not find_spec("rclpy"):
        raise InputError(
            "rclpy is not installed: source your ROS 2 installation, or run pip install '.[ros]' "
            "in the tmpi_control folder" + (", or add --no-ros" if job == "learn" else "")
        )
    ros: RosArguments = click.get_current_context().obj
    plan = RunPlan.make(job, _settings_among(ros, given(options)), ros.namespace)
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        if with_ros:
            remaps = [part for rule in ros.remaps for part in ("-r", ":=".join(rule))]
            supervise(plan, end_requested, [*remaps, *ros.others])
        else:
            learn_in_process(plan, end_requested)
    if as_json:
        show(RunData(plan.folder).figures, (), as_json=True)


@click.command(cls=RunCommand, settings=settings_of("learn"), job="learn")
@click.option("--no-ros", is_flag=True, help="Run the same loop in one process, without rclpy.")
@json_option
def learn(no_ros: bool, as_json: bool, **options: Any) -> None:
    """Learn to steer in the simulator."""
    _run("learn", options, as_json=as_json, with_ros=not no_ros)


@click.command(cls=RunCommand, settings=settings_of("robot"), job="robot")
@json_option
def robot(as_json: bool, **options: Any) -> None:
    """Learn on a real robot, or with --sim on a simulated one."""
    _run("robot", options, as_json=as_json)


@click.command(cls=RunCommand, settings=settings_of("follow"), job="follow")
@json_option
def follow(as_json: bool, **options: Any) -> None:
    """Follow a path with a learned policy, or with pure pursuit."""
    _run("follow", options, as_json=as_json)

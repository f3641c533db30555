"""The launch description of a job. The files in launch/ only choose the job."""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress
from functools import partial
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnShutdown
from launch.events import matches_action
from launch.events.process import SignalProcess
from launch_ros.actions import Node

from tmpi_control.errors import InputError, RunError
from tmpi_control.launching.plan import Process, RunPlan
from tmpi_control.report.closing import complete_episodes
from tmpi_control.settings import SETTINGS, Job, read_given, settings_of
from tmpi_control.settings.declaration import as_text

_REPORT_GRACE_S = "60"


def describe(job: Job) -> LaunchDescription:
    """Return the description, with a launch argument for each setting."""
    # Arguments default to nothing, so that one that was not given cannot override `config`.
    arguments = [
        DeclareLaunchArgument(
            setting.name,
            default_value="",
            description=f"{setting.help} If not given: '{as_text(setting.default_for(job))}'.",
        )
        for setting in settings_of(job)
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=partial(_start, job))])


def _is_launched_directly(context: LaunchContext) -> bool:
    """Tell whether ros2 launch was given our file, and not one that includes it."""
    here = context.get_locals_as_dict()
    top = getattr(here.get("event"), "launch_description", None)
    return any(
        isinstance(entity, IncludeLaunchDescription)
        and os.path.abspath(entity.launch_description_source.location)
        == here.get("current_launch_file_path")
        for entity in (top.entities if top else ())
    )


def _given(job: Job, context: LaunchContext) -> dict[str, str]:
    values = context.launch_configurations
    # When another launch file includes ours, unknown arguments are its own and no misspelling.
    typed = (
        [argument.partition(":=")[0] for argument in context.argv]
        if _is_launched_directly(context)
        else []
    )
    names = [name for name in (*SETTINGS, *typed) if not name.startswith("launch-prefix")]
    given = {name: values[name] for name in names if values.get(name)}
    shared: dict[str, Any] = dict(
        entry for entry in values.get("global_params", ()) if isinstance(entry, tuple)
    )
    # Of the parameters for all nodes only this one means the same to all; `autostart` does not.
    if "use_sim_time" in shared and "use_sim_time" not in read_given(job, given):
        given["use_sim_time"] = shared["use_sim_time"]
    if job == "follow" and not {"path", "keep_running"} & read_given(job, given).keys():
        given["keep_running"] = "true"
    return given


def _start(job: Job, context: LaunchContext) -> list[Any]:
    pushed = context.launch_configurations.get("ros_namespace", "")
    try:
        plan = RunPlan.make(job, _given(job, context), pushed)
    except InputError as error:
        if not _is_launched_directly(context):
            raise
        # Nothing has started yet. launch would turn any exception into status 1, or a traceback.
        print(f"error: {error}", file=sys.stderr, flush=True)
        os._exit(error.exit_status)
    running = {process.name for process in plan.processes}
    failures: list[str] = []
    exits: dict[str, Any] = {}

    def on_exit(process: Process, event: Any, context: LaunchContext) -> list[Any]:
        running.discard(process.name)
        if process.essential and (
            failure := plan.failure(process.name, event.returncode, ending=context.is_shutdown)
        ):
            failures.append(failure)
        exits[process.name] = event
        if "guard" in exits and not running:
            statuses = {name: each.returncode for name, each in exits.items()}
            plan.stop_abandoned_robot(statuses, exits["guard"].cmd)
        if failures and not running:
            with suppress(RunError):
                complete_episodes(plan.folder)
            raise RunError(failures[0])  # Only an exception gives ros2 launch a failing status.
        ends_run = process.essential and not context.is_shutdown
        return [Shutdown(reason=f"the {process.name} node ended")] if ends_run else []

    nodes = [
        Node(
            executable=process.command[0],
            arguments=process.command[1:],
            exec_name=process.name,
            namespace=plan.namespace,
            parameters=[plan.folder.config],
            additional_env=plan.environment,
            output="screen",
            sigterm_timeout=_REPORT_GRACE_S if process.name == "metrics" else "5",
            on_exit=partial(on_exit, process),
        )
        for process in plan.processes
    ]

    def pass_on_interrupt(event: Any, _: LaunchContext) -> list[Any]:
        # launch assumes that SIGINT reached the nodes too; if not, the robot would drive on.
        return [
            EmitEvent(
                event=SignalProcess(
                    signal_number=signal.SIGINT, process_matcher=matches_action(node)
                )
            )
            for node in nodes
            if event.due_to_sigint and "pid" in (node.process_details or {})
        ]

    return [
        *(LogInfo(msg=line) for line in plan.introduction()),
        RegisterEventHandler(OnShutdown(on_shutdown=pass_on_interrupt)),
        *nodes,
    ]

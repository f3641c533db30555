"""Runs one node: tmpi_node NODE [JOB] [--ros-args ...]."""

from __future__ import annotations

import argparse
import os
import sys
import time
from pkgutil import resolve_name
from posixpath import join

from tmpi_control.errors import InputError, exit_on_error, needs_extra
from tmpi_control.launching.environment import (
    FINAL_COMMANDS,
    HOME_NAMESPACE,
    SUPERVISOR_PID,
    node_environment,
    robot_namespace,
)
from tmpi_control.launching.ros_arguments import FLAG, RosArguments, split_off
from tmpi_control.signals import EndRequest

_NODES = {
    ("simulator", "learn"): "simulator:LockstepSimulator",
    ("simulator", "robot"): "simulator:FreeSimulator",
    ("simulator", "follow"): "simulator:FreeSimulator",
    ("learner", "learn"): "simulation_learner:SimulationLearnerNode",
    ("learner", "robot"): "robot_learner:RobotLearnerNode",
    ("follower", "follow"): "follower:FollowerNode",
    ("guard", "robot"): "guard:GuardNode",
    ("guard", "follow"): "guard:GuardNode",
    **{("brake", job): "brake:BrakeNode" for job in ("robot", "follow")},
    **{("metrics", job): "metrics:MetricsNode" for job in ("learn", "robot", "follow")},
    **{("recorder", job): "recorder:RecorderNode" for job in ("learn", "robot", "follow")},
}
_LONGEST_LINGER_S = 4.0


def main() -> None:
    """Spin the node until it finishes, a signal comes, or the process that started it is gone."""
    end_requested = EndRequest()
    ours, for_ros = split_off(sys.argv[1:])
    parser = argparse.ArgumentParser(prog="tmpi_node", description=__doc__)
    parser.add_argument("node", choices=sorted({node for node, _ in _NODES}))
    parser.add_argument("job", nargs="?", choices=("learn", "robot", "follow"))
    arguments = parser.parse_args(ours)
    job = arguments.job or next(job for node, job in _NODES if node == arguments.node)
    if (arguments.node, job) not in _NODES:
        parser.error(f"{job} has no {arguments.node} node")
    os.environ.update(node_environment(simulated=job == "learn"))
    supervisor = os.environ.get(SUPERVISOR_PID)

    with exit_on_error():
        with needs_extra("ros"):
            import rclpy
            from rclpy.executors import SingleThreadedExecutor
            from rclpy.signals import SignalHandlerOptions
        given = RosArguments.parse(for_ros)
        namespace = given.namespace or f"/{HOME_NAMESPACE}"
        remaps = given.remaps_in(robot_namespace(namespace)) if job != "learn" else []
        remaps += ["-r", f"{FINAL_COMMANDS}:={join(robot_namespace(namespace), 'cmd_vel')}"]
        try:
            # rclpy's own handlers would end the context before a last stop command could be sent.
            rclpy.init(
                args=[FLAG, *remaps, *for_ros], signal_handler_options=SignalHandlerOptions.NO
            )
        except RuntimeError as error:
            raise InputError(f"{FLAG}: {str(error).partition(', at ')[0]}") from None
        node = resolve_name(f"tmpi_control.nodes.{_NODES[arguments.node, job]}")(
            arguments.node, job
        )
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        try:
            while not (node.finished or end_requested):
                executor.spin_once()
                if supervisor and str(os.getppid()) != supervisor:
                    break
            deadline = time.monotonic() + _LONGEST_LINGER_S
            while node.must_linger() and time.monotonic() < deadline:
                executor.spin_once()
        finally:
            try:
                node.close()
            finally:
                executor.shutdown()
                node.destroy_node()
                rclpy.shutdown()

"""The environment variables that a node is started with."""

from __future__ import annotations

import os

SUPERVISOR_PID = "TMPI_SUPERVISOR_PID"
HAS_KEYS = "TMPI_HAS_KEYS"
ROBOT_NAMESPACE = "TMPI_ROBOT_NAMESPACE"
START_KEY = "g"
HOME_NAMESPACE = "tmpi"
FINAL_COMMANDS = "final_cmd_vel"
"""Another name for the robot's cmd_vel, which a remap of that one leaves within reach."""
_UNLESS_SET = {
    "OPENBLAS_NUM_THREADS": "1",
    "RCUTILS_CONSOLE_OUTPUT_FORMAT": "[{severity}] {message}",
    # Shared memory can block a node for 0.33 s when any other starts: eProsima/Fast-DDS#6535.
    "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4",
}


def robot_namespace(ours: str) -> str:
    """Return where the robot's relative topics are, for a node in this namespace."""
    return os.environ.get(ROBOT_NAMESPACE) or ("/" if ours == f"/{HOME_NAMESPACE}" else ours)


def node_environment(*, simulated: bool) -> dict[str, str]:
    """Return what to set for a node. A simulation stays on this host, whatever ROS was told."""
    variables = {name: os.environ.get(name, value) for name, value in _UNLESS_SET.items()}
    if os.environ.get("ROS_DISCOVERY_SERVER"):
        # An ordinary client learns only of topics that it has, but we choose ours by the graph.
        variables["ROS_SUPER_CLIENT"] = "true"
    if simulated:
        variables |= {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
        if os.environ.get("ROS_DISTRO") == "humble":
            variables["ROS_LOCALHOST_ONLY"] = "1"
    return variables

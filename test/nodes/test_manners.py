"""Remaps, namespaces, parameters, discovery and QoS, as any ROS node honours them."""

import shutil
import socket
import sys
from pathlib import Path

import pytest

from support.messages import path_message
from support.processes import TMPI, Process, unique_name

pytestmark = pytest.mark.usefixtures("ros")
NODE = [sys.executable, "-m", "tmpi_control.nodes"]


def test_ros_args_give_the_namespace_remaps_and_settings(plant, started, probe):
    from geometry_msgs.msg import Twist

    robot = plant()
    remapped = probe.listen(Twist, f"/{robot.namespace}/cmd_vel_nav")
    rules = ["-r", f"__ns:=/{robot.namespace}", "-r", "cmd_vel:=cmd_vel_nav"]
    parameters = ["-p", "speed:=0.08", "-p", "enable_stamped_cmd_vel:=true"]
    started(Process([*TMPI, "robot", "--algorithm=tmpi", "--ros-args", *rules, *parameters]))
    probe.call(f"/{robot.namespace}/tmpi/start")
    probe.until(lambda: any(command.linear.x == 0.08 for command in remapped))
    assert robot.furthest() < 0.01


def test_without_a_namespace_a_remap_means_the_robots_topic(plant, started):
    robot = plant()
    rules = [f"{name}:={robot.namespace}/{name}" for name in ("odom", "cmd_vel")]
    run = started(
        Process([*TMPI, "robot", "--autostart", "--ros-args", "-r", rules[0], "-r", rules[1]])
    )
    assert run.until(robot.is_driving)


@pytest.mark.parametrize("job", ["learn", "robot"])
def test_a_simulation_cannot_be_remapped_onto_a_robot(plant, tmpi, job):
    robot = plant()
    hurried = ["--sim", "--autostart", "--real-time-factor=4", "--timeout=1"] * (job == "robot")
    rules = ["-r", f"__ns:=/{robot.namespace}", "-r", f"cmd_vel:={robot.topics['cmd_topic']}"]
    tmpi(job, "--algorithm=tmpi", "--episodes=1", *hurried, "--ros-args", *rules)
    assert all(state["command"] == [0, 0] for state in robot.states)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "speeed:=0.1"], "did you mean 'speed'"),
        (["--params-file", "mine.yaml"], "did you mean 'arena_radius'"),
        (["-r", "cmd_vel"], "name:=value"),
        (["-r", "__node:=one"], "several nodes"),
        (["-r", "cmd_vel:=1 2"], "--ros-args"),
    ],
)
def test_mistakes_are_refused(tmpi, arguments, message):
    Path("mine.yaml").write_text("/**:\n  ros__parameters:\n    arena: 1.0\n")
    assert message in tmpi("robot", "--sim", "--ros-args", *arguments, status=2)


def test_a_node_run_alone_ignores_a_foreign_parameter_but_not_a_misspelling(started, probe):
    name = unique_name()
    command = [*NODE, "guard", "--ros-args", "-r", f"__ns:=/{name}", "-p"]
    started(Process([*command, "xy_goal_tolerance:=0.25"]))
    assert probe.call(f"/{name}/stop").success
    misspelt = started(Process([*command, "robot_radus:=0.3"]))
    assert (misspelt.wait(), "did you mean 'robot_radius'" in misspelt.output) == (2, True)


def test_as_an_ordinary_client_of_a_discovery_server(plant, started, monkeypatch):
    if not (server := shutil.which("fast-discovery-server", path=Path(sys.prefix, "bin"))):
        pytest.skip("needs the fast-discovery-server of the extra 'ros'")
    with socket.socket(type=socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    started(Process([server, "-i", 0, "-l", "127.0.0.1", "-p", port]))
    monkeypatch.setenv("ROS_DISCOVERY_SERVER", f"127.0.0.1:{port}")
    monkeypatch.setenv("ROS_SUPER_CLIENT", "False")
    robot = plant()
    assert started(robot.tmpi("robot", "run", autostart=True)).until(robot.is_driving)


def test_a_volatile_path_publisher_gets_no_warning(plant, started, probe):
    from nav_msgs.msg import Path
    from rclpy.node import PublisherEventCallbacks

    robot, warnings = plant(), []
    paths = probe.node.create_publisher(
        Path,
        f"/{robot.namespace}/tmpi/path",
        1,
        event_callbacks=PublisherEventCallbacks(incompatible_qos=warnings.append),
    )
    run = started(robot.tmpi("follow", "run", controller="pure_pursuit", autostart=True))
    run.says("no path on")
    probe.until(paths.get_subscription_count)
    paths.publish(path_message([(0, 0), (1, 0)]))
    probe.until(robot.is_driving)
    assert (warnings, "incompatible" in run.output) == ([], False)

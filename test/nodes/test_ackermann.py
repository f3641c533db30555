"""Commanding a car by its steering angle."""

import signal
from math import atan
from pathlib import Path

import pytest

from support.processes import TMPI, Process, options, unique_name
from tmpi_control.geometry import Command


@pytest.fixture
def drive(ros):
    reason = "needs ackermann_msgs, which make test generates"
    return pytest.importorskip("ackermann_msgs.msg", reason=reason).AckermannDriveStamped


@pytest.fixture
def car(drive, probe):
    """Stand in for a car that does not move; return its namespace and the commands it hears."""
    from nav_msgs.msg import Odometry

    name = unique_name()
    odometry = probe.node.create_publisher(Odometry, f"/{name}/odom", 10)
    probe.node.create_timer(0.05, lambda: odometry.publish(Odometry()))
    return name, probe.listen(drive, f"/{name}/cmd_vel")


def guard_of(name, **settings):
    parameters = {"autostart": True, "speed": 0.7, "timeout": 2, **settings}
    given = [part for key, value in parameters.items() for part in ("-p", f"{key}:={value}")]
    node = [TMPI[0], "-m", "tmpi_control.nodes", "guard", "robot"]
    return Process([*node, "--ros-args", "-r", f"__ns:=/{name}", *given])


def hears_hindrance(probe, name, text):
    from std_msgs.msg import String

    states = probe.listen(String, f"/{name}/guard")
    return probe.until(lambda: any(text in state.data for state in states))


@pytest.mark.parametrize(
    ("command", "angle"), [((0.3, 0.1), atan(1 / 3)), ((-0.3, 0.1), -atan(1 / 3)), ((0, 1), 0)]
)
def test_a_message_has_the_angle_of_a_wheelbase_of_one_metre_as_it_arrives(drive, command, angle):
    from rclpy.serialization import deserialize_message, serialize_message

    from tmpi_control.nodes.messages import command_to_message, message_to_command

    sent = command_to_message(Command(*command), drive)
    arrived = deserialize_message(serialize_message(sent), drive)
    assert (arrived.drive.speed, arrived.drive.steering_angle) == pytest.approx((command[0], angle))
    assert message_to_command(arrived) == message_to_command(sent)
    assert message_to_command(arrived) == pytest.approx(command if command[0] else (0, 0))


def test_a_car_gets_its_angles_and_a_final_stop(car, probe, started):
    from geometry_msgs.msg import Twist, Vector3

    name, heard = car
    request = Twist(linear=Vector3(x=1.4), angular=Vector3(z=0.6))
    requests = probe.node.create_publisher(Twist, f"/{name}/cmd_request", 1)
    probe.node.create_timer(0.05, lambda: requests.publish(request))
    guard = started(guard_of(name, vehicle="car"))
    # A guard that took its own rounded commands for another node's would stop at the first.
    probe.until(lambda: sum(message.drive.speed > 0 for message in heard) > 20)
    last = heard[-1].drive
    assert (last.speed, last.steering_angle) == pytest.approx((0.7, atan(0.6 / 1.4)))
    guard.signal_all(signal.SIGINT)
    assert guard.wait() == 0
    assert probe.until(lambda: heard[-1].drive.speed == heard[-1].drive.steering_angle == 0)


def test_a_car_run_as_differential_gets_no_command(car, probe, started):
    name, heard = car
    started(guard_of(name))
    assert hears_hindrance(probe, name, "set vehicle:=car")
    assert not probe.node.count_publishers(f"/{name}/cmd_vel")
    assert not heard


def test_without_ackermann_msgs_it_says_so(car, probe, started, monkeypatch):
    Path("ackermann_msgs.py").write_text("raise ModuleNotFoundError")
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()), prepend=":")
    started(guard_of(car[0], vehicle="car"))
    assert hears_hindrance(probe, car[0], "the package ackermann_msgs is not installed")


def test_a_simulated_cars_commands_are_recorded_and_read_back(drive, tmpi):
    pytest.importorskip("rosbags", reason="needs the extra 'bags'")
    from rosbags.highlevel import AnyReader

    Path("path.csv").write_text("x,y\n0,0\n1,0\n2,0\n3,0\n")
    car = options(vehicle="car", cmd_type="ackermann", controller="pure_pursuit", speed=0.5)
    run = options(path="path.csv", goal_tolerance=0.2, out="run", timeout=2, real_time_factor=2)
    tmpi("follow", "--sim", "--autostart", "--record", *car, *run)
    assert tmpi("bag", "analyze", "run/bag", "--json")["steers_by_angle"]
    with AnyReader([Path("run/bag")]) as reader:
        commands = [c for c in reader.connections if c.topic.endswith("cmd_vel")]
        read = [reader.deserialize(data, c.msgtype) for c, _, data in reader.messages(commands)]
    assert max(message.drive.speed for message in read) == pytest.approx(0.5, abs=0.05)


def test_a_cars_path_with_a_cusp_and_no_headings_is_logged(ros, tmpi):
    Path("path.csv").write_text("x,y\n0,0\n1,0\n0.4,0\n")
    car = options(vehicle="car", controller="pure_pursuit", speed=0.5, goal_tolerance=0.2)
    run = options(path="path.csv", out="run", timeout=2, real_time_factor=2)
    tmpi("follow", "--sim", "--autostart", *car, *run)
    assert Path("run/path.csv").read_text() == "x,y\n0.0,0.0\n1.0,0.0\n0.4,0.0\n"

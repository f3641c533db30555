"""Nav2's FollowPath action, with a client over DDS."""

import json
import math
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("nav2_msgs", reason="needs nav2_msgs, which make test generates")

from geometry_msgs.msg import Twist, TwistStamped
from nav2_msgs.msg import SpeedLimit

from interfaces.build import PREFIXES, environment_of
from support.follow_path_client import ABORTED, CANCELED, SUCCEEDED, Client

PHYSICS = {"delay": 0.1, "lag": 0.1, "weak": 0.97}
LONG = [(0, 0), (50, 0)]


@pytest.fixture
def serving(plant, started, robot_policy):
    def start(habits=None, says="no path on", **settings):
        robot = plant(**{"speedup": 2, "physics": PHYSICS, **(habits or {})})
        usual = {"policy": robot_policy, "speed": 0.2, "autostart": True, "timeout": 1}
        topics = {"namespace": robot.namespace, "odom_topic": "odom", "cmd_topic": "cmd_vel"}
        run = started(robot.tmpi("follow", "run", **usual | topics | settings))
        run.says(says)
        return robot, run

    return start


def pose_of(robot):
    return robot.states[-1]["pose"]


def wait(probe, robot, seconds):
    first = len(robot.states)
    probe.until(lambda: len(robot.states) > first + 20 * seconds)


@pytest.mark.parametrize("distro", PREFIXES)
def test_each_version_of_the_action_is_served(serving, distro):
    if not (PREFIXES[distro] / "share/nav2_msgs").is_dir():
        pytest.skip("needs the versions of nav2_msgs that make test generates")
    env = environment_of(distro)
    robot, _ = serving(env=env)
    env["PYTHONPATH"] += f"{os.pathsep}{Path(__file__).parents[1]}"
    command = [sys.executable, "-m", "support.follow_path_client", robot.namespace]
    subprocess.run(command, env=os.environ | env, check=True)
    outcomes, feedback = json.loads(Path("heard.json").read_text())
    codes = [None, None] if distro == "humble" else [0, 103]
    assert outcomes == [[SUCCEEDED, codes[0]], [ABORTED, codes[1]]]
    distances, speeds = zip(*feedback, strict=True)
    assert (distances[0], distances[-1], max(speeds)) == pytest.approx((0.4, 0, 0.2), abs=0.04)


def test_replans_in_the_map_cause_no_stop_and_it_ends_on_the_last_pose(serving, probe):
    robot, _ = serving({"map": (5.0, 1.0, math.pi / 2)})
    client, replaced = Client(probe, robot.namespace), []
    while pose_of(robot)[0] < 0.9:
        replaced.append(client.send([(5, 1 + pose_of(robot)[0], 0), (5, 2.2, 2.5)], "map"))
        wait(probe, robot, 1)
    assert client.outcome() == (SUCCEEDED, 0)
    assert {client.outcome(ending)[0] for ending in replaced[:-1]} == {ABORTED}
    assert min(s["command"][0] for s in robot.states if 0.1 < s["pose"][0] < 1) > 0.15
    assert pose_of(robot)[:2] == pytest.approx((1.2, 0), abs=0.01)
    assert pose_of(robot)[2] == pytest.approx(2.5 - math.pi / 2, abs=0.03)


def test_after_a_cancel_it_is_silent_while_a_recovery_drives(serving, probe):
    robot, run = serving()
    client, heard = (
        Client(probe, robot.namespace),
        probe.listen(TwistStamped, robot.topics["cmd_topic"]),
    )
    wait(probe, robot, 1)
    assert heard == []
    client.send(LONG)
    probe.until(robot.is_driving)
    client.handle.cancel_goal_async()
    assert client.outcome() == (CANCELED, 0)
    probe.until(robot.is_stopped)

    recovery, spin = (
        probe.node.create_publisher(TwistStamped, robot.topics["cmd_topic"], 1),
        TwistStamped(),
    )
    spin.header.stamp.sec, spin.twist.angular.z = 10**9, 1.5
    probe.until(lambda: recovery.publish(spin) or pose_of(robot)[2] > 0.7)
    first = len(robot.states)
    probe.until(lambda: pose_of(robot)[2] < 0)
    assert all(state["command"] == [0, 1.5] for state in robot.states[first:])
    spin.twist.angular.z = 0.0
    recovery.publish(spin)

    client.send([pose_of(robot)[:2], (0.6, 0)])
    assert client.outcome() == (SUCCEEDED, 0)
    client.send(LONG)
    probe.until(robot.is_driving)
    run.signal_all(signal.SIGINT)
    assert client.outcome()[0] == ABORTED


def test_the_speed_limit_is_kept_in_metres_and_in_percent(serving, probe):
    robot, _ = serving()
    limits = probe.node.create_publisher(SpeedLimit, f"/{robot.namespace}/speed_limit", 1)
    Client(probe, robot.namespace).send(LONG)
    probe.until(limits.get_subscription_count)
    for limit, percentage, speed in ((0.05, False, 0.05), (50.0, True, 0.1), (0.0, False, 0.2)):
        limits.publish(SpeedLimit(speed_limit=limit, percentage=percentage))
        assert probe.until(
            lambda v=speed: robot.states[-1]["command"][0] == pytest.approx(v, rel=0.03)
        )


def test_what_stops_the_robot_aborts_the_goal_with_its_code(serving, probe):
    robot, run = serving({"obstacle": 3.0, "map": (0.0, 0.0, 0.0)})
    client = Client(probe, robot.namespace)
    assert client.outcome(client.send(LONG, "nowhere")) == (ABORTED, 102)
    assert client.outcome(client.send([(9, 9), (10, 9)])) == (ABORTED, 103)
    for fault, cure, code in (
        ({"obstacle": 0.25}, {"obstacle": 3.0}, 106),
        ({"map": (0.0, 0.5, 0.0)}, {"map": (0.0, 0.0, 0.0)}, 106),
        ({"map": None}, {"map": (0.0, 0.0, 0.0)}, 102),
        ({"frozen": True}, {"frozen": False}, 105),
    ):
        client.send(LONG, "map")
        probe.until(robot.is_driving)
        robot.inject(**fault)
        assert client.outcome() == (ABORTED, code)
        probe.until(robot.is_stopped)
        robot.inject(**cure)
        wait(probe, robot, 1)  # Within a goal, the cure of a relocalisation would be another.
    client.send(LONG, "map")
    probe.until(robot.is_driving)
    probe.call(f"/{robot.namespace}/stop")
    assert client.outcome() == (ABORTED, 107)
    run.says("goal aborted with 107 CONTROLLER_TIMED_OUT: stopped: by the user")
    assert "goal aborted with 106 NO_VALID_CONTROL: an obstacle is in the way" in run.output
    assert (
        " ".join(re.findall(r"aborted with (\d+)", run.output)[-7:])
        == "102 103 106 106 102 105 107"
    )


def test_replans_do_not_put_off_the_abort_before_an_obstacle(serving, probe):
    robot, run = serving({"wall": 0.8, "speedup": 1}, scan_yaw=0)
    client = Client(probe, robot.namespace)
    while "goal aborted with 106" not in run.output:
        client.send([pose_of(robot)[:2], (2, 0)])
        wait(probe, robot, 0.7)
        assert sum(state["pose"][0] > 0.45 for state in robot.states) < 20 * 6
    assert 0.45 < robot.furthest() < 0.53


def test_a_recoverys_last_zero_does_not_end_the_next_goal(serving, probe):
    robot, _ = serving()
    topic = robot.topics["cmd_topic"]
    client, recovery = (
        Client(probe, robot.namespace),
        probe.node.create_publisher(TwistStamped, topic, 1),
    )
    probe.until(lambda: recovery.get_subscription_count() == 2)
    zeros = [TwistStamped()]  # It follows on the heels of our first command.
    probe.node.create_subscription(
        TwistStamped, topic, lambda _: zeros and recovery.publish(zeros.pop()), 1
    )
    assert client.outcome(client.send([(0, 0), (0.5, 0)])) == (SUCCEEDED, 0)
    assert not zeros


def test_it_neither_learns_from_a_collision_monitor_nor_gives_in_to_one(serving, probe, tmpi):
    robot, run = serving({"stamped": False}, "nobody listening", cmd_topic="cmd_vel_nav")
    passed, share = probe.node.create_publisher(Twist, robot.topics["cmd_topic"], 1), [1.0]

    def monitor(command):
        command.linear.x *= share[0]
        command.angular.z *= share[0]
        passed.publish(command)

    probe.node.create_subscription(Twist, f"/{robot.namespace}/cmd_vel_nav", monitor, 1)
    probe.until(lambda: "no path on" in run.output)
    client = Client(probe, robot.namespace)
    ending = client.send(LONG)
    for share[0], seconds in ((1.0, 3), (0.15, 5), (0.0, 2), (0.75, 16)):
        wait(probe, robot, seconds)
    assert not ending.done()
    assert max(abs(state["pose"][1]) for state in robot.states) < 0.01
    share[0] = 0.0
    assert client.outcome() == (ABORTED, 106)
    run.signal_all(signal.SIGINT)
    assert run.wait() == 0, run.output
    response = tmpi("report", "run", "--json")["runs"][0]["response"]
    assert response["speed_gain"] == pytest.approx(1, abs=0.05)

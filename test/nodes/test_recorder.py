"""Recording runs, and playing a bag to the nodes."""

import signal
from itertools import cycle
from pathlib import Path

import pytest

from support.messages import path_message
from support.processes import TMPI, Process, episode_rows, options, unique_name

pytest.importorskip("rosbags", reason="needs the extra 'bags'")
pytestmark = pytest.mark.usefixtures("ros")


@pytest.mark.parametrize(
    "job",
    [
        ["learn", "--episodes=20"],
        ["robot", "--sim", "--autostart", "--episodes=2", "--real-time-factor=4", "--timeout=1"],
    ],
    ids=["learn", "robot"],
)
def test_a_recorded_run_has_the_episodes_of_its_csv(tmpi, job):
    tmpi(*job, "--record", "--out=run")
    figures = tmpi("bag", "analyze", "run/bag", "--json")
    assert figures["complete"]
    assert [{k: str(v) for k, v in e.items()} for e in figures["episodes"]] == episode_rows("run")
    assert figures["response"]["delay_s"] == pytest.approx(0.2 * (job[0] == "robot"), abs=0.05)


def test_a_killed_run_leaves_a_bag_that_standard_tools_read(started):
    from rosbags.highlevel import AnyReader

    run = started(Process([*TMPI, "learn", "--record", *options(out="run", episodes=10**6)]))
    run.until(lambda: len(episode_rows("run")) > 60)
    run.signal_all(signal.SIGKILL)
    run.wait()
    with AnyReader([Path("run/bag")]) as reader:
        odometry = [
            reader.deserialize(data, c.msgtype)
            for c, _, data in reader.messages()
            if "odom" in c.topic
        ]
    assert odometry[-1].header.stamp.sec > 10


def test_the_learner_steers_on_a_bag_played_twice_under_sim_time(tmpi, started, probe):
    from geometry_msgs.msg import Twist
    from nav_msgs.msg import Odometry
    from rclpy.serialization import deserialize_message
    from rosbags.rosbag2 import Reader
    from rosgraph_msgs.msg import Clock

    tmpi(
        "learn",
        "--no-ros",
        "--record",
        *options(out="old", episodes=1, speed=0.12, max_turn_rate=1),
    )
    with Reader(Path("old/bag")) as reader:
        played = [
            deserialize_message(data, Odometry)
            for c, _, data in reader.messages()
            if c.topic == "/odom"
        ]
    name = unique_name()
    commands = probe.listen(Twist, f"/{name}/cmd_vel")
    odometry, clock = (
        probe.node.create_publisher(Odometry, f"/{name}/odom", 10),
        probe.node.create_publisher(Clock, "/clock", 1),
    )
    topics = options(odom_topic=f"/{name}/odom", cmd_topic=f"/{name}/cmd_vel", namespace=name)
    topics += ["--algorithm=tmpi"]  # Its first episode begins at once.
    run = started(Process([*TMPI, "robot", "--autostart", "--use-sim-time", "--out=run", *topics]))
    looped = cycle(played[:25])

    def play():
        message = next(looped)
        clock.publish(Clock(clock=message.header.stamp))
        odometry.publish(message)

    probe.node.create_timer(0.05, play)
    probe.until(lambda: sum("jumped" in row["reason"] for row in episode_rows("run")) >= 2)
    assert any(command.linear.x > 0 for command in commands)
    run.signal_all(signal.SIGINT)
    assert run.wait() == 0


def test_a_latched_path_is_recorded_once_and_would_be_played_latched(started, plant, probe):
    from nav_msgs.msg import Path as PathMessage
    from rosbags.interfaces import QosDurability, QosReliability
    from rosbags.rosbag2 import Reader

    from tmpi_control.nodes.bases.node import LATCHED

    robot = plant(speedup=2)
    topic = f"/{robot.namespace}/tmpi/path"
    probe.node.create_publisher(PathMessage, topic, LATCHED).publish(
        path_message([(0, 0), (0.3, 0)])
    )
    run = robot.tmpi(
        "follow", "run", controller="pure_pursuit", record=True, autostart=True, timeout=1
    )
    assert started(run).wait() == 0
    with Reader(Path("run/bag")) as reader:
        connections = {c.topic: c for c in reader.connections}
    path, odometry = connections[topic], connections[robot.topics["odom_topic"]]
    assert path.msgcount == 1
    assert path.ext.offered_qos_profiles[0].durability == QosDurability.TRANSIENT_LOCAL
    assert odometry.ext.offered_qos_profiles[0].reliability == QosReliability.BEST_EFFORT

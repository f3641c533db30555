"""Poses in TF, turtlesim, and cars."""

import math
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rosbags", reason="needs the extra 'bags'")

from support.bags import (
    EPOCH,
    ackermann,
    driving,
    header,
    make,
    odometry,
    pose,
    together,
    transform,
    twist,
    write_bag,
    write_ros1_bag,
)
from tmpi_control.bags.recording import read_recording
from tmpi_control.errors import InputError

STEPS = list(driving(seconds=5))
TRACK = np.array([(EPOCH + time, *place) for time, place, _ in STEPS])
COMMANDS = np.array([(EPOCH + time, *command) for time, _, command in STEPS])
either_ros = pytest.mark.parametrize("write", [write_bag, write_ros1_bag])


def bag_of(messages_at, write=write_bag):
    """Write a bag from a function of stamp, pose and command to messages by topic."""
    messages = [
        (topic, time, message)
        for time, place, command in STEPS
        for topic, message in messages_at(EPOCH + time, place, command).items()
    ]
    return write(Path("the.bag"), messages)


def assert_is_the_drive(recording, *topics):
    assert (recording.odom_topic, recording.cmd_topic, recording.missing) == (*topics, [])
    assert recording.poses == pytest.approx(TRACK, abs=1e-6)
    assert recording.commands == pytest.approx(COMMANDS, abs=1e-6)


@either_ros
@pytest.mark.parametrize(
    ("frames", "topic"),
    [
        (("odom", "base_link"), "/tf"),
        (("/one/odom", "/one/base_footprint"), "/tf"),
        (("odom", "base_link"), "/one/tf"),
        (("map", "base_link"), "/tf"),
    ],
)
def test_poses_only_in_tf(write, frames, topic):
    def messages(stamp, place, command):
        links = [("earth", frames[0], 9, 0, 0), (*frames, *place), (frames[1], "base", 0, 0, 1)]
        return {
            topic: together(*(transform(stamp, *link) for link in links)),
            "/one/cmd_vel": twist(*command),
        }

    recording = read_recording(bag_of(messages, write))
    assert_is_the_drive(recording, topic, "/one/cmd_vel")
    assert recording.frame == frames[0].lstrip("/")


def test_of_two_robots_in_tf_the_user_chooses_one_by_its_frame():
    def messages(stamp, place, command):
        one = transform(stamp, "a/odom", "a/base_link", 0, 0, 0)
        return {
            "/tf": together(one, transform(stamp, "b/odom", "b/base_link", *place)),
            "/a/cmd_vel": twist(0, 0),
            "/b/cmd_vel": twist(*command),
        }

    bag = bag_of(messages)
    with pytest.raises(InputError, match="among /tf:a/base_link, /tf:b/base_link"):
        read_recording(bag)
    assert_is_the_drive(read_recording(bag, "/tf:b/base_link"), "/tf", "/b/cmd_vel")
    with pytest.raises(InputError, match="no moving frame 'c'"):
        read_recording(bag, "/tf:c")


@pytest.mark.parametrize(("other", "named"), [("/odom", "/tf"), ("/amcl_pose", "")])
def test_tf_comes_after_an_odometry_topic_and_before_other_poses(other, named):
    def messages(stamp, place, command):
        localised = make("geometry_msgs/PoseStamped", header(stamp, "map"), pose(0, 0, 0))
        return {
            other: odometry(stamp, 0, 0, 0) if named else localised,
            "/tf": transform(stamp, "odom", "base_link", *place),
            "/cmd_vel": twist(*command),
        }

    bag = bag_of(messages)
    assert_is_the_drive(read_recording(bag, named), "/tf", "/cmd_vel")
    assert read_recording(bag).odom_topic == (other if named else "/tf")


@pytest.mark.parametrize(
    ("write", "package"),
    [(write_ros1_bag, "turtlesim"), (write_bag, "turtlesim"), (write_bag, "turtlesim_msgs")],
)
def test_turtlesim(write, package):
    def messages(_, place, command):
        turtle = make(f"{package}/Pose", *place, 7, 8)
        return {"/turtle1/pose": turtle, "/turtle1/cmd_vel": twist(*command)}

    recording = read_recording(bag_of(messages, write))
    assert_is_the_drive(recording, "/turtle1/pose", "/turtle1/cmd_vel")
    assert not recording.steers_by_angle


MUX = "/vesc/{}_level/ackermann_cmd_mux/{}"


@either_ros
@pytest.mark.parametrize("stamped", [False, True])
@pytest.mark.parametrize(
    "topics",
    [
        ["/drive", "/teleop"],
        ["/ackermann_cmd", "/drive"],
        [MUX.format("low", "output"), MUX.format("high", "output"), MUX.format("low", "input/a")],
    ],
)
def test_a_cars_commands_are_turn_rates_at_a_wheelbase_of_a_metre(write, stamped, topics):
    def messages(stamp, place, command):
        drive = ackermann(
            command[0], math.atan(command[1] / command[0]), stamp if stamped else None
        )
        return {"/vesc/odom": odometry(stamp, *place), **dict.fromkeys(topics, drive)}

    recording = read_recording(bag_of(messages, write))
    assert_is_the_drive(recording, "/vesc/odom", topics[0])
    assert recording.steers_by_angle

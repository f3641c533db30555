"""Bags in every form and state."""

import os
import shutil
import sqlite3
from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np
import pytest
import yaml

pytest.importorskip("rosbags", reason="needs the extra 'bags'")

from rosbags.rosbag2 import CompressionFormat, CompressionMode

from support.bags import (
    EPOCH,
    driving,
    header,
    make,
    odometry,
    pose,
    robot_messages,
    twist,
    write_bag,
)
from tmpi_control.bags.evidence import read_evidence
from tmpi_control.bags.recording import read_recording
from tmpi_control.diagnosis.diagnosis import diagnose
from tmpi_control.diagnosis.figures import figures_of
from tmpi_control.errors import InputError


def analyze(path, **topics):
    return figures_of(diagnose(read_evidence(Path(path), **topics), None), [])


def assert_is_our_robot(figures, complete=True):
    assert (figures["duration_s"], figures["path_length_m"]) == pytest.approx(
        (29.95, 5.95), abs=0.1
    )
    assert figures["response"]["delay_s"] == pytest.approx(0.2, abs=0.03)
    assert figures["response"]["turn_gain"] == pytest.approx(0.8, abs=0.02)
    assert figures["complete"] is complete


@pytest.mark.parametrize(
    ("storage", "mode"),
    [*((s, m) for s in ("MCAP", "SQLITE3") for m in ("", "FILE", "MESSAGE")), ("MCAP", "STORAGE")],
)
def test_any_storage_and_compression_as_a_folder_or_a_bare_file(storage, mode):
    compression = mode and (CompressionMode[mode], CompressionFormat.ZSTD)
    bag = write_bag(Path("bag"), robot_messages(), storage, compression)
    assert_is_our_robot(analyze(bag))
    assert_is_our_robot(analyze(next(bag.glob("bag*"))))


@pytest.mark.parametrize(
    "stamp",
    [
        lambda time: 0,
        lambda time: 5,
        lambda time: EPOCH + time + 500,
        lambda time: (EPOCH + time) * (round(time * 20) % 7 != 3),
        lambda time: 1 + round(time * 20) // 2 / 10,
        lambda time: 100 + time - 50 * (time > 12),
        lambda time: 100 + time + EPOCH * (time > 12),
    ],
    ids=["zero", "stuck", "skewed", "some zero", "repeated", "jumping back", "set by NTP"],
)
def test_odd_stamps(stamp):
    assert_is_our_robot(analyze(write_bag(Path("bag"), robot_messages(stamp=stamp))))


def test_simulated_time_counts_not_the_recorders():
    slowed = (
        (topic, 3 * time, message)
        for topic, time, message in robot_messages(stamp=lambda time: 1 + time)
    )
    figures = analyze(write_bag(Path("bag"), slowed))
    assert_is_our_robot(figures)
    assert figures["real_time_factor"] == pytest.approx(1 / 3, abs=0.01)


def test_gaps_jumps_and_nans_are_counted_and_not_taken_for_driving():
    def messages():
        for time, (x, y, yaw), command in driving():
            if not 10 < time < 11:
                yield (
                    "/odom",
                    time,
                    odometry(EPOCH + time, np.nan if time == 5 else x + 9 * (time > 20), y, yaw),
                )
            yield "/cmd_vel", time, twist(*command)

    figures = analyze(write_bag(Path("bag"), messages()))
    assert_is_our_robot(figures)
    assert (figures["gaps"], figures["jumps"], figures["unusable_poses"]) == (1, 1, 1)


def test_overtaken_messages_are_no_jump_of_the_clock():
    messages = list(robot_messages())
    for k in range(20, len(messages) - 2, 40):
        (topic, early, first), (_, late, second) = messages[k], messages[k + 2]
        messages[k], messages[k + 2] = (topic, early, second), (topic, late, first)
    assert_is_our_robot(analyze(write_bag(Path("bag"), messages)))


def test_a_short_fast_drive_in_a_parked_bag_is_no_jump():
    messages = (
        ("/odom", k / 10, odometry(1 + k / 10, 0.08 * min(k, 50), 0, 0)) for k in range(3000)
    )
    file = (write_bag(Path("bag"), messages) / "bag.mcap").rename("lab_2024.mcap")
    figures = analyze(file)
    assert (figures["path_length_m"], figures["jumps"], figures["complete"]) == (4, 0, True)


def test_a_pose_only_topic_serves_and_a_goal_does_not():
    def messages():
        for time, place, _ in driving():
            for topic in ("/mocap/pose", "/goal_pose"):
                yield (
                    topic,
                    time,
                    make("geometry_msgs/PoseStamped", header(EPOCH + time), pose(*place)),
                )

    figures = analyze(write_bag(Path("bag"), messages()))
    assert (figures["odom_topic"], figures["response"]) == ("/mocap/pose", None)


def test_of_two_robots_the_user_chooses_one_and_its_commands_follow():
    bag = write_bag(
        Path("bag"), chain(robot_messages("/a", gain=0.5), robot_messages("/b")), "SQLITE3"
    )
    with pytest.raises(
        InputError, match=r"(?s)choose --odom-topic among /a/odom, /b/odom.*/a/cmd_vel"
    ):
        analyze(bag)
    figures = analyze(bag, odom_topic="b/odom")
    assert figures["cmd_topic"] == "/b/cmd_vel"
    assert_is_our_robot(figures)


def test_unknown_types_and_garbled_messages_do_no_harm():
    bag = write_bag(Path("bag"), chain(robot_messages(), [("/other", 1, twist(0, 0))]), "SQLITE3")
    with closing(sqlite3.connect(bag / "bag.db3")) as database, database:
        database.execute("UPDATE topics SET type = 'acme/msg/Secret' WHERE name = '/other'")
        database.execute("UPDATE message_definitions SET encoded_message_definition = '?!'")
        database.execute("UPDATE messages SET data = x'0001000000' WHERE id = 101")
    figures = analyze(bag)
    assert_is_our_robot(figures, complete=False)
    assert figures["warnings"] == ["1 messages could not be decoded"]


def test_a_damaged_chunk_ends_the_reading_and_keeps_those_before():
    file = write_bag(Path("bag"), robot_messages(seconds=200)) / "bag.mcap"
    with file.open("r+b") as stream:
        stream.seek(file.stat().st_size * 3 // 4)
        stream.write(b"\xff" * 2000)
    recording = read_recording(file)
    assert 2000 < len(recording.poses) == pytest.approx(len(recording.commands), abs=1)
    assert "stopped early" in recording.missing[0]


@pytest.fixture
def split_bag():
    messages, folder = list(robot_messages()), Path("split")
    folder.mkdir()
    for number in range(3):
        part = write_bag(Path(f"p{number}"), messages[400 * number : 400 * (number + 1)])
        shutil.copy(part / f"p{number}.mcap", folder / f"split_{number}.mcap")
    listed = {"relative_file_paths": sorted(os.listdir(folder)), "message_count": 1200}
    (folder / "metadata.yaml").write_text(yaml.safe_dump({"rosbag2_bagfile_information": listed}))
    return folder


def test_part_of_a_split_bag_is_never_passed_off_as_the_whole(split_bag):
    assert_is_our_robot(analyze(split_bag))
    assert "only one part" in analyze(split_bag / "split_0.mcap")["warnings"][0]
    (split_bag / "split_1.mcap").unlink()
    with pytest.raises(InputError, match=r"lacks split_1\.mcap"):
        analyze(split_bag)
    (split_bag / "metadata.yaml").unlink()
    assert "parts 1 of this split bag are not there" in analyze(split_bag)["warnings"]
    assert not analyze(split_bag / "split_0.mcap")["complete"]


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_a_truncated_file_gives_its_start_and_says_so(storage):
    file = next(write_bag(Path("bag"), robot_messages(seconds=200), storage).glob("bag*"))
    os.truncate(file, file.stat().st_size * 2 // 3)
    before = file.read_bytes()
    figures = analyze("bag")
    assert 30 < figures["duration_s"] < 150
    assert "cut off" in figures["warnings"][0]
    assert file.read_bytes() == before


@pytest.mark.parametrize("name", ["x.mcap", "x.db3", "x.bag", "x.mcap.zstd", "x.txt"])
@pytest.mark.parametrize("content", [b"", b"not a bag at all" * 99], ids=["empty", "text"])
def test_what_is_no_bag_is_refused(name, content):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        analyze(name)


def test_a_config_file_means_a_run_without_a_recording_only_where_there_is_no_bag():
    for folder in (write_bag(Path("recorded"), robot_messages()), Path("run")):
        folder.mkdir(exist_ok=True)
        (folder / "config.yaml").touch()
    assert_is_our_robot(analyze("recorded"))
    with pytest.raises(InputError, match="made without 'record'"):
        analyze("run")

"""A bag's gyro, localiser and plans."""

import math
import pickle
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rosbags", reason="needs the extra 'bags'")

from support.bags import (
    PUBLIC,
    driving,
    header,
    imu,
    make,
    plan,
    pose,
    robot_messages,
    transform,
    twist,
    write_bag,
    write_ros1_bag,
)
from tmpi_control.bags.evidence import read_evidence
from tmpi_control.errors import InputError

STEPS = list(driving(seconds=5))
TRACK = np.array([place for _, place, _ in STEPS])
AHEAD = [(0, 0, 0), (1, 0, 0.5), (2, 1, 1)]


def evidence_of(*messages, prefix="", write=write_bag, **topics):
    """Read a bag whose robot's clock starts at 100 s, and runs at half the recorder's pace."""
    both = [*robot_messages(prefix, stamp=lambda time: 100 + time, seconds=5), *messages]
    slowed = [(topic, 2 * time, message) for topic, time, message in both]
    slowed.sort(key=lambda message: message[1])
    return read_evidence(write(Path("the.bag"), slowed), **topics)


def gyro_messages(topic="/imu", rate=0.5, **how):
    return [(topic, k / 10, imu(7, rate, **how)) for k in range(40)]


def corrections(shift, topic="/tf"):
    return [
        (topic, k / 2, transform(999, "map", "odom", shift(k / 2), 0, math.pi / 2))
        for k in range(10)
    ]


def in_map(shift):
    x, y, yaw = TRACK.T
    return np.column_stack([100 + np.arange(100) / 20, shift - y, x, yaw + math.pi / 2])


@pytest.mark.parametrize("write", [write_bag, write_ros1_bag])
def test_all_sources_are_on_the_clock_of_the_poses(write):
    messages = [*gyro_messages(), *corrections(lambda time: time >= 2)]
    found = evidence_of(*messages, ("/plan", 1, plan(0, "/map", AHEAD)), write=write)
    found = pickle.loads(pickle.dumps(found))
    assert found.gyro.rates == pytest.approx(np.array([(100 + k / 10, 0.5) for k in range(40)]))
    assert found.localiser.source == "TF from map to odom"
    assert found.localiser.poses == pytest.approx(in_map(np.arange(100) >= 40))
    assert found.plans.robot == pytest.approx(found.localiser.poses)
    [(time, poses)] = found.plans.plans
    assert (found.plans.frame, time, found.unused) == ("map", pytest.approx(101), [])
    assert poses == pytest.approx(np.array(AHEAD))


def test_odometry_alone_is_no_other_evidence():
    found = evidence_of()
    assert (found.gyro, found.localiser, found.plans, found.unused) == (None, None, None, [])


@pytest.mark.parametrize("up", [(0, 0, -1), (0, -1, 0), (0.6, 0, 0.8)])
def test_gravity_shows_how_the_imu_is_mounted(up):
    assert evidence_of(*gyro_messages(up=up)).gyro.rates[:, 1] == pytest.approx(0.5)


def test_tf_shows_the_mounting_of_an_imu_that_feels_no_gravity():
    messages = gyro_messages(up=(0, 1, 0))
    for _, _, message in messages:
        message.linear_acceleration.y = 0
    mount = transform(0, "base_link", "imu_link", 0, 0, 0)
    mount.transforms[0].transform.rotation.x = 1  # With w at 1, a quarter turn about x.
    assert evidence_of(*messages, ("/tf_static", 0, mount)).gyro.rates[:, 1] == pytest.approx(0.5)


def test_an_imu_without_rates_gives_way_to_the_next_but_not_to_another_robots():
    unknown = gyro_messages("/a/imu/data")
    for _, _, message in unknown:
        message.angular_velocity_covariance[0] = -1
    others = [*gyro_messages("/a/imu", 0), *gyro_messages("/b/imu")]
    found = evidence_of(*unknown, *others, *gyro_messages("/a/camera/gyro/sample"), prefix="/a")
    assert found.gyro.topic == "/a/camera/gyro/sample"
    assert found.unused[1] == "The IMU on /a/imu/data reports no angular velocity"


def poses_on(topic, frame):
    return [
        (topic, time, make("geometry_msgs/PoseStamped", header(1, frame), pose(x + 3, y, yaw)))
        for time, (x, y, yaw), _ in STEPS[::10]
    ]


def test_a_constant_correction_is_no_localiser_but_places_the_plan():
    found = evidence_of(*corrections(lambda _: 2), ("/plan", 1, plan(0, "map", AHEAD)))
    assert found.localiser is None
    assert found.plans.robot == pytest.approx(in_map(2))


@pytest.mark.parametrize(
    ("topic", "frame", "serves"),
    [("/amcl_pose", "map", True), ("/pose", "odom", False), ("/dock_pose", "map", False)],
)
def test_a_pose_topic_in_another_frame_is_a_localiser(topic, frame, serves):
    localiser = evidence_of(*poses_on(topic, frame)).localiser
    assert bool(localiser) is serves
    if serves:
        assert localiser.poses[2] == pytest.approx(np.add((101, 3, 0, 0), (0, *TRACK[20])))


@pytest.mark.parametrize("fused", ["odom", "odom_combined"])
def test_a_localiser_corrects_the_poses_in_tf_even_if_they_are_not_the_chosen_ones(fused):
    messages = [("/plan", 1, plan(0, "map", AHEAD))]
    for time, (x, y, yaw), _ in STEPS:
        messages += [
            ("/tf", time, transform(0, fused, "base_link", x, y - time, yaw)),
            ("/tf", time, transform(0, "map", fused, 2 - time, 0, math.pi / 2)),
        ]
    found = evidence_of(*messages)
    assert found.localiser.poses == pytest.approx(in_map(2))
    assert found.plans.robot == pytest.approx(in_map(2))


def test_tf_that_only_lags_behind_the_odometry_does_not_replace_it():
    late = [("/tf", t + 0.07, transform(0, "odom", "base_link", *place)) for t, place, _ in STEPS]
    found = evidence_of(*late, *corrections(lambda time: time >= 2))
    assert found.localiser.poses == pytest.approx(in_map(np.arange(100) >= 40))


def test_a_localiser_is_no_check_on_itself():
    messages = [*poses_on("/amcl_pose", "map"), *corrections(lambda time: time)]
    assert evidence_of(*messages, odom_topic="amcl_pose").localiser is None


@pytest.mark.parametrize("write", [write_bag, write_ros1_bag])
def test_repeats_are_left_out_and_an_empty_plan_is_kept(write):
    odd = plan(0, "", AHEAD * 3)
    for stamped, frame in zip(odd.poses, ["", "odom", "odom", "/odom", "", ""], strict=False):
        stamped.header = header(0, frame)
    odd.poses[1].pose.orientation = make("geometry_msgs/Quaternion", 0, 0, 0, 0)
    paths = [plan(1, "odom", AHEAD), plan(2, "odom", AHEAD), plan(3, "", []), odd]
    plans = evidence_of(*(("/path", k, p) for k, p in enumerate(paths)), write=write).plans.plans
    assert [(round(time), len(poses)) for time, poses in plans] == [(100, 3), (102, 0), (103, 9)]
    expected = np.array(AHEAD * 3)
    expected[1, 2] = np.nan
    assert plans[2].poses == pytest.approx(expected, nan_ok=True)


def test_a_plan_in_the_robots_frame_stays_where_it_was_given():
    plans = evidence_of(*(("/path", t, plan(0, "base_link", AHEAD)) for t in (2, 3))).plans
    assert plans.frame == "odom"
    assert np.array([p.poses[0] for p in plans.plans]) == pytest.approx(TRACK[[40, 60]])


@pytest.mark.parametrize(
    ("prefix", "topics", "chosen"),
    [
        ("", "/local_plan /received_global_plan /unsmoothed_plan /plan /path", "/plan"),
        ("", "/local_plan /transformed_global_plan", "/transformed_global_plan"),
        ("", "/move_base/DWAPlannerROS/global_plan /move_base/NavfnROS/plan", "NavfnROS/plan"),
        ("", "/move_base/TrajectoryPlannerROS/global_plan /trajectory", "global_plan"),
        ("/diff_drive_controller", "/move_base/NavfnROS/plan", "NavfnROS/plan"),
        ("/a", "/plan /a/plan /b/plan", "/a/plan"),
        ("/a", "/b/plan", None),
        ("", "/local_plan /odom_path /trajectory /controller_server/optimal_path", None),
    ],
)
def test_the_global_plan_of_this_robot_is_chosen(prefix, topics, chosen):
    messages = [(topic, 1, plan(0, "odom", AHEAD)) for topic in topics.split()]
    plans = evidence_of(*messages, prefix=prefix).plans
    assert plans.topic.endswith(chosen) if chosen else plans is None


@pytest.mark.parametrize("kept", [100, 20], ids=["growing", "sliding"])
def test_the_robots_own_trail_is_no_plan(kept):
    trail = [("/path", k / 20, plan(0, "odom", TRACK[: k + 1][-kept:])) for k in range(100)]
    found = evidence_of(*trail, ("/route", 1, plan(0, "odom", AHEAD)))
    assert found.plans.topic == "/route"
    assert found.unused == ["The paths on /path are the robot's own trail, not plans"]


def test_doubt_about_the_plan_is_said_and_can_be_settled():
    found = evidence_of(*((topic, 1, plan(0, "odom", AHEAD)) for topic in ("/one", "/two")))
    assert (found.plans, found.unused[0].partition("among ")[2]) == (None, "/one, /two")
    assert read_evidence(Path("the.bag"), plan_topic="two").plans.topic == "/two"
    with pytest.raises(InputError, match="no paths on /odom"):
        read_evidence(Path("the.bag"), plan_topic="/odom")


def test_a_plan_without_tf_to_its_frame_is_unused():
    found = evidence_of(("/plan", 1, plan(0, "map", AHEAD)))
    assert found.plans is None
    assert found.unused[0].endswith("TF has no transform from 'odom' to 'map'")


def test_damage_to_an_optional_source_leaves_the_recording_complete():
    garbled = [(topic, 3, twist(1e300, 1e-300)) for topic in ("/imu", "/tf", "/plan")]
    messages = [*gyro_messages(), *corrections(lambda t: t), ("/plan", 1, plan(0, "map", AHEAD))]
    found = evidence_of(*messages, *garbled)
    assert all([found.gyro, found.localiser, found.plans, not found.recording.missing])
    assert sorted(found.unused) == [
        f"1 messages on {topic} could not be decoded" for topic in ("/imu", "/plan", "/tf")
    ]


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public bags are not here")
@pytest.mark.parametrize("name", ["tb3-real-jazzy-twiststamped", "ros1-tb3-fuse/turtlebot3.bag"])
def test_a_public_bags_gyro_turns_as_its_odometry_does(name):
    found = read_evidence(PUBLIC / name)
    (times, rates), poses = found.gyro.rates.T, found.recording.poses
    turned = np.interp(poses[:, 0], times, np.cumsum(rates * np.gradient(times)))
    assert np.polyfit(np.unwrap(poses[:, 3]), turned, 1)[0] == pytest.approx(1, abs=0.02)
    assert (found.localiser, found.plans, found.unused) == (None, None, [])

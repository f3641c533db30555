"""Each fault is planted in a drive, and must be found, and it alone."""

import math
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rosbags", reason="needs the extra 'bags'")

from plant.gazebo_robot import GazeboRobot
from plant.localiser import Localiser
from support import bags
from support.courses import arcs, waves, with_curvatures
from support.rigs import OwnSimulator
from support.their_driving import Recorded
from tmpi_control.bags.evidence import read_evidence
from tmpi_control.diagnosis.diagnosis import diagnose
from tmpi_control.diagnosis.figures import figures_of
from tmpi_control.diagnosis.findings.ranking import findings_of

NOISY = {"sim_position_noise": 0.002, "sim_yaw_noise": 0.005}
RAMPS = {"sim_acceleration": 0.3, "sim_braking": 0.6, "sim_turn_acceleration": 2, "sim_lag": 0}
STRAIGHT = with_curvatures(np.zeros(500)) + np.array([0, 0.03])


def analysed(messages):
    folder = Path(f"bag{len(list(Path().iterdir()))}")
    diagnosis = diagnose(read_evidence(bags.write_bag(folder, messages)))
    return figures_of(diagnosis, findings_of(diagnosis))


def only_finding(figures, kind):
    assert [finding["kind"] for finding in figures["findings"]] == [kind]
    return figures["findings"][0]


def by_hand(seconds=30, seed=0, speeds=(0.15, 0.25), obeys=lambda time, command: command, **traits):
    drive, random = Recorded(OwnSimulator(**traits)).hold(0, 0, 3), np.random.default_rng(seed)
    for _ in range(seconds):
        drive.hold(random.uniform(*speeds), random.uniform(-1.2, 1.2), 1, obeys=obeys)
    return drive


def pursuing(course, lookahead, **traits):
    drive = Recorded(OwnSimulator(**traits)).hold(0, 0, 1)
    drive.pursue(course, 0.2, 1.5, lookahead)
    return drive


def with_odometry(drive, turn=1.0, way=1.0, veer=0.0):
    """Let the robot really turn and drive so much more than it reports."""
    poses = np.array(drive.odometry)
    turns = np.diff(np.unwrap(poses[:, 2]))
    ways = np.hypot(*np.diff(poses[:, :2], axis=0).T)
    yaws = np.r_[0, np.cumsum(turn * turns + veer * ways)]
    places = np.r_[0, np.cumsum(way * ways * np.exp(0.5j * (yaws[1:] + yaws[:-1])))]
    drive.truth = np.c_[places.real, places.imag, yaws].tolist()
    return drive


@pytest.mark.parametrize("seed", range(4))
def test_a_healthy_robot_gets_no_finding(seed):
    traits = {"sim_gain": 0.9, "sim_turn_acceleration": 3, **(NOISY if seed % 2 else {})}
    for drive in (by_hand(60, seed, **traits), pursuing(waves(seed), 0.2, **traits)):
        messages = drive.messages(gyro=True, localiser=Localiser((0.01, 0.01), seed))
        assert analysed(messages)["findings"] == []


@pytest.mark.parametrize("plan", [True, False])
def test_a_wobble_that_the_delay_explains_is_cured_by_the_advised_lookahead(plan):
    robot = {"sim_delay": 0.3, "sim_lag": 0.05}
    figures = analysed(pursuing(STRAIGHT, 0.125, **robot).messages(plan=plan))
    wobble = figures["findings"][0]
    assert (wobble["kind"], wobble["cause"]) == ("wobble", "delay")
    # At its limit of stability, pure pursuit swings with 5.5 times the delay.
    assert wobble["period_s"] == pytest.approx(5.5 * 0.375, rel=0.15)
    assert wobble["lateness_s"] == pytest.approx(0.35, abs=0.04)
    advised = figures["config"]["nav2_regulated_pure_pursuit_controller"]["lookahead_dist"]
    assert f"lookahead_dist: {advised}" in wobble["advice"]
    assert analysed(pursuing(STRAIGHT, advised, **robot).messages())["findings"] == []


@pytest.mark.parametrize("cause", ["controller", "robot"])
def test_a_wobble_that_the_delay_does_not_explain(cause):
    drive = Recorded(OwnSimulator(sim_delay=0.05, sim_lag=0, sim_gain=1))
    for step in range(400):
        swinging = (0.2, 0.4 * math.sin(math.tau * step / 50))
        drive.step(
            lambda _, c=swinging if cause == "controller" else (0.2, 0): c, lambda *_, c=swinging: c
        )
    wobble = next(f for f in analysed(drive.messages())["findings"] if f["kind"] == "wobble")
    assert (wobble["cause"], wobble["period_s"]) == (cause, pytest.approx(2.5, abs=0.05))
    assert wobble["amplitude_rad_s"] == pytest.approx(0.4, abs=0.04)


def test_a_slalom_in_the_plan_is_no_wobble():
    slalom = with_curvatures(2 * np.cos(np.arange(500) * math.tau / 70))
    drive = pursuing(slalom, 0.08, sim_delay=0.05, sim_lag=0.05)
    assert analysed(drive.messages())["findings"] == []
    only_finding(analysed(drive.messages(plan=False)), "wobble")


@pytest.mark.parametrize("speed", [0.2, 0.22])
def test_saturated_wheels_do_not_pass_for_a_low_gain(speed):
    drive = by_hand(speeds=(speed, speed), sim_gain=0.9, sim_top_wheel_speed=0.22)
    figures = analysed(drive.messages())
    assert only_finding(figures, "saturation")["value"] == pytest.approx(0.22, abs=0.005)
    assert figures["response"]["turn_gain"] == pytest.approx(0.9, abs=0.02)
    mppi = figures["config"]["nav2_mppi_controller"]
    assert mppi["vx_max"] + 0.08 * mppi["wz_max"] == pytest.approx(0.22, abs=0.01)


def test_two_gentle_step_turns_show_the_robot():
    drive = Recorded(OwnSimulator(sim_gain=0.9))
    for turn_rate in (0, 0.15, 0, -0.15, 0):
        drive.hold(0.2, turn_rate, 3)
    response = analysed(drive.messages())["response"]
    assert (response["turn_gain"], response["delay_s"]) == pytest.approx((0.9, 0.2), abs=0.02)


@pytest.mark.parametrize(
    ("traits", "kind"),
    [
        ({"sim_gain": -1}, "reversed"),
        ({"sim_gain": 0.6}, "gain"),
        ({"sim_speed_gain": 1.4}, "gain"),
        ({"sim_delay": 0.6}, "delay"),
        ({"sim_top_speed": 0.14}, "saturation"),
        ({"sim_turn_deadband": 0.5}, "deadband"),
    ],
)
def test_a_poor_response(traits, kind):
    only_finding(analysed(by_hand(speeds=(0.05, 0.25), **traits).messages()), kind)


def test_limits_are_given_under_nav2s_names():
    config = analysed(by_hand(speeds=(0, 0.4), **RAMPS).messages())["config"]
    expected = {
        "model_delay_vx": 0.1,
        "model_delay_wz": 0.1,
        "ax_max": 0.3,
        "ax_min": -0.6,
        "az_max": 2,
    }
    assert config["nav2_mppi_controller"] == pytest.approx(expected, rel=0.1)
    assert config["nav2_velocity_smoother"]["max_decel"] == pytest.approx([-0.6, 0, -2], rel=0.1)


@pytest.mark.parametrize("acceleration", [0.3, 0.8])
def test_no_braking_is_advised_for_a_robot_that_never_braked(acceleration):
    robot = OwnSimulator(**RAMPS | {"sim_acceleration": acceleration})
    drive, random = Recorded(robot).hold(0, 0, 3), np.random.default_rng(0)
    for speed in np.repeat([0.2, 0.4, 0.6], 10):
        drive.hold(speed, random.uniform(-1.2, 1.2), 1)
    config = analysed(drive.messages())["config"]
    assert "ax_min" not in config["nav2_mppi_controller"]
    expected = {"max_accel": pytest.approx([acceleration, 0, 2], rel=0.1)}
    assert config["nav2_velocity_smoother"] == expected


def test_at_a_constant_speed_only_the_turning_is_advised_on():
    messages = by_hand(speeds=(0.2, 0.2), **RAMPS).messages()
    config = analysed(message for message in messages if message[1] > 6)["config"]
    expected = {"model_delay_wz": 0.1, "az_max": 2}
    assert config["nav2_mppi_controller"] == pytest.approx(expected, rel=0.15)
    assert "nav2_velocity_smoother" not in config


def test_the_hardest_turn_in_the_bag_is_not_advised_as_a_limit():
    config = analysed(by_hand(speeds=(0.05, 0.25), sim_top_speed=0.14).messages())["config"]
    assert config["nav2_mppi_controller"]["vx_max"] == 0.14
    assert "wz_max" not in config["nav2_mppi_controller"]
    assert "nav2_velocity_smoother" not in config


def test_a_base_that_moves_sideways_is_not_advised_as_a_differential_drive():
    messages = list(by_hand(speeds=(0, 0.4), **RAMPS).messages(gyro=True))
    differential = analysed(messages)["config"]
    for topic, time, message in messages:
        if topic == "/cmd_vel" and 10 < time < 12:
            message.linear.y = 0.1
    mecanum = analysed(messages)["config"]
    assert differential.keys() - mecanum.keys() == {
        "nav2_velocity_smoother",
        "diff_drive_controller",
    }
    assert mecanum["nav2_mppi_controller"] == differential["nav2_mppi_controller"]


@pytest.mark.parametrize(("instead", "severity"), [((0.2, 2.5), "unsafe"), ((0, 0), "misbehaves")])
def test_a_stretch_of_disobedience(instead, severity):
    drive = by_hand(obeys=lambda time, command: instead if 15 < time < 19 else command, **NOISY)
    finding = only_finding(analysed(drive.messages()), "disobedience")
    assert finding["severity"] == severity
    assert finding["stretches_s"] == [pytest.approx([15.2, 19.2], abs=0.7)]


def test_a_drive_that_stops_when_commands_cease_obeys():
    drive = by_hand(obeys=lambda time, command: (0, 0) if 15.5 < time < 20 else command)
    messages = (m for m in drive.messages() if not (m[0] == "/cmd_vel" and 15 < m[1] < 20))
    assert analysed(messages)["findings"] == []


@pytest.mark.parametrize(
    ("until", "gyro", "proof"),
    [(360, False, "caught_up"), (None, True, "gyro"), (None, False, "stopped_dead")],
)
def test_a_frozen_pose(until, gyro, proof):
    drive = by_hand()
    drive.odometry[300:until] = [drive.odometry[300]] * len(drive.odometry[300:until])
    finding = only_finding(analysed(drive.messages(gyro=gyro)), "frozen_pose")
    assert (finding["proof"], finding["stretches_s"][0][0]) == (proof, 15)


def test_jumps_and_gaps():
    drive = by_hand()
    drive.odometry[300:] = [(x + 1, y, yaw) for x, y, yaw in drive.odometry[300:]]
    figures = analysed(m for m in drive.messages() if not (m[0] == "/odom" and 20 < m[1] < 22))
    found = {f["kind"]: f["stretches_s"][0][1] for f in figures["findings"]}
    assert found == pytest.approx({"pose_jumps": 15, "odometry_gaps": 22}, abs=0.06)


@pytest.mark.parametrize("source", ["gyro", "localiser"])
def test_odometry_that_overstates_turns_gets_its_multiplier(source):
    drive = with_odometry(by_hand(60), turn=0.9)
    figures = analysed(drive.messages(**{source: Localiser((0.005, 0.005))}))
    assert "overstates turns by 1" in only_finding(figures, "odometry_disagrees")["headline"]
    multiplier = figures["config"]["diff_drive_controller"]["wheel_separation_multiplier"]
    assert multiplier == pytest.approx(1 / 0.9, abs=0.01)


def test_wheels_that_are_larger_than_configured_and_unequal():
    drive = with_odometry(by_hand(90), turn=1.06, way=1.06, veer=0.1)
    figures = analysed(drive.messages(gyro=True, localiser=Localiser((0.005, 0.005))))
    assert "The right wheel is the larger" in only_finding(figures, "odometry_disagrees")["advice"]
    assert list(figures["config"]["diff_drive_controller"].values()) == pytest.approx(
        [1, 1.06, 1.06], abs=0.01
    )


def test_wheels_that_spin_while_the_robot_is_held():
    drive = by_hand(10).hold(0.2, 1, 3)
    held = slice(len(drive.times) - 60, len(drive.times))
    drive.hold(0.2, -0.5, 5).hold(0.2, 0.5, 5)
    truth = np.array(drive.truth)
    turns = np.diff(np.unwrap(truth[:, 2]), prepend=0)
    turns[held] = 0
    drive.truth = np.c_[truth[:, :2], np.cumsum(turns)].tolist()
    figures = analysed(drive.messages(gyro=True))
    assert only_finding(figures, "odometry_slips")["stretches_s"] == [
        pytest.approx([13, 16], abs=1.1)
    ]
    assert figures["odometry_checks"][0]["turn_ratio"]["value"] == pytest.approx(1, abs=0.02)


def test_the_error_against_the_plan_and_the_arrival():
    drive = Recorded(OwnSimulator()).hold(0, 0, 1)
    error = drive.pursue(arcs(3), 0.2, 1.5, 0.8)
    figures = analysed(drive.messages())
    assert only_finding(figures, "plan_error")["habit"] == "cuts corners"
    assert figures["plan"]["rms_cross_track_m"] == pytest.approx(error, rel=0.05)
    [arrival] = figures["plan"]["arrivals"]
    missed = math.dist(drive.odometry[-1][:2], drive.plans[20][-1])
    assert (arrival["ending"], arrival["distance_m"]) == (
        "arrived",
        pytest.approx(missed, abs=0.003),
    )


def straight_to(goal, seconds, replans):
    """Drive along x, under plans in a map that lies 5 m to the side."""
    drive = Recorded(OwnSimulator()).hold(0.2, 0, seconds).hold(0, 0, 3)
    yield "/tf", 0, bags.transform(bags.EPOCH, "map", "odom", 0, 5, 0)
    for topic, time, message in drive.messages():
        yield topic, time, message
        if topic == "/odom" and (y := replans.get(round(time, 2))):
            yield "/plan", time, bags.plan(bags.EPOCH + time, "map", [(-1, y, 0), (goal, y, 0)])


def test_each_replan_counts_from_its_time_on_and_in_its_frame():
    plan = analysed(straight_to(2, 10, {0: 5.04, 5.2: 5.01}))["plan"]
    assert (plan["plans"], len(plan["arrivals"]), plan["max_cross_track_m"]) == (2, 1, 0.04)
    assert plan["rms_cross_track_m"] == pytest.approx(math.hypot(0.04, 0.01) / 2**0.5, rel=0.03)


@pytest.mark.parametrize(
    ("goal", "kind"), [(3, "missed_goal"), (1.8, "overshoot"), (1.3, "overshoot")]
)
def test_a_bad_arrival(goal, kind):
    figures = analysed(straight_to(goal, 10, {0: 5}))
    assert f"{abs(goal - 2):.2f} m" in only_finding(figures, kind)["headline"]


@pytest.mark.parametrize("speed", [0, 0.05, 0.3])
def test_noise_is_no_distance(speed):
    noise = np.random.default_rng(0).normal(0, 0.002, (6000, 2))
    messages = (
        ("/odom", k / 100, bags.odometry(bags.EPOCH + k / 100, speed * k / 100 + x, y, 0))
        for k, (x, y) in enumerate(noise)
    )
    figures = analysed(messages)
    assert figures["path_length_m"] == pytest.approx(60 * speed, rel=0.02)
    assert figures["findings"] == []


@pytest.mark.parametrize("timeout", [0.5, 1.0, math.inf])
def test_sparse_key_presses_with_or_without_a_timeout(timeout):
    drive, random = Recorded(OwnSimulator(sim_gain=1, sim_lag=0)), np.random.default_rng(0)
    presses = []
    for _ in range(20):
        presses.append(pressed := len(drive.times) * 0.05)
        command = [(0.3, 0), (0, 1), (0.2, -0.6), (0, 0)][random.integers(4)]
        drive.hold(
            *command, 2, obeys=lambda t, c, at=pressed: c if t - at < timeout - 0.01 else (0, 0)
        )
    kept = (
        m for m in drive.messages() if m[0] == "/odom" or min(abs(m[1] - p) for p in presses) < 0.01
    )
    figures = analysed(kept)
    assert figures["findings"] == []
    assert figures["response"]["speed_gain"] == pytest.approx(1, abs=0.03)


def test_what_a_bag_does_not_show_is_no_finding():
    assert analysed(by_hand(speeds=(0, 0)).messages())["findings"] == []
    ramping = Recorded(OwnSimulator(sim_acceleration=0.15)).hold(0, 0, 3).hold(0.8, 0, 12)
    assert analysed(ramping.hold(0, 0, 8).messages())["findings"] == []


def test_odometry_that_ends_before_the_driving():
    figures = analysed(m for m in by_hand().messages() if m[0] != "/odom" or m[1] < 20)
    assert only_finding(figures, "odometry_ends")["stretches_s"] == [
        pytest.approx([20, 33], abs=0.15)
    ]


def test_joining_a_plan_from_its_side_is_no_error():
    drive = pursuing(STRAIGHT + np.array([0, 0.3]), 0.5)
    assert analysed(drive.messages())["findings"] == []


def test_a_robot_that_drives_on_without_commands():
    messages = by_hand(20).hold(0.2, 0, 8).messages()
    only_finding(analysed(m for m in messages if m[0] == "/odom" or m[1] < 24), "no_timeout")


@pytest.mark.usefixtures("gazebo_robot")
def test_on_gazebo_the_advised_lookahead_is_near_the_best():
    def lap(lookahead):
        with GazeboRobot("diff_drive", delay=0.1) as robot:
            drive = Recorded(robot).hold(0, 0, 1)
            return drive.pursue(arcs(5, 2, length=7), 0.5, 1.0, lookahead), drive

    config = analysed(lap(0.6)[1].messages())["config"]
    advised = config["nav2_regulated_pure_pursuit_controller"]["lookahead_dist"]
    error, drive = lap(advised)
    assert analysed(drive.messages(gyro=True))["findings"] == []
    assert error < 2 * min(lap(share * advised)[0] for share in (0.85, 1.15))
    assert config["nav2_mppi_controller"]["az_max"] == pytest.approx(2, abs=0.2)

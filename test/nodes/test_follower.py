"""Following paths on the MuJoCo robot."""

import math
import signal
from pathlib import Path

import numpy as np
import pytest

from support.courses import waves
from support.messages import path_message
from support.processes import options
from tmpi_control import load_policy
from tmpi_control.runs.policy_file import read_policy


def ends_at(robot, x, y):
    robot.until(robot.is_stopped)
    return math.dist(robot.states[-1]["pose"][:2], (x, y)) < 0.05


def test_follows_a_csv_path_logs_the_error_and_exits_at_the_end(
    plant, started, probe, robot_policy, tmpi
):
    from std_msgs.msg import Float64

    Path("corner.csv").write_text("x,y\n0,0\n0.6,0\n0.6,0.5\n")
    robot = plant(speedup=2, physics={"delay": 0.1, "lag": 0.1, "weak": 0.97})
    errors = probe.listen(Float64, f"/{robot.namespace}/tmpi/cross_track_error")
    run = started(
        robot.tmpi(
            "follow", "run", policy=robot_policy, path="corner.csv", autostart=True, timeout=1
        )
    )
    probe.until(lambda: errors)
    assert run.wait() == 0
    assert ends_at(robot, 0.6, 0.5)
    figures = tmpi("report", "run", "--json")["runs"][0]
    assert 0 < figures["rms_cross_track_m"] < 0.02
    assert (figures["outcome"], figures["final_error_m"] < 0.01) == ("arrived", True)
    assert "The robot reached the end of the path, and stands" in run.output


def test_the_speed_can_be_raised_and_lowered_while_driving(plant, started, probe, robot_policy):
    from rcl_interfaces.srv import GetParameters, SetParameters
    from rclpy.parameter import Parameter

    def set_speed(value):
        parameters = [Parameter("speed", value=value).to_parameter_msg()]
        service = f"/{robot.namespace}/tmpi/follower/set_parameters"
        return probe.call(service, SetParameters, parameters=parameters).results[0]

    def commands(speed):
        return lambda: robot.states[-1]["command"][0] == pytest.approx(speed, rel=0.02)

    Path("long.csv").write_text("x,y\n0,0\n50,0\n")
    robot = plant(physics={"delay": 0.1, "lag": 0.1, "weak": 0.97})
    run = started(robot.tmpi("follow", "run", policy=robot_policy, path="long.csv", autostart=True))
    run.until(commands(0.12))
    assert "outside the range" in set_speed(99).reason
    for speed in (0.3, 0.05):
        assert set_speed(speed).successful
        run.until(commands(speed))
    assert max(state["command"][0] for state in robot.states) <= 0.3
    service = f"/{robot.namespace}/tmpi/follower/get_parameters"
    assert probe.call(service, GetParameters, names=["speed"]).values[0].double_value == 0.05

    # The ceiling is the guard's own, and does not come by way of the follower.
    run.node("follower").suspend()
    assert set_speed(0.1).successful


def test_a_changed_robot_is_announced_and_the_run_folder_has_the_better_policy(
    plant, started, robot_policy, tmpi
):
    np.savetxt("long.csv", waves(1), delimiter=",", header="x,y", comments="")
    robot = plant(speedup=2, physics={"delay": 0.1, "lag": 0.1, "weak": 0.8})
    settings = {"policy": robot_policy, "path": "long.csv", "speed": 0.15, "timeout": 1}
    run = started(robot.tmpi("follow", "run", autostart=True, **settings))
    run.says("[WARN] The robot has changed")
    run.signal_all(signal.SIGINT)
    assert run.wait() == 0
    assert load_policy(robot_policy).model.turn.bias == pytest.approx(0, abs=0.05)
    assert load_policy("run").model.turn.bias == pytest.approx(1.25, abs=0.15)
    figures = tmpi("report", "run", "--json")["runs"][0]
    assert (figures["robot_changes"] > 0, figures["outcome"]) == (True, None)
    assert "reached the end" not in run.output


def test_a_path_in_an_unknown_frame_waits_and_a_new_one_replaces_the_old(
    plant, started, probe, robot_policy
):
    from nav_msgs.msg import Path

    from tmpi_control.nodes.bases.node import LATCHED

    robot = plant(speedup=2)
    paths = probe.node.create_publisher(Path, f"/{robot.namespace}/tmpi/path", LATCHED)
    paths.publish(path_message([(0, 0), (1, 0)], frame="map"))
    run = started(robot.tmpi("follow", "run", policy=robot_policy, autostart=True, timeout=1))
    run.says("TF has no transform from 'odom' to 'map'")
    assert robot.stays_stopped()
    paths.publish(path_message([(0, 0), (50, 0)]))
    run.until(robot.is_driving)
    paths.publish(path_message([(0, 0), (0, -0.8)]))
    assert run.wait() == 0
    assert ends_at(robot, 0, -0.8)


def test_a_path_far_from_the_robot_moves_nothing(plant, started):
    Path("far.csv").write_text("x,y\n40,0\n41,0\n")
    robot = plant()
    run = started(
        robot.tmpi("follow", "run", controller="pure_pursuit", path="far.csv", autostart=True)
    )
    assert run.wait() == 1
    assert "40.00 m from the path" in run.output
    assert robot.furthest() < 0.01


@pytest.mark.usefixtures("ros")
def test_with_one_option_it_runs_on_the_simulator(tmpi):
    Path("far.csv").write_text("x,y\n40,0\n40.5,0.1\n")
    settings = options(controller="pure_pursuit", path="far.csv", real_time_factor=4, timeout=1)
    figures = tmpi("follow", "--sim", "--autostart", *settings, "--json")
    assert figures["distance_m"] == pytest.approx(0.51, abs=0.03)


@pytest.mark.usefixtures("tf")
def test_a_file_in_the_map_waits_out_stale_tf_and_takes_in_a_correction(
    plant, started, robot_policy
):
    Path("route.csv").write_text("x,y\n3,0\n4.2,0\n")
    robot = plant(speedup=2, map=(3.0, 0.0, 0.0), physics={"delay": 0.1, "lag": 0.1, "weak": 0.97})
    settings = {"policy": robot_policy, "path": "route.csv", "path_frame": "map", "timeout": 1}
    run = started(robot.tmpi("follow", "run", autostart=True, **settings))
    run.until(robot.is_driving)
    robot.inject(map=None)
    run.says("is stale")
    run.until(robot.is_stopped)
    robot.inject(map=(3.0, 0.0, 0.0))
    run.until(robot.is_driving)
    robot.inject(map=(3.0, 0.05, 0.0))
    assert run.wait() == 0
    assert robot.states[-1]["pose"][:2] == pytest.approx((1.2, -0.05), abs=0.01)


def test_a_path_in_the_robots_own_frame_stays_where_it_was_sent(plant, started, robot_policy):
    Path("ahead.csv").write_text("x,y,frame\n0,0,base_footprint\n0.4,0,base_footprint\n")
    robot = plant(speedup=2, frame=(7.0, 2.0, 1.0))
    run = robot.tmpi(
        "follow", "run", policy=robot_policy, path="ahead.csv", autostart=True, timeout=1
    )
    assert started(run).wait() == 0
    assert ends_at(robot, 0.4, 0)


@pytest.mark.usefixtures("ros")
def test_laps_are_reported_kept_for_the_next_run_and_taught_on(tmpi, robot_policy):
    angles = np.linspace(0, 2 * np.pi, 60)
    loop = 0.25 * np.c_[np.sin(angles), 1 - np.cos(angles)]
    np.savetxt("loop.csv", loop, delimiter=",", header="x,y", comments="")
    hurried = options(sim=True, autostart=True, real_time_factor=3, timeout=1, speed=0.2)
    first = tmpi(
        "follow",
        *hurried,
        *options(policy=robot_policy, path="loop.csv", laps=2, out="a"),
        "--json",
    )
    assert (len(first["laps"]), first["distance_m"]) == (2, pytest.approx(np.pi, abs=0.05))
    assert all(title in Path("a/report.html").read_text() for title in ("Laps", "Arrival"))
    tmpi("follow", *hurried, *options(policy="a", path="loop.csv", out="b"))
    [lesson] = read_policy("b").lessons
    assert np.median(lesson.as_arrays()["cells"][1]) == 3
    assert tmpi("path", "b", "--json")["length_m"] == pytest.approx(np.pi / 2, abs=0.03)

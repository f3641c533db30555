"""Walls, as lasers show them over ROS."""

import math
from pathlib import Path

import pytest

from support.messages import path_message

HURRIED = {"autostart": True, "timeout": 1.0}
ASKEW = (0.1, 0.05, math.pi, 2.0)


@pytest.mark.usefixtures("tf")
def test_by_a_laser_from_tf_it_stops_at_a_wall_turns_away_and_parks_near_it(
    plant, started, probe, robot_policy
):
    from nav_msgs.msg import Path

    robot = plant(speedup=2, wall=1.0, laser=ASKEW, physics={"delay": 0.1, "lag": 0.1})
    paths = probe.node.create_publisher(Path, f"/{robot.namespace}/tmpi/path", 1)
    run = started(robot.tmpi("follow", "run", policy=robot_policy, speed=0.25, **HURRIED))
    run.says("no path on")
    probe.until(paths.get_subscription_count)
    paths.publish(path_message([(0, 0), (2, 0)]))
    run.says("an obstacle is in the way")
    run.until(robot.is_stopped)
    assert 0.65 < robot.furthest() < 0.75
    paths.publish(path_message([(0.7, 0), (0.2, 0), (0.2, 0.3), (0.6, 0.3)]))
    assert run.wait() == 0
    assert math.dist(robot.states[-1]["pose"][:2], (0.6, 0.3)) < 0.02


def test_without_tf2_msgs_it_says_so_and_looks_all_round(plant, started, tf):
    robot = plant(wall=-0.2, laser=ASKEW)
    Path("tf2_msgs.py").write_text("raise ModuleNotFoundError")
    run = started(robot.tmpi("robot", "run", env={"PYTHONPATH": "."}, **HURRIED))
    run.says("the package tf2_msgs is not installed")
    run.says("an obstacle is in the way")
    assert robot.furthest() < 0.01


def test_a_second_publisher_neither_erases_an_obstacle_nor_hides_a_death(plant, started, probe):
    from sensor_msgs.msg import LaserScan

    robot = plant(obstacle=3.0)
    scan = LaserScan(angle_increment=0.1, ranges=[0.22] * 63)
    scan.header.frame_id = "base_footprint"
    scans = probe.node.create_publisher(LaserScan, f"/{robot.namespace}/scan", 1)
    timer = probe.node.create_timer(0.2, lambda: scans.publish(scan))
    run = started(robot.tmpi("robot", "run", **HURRIED))
    probe.until(lambda: "an obstacle is in the way" in run.output)
    assert robot.furthest() < 0.01
    scan.ranges = [3.0] * 63
    probe.until(robot.is_driving)
    timer.cancel()
    run.says("no laser scan from 1 of the 2")
    assert run.until(robot.is_stopped)


@pytest.mark.usefixtures("tf")
def test_an_obstacle_that_has_left_unseen_is_cleared_by_the_service(plant, started, probe):
    Path("ahead.csv").write_text("x,y\n0,0\n1.2,0\n")
    robot = plant(speedup=2, wall=0.8, laser=(0.17, 0, 0, 0))
    run = started(
        robot.tmpi("follow", "run", controller="pure_pursuit", path="ahead.csv", **HURRIED)
    )
    run.says("an obstacle is in the way")
    robot.inject(wall=-1.0)  # Its nearest part was in the blind zone, with nothing behind it.
    run.says("if it is gone, call clear_obstacles")
    assert robot.furthest() < 0.55
    assert probe.call(f"/{robot.namespace}/tmpi/clear_obstacles").success
    assert run.wait() == 0

"""The user's two commands, over ROS, on robots that others built."""

import math

import numpy as np
import pytest

from support.courses import arcs, three_point_turn, track_error

HURRIED = {"autostart": True, "timeout": 1.0}


@pytest.mark.usefixtures("gazebo_robot")
@pytest.mark.parametrize(("model", "pose"), [("diff_drive", "wheels"), ("diff_drive_skid", "true")])
def test_robot_and_then_follow(plant, started, tmpi, model, pose):
    physics = {"model": model, "pose": pose, "delay": 0.1}
    with plant(speedup=4, waits=True, physics=physics) as robot:
        assert started(robot.tmpi("robot", "learned", **HURRIED)).wait() == 0
        assert robot.furthest() < 1.5
    found = tmpi("report", "learned", "--json")["runs"][0]["response"]
    assert found["dead_time_s"] == pytest.approx(0.1, abs=0.03)
    assert found["turn_acceleration_rad_s2"] == pytest.approx(2, rel=0.15)

    course, robot = arcs(3, size=1.5)[:500], plant(speedup=4, waits=True, physics=physics)
    np.savetxt("course.csv", course, delimiter=",", header="x,y", comments="")
    run = robot.tmpi("follow", "run", policy="learned", path="course.csv", speed=0.5, **HURRIED)
    assert started(run).wait() == 0
    track = [state["sensed"] for state in robot.states]
    assert track_error(track, course) < 0.005
    assert math.dist(track[-1][:2], course[-1]) < 0.01


@pytest.mark.usefixtures("gazebo_robot")
def test_a_car_is_learned_and_then_reverses_through_a_cusp(plant, started):
    physics, limits = {"model": "ackermann_steering", "delay": 0.1}, {"speed": 0.9, **HURRIED}
    with plant(speedup=4, waits=True, physics=physics) as robot:
        run = robot.tmpi("robot", "learned", vehicle="car", arena_radius=6, episodes=1, **limits)
        assert started(run).wait() == 0
        assert robot.furthest() < 6

    course, robot = three_point_turn(3), plant(speedup=4, waits=True, physics=physics)
    np.savetxt("course.csv", course, delimiter=",", header="x,y,yaw", comments="")
    run = robot.tmpi("follow", "run", policy="learned", path="course.csv", **limits)
    assert started(run).wait() == 0
    assert track_error([state["sensed"] for state in robot.states], course) < 0.02

"""Following by drifting odometry, with a localiser's corrections."""

import copy
import math

import numpy as np
import pytest

from plant.localiser import Localiser
from support.courses import arcs, track_error
from support.rigs import OwnSimulator, following_learner, following_rig, in_the_map, learning_rig
from tmpi_control import load_policy
from tmpi_control.control.outcome import Outcome
from tmpi_control.geometry import Pose, placed_in


@pytest.fixture
def on_a_line(robot_policy):
    """Return a rig that has driven a metre of a line in the map."""
    rig = following_rig(
        OwnSimulator(noise=0), [(2, 0), (5, 0)], load_policy(robot_policy), frame="map"
    )
    rig.loop.placement.origin = Pose(2, 0, 0)
    return rig.run(5)


@pytest.mark.parametrize("step", [(0, 0.02, 0), (0.03, -0.08, 0), (0, -0.05, 0.05)], ids=str)
def test_a_correction_is_taken_in_whole_and_without_a_kick(on_a_line, step):
    origin = on_a_line.loop.placement.origin = placed_in(Pose(2, 0, 0), Pose(*step))
    assert on_a_line.run(30).arrived
    assert math.dist(placed_in(origin, on_a_line.track[-1])[:2], (5, 0)) < 0.005
    _, turning = np.diff([sample[-2:] for sample in on_a_line.samples], axis=0).T
    assert np.abs(turning).max() < 0.06
    assert min(sample.speed for sample in on_a_line.samples[20:200]) > 0.15


@pytest.mark.parametrize("origin", [Pose(2, 0.5, 0), Pose(2.1, -0.5, 0.5)])
def test_a_relocalisation_stops_the_robot(on_a_line, origin):
    on_a_line.loop.placement.origin = origin
    assert on_a_line.run(0.05).loop.result.outcome is Outcome.RELOCALISED
    assert on_a_line.robot.held == (0, 0)


@pytest.mark.parametrize(("noise", "most"), [((0, 0), 0.01), ((0.02, 0.01), 0.025)])
def test_a_skid_steer_keeps_to_the_floor_by_its_wheels_odometry(gazebo_robot, noise, most):
    learner = following_learner(learning_rig(gazebo_robot("diff_drive_skid")).run())
    course, limits = arcs(3, size=2), {"speed": 0.5, "max_turn_rate": 1.0}
    rig = following_rig(
        gazebo_robot("diff_drive_skid"), course, learner=learner, frame="map", **limits
    )
    assert in_the_map(rig, Localiser(noise)).run(60).arrived
    assert track_error(rig.floor_track, course) < most < track_error(rig.track, course) / 2


def test_a_relocalisation_is_noticed_across_a_stop(on_a_line):
    on_a_line.driver.hold("stale")
    on_a_line.run(1).loop.placement.origin = Pose(3.5, 0, 0)
    on_a_line.driver.hold("")
    assert on_a_line.run(3).loop.result.outcome is Outcome.RELOCALISED


def test_a_correction_at_the_last_moment_is_not_passed_off_as_an_arrival(on_a_line):
    steps = len(copy.deepcopy(on_a_line).run(30).track) - len(on_a_line.track)
    origin = on_a_line.run((steps - 1) * 0.05).loop.placement.origin = Pose(1.8, 0, 0)
    assert on_a_line.run(30).arrived
    assert math.dist(placed_in(origin, on_a_line.track[-1])[:2], (5, 0)) < 0.01

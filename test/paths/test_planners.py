"""Paths as Nav2's planners give them. The cases of NavFn were planned by its own source."""

from math import pi
from pathlib import Path as File

import numpy as np
import pytest

from support.courses import three_point_turn
from tmpi_control.paths.corners import bends
from tmpi_control.paths.headings import without_unset_headings
from tmpi_control.paths.path import Path
from tmpi_control.paths.route import Route

CASES = File(__file__).parent / "cases"


def read(poses, identity_heading=True):
    poses = without_unset_headings(np.array(poses, float), identity_heading=identity_heading)
    return Path.through(poses)


def along_x(start, end, step=0.025):
    return [(x, 0, 0) for x in np.arange(start, end, np.copysign(step, end - start))]


@pytest.mark.parametrize("distro", ["humble", "jazzy"])
def test_navfn_through_poses_is_driven_forwards_and_smoothly_past_its_joins(distro):
    poses = np.loadtxt(CASES / f"navfn_through_poses_{distro}.csv", delimiter=",", skiprows=1)
    route = Route(read(poses), 0.05)
    assert (route.lap.backwards.any(), route.corners, route.lap.final_yaw) == (False, [], 1)
    curvatures = bends(route.at, np.arange(0.4, route.length - 0.4, 0.01), 0.05)[0] / 0.05
    assert curvatures.max() < 2.5


@pytest.mark.parametrize("heading", [pi, pi / 2, 0.01])
@pytest.mark.parametrize("repeats", [1, 2])
def test_a_waypoints_heading_reverses_no_leg_that_runs_exactly_along_x(heading, repeats):
    poses = [*along_x(0, -1), *[(-1, 0, heading)] * repeats, *along_x(-1, -2), (-2, 0, 0)]
    path = read(poses)
    assert (path.backwards.any(), path.final_yaw) == (False, 0)
    assert read(poses, identity_heading=False).final_yaw is None


def test_nor_do_the_headings_of_two_waypoints_in_one_cell():
    way = [(-0.02 * k, 0.01 * k, 0) for k in range(100)]
    way[50:52] = [(x, y, 2.7) for x, y, _ in way[50:52]]
    assert not read(way).backwards.any()


@pytest.mark.parametrize(
    "poses",
    [
        three_point_turn(1.0),
        three_point_turn(1.0)[::-1],
        [
            *along_x(0, 1, 0.07),
            *along_x(1, 0, 0.07),
            (0, 0, 0),
            (-0.07, 0.01, -0.2),
            (-0.14, 0.03, -0.4),
        ],
        [(0, 0, pi / 2), (0, 0, 0), (-1, 0, 0)],
    ],
    ids=["from facing along x", "back along x at the end", "a cusp on x", "a turn on the spot"],
)
def test_true_headings_are_kept_where_they_face_along_x(poses):
    path, as_given = read(poses, identity_heading=False), Path.through(poses)
    assert path.backwards.any()
    assert (path.backwards.tolist(), path.final_yaw) == (as_given.backwards.tolist(), poses[-1][2])


@pytest.mark.parametrize("seed", range(5))
def test_the_jitter_of_a_turn_on_the_spot_is_not_smoothed_as_a_join(seed):
    side = np.arange(0.02, 1, 0.02)
    pause = np.random.default_rng(seed).normal(0, 0.001, (20, 2))
    route = Route(
        Path.through(np.r_[np.c_[side - 1, 0 * side], pause, np.c_[0 * side, side]]), 0.05
    )
    assert len(route.corners) == 1
    assert np.abs(route.lap.points).min(axis=1).max() < 0.005

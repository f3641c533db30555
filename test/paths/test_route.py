import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.courses import arcs, waves
from tmpi_control.geometry import Pose
from tmpi_control.paths.path import Path
from tmpi_control.paths.route import Route


def legs(poses, **how):
    route, found = Route(Path.through(poses), **how), []
    while leg := route.leg_from(found[-1].end if found else 0):
        found.append(leg)
    return [(round(leg.end, 2), leg.backwards) for leg in found]


def test_only_sharp_corners_and_changes_of_direction_split_a_path_into_legs():
    assert legs([(0, 0), (1, 0), (2, 0.3), (2, 1.3)]) == [(2.04, False), (3.04, False)]
    angles = np.linspace(0, 6, 300)
    assert legs(0.2 * np.c_[np.cos(angles), np.sin(angles)]) == [(1.2, False)]
    assert legs([(0, 0, 0), (1, 0, 0), (1, 0, np.pi), (2, 0, np.pi)]) == [(1, False), (2, True)]


def test_one_heading_for_a_whole_winding_path_reverses_nothing():
    angles = np.linspace(0, 6, 300)
    assert legs(np.c_[np.sin(angles), np.cos(angles), 0 * angles]) == [(6, False)]


@pytest.mark.parametrize(
    "points", [arcs(0), waves(0), [(0, 0), (1, 0), (1, 0.1), (2, 0.1)]], ids=len
)
def test_a_clean_path_is_left_as_it_is(points):
    assert np.array_equal(Route(Path.through(points), 0.05).lap.points, points)


@given(st.integers(0, 10**6), st.floats(0, 0.05), st.floats(0.001, 0.2), st.sampled_from([0, 5e6]))
def test_no_point_is_further_from_the_given_path_than_the_tolerance(seed, noise, tolerance, far):
    random = np.random.default_rng(seed)
    turns = np.cumsum(random.normal(0, 0.3, 60))
    points = far + np.cumsum(0.03 * np.c_[np.cos(turns), np.sin(turns)], axis=0)
    path = Path.through(points + random.normal(0, noise, (60, 2)))
    route = Route(path, tolerance)
    assert max(path.project(*point)[1].min() for point in route.lap.points) <= tolerance + 1e-8
    assert route.end == pytest.approx(path.points[-1], abs=1e-8)


def test_out_and_back_is_joined_at_its_start_from_anywhere_near():
    route = Route(Path.through([(0, 0), (1.5, 0.7), (0, 0)]))
    starts = np.random.default_rng(0).uniform(-0.02, 0.02, (500, 2))
    assert max(route.joining_point(Pose(x, y, 0), None, 1)[0] for x, y in starts) < 0.03

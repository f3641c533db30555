"""Distances from the outline, worked out by hand."""

import numpy as np
import pytest

from tmpi_control.settings import resolve
from tmpi_control.vehicle.footprint import Footprint

DISC = Footprint(resolve("follow", robot_radius=0.3))
BOX = Footprint(resolve("follow", robot_radius=0.3, robot_front=0.4, robot_rear=0.2))


def test_clearance_on_each_side_and_off_a_corner():
    points = np.array([1, -1, 1j, -1j, 0.35, 0.8 + 0.6j])
    assert BOX.clearance(points) == pytest.approx([0.6, 0.8, 0.7, 0.7, -0.05, 0.5])
    assert DISC.clearance(points) == pytest.approx([0.7, 0.7, 0.7, 0.7, 0.05, 0.7])
    long = Footprint(resolve("follow", robot_radius=0.3, robot_rear=0.4))
    assert long.clearance(points[:2]) == pytest.approx([0.7, 0.6])
    assert (DISC.radius, BOX.radius, long.radius) == pytest.approx((0.3, 0.5, 0.5))
    assert (DISC.swing, BOX.swing) == pytest.approx((0, 0.5))


def test_clearance_from_all_that_a_straight_drive_covers():
    points = np.array([1, -1, 0.4 + 0.5j])
    assert DISC.clearance(points, 0.5) == pytest.approx([0.2, 0.7, 0.2])
    assert BOX.clearance(points, -0.5) == pytest.approx([0.6, 0.3, 0.2])


@pytest.mark.parametrize(
    ("footprint", "point", "direction", "expected"),
    [
        (BOX, 1 + 0.29j, 1, (0.6, 0)),
        (BOX, 1 + 0.35j, 1, (0.6, 0.05)),
        (BOX, -1, -1, (0.8, 0)),
        (BOX, -1, 1, (0, 0.8)),
        (DISC, 1 + 0.18j, 1, (0.76, 0)),
        (DISC, 1 - 0.4j, 1, (1, 0.1)),
    ],
)
def test_closest_approach(footprint, point, direction, expected):
    assert np.ravel(footprint.closest_approach(np.array([point]), direction)) == pytest.approx(
        expected
    )

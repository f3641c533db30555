import numpy as np
import pytest

from support.courses import with_curvatures
from tmpi_control.geometry import STOP, Command, Pose
from tmpi_control.paths.path import Path
from tmpi_control.paths.route import Leg, Route
from tmpi_control.paths.speed_plan import SpeedPlan, braking_limit
from tmpi_control.paths.stretch import Stretch
from tmpi_control.vehicle.estimate import RAMP_RANGES, Estimate
from tmpi_control.vehicle.limits import Limits
from tmpi_control.vehicle.model import VehicleModel

# Two metres straight, and then four on a radius of half a metre.
BEND = Route(Path.through(with_curvatures(np.repeat([0.0, 2.0], [200, 400]))))
STRETCH = Stretch(BEND, Leg(0, BEND.length), (0, BEND.length + 1), speed=0.4)


def drive(ceiling, **parameters):
    """Return the places and the speeds of a drive by the plan alone."""
    model = VehicleModel.of({name.replace("__", "."): value for name, value in parameters.items()})
    assured = dict.fromkeys(RAMP_RANGES, 6.0) | {"drive.braking": 0.5}
    limits = Limits.of(Estimate(model, assured=assured, seen={"speed": 9}), ceiling, STOP, 1.0)
    speeds = np.array(SpeedPlan(STRETCH, model, limits).profile(0, 0, [0.01] * 6000))
    return np.cumsum(speeds) * 0.01, speeds


@pytest.mark.parametrize(
    ("ceiling", "parameters", "speed"),
    [
        (Command(0.3, 9), {}, 0.3),
        (Command(1, 1), {}, 0.9 * 1 / 2),
        (Command(1, 9), {}, (1 / 2) ** 0.5),
        (Command(1, 9), {"wheels__top": 0.6, "wheels__half_track": 0.25}, 0.6 / 1.5),
        (Command(1, 1), {"turn__gain": -0.5}, 0.9 * 0.5 / 2),
    ],
    ids=["ceiling", "turn rate", "grip", "outer wheel", "weak turning"],
)
def test_it_is_at_the_curves_speed_from_its_start_and_stops_at_the_end(ceiling, parameters, speed):
    along, speeds = drive(ceiling, **parameters)
    assert np.interp([2.3, 4], along, speeds) == pytest.approx(speed, rel=0.05)
    assert (along[-1], speeds[-1]) == (pytest.approx(BEND.length, abs=0.002), 0)


def test_braking_begins_early_enough_for_each_later_speed():
    speeds = braking_limit(np.array([9, 9, 1, 9.0]), np.array([0, 1, 4, 5.0]), braking=0.5)
    assert speeds == pytest.approx([5**0.5, 2, 1, 9])


def test_a_stretch_locates_a_pose_and_faces_a_trailing_axle_outwards():
    assert STRETCH.locate(Pose(1.234, -0.1, 0), 0) == pytest.approx((1.234, -0.1))
    assert STRETCH.heading(3.0) - STRETCH.yaw(3.0, overhang=0.1) == pytest.approx(0.2, abs=0.005)
